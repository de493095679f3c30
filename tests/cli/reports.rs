//! The formats of `sdl delta`, and its tools.

use serde_json::json;

use crate::sandbox::Sandbox;

const ODD_PATH: &str = "a,b: 100%.ts";
const ODD_TITLE: &str = "`@all` <img src=x> \\\"] --> ::set-output";

fn odd_names() -> Sandbox {
    let file = |name: &str| format!("export function {name}() {{}}\nit(\"{ODD_TITLE}\", () => {{ old() }})\n");
    let repository = Sandbox::repository(&[(ODD_PATH, &file("old"))]);
    repository.commit(&[(ODD_PATH, &file("fresh"))]);
    repository
}

#[test]
fn markdown_keeps_the_repositorys_text_in_code_spans_and_mermaid_entities() {
    let report = odd_names().sdl("delta HEAD~1..HEAD --format markdown");
    assert!(report.contains(&format!("`` {ODD_PATH}:{ODD_TITLE} ``")), "{report}");
    assert!(report.contains("n1[\"#96;#64;all#96; #60;img src#61;x#62; #92;#34;#93; #45;#45;#62; "), "{report}");
    assert_eq!(report.matches("<img").count(), 1);
}

#[test]
fn annotations_escape_their_properties() {
    let report = odd_names().sdl("delta HEAD~1..HEAD --format github");
    assert!(
        report.starts_with(
            "::error file=a%2Cb%3A 100%25.ts,line=2,title=Broken reference::old was renamed to fresh [missing-name]\n"
        ),
        "{report}"
    );
}

#[test]
fn colours_are_for_terminals() {
    let repository = odd_names();
    assert!(!repository.sdl("delta HEAD~1..HEAD").contains('\x1b'));
    let mut forced = repository.command(env!("CARGO_BIN_EXE_sdl"));
    let output =
        forced.args(["delta", "HEAD~1..HEAD"]).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("\x1b[31mRisk high"));
}

#[test]
fn a_huge_delta_fits_a_comment_and_is_paged_for_a_model() {
    let functions = |prefix: &str| {
        (0..1500).map(|n| format!("{prefix}def function_with_a_long_name_{n}(): pass\n")).collect::<String>()
    };
    let users: String = (0..1500).map(|n| format!("def user_{n}(): a.function_with_a_long_name_{n}()\n")).collect();
    let repository = Sandbox::repository(&[("a.py", &functions("")), ("b.py", &format!("import a\n{users}"))]);
    repository.commit(&[("a.py", &functions("# "))]);
    let comment = repository.sdl("delta HEAD~1..HEAD --format markdown");
    assert!(comment.len() < 65_536 && comment.contains("more; `sdl delta --format json` lists them"));
    assert_eq!(repository.sdl("delta HEAD~1..HEAD --format github").matches("::error").count(), 10);

    let first = repository.call("delta.get", json!({"fromVersion": "HEAD~1"}));
    assert_eq!(first["brokenReferences"].as_array().unwrap().len(), 1500);
    let second = repository.call_text("delta.get", json!({"fromVersion": "HEAD~1", "cursor": first["cursor"]}));
    assert!(second.len() <= 8000 && !second.contains("b.py:2:") && second.contains("more lines"), "{second}");
}

#[test]
fn the_tools_compare_any_two_indexes_without_the_repository() {
    let repository = odd_names();
    let [base, head] = ["HEAD~1", "HEAD"].map(|revision| repository.index(revision));
    std::fs::remove_dir_all(repository.path(".git")).unwrap();
    assert!(repository.call_text("sdl.pr.risk.analyze", json!({"fromVersion": base})).contains("Risk high"));
    let backwards =
        repository.call("sdl_delta_get", json!({"fromVersion": head, "toVersion": base, "budget": {"maxCards": 1}}));
    assert_eq!((&backwards["changes"][0]["change"], &backwards["brokenReferences"]), (&json!("renamed"), &json!([])));
}
