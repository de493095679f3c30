// The search box: every word must occur in a name or its path, and the last word decides the rank.

const MAX_RESULTS = 50;
let searchable;

function find(query) {
  searchable ??= [...clusters, ...files, ...known.get("symbol").values()]
    .filter((item) => item.key !== "")
    .map((item) => ({ item, id: item.id.toLowerCase(), title: item.title.toLowerCase() }));
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const last = words.at(-1);
  const fit = ({ id, title }) => {
    if (title === last || id === last || title.endsWith(`.${last}`)) return 3;
    return title.startsWith(last) || title.includes(`.${last}`) ? 2 : Number(title.includes(last));
  };
  const rank = (entry) => {
    const { item } = entry;
    const use = item.incoming?.length ?? item.users.size;
    const hasSameCase = item.title.endsWith(query.trim());
    return fit(entry) + 0.5 * hasSameCase - 1.75 * Boolean(clusterOf(item)?.isSecondary) + (0.5 * use) / (use + 20);
  };
  const found = searchable.filter(({ id }) => words.every((word) => id.includes(word)));
  return most(found.map((entry) => [entry.item, rank(entry)]), ([, rank]) => rank).map(([item]) => item);
}

const [searchBox, results] = [$("search"), $("results")];
const options = () => [...results.querySelectorAll(".row")];
let chosen = 0;

function choose(position) {
  const all = options();
  chosen = (position + all.length) % (all.length || 1);
  all.forEach((option, at) => option.setAttribute("aria-selected", at === chosen));
  searchBox.setAttribute("aria-activedescendant", all[chosen]?.id ?? "");
  all[chosen]?.scrollIntoView({ block: "nearest" });
}

function showResults(isOpen) {
  results.hidden = !isOpen;
  searchBox.setAttribute("aria-expanded", isOpen);
}

function search() {
  showResults(searchBox.value.trim() !== "");
  if (results.hidden) return;
  const found = find(searchBox.value);
  const detail = (item) => ({ cluster: "cluster", file: item.id, symbol: pathOf(item) })[item.type];
  const option = (item, at) => Object.assign(row(item, detail(item)), { id: `result-${at}`, role: "option", tabIndex: -1 });
  const left = found.length - MAX_RESULTS;
  const ending = found.length ? left > 0 && quiet(`${number(left)} more; add a word from the name or path.`) : quiet("Nothing matches.");
  results.replaceChildren(...present([found.slice(0, MAX_RESULTS).map(option), ending]));
  choose(0);
}

function leaveSearch() {
  searchBox.value = "";
  $("panel").focus();
}

searchBox.oninput = searchBox.onfocus = search;
searchBox.onblur = () => showResults(false);
// The box keeps the focus, or the list would close before the click lands.
results.onmousedown = (event) => event.preventDefault();
results.onclick = ({ target }) => target.closest(".row") && leaveSearch();
searchBox.onkeydown = (event) => {
  const action = {
    ArrowDown: () => choose(chosen + 1),
    ArrowUp: () => choose(chosen - 1),
    Enter: () => results.hidden || options()[chosen]?.click(),
    Escape: leaveSearch,
  }[event.key];
  if (!action || event.isComposing) return;
  event.preventDefault();
  action();
};
addEventListener("keydown", (event) => {
  const isShortcut = event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/";
  if (!isShortcut || event.target === searchBox) return;
  event.preventDefault();
  searchBox.focus();
});

