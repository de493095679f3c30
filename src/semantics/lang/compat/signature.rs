//! Compares two signatures of one symbol, and says how the new one can fail a user that the old one served.
//!
//! Invariant: a type that either side leaves unwritten is not compared, unless to write none means to return nothing.

use super::subtyping::Subtyping;
use super::type_system::TypeSystem;
use super::{Breaks, Changed, Declared};
use crate::base::error::Result;
use crate::base::kinds::{Kind, Param, ParamKind};
use crate::base::rules::ApiRule;
use crate::semantics::lang::{Api, AsyncMatters};

/// Like [`compare_with`], for a language in which a type fits only itself and the unions that have it.
pub fn compare(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    compare_with(change, &TypeSystem::EXACT, breaks)
}

/// Compares the parameters, the result, and whether the function is asynchronous. Parameters may widen, and results
/// may narrow.
pub fn compare_with(change: &Changed, system: &'static TypeSystem, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, .. } = change;
    let types = Subtyping::new(change, system)?;
    compare_parameters(old, new, &types, breaks)?;
    if old.kind.is_callable() {
        compare_results(old, new, &types, breaks)?;
    } else if let (Some(old_type), Some(new_type)) = (&old.returns, &new.returns) {
        // Users may assign to a variable as well as read it.
        let is_assignable = old.kind == Kind::Constant || types.still_takes(old_type, new_type)?;
        if !is_assignable || !types.still_gives(old_type, new_type)? {
            breaks.add(ApiRule::TypeChanged, "another type");
        }
    }
    compare_async(old, new, breaks);
    Ok(())
}

pub fn is_required(param: &Param) -> bool {
    param.default.is_none() && matches!(param.kind, ParamKind::Positional | ParamKind::KeywordOnly)
}

/// Whether one argument without a label can fill the parameter.
pub fn is_by_position(param: &Param) -> bool {
    matches!(param.kind, ParamKind::Positional | ParamKind::Optional)
}

pub fn compare_parameters(old: &Declared, new: &Declared, types: &Subtyping, breaks: &mut Breaks) -> Result<()> {
    let (before, after, api) = (&old.params, &new.params, old.api);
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
        } else if api.checks_parameter_types && takes_fewer_types(old, new, types)? {
            breaks.add(ApiRule::ParameterTypeChanged, format!("parameter {} has another type", old.name));
        }
    }
    for (position, new) in after.iter().enumerate() {
        if is_required(new) && !kept_positions.contains(&position) {
            breaks.add(ApiRule::ParameterAdded, format!("new required parameter {}", new.name));
        }
    }
    Ok(())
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

fn takes_fewer_types(old: &Param, new: &Param, types: &Subtyping) -> Result<bool> {
    let (Some(old_type), Some(new_type)) = (&old.annotation, &new.annotation) else { return Ok(false) };
    Ok(!types.still_takes(old_type, new_type)?)
}

pub fn compare_results(old: &Declared, new: &Declared, types: &Subtyping, breaks: &mut Breaks) -> Result<()> {
    let is_nothing = |written: &str| types.system.no_result.contains(&written);
    let is_broken = match (&old.returns, &new.returns) {
        // No caller uses a result that there was not.
        (Some(old_type), _) if is_nothing(old_type) => false,
        (Some(old_type), Some(new_type)) => is_nothing(new_type) || !types.still_gives(old_type, new_type)?,
        (None, None) => false,
        (None, Some(_)) => old.api.unwritten_result_is_nothing && types.system.no_result.is_empty(),
        (Some(_), None) => old.api.unwritten_result_is_nothing,
    };
    if is_broken {
        breaks.add(ApiRule::ResultTypeChanged, "another return type");
    }
    Ok(())
}

pub fn compare_async(old: &Declared, new: &Declared, breaks: &mut Breaks) {
    let matters = match old.api.async_matters {
        AsyncMatters::Always => true,
        AsyncMatters::WithoutResultType => old.returns.is_none(),
        AsyncMatters::Never => false,
    };
    let is_async = new.api.is_async(&new.signature);
    if matters && is_async != old.api.is_async(&old.signature) {
        breaks.add(ApiRule::AsyncChanged, if is_async { "now async" } else { "no longer async" });
    }
}
