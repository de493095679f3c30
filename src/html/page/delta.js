// Shows a delta: its changes and their dependents as trees, its report as a panel, and what it adds to a card.
//
// Invariant: the page works out no change, dependent or risk by itself. It only arranges what the delta pack holds.

const RISK_TONES = { low: "green", medium: "amber", high: "red" };
const TONE_COLORS = { red: "#e5484d", amber: "#f0a020", green: "#2fb380", accent: "#4c7ff0" };
const DELTA_LEGEND = [
  { color: TONE_COLORS.red, meaning: "removed, breaking or broken" },
  { color: TONE_COLORS.amber, meaning: "modified" },
  { color: TONE_COLORS.green, meaning: "added" },
  { color: TONE_COLORS.accent, meaning: "renamed or moved" },
  { color: GREY, meaning: "unchanged dependent" },
];
const LIMIT_FLAGS = { maxCards: "--max-cards", maxTokens: "--max-tokens", maxDepth: "--max-depth" };
/** No budget cuts the broken references, so the scene has a limit of its own. The panel lists them all. */
const MAX_BROKEN_DRAWN = 40;

/** The symbols of a list of the delta pack, such as its changes or its tests. */
const symbolsOf = (entries) => entries.map((entry) => symbolNamed(entry.symbol));

function gravity(symbol) {
  let points = 0;
  if (symbol.change.breaking) points += 4;
  if (!isSecondary(symbol)) points += 2;
  if (symbol.change.change !== "added") points += 1;
  if (isField(symbol)) points -= 0.5;
  return points;
}

const gravestChanges = () => largestFirst(symbolsOf(delta.changes), gravity);

/** The roots of the trees that lead from changes to dependents. A branch is `{ item, branches, isBroken }`. */
function blastTrees() {
  const roots = [];
  for (const { target, symbol } of delta.brokenReferences.slice(0, MAX_BROKEN_DRAWN)) {
    const path = target === symbol ? [symbol] : [target, symbol];
    growBranch(roots, path).isBroken = true;
  }
  for (const { symbol, via } of delta.blastRadius) growBranch(roots, [symbol, ...via].reverse());
  return roots;
}

/** Follows a path of symbol ids from the roots, adds the branches that are missing, and returns the last one. */
function growBranch(roots, path) {
  let branch = { branches: roots };
  for (const item of path.map(symbolNamed)) {
    let next = branch.branches.find((candidate) => candidate.item === item);
    if (!next) {
      next = { item, branches: [] };
      branch.branches.push(next);
    }
    branch = next;
  }
  return branch;
}

function blastColor({ change, broken }) {
  if (broken || change?.breaking) return TONE_COLORS.red;
  if (!change) return GREY;
  return TONE_COLORS[CHANGE_TONES[change.change]] ?? GREY;
}

function blastNode(item, column, row) {
  let classes = "";
  if (item.change) classes = "strong";
  else if (!item.broken && isSecondary(item)) classes = "secondary";
  return { item, column, row, label: item.title, color: blastColor(item), classes };
}

function blastEdge(from, to, isBroken) {
  if (isBroken) return { from, to, classes: "sideways broken" };
  // A call reaches an override through the declaration that it overrides, against the direction of that edge.
  const isDispatch = to.item.outgoing.some((edge) => edge.kind === "overrides" && edge.to === from.item);
  return { from, to, classes: isDispatch ? "sideways indirect backwards" : "sideways" };
}

/** Gives each leaf a row of its own, and each other node the row of its first branch. */
function placeTrees(roots) {
  const nodes = [];
  const edges = [];
  let rowsUsed = 0;

  function place({ item, branches }, column) {
    const firstRow = rowsUsed;
    if (branches.length === 0) rowsUsed++;
    const dependents = branches.map((branch) => place(branch, column + 1));
    const node = blastNode(item, column, firstRow);
    nodes.push(node);
    for (const [at, dependent] of dependents.entries()) edges.push(blastEdge(dependent, node, branches[at].isBroken));
    return node;
  }

  for (const root of roots) place(root, 0);
  return { nodes, edges, rowsUsed };
}

/** The changes that no tree starts from. They go below the trees, as far as the first column has room. */
function otherChanges(roots, firstRow) {
  const others = gravestChanges().filter((symbol) => !roots.some((root) => root.item === symbol));
  const shown = others.slice(0, Math.max(rowsThatFit(cy) - firstRow - 1, 0));
  const nodes = shown.map((symbol, at) => blastNode(symbol, 0, firstRow + at));
  const leftOut = others.length - shown.length;
  if (leftOut > 0) nodes.push(note(`and ${count(leftOut, "more change")}`, 0, firstRow + shown.length));
  return nodes;
}

