// Chooses what the graph shows for all clusters, and for one cluster, file or symbol. graph.js says what a scene is.
//
// Invariant: a scene holds only as many nodes as can be read, and says so if it leaves any out. The panel lists all.

const SMALLEST_DISC = 14;
const MAX_COLORED_FOLDERS = 6;
const DISC_HINT = "Arrows point to what is used most; hover for all links, click to open.";

const nodesThatFit = () => clamp(Math.round((cy.width() * cy.height()) / 18000), 20, 70);
const legendEntry = (color, text) => h("span", {}, dot(color), text);
/** A node that is only text. */
const note = (label, column, row) => ({ label, column, row, classes: "note" });
const changedFirst = (items) => largestFirst(items, (item) => (item.changes ? 1 : 0));

/** A sentence such as "The 20 largest of 90 clusters." */
function howManyShown(shown, all, noun, which) {
  if (shown.length < all.length) return `The ${number(shown.length)} ${which} of ${count(all.length, noun)}.`;
  return `${count(all.length, noun)}.`;
}

function changedLegend(items) {
  if (!items.some((item) => item.changes)) return null;
  return h("span", {}, badge("ring", "amber"), "has changes");
}

/** The entries of a `uses` or `users` map whose other end is accepted, with the most edges first. */
function strongestLinks(links, accepts) {
  const accepted = [...links].filter(([other]) => accepts(other));
  return largestFirst(
    accepted.map(([other, edges]) => ({ other, edges })),
    (link) => link.edges,
  );
}

/** Draws clusters or files as discs, whose sizes follow their numbers of symbols. */
function discScene(items, { sizeOf, largestDisc, labelOf, colorOf }) {
  const largestSize = Math.max(1, ...items.map(sizeOf));
  const nodes = new Map();
  for (const item of items) {
    const size = SMALLEST_DISC + (largestDisc - SMALLEST_DISC) * Math.sqrt(sizeOf(item) / largestSize);
    nodes.set(item, { item, size, label: labelOf(item), color: colorOf(item), classes: item.changes ? "changed" : "" });
  }
  return { nodes: [...nodes.values()], edges: discEdges(nodes), layout: spreadLayout };
}

/** Each disc keeps its two strongest uses and its strongest user. Its other links appear only under the pointer. */
function discEdges(nodes) {
  const shownLinks = (links) => strongestLinks(links, (other) => nodes.has(other));
  const items = [...nodes.keys()];
  const mostEdges = Math.max(1, ...items.map((item) => shownLinks(item.uses)[0]?.edges ?? 0));
  const edges = [];
  for (const item of items) {
    for (const [rank, link] of shownLinks(item.uses).entries()) {
      const isMajor = rank < 2 || shownLinks(link.other.users)[0].other === item;
      const width = 1 + 3.5 * Math.sqrt(link.edges / mostEdges);
      edges.push({ from: nodes.get(item), to: nodes.get(link.other), width, classes: isMajor ? "" : "minor" });
    }
  }
  return edges;
}

function overviewScene(withSecondary) {
  const chosen = clusters.filter((cluster) => withSecondary || !cluster.isSecondary);
  const ranked = changedFirst(largestFirst(chosen, (cluster) => cluster.size));
  const shown = ranked.slice(0, Math.round(nodesThatFit() * 1.2));
  const scene = discScene(shown, {
    sizeOf: (cluster) => cluster.size,
    largestDisc: 84,
    labelOf: (cluster) => cluster.title,
    colorOf,
  });
  const caption = `${howManyShown(shown, chosen, "cluster", "largest")} ${DISC_HINT}`;
  return { ...scene, legend: [changedLegend(shown)], caption };
}

/** The shortest end of a file's path that tells it from the others. */
function shortPath(file, others) {
  const allParts = file.id.split("/").length;
  for (let parts = tellingName(file.id).split("/").length; parts < allParts; parts++) {
    const end = lastParts(file.id, parts);
    const isShared = others.some((other) => other !== file && other.id.endsWith(`/${end}`));
    if (!isShared) return end;
  }
  return file.id;
}

/** Colours for the folders that hold most of a cluster's central files. The other folders are grey. */
function folderColors(cluster) {
  const weights = new Map();
  for (const [rank, file] of cluster.files.entries()) addTo(weights, folderOf(file.id), 1 / (10 + rank));
  const folders = largestFirst(weights.keys(), (folder) => weights.get(folder)).slice(0, MAX_COLORED_FOLDERS);
  return new Map(folders.map((folder, at) => [folder, PALETTE[(cluster.position + at) % PALETTE.length]]));
}

/** The most central files. One that would stand alone brings its closest neighbour along. */
function centralFiles(cluster) {
  const limit = nodesThatFit();
  const chosen = new Set();
  for (const file of changedFirst(cluster.files)) {
    if (chosen.size >= limit) break;
    chosen.add(file);
    const links = strongestLinks([...file.uses, ...file.users], (other) => other.cluster === cluster);
    const standsAlone = !links.some((link) => chosen.has(link.other));
    if (standsAlone && links.length > 0) chosen.add(links[0].other);
  }
  return [...chosen];
}

