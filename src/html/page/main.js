// Turns the address into a place, and shows it. A place has a `panel`, a `trail` of breadcrumbs, and a `scene`. The
// scene is a function, because it is made again when the stage changes its size.
//
// Invariant: the address alone says which place is shown, so the back button and a reload need nothing else.

const OVERVIEW_CRUMB = { title: "Clusters", href: "#/clusters" };
const DELTA_CRUMB = { title: "Blast radius", href: "#/" };
const TRAIL_TO_OVERVIEW = delta ? [DELTA_CRUMB, OVERVIEW_CRUMB] : [OVERVIEW_CRUMB];
const REDRAW_DELAY_MS = 150;

const hasPrimaryClusters = clusters.some((cluster) => !cluster.isSecondary);
const hasSecondaryClusters = clusters.some((cluster) => cluster.isSecondary);
let withSecondary = !hasPrimaryClusters;
let currentPlace;

/** The scene of all clusters, with a switch for the secondary ones if there are both kinds. */
function overview() {
  const scene = overviewScene(withSecondary);
  if (hasPrimaryClusters && hasSecondaryClusters) {
    const box = h("input", { id: "secondary", type: "checkbox", checked: withSecondary, onchange: toggleSecondary });
    scene.legend.unshift(h("label", {}, box, "Show tests and vendored code"));
  }
  return scene;
}

function toggleSecondary() {
  withSecondary = !withSecondary;
  draw(overview());
  // Drawing has replaced the switch, which had the focus.
  $("secondary").focus();
}

function itemAt(address) {
  const parts = address.match(/^#\/(\w+)\/(.*)$/);
  if (!parts) return undefined;
  const [, type, encodedId] = parts;
  try {
    return known.get(type)?.get(decodeURIComponent(encodedId));
  } catch {
    // The address has a malformed escape.
    return undefined;
  }
}

function crumbTitle(item) {
  if (item.key === "") return "top level";
  if (item.owner) return item.name;
  return item.title;
}

function placeOfItem(item) {
  // A cluster is its own cluster, and the set keeps it once.
  const steps = new Set(present([clusterOf(item), item.file, item.owner, item]));
  const crumbs = [...steps].map((step) => ({ title: crumbTitle(step), href: addressOf(step) }));
  const trail = [...TRAIL_TO_OVERVIEW, ...crumbs];
  if (item.type === "cluster") return { scene: () => clusterScene(item), panel: clusterPanel(item), trail };
  if (item.type === "file") return { scene: () => fileScene(item), panel: filePanel(item), trail };
  return { scene: () => symbolScene(item), panel: symbolPanel(item, deltaNews(item)), trail };
}

function placeAt(address) {
  const item = itemAt(address);
  if (item) return placeOfItem(item);
  const isStart = ["", "#", "#/"].includes(address);
  if (isStart && delta) return { scene: deltaScene, panel: deltaPanel(), trail: [DELTA_CRUMB] };
  const panel = overviewPanel();
  if (!isStart && address !== OVERVIEW_CRUMB.href) {
    panel.unshift(reason("amber", "This page has nothing at that address."));
  }
  return { scene: overview, panel, trail: TRAIL_TO_OVERVIEW };
}

function show() {
  currentPlace = placeAt(location.hash);
  const { trail, panel } = currentPlace;
  document.title = `${trail.at(-1).title} · ${content.label}`;
  $("crumbs").replaceChildren(...trail.map(({ title, href }) => h("a", { href }, title)));
  const hadFocus = $("panel").contains(document.activeElement);
  $("panel").replaceChildren(...present(panel));
  $("panel").scrollTop = 0;
  if (hadFocus) $("panel").focus();
  draw(currentPlace.scene());
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  restyle();
  show();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme(prefersDark.matches);
$("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
addEventListener("hashchange", show);

let redrawTimer;
addEventListener("resize", () => {
  clearTimeout(redrawTimer);
  redrawTimer = setTimeout(() => draw(currentPlace.scene()), REDRAW_DELAY_MS);
});

// Setting the theme also shows the first place.
setTheme(prefersDark.matches);
