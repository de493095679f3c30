//! Checks the calls at head of a function whose signature changed. Arguments are checked by number and name only.
//!
//! Invariant: only a call that the old signature took can be broken, which rules out any that the linker misreads.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::suspects::Suspects;
use super::{Fault, Search};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{Kind, Param, ParamKind};
use crate::base::rules::UseRule;
use crate::base::text::count;
use crate::delta::Comparison;
use crate::delta::changes::{Aspect, Change, ChangeKind};
use crate::query::references::ByName;
use crate::semantics::lang::compat::signature::{is_by_position, is_required};
use crate::semantics::lang::{self, Api, ExtraArguments, Tier};
use crate::semantics::link::{Call, Use};
use crate::store::Keys;
use crate::store::tables::{CardRow, NameRow};

/// A name that is in doubt in more files is too common to say anything.
const MAX_FILES_WITH_CANDIDATES: usize = 50;

/// The functions that may take other arguments than they did.
#[derive(Default)]
pub struct Callees<'a> {
    by_name: FxHashMap<&'a str, Vec<Callee<'a>>>,
    /// The names that only one method has, so that a call on an unknown value may well mean it.
    telling_names: FxHashSet<&'a str>,
    pub files_with_candidates: BTreeSet<FilePath>,
}

#[derive(Clone, Copy)]
struct Callee<'a>(&'a Change);

impl<'a> Callees<'a> {
    pub fn of(comparison: &Comparison, suspects: &Suspects<'a>) -> Result<Self> {
        let mut callees = Self::default();
        for &change in &suspects.changes {
            let Some(version) = change.before.as_ref().or(change.after.as_ref()) else { continue };
            // A class with a primary constructor has that constructor's parameters.
            let takes_arguments = change.kind.is_callable()
                || change.before.iter().chain(&change.after).any(|side| !side.card.params.is_empty());
            let is_new_constructor = change.change == ChangeKind::Added && change.kind == Kind::Constructor;
            if !takes_arguments || !(change.has(Aspect::Signature) || change.after.is_none() || is_new_constructor) {
                continue;
            }
            let name = version.symbol.name.as_str();
            callees.by_name.entry(name).or_default().push(Callee(change));
            if change.kind != Kind::Method || change.change != ChangeKind::Modified {
                continue;
            }
            let by_name = ByName::of(comparison.head, &version.symbol)?;
            let namesakes = comparison.head.rows::<NameRow>(Keys::Exact(&name.to_lowercase()))?;
            if namesakes.len() == 1 && by_name.files().len() <= MAX_FILES_WITH_CANDIDATES {
                callees.telling_names.insert(name);
                callees.files_with_candidates.extend(by_name.files().into_iter().map(FilePath::from));
            }
        }
        Ok(callees)
    }

    pub fn names(&self) -> FxHashSet<&'a str> {
        self.by_name.keys().copied().collect()
    }
}

impl Search<'_> {
    /// Why a call that was fine at base fits none of its targets at head.
    pub(super) fn check_call(&self, used: &Use, call: &Call) -> Result<Option<Fault>> {
        // Plain JavaScript can pass anything, even to a function that is written in TypeScript.
        let takes_anything =
            |api: &Api| api.extra_arguments == ExtraArguments::Ignored && !api.rejects_missing_arguments;
        if lang::of_path(used.within.path()).is_some_and(|user| user.tier() == Tier::Deep && takes_anything(user.api)) {
            return Ok(None);
        }
        let is_candidate = call.targets.is_empty();
        if is_candidate && !self.callees.telling_names.contains(call.name.as_str()) {
            return Ok(None);
        }
        let namesakes = self.callees.by_name.get(call.name.as_str()).map_or(&[][..], Vec::as_slice);
        let is_old_code = self.is_unedited(&used.within);
        let Some(callee) = namesakes.iter().find(|callee| callee.took(call, is_old_code)) else { return Ok(None) };

        let mut targets: Vec<&str> = call.targets.iter().map(SymbolId::as_str).collect();
        if is_candidate {
            targets.push(&callee.0.symbol);
        }
        targets.sort_unstable();
        let mut last_complaint = None;
        for card in self.comparison.head.rows::<CardRow>(Keys::AnyOf(&targets))? {
            last_complaint = complaint(&card.params, call, callee.api());
            if last_complaint.is_none() || callee.may_take_more_than_declared(&card) {
                return Ok(None);
            }
        }
        Ok(last_complaint.map(|complaint| Fault {
            target: callee.0.symbol.clone(),
            rule: UseRule::WrongArguments,
            reason: format!("the call of {} {complaint}", callee.0.old_id().qualified()),
            doubt: if is_candidate { Some("its receiver may be of another type".into()) } else { None },
        }))
    }
}

