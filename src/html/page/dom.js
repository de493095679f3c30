// The pieces that panels are made of. Text enters the page only as text nodes and attribute values, never as markup.

const $ = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter(Boolean);

function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of present(children)) element.append(child);
  return element;
}

const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const addressOf = ({ type, id }) =>
  `#/${type}/${encodeURIComponent(id).replaceAll("%2F", "/").replaceAll("%3A", ":")}`;

const PALETTE = ["#4c7ff0", "#f08c3a", "#2fb380", "#e2587a", "#9a6ee8", "#26aecb", "#d9ad1f", "#d467c9", "#7fb23c", "#c9714e", "#6a74d6", "#3aa6a0"];
const GREY = "#8d98ab";
const KIND_GROUPS = [
  { name: "type", color: PALETTE[1], kinds: ["class", "interface", "enum", "type"] },
  { name: "function", color: PALETTE[0], kinds: ["function", "macro", "test"] },
  { name: "method", color: PALETTE[4], kinds: ["method", "constructor"] },
  { name: "value", color: PALETTE[2], kinds: ["constant", "variable"] },
  { name: "module", color: GREY, kinds: ["module"] },
];
const kindGroup = (symbol) => KIND_GROUPS.find((group) => group.kinds.includes(symbol.kind));
const clusterColor = (cluster) => (!cluster || cluster.isSecondary ? GREY : PALETTE[cluster.position % PALETTE.length]);
const colorOf = (item) => (item.type === "symbol" ? (kindGroup(item)?.color ?? GREY) : clusterColor(clusterOf(item)));
const CHANGE_TONES = { added: "green", removed: "red", modified: "amber", renamed: "accent", moved: "accent" };

function dot(color) {
  const element = h("span", { className: "dot" });
  element.style.background = color;
  return element;
}

/** A symbol's colour tells its kind, so it gets a letter in place of a dot. */
function marker(item, color = colorOf(item)) {
  if (item.type !== "symbol") return dot(color);
  const element = h("span", { className: "letter", title: item.kind ?? "" }, item.kind?.[0] ?? "?");
  element.style.setProperty("--tone", color);
  return element;
}

const badge = (text, tone) => h("span", { className: `badge ${tone}` }, text);
const quiet = (...children) => h("p", { className: "quiet" }, children);
const reason = (tone, ...children) => h("p", { className: `reason ${tone}` }, children);
const linkTo = (item, text = item.title) => h("a", { className: "link", href: addressOf(item) }, text);
const heading = (mark, eyebrow, title) => [
  h("div", { className: "eyebrow" }, mark, eyebrow),
  h("h1", {}, title),
];

/** Each figure is a number, or its text, and its caption. */
function figures(...pairs) {
  const figure = ([value, caption]) => h("div", {}, h("b", {}, value.toLocaleString("en")), caption);
  return h("div", { className: "figures" }, pairs.map(figure));
}

function changeBadge({ change, changes, broken }) {
  if (broken) return badge("broken", "red");
  if (change) return change.breaking ? badge("breaking", "red") : badge(change.change, CHANGE_TONES[change.change]);
  return changes && badge(`${number(changes)} changed`, "amber");
}

/** A link to an item. Its `item` lets the graph light up the matching node. */
function row(item, detail, name = item.title, color = colorOf(item)) {
  const parts = [h("span", { className: "name" }, name), changeBadge(item), h("span", { className: "detail" }, detail)];
  return h("a", { className: "row", href: addressOf(item), title: item.id, item }, marker(item, color), parts);
}

/** A titled list that grows on request, so that ten thousand callers cost nothing until they are asked for. */
function section(title, entries, render, first = 8) {
  if (!entries.length) return null;
  const STEP = 500;
  const list = h("div");
  const more = h("button", { className: "more" });
  const extend = (by) => {
    const added = entries.slice(list.childElementCount, list.childElementCount + by).map((entry) => render(entry));
    list.append(...added);
    const left = entries.length - list.childElementCount;
    Object.assign(more, { hidden: !left, textContent: `Show ${number(Math.min(left, STEP))} more` });
    return added[0];
  };
  more.onclick = () => extend(STEP).focus({ preventScroll: true });
  extend(entries.length <= first + 2 ? entries.length : first);
  return h("section", {}, h("h2", {}, title, h("span", {}, number(entries.length))), list, more);
}

