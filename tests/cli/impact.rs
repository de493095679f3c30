//! `sdl delta`: broken references across files, the blast radius, tests and risk.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

fn edited(before: &[(&str, &str)], after: &[(&str, &str)]) -> Sandbox {
    let repository = Sandbox::repository(before);
    repository.commit(after);
    repository
}

fn pack(repository: &Sandbox, flags: &str) -> Value {
    repository.json(&format!("delta HEAD~1..HEAD --format json {flags}"))
}

#[test]
fn a_rename_breaks_old_and_new_users_through_aliases_and_re_exports() {
    let repository = edited(
        &[
            ("lib/__init__.py", "from .core import load\n"),
            ("lib/core.py", "def load(): return 1\n"),
            ("old.py", "from lib import load as read\n\ndef f():\n    read()\n"),
        ],
        &[("lib/core.py", "def fetch(): return 1\n"), ("new.py", "import lib.core\nlib.core.load()\n")],
    );
    let pack = pack(&repository, "");
    let places: Vec<String> = pack["brokenReferences"]
        .as_array()
        .unwrap()
        .iter()
        .map(|b| format!("{} {}", b["symbol"].as_str().unwrap(), b["line"]))
        .collect();
    assert_eq!(places, ["lib/__init__.py: 1", "new.py: 2", "old.py: 1", "old.py:f 4"]);
    assert_eq!(pack["brokenReferences"][3]["target"], "lib/core.py:load");
    assert_eq!((&pack["changes"][0]["from"], &pack["risk"]["level"]), (&json!("lib/core.py:load"), &json!("high")));
}

#[test]
fn a_move_that_leaves_an_import_behind_breaks_nothing_but_a_deleted_file_does() {
    let (function, user) = ("export function f() { return 1 }\n", "import { f } from './a'\nf()\n");
    let repository =
        edited(&[("a.ts", function), ("use.ts", user)], &[("a.ts", "export { f } from './b'\n"), ("b.ts", function)]);
    assert_eq!(repository.status("delta HEAD~1..HEAD --fail-on breaking"), 0);
    repository.git("rm -q a.ts");
    repository.commit(&[]);
    assert_eq!(
        column(&repository.json("delta HEAD~2..HEAD --format json")["brokenReferences"], "file"),
        ["use.ts", "use.ts"]
    );
}

#[test]
fn the_blast_radius_is_ranked_explained_and_budgeted() {
    let users = "from core import f, old\ndef near(): f()\ndef far(): near()\ndef stale(): old()\ndef apart(): pass\n";
    let repository = edited(
        &[("core.py", "def f(): return 1\ndef old(): pass\n"), ("use.py", users)],
        &[("core.py", "def f(): return 2\n")],
    );
    let whole = pack(&repository, "");
    assert_eq!(column(&whole["blastRadius"], "symbol"), ["use.py:stale", "use.py:near", "use.py:far", "use.py:"]);
    assert_eq!(
        (&whole["blastRadius"][2]["via"], &whole["blastRadius"][2]["distance"]),
        (&json!(["use.py:near", "core.py:f"]), &json!(2))
    );
    assert_eq!(whole["governor"], json!({"truncated": false, "omitted": 0, "stoppedBy": null}));
    for (flag, kept, omitted, limit) in
        [("cards 1", 1, 2, "maxCards"), ("tokens 1", 0, 3, "maxTokens"), ("depth 1", 3, 1, "maxDepth")]
    {
        let cut = pack(&repository, &format!("--max-{flag}"));
        assert_eq!(cut["blastRadius"].as_array().unwrap().len(), kept);
        assert_eq!(cut["governor"], json!({"truncated": true, "omitted": omitted, "stoppedBy": limit}));
    }
}

#[test]
fn a_hub_leaves_room_for_a_lesser_change_and_an_override_exposes_its_declarations_callers() {
    let callers: String = (0..50).map(|n| format!("def user{n}(): hub()\n")).collect();
    let code = |hub: &str, value: u8| {
        format!(
            "def hub({hub}): pass\n{callers}class A:\n  def m(self): pass\nclass B(A):\n  def m(self): return {value}\ndef run(a: A): a.m()\n"
        )
    };
    let pack = pack(&edited(&[("a.py", &code("", 1))], &[("a.py", &code("x=1", 2))]), "--max-cards 4");
    assert_eq!(pack["blastRadius"][3]["via"], json!(["a.py:A.m", "a.py:B.m"]));
    assert_eq!(pack["governor"]["omitted"], 47);
}

#[test]
fn none_cut_and_unresolved_are_three_answers() {
    let report = |users: &str, flags: &str| {
        let class = |value: u8| format!("class A:\n    def save(self): return {value}\n{users}");
        edited(&[("a.py", &class(1))], &[("a.py", &class(2))]).sdl(&format!("delta HEAD~1..HEAD {flags}"))
    };
    let answers = ["None: no unchanged symbol", "Cut by the budget", "Could not resolve"];
    let reports =
        [report("", ""), report("def f(): A().save()\n", "--max-cards 0"), report("def f(x): x.save()\n", "")];
    for (report, answer) in reports.iter().zip(answers) {
        assert_eq!(answers.map(|other| report.contains(other)), answers.map(|other| other == answer), "{report}");
    }
}

#[test]
fn tests_are_found_through_fixtures_and_untested_changes_are_named() {
    let app = |value: u8| {
        format!(
            "class App:\n    def run(self): return {value}\n    def stop(self): pass\ndef alone(): return {value}\n"
        )
    };
    let repository = edited(
        &[
            ("app.py", &app(1)),
            (
                "tests/conftest.py",
                "import app as a\n@pytest.fixture\ndef app():\n    yield a.App()\n@pytest.fixture\ndef ran(app): app.run()\n",
            ),
            ("tests/deep/test_far.py", "def test_far(ran): pass\n"),
            ("tests/test_near.py", "def test_near(app): app.run()\n"),
            ("tests/test_other.py", "def test_other(app): app.stop()\n"),
        ],
        &[("app.py", &app(2))],
    );
    let pack = pack(&repository, "");
    let tests = json!([{"symbol": "tests/test_near.py:test_near", "distance": 1}, {"symbol": "tests/deep/test_far.py:test_far", "distance": 2}]);
    assert_eq!((&pack["tests"], &pack["untested"]), (&tests, &json!(["app.py:alone"])));
    assert_eq!(
        repository.sdl("delta HEAD~1..HEAD --tests-only --max-depth 0"),
        "tests/test_near.py\ntests/deep/test_far.py\n"
    );
}

#[test]
fn risk_and_gates() {
    let base = "def f(): pass\ndef g(): f()\n";
    let cases = [
        (("a.py", &*format!("{base}def unused(): pass\n")), "low", [0, 0, 0]),
        (("README.md", "Words."), "low", [0, 0, 0]),
        (("Cargo.lock", "version = 4"), "medium", [0, 0, 1]),
        (("a.py", "def f(): pass\n"), "medium", [1, 0, 1]),
        (("a.py", "def g(): f()\n"), "high", [1, 1, 1]),
    ];
    for (edit, level, statuses) in cases {
        let repository = edited(&[("a.py", base)], &[edit]);
        assert_eq!(pack(&repository, "")["risk"]["level"], level, "{edit:?}");
        let gates = ["breaking", "high", "medium"]
            .map(|gate| repository.status(&format!("delta HEAD~1..HEAD --fail-on {gate}")));
        assert_eq!(gates, statuses, "{edit:?}");
    }
}
