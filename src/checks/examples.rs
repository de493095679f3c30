//! One inline case for each stage, to copy from, and the proof that [`check`] can fail.

use super::case::Case;
use super::{check, verdict};

#[test]
fn extraction_tells_overloads_apart_by_their_parameter_types() {
    check(
        "
-- expect --
class Till.java:Till
method Till.java:Till.add(int)
method Till.java:Till.add(String,int)
summary Till.java:Till.add(int) = Adds a price in cents.
-- Till.java --
class Till {
    /** Adds a price in cents. */
    void add(int cents) {}
    void add(String code, int count) {}
}
",
    );
}

#[test]
fn linking_follows_an_alias_to_the_original() {
    check(
        "
-- expect --
call cart.py:total -> tax.py:rate
no-call cart.py:total -> tax.py:vat
-- tax.py --
def rate(): ...
def vat(): ...
-- cart.py --
from tax import rate as vat
def total(): return vat()
",
    );
}

#[test]
fn a_delta_finds_the_call_that_a_new_parameter_breaks() {
    check(
        "
-- expect --
delete old.py
removed old.py:unused
modified tax.py:rate
breaking tax.py:rate
broken test_tax.py:3
run test_tax.py
risk high
no-clean
-- before/old.py --
def unused(): return 'never called'
-- before/tax.py --
def rate(): return 0.2
-- before/test_tax.py --
from tax import rate
def test_rate():
    assert rate() > 0
-- after/tax.py --
def rate(country): return 0.2
",
    );
}

#[test]
fn a_false_or_misspelled_expectation_fails() {
    let verdict_on =
        |expectation: &str| verdict(&Case::parse(&format!("-- expect --\n{expectation}\n-- a.py --\ndef f(): pass")));
    assert_eq!(verdict_on("function a.py:f"), Ok(()));
    for expectation in ["function a.py:g", "no-function a.py:f", "no-funtcion a.py:f"] {
        assert!(verdict_on(expectation).unwrap_err().starts_with(&format!("unmet:\n  {expectation}\n")));
    }
}
