//! `search_code` finds lines by their text, says where they are, and accounts for what it does not list.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

const TILL: &str = "import tax\n\nclass Till:\n    def total(self):\n        rate = tax.rate()\n\n        return tax.add(rate)\n\n\
                    def tax_free():\n    pass\n";

fn built(files: &[(&str, &str)]) -> Sandbox {
    let folder = Sandbox::folder(files);
    folder.sdl("build");
    folder
}

/// The text of the reply, without the line that names the index.
fn search(folder: &Sandbox, arguments: Value) -> String {
    let text = folder.call_text("search_code", arguments);
    text[..text.rfind("\n(index ").unwrap()].to_owned()
}

#[test]
fn each_path_and_symbol_is_said_once_with_definitions_first() {
    let long_line = format!("{} tax {}\n", "a".repeat(300), "b".repeat(300));
    let folder = built(&[("src/till.py", TILL), ("a.md", &long_line), ("tests/test_till.py", "import tax\n")]);
    let clipped = format!("…{} tax {}…", "a".repeat(49), "b".repeat(106));
    let expected = format!(
        "6 matching lines in 3 files\nsrc/till.py:tax_free\n9 def tax_free():\n:(top level)\n1 import tax\n\
         :Till.total\n5 rate = tax.rate()\n7 return tax.add(rate)\na.md\n1 {clipped}\ntests/test_till.py\n1 import tax"
    );
    assert_eq!(search(&folder, json!({"pattern": "tax"})), expected);
    assert_eq!(
        search(&folder, json!({"pattern": "tax.rate", "context": 2})),
        "1 matching line in 1 file\nsrc/till.py:Till.total\n3-class Till:\n4-    def total(self):\n\
         5         rate = tax.rate()\n7-        return tax.add(rate)"
    );
}

#[test]
fn pages_hold_every_line_once() {
    let text: String = (1..=700).map(|number| format!("parcel {number}\n")).collect();
    let folder = built(&[("list.txt", &text)]);
    let mut arguments = json!({"pattern": "parcel"});
    let mut lines = Vec::new();
    loop {
        let page = folder.call("search_code", arguments.clone());
        assert!(search(&folder, arguments.clone()).contains("\nlist.txt\n"));
        for hit in page["results"].as_array().unwrap() {
            lines.extend(hit["code"].as_array().unwrap().iter().map(|code| code.as_str().unwrap().to_owned()));
        }
        if page["hasMore"] == false {
            break;
        }
        arguments["cursor"] = page["cursor"].clone();
    }
    assert_eq!(lines, text.lines().collect::<Vec<_>>());
}

#[test]
fn a_filter_is_a_name_a_folder_or_a_glob() {
    let paths = ["a.txt", "app/[id]/page.md", "lib/src/c.text", "src/a.txt", "src/ba.txt", "src/web/test_b.md"];
    let folder = built(&paths.map(|path| (path, "parcel\n")));
    let absolute = folder.path("src/web").display().to_string();
    for (filter, expected) in [
        ("a.txt", "a.txt src/a.txt"),
        ("./a.txt", "a.txt"),
        ("**/a.txt", "a.txt src/a.txt"),
        ("src", "src/a.txt src/ba.txt src/web/test_b.md"),
        ("web/", "src/web/test_b.md"),
        (&absolute, "src/web/test_b.md"),
        ("test_*.md", "src/web/test_b.md"),
        ("src/**/*.txt", "src/a.txt src/ba.txt"),
        ("*.{md,text}", "app/[id]/page.md lib/src/c.text src/web/test_b.md"),
        ("app/[id]/*.md", "app/[id]/page.md"),
        (".text", "lib/src/c.text"),
        ("*.txt, !src", "a.txt"),
    ] {
        let reply = folder.call("search_code", json!({"pattern": "parcel", "filePattern": filter, "mode": "files"}));
        let mut files = column(&reply["results"], "file");
        files.sort_unstable();
        assert_eq!(files.join(" "), expected, "{filter}");
    }
    assert_eq!(folder.call("search_code", json!({"pattern": "parcel", "path": "src", "glob": "*.md"}))["total"], 1);
}

