//! Compares two signatures of one symbol, and says how the new one can fail a user that the old one served.
//!
//! Invariant: a type that either side leaves unwritten is not compared, unless to write none means to return nothing.

use super::types::Type;
use super::{Breaks, Changed, Declared};
use crate::base::error::Result;
use crate::base::kinds::{Param, ParamKind};
use crate::base::rules::ApiRule;
use crate::semantics::lang::{Api, AsyncMatters};

/// Compares the parameters, the result, and whether the function is asynchronous.
pub fn compare(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, .. } = change;
    compare_parameters(&old.params, &new.params, old.api, breaks);
    if has_another_type(old, new) {
        if old.kind.is_callable() {
            breaks.add(ApiRule::ResultTypeChanged, "another return type");
        } else {
            breaks.add(ApiRule::TypeChanged, "another type");
        }
    }
    if let Some(reason) = async_break(old, new) {
        breaks.add(ApiRule::AsyncChanged, reason);
    }
    Ok(())
}

pub fn is_required(param: &Param) -> bool {
    param.default.is_none() && matches!(param.kind, ParamKind::Positional | ParamKind::KeywordOnly)
}

/// Whether one argument without a label can fill the parameter.
pub fn is_by_position(param: &Param) -> bool {
    matches!(param.kind, ParamKind::Positional | ParamKind::Optional)
}

fn compare_parameters(before: &[Param], after: &[Param], api: &Api, breaks: &mut Breaks) {
    let mut kept_positions = Vec::new();
    for (old_position, old) in before.iter().enumerate() {
        let Some(new_position) = position_after(before, after, old_position, api) else {
            breaks.add(ApiRule::ParameterRemoved, format!("parameter {} removed", old.name));
            continue;
        };
        kept_positions.push(new_position);
        let new = &after[new_position];
        if is_required(new) && !is_required(old) {
            breaks.add(ApiRule::ParameterNowRequired, format!("parameter {} is now required", old.name));
        } else if is_by_position(old) && (new_position > old_position || !is_by_position(new)) {
            breaks.add(ApiRule::ParameterMoved, format!("parameter {} has another position", old.name));
        } else if api.checks_parameter_types && takes_fewer_types(old, new) {
            breaks.add(ApiRule::ParameterTypeChanged, format!("parameter {} has another type", old.name));
        }
    }
    for (position, new) in after.iter().enumerate() {
        if is_required(new) && !kept_positions.contains(&position) {
            breaks.add(ApiRule::ParameterAdded, format!("new required parameter {}", new.name));
        }
    }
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
    let taken = Type::parse(new_type);
    !Type::parse(old_type).options().iter().all(|option| taken.options().contains(option))
}

/// Whether the result of a function, or the value of a variable, has another type.
fn has_another_type(old: &Declared, new: &Declared) -> bool {
    match (&old.returns, &new.returns) {
        (Some(old_type), Some(new_type)) => Type::parse(old_type) != Type::parse(new_type),
        (None, None) => false,
        _ => old.api.unwritten_result_is_nothing && old.kind.is_callable(),
    }
}

fn async_break(old: &Declared, new: &Declared) -> Option<&'static str> {
    let matters = match old.api.async_matters {
        AsyncMatters::Always => true,
        AsyncMatters::WithoutResultType => old.returns.is_none(),
        AsyncMatters::Never => false,
    };
    let is_async = new.api.is_async(&new.signature);
    if !matters || is_async == old.api.is_async(&old.signature) {
        return None;
    }
    Some(if is_async { "now async" } else { "no longer async" })
}
