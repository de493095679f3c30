//! What an earlier release stored can be compared with today's indexes, and its memories and summaries still hold.

use std::fs;

use serde_json::{Value, json};

use crate::frozen::{copy, fixture, with_copy_of};
use crate::sandbox::{Sandbox, column};

const OLD_HEAD: &str = "5852618cc7d19c52dd9eb69d3b1b772f9508a97b80952b9780468102946457ea";

/// The files of the frozen index, beside its store as `.sdl`.
fn tree_with_old_store() -> Sandbox {
    let sandbox = with_copy_of("tree");
    copy(&fixture("format-1/store"), &sandbox.path(".sdl"));
    sandbox.write(".sdl/.gitignore", "*\n");
    sandbox
}

/// Adds the frozen index to the store as if it had been built with `--no-source`, and gives its id.
fn without_sources(sandbox: &Sandbox) -> String {
    let mut manifest: Value =
        serde_json::from_slice(&sandbox.read(&format!(".sdl/manifests/{OLD_HEAD}.json"))).unwrap();
    manifest["hasSources"] = false.into();
    manifest["tables"]["sources"] = json!([]);
    let id = blake3::hash(manifest.to_string().as_bytes()).to_hex().to_string();
    sandbox.write(&format!(".sdl/manifests/{id}.json"), manifest.to_string());
    id
}

/// Renames a function without its caller, and touches the file of a type that has a field.
fn edit(sandbox: &Sandbox) {
    let text = |path| String::from_utf8(sandbox.read(path)).unwrap();
    sandbox.write("shop.py", text("shop.py").replace("def rounded", "def nearest"));
    sandbox.write("stock.go", text("stock.go") + "// The end.\n");
}

fn delta(sandbox: &Sandbox, base: &str, head: &str) -> Value {
    sandbox.json(&format!("delta {base} {head} --format json"))
}

#[test]
fn an_old_side_is_read_again_from_its_sources_and_the_store_stays_as_it_is() {
    let sandbox = tree_with_old_store();
    let same = sandbox.index("");
    edit(&sandbox);
    let edited = sandbox.index("");
    let store_before = (sandbox.files_in(".sdl"), sandbox.read(".sdl/refs/latest.json"));

    for old in [OLD_HEAD, fixture("format-1/head.sdl").to_str().unwrap()] {
        assert_eq!(delta(&sandbox, old, &same)["files"], json!([]));
        assert_eq!(delta(&sandbox, &same, old)["files"], json!([]));

        let pack = delta(&sandbox, old, &edited);
        assert_eq!((&pack["base"]["index"], &pack["head"]["index"]), (&json!(OLD_HEAD), &json!(edited)));
        assert_eq!(column(&pack["changes"], "symbol"), ["shop.py:nearest"]);
        assert_eq!(column(&pack["brokenReferences"], "target"), ["shop.py:rounded"]);
        assert_eq!(pack["caveats"], json!([]));
    }
    let by_tool = sandbox.call("delta.get", json!({"fromVersion": OLD_HEAD}));
    assert_eq!(column(&by_tool["changes"], "symbol"), ["shop.py:nearest"]);
    assert_eq!((sandbox.files_in(".sdl"), sandbox.read(".sdl/refs/latest.json")), store_before);
}

#[test]
fn an_old_side_without_sources_is_read_from_git_or_else_compared_in_part() {
    let sandbox = tree_with_old_store();
    let old = without_sources(&sandbox);
    sandbox.git("init -q -b main");
    sandbox.commit(&[]);
    edit(&sandbox);
    let edited = sandbox.index("");
    let pack = delta(&sandbox, &old, &edited);
    assert_eq!(column(&pack["changes"], "symbol"), ["shop.py:nearest"]);
    assert_eq!(pack["caveats"], json!([]));

    fs::remove_dir_all(sandbox.path(".git")).unwrap();
    let pack = delta(&sandbox, &old, &edited);
    assert_eq!(column(&pack["changes"], "symbol"), ["shop.py:nearest"]);
    assert_eq!(column(&pack["brokenReferences"], "target"), ["shop.py:rounded"]);
    assert_eq!(column(&pack["files"], "path"), ["shop.py", "stock.go"]);
    assert_eq!(column(&pack["files"], "status"), ["partial", "partial"]);
    assert!(pack["caveats"][0].as_str().unwrap().contains("could not be compared"), "{pack}");
}

const CART: &str = "class Cart:\n    size: int = 0\n\n    def total(self):\n        return 1\n";
/// What the release with format 1 wrote of `Cart`.
const OLD_MEMORY: &str = r#"---
title: "Carts have a size"
symbols: ["cart.py:Cart"]
anchors:
  "cart.py:Cart": "class 70dc8670 02a6ffe5 a0f5d65c e2f96cb6688e92c5d0137d868b56ff30 0"
---
"#;
const OLD_SUMMARY: &str = r#"{"name":"Cart","interface":1893500528,"body":44498917,"members":2242602912,"model":"mock","promptVersion":1,"summary":"Holds goods."}"#;

#[test]
fn an_old_memory_and_summary_of_a_type_hold_until_one_of_its_fields_changes() {
    let sandbox = Sandbox::folder(&[("cart.py", CART), (".sdl-memory/decisions/size.md", OLD_MEMORY)]);
    sandbox.index("");
    sandbox.write(".sdl/summaries.jsonl", OLD_SUMMARY);

    sandbox.write("cart.py", CART.replace("return 1", "return 2"));
    assert_eq!(sandbox.json("build --json")["memories"]["stale"], 0);
    assert_eq!(sandbox.card("Cart")["summary"], "Holds goods.");

    sandbox.write("cart.py", CART.replace("size: int", "size: float"));
    assert_eq!(sandbox.json("build --json")["memories"]["stale"], 1);
    assert_eq!(sandbox.card("Cart")["summary"], Value::Null);
}
