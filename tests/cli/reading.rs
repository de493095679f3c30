//! `code.read` gives the lines of any indexed text exactly, under the policy for windows.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const TILL: &str = "class Till:\n\tdef total(self):  \n\n\t\treturn 1\t# sdl_symbol_search\n\n\ndef other():\n    pass";
const README: &str = "# Shop\n\n```sh\nmake  \n```\n\n\n";

fn shop() -> Sandbox {
    let repository = Sandbox::repository(&[
        ("src/till.py", TILL),
        ("README.md", README),
        ("db/schema.prisma", "model Parcel {\n  id Int @id\n}\n"),
        ("package.json", "{}\n"),
        ("check.js", "const prisma = connect();\nclass Package {\n  json() {}\n}\n"),
        ("other", "A file with the name of a function.\n"),
        ("dos.txt", "a\r\nb\r\nc\r\n"),
        ("marked.txt", "\u{feff}a\nb\nc\n"),
        ("empty.txt", ""),
        ("logo.png", "\0\0"),
        (".env", "A=1\n"),
    ]);
    repository.sdl("build");
    repository
}

fn code(repository: &Sandbox, arguments: Value) -> String {
    repository.call("code.read", arguments)["code"].as_str().unwrap().to_owned()
}

#[test]
fn lines_come_exactly_as_stored_however_they_are_asked_for() {
    let shop = shop();
    let method = "\tdef total(self):  \n\n\t\treturn 1\t# sdl_symbol_search\n";
    for arguments in [
        json!({"symbolId": "Till.total"}),
        json!({"symbolId": "total", "file": "till.py"}),
        json!({"symbolId": "src/till.py:3"}),
        json!({"symbolId": "src/till.py", "startLine": 2, "endLine": 4}),
        json!({"file": "src/till.py:Till.total"}),
        json!({"file": "till.py#L2-L4"}),
        json!({"path": "/work/shop/src/till.py", "lines": "2-4"}),
        json!({"file_path": "./src/till.py", "offset": 2, "limit": 3}),
    ] {
        assert_eq!(code(&shop, arguments.clone()), method, "{arguments}");
    }
    assert!(shop.call_text("code.read", json!({"symbolId": "total"})).contains(&format!("L2-4\n```\n{method}```\n")));
    assert_eq!(code(&shop, json!({"file": "src/till.py", "endLine": 99})), TILL);
    assert!(shop.call_text("code.read", json!({"symbolId": "till.py:other"})).contains("no newline at the end"));

    let readme = shop.call_text("code.read", json!({"symbolId": "README.md"}));
    assert!(readme.starts_with(&format!("README.md L1-7 of 7\n````\n{README}````\n(commit ")), "{readme}");
    assert!(shop.call_text("code.read", json!({"file": "empty.txt"})).starts_with("empty.txt is empty\n"));
    assert!(shop.call_text("code.read", json!({"file": "dos.txt"})).contains("has CRLF line ends"));
    assert_eq!(shop.call("code.read", json!({"file": "marked.txt"}))["lineEnds"], "lf");

    shop.sdl("build --no-source");
    assert_eq!(code(&shop, json!({"file": "README.md"})), README);
}

