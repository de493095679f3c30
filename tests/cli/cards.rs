//! Search and cards, through `sdl call`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

fn built(files: &[(&str, &str)]) -> Sandbox {
    let folder = Sandbox::folder(files);
    folder.sdl("build");
    folder
}

/// `name:type=default/kind` for each parameter, then the result.
fn shape(card: &Value) -> String {
    let part = |mark: &str, value: &Value| value.as_str().map_or(String::new(), |text| format!("{mark}{text}"));
    let param = |p: &Value| {
        [part("", &p["name"]), part(":", &p["type"]), part("=", &p["default"]), part("/", &p["kind"])].concat()
    };
    let params: Vec<String> = card["signature"]["params"].as_array().unwrap().iter().map(param).collect();
    params.join(" ").replace("/positional", "") + &part(" -> ", &card["signature"]["returns"])
}

#[test]
fn every_language_gives_a_structured_signature_and_a_summary() {
    let files = [
        (
            "a.py",
            "def f[T](a: T, *rest, b=2, **more) -> int:\n    '''Does it. Really.'''\n",
            "a:T rest/variadic b=2/keyword-only more/keyword-variadic -> int",
        ),
        (
            "a.ts",
            "/** Does it. */\nexport function f<T>(a: T, b = 2, c?: string, ...d: T[]): void {}\n",
            "a:T b=2 c:string/optional d:T[]/variadic -> void",
        ),
        ("a.js", "/** Does it. */\nexport const f = (a, b = 2) => a\n", "a b=2"),
        ("a.rs", "/// Does it.\n#[inline]\npub fn f<T: Copy>(a: &T) -> Option<T> { None }\n", "a:&T -> Option<T>"),
        (
            "a.go",
            "package a\n\n// Does it.\nfunc F[T any](a, b T, c ...int) error { return nil }\n",
            "a:T b:T c:int/variadic -> error",
        ),
        (
            "A.java",
            "class A {\n  /** Does it. */\n  public <T> int f(T a, String... b) { return 0; }\n}\n",
            "a:T b:String/variadic -> int",
        ),
        (
            "a.c",
            "/* Does it. */\nchar *f(const char *a, ...) { return 0; }\n",
            "a:const char * :.../variadic -> char *",
        ),
    ];
    for (path, text, expected) in files {
        let card = built(&[(path, text)]).card("f");
        assert_eq!(
            (shape(&card).as_str(), &card["summary"], &card["visibility"]),
            (expected, &json!("Does it."), &json!("public")),
            "{path}"
        );
        assert_eq!(card["signature"]["generics"].as_array().unwrap().len(), usize::from(text.contains("T")), "{path}");
    }
}

#[test]
fn overload_signatures_are_part_of_their_implementation() {
    let card = built(&[(
        "a.ts",
        "function f(a: string): string;\nfunction f(a: number): number;\nfunction f(a) { return a }\n",
    )])
    .card("f");
    assert_eq!(
        card["signature"]["overloads"],
        json!(["function f(a: string): string", "function f(a: number): number"])
    );
    assert_eq!((&card["range"]["startLine"], &card["range"]["endLine"]), (&json!(1), &json!(3)));
}

#[test]
fn a_symbol_answers_to_its_id_and_to_shorter_names() {
    let folder = built(&[("src/A.java", "class A { A() {} void run(int n) {} }\n")]);
    for name in ["src/A.java:A.run(int)", "src/A.java:A.run", "src/A.java::run", "A.java:run", "A.run", "A::run", "run"]
    {
        assert_eq!(folder.card(name)["symbolId"], "src/A.java:A.run(int)", "{name}");
    }
    assert_eq!(folder.card("A")["kind"], "class");
    assert_eq!(folder.card("src/A.java")["members"]["items"], json!(["src/A.java:A"]));
}

#[test]
fn the_etag_changes_exactly_when_the_card_does() {
    let folder = built(&[("a.py", "def f(): pass\n")]);
    let ask = json!({"repoId": "any", "symbol_id": "f", "ifNoneMatch": folder.card("f")["etag"]});
    folder.write("b.py", "def unrelated(): pass\n");
    folder.sdl("build");
    assert_eq!(folder.call("sdl.symbol.getCard", ask.clone())["notModified"], true);
    folder.write("b.py", "import a\ndef caller(): a.f()\n");
    folder.sdl("build");
    assert_eq!(folder.call("sdl_symbol_getCard", ask)["card"]["callers"]["items"], json!(["b.py:caller"]));
}

