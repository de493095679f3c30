//! Checks the calls at head of a function whose signature changed. Arguments are checked by number and name only.
//!
//! Invariant: only a call that the old signature took can be broken, which rules out any that the linker misreads.

use super::{Fault, Search, Suspect};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{Param, ParamKind};
use crate::base::rules::UseRule;
use crate::base::text::count;
use crate::semantics::lang::compat::signature::{is_by_position, is_required};
use crate::semantics::lang::{Api, ExtraArguments};
use crate::semantics::link::Call;
use crate::store::Keys;
use crate::store::tables::CardRow;

impl Search<'_> {
    /// Why a call that a suspect took at base fits none of its targets at head.
    pub(super) fn check_call(&self, call: &Call) -> Result<Option<Fault>> {
        let Some(first_target) = call.targets.iter().min() else { return Ok(None) };
        let mut suspects = self.suspects_named(first_target.name()).iter();
        let Some(suspect) = suspects.find(|suspect| suspect.took(call)) else { return Ok(None) };

        let mut targets: Vec<&str> = call.targets.iter().map(SymbolId::as_str).collect();
        targets.sort_unstable();
        let mut last_complaint = None;
        for card in self.comparison.head.rows::<CardRow>(Keys::AnyOf(&targets))? {
            last_complaint = complaint(&card.params, call, suspect.api());
            if last_complaint.is_none() || suspect.may_take_more_than_declared(&card) {
                return Ok(None);
            }
        }
        Ok(last_complaint.map(|complaint| Fault {
            target: suspect.change.symbol.clone(),
            rule: UseRule::WrongArguments,
            reason: format!("the call of {} {complaint}", suspect.old.symbol.qualified),
        }))
    }
}

impl Suspect<'_> {
    /// The rules that its calls are held to. A file that embeds code can switch that code's language, and the calls
    /// then have to fit the new one.
    fn api(&self) -> &'static Api {
        match &self.change.after {
            Some(new) if new.language == self.old.language => new.api,
            _ => self.old.api,
        }
    }

    /// Whether the call may have meant this function at base, and fitted its parameters there.
    fn took(&self, call: &Call) -> bool {
        let was_removed = self.change.after.is_none();
        let is_meant = |target: &SymbolId| *target == self.change.symbol || (was_removed && self.has_overload(target));
        call.targets.iter().any(is_meant) && complaint(&self.old.card.params, call, self.api()).is_none()
    }

    /// Whether `other` has its file and qualified name, and is told from it by parameter types.
    fn has_overload(&self, other: &SymbolId) -> bool {
        let symbol = &self.old.symbol;
        let variant = other.key().strip_prefix(&symbol.qualified);
        symbol.path == other.path() && variant.is_some_and(|variant| variant.starts_with('('))
    }

    /// Whether an overload signature, a decorator or an overridden method's defaults can change what a target takes.
    fn may_take_more_than_declared(&self, target: &CardRow) -> bool {
        let api = self.api();
        let is_wrapped_anew = api.decorators_change_parameters && target.decorators != self.old.card.decorators;
        let inherits_defaults = api.inherited_defaults_marker.is_some_and(|marker| target.signature.contains(marker));
        !target.overloads.is_empty() || is_wrapped_anew || inherits_defaults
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
