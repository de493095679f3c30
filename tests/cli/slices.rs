//! Text search, churn, slices, context and overviews.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

const AUTH: &str = r#"from shop.store import load

def login(name):
    """Checks the credentials of a customer."""
    return verify(load(name))

def verify(record):
    if record.expired:
        raise ValueError(record)
    return record
"#;

const FILES: [(&str, &str); 4] = [
    ("src/shop/auth.py", AUTH),
    ("src/shop/store.py", "def load(name):\n    return name\n"),
    ("tests/test_auth.py", "from shop.auth import login\n\ndef test_checks_credentials():\n    login('a')\n"),
    ("web/login_handler.ts", "export function login() {}\n"),
];

fn indexed() -> Sandbox {
    let sandbox = Sandbox::repository(&FILES);
    sandbox.sdl("build");
    sandbox
}

fn names(cards: &Value) -> Vec<&str> {
    column(cards, "name")
}

#[test]
fn words_find_code_before_its_tests_and_filters_narrow() {
    let sandbox = indexed();
    assert_eq!(
        names(&sandbox.json("search checking credential --json")["results"]),
        ["login", "test_checks_credentials"]
    );
    for filter in ["--language TypeScript", "--path ./web/", "--path *.ts"] {
        assert_eq!(
            column(&sandbox.json(&format!("search login {filter} --json"))["results"], "file"),
            ["web/login_handler.ts"]
        );
    }
    sandbox.refuses("search login --language cobol", &["python"]);
}

#[test]
fn a_card_has_roles_call_lines_and_tests() {
    let sandbox = indexed();
    let card = sandbox.card("auth.py:login");
    assert_eq!(card["callLines"], json!({"tests/test_auth.py:test_checks_credentials": [4]}));
    assert_eq!(card["metrics"]["testRefs"]["items"], json!(["tests/test_auth.py"]));
    assert_eq!(card["summarySource"], "doc");
    assert_eq!(sandbox.card("login_handler.ts:login")["roles"], json!(["handler"]));
}

#[test]
fn churn_counts_back_from_the_commit_and_is_unknown_when_shallow() {
    let sandbox = Sandbox::folder(&[]);
    sandbox.git("init -q -b main");
    for date in ["2001-01-01", "2001-03-01", "2001-03-20"] {
        sandbox.write("a.py", format!("def f():\n    return '{date}'\n"));
        sandbox.git("add .");
        let mut git = sandbox.command("git");
        git.env("GIT_COMMITTER_DATE", format!("{date}T12:00:00Z"));
        assert!(
            git.args("-c user.name=T -c user.email=t@example.test commit -qm change".split(' '))
                .status()
                .unwrap()
                .success()
        );
        sandbox.sdl("build");
    }
    let shallow = sandbox.clone_with("--depth 1");
    assert_eq!(sandbox.index("HEAD"), shallow.index("HEAD"));
    assert_eq!(sandbox.card("f")["metrics"]["churn30d"], 2);
    assert_eq!(shallow.card("f")["metrics"]["churn30d"], "unknown");
}

