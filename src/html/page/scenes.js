// What the graph shows at each level. A scene holds only as many nodes as can be read; the panel lists them all.

const nodesThatFit = () => Math.min(Math.max(Math.round((cy.width() * cy.height()) / 18000), 20), 70);
const legendEntry = (color, text) => h("span", {}, dot(color), text);
const note = (label, column, row) => ({ label, column, row, classes: "note" });
const share = (shown, all, noun, which) =>
  shown < all ? `The ${number(shown)} ${which} of ${count(all, noun)}.` : `${count(all, noun)}.`;

/** Discs by number of symbols. Each keeps its strongest links; the others appear under the pointer. */
function discScene(items, { sizeOf, largest, labelOf, colorOf }) {
  const biggest = Math.max(1, ...items.map(sizeOf));
  const disc = (item) => {
    const size = 14 + (largest - 14) * Math.sqrt(sizeOf(item) / biggest);
    return { item, size, label: labelOf(item), color: colorOf(item), classes: item.changes ? "changed" : "" };
  };
  const nodes = new Map(items.map((item) => [item, disc(item)]));
  const shown = (links) => most([...links].filter(([other]) => nodes.has(other)), ([, edges]) => edges);
  const heaviest = Math.max(1, ...items.map((item) => shown(item.uses)[0]?.[1] ?? 0));
  const edges = items.flatMap((item) =>
    shown(item.uses).map(([used, weight], rank) => ({
      from: nodes.get(item),
      to: nodes.get(used),
      width: 1 + 3.5 * Math.sqrt(weight / heaviest),
      classes: rank < 2 || shown(used.users)[0][0] === item ? "" : "minor",
    })),
  );
  return { nodes: [...nodes.values()], edges, layout: spreadLayout };
}

const changedFirst = (items) => most(items, (item) => Math.sign(item.changes ?? 0));
const DISC_HINT = "Arrows point to what is used most; hover for all links, click to open.";
const changedLegend = (items) => items.some((item) => item.changes) && h("span", {}, badge("ring", "amber"), "has changes");

function overviewScene(withSecondary) {
  const chosen = clusters.filter((cluster) => withSecondary || !cluster.isSecondary);
  const shown = changedFirst(most(chosen, (cluster) => cluster.size)).slice(0, Math.round(nodesThatFit() * 1.2));
  const looks = { sizeOf: (cluster) => cluster.size, largest: 84, labelOf: (cluster) => cluster.title, colorOf };
  const caption = `${share(shown.length, chosen.length, "cluster", "largest")} ${DISC_HINT}`;
  return { ...discScene(shown, looks), legend: [changedLegend(shown)], caption };
}

/** The end of a path that tells it from the others. */
function shortPath(file, others) {
  const parts = file.id.split("/");
  let length = tellingName(file.id).split("/").length;
  const end = () => parts.slice(-length).join("/");
  while (length < parts.length && others.some((other) => other !== file && other.id.endsWith(`/${end()}`))) length++;
  return end();
}

/** Colours for the folders that hold most of a cluster's central files. The others are grey. */
function folderColors(cluster) {
  const sizes = cluster.files.reduce((sizes, file, rank) => addTo(sizes, folderOf(file.id), 1 / (10 + rank)), new Map());
  const folders = most(sizes.keys(), (folder) => sizes.get(folder)).slice(0, 6);
  return new Map(folders.map((folder, at) => [folder, PALETTE[(cluster.position + at) % PALETTE.length]]));
}

/** The most central files. One that would stand alone brings its closest neighbour along. */
function centralFiles(cluster) {
  const [chosen, limit] = [new Set(), nodesThatFit()];
  for (const file of changedFirst(cluster.files)) {
    if (chosen.size >= limit) break;
    chosen.add(file);
    const near = [...file.uses, ...file.users].filter(([other]) => other.cluster === cluster);
    if (near.length && !near.some(([other]) => chosen.has(other))) chosen.add(most(near, ([, edges]) => edges)[0][0]);
  }
  return [...chosen];
}

function clusterScene(cluster) {
  const shown = centralFiles(cluster);
  const colors = folderColors(cluster);
  const scene = discScene(shown, {
    sizeOf: (file) => file.symbols.length,
    largest: 48,
    labelOf: (file) => shortPath(file, shown),
    colorOf: (file) => colors.get(folderOf(file.id)) ?? GREY,
  });
  const legend = [...colors].map(([folder, color]) => legendEntry(color, lastParts(folder, 3) || "root"));
  const caption = `${share(shown.length, cluster.files.length, "file", "most central")} ${DISC_HINT}`;
  return { ...scene, legend: [changedLegend(shown), legend], caption };
}