#[test]
fn what_cannot_be_read_says_why() {
    let shop = shop();
    shop.refuses(r#"call code.read {"file":"logo.png"}"#, &["skipped as binary"]);
    shop.refuses(r#"call code.read {"symbolId":".env"}"#, &["skipped as secret"]);
    shop.refuses(r#"call code.read {"file":"db"}"#, &["is a folder", "db/schema.prisma"]);
    shop.refuses(r#"call code.read {"file":"readme.txt"}"#, &["did you mean README.md"]);
    shop.refuses(r#"call code.read {"file":"../../etc/passwd"}"#, &["no file"]);
    shop.refuses(r#"call code.read {"file":"README.md","startLine":8}"#, &["has 7 lines"]);
    shop.refuses(r#"call code.read {"file":"README.md","startLine":3,"endLine":2}"#, &["after the last"]);
    shop.refuses("call code.read {}", &["needs a `file`"]);
}

#[test]
fn a_path_never_means_a_symbol_of_another_file() {
    let shop = shop();
    for path in ["db/schema.prisma", "schema.prisma", "/work/shop/db/schema.prisma", "package.json"] {
        for tool in ["symbol.getCard", "symbol.getCallers", "code.getSkeleton"] {
            shop.refuses(&format!(r#"call {tool} {{"symbolId":"{path}"}}"#), &["has no symbols", "read"]);
        }
        let snippet = shop.call("get_code_snippet", json!({"qualifiedName": path}));
        assert!(path.ends_with(snippet["file"].as_str().unwrap().trim_start_matches("db/")), "{snippet}");
    }
    shop.refuses(r#"call symbol.getCard {"symbolId":"db/gone.prisma"}"#, &["no symbol"]);
    shop.refuses("callers other", &["has no symbols", "src/till.py:other"]);
    assert!(code(&shop, json!({"symbolId": "other"})).starts_with("A file"));
    assert_eq!(shop.card("Package.json")["symbolId"], "check.js:Package.json");
}

#[test]
fn a_long_text_is_read_in_pieces_that_add_up_to_it() {
    let text = format!("{}{}\n\nend\n", "\tword \n\n".repeat(150), "é1,".repeat(3000));
    let folder = Sandbox::folder(&[("data.txt", &text)]);
    folder.sdl("build");
    let mut arguments = json!({"file": "data.txt"});
    assert!(folder.call_text("code.read", arguments.clone()).contains("repeat with startLine 181\n"));
    let mut read = String::new();
    loop {
        let piece = folder.call("code.read", arguments.clone());
        assert!(piece["estimatedTokens"].as_u64().unwrap() <= 1400);
        read += piece["code"].as_str().unwrap();
        if piece["truncated"] == false {
            break;
        }
        arguments["startLine"] = piece["nextStartLine"].clone();
        arguments["startColumn"] = piece["nextStartColumn"].clone();
    }
    assert_eq!(read, text);
}

#[test]
fn several_targets_share_one_window() {
    let shop = shop();
    let reply = shop.json(
        r#"call --max-window-lines 5 code.read {"targets":["README.md:1-2","nowhere","Till.total","schema.prisma"]}"#,
    );
    assert_eq!(reply["results"][0]["code"], "# Shop\n\n");
    assert!(reply["results"][1]["error"].as_str().unwrap().contains("no symbol `nowhere`"));
    assert_eq!(reply["results"][2]["range"], json!({"startLine": 2, "endLine": 4}));
    assert_eq!(reply["unread"], json!(["schema.prisma"]));
    assert!(shop.sdl("read --max-window-lines 3 README.md Till").contains("the rest is the target README.md:4-7\n"));
}

#[test]
fn no_cut_bares_a_secret() {
    let filler = "Ab1".repeat(14);
    let keys = format!(
        "KEY = '''-----BEGIN PRIVATE KEY-----\n{filler}\n{filler}\n-----END PRIVATE KEY-----'''\napi_key = (\n    '{filler}'\n)\n"
    );
    let cell = json!({"cell_type": "code", "source": [format!("password = \"{filler}\"\n")]});
    let notebook = serde_json::to_string_pretty(&json!({"cells": [cell], "nbformat": 4})).unwrap();
    let folder = Sandbox::folder(&[("keys.py", &keys), ("book.ipynb", &notebook)]);
    folder.sdl("build");
    for line in [2, 3, 6] {
        let arguments = json!({"file": "keys.py", "startLine": line, "endLine": line, "startColumn": 7});
        let text = folder.call_text("code.read", arguments);
        assert!(!text.contains("Ab1") && text.contains(&format!("altered to hide a secret: L{line}\n")), "{text}");
    }
    assert!(!code(&folder, json!({"file": "book.ipynb"})).contains("Ab1"));
}

#[test]
fn the_ladder_and_the_log_hold_for_reads() {
    let shop = shop();
    let enforced = |arguments: Value| shop.json(&format!("call --ladder enforce code.read {arguments}"));
    let denied = enforced(json!({"file": "till.py", "startLine": 3, "endLine": 4}));
    assert_eq!(denied["nextBestAction"]["args"]["symbolId"], "src/till.py:Till.total");
    let proof = shop.call("code.getSkeleton", json!({"symbolId": "Till"}))["etag"].clone();
    assert_eq!(enforced(json!({"symbolId": "total", "proof": proof}))["approved"], true);
    assert_eq!(enforced(json!({"symbolId": "total", "endLine": 8, "proof": proof}))["approved"], false);
    assert_eq!(enforced(json!({"file": "README.md"}))["code"], README);

    let log = String::from_utf8(shop.read("audit.jsonl")).unwrap();
    let entries = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let served: Vec<Value> = entries.map(|entry| entry["lines"].clone()).collect();
    assert_eq!(served, [json!(null), json!([2, 4]), json!(null), json!([1, 7])]);
    shop.refuses(r#"call --audit-log README.md/log code.read {"file":"README.md"}"#, &["audit log"]);
}

#[test]
fn the_shell_reads_with_flags_for_advice_and_no_control_characters() {
    let folder = Sandbox::folder(&[("notes.txt", "\trepeat with startLine \u{1b}[2J\nlast\n")]);
    folder.sdl("build");
    let text = folder.sdl("read notes.txt --max-window-lines 1");
    assert!(text.contains("```\n\trepeat with startLine \\u{1b}[2J\n```\n"), "{text}");
    assert!(text.contains("repeat with --start-line 2\n"), "{text}");
    assert_eq!(folder.json("read --json notes.txt:2")["code"], "last\n");
    assert!(code(&folder, json!({"file": "notes.txt"})).contains('\u{1b}'));
    folder.refuses("read letters.txt", &["letters.txt"]);
}