#[test]
fn a_slice_starts_from_any_kind_of_clue() {
    let sandbox = indexed();
    let python = "File \"/env/shop/auth.py\", line 5, in login\nFile \"C:\\w\\src\\shop\\auth.py\", line 9, in verify";
    for (clue, expected) in [
        (json!({"entrySymbols": ["auth.py:login"]}), ["login", "verify"]),
        (json!({"taskText": "customer is refused"}), ["login", "verify"]),
        (json!({"stackTrace": python}), ["verify", "login"]),
        (json!({"stackTrace": "at x (/app/src/shop/store.py:2:1)\nat y (/lib/store.py:1:1)"}), ["load", "login"]),
        (
            json!({"failingTestPath": "tests/test_auth.py::test_checks_credentials"}),
            ["test_checks_credentials", "login"],
        ),
        (json!({"editedFiles": ["README.md", "src/shop/store.py"]}), ["", "load"]),
    ] {
        assert_eq!(names(&sandbox.call("slice.build", clue.clone())["slice"]["cards"])[..2], expected, "{clue}");
    }
    sandbox.refuses("call slice.build {}", &["taskText", "a right call"]);
    sandbox.refuses(r#"call slice.refresh {"sliceHandle":"abcd"}"#, &["not a slice's handle"]);
}

#[test]
fn a_slice_spills_over_skips_known_cards_and_refreshes() {
    let sandbox = indexed();
    let id = "src/shop/auth.py:login";
    let known = json!({id: sandbox.card(id)["etag"]});
    let first =
        sandbox.call("slice.build", json!({"entrySymbols": [id], "budget": {"maxCards": 3}, "knownCardEtags": known}));
    assert_eq!(
        (column(&first["slice"]["cardRefs"], "symbolId"), names(&first["slice"]["cards"])),
        (vec![id], vec!["verify", "load"])
    );
    let rest = sandbox.call("slice.spillover.get", json!({"spilloverHandle": first["spilloverHandle"]}));
    assert_eq!(names(&rest["symbols"]), ["test_checks_credentials"]);

    let refresh = |from: &Value| sandbox.call("slice.refresh", json!({"sliceHandle": from["sliceHandle"]}));
    assert_eq!(refresh(&first)["notModified"], true);
    sandbox.write("src/shop/store.py", "def load(name):\n    return None\n");
    sandbox.sdl("build");
    let refreshed = refresh(&first);
    assert_eq!(refreshed["changed"], json!(["src/shop/store.py:load"]));
    assert_eq!(refresh(&refreshed)["notModified"], true);
}

#[test]
fn context_climbs_to_the_lines_that_a_task_names() {
    let sandbox = indexed();
    let task = json!({"taskText": "verify rejects an expired record", "taskType": "debug"});
    let evidence = sandbox.call("sdl.context", task)["finalEvidence"].take();
    assert_eq!(column(&evidence, "action")[..3], ["symbol.getCard", "code.getSkeleton", "code.getHotPath"]);
    assert!(evidence[2]["result"]["excerpt"].as_str().unwrap().contains("if record.expired:"));
    assert_eq!(sandbox.call("context", json!({"taskText": "verify", "budget": {"maxTokens": 150}}))["truncated"], true);
}

#[test]
fn overviews_name_folders_exports_and_neighbours() {
    let sandbox = indexed();
    let folders = sandbox.call("repo.overview", json!({"level": "full"}))["directories"].take();
    assert_eq!(column(&folders, "path"), ["src/shop/", "web/", "tests/"]);
    assert_eq!(names(&folders[0]["topByFanIn"]), ["src/shop/store.py:load"]);
    let file = sandbox.call("file.summary", json!({"file": "src/shop/auth.py"}));
    assert_eq!((names(&file["uses"]), names(&file["usedBy"])), (vec!["src/shop/store.py"], vec!["tests/test_auth.py"]));
    assert_eq!(file["exports"][0]["summary"], "Checks the credentials of a customer.");
}

#[test]
fn a_test_file_leads_to_the_code_under_test_and_a_trace_to_its_functions() {
    let sandbox = indexed();
    let slice = |clue| sandbox.call("slice.build", clue)["slice"]["cards"].take();
    assert_eq!(names(&slice(json!({"failingTestPath": "tests/test_auth.py"})))[..2], ["", "login"]);
    let shifted = "File \"/env/shop/auth.py\", line 4, in verify\nFile \"store.py\", line 2, in elsewhere";
    assert_eq!(names(&slice(json!({"stackTrace": shifted})))[0], "verify");
    let edited = json!({"editedFiles": ["gone.py", "src/shop/store.py"]});
    assert!(sandbox.call_text("slice.build", edited).contains("no indexed code: gone.py\n"));
    let focused = json!({"taskText": "login", "options": {"focus_paths": ["web"]}});
    assert_eq!(sandbox.call("context", focused)["finalEvidence"][0]["result"]["card"]["file"], "web/login_handler.ts");
    sandbox.refuses(r#"call slice.build {"taskText":"a","budget":"large"}"#, &["`budget`", "maxEstimatedTokens"]);
}
