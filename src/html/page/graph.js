// Draws a scene with Cytoscape.js, and answers the pointer.
//
// A scene has `nodes`, `edges`, a `layout`, a `legend` and a `caption`. A node has a `label` and a `color`, and may
// have an `item` that it opens, a `size` that makes it a disc, and `classes`. An edge joins the nodes `from` and `to`.
//
// Invariant: Cytoscape never holds an item. The id of a node is the position of its item in `itemsShown`.

const MAX_LABEL = 34;
/** A scene that would need a smaller zoom than this opens at its top, and not as a whole. */
const LEGIBLE_ZOOM = 0.7;
const LARGEST_FITTED_ZOOM = 1.15;
const ZOOM_STEP = 1.3;
const FONT = getComputedStyle(document.body).fontFamily;

const cy = cytoscape({
  container: $("graph"),
  minZoom: 0.15,
  maxZoom: 3,
  autounselectify: true,
  boxSelectionEnabled: false,
});
/** It measures labels. */
const ruler = h("canvas").getContext("2d");
ruler.font = `600 13px ${FONT}`;

let itemsShown = [];
const itemOf = (node) => itemsShown[node.id()];

const themeColor = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** A canvas cannot follow the variables of style.css, so this runs whenever the theme changes. */
function restyle() {
  const text = themeColor("text");
  const quietText = themeColor("quiet");
  const canvas = themeColor("canvas");
  const edge = themeColor("edge");
  const accent = themeColor("accent");
  const amber = themeColor("amber");
  const red = themeColor("red");
  const rules = {
    node: { label: "data(label)", color: text, "font-family": FONT, "font-size": 13, "overlay-opacity": 0 },
    "node.disc": {
      width: "data(size)",
      height: "data(size)",
      "background-color": "data(color)",
      "border-width": 2,
      "border-color": canvas,
      "text-wrap": "wrap",
      "line-height": 1.25,
      "text-valign": "bottom",
      "text-margin-y": 4,
      "text-outline-color": canvas,
      "text-outline-width": 3,
    },
    "node.pill": {
      shape: "round-rectangle",
      width: "data(width)",
      height: 24,
      "text-valign": "center",
      "background-color": (node) => tint(node.data("color"), canvas),
      "border-color": "data(color)",
      "border-width": 1,
    },
    "node.strong": { "font-weight": 600, "border-width": 2 },
    "node.secondary": { "border-style": "dashed", "background-color": canvas, color: quietText },
    "node.disc.changed": { "outline-color": amber, "outline-width": 3 },
    "node.note": { color: quietText, "font-size": 12, "background-opacity": 0, "border-width": 0, events: "no" },
    edge: {
      width: "data(width)",
      "line-color": edge,
      "target-arrow-color": edge,
      opacity: 0.5,
      events: "no",
      "curve-style": "bezier",
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.8,
    },
    "edge.sideways": {
      "curve-style": "round-taxi",
      "taxi-direction": "horizontal",
      "taxi-turn": "50%",
      "taxi-radius": 12,
      opacity: 1,
    },
    "edge.indirect": { "line-style": "dashed" },
    "edge.backwards": { "source-arrow-shape": "triangle", "source-arrow-color": edge, "target-arrow-shape": "none" },
    "edge.member": { "line-style": "dotted", "target-arrow-shape": "none" },
    "edge.broken": { "line-color": red, "target-arrow-color": red, "z-index": 2 },
    "edge.minor": { display: "none" },
    "edge.lit": { display: "element", "line-color": accent, "target-arrow-color": accent, opacity: 0.9, "z-index": 3 },
    "node.faded": { opacity: 0.25 },
    "edge.faded": { opacity: 0.1 },
  };
  cy.style(Object.entries(rules).map(([selector, style]) => ({ selector, style })));
}

/** A pale mix of two `#rrggbb` colours. It is opaque, so that edges do not show through a label. */
function tint(color, background) {
  const channel = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
  const mix = (at) => Math.round(0.16 * channel(color, at) + 0.84 * channel(background, at));
  return `rgb(${mix(1)},${mix(3)},${mix(5)})`;
}

/** A long line loses the owner of `name` first, and then its middle. */
function clip(line, name) {
  const letters = [...line];
  if (letters.length <= MAX_LABEL) return line;
  if (name && line.endsWith(`.${name}`)) return clip(`…${name}`);
  const start = letters.slice(0, MAX_LABEL - 13).join("");
  const end = letters.slice(-12).join("");
  return `${start}…${end}`;
}