#[test]
fn a_search_without_a_match_says_what_would_have_one() {
    let folder = built(&[("src/till.py", TILL), ("a.md", "x[0]\n")]);
    for (arguments, note) in [
        (json!({"pattern": "total|sum"}), "in src/till.py as a regex; repeat with regex true"),
        (json!({"pattern": r"total\|sum"}), "with | in place of"),
        (json!({"pattern": "x[0]", "regex": true}), "in a.md as plain text"),
        (json!({"pattern": "TOTAL"}), "repeat with ignoreCase true"),
        (json!({"pattern": "tax\n\nclass"}), "cannot span lines"),
        (json!({"pattern": "total", "filePattern": "*.md"}), "outside the filter, as in src/till.py"),
        (json!({"pattern": "total", "filePattern": "cart.py"}), "no indexed file matches filePattern `cart.py`"),
    ] {
        let text = search(&folder, arguments);
        assert!(text.starts_with("0 matching lines") && text.contains(note), "{text}");
    }
    assert_eq!(search(&folder, json!({"pattern": "sum|mean"})), "0 matching lines in 0 files");
    assert_eq!(folder.call("search_code", json!({"pattern": "TOTAL", "ignoreCase": true}))["matchingLines"], 1);
}

#[test]
fn skipped_files_that_could_hide_a_match_are_counted() {
    let folder = built(&[("a.txt", "parcel\n"), ("web/app.min.js", "letter()\n"), ("logo.png", "\0\0")]);
    assert!(search(&folder, json!({"pattern": "letter"})).ends_with("not searched: 1 minified (web/app.min.js)"));
    assert!(search(&folder, json!({"pattern": "parcel"})).contains("not searched: 1 minified\n"));
    assert!(!search(&folder, json!({"pattern": "parcel", "filePattern": "*.txt"})).contains("not searched"));
}

#[test]
fn generated_lock_and_translation_files_are_summed_up() {
    let many = "parcel\n".repeat(11);
    let generated = format!("# Generated by a tool\n{many}");
    let folder = built(&[
        ("yarn.lock", &many),
        ("locales/de.yml", &many),
        ("locales/en.yml", "parcel\n"),
        ("client.txt", &generated),
        ("migrations/1.txt", "# Generated by a tool\nparcel\n"),
    ]);
    let listed = |arguments| column(&folder.call("search_code", arguments)["results"], "file").join(" ");
    assert_eq!(listed(json!({"pattern": "parcel"})), "locales/en.yml migrations/1.txt");
    let text = search(&folder, json!({"pattern": "parcel"}));
    for note in ["35 matching lines", "generated files (client.txt)", "translation files (locales/de.yml)", "yarn.lock"]
    {
        assert!(text.contains(note), "{text}");
    }
    assert!(listed(json!({"pattern": "parcel", "includeGenerated": true})).ends_with("locales/de.yml yarn.lock"));
    assert_eq!(listed(json!({"pattern": "parcel", "filePattern": "yarn.lock"})), "yarn.lock");
}

#[test]
fn a_pattern_cannot_guess_a_secret() {
    let folder = built(&[("a.py", "password = 'hunter22'  # old\napi_key = (\n    'swordfish'\n)\n")]);
    for pattern in ["hunter", "swordfish", "hunter|REDACTED", r"'\B|hunter"] {
        let found = folder.call("search_code", json!({"pattern": pattern, "regex": true}));
        let with_wrong_guess =
            json!({"pattern": pattern.replace("hunter", "gather").replace("sword", "cat"), "regex": true});
        assert_eq!(found, folder.call("search_code", with_wrong_guess));
    }
    let text = search(&folder, json!({"pattern": "old", "contextLines": 2}));
    assert!(text.contains("'[REDACTED:password]'  # old") && !text.contains("swordfish"), "{text}");
}

#[test]
fn the_shell_searches_with_flags_for_advice() {
    let folder = built(&[("src/till.py", TILL), ("a.md", "Total with regex true\n")]);
    assert!(folder.sdl("grep total|sum").contains("repeat with --regex\n"));
    assert!(folder.sdl("grep -Ei total|sum a.md").contains("\na.md\n1 Total with regex true\n"));
    assert!(folder.sdl(r"grep -E \w{30}").starts_with("0 matching lines"));
    assert!(folder.sdl("grep -c tax *.md src").contains("\nsrc/till.py 4\n"));
}
