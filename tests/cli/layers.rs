//! Indexes sdl's own source, and fails on an edge that runs against the layers in `docs/architecture.md`.

use std::collections::BTreeSet;
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use crate::sandbox::Sandbox;

/// A folder of `src` may use only those before it.
const LAYERS: [&str; 13] = [
    "base",
    "source",
    "store",
    "semantics",
    "query",
    "features",
    "build",
    "delta",
    "html",
    "tools",
    "mcp",
    "install",
    "cli",
];
/// The first may not use the second, though it comes later. Extraction and linking compute over values alone.
const KEPT_APART: [(&str, &str); 2] = [("semantics", "source"), ("semantics", "store")];
/// The folders and files directly inside these are rooms, which may use each other but form no cycle.
const LAYERS_WITH_ROOMS: [&str; 4] = ["base", "semantics", "query", "features"];
/// The crate's roots and its test support may use every layer.
const ABOVE_THE_LAYERS: [&str; 5] = ["lib", "main", "fuzzing", "schemas", "checks"];

/// Where a symbol lives: `query` and `cards` for `src/query/cards/card.rs:card`.
struct Place<'a> {
    layer: &'a str,
    room: &'a str,
}

impl<'a> Place<'a> {
    fn of(id: &'a str) -> Self {
        let (module, _) = id.split_once(".rs:").unwrap();
        let mut folders = module.split('/').skip(1);
        Self { layer: folders.next().unwrap(), room: folders.next().unwrap_or("mod") }
    }

    fn height(&self) -> usize {
        if ABOVE_THE_LAYERS.contains(&self.layer) {
            return LAYERS.len();
        }
        let height = LAYERS.iter().position(|layer| *layer == self.layer);
        height.unwrap_or_else(|| panic!("src/{} is in no layer; add it to LAYERS and docs/architecture.md", self.layer))
    }
}

/// Each of `edges` is a row of `sdl dump edges`.
fn faults(edges: &[Vec<String>]) -> BTreeSet<String> {
    let mut faults = BTreeSet::new();
    let mut uses_between_rooms = DiGraphMap::<(&str, &str), ()>::new();
    for edge in edges.iter().filter(|edge| edge[0].contains(".rs:")) {
        let user = Place::of(&edge[0]);
        let used = Place::of(&edge[1]);
        // A unit test in any layer may call `check`.
        let runs_upward = user.height() < used.height() && used.layer != "checks";
        if runs_upward || KEPT_APART.contains(&(user.layer, used.layer)) {
            faults.insert(format!("{} uses {}", edge[0], edge[1]));
        }
        if user.layer == used.layer && LAYERS_WITH_ROOMS.contains(&user.layer) {
            uses_between_rooms.add_edge((user.layer, user.room), (used.layer, used.room), ());
        }
    }
    for cycle in tarjan_scc(&uses_between_rooms).into_iter().filter(|rooms| rooms.len() > 1) {
        let rooms: BTreeSet<String> = cycle.iter().map(|(layer, room)| format!("{layer}/{room}")).collect();
        faults.insert(format!("a cycle joins {}", Vec::from_iter(rooms).join(", ")));
    }
    faults
}

fn copy_of_the_source() -> Sandbox {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let copy = Sandbox::folder(&[("Cargo.toml", include_str!("../../Cargo.toml"))]);
    for file in ignore::Walk::new(root.join("src")).map(|entry| entry.unwrap().into_path()) {
        if file.extension().is_some_and(|extension| extension == "rs") {
            copy.write(file.strip_prefix(root).unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
        }
    }
    copy
}

fn append(copy: &Sandbox, path: &str, code: &str) {
    copy.write(path, [&copy.read(path), code.as_bytes()].concat());
}

/// One fault of each kind is planted in the copy, which shows that the index sees such edges. No other may be found.
#[test]
fn no_edge_runs_against_the_layers() {
    let copy = copy_of_the_source();
    append(&copy, "src/base/text.rs", "fn planted() { crate::cli::run(); }");
    append(&copy, "src/semantics/facts/mod.rs", "fn planted(store: crate::store::Store) {}");
    append(&copy, "src/base/progress.rs", "pub fn planted() { super::words::planted(); }");
    append(&copy, "src/base/words.rs", "pub fn planted() { super::progress::planted(); }");
    copy.sdl("build");

    let planted = [
        "src/base/text.rs:planted uses src/cli/mod.rs:run",
        "src/semantics/facts/mod.rs:planted uses src/store/mod.rs:Store",
        "a cycle joins base/progress, base/words",
    ];
    let mut found = faults(&copy.dump("edges"));
    for fault in planted {
        assert!(found.remove(fault), "the planted fault was not found: {fault}\nfound: {found:#?}");
    }
    assert!(found.is_empty(), "{found:#?}");
}
