//! `sdl delta`: which sides it compares, and which changes it finds.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Each change as `change symbol aspects…`.
fn changes(pack: &Value) -> Vec<String> {
    let line = |change: &Value| {
        let words = [&change["change"], &change["symbol"]].into_iter().chain(change["aspects"].as_array().unwrap());
        words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    pack["changes"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn check(path: &str, before: &str, after: &str, expected: &[&str]) {
    let repository = Sandbox::repository(&[(path, before)]);
    repository.write(path, after);
    assert_eq!(changes(&repository.json("delta HEAD --format json")), expected, "{after}");
}

#[test]
fn each_aspect_is_told_apart() {
    let before = "class A:\n    def f(self, x):\n        '''Doc.'''\n        return g(1)\n";
    check("a.py", before, &before.replace("x)", "x, y=1)"), &["modified a.py:A.f signature"]);
    check("a.py", before, &before.replace("g(1)", "g(2)"), &["modified a.py:A.f body"]);
    check("a.py", before, &before.replace("Doc", "Other"), &["modified a.py:A.f doc"]);
    check("a.py", before, &format!("{before}    def h(self): pass\n"), &["added a.py:A.h"]);
    check("a.py", before, &format!("{before}    limit = 3\n"), &["added a.py:A.limit"]);
    check("a.py", before, &format!("{before}    register(f)\n"), &["modified a.py:A body"]);
    check("a.rs", "fn f() {}\nfn g() {}\n", "pub fn f() {}\n", &["modified a.rs:f visibility", "removed a.rs:g"]);
    check("a.ts", "const n = 1\n", "export const n = 2\n", &["modified a.ts:n body visibility"]);
    check(
        "a.ts",
        "const api = { get() { a() } }\n",
        "const api = { get() { b() } }\n",
        &["modified a.ts:api.get body"],
    );
    check(
        "a.go",
        "package a\nfunc (t T) M() {}\n",
        "package a\nfunc (t *T) M() {}\n",
        &["modified a.go:T.M signature"],
    );
    check(
        "a.c",
        "#define N 1\nint f(void) { return 1; }\n",
        "#define N 2\nstatic int f(void) { return 1; }\n",
        &["modified a.c:N body", "modified a.c:f visibility"],
    );
    check(
        "A.java",
        "class A { void f(int x) {} }",
        "class A { void f(int x) {} void f() {} }",
        &["added A.java:A.f()"],
    );
}

#[test]
fn formatting_and_comments_are_no_change() {
    check(
        "a.py",
        "def f(a, b):\n    return g('x', a)\n",
        "\n# Note.\ndef f(\n  a,\n  b,\n):\n  return (g(\"x\", a))  # Why.\n",
        &[],
    );
    check("a.ts", "export const f = x => g('a', [x])\n", "export const f = (x) =>\n  g(\"a\", [x,]);\n", &[]);
    check(
        "a.rs",
        "fn f(a: u8) -> u8 { g(|x| x + a) }\n",
        "fn f(\n    a: u8,\n) -> u8 {\n    // Why.\n    g(|x| { x + a })\n}\n",
        &[],
    );
    check("a.go", "package a\nfunc F() { g(1); h() }\n", "package a\n\nfunc F() {\n\tg(\n\t\t1,\n\t)\n\th()\n}\n", &[]);
    check(
        "A.java",
        "class A { int f() { return 1; } }",
        "class A {\n  int f() {\n    /* Why. */ return 1;\n  }\n}\n",
        &[],
    );
    check("a.c", "int f(int a) { return a; }\n", "int\nf (int a)\n{\n  return a; /* Why. */\n}\n", &[]);
}

#[test]
fn indentation_and_brackets_that_carry_meaning_are_a_change() {
    let before = "def f():\n    if a:\n        b()\n    c((x + y) * z)\n";
    check("a.py", before, &before.replace("    c(", "        c("), &["modified a.py:f body"]);
    check("a.py", before, &before.replace("(x + y) * z", "x + y * z"), &["modified a.py:f body"]);
    check("a.rs", "fn f() -> u8 { g() }\n", "fn f() -> u8 { g(); }\n", &["modified a.rs:f body"]);
}

#[test]
fn a_range_starts_at_the_merge_base_and_two_arguments_do_not() {
    let repository = Sandbox::repository(&[("a.py", "def shared(): pass\n")]);
    let fork = repository.git("rev-parse HEAD");
    repository.git("branch topic");
    repository.commit(&[("main.py", "def on_main(): pass\n")]);
    let main = repository.index("");
    repository.git("switch -q topic");
    repository.commit(&[("topic.py", "def on_topic(): pass\n")]);
    for range in ["main..HEAD", "main...topic", "main..", "main"] {
        let pack = repository.json(&format!("delta {range} --format json"));
        assert_eq!(changes(&pack), ["added topic.py:on_topic"]);
        assert_eq!(pack["base"]["commit"], fork.trim());
    }
    for base in ["main", &main] {
        let pack = repository.json(&format!("delta {base} topic --format json"));
        assert_eq!(changes(&pack), ["removed main.py:on_main", "added topic.py:on_topic"]);
    }
    assert_eq!(repository.call("repo.status", json!({}))["index"], main, "a delta leaves the latest build alone");
}

#[test]
fn a_file_that_becomes_too_large_is_not_compared() {
    let repository = Sandbox::repository(&[("a.py", "def f(): pass\n"), ("sdl.toml", "max_file_bytes = 30")]);
    repository.write("a.py", "def f(): pass\n# This makes it too large.\n");
    let report = repository.sdl("delta HEAD");
    assert!(report.contains("a.py (not compared: oversized)") && !report.contains("function f"), "{report}");
}

const TOTAL: &str = "def total(prices, tax):\n    net = sum(price for price in prices if price > 0)\n    return round(net * (1 + tax), 2)\n";

#[test]
fn renames_and_moves_survive_small_edits() {
    let edited = TOTAL.replace(", 2)", ", 3)");
    let class = format!("class Till:\n    def open(self): pass\n    {}", TOTAL.replace("\n ", "\n     "));
    let cases: [(&str, [&str; 2], &[&str]); 7] = [
        (TOTAL, [&TOTAL.replace("total", "gross"), ""], &["renamed a.py:gross"]),
        (TOTAL, [&edited.replace("total", "gross"), ""], &["renamed a.py:gross body"]),
        (TOTAL, ["", &edited], &["moved b.py:total body"]),
        (TOTAL, ["", &TOTAL.replace("total", "gross")], &["renamed b.py:gross"]),
        (TOTAL, ["def other(name):\n    return name.title()\n", ""], &["added a.py:other", "removed a.py:total"]),
        (&class, [&class.replace("Till", "Desk"), ""], &["renamed a.py:Desk"]),
        (&class, ["", &class.replace(", 2)", ", 3)")], &["moved b.py:Till", "modified b.py:Till.total body"]),
    ];
    for (before, [a, b], expected) in cases {
        let repository = Sandbox::repository(&[("a.py", before), ("b.py", "")]);
        repository.commit(&[("a.py", a), ("b.py", b)]);
        assert_eq!(changes(&repository.json("delta HEAD~1 HEAD --format json")), expected);
    }
}

#[test]
fn an_overload_or_twin_is_followed_when_its_id_changes() {
    check(
        "A.java",
        "class A { void f(int x) {} }",
        "class A { void f(long x) {} }",
        &["modified A.java:A.f(long) signature"],
    );
    let second = "#[cfg(b)]\nfn f() { b() }\n";
    check("a.rs", &format!("#[cfg(a)]\nfn f() {{ a() }}\n{second}"), second, &["removed a.rs:f"]);
}

#[test]
fn changed_checks_and_effects_are_named() {
    let repository =
        Sandbox::repository(&[("a.py", "def f(n):\n    if n < 0:\n        raise ValueError\n    assert n != 'a'\n")]);
    repository.write("a.py", "def f(n):\n    assert n != \"a\"\n    os.remove(n)\n");
    let change = &repository.json("delta HEAD --format json")["changes"][0];
    assert_eq!(change["invariants"], json!({"added": [], "removed": ["fails if n < 0"]}));
    assert_eq!(change["sideEffects"], json!({"added": ["files: os.remove"], "removed": []}));
}
