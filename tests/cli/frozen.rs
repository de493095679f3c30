//! What earlier releases stored still opens, and the bytes of a new index change only on purpose.
//! `tests/frozen/README.md` says how to renew the fixtures.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::sandbox::Sandbox;

const QUESTIONS: [&str; 17] = [
    "dump symbols",
    "dump calls",
    "dump files",
    "dump imports",
    "dump exports",
    "references rounded --json",
    "dump symbols --index BASE",
    r#"call symbol.getCard {"symbolId":"total"}"#,
    r#"call symbol.search {"query":"prices"}"#,
    r#"call symbol.getCallers {"symbolId":"rounded"}"#,
    r#"call code.getSkeleton {"symbolId":"shop.py"}"#,
    r#"call code.getSkeleton {"symbolId":"Till"} --index head.sdl"#,
    "call memory.query --index head.sdl",
    "trace --json",
    "trace REQ-PAY-001 --json --index head.sdl",
    r#"call search_graph {"label":"Function"}"#,
    "delta BASE head.sdl --format json",
];

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen").join(name)
}

pub fn copy(from: &Path, to: &Path) {
    for file in ignore::WalkBuilder::new(from).standard_filters(false).build().flatten().filter(|f| f.path().is_file())
    {
        let target = to.join(file.path().strip_prefix(from).unwrap());
        fs::create_dir_all(target.parent().unwrap()).and_then(|()| fs::copy(file.path(), target)).unwrap();
    }
}

pub fn with_copy_of(name: &str) -> Sandbox {
    let sandbox = Sandbox::folder(&[]);
    copy(&fixture(name), &sandbox.path(""));
    sandbox
}

fn answer(sandbox: &Sandbox, question: &str) -> Value {
    let output = sandbox.sdl(&format!("--store store {question}"));
    serde_json::from_str(&output).unwrap_or_else(|_| output.lines().collect())
}

/// A later release may add fields, and with them change what an ETag covers.
fn holds(answer: &Value, frozen: &Value) -> bool {
    match (answer, frozen) {
        (_, Value::Object(fields)) => fields.iter().all(|(name, value)| name == "etag" || holds(&answer[name], value)),
        (Value::Array(items), Value::Array(frozen)) => {
            items.len() == frozen.len() && items.iter().zip(frozen).all(|(item, frozen)| holds(item, frozen))
        }
        _ => answer == frozen,
    }
}

#[test]
fn a_store_and_an_archive_of_format_1_give_their_answers() {
    check_answers("format-1");
}

#[test]
fn a_store_and_an_archive_of_format_2_give_their_answers() {
    check_answers("format-2");
}

fn check_answers(format: &str) {
    let sandbox = with_copy_of(format);
    let answers: Map<String, Value> = serde_json::from_slice(&sandbox.read("answers.json")).unwrap();
    assert!(answers.len() >= 10);
    for (question, frozen) in answers {
        let answer = answer(&sandbox, &question);
        assert!(holds(&answer, &frozen), "`{question}` gives {answer:#}");
    }
    assert!(sandbox.sdl("--store store verify").starts_with("No damage in 2 indexes"));
    sandbox.sdl("import head.sdl");
}

#[test]
#[cfg(not(feature = "all-languages"))]
fn a_small_build_has_a_generator_of_its_own() {
    let repository = with_copy_of("tree");
    let index = repository.index("");
    let manifest: Value = serde_json::from_slice(&repository.read(&format!(".sdl/manifests/{index}.json"))).unwrap();
    assert!(manifest["generator"].as_str().unwrap().ends_with(".small"));
}

#[test]
#[cfg(feature = "all-languages")]
fn the_same_tree_gives_the_golden_id() {
    let golden = fs::read_to_string(fixture("golden-id")).unwrap();
    assert_eq!(with_copy_of("tree").index(""), golden.trim(), "see tests/frozen/README.md");
}

#[test]
#[ignore = "writes the fixtures"]
fn freeze() {
    let repository = with_copy_of("tree");
    let golden = repository.index("");
    fs::write(fixture("golden-id"), format!("{golden}\n")).unwrap();
    let manifest: Value = serde_json::from_slice(&repository.read(&format!(".sdl/manifests/{golden}.json"))).unwrap();
    let folder = fixture(&format!("format-{}", manifest["format"]));
    if folder.exists() {
        return;
    }
    let (out, shop) = (Sandbox::folder(&[]), String::from_utf8(repository.read("shop.py")).unwrap());
    let store = format!("--store {}", out.path("store").display());
    repository.git("init -q -b main");
    let commits = [shop.replace("def rounded(amount, places)", "def rounded(amount)"), shop].map(|text| {
        repository.commit(&[("shop.py", &text)]);
        repository.git("-c user.name=Test -c user.email=test@example.test commit -q --amend -m UC-001");
        repository.sdl(&format!("{store} build HEAD"));
        repository.commit_id("HEAD")
    });
    out.sdl(&format!("{store} export head.sdl"));
    let questions = QUESTIONS.map(|question| question.replace("BASE", &commits[0]));
    let answers: Map<_, _> =
        questions.into_iter().map(|question| (question.clone(), answer(&out, &question))).collect();
    out.write("answers.json", format!("{:#}\n", Value::Object(answers)));
    ["store/.gitignore", "store/lock"].iter().for_each(|name| fs::remove_file(out.path(name)).unwrap());
    copy(&out.path(""), &folder);
    assert_eq!(
        with_copy_of(&format!("format-{}", manifest["format"])).json("--store store list --json")[0]["index"],
        golden
    );
}
