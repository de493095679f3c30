// Decides where the nodes of a scene go.
//
// Invariant: a layout works in screen pixels, so that labels are drawn at their own size.

const MARGIN = 24;
const GAP_ABOVE_SHELVES = 16;
const MAX_AREA_PER_NODE = 50000;
const MAX_SEPARATION_ROUNDS = 300;
const ROW_HEIGHT = 31;
const FORCES = {
  name: "cose",
  animate: false,
  randomize: false,
  fit: false,
  numIter: 400,
  initialTemp: 200,
  coolingFactor: 0.98,
  idealEdgeLength: 70,
  nodeRepulsion: 400000,
  edgeElasticity: 100,
  gravity: 40,
};

/** The room that a node takes with its label. `offsetY` is how far the middle of that room lies below the node. */
function boxOf(node) {
  const { y1, w, h } = node.boundingBox({ includeOverlays: false });
  const { x, y } = node.position();
  return { node, x, y, w: w + 12, h: h + 10, offsetY: y1 + h / 2 - y };
}

const visibleEdges = (nodes) => nodes.connectedEdges().not(".minor");

/** Spreads the linked nodes over the stage, and puts the others on shelves below them. */
function spreadLayout(cy) {
  const linked = cy.nodes().filter((node) => visibleEdges(node).nonempty());
  const lone = cy.nodes().filter((node) => visibleEdges(node).empty());
  const room = roomForNodes(cy);
  const shelves = shelve(lone.map(boxOf), room.w);
  const heightLeft = room.h - sum(shelves, (shelf) => shelf.h) - GAP_ABOVE_SHELVES;
  // A handful of nodes would be lost in the corners of a large stage.
  const scale = Math.min(1, Math.sqrt((linked.length * MAX_AREA_PER_NODE) / (room.w * room.h)));
  const stage = { w: room.w * scale, h: Math.max(heightLeft, room.h / 2) * scale };
  let top = 0;
  if (linked.nonempty()) {
    spread(linked, stage);
    top = linked.boundingBox().y2 + GAP_ABOVE_SHELVES;
  }
  placeShelves(shelves, top, stage.w);
}

/** Nodes that would cover over half of the stage get a larger one, which is then zoomed out. */
function roomForNodes(cy) {
  const covered = sum(cy.nodes().map(boxOf), (box) => box.w * box.h);
  const width = Math.max(cy.width() - 2 * MARGIN, 360);
  const height = Math.max(cy.height() - 2 * MARGIN, 280);
  const growth = Math.max(1, Math.sqrt((2 * covered) / (width * height)));
  return { w: width * growth, h: height * growth };
}

/** Breaks the boxes into rows, as words are broken into lines. */
function shelve(boxes, width) {
  const shelves = [];
  for (const box of boxes) {
    if (shelves.length === 0 || shelves.at(-1).w + box.w > width) shelves.push({ boxes: [], w: 0, h: 0 });
    const shelf = shelves.at(-1);
    shelf.boxes.push(box);
    shelf.w += box.w;
    shelf.h = Math.max(shelf.h, box.h);
  }
  return shelves;
}

function placeShelves(shelves, top, width) {
  for (const shelf of shelves) {
    let left = (width - shelf.w) / 2;
    for (const box of shelf.boxes) {
      box.node.position({ x: left + box.w / 2, y: top + shelf.h / 2 - box.offsetY });
      left += box.w;
    }
    top += shelf.h;
  }
}

/** Forces bring linked nodes together, and the result is then stretched to fill the stage. */
function spread(nodes, stage) {
  // A sunflower spiral in place of a random start gives the same picture each time.
  nodes.positions((_, at) => pointOnSpiral(at));
  nodes
    .union(visibleEdges(nodes))
    .layout({ ...FORCES })
    .run();
  const boxes = nodes.map(boxOf);
  stretch(boxes, stage, "x", "w");
  stretch(boxes, stage, "y", "h");
  separate(boxes, stage);
  for (const { node, x, y, offsetY } of boxes) node.position({ x, y: y - offsetY });
}

function pointOnSpiral(at) {
  const radius = 60 * Math.sqrt(at);
  const angle = at * 2.4;
  return { x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
}

/** Moves the boxes along one `axis`, so that they span the stage's `side`. */
function stretch(boxes, stage, axis, side) {
  const ordered = [...boxes].sort((a, b) => a[axis] - b[axis]);
  const low = ordered[0][axis];
  const span = ordered.at(-1)[axis] - low || 1;
  const lastRank = ordered.length - 1 || 1;
  for (const [rank, box] of ordered.entries()) {
    // Going partly by rank opens up a dense centre.
    const share = (0.4 * (box[axis] - low)) / span + (0.6 * rank) / lastRank;
    box[axis] = box[side] / 2 + share * (stage[side] - box[side]);
  }
}

/** Pushes overlapping boxes apart. They stay on the stage unless they cannot be parted there. */
function separate(boxes, stage) {
  for (let round = 0; round < MAX_SEPARATION_ROUNDS; round++) {
    let hasMoved = false;
    for (const [at, box] of boxes.entries()) {
      for (const earlier of boxes.slice(0, at)) {
        if (pushApart(box, earlier)) hasMoved = true;
      }
    }
    if (round < MAX_SEPARATION_ROUNDS / 2) keepOnStage(boxes, stage);
    if (!hasMoved) return;
  }
}

/** Parts two boxes along the axis on which they overlap less. It returns whether they overlapped. */
function pushApart(a, b) {
  const overlap = { x: (a.w + b.w) / 2 - Math.abs(a.x - b.x), y: (a.h + b.h) / 2 - Math.abs(a.y - b.y) };
  if (overlap.x <= 0 || overlap.y <= 0) return false;
  const axis = overlap.x < overlap.y ? "x" : "y";
  const direction = a[axis] < b[axis] ? -1 : 1;
  const push = (overlap[axis] / 2 + 1) * direction;
  a[axis] += push;
  b[axis] -= push;
  return true;
}

function keepOnStage(boxes, stage) {
  for (const box of boxes) {
    box.x = clamp(box.x, box.w / 2, stage.w - box.w / 2);
    box.y = clamp(box.y, box.h / 2, stage.h - box.h / 2);
  }
}

const rowsThatFit = (cy) => Math.max(8, Math.floor((cy.height() - 2 * MARGIN) / ROW_HEIGHT) - 1);

/** Places nodes that say their `column` and `row`. Each column is as wide as its widest node. */
function columnLayout(cy) {
  const numbers = [...new Set(cy.nodes().map((node) => node.data("column")))].sort((a, b) => a - b);
  const columns = numbers.map((column) => cy.nodes().filter((node) => node.data("column") === column));
  const widths = columns.map((nodes) => nodes.max((node) => node.outerWidth()).value);
  const spare = cy.width() - 2 * MARGIN - sum(widths, (width) => width);
  const gap = clamp(spare / (columns.length - 1 || 1), 56, 150);
  let left = 0;
  for (const [at, nodes] of columns.entries()) {
    const width = widths[at];
    // Equal widths keep the edges out from under the neighbours.
    nodes.not(".note").data("width", width);
    nodes.positions((node) => ({ x: left + width / 2, y: node.data("row") * ROW_HEIGHT }));
    left += width + gap;
  }
}

