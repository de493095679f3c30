//! Which language a file is in, and the tools on files outside the deep tier.

use serde_json::json;

use crate::sandbox::Sandbox;

fn built(files: &[(&str, &str)]) -> Sandbox {
    let folder = Sandbox::folder(files);
    folder.sdl("build");
    folder
}

fn lines_of(folder: &Sandbox, id: &str) -> [String; 2] {
    let row = folder.dump("symbols").into_iter().find(|row| row[0] == id).unwrap();
    [row[4].clone(), row[5].clone()]
}

#[test]
fn embedded_code_has_the_lines_of_its_file() {
    let component =
        "<template>\n<p>é</p>\n</template>\n<script>\nfunction pay(n) {\n  if (n) {\n    n--\n  }\n}\n</script>\n";
    let notebook = "{\"cells\": [{\n\"cell_type\": \"code\",\n\"source\": [\n\"def ring(n):\\n\",\n\"    if n == \\\"a\\\":\\n\",\n\"        n = 1\"\n]}]}\n";
    let folder = built(&[("Cart.vue", component), ("till.ipynb", notebook)]);
    assert_eq!(lines_of(&folder, "Cart.vue:pay"), ["5", "9"]);
    assert_eq!(lines_of(&folder, "till.ipynb:ring"), ["4", "6"]);
    for (name, kept, dropped) in [("pay", "if (n) {", "n--"), ("ring", "if n == \"a\":", "n = 1")] {
        let skeleton = folder.call_text("code.getSkeleton", json!({"symbolId": name}));
        assert!(skeleton.contains(kept) && !skeleton.contains(dropped), "{skeleton}");
        let uses = folder.call_text("code.getHotPath", json!({"symbolId": name, "identifiersToFind": ["n"]}));
        assert!(uses.contains(dropped), "{uses}");
    }
}

#[test]
fn an_edit_of_a_template_changes_the_top_level() {
    let repository =
        Sandbox::repository(&[("Cart.vue", "<template>a</template>\n<script>function pay() {}</script>\n")]);
    repository.commit(&[("Cart.vue", "<template>b</template>\n<script>function pay() {}</script>\n")]);
    let pack = repository.json("delta HEAD~1 HEAD --format json");
    assert_eq!(crate::sandbox::column(&pack["changes"], "symbol"), ["Cart.vue:"]);
}

#[test]
fn the_listing_says_what_each_tier_means() {
    let listing = Sandbox::folder(&[]).sdl("languages");
    assert!(
        ["deep: symbols", "embedded: components", "basic: symbols", ".ipynb"].iter().all(|part| listing.contains(part))
    );
}

#[cfg(feature = "all-languages")]
mod basic {
    use super::*;

    #[test]
    fn a_name_or_the_text_settles_the_language() {
        let files = [
            ("Dockerfile.dev", "FROM a\n", "dockerfile"),
            ("Dockerfile.md", "# Images\n", ""),
            ("Makefile.am", "all:\n", "make"),
            ("a.d", "a.o: a.c\n", ""),
            ("a.h", "@interface A\n@end\n", "objc"),
            ("a.m", "#import \"a.h\"\n", "objc"),
            ("a.pl", "use strict;\n", "perl"),
            ("a.v", "Definition one := 1.\n", ""),
            ("b.m", "x = 1;\n", "matlab"),
            ("b.pl", "a :- b.\n:- a.\n", "prolog"),
            ("b.v", "module b;\nendmodule\n", "verilog"),
        ];
        let folder = built(&files.map(|(path, text, _)| (path, text)));
        let found: Vec<String> = folder.dump("files").into_iter().map(|row| row[1].clone()).collect();
        assert_eq!(found, files.map(|(.., language)| language));
    }

    #[test]
    fn ids_work_without_a_dot_in_the_file_and_with_marks_in_the_name() {
        let folder = built(&[
            ("app/Makefile", "all: out/a.o\nout/a.o:\n\tcc a.c\n"),
            ("Till.m", "@implementation Till\n- (void)add:(int)a to:(int)b {}\n@end\n"),
            ("till.vim", "function! till#total()\nendfunction\n"),
        ]);
        for (name, id) in [
            ("app/Makefile:out/a.o", "app/Makefile:out/a.o"),
            ("Makefile:all", "app/Makefile:all"),
            ("Makefile:3", "app/Makefile:out/a.o"),
            ("Till.add:to:", "Till.m:Till.add:to"),
            ("till#total", "till.vim:till#total"),
        ] {
            assert_eq!(folder.card(name)["symbolId"], id);
        }
        let callers = folder.call_text("symbol.getCallers", json!({"symbolId": "app/Makefile:out/a.o"}));
        assert!(callers.contains("app/Makefile:all L1"), "{callers}");
    }

    #[test]
    fn rival_definitions_get_no_edge() {
        let (total, pay) = ("total <- function() 1\n", "pay <- function() total()\n");
        assert_eq!(built(&[("a.R", total), ("c.R", pay)]).dump("calls").len(), 1);
        assert_eq!(built(&[("a.R", total), ("b.R", total), ("c.R", pay)]).dump("calls").len(), 0);
    }

    #[test]
    fn a_delta_tells_body_from_signature_and_ignores_layout() {
        let repository =
            Sandbox::repository(&[("a.scm", "(define (a x) 1 2)\n(define (b x) 3)\n(define (c x) 4 5)\n")]);
        repository.commit(&[("a.scm", "(define (a x) 1 7)\n(define (b x y) 3)\n(define (c  x)\n  4 ; four\n  5)\n")]);
        let pack = repository.json("delta HEAD~1 HEAD --format json");
        let changes = pack["changes"].as_array().unwrap().iter();
        let mut changes: Vec<String> =
            changes.map(|change| format!("{} {}", change["symbol"], change["aspects"])).collect();
        changes.sort();
        assert_eq!(changes, [r#""a.scm:a" ["body"]"#, r#""a.scm:b" ["signature"]"#]);
    }

    #[test]
    fn a_script_that_holds_a_private_key_is_not_stored() {
        let script = format!("cat <<END\n-----BEGIN PRIVATE KEY-----\n{}\nEND\n", "A".repeat(64));
        assert_eq!(built(&[("deploy.sh", &script)]).dump("files")[0][2..4], ["skipped", "secret"]);
    }
}
