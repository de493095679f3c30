// Where nodes go. Each layout works in screen pixels, so that labels are drawn at their own size.

const MARGIN = 24;

function boxOf(node) {
  const { x1, y1, w, h } = node.boundingBox({ includeOverlays: false });
  const { x, y } = node.position();
  return { node, x, y, w: w + 12, h: h + 10, offsetY: y1 + h / 2 - y };
}

/** Forces bring linked nodes together; the result is then spread over the stage. */
function spreadLayout(cy) {
  const isLinked = (node) => node.connectedEdges().not(".minor").nonempty();
  const [linked, lone] = [cy.nodes().filter(isLinked), cy.nodes().filter((node) => !isLinked(node))];
  const area = sum(cy.nodes().map(boxOf), (box) => box.w * box.h);
  const room = { w: Math.max(cy.width() - 2 * MARGIN, 360), h: Math.max(cy.height() - 2 * MARGIN, 280) };
  // Nodes that would cover over half of the stage get a larger one, which is then zoomed out.
  const growth = Math.max(1, Math.sqrt((2 * area) / (room.w * room.h)));
  const [width, height] = [room.w * growth, room.h * growth];
  const shelves = shelve(lone.map(boxOf), width);
  const shelfHeight = sum(shelves, (shelf) => shelf.h);
  // A handful of nodes would be lost in the corners of a large stage.
  const scale = Math.min(1, Math.sqrt((linked.length * 50000) / (width * height)));
  const stage = { w: width * scale, h: Math.max(height - shelfHeight - 16, height / 2) * scale };
  if (linked.nonempty()) spread(linked, stage);
  let top = linked.nonempty() ? linked.boundingBox().y2 + 16 : 0;
  for (const shelf of shelves) {
    let left = (stage.w - shelf.w) / 2;
    for (const box of shelf.boxes) {
      box.node.position({ x: left + box.w / 2, y: top + shelf.h / 2 - box.offsetY });
      left += box.w;
    }
    top += shelf.h;
  }
}

function shelve(boxes, width) {
  const shelves = [];
  for (const box of boxes) {
    if (!shelves.length || shelves.at(-1).w + box.w > width) shelves.push({ boxes: [], w: 0, h: 0 });
    const shelf = shelves.at(-1);
    shelf.boxes.push(box);
    shelf.w += box.w;
    shelf.h = Math.max(shelf.h, box.h);
  }
  return shelves;
}

function spread(nodes, stage) {
  // A sunflower spiral in place of a random start gives the same picture each time.
  nodes.positions((_, at) => ({ x: 60 * Math.sqrt(at) * Math.cos(at * 2.4), y: 60 * Math.sqrt(at) * Math.sin(at * 2.4) }));
  const forces = { name: "cose", animate: false, randomize: false, fit: false, numIter: 400, initialTemp: 200, coolingFactor: 0.98 };
  const lengths = { idealEdgeLength: 70, nodeRepulsion: 400000, edgeElasticity: 100, gravity: 40 };
  nodes.union(nodes.connectedEdges().not(".minor")).layout({ ...forces, ...lengths }).run();
  const boxes = nodes.map(boxOf);
  for (const [axis, side] of [["x", "w"], ["y", "h"]]) {
    const order = most(boxes, (box) => -box[axis]);
    const [low, high] = [order[0][axis], order.at(-1)[axis]];
    // Going partly by rank opens up a dense centre.
    order.forEach((box, rank) => {
      const share = (0.4 * (box[axis] - low)) / (high - low || 1) + (0.6 * rank) / (order.length - 1 || 1);
      box[axis] = box[side] / 2 + share * (stage[side] - box[side]);
    });
  }
  separate(boxes, stage);
  for (const { node, x, y, offsetY } of boxes) node.position({ x, y: y - offsetY });
}

/** Pushes overlapping boxes apart. They stay on the stage unless they cannot be parted there. */
function separate(boxes, stage) {
  const ROUNDS = 300;
  for (let round = 0, overlaps = true; overlaps && round < ROUNDS; round++) {
    overlaps = false;
    for (const [at, a] of boxes.entries()) {
      for (const b of boxes.slice(0, at)) {
        const depth = { x: (a.w + b.w) / 2 - Math.abs(a.x - b.x), y: (a.h + b.h) / 2 - Math.abs(a.y - b.y) };
        if (depth.x <= 0 || depth.y <= 0) continue;
        const axis = depth.x < depth.y ? "x" : "y";
        const push = (depth[axis] / 2 + 1) * (a[axis] < b[axis] ? -1 : 1);
        a[axis] += push;
        b[axis] -= push;
        overlaps = true;
      }
    }
    for (const box of round < ROUNDS / 2 ? boxes : []) {
      box.x = Math.min(Math.max(box.x, box.w / 2), stage.w - box.w / 2);
      box.y = Math.min(Math.max(box.y, box.h / 2), stage.h - box.h / 2);
    }
  }
}

const ROW_HEIGHT = 31;
const rowsThatFit = (cy) => Math.max(8, Math.floor((cy.height() - 2 * MARGIN) / ROW_HEIGHT) - 1);

/** For nodes that say their `column` and `row`. Each column is as wide as its widest node. */
function columnLayout(cy) {
  const numbers = [...new Set(cy.nodes().map((node) => node.data("column")))].sort((a, b) => a - b);
  const columns = numbers.map((column) => cy.nodes().filter((node) => node.data("column") === column));
  const widths = columns.map((nodes) => nodes.max((node) => node.outerWidth()).value);
  const spare = cy.width() - 2 * MARGIN - sum(widths, (width) => width);
  const gap = Math.min(Math.max(spare / (columns.length - 1 || 1), 56), 150);
  let left = 0;
  columns.forEach((nodes, at) => {
    // Equal widths keep the edges out from under the neighbours.
    nodes.not(".note").data("width", widths[at]);
    nodes.positions((node) => ({ x: left + widths[at] / 2, y: node.data("row") * ROW_HEIGHT }));
    left += widths[at] + gap;
  });
}

