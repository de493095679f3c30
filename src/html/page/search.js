// The search box, and its list of results.
//
// Invariant: every word of the query occurs in the id of each result. The last word weighs most in the rank.

const MAX_RESULTS = 50;
const searchBox = $("search");
const results = $("results");

/** Every item with its id and title in lower case. The list is made at the first search, to keep loading quick. */
let searchable;
/** The position of the result that Enter opens. */
let chosen = 0;

function searchEntries() {
  const items = [...clusters, ...files, ...known.get("symbol").values()];
  // The top level of a file has an empty key, and the file is found in its place.
  const named = items.filter((item) => item.key !== "");
  return named.map((item) => ({ item, id: item.id.toLowerCase(), title: item.title.toLowerCase() }));
}

/** From 3 for a whole name down to 0 for a word that is only in the path. */
function nameScore({ id, title }, word) {
  if (title === word || id === word || title.endsWith(`.${word}`)) return 3;
  if (title.startsWith(word) || title.includes(`.${word}`)) return 2;
  if (title.includes(word)) return 1;
  return 0;
}

function searchScore(entry, query, lastWord) {
  const { item } = entry;
  let score = nameScore(entry, lastWord);
  const hasSameCase = item.title.endsWith(query.trim());
  if (hasSameCase) score += 0.5;
  if (isSecondary(item)) score -= 1.75;
  if (isField(item)) score -= 1.1;
  // Being much used adds up to half a point.
  const users = item.type === "symbol" ? userCount(item) : item.users.size;
  return score + (0.5 * users) / (users + 20);
}

/** The items that match, the best first. */
function find(query) {
  searchable ??= searchEntries();
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matching = searchable.filter(({ id }) => words.every((word) => id.includes(word)));
  const scored = matching.map((entry) => ({ item: entry.item, score: searchScore(entry, query, words.at(-1)) }));
  return largestFirst(scored, ({ score }) => score).map(({ item }) => item);
}

const resultRows = () => [...results.querySelectorAll(".row")];

/** The position wraps around at both ends of the list. */
function choose(position) {
  const rows = resultRows();
  chosen = (position + rows.length) % (rows.length || 1);
  for (const [at, resultRow] of rows.entries()) resultRow.setAttribute("aria-selected", at === chosen);
  searchBox.setAttribute("aria-activedescendant", rows[chosen]?.id ?? "");
  rows[chosen]?.scrollIntoView({ block: "nearest" });
}

function openChosen() {
  if (!results.hidden) resultRows()[chosen]?.click();
}

function showResults(isOpen) {
  results.hidden = !isOpen;
  searchBox.setAttribute("aria-expanded", isOpen);
}

function resultDetail(item) {
  if (item.type === "cluster") return "cluster";
  if (item.type === "file") return item.id;
  return pathOf(item);
}

function newResultRow(item, position) {
  return Object.assign(row(item, resultDetail(item)), { id: `result-${position}`, role: "option", tabIndex: -1 });
}

function search() {
  const hasQuery = searchBox.value.trim() !== "";
  showResults(hasQuery);
  if (!hasQuery) return;
  const found = find(searchBox.value);
  const parts = found.slice(0, MAX_RESULTS).map(newResultRow);
  if (found.length === 0) {
    parts.push(quiet("Nothing matches."));
  } else if (found.length > MAX_RESULTS) {
    parts.push(quiet(`${number(found.length - MAX_RESULTS)} more; add a word from the name or path.`));
  }
  results.replaceChildren(...parts);
  choose(0);
}

function leaveSearch() {
  searchBox.value = "";
  $("panel").focus();
}

const SEARCH_KEYS = {
  ArrowDown: () => choose(chosen + 1),
  ArrowUp: () => choose(chosen - 1),
  Enter: openChosen,
  Escape: leaveSearch,
};

function isSearchShortcut(event) {
  if (event.ctrlKey || event.metaKey) return event.key === "k";
  return event.key === "/";
}

searchBox.oninput = search;
searchBox.onfocus = search;
searchBox.onblur = () => showResults(false);
searchBox.onkeydown = (event) => {
  const action = SEARCH_KEYS[event.key];
  if (!action || event.isComposing) return;
  event.preventDefault();
  action();
};
// The box keeps the focus, or the list would close before the click lands.
results.onmousedown = (event) => event.preventDefault();
results.onclick = (event) => {
  if (event.target.closest(".row")) leaveSearch();
};
addEventListener("keydown", (event) => {
  if (!isSearchShortcut(event) || event.target === searchBox) return;
  event.preventDefault();
  searchBox.focus();
});