function columnTitles(nodes) {
  const depth = Math.max(0, ...nodes.map((node) => node.column));
  const titles = [note(delta.changes.length > 0 ? "Changed" : "No symbol changed", 0, -1)];
  for (let steps = 1; steps <= depth; steps++) titles.push(note(`${count(steps, "step")} away`, steps, -1));
  return titles;
}

function deltaScene() {
  const roots = blastTrees();
  const { nodes, edges, rowsUsed } = placeTrees(roots);
  nodes.push(...otherChanges(roots, rowsUsed));
  nodes.push(...columnTitles(nodes));
  const usedEntries = DELTA_LEGEND.filter(({ color }) => nodes.some((node) => node.color === color));
  const legend = usedEntries.map(({ color, meaning }) => legendEntry(color, meaning));
  const caption = "Arrows point to what a symbol depends on; dashed boxes are tests. Click a symbol for its card.";
  return { nodes, edges, layout: columnLayout, legend, caption };
}

function sideName({ commit, dirty, index }) {
  if (dirty) return "work tree";
  return (commit ?? index).slice(0, 8);
}

const atLeast = (n, isCut) => (isCut ? `${number(n)}+` : number(n));
const flag = (text) => h("code", { className: "flag" }, text);

function brokenRow(reference) {
  const user = symbolNamed(reference.symbol);
  return h("div", {}, row(user, placeOf(user, reference.line)), reason("red", reference.reason));
}

function changedFileRow({ path, change }) {
  const file = known.get("file").get(path);
  if (!file) return h("div", { className: "quiet" }, `${path} (${change})`);
  return row(file, change, endOfPath(file));
}

function dependentsLeftOut() {
  const { truncated, omitted, stoppedBy } = delta.governor;
  if (!truncated) return null;
  const limit = flag(LIMIT_FLAGS[stoppedBy]);
  return quiet(`At least ${count(omitted, "more dependent")} left out; raise `, limit, " to see more.");
}

function testsLeftOut() {
  const isCut = delta.testsTruncated || delta.tests.length < delta.testsTotal;
  if (!isCut) return null;
  return quiet(flag("sdl delta --tests-only"), " lists every test file.");
}

function deltaPanel() {
  const { risk } = delta;
  const tone = RISK_TONES[risk.level];
  const range = `${sideName(delta.base)} → ${sideName(delta.head)}`;
  return [
    heading(dot(TONE_COLORS[tone]), range, `Risk: ${risk.level} (${risk.score})`),
    figures({
      changes: delta.changes.length,
      broken: delta.brokenReferences.length,
      dependents: atLeast(delta.blastRadius.length, delta.governor.truncated),
      tests: atLeast(delta.testsTotal, delta.testsTruncated),
    }),
    risk.reasons.map((why) => reason(tone, why)),
    delta.caveats.map((caveat) => reason("", caveat)),
    h("p", {}, h("a", { className: "link", href: "#/clusters" }, "Show on the map of clusters")),
    section("Broken references", delta.brokenReferences, brokenRow, 4),
    section("Changes", gravestChanges(), symbolRow),
    section("Blast radius", symbolsOf(delta.blastRadius), symbolRow),
    dependentsLeftOut(),
    section("Tests", symbolsOf(delta.tests), symbolRow, 5),
    testsLeftOut(),
    section("No test reaches", delta.untested.map(symbolNamed), symbolRow, 5),
    section("Files", delta.files, changedFileRow, 5),
  ];
}

/** The parts that the delta adds to a symbol's panel. */
function deltaNews({ change, exposure, broken = [] }) {
  const parts = [];
  if (change) parts.push(changeNews(change));
  const brokenLine = (reference) => reason("red", `Line ${reference.line}: ${reference.reason}`);
  parts.push(section("Broken references", broken, brokenLine));
  if (exposure) parts.push(section("Reaches a change through", exposure.via.map(symbolNamed), symbolRow));
  return parts;
}

const removedLine = (text) => (text ? h("pre", { className: "red" }, `− ${text}`) : null);
const addedLine = (text) => (text ? h("pre", { className: "green" }, `+ ${text}`) : null);

function changeNews(change) {
  const { signatureBefore, signatureAfter, aspects } = change;
  const title = aspects.length > 0 ? `${change.change}: ${aspects.join(", ")}` : change.change;
  const parts = [h("h2", {}, title)];
  if (change.from) parts.push(quiet(`It was ${change.from}`));
  for (const why of change.breakingReasons) parts.push(reason("red", why));
  if (signatureBefore && signatureBefore !== signatureAfter) {
    parts.push(removedLine(signatureBefore), addedLine(signatureAfter));
  }
  if (signatureBefore && signatureAfter) {
    for (const list of [change.invariants, change.sideEffects]) {
      parts.push(list.removed.map(removedLine), list.added.map(addedLine));
    }
  }
  return parts;
}

