// Unpacks what content.rs wrote into clusters, files and symbols that point at each other. All three are called items.
//
// Invariant: every item has a `type`, an `id` that is unique within the type, and a `title`. Clusters and files also
// have `uses` and `users`, which map other items of their type to a number of edges.

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(json).json();
}

const content = await unpack(document.getElementById("content").textContent);
const files = content.files.map(newFile);
const clusters = content.clusters.map(newCluster);
const symbols = content.symbols;
const delta = content.delta;

linkFilesAndClusters();
symbols.forEach(completeSymbol);
linkSymbols();
files.forEach(arrangeSymbols);
rankClusters();

const byId = (items) => new Map(items.map((item) => [item.id, item]));
/** The items by their type, and then by their id. */
const known = new Map([
  ["cluster", byId(clusters)],
  ["file", byId(files)],
  ["symbol", byId(symbols)],
]);

if (delta) markDelta();

function newFile(path) {
  return { type: "file", id: path, title: fileName(path), symbols: [], uses: new Map(), users: new Map() };
}

function newCluster(given) {
  const cluster = { ...given, type: "cluster", id: given.name, title: given.name, uses: new Map(), users: new Map() };
  cluster.files = given.files.map((position) => files[position]);
  for (const file of cluster.files) file.cluster = cluster;
  return cluster;
}

function link(from, to, edges) {
  addTo(from.uses, to, edges);
  addTo(to.users, from, edges);
}

function linkFilesAndClusters() {
  for (const [fromPosition, toPosition, edges] of content.links) {
    const from = files[fromPosition];
    const to = files[toPosition];
    link(from, to, edges);
    if (from.cluster !== to.cluster) link(from.cluster, to.cluster, edges);
  }
}

/** Makes an item of a packed symbol, in place, and adds it to its file. */
function completeSymbol(symbol) {
  const file = files[symbol.file];
  symbol.file = file;
  symbol.type = "symbol";
  symbol.id = `${file.id}:${symbol.key}`;
  symbol.qualified ??= symbol.key;
  symbol.title = symbol.qualified || lastParts(file.id, 2);
  symbol.outgoing = [];
  symbol.incoming = [];
  if (symbol.key) file.symbols.push(symbol);
  else file.topLevel = symbol;
}

function linkSymbols() {
  for (const [from, to, kind, line] of content.edges) {
    const edge = { from: symbols[from], to: symbols[to], kind, line };
    edge.from.outgoing.push(edge);
    edge.to.incoming.push(edge);
  }
}

/** Sorts a file's symbols by line, and gives each member its `owner`. */
function arrangeSymbols(file) {
  file.symbols.sort((a, b) => a.lines[0] - b.lines[0]);
  const byQualifiedName = new Map(file.symbols.map((symbol) => [symbol.qualified, symbol]));
  for (const symbol of file.symbols) {
    if (symbol.qualified.length <= symbol.name.length) continue;
    const ownerName = symbol.qualified.slice(0, -symbol.name.length - 1);
    symbol.owner = byQualifiedName.get(ownerName);
  }
}

/** Empty files do not make a cluster matter more, so the page ranks clusters by their symbols. */
function rankClusters() {
  for (const cluster of clusters) cluster.size = sum(cluster.files, (file) => file.symbols.length);
  clusters.sort((a, b) => a.isSecondary - b.isSecondary || b.size - a.size);
  for (const [position, cluster] of clusters.entries()) cluster.position = position;
}

/** A delta also names symbols that were removed or lie outside the page's folder. Each of those gets a stand-in. */
function symbolNamed(id) {
  const symbolsById = known.get("symbol");
  if (!symbolsById.has(id)) symbolsById.set(id, standIn(id));
  return symbolsById.get(id);
}

/** A stand-in has no `lines`, and has a `file` only if the page shows that file. */
function standIn(id) {
  // The path ends at the first colon that follows a file name with an extension, or else at the very first.
  const parts = id.match(/^(.*?\.[^/:]*):(.*)$/s) ?? id.match(/^([^:]*):(.*)$/s);
  const path = parts ? parts[1] : id;
  const key = parts ? parts[2] : "";
  const file = known.get("file").get(path);
  return { type: "symbol", id, path, file, title: key || lastParts(path, 2), incoming: [], outgoing: [] };
}

/** Notes on each item what the delta says of it. Every stand-in is made now, so that addresses and searches find it. */
function markDelta() {
  for (const change of delta.changes) {
    const symbol = symbolNamed(change.symbol);
    symbol.change = change;
    symbol.kind = change.kind;
    if (!symbol.file) continue;
    for (const holder of [symbol.file, symbol.file.cluster]) holder.changes = (holder.changes ?? 0) + 1;
  }
  for (const dependent of delta.blastRadius) {
    symbolNamed(dependent.symbol).exposure = dependent;
    dependent.via.forEach(symbolNamed);
  }
  const newIds = new Map(delta.changes.map((change) => [change.from, change.symbol]));
  for (const reference of delta.brokenReferences) {
    reference.target = newIds.get(reference.target) ?? reference.target;
    const user = symbolNamed(reference.symbol);
    user.broken ??= [];
    user.broken.push(reference);
    symbolNamed(reference.target);
  }
  for (const test of delta.tests) symbolNamed(test.symbol);
}

/** Two symbols can have several edges between them. */
function userCount(symbol) {
  return new Set(symbol.incoming.map((edge) => edge.from)).size;
}

function pathOf(symbol) {
  return symbol.file?.id ?? symbol.path;
}

/** It is undefined for a stand-in without a file. */
function clusterOf(item) {
  if (item.type === "cluster") return item;
  if (item.type === "file") return item.cluster;
  return item.file?.cluster;
}

/** Whether the item belongs to tests or vendored code. */
function isSecondary(item) {
  return Boolean(clusterOf(item)?.isSecondary);
}

