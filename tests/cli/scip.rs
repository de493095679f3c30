//! `sdl build --scip`, on the real indexers' output in `tests/scip`.

use serde_json::json;

use crate::sandbox::Sandbox;

const MAIN: &str = include_str!("../scip/typescript/main.ts");
const TYPESCRIPT_INDEX: &[u8] = include_bytes!("../scip/typescript/index.scip");

fn typescript(folder: &str, main: &str) -> Sandbox {
    let project = Sandbox::folder(&[(".gitignore", "*.scip")]);
    project.write(&format!("{folder}main.ts"), main);
    project.write(&format!("{folder}oven.ts"), include_str!("../scip/typescript/oven.ts"));
    project.write("index.scip", TYPESCRIPT_INDEX);
    project
}

fn calls(project: &Sandbox) -> Vec<String> {
    project.dump("calls").iter().map(|row| format!("{} {} {}", row[7], row[8], row[9])).collect()
}

#[test]
fn scip_typescript_adds_what_the_linker_cannot_find_and_leaves_the_index_id() {
    for (folder, main) in [("", MAIN.to_owned()), ("project/", MAIN.replace('\n', "\r\n"))] {
        let project = typescript(folder, &main);
        let id = project.index("");
        assert_eq!(calls(&project), ["bake make 0.98", "stack Tray 0.95"]);
        assert_eq!(project.index("--scip index.scip"), id);
        assert_eq!(calls(&project), ["bake make 0.99", "bake Oven.heat 0.99", "stack Tray 0.99"]);
        let card = project.card("Oven.heat");
        assert_eq!((&card["callers"]["total"], &card["metrics"]["unresolvedCalls"]), (&json!(1), &json!(0)));
        assert_eq!(project.index(""), id);
        assert_eq!(calls(&project).len(), 2);
    }
}

#[test]
fn rust_analyzer_removes_a_wrong_edge_and_keeps_those_in_code_that_it_skipped() {
    let project = Sandbox::folder(&[("src/lib.rs", include_str!("../scip/rust/src/lib.rs")), (".gitignore", "*.scip")]);
    project.write("index.scip", include_bytes!("../scip/rust/index.scip"));
    let report = project.json("build --json --scip index.scip");
    assert_eq!((&report["scip"]["edgesAdded"], &report["scip"]["edgesRemoved"]), (&json!(1), &json!(1)));
    assert_eq!(calls(&project), ["bake Oven.heat 0.99", "bake power 0.99", "power Oven.heat 0.9"]);
    assert_eq!(project.card("src/lib.rs:power")["callers"]["total"], 0);
}

#[test]
fn a_stale_document_is_reported_and_not_used() {
    for edited in [format!("// A new line.\n{MAIN}"), MAIN.replace(".heat(", ".cool("), MAIN[..60].to_owned()] {
        let project = typescript("", &edited);
        let report = project.json("build --json --scip index.scip");
        assert_eq!((&report["scip"]["applied"], &report["scip"]["refused"][0]["path"]), (&json!(1), &json!("main.ts")));
        assert!(calls(&project).iter().all(|call| !call.ends_with("0.99")));
    }
}

#[test]
fn a_file_that_cannot_be_used_is_refused() {
    let project = Sandbox::folder(&[("other.ts", "")]);
    project.write("index.scip", TYPESCRIPT_INDEX);
    project.refuses("build --scip index.scip", &["no document of index.scip fits", "run the indexer again"]);
    project.write("index.scip", &TYPESCRIPT_INDEX[..TYPESCRIPT_INDEX.len() - 9]);
    project.refuses("build --scip index.scip", &["index.scip", "damaged"]);
    project.write("index.scip", "");
    project.refuses("build --scip index.scip", &["no documents"]);
    project.refuses("build --scip missing.scip", &["cannot use missing.scip"]);
    project.refuses("dump calls", &["no index"]);
}
