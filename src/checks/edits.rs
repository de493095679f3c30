//! Tables of one-line edits, and what a delta must say of each.

use serde_json::Value;

use super::case::Files;
use super::workspace::Workspace;

const NONE: [&str; 0] = [];

/// Each line of a table is an extension and the text of a file, in which `«old¦new»` is the edit and `⏎` ends a line.
/// Gives the lines for which `holds` says no, when it is shown the changes and the broken references in that file.
fn failing(table: &str, holds: impl Fn(&[&Value], &[&Value]) -> bool) -> Vec<&str> {
    let mut before = Files::new();
    let mut after = Files::new();
    let mut edits = Vec::new();
    for (number, line) in table.lines().map(str::trim).filter(|line| !line.is_empty()).enumerate() {
        let (extension, text) = line.split_once(' ').unwrap();
        let path = format!("p{number}/a.{extension}");
        let text = text.replace('⏎', "\n");
        let parts: Vec<&str> = text.split(['«', '¦', '»']).collect();
        let [start, old, new, end] = parts[..] else { panic!("`{line}` has no single edit") };
        before.insert(path.clone(), [start, old, end].concat());
        after.insert(path.clone(), [start, new, end].concat());
        edits.push((path, line));
    }

    let pack = serde_json::to_value(Workspace::new().delta(&before, &after)).unwrap();
    let in_file = |list: &str, path: &str| -> Vec<&Value> {
        pack[list].as_array().unwrap().iter().filter(|item| item["file"] == path).collect()
    };
    edits.retain(|(path, _)| !holds(&in_file("changes", path), &in_file("brokenReferences", path)));
    edits.into_iter().map(|(_, line)| line).collect()
}

#[test]
fn small_edits_with_meaning_are_changes() {
    let missed = failing(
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
        |changes, _| !changes.is_empty(),
    );
    assert_eq!(missed, NONE);
}

#[test]
fn what_formatters_do_is_no_change() {
    let reported = failing(
        r#"
        py def f(): return «x, 1¦(x, 1)»
        py def f():⏎  for «(a, b)¦a, b» in c: pass
        py def f(): return «0XFF¦0xff»
        py def f():⏎  a: «list[int] | None¦(list[int,] | None)»
        py def f(): «a¦(a)» = b
        py def f(): return «u'a'¦"a"»
        py «import a⏎import b¦import b⏎import a»
        ts type A = «¦⏎  | »"a" | "b"
        js const a = { «"b"¦b»: 1 }
        js const a = [1, 2«¦,»]
        rs fn f() { g(|| «match a { _ => 1 }¦{ match a { _ => 1 } }») }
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
        |changes, _| changes.is_empty(),
    );
    assert_eq!(reported, NONE);
}

#[test]
fn these_edits_are_breaking() {
    let missed = failing(
        r#"
        py «def f(): pass¦»
        py def f(a«, b¦»): pass
        py def f(a«¦, b»): pass
        py def f(a«=1¦»): pass
        py def f(«a¦b»): pass
        py def f(a, «¦b=1, »c=2): pass
        py def f() -> «int¦str»: pass
        py «¦async »def f(): pass
        ts «export ¦»function f() {}
        ts export function f(a«?¦»: string) {}
        rs pub«¦(crate)» fn f() {}
        rs pub fn f()«¦ -> u8» {}
        go package a⏎func F(a «int¦string») {}
        java public class A { «public¦private» void f() {} }
        "#,
        |changes, _| changes.iter().any(|change| change["breaking"] == true),
    );
    assert_eq!(missed, NONE);
}

#[test]
fn these_edits_are_changes_but_not_breaking() {
    let reported = failing(
        r#"
        py «def _private(): pass¦»
        py def g(a«¦, b=1, *more, c=2»): pass
        py def g(a«¦=1»): pass
        py def g(a«¦: int»)  -> None: pass
        py def g()«¦ -> int»: pass
        py class B:⏎  def m(self): pass⏎class C(B):⏎  x = 1«⏎  def m(self): return 1¦»
        ts export function f(a: string«¦, b?: number») {}
        ts export function f(a: string«¦ | number») {}
        ts export function f(«a¦b»: string) {}
        rs pub fn f(«a¦_a»: u8) {}
        rs «¦pub »fn f() {}
        go package a⏎func f(«¦a int») {}
        "#,
        |changes, _| !changes.is_empty() && changes.iter().all(|change| change["breaking"] == false),
    );
    assert_eq!(reported, NONE);
}

#[test]
fn these_edits_break_one_reference() {
    let missed = failing(
        r#"
        py «def a1(): return 1¦»⏎def g(): a1()
        py def a2(«¦x»): pass⏎def g(): a2()
        py def a3(«x=1¦»): pass⏎def g(): a3(x=2)
        py class A:⏎  def __init__(self«¦, x»): pass⏎A()
        py class B:⏎  def m(self«¦, x»): pass⏎def g(b): B.m(b)
        py class C(dict):⏎  def «old¦new»(self): pass⏎C().old()
        ts class D { «m() {}¦» }⏎function g(d: D) { d.m() }
        ts «interface E { a: 1 }¦»⏎function g(e: E) {}
        rs struct F;⏎impl F { fn m(&self«, n: u8¦») {} }⏎fn g(f: Box<F>) { f.m(1) }
        go package a⏎func «old¦fresh»() {}⏎func g() { old() }
        java class G { void f() {} «void f(int a) {}¦» void g() { f(1); } }
        c int h(int a«¦, int b») { return a; }⏎int g(void) { return h(1); }
        kt class H {⏎«fun m() {}¦»⏎fun g() = m()⏎}
        rb class I⏎«def m; end¦»⏎def g; m; end⏎end
        "#,
        |_, broken| broken.len() == 1,
    );
    assert_eq!(missed, NONE);
}

#[test]
fn these_edits_break_no_reference() {
    let reported = failing(
        r#"
        py «def b1(): pass¦from outside import b1»⏎def g(): b1()
        py «def b2(): pass¦from outside import *»⏎def g(): b2()
        py «def next(items): pass¦»⏎def g(): next([])
        py def b3(«¦x=1»): pass⏎def g(): b3()
        py def b4(«¦x»): pass⏎def g(more): b4(*more)
        py «¦@inject⏎»def b5(x): pass⏎def g(): b5()
        py class A(outside.Base):⏎  x = 1«⏎  def get(self): pass¦»⏎A().get()
        py class B:⏎  «def m(self): pass¦def __getattr__(self, name): return self.inner(name)»⏎B().m()
        py class C:⏎  x = 1«⏎  def pop(self): pass¦»⏎def g(unknown): unknown.pop(), [].pop()
        js function c1(«¦x») {}⏎c1()
        go package a⏎«func min(a, b int) int { return a }¦»⏎func g() { min(1, 2) }
        rs «struct D;⏎impl Clone for D { fn clone(&self) -> D { D } }¦#[derive(Clone)]⏎struct D;»⏎fn g(d: D) { d.clone(); }
        "#,
        |changes, broken| !changes.is_empty() && broken.is_empty(),
    );
    assert_eq!(reported, NONE);
}