#[test]
fn a_call_on_an_unknown_value_is_a_candidate_and_is_mentioned() {
    let folder = built(&[("a.py", "class A:\n    def save(self): pass\ndef f(x): x.save()\n")]);
    assert!(folder.dump("calls").is_empty());
    assert!(folder.call_text("symbol.getCard", json!({"symbolId": "save"})).contains("1 more by name"));
    let card = folder.call("symbol.getCard", json!({"symbolId": "save", "minCallConfidence": 0.2}));
    assert_eq!(card["card"]["callers"]["items"], json!(["a.py:f"]));
}

#[test]
fn search_ranks_exact_names_first_and_tests_last() {
    let folder = built(&[
        ("tests/test_a.py", "def parse(): pass\ndef parse_case(): pass\n"),
        ("url.py", "def reparse(): pass\ndef parse_url(): pass\nclass Url:\n    def parse(self): pass\n"),
    ]);
    let found = |arguments| column(&folder.call("symbol.search", arguments)["results"], "symbolId").join(" ");
    let ranked = "url.py:Url.parse tests/test_a.py:parse url.py:parse_url url.py:reparse tests/test_a.py:parse_case";
    assert_eq!(found(json!({"query": "parse"})), ranked);
    assert_eq!(found(json!({"query": "parse", "kinds": ["method"]})), "url.py:Url.parse");
    for query in ["urlParse", "p*_u?l", "prase_url"] {
        assert_eq!(found(json!({"pattern": query})), "url.py:parse_url", "{query}");
    }
}

#[test]
fn long_replies_are_paged_without_loss() {
    let name = |n: usize| format!("{}_{n}", "long_name".repeat(12));
    let folder = built(&[("a.py", &(0..100).map(|n| format!("def {}(): pass\n", name(n))).collect::<String>())]);
    let names: Vec<String> = (0..100).map(name).collect();
    for (tool, mut arguments, list) in [
        ("symbol.search", json!({"query": "long", "limit": 1000}), "results"),
        ("symbol.getCards", json!({"symbolIds": names}), "cards"),
    ] {
        let (mut seen, mut pages) = (Vec::new(), 0);
        while pages == 0 || !arguments["cursor"].is_null() {
            assert!(folder.call_text(tool, arguments.clone()).len() <= 8000);
            let page = folder.call(tool, arguments.clone());
            seen.extend(column(&page[list], "name").into_iter().map(str::to_owned));
            (arguments["cursor"], pages) = (page["cursor"].clone(), pages + 1);
        }
        assert!(pages > 1);
        assert_eq!(seen, names);
    }
}

#[test]
fn a_name_works_as_a_card_lists_it() {
    let sandbox = Sandbox::folder(&[
        ("src/main/java/org/shop/Till.java", "package org.shop; class Till { void sum() { Price.of(1); } }"),
        (
            "src/main/java/org/shop/Price.java",
            "package org.shop; class Price { static void of(int a) {} static void of(String a) {} }",
        ),
    ]);
    sandbox.sdl("build");
    assert!(sandbox.sdl("card sum").contains("\ncalls: Price.java:Price.of(int)\n"));
    for name in ["Price.java:Price.of(int)", "Price.of(int)"] {
        assert_eq!(sandbox.card(name)["symbolId"], "src/main/java/org/shop/Price.java:Price.of(int)");
    }
}

#[test]
fn a_secret_default_is_in_no_field() {
    let sandbox = Sandbox::folder(&[("a.py", "def connect(password='correct-horse', user='postgres'): pass")]);
    sandbox.sdl("build");
    let card = sandbox.card("connect").to_string();
    assert!(!card.contains("correct-horse") && card.contains("postgres"), "{card}");
}

#[test]
fn a_decorator_without_brackets_is_a_use_and_one_with_them_a_call() {
    let source = "def wrap(f): pass\n@wrap\ndef bare(): pass\n@wrap(1)\ndef called(): pass\n";
    let sandbox = Sandbox::folder(&[("a.py", source)]);
    sandbox.sdl("build");
    assert!(sandbox.sdl("card wrap").contains("callers: called L4\nused by: bare\n"));
}