function cytoscapeNode(node, id) {
  const { size, column, row, color = GREY, classes = "" } = node;
  const isDisc = Boolean(size);
  // The label under a disc breaks after each comma.
  const lines = isDisc ? node.label.split(/(?<=,) /) : [node.label];
  const label = lines.map((line) => clip(line, node.item?.name)).join("\n");
  const width = ruler.measureText(label).width + 16;
  return { data: { id, label, size, column, row, color, width }, classes: `${isDisc ? "disc" : "pill"} ${classes}` };
}

function cytoscapeEdge({ from, to, width = 1.2, classes }, ids) {
  return { data: { source: ids.get(from), target: ids.get(to), width }, classes };
}

function draw({ nodes, edges, layout, legend, caption }) {
  const ids = new Map(nodes.map((node, at) => [node, String(at)]));
  itemsShown = nodes.map((node) => node.item);
  light(null);
  cy.elements().remove();
  cy.resize();
  cy.add([
    ...nodes.map((node) => cytoscapeNode(node, ids.get(node))),
    ...edges.map((edge) => cytoscapeEdge(edge, ids)),
  ]);
  layout(cy);
  fit(LEGIBLE_ZOOM);
  $("legend").replaceChildren(...present(legend));
  $("caption").textContent = caption;
}

/** Centres the scene. If it is too large at `leastZoom`, its top left corner is shown. */
function fit(leastZoom) {
  const box = cy.nodes().boundingBox();
  const zoomForWhole = Math.min((cy.width() - MARGIN) / box.w, (cy.height() - MARGIN) / box.h, LARGEST_FITTED_ZOOM);
  const zoom = Math.max(zoomForWhole, leastZoom);
  const left = Math.max((cy.width() - box.w * zoom) / 2, MARGIN / 2);
  const top = Math.max((cy.height() - box.h * zoom) / 2, MARGIN / 2);
  cy.viewport({ zoom, pan: { x: left - box.x1 * zoom, y: top - box.y1 * zoom } });
}

function zoomBy(factor) {
  const centre = { x: cy.width() / 2, y: cy.height() / 2 };
  cy.zoom({ level: cy.zoom() * factor, renderedPosition: centre });
}

/** Shows all the links of one item, and fades the rest. Without an item, it shows the scene plainly again. */
function light(item) {
  $("tip").hidden = true;
  $("graph").style.cursor = "";
  cy.batch(() => {
    cy.elements().removeClass("lit faded");
    if (!item) return;
    const nodes = cy.nodes().filter((node) => itemOf(node) === item);
    if (nodes.empty()) return;
    cy.elements().not(nodes.closedNeighborhood()).addClass("faded");
    nodes.connectedEdges().addClass("lit");
  });
}

function describe(item) {
  if (item.type === "cluster") return `${count(item.files.length, "file")}, ${count(item.size, "symbol")}`;
  if (item.type === "file") return `${item.id}, ${count(item.symbols.length, "symbol")}`;
  return [pathOf(item), item.summary && h("div", {}, item.summary)];
}

function showTip(item, node) {
  const tip = $("tip");
  tip.replaceChildren(h("b", {}, item.title), h("div", { className: "quiet" }, describe(item)));
  tip.hidden = false;
  // The tip is measured at the left edge, where nothing squeezes it.
  tip.style.left = "0";
  const box = node.renderedBoundingBox();
  const rightmost = cy.width() - tip.offsetWidth - 8;
  tip.style.left = `${Math.max(8, Math.min(box.x1, rightmost))}px`;
  const fitsAbove = box.y1 > tip.offsetHeight + 8;
  tip.style.top = `${fitsAbove ? box.y1 - tip.offsetHeight - 4 : box.y2 + 4}px`;
}

cy.on("mouseover", "node", (event) => {
  const item = itemOf(event.target);
  if (!item) return;
  light(item);
  $("graph").style.cursor = "pointer";
  showTip(item, event.target);
});
cy.on("mouseout", "node", () => light(null));
cy.on("tap", "node", (event) => {
  const item = itemOf(event.target);
  if (item) location.hash = addressOf(item);
});

const lightRow = (event) => light(event.target.closest(".row")?.item);
$("panel").addEventListener("mouseover", lightRow);
$("panel").addEventListener("focusin", lightRow);
$("panel").onmouseleave = () => light(null);
$("graph").onmouseleave = () => light(null);

$("zoom-in").onclick = () => zoomBy(ZOOM_STEP);
$("zoom-out").onclick = () => zoomBy(1 / ZOOM_STEP);
$("zoom-fit").onclick = () => fit(cy.minZoom());

