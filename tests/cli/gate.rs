//! What a team needs in order to turn the gate on: accepting findings, checking staged files, and moved folders.

use serde_json::json;

use crate::sandbox::{Sandbox, column};

const GATE: &str = "delta HEAD~1..HEAD --fail-on breaking";
const BEFORE: (&str, &str) = ("till.py", "def total(prices):\n    return sum(prices)\n");
const AFTER: (&str, &str) = ("till.py", "def total(prices, tax):\n    return sum(prices) + tax\n");

fn accepting(rule: &str, symbol: &str) -> String {
    format!("[[accept]]\nrule = '{rule}'\nsymbol = '{symbol}'\nreason = 'Announced for 2.0'\n")
}

#[test]
fn a_finding_that_the_file_accepts_is_shown_and_fails_no_gate() {
    for symbol in ["till.py:total", "total", "till.py:*"] {
        let repository = Sandbox::repository(&[BEFORE]);
        let as_saved_on_windows = format!("\u{feff}{}", accepting("Parameter-Added", symbol).replace('\n', "\r\n"));
        repository.commit(&[AFTER, ("sdl-accept.toml", &as_saved_on_windows)]);
        assert_eq!(repository.status(GATE), 0);
        assert_eq!(repository.status("delta HEAD~1..HEAD --fail-on medium"), 0);
        let pack = repository.json("delta HEAD~1..HEAD --format json");
        assert_eq!(column(&pack["accepted"], "justification"), ["Announced for 2.0"]);
        let policy = format!("sdl-accept.toml now accepts parameter-added for {symbol}: Announced for 2.0");
        assert_eq!(pack["policyChanges"], json!([policy]));
        for format in ["text", "markdown", "github", "sarif"] {
            assert!(repository.sdl(&format!("delta HEAD~1..HEAD --format {format}")).contains(&policy), "{format}");
        }
        let sarif = repository.json("delta HEAD~1..HEAD --format sarif");
        let result = &sarif["runs"][0]["results"][0];
        assert_eq!(result["taxa"][0]["id"], "parameter-added");
        assert_eq!(result["suppressions"][0]["justification"], "Announced for 2.0");
    }
}

#[test]
fn an_acceptance_covers_only_its_rule_and_its_symbol() {
    for (rule, symbol) in [("removed", "total"), ("parameter-added", "other"), ("parameter-added", "till.py:tota[l]")] {
        let repository = Sandbox::repository(&[BEFORE, ("sdl-accept.toml", &accepting(rule, symbol))]);
        repository.commit(&[AFTER]);
        assert_eq!(repository.status(GATE), 1, "{rule} {symbol}");
    }
}

#[test]
fn a_faulty_acceptance_is_refused() {
    let repository = Sandbox::repository(&[BEFORE, ("sdl-accept.toml", &accepting("parameter-aded", "total"))]);
    repository.refuses("build", &["sdl-accept.toml", "did you mean `parameter-added`"]);
    repository.write("sdl-accept.toml", "[[accept]]\nrule = 'removed'\nsymbol = 'total'\nreason = ' '\n");
    repository.refuses("build", &["sdl-accept.toml", "takes a symbol and a reason"]);
}

#[test]
fn a_trailer_accepts_a_finding_only_in_its_own_range() {
    let repository = Sandbox::repository(&[BEFORE]);
    let amend = |trailer: &str| {
        let mut git = repository.command("git");
        git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"]);
        assert!(git.args(["commit", "-q", "--amend", "-m", "Add tax", "-m", trailer]).status().unwrap().success());
    };
    repository.commit(&[AFTER]);
    amend("Sdl-Accept: parameter-added total");
    assert_eq!(repository.status(GATE), 1);
    assert!(repository.sdl("delta HEAD~1..HEAD").contains("accepts nothing: accepting `parameter-added` takes"));

    amend("sdl-accept: parameter-added \"till.py:total\" Nobody outside\n  calls it");
    assert_eq!(repository.status(GATE), 0);
    assert!(repository.sdl("delta HEAD~1..HEAD").contains(": Nobody outside calls it"));

    repository.commit(&[("till.py", "def total(prices, tax, tip):\n    return sum(prices) + tax + tip\n")]);
    assert_eq!(repository.status(GATE), 1);
}

