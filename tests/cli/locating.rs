//! From the text of an issue to the code that it is about.

use serde_json::{Value, json};

use crate::frozen::with_copy_of;
use crate::sandbox::{Sandbox, column};

const ORDERS: &str = r#"from shop.rates import convert

def submit(order):
    return convert(order.total)

def step(order):
    if order.frozen:
        raise ValueError("the ledger is closed for this quarter")
    return order

def other(order):
    # Vouchers are applied before the tax.
    return order
"#;

const RATES: &str = "def convert(amount):\n    return amount\n\ndef unrelated(amount):\n    return amount\n";
const TEST: &str = r#"from shop.rates import unrelated

def test_ledger_is_closed():
    assert unrelated("the ledger is closed for this quarter")
"#;

const FILES: [(&str, &str); 6] = [
    ("shop/orders.py", ORDERS),
    ("shop/rates.py", RATES),
    ("shop/east/sync.py", "def run(stock):\n    return stock.refresh()\n"),
    ("shop/west/sync.py", "def run(stock):\n    return stock.refresh()\n"),
    ("tests/test_orders.py", TEST),
    ("mail/send.go", "package mail\n\nfunc first() {}\n\n// Retries a bounced letter.\nfunc second() {}\n"),
];

fn indexed() -> Sandbox {
    let sandbox = Sandbox::repository(&FILES);
    sandbox.sdl("build");
    sandbox
}

fn ids(slice: &Value) -> Vec<String> {
    column(&slice["slice"]["symbols"], "symbolId").into_iter().map(str::to_owned).collect()
}

fn located(sandbox: &Sandbox, text: &str) -> Vec<String> {
    ids(&sandbox.call("slice.build", json!({"taskText": text})))
}

/// A report that is far longer than its one telling sentence, which comes last.
fn long_report(ending: &str) -> String {
    let log: String = (0..400).map(|line| format!("worker{line} heartbeat received at tick{line}\n")).collect();
    format!("Something goes wrong\n\n{log}\n{ending}")
}

#[test]
fn strings_and_comments_lead_to_their_function_before_its_test() {
    let sandbox = indexed();
    for (text, expected) in [
        ("I get 'the ledger is closed for this quarter'", "shop/orders.py:step"),
        ("a voucher is not applied", "shop/orders.py:other"),
        ("bounced letters are lost", "mail/send.go:second"),
    ] {
        assert_eq!(located(&sandbox, text)[0], expected);
        assert_eq!(located(&sandbox, &long_report(text))[0], expected);
        assert_eq!(located(&sandbox, &format!("\u{feff}{}", long_report(text).replace('\n', "\r\n")))[0], expected);
        let context = sandbox.call("context", json!({"taskText": long_report(text)}));
        assert_eq!(context["finalEvidence"][0]["result"]["card"]["symbolId"], expected);
    }
    let text = sandbox.call_text("slice.build", json!({"taskText": "the ledger is closed"}));
    assert!(text.contains(" 8: raise ValueError(\"the ledger is closed for this quarter\")\n"), "{text}");
    assert!(text.contains("tests/test_orders.py:test_ledger_is_closed"), "{text}");
    assert!(sandbox.call_text("slice.build", json!({"taskText": "zebra"})).contains("No code has these words"));
}

#[test]
fn paths_modules_and_frames_choose_between_equal_files() {
    let sandbox = indexed();
    for side in ["east", "west"] {
        // The title names both sides, so that their words in the paths decide nothing.
        for clue in [
            format!("See https://example.test/blob/main/shop/{side}/sync.py#L2"),
            format!("C:\\app\\shop\\{side}\\sync.py is at fault"),
            format!("from shop.{side}.sync import *"),
            format!("Traceback:\n  File \"/env/shop/{side}/sync.py\", line 2, in run"),
        ] {
            let found = located(&sandbox, &format!("Stock is stale in the east and the west\n\n{clue}"));
            assert_eq!(found[0], format!("shop/{side}/sync.py:run"), "{clue}");
        }
    }
}

