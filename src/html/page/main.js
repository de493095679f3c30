// Turns the address into a scene, a panel and breadcrumbs. The address is all that the back button needs.

const OVERVIEW = { title: "Clusters", href: "#/clusters" };
const DELTA = { title: "Blast radius", href: "#/" };
const hasProduct = clusters.some((cluster) => !cluster.isSecondary);
let withSecondary = !hasProduct;

function overview() {
  const scene = overviewScene(withSecondary);
  if (hasProduct && clusters.some((cluster) => cluster.isSecondary)) {
    const onchange = () => {
      withSecondary = !withSecondary;
      draw(overview());
      $("secondary").focus();
    };
    const box = h("input", { id: "secondary", type: "checkbox", checked: withSecondary, onchange });
    scene.legend.unshift(h("label", {}, box, "Show tests and vendored code"));
  }
  return scene;
}

function itemAt(address) {
  const [, type, id] = address.match(/^#\/(\w+)\/(.*)$/) ?? [];
  try {
    return known.get(type)?.get(decodeURIComponent(id));
  } catch {
    return undefined;
  }
}

/** The scene is a function, since it depends on the size of the stage and on the theme. */
function placeAt(address) {
  const item = itemAt(address);
  if (!item) {
    const isStart = ["", "#", "#/"].includes(address);
    if (delta && isStart) return { scene: deltaScene, panel: deltaPanel(), trail: [DELTA] };
    const isLost = !isStart && address !== OVERVIEW.href;
    const panel = [isLost && reason("amber", "This page has nothing at that address."), overviewPanel()];
    return { scene: overview, panel, trail: [delta && DELTA, OVERVIEW] };
  }
  const steps = new Set(present([clusterOf(item), item.file, item.owner, item]));
  const crumb = (step) => ({ title: step.key === "" ? "top level" : step.owner ? step.name : step.title, href: addressOf(step) });
  const trail = [delta && DELTA, OVERVIEW, [...steps].map(crumb)];
  if (item.type === "cluster") return { scene: () => clusterScene(item), panel: clusterPanel(item), trail };
  if (item.type === "file") return { scene: () => fileScene(item), panel: filePanel(item), trail };
  return { scene: () => symbolScene(item), panel: symbolPanel(item, deltaNews(item)), trail };
}

let place;

function show() {
  place = placeAt(location.hash);
  const trail = present(place.trail);
  document.title = `${trail.at(-1).title} · ${content.label}`;
  $("crumbs").replaceChildren(...trail.map(({ title, href }) => h("a", { href }, title)));
  const hadFocus = $("panel").contains(document.activeElement);
  $("panel").replaceChildren(...present(place.panel));
  $("panel").scrollTop = 0;
  if (hadFocus) $("panel").focus();
  draw(place.scene());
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
let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => draw(place.scene()), 150);
});
setTheme(prefersDark.matches);