#[test]
fn only_what_is_staged_is_compared() {
    let repository = Sandbox::repository(&[BEFORE]);
    let latest = repository.index("");
    repository.write(AFTER.0, AFTER.1);
    repository.write("intended.py", "def later(): pass\n");
    repository.git("add --intent-to-add intended.py");
    assert_eq!(repository.json("delta --staged --format json")["files"], json!([]));

    repository.git("add till.py");
    repository.write(BEFORE.0, BEFORE.1);
    assert_eq!(repository.status("delta --staged --fail-on breaking"), 1);
    assert_eq!(repository.status("delta HEAD --staged --fail-on breaking"), 1);
    assert_eq!(repository.call("repo.status", json!({}))["index"], latest.as_str());
    assert_eq!(repository.index("HEAD"), latest);
    repository.refuses("delta HEAD..HEAD --staged", &["--staged", "one revision"]);
}

#[test]
fn the_first_commit_passes_the_hook() {
    let repository = Sandbox::folder(&[BEFORE]);
    repository.git("init -q");
    repository.git("add .");
    assert_eq!(repository.status("delta --staged --fail-on breaking"), 0);
}

#[test]
fn a_moved_folder_is_one_line_however_many_namesakes_it_has() {
    let repository = Sandbox::repository(&[("old/__init__.py", "")]);
    for number in 0..201 {
        repository.write(&format!("old/m{number}.py"), "class Step:\n    def run(self):\n        return 1\n");
    }
    repository.commit(&[("old/use.py", "from .m1 import Step\nStep().run()\n")]);
    let stale: String = (0..20).map(|number| format!("import old.m{number}\n")).collect();
    repository.commit(&[("main.py", &stale)]);
    repository.git("mv old fresh");
    repository.commit(&[]);

    let pack = repository.json("delta HEAD~1..HEAD --format json");
    assert_eq!(pack["movedFolders"], json!([{"from": "old", "to": "fresh", "files": 203, "edited": 0}]));
    assert_eq!(column(&pack["changes"], "change"), ["moved"; 201]);
    assert_eq!(column(&pack["brokenReferences"], "file"), ["main.py"; 20]);
    let report = repository.sdl("delta HEAD~1..HEAD");
    assert!(report.contains("old/ moved to fresh/: 203 files"), "{report}");
    assert!(report.contains("but 20 uses in 1 file still name the old place"), "{report}");
    assert!(report.lines().count() < 25, "{report}");
}

#[test]
fn a_change_that_hides_its_own_break_says_so() {
    let repository = Sandbox::repository(&[BEFORE]);
    repository.commit(&[AFTER, ("sdl.toml", "[api]\nexclude = ['till.py']\n")]);
    let pack = repository.json("delta HEAD~1..HEAD --format json");
    assert_eq!(pack["breakingChanges"], json!([]));
    assert_eq!(pack["policyChanges"], json!([r#"api.exclude was [] and is now ["till.py"]"#]));
}

#[test]
fn every_rule_is_documented_with_an_example() {
    let repository = Sandbox::repository(&[BEFORE]);
    let sarif = repository.json("delta HEAD HEAD --format sarif");
    let mut codes = column(&sarif["runs"][0]["taxonomies"][0]["taxa"], "id");
    codes.sort_unstable();

    let sections = include_str!("../../docs/rules.md").split("\n### ").skip(1);
    let with_examples = sections.filter(|section| section.contains("```diff"));
    let mut documented: Vec<&str> = with_examples.filter_map(|section| section.lines().next()).collect();
    documented.sort_unstable();
    assert_eq!(documented, codes);
}
