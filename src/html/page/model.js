// Unpacks what content.rs wrote into clusters, files and symbols that point at each other.

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const content = await unpack(document.getElementById("content").textContent);
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);
const lastParts = (path, parts) => path.split("/").slice(-parts).join("/");
/** A name such as `__init__.py` says nothing without its folder. */
const tellingName = (path) => lastParts(path, /(^|\/)(__init__|index|mod)\.\w+$/.test(path) ? 2 : 1);
const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const most = (items, value) => [...items].sort((a, b) => value(b) - value(a));
const addTo = (counts, key, amount) => counts.set(key, (counts.get(key) ?? 0) + amount);

// Every item has a `type`, an `id` that is unique within the type, and a `title`.
// Clusters and files map what they use, and what uses them, to a number of edges.
const linked = () => ({ uses: new Map(), users: new Map() });
const files = content.files.map((path) => ({ type: "file", id: path, title: fileName(path), symbols: [], ...linked() }));
const clusters = content.clusters.map((given) => {
  const cluster = { ...given, type: "cluster", id: given.name, title: given.name, ...linked() };
  cluster.files = given.files.map((at) => Object.assign(files[at], { cluster }));
  return cluster;
});

function link(from, to, edges) {
  addTo(from.uses, to, edges);
  addTo(to.users, from, edges);
}
for (const [from, to, edges] of content.links) {
  link(files[from], files[to], edges);
  if (files[from].cluster !== files[to].cluster) link(files[from].cluster, files[to].cluster, edges);
}

const symbols = content.symbols;
for (const symbol of symbols) {
  const file = (symbol.file = files[symbol.file]);
  symbol.type = "symbol";
  symbol.id = `${file.id}:${symbol.key}`;
  symbol.qualified ??= symbol.key;
  symbol.title = symbol.qualified || lastParts(file.id, 2);
  symbol.outgoing = [];
  symbol.incoming = [];
  if (symbol.key) file.symbols.push(symbol);
  else file.topLevel = symbol;
}
for (const [from, to, kind, line] of content.edges) {
  const edge = { from: symbols[from], to: symbols[to], kind, line };
  edge.from.outgoing.push(edge);
  edge.to.incoming.push(edge);
}
for (const file of files) {
  file.symbols.sort((a, b) => a.lines[0] - b.lines[0]);
  const named = new Map(file.symbols.map((symbol) => [symbol.qualified, symbol]));
  for (const symbol of file.symbols.filter(({ qualified, name }) => qualified.length > name.length)) {
    symbol.owner = named.get(symbol.qualified.slice(0, -symbol.name.length - 1));
  }
}
for (const cluster of clusters) cluster.size = sum(cluster.files, (file) => file.symbols.length);
// Empty files do not make a cluster matter more, so the page goes by symbols.
clusters.sort((a, b) => a.isSecondary - b.isSecondary || b.size - a.size);
clusters.forEach((cluster, position) => Object.assign(cluster, { position }));

const byId = (items) => new Map(items.map((item) => [item.id, item]));
const known = new Map([["cluster", byId(clusters)], ["file", byId(files)], ["symbol", byId(symbols)]]);

/** A delta also names symbols that were removed or lie outside the page's folder. They get a stand-in. */
function symbolNamed(id) {
  const all = known.get("symbol");
  if (!all.has(id)) {
    const [, path, key] = id.match(/^(.*?\.[^/:]*):(.*)$/s) ?? [id, id, ""];
    const file = known.get("file").get(path);
    all.set(id, { type: "symbol", id, path, file, title: key || lastParts(path, 2), incoming: [], outgoing: [] });
  }
  return all.get(id);
}

const pathOf = (symbol) => symbol.file?.id ?? symbol.path;
const clusterOf = (item) => (item.type === "cluster" ? item : (item.file ?? item).cluster);

const delta = content.delta;
if (delta) {
  for (const change of delta.changes) Object.assign(symbolNamed(change.symbol), { change, kind: change.kind });
  for (const dependent of delta.blastRadius) {
    symbolNamed(dependent.symbol).exposure = dependent;
    dependent.via.forEach(symbolNamed);
  }
  const renamed = new Map(delta.changes.map((change) => [change.from, change.symbol]));
  for (const broken of delta.brokenReferences) {
    broken.target = renamed.get(broken.target) ?? broken.target;
    (symbolNamed(broken.symbol).broken ??= []).push(broken);
    symbolNamed(broken.target);
  }
  for (const test of delta.tests) symbolNamed(test.symbol);
  for (const { file } of delta.changes.map((change) => symbolNamed(change.symbol))) {
    for (const item of file ? [file, file.cluster] : []) item.changes = (item.changes ?? 0) + 1;
  }
}