function clusterScene(cluster) {
  const shown = centralFiles(cluster);
  const colors = folderColors(cluster);
  const scene = discScene(shown, {
    sizeOf: (file) => file.symbols.length,
    largestDisc: 48,
    labelOf: (file) => shortPath(file, shown),
    colorOf: (file) => colors.get(folderOf(file.id)) ?? GREY,
  });
  const folderLegend = [...colors].map(([folder, color]) => legendEntry(color, lastParts(folder, 3) || "root"));
  const caption = `${howManyShown(shown, cluster.files, "file", "most central")} ${DISC_HINT}`;
  return { ...scene, legend: [changedLegend(shown), folderLegend], caption };
}

function kindLegend(symbols) {
  const groups = KIND_GROUPS.filter((group) => symbols.some((symbol) => kindGroup(symbol) === group));
  return groups.map((group) => legendEntry(group.color, group.name));
}

/**
 * A file's symbols, the changed and the most connected first. An owner also counts what its members count. Unchanged
 * fields come last.
 */
function rankedSymbols(file) {
  const weights = new Map();
  for (const symbol of file.symbols) {
    const withinFile = [...symbol.incoming, ...symbol.outgoing].filter((edge) => edge.from.file === edge.to.file);
    const neighbourCount = new Set(withinFile.map((edge) => (edge.from === symbol ? edge.to : edge.from))).size;
    const weight = neighbourCount + Math.log2(1 + userCount(symbol)) + (symbol.change ? 1000 : 0);
    addTo(weights, symbol, isField(symbol) && !symbol.change ? -1 / (1 + weight) : weight);
    if (symbol.owner) addTo(weights, symbol.owner, weight);
  }
  return largestFirst(file.symbols, (symbol) => weights.get(symbol));
}

function fileScene(file) {
  if (file.symbols.length === 0 && file.topLevel) return symbolScene(file.topLevel);
  const shown = rankedSymbols(file).slice(0, nodesThatFit());
  const owners = new Set(shown.map((symbol) => symbol.owner));
  const nodes = new Map();
  for (const symbol of shown) {
    const label = shown.includes(symbol.owner) ? symbol.name : symbol.title;
    nodes.set(symbol, { item: symbol, label, color: colorOf(symbol), classes: owners.has(symbol) ? "strong" : "" });
  }
  const edges = [];
  for (const [symbol, from] of nodes) {
    for (const { other, kinds } of neighbours(symbol.outgoing, "to")) {
      if (other === symbol || !nodes.has(other)) continue;
      edges.push({ from, to: nodes.get(other), classes: kinds.has("call") ? "" : "indirect" });
    }
    if (nodes.has(symbol.owner)) edges.push({ from, to: nodes.get(symbol.owner), classes: "member" });
  }
  const hint = "Solid lines are calls, dashed ones other uses; dots lead to the owner.";
  const caption = `${howManyShown(shown, file.symbols, "symbol", "most connected")} ${hint}`;
  return { nodes: [...nodes.values()], edges, layout: spreadLayout, legend: kindLegend(shown), caption };
}

/** One `{ other, kinds, line }` for each symbol at the `end` of some edges. The end is "from" or "to". */
function neighbours(edges, end) {
  const bySymbol = new Map();
  for (const edge of edges) {
    const other = edge[end];
    if (!bySymbol.has(other)) bySymbol.set(other, { other, kinds: new Set(), line: edge.line });
    bySymbol.get(other).kinds.add(edge.kind);
  }
  const found = [...bySymbol.values()];
  // Only the lines of outgoing edges are all in one file.
  if (end === "to") found.sort((a, b) => a.line - b.line);
  return found.sort((a, b) => neighbourRank(a) - neighbourRank(b));
}

/** Tests come last, and mere imports before them. */
function neighbourRank({ other, kinds }) {
  const isOnlyImport = kinds.size === 1 && kinds.has("import");
  return (isSecondary(other) ? 2 : 0) + (isOnlyImport ? 1 : 0);
}

function symbolPill(symbol, column, row) {
  return { item: symbol, column, row, label: symbol.title, color: clusterColor(clusterOf(symbol)) };
}

/** The symbol stands in the middle, with its users to the left and what it uses to the right. */
function symbolScene(symbol) {
  const centre = { ...symbolPill(symbol, 1, 0), classes: "strong" };
  const nodes = [centre];
  const edges = [];
  const sides = [
    { title: "Used by", column: 0, all: neighbours(symbol.incoming, "from") },
    { title: "Uses", column: 2, all: neighbours(symbol.outgoing, "to") },
  ];
  for (const { title, column, all } of sides) {
    if (all.length === 0) continue;
    const shown = all.slice(0, rowsThatFit(cy) - 1);
    const topRow = (1 - shown.length) / 2;
    nodes.push(note(title, column, topRow - 1));
    for (const [at, { other, kinds }] of shown.entries()) {
      const node = symbolPill(other, column, topRow + at);
      nodes.push(node);
      const classes = kinds.has("call") ? "sideways" : "sideways indirect";
      if (column < centre.column) edges.push({ from: node, to: centre, classes });
      else edges.push({ from: centre, to: node, classes });
    }
    const leftOut = all.length - shown.length;
    if (leftOut > 0) nodes.push(note(`and ${number(leftOut)} more`, column, topRow + shown.length));
  }
  const caption = edges.length > 0 ? "Solid lines are calls, dashed ones other uses." : "No links on this page.";
  return { nodes, edges, layout: columnLayout, legend: clusterLegend(nodes), caption };
}

function clusterLegend(nodes) {
  const items = present(nodes.map((node) => node.item));
  const shownClusters = new Set(present(items.map(clusterOf)));
  return [...shownClusters].map((cluster) => legendEntry(clusterColor(cluster), cluster.title));
}

