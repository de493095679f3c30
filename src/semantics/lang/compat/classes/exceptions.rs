//! Compares the checked exceptions of a function.
//!
//! Invariant: an exception counts only if its ancestry is known up to the root, since one from a dependency may be
//! unchecked.

use super::Pair;
use crate::base::error::Result;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::Breaks;
use crate::semantics::lang::compat::subtyping::{Fit, Subtyping};
use crate::semantics::lang::compat::types::Type;

pub fn compare(pair: Pair, types: &Subtyping, breaks: &mut Breaks) -> Result<()> {
    let Pair { old, new, .. } = pair;
    if old.throws == new.throws || !pair.is_complete() {
        return Ok(());
    }
    for thrown in &new.throws {
        let is_handled = Fit::any(old.throws.iter().map(|handled| types.gives(handled, thrown)))? == Fit::Yes;
        if !is_handled && is_checked(pair, |root| types.gives(root, thrown))? {
            breaks.add(ApiRule::ExceptionsChanged, format!("now throws {}", thrown.simple_name()));
        }
    }
    // It is an error to catch a checked exception that nothing throws, unless it is one of the roots.
    for caught in no_longer_allowed(pair, types)? {
        let is_root = pair.rules().checked_exceptions.contains(&caught.simple_name());
        if !is_root && Fit::any(new.throws.iter().map(|thrown| types.gives(caught, thrown)))? == Fit::No {
            breaks.add(ApiRule::ExceptionsChanged, format!("no longer throws {}", caught.simple_name()));
        }
    }
    Ok(())
}

/// Whether an override that throws all that the old function did now throws too much.
pub fn are_fewer(pair: Pair, types: &Subtyping) -> Result<bool> {
    Ok(pair.is_complete() && !no_longer_allowed(pair, types)?.is_empty())
}

/// The old checked exceptions that are subtypes of none of the new ones.
fn no_longer_allowed<'p>(pair: Pair<'p>, types: &Subtyping) -> Result<Vec<&'p Type>> {
    let mut lost = Vec::new();
    for old in &pair.old.throws {
        let is_allowed = Fit::any(pair.new.throws.iter().map(|new| types.takes(old, new)))? == Fit::Yes;
        if !is_allowed && is_checked(pair, |root| types.takes(old, root))? {
            lost.push(old);
        }
    }
    Ok(lost)
}

/// `fits` tells how the exception fits a type of the library.
fn is_checked(pair: Pair, fits: impl Fn(&Type) -> Result<Fit>) -> Result<bool> {
    let is_below = |roots: &[&str]| -> Result<bool> {
        Ok(Fit::any(roots.iter().map(|root| fits(&Type::named(root, Vec::new()))))? == Fit::Yes)
    };
    Ok(is_below(pair.rules().checked_exceptions)? && !is_below(pair.rules().unchecked_exceptions)?)
}
