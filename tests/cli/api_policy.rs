//! `sdl delta`: code is judged by the rules of the language that it is written in, wherever its file lies.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

const COMPONENTS: [&str; 2] = ["Cart.vue", "Cart.svelte"];
const PLAIN_SCRIPT: &str = "<script>";
const TYPED_SCRIPT: &str = "<script lang=\"ts\">";

/// The delta pack of one edit to one file, between indexes that are built with `flags`.
fn delta(path: &str, before: &str, after: &str, flags: &str) -> Value {
    let repository = Sandbox::repository(&[(path, before)]);
    let base = repository.index(flags);
    repository.commit(&[(path, after)]);
    let head = repository.index(flags);
    repository.json(&format!("delta {base} {head} --format json"))
}

fn broken(pack: &Value) -> Vec<&str> {
    column(&pack["brokenReferences"], "reason")
}

fn breaking_reasons(pack: &Value) -> Vec<&str> {
    let changes = pack["changes"].as_array().unwrap();
    let reasons = changes.iter().flat_map(|change| change["breakingReasons"].as_array().unwrap());
    reasons.map(|reason| reason.as_str().unwrap()).collect()
}

fn component(tag: &str, code: &str) -> String {
    format!("{tag}\n{code}\n</script>\n\n<p>Cart</p>\n")
}

/// A component that passes two arguments to a function with these parameters.
fn calling(tag: &str, parameters: &str) -> String {
    component(tag, &format!("function add({parameters}) {{ return 1 }}\nadd(1, 2)"))
}

fn notebook(lines: &[&str]) -> String {
    let source: Vec<String> = lines.iter().map(|line| format!("{line}\n")).collect();
    serde_json::to_string_pretty(&json!({"cells": [{"cell_type": "code", "source": source}]})).unwrap()
}

#[test]
fn a_plain_script_takes_any_arguments() {
    for path in COMPONENTS {
        for parameters in ["a", "a, b, c"] {
            let pack = delta(path, &calling(PLAIN_SCRIPT, "a, b"), &calling(PLAIN_SCRIPT, parameters), "");
            assert_eq!(pack["changes"][0]["aspects"], json!(["signature"]));
            assert_eq!(broken(&pack), [""; 0], "{path}");
        }
    }
}

#[test]
fn a_typed_script_takes_only_the_arguments_that_it_declares() {
    for path in COMPONENTS {
        for (parameters, reason) in [
            ("a", "the call of add passes 2 arguments, but it takes 1"),
            ("a, b, c", "the call of add lacks the required c"),
        ] {
            let pack = delta(path, &calling(TYPED_SCRIPT, "a, b"), &calling(TYPED_SCRIPT, parameters), "");
            assert_eq!(broken(&pack), [reason], "{path}");
        }
    }
}

#[test]
fn the_calls_of_a_script_that_changes_language_must_fit_the_new_one() {
    let to_plain = delta("Cart.vue", &calling(TYPED_SCRIPT, "a, b"), &calling(PLAIN_SCRIPT, "a"), "");
    assert_eq!(broken(&to_plain), [""; 0]);
    let to_typed = delta("Cart.vue", &calling(PLAIN_SCRIPT, "a, b"), &calling(TYPED_SCRIPT, "a"), "");
    assert_eq!(broken(&to_typed), ["the call of add passes 2 arguments, but it takes 1"]);
}

#[test]
fn async_breaks_nobody_where_a_script_declares_its_promise() {
    let typed = component(TYPED_SCRIPT, "export function load(): Promise<number> { return read() }");
    let plain = component(PLAIN_SCRIPT, "export function load() { return read() }");
    for flags in ["", "--no-source"] {
        let made_async = |before: &str| delta("Cart.vue", before, &before.replace("function", "async function"), flags);
        assert_eq!(breaking_reasons(&made_async(&typed)), [""; 0], "{flags}");
        assert_eq!(breaking_reasons(&made_async(&plain)), ["now async"], "{flags}");
    }
}

#[test]
fn without_sources_no_arguments_are_held_against_a_script() {
    for path in COMPONENTS {
        for tag in [PLAIN_SCRIPT, TYPED_SCRIPT] {
            let pack = delta(path, &calling(tag, "a, b"), &calling(tag, "a"), "--no-source");
            assert_eq!(pack["changes"][0]["aspects"], json!(["signature"]));
            assert_eq!(broken(&pack), [""; 0], "{path} {tag}");
        }
    }
}

