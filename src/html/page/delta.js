// A delta: its changes and their dependents as trees, its report, and what it adds to a card.

const RISK_TONES = { low: "green", medium: "amber", high: "red" };
const LIMIT_FLAGS = { maxCards: "--max-cards", maxTokens: "--max-tokens", maxDepth: "--max-depth" };
/** No budget cuts the broken references, and the panel has them all. */
const MAX_BROKEN_DRAWN = 40;

function gravestChanges() {
  const gravity = (symbol) =>
    4 * symbol.change.breaking + 2 * !clusterOf(symbol)?.isSecondary + (symbol.change.change !== "added");
  return most(delta.changes.map((change) => symbolNamed(change.symbol)), gravity);
}

/** The roots of the trees that lead from changes to dependents. A branch is `{ item, branches, isBroken }`. */
function blastTrees() {
  const roots = [];
  const grow = (path) =>
    path.map(symbolNamed).reduce((parent, item) => {
      if (!parent.branches.some((branch) => branch.item === item)) parent.branches.push({ item, branches: [] });
      return parent.branches.find((branch) => branch.item === item);
    }, { branches: roots });
  for (const { target, symbol } of delta.brokenReferences.slice(0, MAX_BROKEN_DRAWN)) {
    grow([...new Set([target, symbol])]).isBroken = true;
  }
  for (const { symbol, via } of delta.blastRadius) grow([symbol, ...via].reverse());
  return roots;
}

const TONE_COLORS = { red: "#e5484d", amber: "#f0a020", green: "#2fb380", accent: "#4c7ff0" };

function blastNode(item, column, row) {
  const { change, broken } = item;
  const tone = broken || change?.breaking ? "red" : change && CHANGE_TONES[change.change];
  const classes = change ? "strong" : !broken && clusterOf(item)?.isSecondary ? "secondary" : "";
  return { item, column, row, label: item.title, color: TONE_COLORS[tone] ?? GREY, classes };
}

function blastEdge(from, to, isBroken) {
  // A call reaches an override through the declaration that it overrides, against the direction of that edge.
  const isDispatch = to.item.outgoing.some((edge) => edge.kind === "overrides" && edge.to === from.item);
  return { from, to, classes: `sideways ${isBroken ? "broken" : isDispatch ? "indirect backwards" : ""}` };
}

function deltaScene() {
  const [nodes, edges, roots] = [[], [], blastTrees()];
  let rows = 0;
  const place = ({ item, branches }, column) => {
    const placed = branches.map((branch) => place(branch, column + 1));
    const node = blastNode(item, column, placed.length ? placed[0].row : rows++);
    nodes.push(node);
    placed.forEach((from, at) => edges.push(blastEdge(from, node, branches[at].isBroken)));
    return node;
  };
  roots.forEach((root) => place(root, 0));

  // The other changes go where the first column has room.
  const others = gravestChanges().filter((symbol) => !roots.some((root) => root.item === symbol));
  const shown = others.slice(0, Math.max(rowsThatFit(cy) - rows - 1, 0));
  for (const symbol of shown) nodes.push(blastNode(symbol, 0, rows++));
  if (shown.length < others.length) nodes.push(note(`and ${count(others.length - shown.length, "more change")}`, 0, rows));
  const depth = Math.max(0, ...nodes.map((node) => node.column));
  nodes.push(note(delta.changes.length ? "Changed" : "No symbol changed", 0, -1));
  for (let steps = 1; steps <= depth; steps++) nodes.push(note(`${count(steps, "step")} away`, steps, -1));

  const meanings = { red: "removed, breaking or broken", amber: "modified", green: "added", accent: "renamed or moved" };
  const legend = [...Object.entries(meanings).map(([tone, text]) => [TONE_COLORS[tone], text]), [GREY, "unchanged dependent"]]
    .filter(([color]) => nodes.some((node) => node.color === color))
    .map(([color, text]) => legendEntry(color, text));
  const caption = "Arrows point to what a symbol depends on; dashed boxes are tests. Click a symbol for its card.";
  return { nodes, edges, layout: columnLayout, legend, caption };
}

function sideName({ commit, dirty, index }) {
  return dirty ? "work tree" : (commit ?? index).slice(0, 8);
}

const atLeast = (n, isCut) => number(n) + (isCut ? "+" : "");
const flag = (text) => h("code", { className: "flag" }, text);

function deltaPanel() {
  const { risk, governor, brokenReferences, blastRadius, tests } = delta;
  const brokenRow = ({ symbol, line, reason: why }) =>
    h("div", {}, row(symbolNamed(symbol), placeOf(symbolNamed(symbol), line)), reason("red", why));
  const fileRow = ({ path, change }) => {
    const file = known.get("file").get(path);
    return file ? row(file, change, lastFolders(file)) : h("div", { className: "quiet" }, `${path} (${change})`);
  };
  return [
    heading(dot(TONE_COLORS[RISK_TONES[risk.level]]), `${sideName(delta.base)} → ${sideName(delta.head)}`, `Risk: ${risk.level} (${risk.score})`),
    figures([delta.changes.length, "changes"], [brokenReferences.length, "broken"], [atLeast(blastRadius.length, governor.truncated), "dependents"], [atLeast(delta.testsTotal, delta.testsTruncated), "tests"]),
    risk.reasons.map((why) => reason(RISK_TONES[risk.level], why)),
    delta.caveats.map((caveat) => reason("", caveat)),
    h("p", {}, h("a", { className: "link", href: "#/clusters" }, "Show on the map of clusters")),
    section("Broken references", brokenReferences, brokenRow, 4),
    section("Changes", gravestChanges(), symbolRow),
    section("Blast radius", blastRadius.map(({ symbol }) => symbolNamed(symbol)), symbolRow),
    governor.truncated &&
      quiet(`At least ${count(governor.omitted, "more dependent")} left out; raise `, flag(LIMIT_FLAGS[governor.stoppedBy]), " to see more."),
    section("Tests", tests.map(({ symbol }) => symbolNamed(symbol)), symbolRow, 5),
    (delta.testsTruncated || tests.length < delta.testsTotal) && quiet(flag("sdl delta --tests-only"), " lists every test file."),
    section("No test reaches", delta.untested.map(symbolNamed), symbolRow, 5),
    section("Files", delta.files, fileRow, 5),
  ];
}

function deltaNews({ change, exposure, broken = [] }) {
  return [
    change && changeNews(change),
    section("Broken references", broken, ({ line, reason: why }) => reason("red", `Line ${line}: ${why}`)),
    exposure && section("Reaches a change through", exposure.via.map(symbolNamed), symbolRow),
  ];
}

function changeNews(change) {
  const { signatureBefore: before, signatureAfter: after, aspects, from } = change;
  const difference = (sign, tone) => (text) => text && h("pre", { className: tone }, `${sign} ${text}`);
  const [removed, added] = [difference("−", "red"), difference("+", "green")];
  return [
    h("h2", {}, change.change, aspects.length && `: ${aspects.join(", ")}`),
    from && quiet(`It was ${from}`),
    change.breakingReasons.map((why) => reason("red", why)),
    before && before !== after && [removed(before), added(after)],
    before && after && [change.invariants, change.sideEffects].map((list) => [list.removed.map(removed), list.added.map(added)]),
  ];
}