#[test]
fn what_a_named_function_calls_comes_before_its_neighbours() {
    let found = located(&indexed(), &long_report("Calling `submit()` gives the wrong amount."));
    let position = |id: &str| found.iter().position(|found| found == id).unwrap();
    assert_eq!(found[0], "shop/orders.py:submit");
    assert!(position("shop/rates.py:convert") < position("shop/rates.py:unrelated"));
}

#[test]
fn a_past_commit_on_the_same_subject_chooses_between_equal_files() {
    let sandbox = indexed();
    let text = "stock flickers";
    assert_eq!(located(&sandbox, text)[0], "shop/east/sync.py:run");
    sandbox.write("shop/west/sync.py", "def run(stock):\n    return stock.refresh()\n\n");
    sandbox.git("-c user.name=T -c user.email=t@example.test commit -qam Flickering");
    sandbox.sdl("build");
    assert_eq!(located(&sandbox, text)[0], "shop/west/sync.py:run");
}

#[test]
fn the_handle_of_a_long_text_is_short_and_still_pages_and_refreshes() {
    let sandbox = indexed();
    let text = long_report("An order with a voucher fails: the ledger is closed");
    let whole = located(&sandbox, &text);
    let first = sandbox.call("slice.build", json!({"taskText": text, "budget": {"maxCards": 2}}));
    let handle = json!({"sliceHandle": first["sliceHandle"]});
    assert!(first["sliceHandle"].as_str().unwrap().len() < 150);
    let rest = sandbox.call("slice.spillover.get", handle.clone());
    assert_eq!(ids(&first), whole[..2]);
    assert_eq!(column(&rest["symbols"], "symbolId")[..2], whole[2..4]);

    sandbox.write("shop/orders.py", ORDERS.replace("order.frozen", "order.locked"));
    sandbox.sdl("build");
    assert_eq!(sandbox.call("slice.refresh", handle)["changed"], json!(["shop/orders.py:step"]));
}

#[test]
fn an_index_without_sources_finds_bodies_and_holds_none_of_their_words() {
    let sandbox = Sandbox::repository(&FILES);
    sandbox.sdl("build --no-source");
    assert_eq!(located(&sandbox, "a voucher is not applied")[0], "shop/orders.py:other");

    // Away from git, the terms still choose the file.
    sandbox.sdl("export index.sdl");
    let elsewhere = Sandbox::folder(&[]);
    elsewhere.write("index.sdl", sandbox.read("index.sdl"));
    elsewhere.sdl("import index.sdl");
    assert!(located(&elsewhere, "a voucher is not applied")[0].starts_with("shop/orders.py:"));
}

#[test]
fn a_line_that_is_shown_obeys_redaction_and_the_ladder() {
    let code = "def connect():\n    warehouse_password = \"hunter2hunter2\"\n";
    let sandbox = Sandbox::repository(&[("db.py", code)]);
    sandbox.sdl("build");
    let text = sandbox.call_text("slice.build", json!({"taskText": "warehouse password"}));
    assert!(text.contains(" 2: warehouse_password") && !text.contains("hunter2"), "{text}");
    let enforced = sandbox.sdl(r#"call slice.build {"taskText":"warehouse"} --text --ladder enforce"#);
    assert!(enforced.contains(" see line 2\n") && !enforced.contains("warehouse"), "{enforced}");
}

#[test]
fn a_line_of_a_notebook_has_its_secret_hidden_though_its_quotes_are_escaped() {
    let cell =
        json!({"cell_type": "code", "source": ["def connect():\n", "    warehouse_password = \"hunter2hunter2\""]});
    let notebook = format!("{:#}", json!({"cells": [cell], "metadata": {}, "nbformat": 4}));
    let sandbox = Sandbox::repository(&[("db.ipynb", &notebook)]);
    sandbox.sdl("build");
    let text = sandbox.call_text("slice.build", json!({"taskText": "warehouse password"}));
    assert!(text.contains("warehouse_password") && !text.contains("hunter2"), "{text}");
}

#[test]
fn an_index_of_format_1_is_searched_by_its_cards() {
    let sandbox = with_copy_of("format-1");
    let slice = sandbox.json(r#"--store store call slice.build {"taskText":"prices"}"#);
    assert!(ids(&slice)[0].ends_with("total"), "{slice}");
}