#[test]
fn the_cells_of_a_notebook_have_the_rules_of_python() {
    let before = notebook(&["def scale(size: int): return 1", "scale(1)"]);
    for flags in ["", "--no-source"] {
        let edited = |lines: &[&str]| delta("plot.ipynb", &before, &notebook(lines), flags);
        let renamed = edited(&["def scale(width: int): return 1", "scale(1)"]);
        assert_eq!(breaking_reasons(&renamed), [""; 0], "nothing can import a notebook");
        let widened = edited(&["def scale(size: int, unit): return 1", "scale(1)"]);
        assert_eq!(broken(&widened), ["the call of scale lacks the required unit"]);
        let decorated = edited(&["@with_unit", "def scale(size: int, unit): return 1", "scale(1)"]);
        assert_eq!(broken(&decorated), [""; 0]);
    }
}

/// The reports of an edit in `folder` that removes a method and an override, and changes what a method and a function
/// take. They come without the lines that name the two commits.
fn reports_under(folder: &str) -> [String; 2] {
    let user = "import { Cart, tax } from './cart'\n\
        export function pay(cart: Cart) {\n  cart.empty()\n  cart.add(1)\n  cart.log()\n  tax(1)\n}\n";
    let base = "export class Base {\n  log() { return 0 }\n}\nexport class Basket extends Base {}\n";
    let before = "import { Basket } from './base'\n\
        export class Cart extends Basket {\n  empty() { return [] }\n  add(item: number) {}\n  log() { return 1 }\n}\n\
        export function tax(sum: number) {}\n";
    let after = "import { Basket } from './base'\n\
        export class Cart extends Basket {\n  add(item: number, count: number) {}\n}\n\
        export function tax(sum: number, rate: number) {}\n";
    let [user_path, base_path, cart_path] = ["pay.ts", "base.ts", "cart.ts"].map(|name| format!("{folder}/{name}"));
    let repository = Sandbox::repository(&[(&user_path, user), (&base_path, base), (&cart_path, before)]);
    repository.commit(&[(&cart_path, after)]);

    let mut pack = repository.json("delta HEAD~1 HEAD --format json");
    pack["base"].take();
    pack["head"].take();
    let text = repository.sdl("delta HEAD~1 HEAD");
    let (_commits, text) = text.split_once('\n').unwrap();
    [format!("{pack:#}"), text.to_owned()]
}

#[test]
fn marks_in_a_path_change_no_report() {
    let expected = reports_under("plain");
    let pack: Value = serde_json::from_str(&expected[0]).unwrap();
    assert_eq!(
        broken(&pack),
        [
            "Cart.empty was removed",
            "the call of Cart.add lacks the required count",
            "the call of tax lacks the required rate"
        ]
    );
    for folder in ["packages/@scope", "v1.0:old"] {
        for (report, expected) in reports_under(folder).iter().zip(&expected) {
            assert_eq!(&report.replace(folder, "plain"), expected, "{folder}");
        }
    }
}

#[test]
fn a_report_says_which_release_a_change_needs() {
    let manifest = |version: &str| format!("[package]\nname = 'shop'\nversion = '{version}'\n");
    let repository = Sandbox::repository(&[("Cargo.toml", &manifest("0.4.2")), ("src/lib.rs", "pub fn total() {}")]);
    repository.commit(&[("src/lib.rs", "pub fn total(tax: u8) {}")]);
    let package = &repository.json("delta HEAD~1..HEAD --format json")["packages"][0];
    assert_eq!(package["bump"], "major");
    assert_eq!(package["nextVersion"], "0.5.0");
    assert_eq!(package["covered"], false);

    repository.commit(&[("Cargo.toml", &manifest("0.5.0"))]);
    for format in ["text", "markdown"] {
        let report = repository.sdl(&format!("delta HEAD~2..HEAD --format {format}"));
        assert!(report.contains("Release: shop major (covered by 0.5.0)"), "{report}");
    }
}

#[test]
fn the_settings_of_the_surface_hold_without_sources() {
    let repository = Sandbox::repository(&[("app.py", "def run(): pass"), ("sdk/client.py", "def send(): pass")]);
    let base = repository.index("--no-source");
    repository.commit(&[
        ("sdl.toml", "[api]\napplication = true\ninclude = ['sdk/']"),
        ("app.py", "def run(port): pass"),
        ("sdk/client.py", "def send(body): pass"),
    ]);
    let head = repository.index("--no-source");
    let pack = repository.json(&format!("delta {base} {head} --format json"));
    assert_eq!(column(&pack["breakingChanges"], "symbol"), ["sdk/client.py:send"]);
}