impl Callee<'_> {
    /// The rules that its calls are held to. A file that embeds code can switch that code's language, and the calls
    /// then have to fit the new one.
    fn api(self) -> &'static Api {
        match (&self.0.before, &self.0.after) {
            (Some(old), Some(new)) if new.language != old.language => old.api,
            (_, Some(version)) | (Some(version), None) => version.api,
            (None, None) => &Api::DEFAULT,
        }
    }

    /// Whether the call may have meant this function at base, and fitted its parameters there.
    fn took(self, call: &Call, is_old_code: bool) -> bool {
        let Some(old) = &self.0.before else {
            // Before its first constructor, a class had an implicit or inherited one.
            return is_old_code && call.targets.contains(&self.0.symbol);
        };
        let was_removed = self.0.after.is_none();
        let is_meant = |target: &SymbolId| *target == self.0.symbol || (was_removed && self.has_overload(target));
        let may_be_meant = if call.targets.is_empty() { !was_removed } else { call.targets.iter().any(is_meant) };
        may_be_meant && complaint(&old.card.params, call, self.api()).is_none()
    }

    /// Whether `other` has its file and qualified name, and is told from it by parameter types.
    fn has_overload(self, other: &SymbolId) -> bool {
        let id = self.0.old_id();
        let variant = other.key().strip_prefix(id.qualified());
        id.path() == other.path() && variant.is_some_and(|variant| variant.starts_with('('))
    }

    /// Whether an overload signature, a decorator or an overridden method's defaults can change what a target takes.
    fn may_take_more_than_declared(self, target: &CardRow) -> bool {
        let api = self.api();
        let old_decorators = self.0.before.as_ref().map_or(&[][..], |old| &old.card.decorators);
        let is_wrapped_anew = api.decorators_change_parameters && target.decorators != old_decorators;
        let inherits_defaults = api.inherited_defaults_marker.is_some_and(|marker| target.signature.contains(marker));
        // In `const load: Loader = (path, options) => …`, callers go by `Loader`.
        let before_parameters = target.signature.split('(').next().unwrap_or_default();
        let has_declared_type = before_parameters.contains(&format!(" {}: ", target.id.name()));
        !target.overloads.is_empty() || has_declared_type || is_wrapped_anew || inherits_defaults
    }
}

/// Why the parameters do not take the call, as the end of a sentence. `None` means that they do.
fn complaint(params: &[Param], call: &Call, api: &Api) -> Option<String> {
    too_many_arguments(params, call, api)
        .or_else(|| unknown_label(params, call))
        .or_else(|| missing_argument(params, call, api))
}

fn too_many_arguments(params: &[Param], call: &Call, api: &Api) -> Option<String> {
    let are_ignored = match api.extra_arguments {
        ExtraArguments::Rejected => false,
        ExtraArguments::RejectedIfAnyDeclared => params.is_empty(),
        ExtraArguments::Ignored => true,
    };
    let taken = filled_by_position(params).count();
    if are_ignored || has_kind(params, ParamKind::Variadic) || call.positional <= taken {
        return None;
    }
    Some(format!("passes {}, but it takes {taken}", count(call.positional, "argument")))
}

fn unknown_label(params: &[Param], call: &Call) -> Option<String> {
    if has_kind(params, ParamKind::KeywordVariadic) {
        return None;
    }
    let label = call.labels.iter().find(|label| params.iter().all(|param| param.name != **label))?;
    Some(format!("passes {label}, which it no longer takes"))
}

fn missing_argument(params: &[Param], call: &Call, api: &Api) -> Option<String> {
    if !api.rejects_missing_arguments || call.open_ended {
        return None;
    }
    let is_given = |position: usize, param: &Param| {
        let mut filled = filled_by_position(params).take(call.positional);
        filled.any(|filled| filled == position) || call.labels.contains(&param.name)
    };
    let (_, lacking) =
        params.iter().enumerate().find(|&(position, param)| is_required(param) && !is_given(position, param))?;
    let name = if lacking.name.is_empty() { "last argument" } else { &lacking.name };
    Some(format!("lacks the required {name}"))
}

/// The positions of the parameters that arguments without a label fill, in order.
fn filled_by_position(params: &[Param]) -> impl Iterator<Item = usize> {
    let before_variadic = params.iter().take_while(|param| param.kind != ParamKind::Variadic);
    before_variadic.enumerate().filter(|(_, param)| is_by_position(param)).map(|(position, _)| position)
}

fn has_kind(params: &[Param], kind: ParamKind) -> bool {
    params.iter().any(|param| param.kind == kind)
}
