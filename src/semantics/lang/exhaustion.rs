//! Holds what the readers share to tell which values can still reach a match, in languages whose tests narrow a value.
//!
//! Invariant: each search is bounded, so a function with thousands of matches costs no more than linear time.

use std::iter;

use crate::semantics::extract::Node;

/// A function of more bytes than this is not searched for the tests that narrow a value.
pub const MAX_SEARCHED_BYTES: usize = 64 << 10;

/// Only so many statements before a match are looked at.
const MAX_EARLIER_STATEMENTS: usize = 64;

/// Whether an `if` before or around `node` has `subject` in its condition.
pub fn follows_test_of(node: Node, subject: &str) -> bool {
    let around = node.and_ancestors().take_while(|inner| !inner.kind().ends_with("function_body"));
    let mut earlier = around.flat_map(|inner| iter::once(inner).chain(inner.preceding().take(MAX_EARLIER_STATEMENTS)));
    earlier.any(|statement| statement.kind().starts_with("if_") && statement.text_of("condition").contains(subject))
}
