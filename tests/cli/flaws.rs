//! Manifests that do not parse, bytes that are not UTF-8, and other oddities of a tree are never passed over silently.

use serde_json::json;

use crate::sandbox::{Sandbox, column};

#[test]
fn a_manifest_that_does_not_parse_is_listed_with_its_cause() {
    let broken = ["crate/Cargo.toml", "pkg/package.json", "web/tsconfig.json"];
    let repository = Sandbox::repository(&[
        (broken[0], "[package\n"),
        (broken[1], r#"{ "name": "stock" "main": }"#),
        (broken[2], r#"{ "compilerOptions": { "strict": true "paths": } }"#),
        ("good/package.json", "\u{feff}{\r\n}\r\n"),
        ("notes.txt", "[package\n"),
    ]);
    let report = repository.json("build --json");
    assert_eq!(column(&report["flawed"], "path"), broken);
    assert_eq!(column(&report["flawed"], "reason"), ["broken-manifest"; 3]);

    let warnings = String::from_utf8(repository.run(&["build"]).stderr).unwrap();
    let coverage = repository.call_text("check_index_coverage", json!({}));
    let files = repository.dump("files");
    for path in broken {
        assert!(warnings.contains(&format!("{path}: it does not parse: ")), "{warnings}");
        assert!(coverage.contains(&format!("{path} text broken-manifest (it does not parse: ")), "{coverage}");
        assert!(files.iter().any(|row| row[0] == path && row[3] == "broken-manifest"));
    }

    repository.write(broken[1], "{}");
    assert_eq!(column(&repository.json("build --json")["flawed"], "path"), [broken[0], broken[2]]);
    assert_eq!(repository.index(""), repository.index("--no-reuse"));
}

#[test]
fn a_latin_1_file_is_listed_but_indexed_and_compared_in_full() {
    let repository = Sandbox::repository(&[]);
    repository.write("menu.py", b"def f():\n    return 1  # caf\xe9\n");
    repository.commit(&[]);
    let report = repository.json("build --json");
    let flaw = json!({"path": "menu.py", "reason": "not-utf8", "detail": "line 2 is not valid UTF-8"});
    assert_eq!((&report["flawed"], &report["partial"]), (&json!([flaw]), &json!([])));
    assert_eq!(repository.dump("files")[0][..4], ["menu.py", "python", "parsed", "not-utf8"]);

    // The copy is taken from the cache, and must not come out as partial.
    repository.write("copy.py", repository.read("menu.py"));
    repository.write("menu.py", b"def f():\n    return 2  # caf\xe9\n");
    assert_eq!(repository.index(""), repository.index("--no-reuse"));
    let delta = repository.sdl("delta main");
    assert!(delta.contains("~ function f") && !delta.contains("partly"), "{delta}");
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_differ_in_a_byte_that_is_not_utf_8_stay_two_files() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let repository = Sandbox::folder(&[]);
    for (name, text) in [(b"caf\xe8.py", "def one(): pass\n"), (b"caf\xe9.py", "def two(): pass\n")] {
        std::fs::write(repository.path("").join(OsStr::from_bytes(name)), text).unwrap();
    }
    let of_folder = repository.index("");
    assert_eq!(repository.dump("files").len(), 2);
    assert_eq!(repository.card("two")["symbolId"], "caf\u{fffd}E9.py:two");
    repository.git("init -q -b main");
    assert_eq!(repository.index("--no-reuse"), of_folder);
    repository.commit(&[]);
    assert_eq!(repository.index("--no-reuse"), of_folder);
    assert_eq!(repository.index("HEAD --no-reuse"), of_folder);
}

#[test]
fn a_line_names_a_symbol_in_a_path_with_a_colon() {
    let repository = Sandbox::repository(&[("v1:old/m.py", "def f():\n    return 1\n")]);
    repository.index("");
    for name in ["v1:old/m.py:2", "v1:old/m.py:2:5", "/work/v1:old/m.py:2", "m.py:2"] {
        assert_eq!(repository.card(name)["symbolId"], "v1:old/m.py:f", "{name}");
    }
}

#[test]
fn a_submodule_that_moved_is_a_change_before_it_is_staged() {
    let repository = Sandbox::repository(&[("a.py", "x = 1\n")]);
    repository.git("clone -q . lib");
    repository.commit(&[]);
    repository.git("-C lib -c user.name=Test -c user.email=test@example.test commit -q --allow-empty -m two");
    assert_eq!(column(&repository.json("delta main --format json")["files"], "path"), ["lib"]);

    let unstaged = repository.index("");
    repository.commit(&[]);
    assert_eq!(repository.index("HEAD"), unstaged);
}
