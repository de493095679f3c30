// The side panel at each level.

const clusterRow = (cluster) => row(cluster, count(cluster.files.length, "file"));
const placeOf = (symbol, line) => `${tellingName(pathOf(symbol))}${line ? `:${line}` : ""}`;
const symbolRow = (symbol) => row(symbol, placeOf(symbol));
const code = (text) => h("code", {}, text);

function linkSections({ uses, users }, nameOf = (item) => item.title) {
  const strongest = (links) => most(links, ([other, edges]) => (clusterOf(other).isSecondary ? -1 / edges : edges));
  const linkRow = ([other, edges]) => row(other, count(edges, "edge"), nameOf(other));
  return [section("Uses", strongest(uses), linkRow, 6), section("Used by", strongest(users), linkRow, 6)];
}

function overviewPanel() {
  return [
    heading(null, content.label, content.folder || "Clusters"),
    figures([files.length, "files"], [sum(clusters, (cluster) => cluster.size), "symbols"], [content.edges.length, "edges"]),
    section("Clusters", clusters.filter((cluster) => !cluster.isSecondary), clusterRow, 40),
    section("Tests and vendored code", clusters.filter((cluster) => cluster.isSecondary), clusterRow),
  ];
}

const lastFolders = (file) => lastParts(file.id, 3);

function clusterPanel(cluster) {
  const colors = folderColors(cluster);
  const fileRow = (file) =>
    row(file, count(file.symbols.length, "symbol"), lastFolders(file), colors.get(folderOf(file.id)) ?? GREY);
  return [
    heading(marker(cluster), "cluster", cluster.title),
    figures([cluster.files.length, "files"], [cluster.size, "symbols"], [`${Math.round(100 * cluster.cohesion)}%`, "of uses stay inside"]),
    section("Files, most central first", cluster.files, fileRow, 12),
    linkSections(cluster),
  ];
}

function filePanel(file) {
  const outlineRow = (symbol) => row(symbol, `line ${symbol.lines[0]}`);
  return [
    heading(marker(file), "file", file.title),
    quiet(file.id),
    file.topLevel?.summary && h("p", {}, file.topLevel.summary),
    file.topLevel && h("p", {}, linkTo(file.topLevel, "Imports and top-level code")),
    section("Declares", file.symbols.filter((symbol) => !symbol.owner), outlineRow, 14),
    section("Members", file.symbols.filter((symbol) => symbol.owner), outlineRow),
    linkSections(file, lastFolders),
  ];
}

const RELATIONS = [
  ["Inherits from", "outgoing", ["extends", "implements", "overrides"]],
  ["Called by", "incoming", ["call"]],
  ["Calls", "outgoing", ["call"]],
  ["Inherited by", "incoming", ["extends", "implements", "overrides"]],
  ["Used by", "incoming", ["type", "reference"]],
  ["Uses", "outgoing", ["type", "reference"]],
  ["Imported by", "incoming", ["import"]],
  ["Imports", "outgoing", ["import"]],
];

function relationSections(symbol) {
  return RELATIONS.map(([title, direction, kinds]) => {
    const isIncoming = direction === "incoming";
    const edges = symbol[direction].filter((edge) => kinds.includes(edge.kind));
    const neighbourRow = ({ other, line }) => row(other, placeOf(other, isIncoming && line));
    return section(title, neighbours(edges, isIncoming ? "from" : "to"), neighbourRow);
  });
}

/** `news` is what a delta says of the symbol. */
function symbolPanel(symbol, news) {
  const { file, lines, change, outsideUsers = 0, outsideUses = 0, unresolvedCalls } = symbol;
  const title = heading(marker(symbol), present([symbol.visibility, symbol.kind ?? "symbol"]).join(" "), symbol.title);
  if (!lines) {
    const why = change?.change === "removed" ? null : quiet("It is gone, or outside this page's folder, so it has no card here.");
    return [title, quiet(pathOf(symbol)), news, why];
  }
  const declaration = present([symbol.decorators, symbol.signature]).join("\n");
  const members = file.symbols.filter((other) => other.owner === symbol);
  return [
    title,
    quiet(linkTo(file, file.id), lines[0] === lines[1] ? `:${lines[0]}` : `:${lines[0]}–${lines[1]}`),
    declaration && h("pre", {}, declaration),
    symbol.summary && h("p", {}, symbol.summary),
    news,
    section("Overloads", symbol.overloads ?? [], code),
    section("Invariants", symbol.invariants ?? [], code),
    section("Side effects", symbol.sideEffects ?? [], code),
    section("Fields", symbol.fields ?? [], code, 5),
    section("Members", members, (member) => row(member, `line ${member.lines[0]}`, member.name)),
    relationSections(symbol),
    outsideUsers + outsideUses > 0 &&
      quiet(`Not shown: ${count(outsideUsers, "edge")} from outside ${content.folder}, and ${number(outsideUses)} to there.`),
    unresolvedCalls && quiet(`Unresolved, so perhaps to this symbol: ${count(unresolvedCalls, "call")} of the name ${symbol.name}.`),
  ];
}