const kindLegend = (items) =>
  KIND_GROUPS.filter((group) => items.some((item) => kindGroup(item) === group)).map(({ color, name }) => legendEntry(color, name));

function fileScene(file) {
  if (!file.symbols.length && file.topLevel) return symbolScene(file.topLevel);
  const weights = new Map();
  for (const symbol of file.symbols) {
    const within = [...symbol.incoming, ...symbol.outgoing].filter(({ from, to }) => from.file === to.file);
    const weight = within.length + Math.log2(1 + symbol.incoming.length) + (symbol.change ? 1000 : 0);
    addTo(weights, symbol, weight);
    if (symbol.owner) addTo(weights, symbol.owner, weight);
  }
  const shown = most(file.symbols, (symbol) => weights.get(symbol)).slice(0, nodesThatFit());
  const owners = new Set(shown.map((symbol) => symbol.owner));
  const pill = (symbol) => ({
    item: symbol,
    label: shown.includes(symbol.owner) ? symbol.name : symbol.title,
    color: colorOf(symbol),
    classes: owners.has(symbol) ? "strong" : "",
  });
  const nodes = new Map(shown.map((symbol) => [symbol, pill(symbol)]));
  const edges = shown.flatMap((symbol) => {
    const uses = neighbours(symbol.outgoing, "to").filter(({ other }) => nodes.has(other) && other !== symbol);
    const ends = uses.map(({ other, kinds }) => [other, kinds.has("call") ? "" : "indirect"]);
    if (nodes.has(symbol.owner)) ends.push([symbol.owner, "member"]);
    return ends.map(([other, classes]) => ({ from: nodes.get(symbol), to: nodes.get(other), classes }));
  });
  const caption = `${share(shown.length, file.symbols.length, "symbol", "most connected")} Solid lines are calls, dashed ones other uses; dots lead to the owner.`;
  return { nodes: [...nodes.values()], edges, layout: spreadLayout, legend: kindLegend(shown), caption };
}

/** One entry for each symbol at the `end` of some edges. Tests come last, and imports before them. */
function neighbours(edges, end) {
  const found = new Map();
  for (const edge of edges) {
    if (!found.has(edge[end])) found.set(edge[end], { other: edge[end], kinds: new Set(), line: edge.line });
    found.get(edge[end]).kinds.add(edge.kind);
  }
  const rank = ({ other, kinds }) => 2 * other.file.cluster.isSecondary + (kinds.size === 1 && kinds.has("import"));
  return [...found.values()].sort((a, b) => rank(a) - rank(b) || (end === "to" ? a.line - b.line : 0));
}

function symbolScene(symbol) {
  const pill = (item, column, row) => ({ item, column, row, label: item.title, color: clusterColor(clusterOf(item)) });
  const centre = { ...pill(symbol, 1, 0), classes: "strong" };
  const [nodes, edges] = [[centre], []];
  const sides = [["Used by", 0, neighbours(symbol.incoming, "from")], ["Uses", 2, neighbours(symbol.outgoing, "to")]];
  for (const [title, column, all] of sides.filter(([, , all]) => all.length)) {
    const shown = all.slice(0, rowsThatFit(cy) - 1);
    const top = (1 - shown.length) / 2;
    nodes.push(note(title, column, top - 1));
    shown.forEach(({ other, kinds }, at) => {
      const node = pill(other, column, top + at);
      const [from, to] = column ? [centre, node] : [node, centre];
      nodes.push(node);
      edges.push({ from, to, classes: kinds.has("call") ? "sideways" : "sideways indirect" });
    });
    if (shown.length < all.length) nodes.push(note(`and ${number(all.length - shown.length)} more`, column, 1 - top));
  }
  const homes = new Set(present(nodes.map(({ item }) => item && clusterOf(item))));
  const legend = [...homes].map((cluster) => legendEntry(clusterColor(cluster), cluster.title));
  const caption = edges.length ? "Solid lines are calls, dashed ones other uses." : "No links on this page.";
  return { nodes, edges, layout: columnLayout, legend, caption };
}

