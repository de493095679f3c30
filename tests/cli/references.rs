//! `sdl references` lists every use, and no answer states an unknown as a zero.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const MODELS: &str = "\
from django.db import models

class Parcel(models.Model):
    def mark_delivered(self):
        return 1

class Depot:
    def exists(self):
        return True
";

const VIEWS: &str = "\
from pathlib import Path
from django.core.cache import cache
from models import Parcel

def known(parcel: Parcel, later):
    parcel.mark_delivered()
    later(parcel.mark_delivered)
    later(parcel.mark_delivered)

def unknown(code):
    cache.get(code).mark_delivered()
    code.parcel.mark_delivered()
    Path(\"a\").exists()
";

fn application() -> Sandbox {
    let folder = Sandbox::folder(&[
        ("requirements.txt", "Django==5.1\n"),
        ("models.py", MODELS),
        ("views.py", VIEWS),
        ("templates/parcel.html", "<p>mark_delivered</p>\n{{ parcel.mark_delivered }}\n"),
        ("other.go", "package other\n\nfunc f(x any) { g(x).mark_delivered() }\n"),
    ]);
    folder.sdl("build");
    folder
}

/// Each entry of a list as `file:line symbol label`.
fn entries(list: &Value, label: &str) -> Vec<String> {
    let text = |entry: &Value, field: &str| entry[field].as_str().unwrap().to_owned();
    let line = |entry: &Value| {
        format!("{}:{} {} {}", text(entry, "file"), entry["line"], text(entry, "symbol"), text(entry, label))
    };
    list.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn every_use_is_listed_and_then_the_candidates() {
    let found = application().json("references mark_delivered --json");
    assert_eq!(
        entries(&found["references"], "kind"),
        [
            "views.py:6 views.py:known call",
            "views.py:7 views.py:known reference",
            "views.py:8 views.py:known reference"
        ]
    );
    assert_eq!(
        entries(&found["candidates"], "why"),
        [
            "templates/parcel.html:2 templates/parcel.html: template",
            "views.py:11 views.py:unknown unknown-receiver",
            "views.py:12 views.py:unknown unknown-receiver",
        ]
    );
    assert_eq!(found["complete"], false);
}

#[test]
fn a_list_is_complete_only_if_nothing_is_in_doubt_or_left_out() {
    let folder = application();
    assert_eq!(folder.json("references Depot.exists --json")["complete"], true);
    assert_eq!(folder.json("references Parcel --json")["complete"], true);
    assert_eq!(folder.json("references Parcel --limit 1 --json")["complete"], false);

    folder.write("sdl.toml", "max_file_bytes = 1000\n");
    folder.write("big.py", "x = 1\n".repeat(1000));
    folder.sdl("build");
    assert_eq!(folder.json("references Depot.exists --json")["complete"], false);
    assert!(folder.sdl("references Depot.exists").contains("1 file too large or complex to read, such as big.py"));
}

#[test]
fn pages_join_up_across_the_two_lists() {
    let folder = application();
    let first = folder.call("symbol.getReferences", json!({"symbolId": "mark_delivered", "limit": 4}));
    assert_eq!([&first["referencesTotal"], &first["candidatesTotal"]], [3, 3]);
    assert_eq!(entries(&first["candidates"], "why").len(), 1);
    let rest = json!({"symbolId": "mark_delivered", "cursor": first["cursor"]});
    let text = folder.call_text("symbol.getReferences", rest);
    assert!(
        text.contains("3 uses, and 3 more by name\nby name:\nviews.py:unknown unknown-receiver L11,12\n"),
        "{text}"
    );
}

#[test]
fn cards_callers_traces_and_deltas_count_the_candidates() {
    let folder = application();
    for question in [
        "card mark_delivered",
        "callers mark_delivered",
        r#"call trace_call_path {"functionName":"mark_delivered"} --text"#,
    ] {
        assert!(folder.sdl(question).contains("3 more by name"), "{question}");
    }
    assert!(folder.sdl("card Depot.exists").contains("callers: none\n"));

    let repository = Sandbox::repository(&[("models.py", MODELS), ("views.py", VIEWS)]);
    repository.commit(&[("models.py", &MODELS.replace("mark_delivered", "deliver"))]);
    assert!(repository.sdl("delta HEAD~1..HEAD").contains("2 more by name"));
}

#[test]
fn a_function_that_is_only_passed_is_not_shown_as_unused() {
    let folder = Sandbox::folder(&[("a.py", "def on_tick(): pass\ndef register(timer): timer.every(1, on_tick)\n")]);
    folder.sdl("build");
    assert!(folder.sdl("callers on_tick").contains("used without a call by 1 symbol; see `sdl references`"));
    assert!(folder.sdl("card on_tick").contains("used by: register\ncallers: none directly"));
}

#[test]
fn uses_behind_an_unresolved_import_are_candidates_and_the_build_names_the_import() {
    let folder = Sandbox::folder(&[
        ("lib/money.ts", "export function round() {}\n"),
        ("app/a.ts", "import { round as r } from \"~lib/money\";\nexport function pay() { r(); }\n"),
        ("app/b.ts", "import * as money from \"~lib/money\";\nimport \"./a\";\nmoney.round();\n"),
    ]);
    let report = folder.sdl("build");
    assert!(report.contains("33.3% of 3 imports"), "{report}");
    assert!(report.contains("import `~lib/money` in 2 files, such as app/a.ts; declare it"), "{report}");
    assert!(folder.call_text("repo.status", json!({})).contains("import `~lib/money` in 2 files"));
    assert_eq!(
        entries(&folder.json("references round --json")["candidates"], "why"),
        [
            "app/a.ts:1 app/a.ts: unresolved-import",
            "app/a.ts:2 app/a.ts:pay unresolved-import",
            "app/b.ts:3 app/b.ts: unresolved-import"
        ]
    );
}

#[test]
fn a_use_of_an_overridden_method_or_in_broken_code_is_a_candidate() {
    let folder = Sandbox::folder(&[
        (
            "a.py",
            "class Base:\n  def run(self): ...\nclass Job(Base):\n  def run(self): ...\ndef go(b: Base):\n  b.run()\n",
        ),
        ("tax.py", "def rate(): ...\n"),
        ("broken.py", "def f():\n  ) . rate ]\n"),
    ]);
    folder.sdl("build");
    assert_eq!(entries(&folder.json("references Job.run --json")["candidates"], "why"), ["a.py:6 a.py:go overridden"]);
    assert_eq!(
        entries(&folder.json("references Base.run --json")["references"], "kind"),
        ["a.py:4 a.py:Job.run overrides", "a.py:6 a.py:go call"]
    );
    assert_eq!(
        entries(&folder.json("references rate --json")["candidates"], "why"),
        ["broken.py:2 broken.py:f unparsed"]
    );
}

#[test]
#[cfg(feature = "all-languages")]
fn a_use_from_a_basic_language_is_a_candidate() {
    let folder = Sandbox::folder(&[
        ("Cart.java", "public class Cart { public int total() { return 0; } }\n"),
        ("Shop.groovy", "class Shop {\n  def pay(Cart cart) { cart.total() }\n}\n"),
        ("run.sh", "total\n"),
    ]);
    folder.sdl("build");
    assert_eq!(
        entries(&folder.json("references total --json")["candidates"], "why"),
        ["Shop.groovy:2 Shop.groovy:Shop.pay basic-tier"]
    );
}

#[test]
fn a_card_counts_the_same_candidates_as_the_list() {
    let code = "class A:\n    def save(self): pass\nclass B(A):\n    def save(self): pass\n\
        def f(a: A, b: B, x):\n    b.save(); x.save()\n    a.save()\n    x.save()\n    a.save()\n";
    let folder = Sandbox::folder(&[("a.py", code)]);
    folder.sdl("build");
    for question in ["references B.save", "card B.save", "callers B.save"] {
        assert!(folder.sdl(question).contains("3 more by name"), "{question}");
    }
}
