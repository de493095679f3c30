//! Compares two signatures of one symbol, and says how the new one can fail a user that the old one served.
//!
//! Invariant: types are compared as text without formatting, and nothing is resolved. The rules are those of the
//! language that the symbol had at base, since that is what its users were written for.

use super::changes::{Version, without_formatting};
use crate::base::kinds::{Param, ParamKind};
use crate::semantics::lang::{Api, AsyncMatters};

/// The reasons why the change of signature is breaking. There are none if every old use still works.
pub fn breaks(old: &Version, new: &Version) -> Vec<String> {
    let mut reasons = parameter_breaks(&old.card.params, &new.card.params, old.api);
    if has_another_type(old, new) {
        let reason = if old.symbol.kind.is_callable() { "another return type" } else { "another type" };
        reasons.push(reason.into());
    }
    if let Some(reason) = async_break(old, new) {
        reasons.push(reason.into());
    }
    reasons
}

pub fn is_required(param: &Param) -> bool {
    param.default.is_none() && matches!(param.kind, ParamKind::Positional | ParamKind::KeywordOnly)
}

/// Whether one argument without a label can fill the parameter.
pub fn is_by_position(param: &Param) -> bool {
    matches!(param.kind, ParamKind::Positional | ParamKind::Optional)
}

fn parameter_breaks(before: &[Param], after: &[Param], api: &Api) -> Vec<String> {
    let mut reasons = Vec::new();
    let mut kept_positions = Vec::new();
    for (old_position, old) in before.iter().enumerate() {
        let Some(new_position) = position_after(before, after, old_position, api) else {
            reasons.push(format!("parameter {} removed", old.name));
            continue;
        };
        kept_positions.push(new_position);
        let new = &after[new_position];
        if is_required(new) && !is_required(old) {
            reasons.push(format!("parameter {} is now required", old.name));
        } else if is_by_position(old) && (new_position > old_position || !is_by_position(new)) {
            reasons.push(format!("parameter {} has another position", old.name));
        } else if api.checks_parameter_types && takes_fewer_types(old, new) {
            reasons.push(format!("parameter {} has another type", old.name));
        }
    }
    for (position, new) in after.iter().enumerate() {
        if is_required(new) && !kept_positions.contains(&position) {
            reasons.push(format!("new required parameter {}", new.name));
        }
    }
    reasons
}

/// Where among `after` the parameter is that had `position` among `before`.
fn position_after(before: &[Param], after: &[Param], position: usize, api: &Api) -> Option<usize> {
    let old = &before[position];
    if old.name.is_empty() {
        return if position < after.len() { Some(position) } else { None };
    }
    if let Some(same_name) = after.iter().position(|new| new.name == old.name) {
        return Some(same_name);
    }
    if can_be_named(old, api) {
        return None;
    }
    // Where names do not matter, a parameter with a new name in an old place is the old one.
    let in_its_place = after.get(position)?;
    let has_new_name = before.iter().all(|other| other.name != in_its_place.name);
    if has_new_name { Some(position) } else { None }
}

fn can_be_named(param: &Param, api: &Api) -> bool {
    match param.kind {
        ParamKind::KeywordOnly => true,
        ParamKind::Positional => api.arguments_can_be_named,
        _ => false,
    }
}

/// Whether the new type lacks an alternative of the old one, as `A` does of `A | B`. Both types must be written.
fn takes_fewer_types(old: &Param, new: &Param) -> bool {
    let (Some(old_type), Some(new_type)) = (&old.annotation, &new.annotation) else { return false };
    let new_type = without_formatting(new_type);
    let is_still_taken = |alternative: &str| new_type.split('|').any(|taken| taken == alternative);
    !without_formatting(old_type).split('|').all(is_still_taken)
}

/// Whether the result of a function, or the value of a variable, has another type.
fn has_another_type(old: &Version, new: &Version) -> bool {
    match (&old.card.returns, &new.card.returns) {
        (Some(old_type), Some(new_type)) => without_formatting(old_type) != without_formatting(new_type),
        (None, None) => false,
        _ => old.api.unwritten_result_is_nothing && old.symbol.kind.is_callable(),
    }
}

fn async_break(old: &Version, new: &Version) -> Option<&'static str> {
    let matters = match old.api.async_matters {
        AsyncMatters::Always => true,
        AsyncMatters::WithoutResultType => old.card.returns.is_none(),
        AsyncMatters::Never => false,
    };
    let is_async = new.api.is_async(&new.card.signature);
    if !matters || is_async == old.api.is_async(&old.card.signature) {
        return None;
    }
    Some(if is_async { "now async" } else { "no longer async" })
}
