//! Tests the stored form of facts on what a real language extracts.

use crate::semantics::facts::{ExprId, Facts};
use crate::semantics::lang;

#[test]
fn facts_come_back_as_they_were() {
    let code =
        "import os\nclass A(os.B):\n  x = 1\n  def f(self, y=2):\n    return g(self.x, y)\ndef g(a, b):\n  A().f()\n";
    let mut facts = lang::named("python").unwrap().extract(code).unwrap().facts;
    let original = facts.clone();
    assert_eq!(Facts::unpack(&facts.pack()).as_ref(), Some(&original));
    assert_eq!(facts, original);

    // Facts with an id that is out of range are refused.
    facts.references[0].expr = ExprId(facts.exprs.len() as u32);
    assert_eq!(Facts::unpack(&facts.pack()), None);
}
