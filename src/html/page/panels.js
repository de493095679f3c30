// Builds the side panel for all clusters, and for one cluster, file or symbol.
//
// Invariant: a panel is a nested list of parts, which `present` flattens. Its sections list in full what the scene
// beside it may leave out.

const INHERITANCE_KINDS = ["extends", "implements", "overrides"];
const USE_KINDS = ["type", "reference", "read", "destructure"];
const WRITE_KINDS = ["write", "construct"];
/** The sections of a symbol's panel that list its edges, in their order. */
const RELATIONS = [
  { title: "Inherits from", isIncoming: false, kinds: INHERITANCE_KINDS },
  { title: "Called by", isIncoming: true, kinds: ["call"] },
  { title: "Calls", isIncoming: false, kinds: ["call"] },
  { title: "Inherited by", isIncoming: true, kinds: INHERITANCE_KINDS },
  { title: "Set by", isIncoming: true, kinds: WRITE_KINDS },
  { title: "Used by", isIncoming: true, kinds: USE_KINDS },
  { title: "Uses", isIncoming: false, kinds: [...USE_KINDS, ...WRITE_KINDS] },
  { title: "Imported by", isIncoming: true, kinds: ["import"] },
  { title: "Imports", isIncoming: false, kinds: ["import"] },
];

function placeOf(symbol, line) {
  const name = tellingName(pathOf(symbol));
  return line ? `${name}:${line}` : name;
}

const endOfPath = (file) => lastParts(file.id, 3);
const clusterRow = (cluster) => row(cluster, count(cluster.files.length, "file"));
const symbolRow = (symbol) => row(symbol, placeOf(symbol));
const code = (text) => h("code", {}, text);

/** What a cluster or a file uses, and what uses it. */
function linkSections({ uses, users }, nameOf) {
  // Links to tests get a negative strength, which puts them last and keeps their order.
  const strength = ([other, edges]) => (isSecondary(other) ? -1 / edges : edges);
  const linkRow = ([other, edges]) => row(other, count(edges, "edge"), nameOf(other));
  return [
    section("Uses", largestFirst(uses, strength), linkRow, 6),
    section("Used by", largestFirst(users, strength), linkRow, 6),
  ];
}

function overviewPanel() {
  const primary = clusters.filter((cluster) => !cluster.isSecondary);
  const secondary = clusters.filter((cluster) => cluster.isSecondary);
  return [
    heading(null, content.label, content.folder || "Clusters"),
    figures({ files: files.length, symbols: sum(clusters, (cluster) => cluster.size), edges: content.edges.length }),
    section("Clusters", primary, clusterRow, 40),
    section("Tests and vendored code", secondary, clusterRow),
  ];
}

function clusterPanel(cluster) {
  const colors = folderColors(cluster);
  function fileRow(file) {
    const color = colors.get(folderOf(file.id)) ?? GREY;
    return row(file, count(file.symbols.length, "symbol"), endOfPath(file), color);
  }
  const cohesion = `${Math.round(100 * cluster.cohesion)}%`;
  return [
    heading(marker(cluster), "cluster", cluster.title),
    figures({ files: cluster.files.length, symbols: cluster.size, "of uses stay inside": cohesion }),
    section("Files, most central first", cluster.files, fileRow, 12),
    linkSections(cluster, (other) => other.title),
  ];
}

function filePanel(file) {
  const outlineRow = (symbol) => row(symbol, `line ${symbol.lines[0]}`);
  const declared = file.symbols.filter((symbol) => !symbol.owner);
  const members = file.symbols.filter((symbol) => symbol.owner && !isField(symbol));
  return [
    heading(marker(file), "file", file.title),
    quiet(file.id),
    topLevelParts(file.topLevel),
    section("Declares", declared, outlineRow, 14),
    section("Members", members, outlineRow),
    linkSections(file, endOfPath),
  ];
}

function topLevelParts(topLevel) {
  if (!topLevel) return null;
  return [summaryOf(topLevel), h("p", {}, linkTo(topLevel, "Imports and top-level code"))];
}

function summaryOf(symbol) {
  return symbol.summary ? h("p", {}, symbol.summary) : null;
}

function relationSection(symbol, { title, isIncoming, kinds }) {
  const isWanted = (edge) => kinds.includes(edge.kind);
  if (isIncoming) {
    const users = neighbours(symbol.incoming.filter(isWanted), "from");
    return section(title, users, ({ other, line }) => row(other, placeOf(other, line)));
  }
  // The line of an outgoing edge is in this symbol, so it is not shown with the other's file.
  const used = neighbours(symbol.outgoing.filter(isWanted), "to");
  return section(title, used, ({ other }) => symbolRow(other));
}

function symbolHeading(symbol) {
  const eyebrow = present([symbol.visibility, symbol.kind ?? "symbol"]).join(" ");
  return heading(marker(symbol), eyebrow, symbol.title);
}

/** `news` is what a delta says of the symbol. */
function symbolPanel(symbol, news) {
  if (!symbol.lines) return standInPanel(symbol, news);
  const [firstLine, lastLine] = symbol.lines;
  const lines = firstLine === lastLine ? `:${firstLine}` : `:${firstLine}–${lastLine}`;
  const declaration = present([symbol.decorators, symbol.signature]).join("\n");
  const members = symbol.file.symbols.filter((other) => other.owner === symbol);
  const memberRow = (member) => row(member, `line ${member.lines[0]}`, member.name);
  const fields = members.filter(isField);
  const otherMembers = members.filter((member) => !isField(member));
  return [
    symbolHeading(symbol),
    quiet(linkTo(symbol.file, symbol.file.id), lines),
    declaration && h("pre", {}, declaration),
    summaryOf(symbol),
    news,
    section("Overloads", symbol.overloads ?? [], code),
    section("Invariants", symbol.invariants ?? [], code),
    section("Side effects", symbol.sideEffects ?? [], code),
    // Where fields are no symbols, the card still has their names.
    fields.length > 0 ? section("Fields", fields, memberRow, 5) : section("Fields", symbol.fields ?? [], code, 5),
    section("Members", otherMembers, memberRow),
    RELATIONS.map((relation) => relationSection(symbol, relation)),
    edgesNotShown(symbol),
  ];
}

function standInPanel(symbol, news) {
  const parts = [symbolHeading(symbol), quiet(pathOf(symbol)), news];
  if (symbol.change?.change !== "removed") {
    parts.push(quiet("It is gone, or outside this page's folder, so it has no card here."));
  }
  return parts;
}

function edgesNotShown({ name, outsideUsers = 0, outsideUses = 0, unresolvedUses = 0 }) {
  const parts = [];
  if (outsideUsers + outsideUses > 0) {
    const incoming = `${count(outsideUsers, "edge")} from outside ${content.folder}`;
    parts.push(quiet(`Not shown: ${incoming}, and ${number(outsideUses)} to there.`));
  }
  if (unresolvedUses > 0) {
    parts.push(quiet(`Unresolved, so perhaps to this symbol: ${count(unresolvedUses, "use")} of the name ${name}.`));
  }
  return parts;
}

