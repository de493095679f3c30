//! `sdl delta`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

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
    check("a.py", before, &format!("{before}    limit = 3\n"), &["modified a.py:A body"]);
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
fn the_blast_radius_is_ranked_explained_and_budgeted() {
    let users = "from core import f, old\ndef near(): f()\ndef far(): near()\ndef stale(): old()\ndef apart(): pass\n";
    let repository = Sandbox::repository(&[("core.py", "def f(): return 1\ndef old(): pass\n"), ("use.py", users)]);
    repository.commit(&[("core.py", "def f(): return 2\n")]);
    let pack = repository.json("delta HEAD~1..HEAD --format json");
    assert_eq!(column(&pack["blastRadius"], "symbol"), ["use.py:stale", "use.py:near", "use.py:far", "use.py:"]);
    assert_eq!(pack["blastRadius"][2]["via"], json!(["use.py:near", "core.py:f"]));
    assert_eq!(pack["blastRadius"][2]["distance"], 2);
    assert_eq!(pack["governor"], json!({"truncated": false, "omitted": 0, "stoppedBy": null}));
    for (flag, kept, omitted, limit) in
        [("cards 1", 1, 2, "maxCards"), ("tokens 1", 0, 3, "maxTokens"), ("depth 1", 3, 1, "maxDepth")]
    {
        let pack = repository.json(&format!("delta HEAD~1..HEAD --format json --max-{flag}"));
        assert_eq!(pack["blastRadius"].as_array().unwrap().len(), kept);
        assert_eq!(pack["governor"], json!({"truncated": true, "omitted": omitted, "stoppedBy": limit}));
    }
    assert!(repository.sdl("delta HEAD~1..HEAD --max-cards 1").contains("raise --max-cards"));
}

/// Each line is an extension and a text in which `«old¦new»` is the edit.
fn edits(table: &str) -> Vec<(&str, bool)> {
    let lines: Vec<&str> = table.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let files = |side: usize| -> Vec<(String, String)> {
        let file = |(number, line): (usize, &&str)| {
            let (extension, text) = line.split_once(' ').unwrap();
            let parts: Vec<&str> = text.split(['«', '¦', '»']).collect();
            (format!("f{number}.{extension}"), [parts[0], parts[1 + side], parts[3]].concat().replace('⏎', "\n"))
        };
        lines.iter().enumerate().map(file).collect()
    };
    let repository = Sandbox::repository(&[]);
    for side in [0, 1] {
        files(side).iter().for_each(|(path, text)| repository.write(path, text));
        repository.commit(&[]);
    }
    let pack = repository.json("delta HEAD~1 HEAD --format json");
    lines
        .iter()
        .zip(files(1))
        .map(|(line, (path, _))| (*line, column(&pack["changes"], "file").contains(&&*path)))
        .collect()
}

#[test]
fn small_edits_with_meaning_are_changes() {
    let mut missed = edits(
        r#"
        py def f(): return f"{x:«.2f¦.3f»}"
        py def f(): return x[1«¦,»]
        py def f(): (a«¦,») = x
        py import «a¦b» as c⏎def f(): c.x()
        rs struct S;⏎«¦unsafe impl Send for S {}»
        rs impl Iterator for S { type Item = «i8¦u8»; fn next() {} }
        rs fn f() { vec![0«,¦;» n]; }
        rs fn f() { [1«,¦;» 2]; }
        rs fn f(a: (i32«¦,»)) {}
        rs fn f() { «(a.b)¦a.b»(); }
        rs fn f() { «r¦br»"a"; }
        rs macro_rules! m { ($($a:expr)«,¦;»*) => {} }
        rs pub use a::«B¦C»;
        js function f() { const [«¦,»a] = x }
        js function f() { «(a?.b)¦a?.b».c }
        js export «¦default» function f() {}
        js function f() {}⏎export { f as «a¦b» }
        ts export * from "«a¦b»"
        ts class A { constructor(«private¦public» a: 1) {} }
        go package a⏎const (⏎A = iota⏎«B⏎C¦C⏎B»⏎)
        go //go:build «linux¦windows»⏎⏎package a
        c enum { «A, B¦B, A» };
        c #define A "a« ¦  »b"
        c «MY_API¦MY_HIDDEN» int f(void) { return 0; }
        c void f(void) { for («a; ¦; a»;) {} }
        cpp void A::f() «¦const» {}
        cs class A { int P { get; «set¦init»; } }
        kt class A { val p: Int⏎get() = «1¦2»⏎}
        kt fun f() = a«.¦?.»b
        php <?php function f() { return $a«->¦?->»b; }
        rb def f⏎  «a¦b» if c⏎end
        swift extension A«¦: P» {}
        "#,
    );
    missed.retain(|(_, is_change)| !is_change);
    assert_eq!(missed, []);
}

#[test]
fn what_formatters_do_is_no_change() {
    let mut reported = edits(
        r#"
        py def f(): return «x, 1¦(x, 1)»
        py def f():⏎  for «(a, b)¦a, b» in c: pass
        py def f(): return «0XFF¦0xff»
        py def f(): return «u'a'¦"a"»
        py «import a⏎import b¦import b⏎import a»
        ts type A = «¦⏎  | »"a" | "b"
        js const a = { «"b"¦b»: 1 }
        js const a = [1, 2«¦,»]
        rs fn f() { m!(a, b«¦,»); }
        c #define A(x) «x+1¦x + 1»
        c #«¦  »define A 1
        c #define A 1 // «a¦b»
        c #define A(x) f(x, /* «a¦b» */ \⏎ 2)
        cpp int f(«int* a¦int *a») { return 1; }
        cs class A« { void F() {} }¦⏎{⏎  // Why.⏎  void F()⏎  {⏎  }⏎}»
        kt fun f() { «a(); b()¦⏎a()⏎b()⏎» }
        php <?php function f(«$a,$b¦ $a, $b ») {}
        rb def f⏎  «g(a,b)¦g(a, b) # Why.»⏎end
        swift func f() { «a(); b()¦⏎a()⏎b()⏎» }
        "#,
    );
    reported.retain(|(_, is_change)| *is_change);
    assert_eq!(reported, []);
}

#[test]
fn a_file_that_becomes_too_large_is_not_compared() {
    let repository = Sandbox::repository(&[("a.py", "def f(): pass\n"), ("sdl.toml", "max_file_bytes = 30")]);
    repository.write("a.py", "def f(): pass\n# This makes it too large.\n");
    let report = repository.sdl("delta HEAD");
    assert!(report.contains("a.py (not compared: oversized)") && !report.contains("function f"), "{report}");
}
