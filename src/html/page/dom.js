// The pieces that panels are made of, and the colours of items.
//
// Invariant: text enters the page only as text nodes and attribute values, never as markup.

const $ = (id) => document.getElementById(id);

/** Makes an element. Its children may be nested lists, and falsy ones are left out. */
function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of present(children)) element.append(child);
  return element;
}

function addressOf(item) {
  const readableId = encodeURIComponent(item.id).replaceAll("%2F", "/").replaceAll("%3A", ":");
  return `#/${item.type}/${readableId}`;
}

const PALETTE = [
  "#4c7ff0",
  "#f08c3a",
  "#2fb380",
  "#e2587a",
  "#9a6ee8",
  "#26aecb",
  "#d9ad1f",
  "#d467c9",
  "#7fb23c",
  "#c9714e",
  "#6a74d6",
  "#3aa6a0",
];
const GREY = "#8d98ab";
const KIND_GROUPS = [
  { name: "type", color: PALETTE[1], kinds: ["class", "interface", "enum", "type"] },
  { name: "function", color: PALETTE[0], kinds: ["function", "macro", "test"] },
  { name: "method", color: PALETTE[4], kinds: ["method", "constructor"] },
  { name: "value", color: PALETTE[2], kinds: ["constant", "variable", "field", "variant"] },
  { name: "module", color: GREY, kinds: ["module"] },
];
/** A tone is a class of style.css, whose colour follows the theme. */
const CHANGE_TONES = { added: "green", removed: "red", modified: "amber", renamed: "accent", moved: "accent" };

const isField = (symbol) => symbol.kind === "field" || symbol.kind === "variant";
const kindGroup = (symbol) => KIND_GROUPS.find((group) => group.kinds.includes(symbol.kind));

function clusterColor(cluster) {
  if (!cluster || cluster.isSecondary) return GREY;
  return PALETTE[cluster.position % PALETTE.length];
}

function colorOf(item) {
  if (item.type === "symbol") return kindGroup(item)?.color ?? GREY;
  return clusterColor(clusterOf(item));
}

function dot(color) {
  const element = h("span", { className: "dot" });
  element.style.background = color;
  return element;
}

/** A symbol's colour tells its kind, so it gets the first letter of that kind in place of a dot. */
function marker(item, color = colorOf(item)) {
  if (item.type !== "symbol") return dot(color);
  const element = h("span", { className: "letter", title: item.kind ?? "" }, item.kind?.[0] ?? "?");
  element.style.setProperty("--tone", color);
  return element;
}

const badge = (text, tone) => h("span", { className: `badge ${tone}` }, text);
const quiet = (...children) => h("p", { className: "quiet" }, children);
const reason = (tone, ...children) => h("p", { className: `reason ${tone}` }, children);
const linkTo = (item, text) => h("a", { className: "link", href: addressOf(item) }, text);

/** The eyebrow is the small line above the title. */
function heading(mark, eyebrow, title) {
  return [h("div", { className: "eyebrow" }, mark, eyebrow), h("h1", {}, title)];
}

/** Takes an object from each caption to its figure, which is a number or a text. */
function figures(byCaption) {
  const figure = ([caption, value]) => h("div", {}, h("b", {}, value.toLocaleString("en")), caption);
  return h("div", { className: "figures" }, Object.entries(byCaption).map(figure));
}

function changeBadge({ change, changes, broken }) {
  if (broken) return badge("broken", "red");
  if (change?.breaking) return badge("breaking", "red");
  if (change) return badge(change.change, CHANGE_TONES[change.change]);
  if (changes) return badge(`${number(changes)} changed`, "amber");
  return null;
}

/** A link to an item. The element keeps the `item`, so that the graph can light up the matching node. */
function row(item, detail, name = item.title, color = colorOf(item)) {
  const parts = [
    marker(item, color),
    h("span", { className: "name" }, name),
    changeBadge(item),
    h("span", { className: "detail" }, detail),
  ];
  return h("a", { className: "row", href: addressOf(item), title: item.id, item }, parts);
}

const ENTRIES_PER_CLICK = 500;

/** A titled list that grows on request, so that ten thousand callers cost nothing until they are asked for. */
function section(title, entries, render, shownAtFirst = 8) {
  if (entries.length === 0) return null;
  const list = h("div");
  const more = h("button", { className: "more" });

  function showNext(amount) {
    const start = list.childElementCount;
    const added = entries.slice(start, start + amount).map((entry) => render(entry));
    list.append(...added);
    const left = entries.length - list.childElementCount;
    more.hidden = left === 0;
    more.textContent = `Show ${number(Math.min(left, ENTRIES_PER_CLICK))} more`;
    return added;
  }

  more.onclick = () => showNext(ENTRIES_PER_CLICK)[0].focus({ preventScroll: true });
  // One or two more entries are not worth a button.
  showNext(entries.length <= shownAtFirst + 2 ? entries.length : shownAtFirst);
  return h("section", {}, h("h2", {}, title, h("span", {}, number(entries.length))), list, more);
}

