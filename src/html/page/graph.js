// Draws a scene with Cytoscape.js, and answers the pointer.
//
// A scene has `nodes`, `edges`, a `layout`, a `legend` and a `caption`. A node has a `label` and a `color`, and may
// have an `item` that it opens, a `size` that makes it a disc, and `classes`. An edge joins the nodes `from` and `to`.

const MAX_LABEL = 34;
/** Below this, a scene opens at its top instead of as a whole. */
const LEGIBLE_ZOOM = 0.7;
const FONT = getComputedStyle(document.body).fontFamily;
const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const cy = cytoscape({ container: $("graph"), minZoom: 0.15, maxZoom: 3, autounselectify: true, boxSelectionEnabled: false });

function restyle() {
  const [text, canvas, edge, accent, red] = ["text", "canvas", "edge", "accent", "red"].map(themed);
  const rules = {
    node: { label: "data(label)", color: text, "font-family": FONT, "font-size": 13, "overlay-opacity": 0 },
    "node.disc": {
      width: "data(size)", height: "data(size)", "background-color": "data(color)",
      "border-width": 2, "border-color": canvas,
      "text-wrap": "wrap", "line-height": 1.25, "text-valign": "bottom", "text-margin-y": 4, "text-outline-color": canvas, "text-outline-width": 3,
    },
    "node.pill": {
      shape: "round-rectangle", width: "data(width)", height: 24, "text-valign": "center",
      "background-color": (node) => tint(node.data("color"), canvas), "border-color": "data(color)", "border-width": 1,
    },
    "node.strong": { "font-weight": 600, "border-width": 2 },
    "node.secondary": { "border-style": "dashed", "background-color": canvas, color: themed("quiet") },
    "node.disc.changed": { "outline-color": themed("amber"), "outline-width": 3 },
    "node.note": { color: themed("quiet"), "font-size": 12, "background-opacity": 0, "border-width": 0, events: "no" },
    edge: {
      width: "data(width)", "line-color": edge, "target-arrow-color": edge, opacity: 0.5, events: "no",
      "curve-style": "bezier", "target-arrow-shape": "triangle", "arrow-scale": 0.8,
    },
    "edge.sideways": {
      "curve-style": "round-taxi", "taxi-direction": "horizontal", "taxi-turn": "50%", "taxi-radius": 12, opacity: 1,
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

/** An opaque fill, so that edges do not show through a label. */
function tint(color, background) {
  const channel = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
  return `rgb(${[1, 3, 5].map((at) => Math.round(0.16 * channel(color, at) + 0.84 * channel(background, at)))})`;
}

/** A long name loses its owner first, and then its middle. */
function clip(line, name) {
  const letters = [...line];
  if (letters.length <= MAX_LABEL) return line;
  if (name && line.endsWith(`.${name}`)) return clip(`…${name}`);
  return `${letters.slice(0, MAX_LABEL - 13).join("")}…${letters.slice(-12).join("")}`;
}

const ruler = Object.assign(h("canvas").getContext("2d"), { font: `600 13px ${FONT}` });
let itemsShown = [];

function draw({ nodes, edges, layout, legend, caption }) {
  const ids = new Map(nodes.map((node, at) => [node, String(at)]));
  itemsShown = nodes.map((node) => node.item);
  const asNode = (node) => {
    const { size, column, row, color = GREY, classes = "" } = node;
    const label = (size ? node.label.split(/(?<=,) /) : [node.label]).map((line) => clip(line, node.item?.name)).join("\n");
    const data = { id: ids.get(node), label, size, column, row, color, width: ruler.measureText(label).width + 16 };
    return { data, classes: `${size ? "disc" : "pill"} ${classes}` };
  };
  const asEdge = ({ from, to, width = 1.2, classes }) => ({ data: { source: ids.get(from), target: ids.get(to), width }, classes });
  light(null);
  cy.elements().remove();
  cy.resize();
  cy.add([...nodes.map(asNode), ...edges.map(asEdge)]);
  layout(cy);
  fit(LEGIBLE_ZOOM);
  $("legend").replaceChildren(...present(legend));
  $("caption").textContent = caption;
}

function fit(leastZoom) {
  const box = cy.nodes().boundingBox();
  const whole = Math.min((cy.width() - MARGIN) / box.w, (cy.height() - MARGIN) / box.h, 1.15);
  const zoom = Math.max(whole, leastZoom);
  const start = (room, length) => Math.max((room - length * zoom) / 2, MARGIN / 2);
  cy.viewport({ zoom, pan: { x: start(cy.width(), box.w) - box.x1 * zoom, y: start(cy.height(), box.h) - box.y1 * zoom } });
}

/** Shows all the links of one item, and fades the rest. */
function light(item) {
  $("tip").hidden = true;
  $("graph").style.cursor = "";
  cy.batch(() => {
    cy.elements().removeClass("lit faded");
    const nodes = cy.nodes().filter((node) => item && itemsShown[node.id()] === item);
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

cy.on("mouseover", "node", ({ target }) => {
  const [item, tip] = [itemsShown[target.id()], $("tip")];
  if (!item) return;
  light(item);
  $("graph").style.cursor = "pointer";
  tip.replaceChildren(h("b", {}, item.title), h("div", { className: "quiet" }, describe(item)));
  tip.hidden = false;
  tip.style.left = "0";
  const { x1, y1, y2 } = target.renderedBoundingBox();
  tip.style.left = `${Math.max(8, Math.min(x1, cy.width() - tip.offsetWidth - 8))}px`;
  tip.style.top = `${y1 > tip.offsetHeight + 8 ? y1 - tip.offsetHeight - 4 : y2 + 4}px`;
});
cy.on("mouseout", "node", () => light(null));
cy.on("tap", "node", ({ target }) => {
  if (itemsShown[target.id()]) location.hash = addressOf(itemsShown[target.id()]);
});
for (const name of ["mouseover", "focusin"]) {
  $("panel").addEventListener(name, ({ target }) => light(target.closest(".row")?.item));
}
$("panel").onmouseleave = $("graph").onmouseleave = () => light(null);

const zoomBy = (factor) => cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
$("zoom-in").onclick = () => zoomBy(1.3);
$("zoom-out").onclick = () => zoomBy(1 / 1.3);
$("zoom-fit").onclick = () => fit(cy.minZoom());

