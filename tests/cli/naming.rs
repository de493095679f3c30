//! The ways of naming a symbol, and what is said when one finds nothing.

use crate::sandbox::Sandbox;

const APP: &str = "class Base:\n    def route(self): pass\n\nclass App(Base):\n    def run(self):\n        pass\n";

#[test]
fn a_symbol_is_found_as_people_and_tools_write_it() {
    let sandbox = Sandbox::folder(&[
        ("src/web/app.py", APP),
        ("tests/test_app.py", "def test_run():\n    class App: pass\n"),
        ("context.go", "package gin\ntype Context struct{}\nfunc (c *Context) Next() {}\n"),
        ("Text.java", "class Text { void pad(int a) {} void pad(int a, String b) {} }"),
        ("notes.toml", ""),
    ]);
    sandbox.sdl("build");
    for (written, id) in [
        ("App", "src/web/app.py:App"),
        ("App.route", "src/web/app.py:Base.route"),
        ("web.App.run", "src/web/app.py:App.run"),
        ("run()", "src/web/app.py:App.run"),
        ("src/web/app.py:6", "src/web/app.py:App.run"),
        ("/home/me/work/src/web/app.py:6:9", "src/web/app.py:App.run"),
        ("C:\\work\\src\\web\\app.py", "src/web/app.py:"),
        ("app.py", "src/web/app.py:"),
        ("tests/test_app.py::test_run[fast]", "tests/test_app.py:test_run"),
        ("gin.(*Context).Next", "context.go:Context.Next"),
        ("Text.pad(int, String)", "Text.java:Text.pad(int,String)"),
    ] {
        assert_eq!(sandbox.card(written)["symbolId"], id, "{written}");
    }
    sandbox.refuses("card App.rout", &["did you mean src/web/app.py:Base.route?", "`sdl search`"]);
    sandbox.refuses("card Other.run", &["no symbol"]);
    sandbox.refuses("card java.awt.Text", &["no symbol"]);
    sandbox.refuses("card notes.toml", &["no language that sdl parses"]);
}

#[test]
fn a_field_is_found_by_its_name_and_leads_to_its_class() {
    let sandbox = Sandbox::folder(&[("app.py", "class App:\n    secret_key = None\ndef make_secret_key(): pass\n")]);
    sandbox.sdl("build");
    assert!(sandbox.sdl("search secret_key").starts_with("app.py:App.secret_key field L2\napp.py:make_secret_key"));
    let types = sandbox.call_text("symbol.search", serde_json::json!({"query": "secret_key", "kinds": ["class"]}));
    assert!(types.starts_with("app.py:App class L1 has this field"), "{types}");
}
