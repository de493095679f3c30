//! Checks that code is complete: that it gives every field, covers every variant, implements every member and handles
//! every exception.
//!
//! | Job | Files |
//! |---|---|
//! | What a type declares | `members` |
//! | Fields of classes, and of structural types | `fields`, `literals` |
//! | Variants and unions | `variants`, `unions` |
//! | Implementations and overrides | `implementations`, `overrides`, `signatures` |
//! | Checked exceptions | `exceptions` |
//! | What a structural type comes to | `written` |
//!
//! Invariant: only a declaration with details can require anything, and any declaration can supply it.

mod exceptions;
mod fields;
mod implementations;
mod literals;
mod members;
mod overrides;
mod signatures;
mod unions;
mod variants;
mod written;

use super::Checker;
use crate::semantics::facts::{Demand, Shape};
pub(super) use members::Outlines;

/// A reason names no more members than this.
const MAX_LISTED: usize = 4;

impl<'p> Checker<'p> {
    /// Each check gives `None` as soon as it finds that it has nothing to say.
    pub(super) fn check_shape(&mut self, demand: &'p Demand, shape: &'p Shape) -> Option<()> {
        match shape {
            Shape::Gives { class, names } => self.check_named_fields(demand, *class, names),
            Shape::HasKeys { dictionary, names } => self.check_keys(demand, *dictionary, names),
            Shape::Lists { class, count } => self.check_listed_fields(demand, *class, *count),
            Shape::Makes { call } => self.check_construction(demand, *call),
            Shape::Literal { literal, wanted } => self.check_literal(demand, literal, *wanted),
            Shape::Instance { class, wanted } => self.check_instance(demand, *class, *wanted),
            Shape::Takes { from, key } => self.check_taken_key(demand, *from, key),
            Shape::Covers { subject, arms, is_certain } => self.check_match(demand, *subject, arms, *is_certain),
            Shape::Exhausts { subject, cases, sink, is_certain } => {
                self.check_union(demand, *subject, cases, *sink, *is_certain)
            }
            Shape::Implements(conformance) => self.check_implementation(demand, *conformance),
            Shape::Extends => self.check_bases(demand),
            Shape::Overrides(conformance) => self.check_override(demand, *conformance),
            Shape::Lambda { wanted, params } => self.check_lambda(demand, *wanted, *params),
            Shape::Handles { call, handled, is_certain } => self.check_handled(demand, *call, handled, *is_certain),
            Shape::Catches { caught, calls } => self.check_caught(demand, *caught, calls),
            Shape::CannotFail { call } => self.check_cannot_fail(demand, *call),
        }
    }
}

/// Names as a reason lists them: `a, b, c, d and 2 more`.
fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let mut names: Vec<&str> = names.into_iter().collect();
    names.dedup();
    let shown = names[..names.len().min(MAX_LISTED)].join(", ");
    if names.len() > MAX_LISTED { format!("{shown} and {} more", names.len() - MAX_LISTED) } else { shown }
}
