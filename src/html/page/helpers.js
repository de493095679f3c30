// Small functions on lists, paths and numbers, which all the other parts use.
//
// Invariant: nothing here knows of the content or the document.

function sum(items, valueOf) {
  return items.reduce((total, item) => total + valueOf(item), 0);
}

/** A sorted copy. Items of equal value keep their order. */
function largestFirst(items, valueOf) {
  return [...items].sort((a, b) => valueOf(b) - valueOf(a));
}

function addTo(counts, key, amount) {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

/** If `low` is above `high`, the result is `high`. */
function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** Flattens nested lists, and drops what is falsy. So `condition && part` in a list is an optional part. */
function present(parts) {
  return parts.flat(Infinity).filter(Boolean);
}

const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);
const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);
const lastParts = (path, parts) => path.split("/").slice(-parts).join("/");

/** The name of a file. One such as `__init__.py` says nothing alone, and so comes with its folder. */
function tellingName(path) {
  const needsFolder = /(^|\/)(__init__|index|mod)\.\w+$/.test(path);
  return lastParts(path, needsFolder ? 2 : 1);
}

const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

