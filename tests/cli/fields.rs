//! Fields and variants are symbols, but do not crowd functions and types out of any answer.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

const CART: &str = "\
class Coupon:
    code: str
    rate: float

class Cart:
    coupon: Coupon
    def __init__(self):
        self.total = start()
    def add(self):
        self.total = self.total + 1

def start(): return 0
def total(cart: Cart): return cart.total
";

fn shop() -> Sandbox {
    let repository = Sandbox::repository(&[
        ("cart.py", CART),
        ("pay.py", "from cart import Cart\n\ndef pay(): return Cart()\n"),
        ("test_pay.py", "from pay import pay\n\ndef test_pay(): pay()\n"),
    ]);
    repository.index("");
    repository
}

fn delta_to(text: &str) -> Value {
    let repository = shop();
    repository.write("cart.py", text);
    repository.json("delta main --format json")
}

#[test]
fn names_lines_and_searches_mean_code_before_fields() {
    let repository = shop();
    let meanings = [
        ("total", "cart.py:total"),
        ("Cart.total", "cart.py:Cart.total"),
        ("rate", "cart.py:Coupon.rate"),
        ("cart.py:3", "cart.py:Coupon.rate"),
        ("cart.py:8", "cart.py:Cart.__init__"),
    ];
    for (name, id) in meanings {
        assert_eq!(repository.card(name)["symbolId"], id);
    }
    let found =
        |arguments: Value| column(&repository.call("symbol.search", arguments)["results"], "symbolId").join(" ");
    assert_eq!(found(json!({"query": "coupon"})), "cart.py:Coupon cart.py:Cart.coupon");
    assert_eq!(found(json!({"query": "total", "kinds": ["field"]})), "cart.py:Cart.total");

    let skeleton = repository.call_text("code.getSkeleton", json!({"symbolId": "Coupon"}));
    assert_eq!(skeleton.matches("rate").count(), 1, "{skeleton}");
    assert!(!repository.call_text("find_dead_code", json!({})).contains("rate"));
}

#[test]
fn a_field_that_is_read_and_written_has_one_relationship() {
    let query = "MATCH (:Method {name: 'add'})-[r:USAGE]->(f:Field) RETURN count(r), f.in_degree";
    assert_eq!(shop().call("query_graph", json!({"query": query}))["rows"], json!([[1, 3]]));
}

#[test]
fn a_slice_goes_from_a_type_to_the_types_of_its_fields() {
    let slice = shop().call_text("slice.build", json!({"entrySymbols": ["Cart"]}));
    assert!(slice.contains("class Coupon"), "{slice}");
}

#[test]
fn a_changed_field_reaches_the_users_of_its_type_and_of_the_types_that_hold_it() {
    for (edited, field) in [("    rate: int\n", "rate"), ("    rate: float\n    note: str\n", "note")] {
        let pack = delta_to(&CART.replace("    rate: float\n", edited));
        assert_eq!(column(&pack["changes"], "symbol"), [format!("cart.py:Coupon.{field}")]);
        assert!(column(&pack["blastRadius"], "symbol").contains(&"pay.py:pay"), "{pack}");
        assert_eq!(pack["testFiles"], json!(["test_pay.py"]));
    }
}

#[test]
fn the_fields_of_a_new_type_are_folded_into_it() {
    let repository = shop();
    repository.write("cart.py", format!("{CART}class Till:\n    cash: int\n    open: bool\n"));
    let report = repository.sdl("delta main");
    assert!(report.contains("1 symbol changed: 1 added") && !report.contains("cash"), "{report}");
}
