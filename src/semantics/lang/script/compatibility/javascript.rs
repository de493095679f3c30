//! Judges a change to a JavaScript declaration, by what fails when old code runs.
//!
//! Invariant: a function takes any arguments, so that only a parameter in another position, or one that is taken
//! apart, can fail a call.

use super::functions::parameters;
use super::signatures::{is_async, is_called};
use super::{CLASSES, compare_static};
use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::{Breaks, Changed, Compatibility, arguments, signature, type_header};

pub const JAVASCRIPT: Compatibility = Compatibility { changed, ..Compatibility::DEFAULT };

fn changed(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, head, .. } = *change;
    if old.kind == Kind::Class && new.kind == Kind::Class {
        return CLASSES.changed(change, breaks);
    }
    compare_static(change, breaks);
    if !is_called(old) || !is_called(new) {
        return Ok(());
    }
    compare_async(change, breaks)?;

    for (position, param) in new.params.iter().enumerate() {
        let is_taken_apart = param.name.starts_with(['{', '[']) && signature::is_required(param);
        match old.params.get(position) {
            None if is_taken_apart && old.params.iter().all(signature::is_by_position) => {
                breaks.add(ApiRule::ParameterAdded, format!("new required parameter {}", param.name));
            }
            Some(before) if is_taken_apart && before.default.is_some() => {
                breaks.add(ApiRule::ParameterNowRequired, format!("parameter {} is now required", before.name));
            }
            _ => {}
        }
    }
    // A function that looks at what it was given may still take the old order.
    let code = type_header::source_of(new, head)?.unwrap_or_default();
    if !code.contains("typeof ") && !code.contains("arguments") {
        let (before, after) = (parameters(old), parameters(new));
        let mut outcome = arguments::compare(&before, &after);
        let is_named = |name: &str| !name.starts_with(|first: char| first.is_ascii_digit());
        outcome.breaks.retain(|(name, found)| found.rule == ApiRule::ParameterMoved && is_named(name));
        outcome.report(breaks);
    }
    Ok(())
}

/// Reports that `async` came or went, unless the version without it may give a promise too.
pub fn compare_async(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, base, head } = *change;
    if is_async(old) == is_async(new) {
        return Ok(());
    }
    let (old_code, new_code) = (
        type_header::source_of(old, base)?.unwrap_or_default(),
        type_header::source_of(new, head)?.unwrap_or_default(),
    );
    let (plain_code, async_code) = if is_async(new) { (old_code, new_code) } else { (new_code, old_code) };
    let declares_promise =
        [old, new].iter().all(|side| side.returns.as_ref().is_some_and(|result| result.starts_with("Promise")));
    let makes_promise =
        declares_promise || ["Promise", ".then(", ".catch("].iter().any(|mark| plain_code.contains(mark));
    let mut results = plain_code.split("return ").skip(1).chain(plain_code.split("=> ").skip(1));
    let passes_promise_on = results.any(|result| {
        let is_in_path = |letter: char| letter.is_alphanumeric() || "_$.#".contains(letter);
        let (callee, rest) = result.split_at(result.find(|letter| !is_in_path(letter)).unwrap_or(result.len()));
        // What an asynchronous function only returned is seldom a plain value.
        let is_awaited = async_code.contains(&format!("await {callee}(")) || !is_async(new);
        !callee.is_empty() && rest.starts_with('(') && is_awaited
    });
    if !makes_promise && !passes_promise_on {
        breaks.add(ApiRule::AsyncChanged, if is_async(new) { "now async" } else { "no longer async" });
    }
    Ok(())
}
