//! Which files are indexed, skipped and left out.

use serde_json::json;

use crate::sandbox::{Sandbox, column};

fn paths(sandbox: &Sandbox) -> Vec<String> {
    sandbox.dump("files").into_iter().map(|mut row| row.remove(0)).collect()
}

#[test]
fn every_skipped_file_has_its_reason() {
    let repository = Sandbox::repository(&[
        ("sdl.toml", "max_file_bytes = 30000\n"),
        (".env", "TOKEN=hunter2\n"),
        ("big.py", &"x = 1\n".repeat(6000)),
        ("deep.py", &format!("x = {}{}\n", "[".repeat(5000), "]".repeat(5000))),
        ("image.png", "\u{89}PNG\0\0"),
        ("model.py", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"),
        ("packed.js", &"function a(b){return c(b)};".repeat(100)),
    ]);
    std::os::unix::fs::symlink("big.py", repository.path("link.py")).unwrap();
    repository.git("clone -q . inner");
    repository.commit(&[]);
    for revision in ["", "HEAD"] {
        let report = repository.json(&format!("build --json {revision}"));
        let skipped: Vec<_> =
            column(&report["skipped"], "path").into_iter().zip(column(&report["skipped"], "reason")).collect();
        let expected = [
            (".env", "secret"),
            ("big.py", "oversized"),
            ("deep.py", "too-deep"),
            ("image.png", "binary"),
            ("inner", "submodule"),
            ("link.py", "symlink"),
            ("model.py", "lfs-pointer"),
            ("packed.js", "minified"),
        ];
        assert_eq!(skipped, expected);
    }
}

#[test]
fn a_file_with_syntax_errors_keeps_what_parsed() {
    let folder = Sandbox::folder(&[("a.py", "def good():\n    pass\n\nx = = 1\n\ndef later():\n    good()\n")]);
    assert_eq!(folder.json("build --json")["partial"], json!([{"path": "a.py", "reason": "syntax-errors"}]));
    assert_eq!(folder.card("good")["callers"]["items"], json!(["a.py:later"]));
}

#[test]
fn strings_nested_deeper_than_a_grammar_can_count_do_not_end_the_build() {
    let deep = format!("val x = {}a{}\n", "\"${\n".repeat(600), "}\"\n".repeat(600));
    let folder = Sandbox::folder(&[("deep.kt", &deep), ("fine.kt", "fun fine() {}\n")]);
    folder.json("build --json");
    assert_eq!(paths(&folder), ["deep.kt", "fine.kt"]);
}

#[test]
fn ignore_files_and_the_config_leave_files_out() {
    let files = [
        (".gitignore", "out/\n"),
        ("out/built.py", ""),
        ("src/.sdlignore", "*.gen.py\n!keep.gen.py\n"),
        ("src/a.gen.py", ""),
        ("src/keep.gen.py", ""),
        ("docs/conf.py", ""),
        ("BUILD.Star", "def rule(): pass\n"),
        ("sdl.toml", "exclude = ['docs']\n[languages]\nstar = 'python'\n"),
    ];
    for sandbox in [Sandbox::folder(&files), Sandbox::repository(&files)] {
        assert_eq!(sandbox.json("build --json")["filesIgnored"], 2);
        assert_eq!(paths(&sandbox), [".gitignore", "BUILD.Star", "sdl.toml", "src/.sdlignore", "src/keep.gen.py"]);
        assert_eq!(sandbox.card("rule")["file"], "BUILD.Star");
    }
}

#[test]
fn a_revision_ignores_the_work_tree_and_the_store_stays_out_of_git() {
    let repository = Sandbox::repository(&[("a.py", "def committed(): pass\n"), ("gone.py", "")]);
    repository.write("new file é.py", "def edited(): pass\n");
    std::fs::remove_file(repository.path("gone.py")).unwrap();
    let status = repository.git("status --porcelain");
    assert_eq!(repository.json("build --json")["dirty"], true);
    assert_eq!(paths(&repository), ["a.py", "new file é.py"]);
    assert_eq!(repository.json("build HEAD --json")["dirty"], false);
    assert_eq!(paths(&repository), ["a.py", "gone.py"]);
    assert_eq!(repository.git("status --porcelain"), status);
}

#[test]
fn no_source_leaves_the_text_out() {
    let folder = Sandbox::folder(&[("a.py", "def f(): pass\n")]);
    let rows = || {
        folder
            .sdl("tables")
            .lines()
            .find(|l| l.starts_with("sources"))
            .unwrap()
            .split_whitespace()
            .nth(1)
            .unwrap()
            .to_owned()
    };
    folder.sdl("build");
    assert_eq!(rows(), "1");
    folder.sdl("build --no-source");
    assert_eq!(rows(), "0");
}
