//! Judges a change to a Python variable, attribute, property or alias, and to the default of a parameter.
//!
//! Invariant: two values differ only if both are literals, or two attributes of one thing. Any other expressions may
//! come to the same.

use super::annotations::{TYPES, unquoted};
use super::code::Code;
use super::has_decorator;
use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::subtyping::{Fit, Subtyping};
use crate::semantics::lang::compat::type_header::CLIPPED;
use crate::semantics::lang::compat::{Breaks, Changed, Declared};

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Nothing,
    /// A truth value is a number too.
    Number,
    Text,
    Bytes,
    Collection,
}

/// A value that is written out.
#[derive(PartialEq)]
pub struct Literal {
    sort: Sort,
    /// It is the same for all ways to write the value. That of a collection says only whether it is empty.
    pub text: String,
}

impl Literal {
    fn parse(written: &str) -> Option<Self> {
        let literal = |sort, text: &str| Some(Self { sort, text: text.to_owned() });
        let unprefixed = written.trim_start_matches(['b', 'u', 'B', 'U']);
        let quoted = ['"', '\''].iter().find_map(|&quote| unprefixed.strip_prefix(quote)?.strip_suffix(quote));
        match written {
            "None" => literal(Sort::Nothing, written),
            "True" | "False" => literal(Sort::Number, written),
            "()" | "[]" | "{}" => literal(Sort::Collection, ""),
            _ if written.starts_with(['[', '{']) && written.ends_with([']', '}']) => literal(Sort::Collection, "…"),
            _ if let Some(content) = quoted.filter(|content| !content.contains(['"', '\''])) => literal(
                if written.starts_with(['b', 'B']) { Sort::Bytes } else { Sort::Text },
                &format!("\"{content}\""),
            ),
            _ if written.starts_with(|first: char| first.is_ascii_digit() || first == '-') => {
                literal(Sort::Number, &written.replace('_', "").parse::<f64>().ok()?.to_string())
            }
            _ => None,
        }
    }

    fn is_falsy(&self) -> bool {
        matches!(self.text.as_str(), "None" | "False" | "0" | "" | "\"\"")
    }

    /// `True` equals 1.
    fn equals(&self, other: &Self) -> bool {
        let is_one = |literal: &Self| matches!(literal.text.as_str(), "True" | "1");
        self == other || (is_one(self) && is_one(other))
    }
}

/// What stands after the `=` of a variable, if the card has all of it.
pub fn assigned(variable: &Declared) -> Option<&str> {
    let (_, value) = variable.signature.split_once("= ")?;
    if variable.kind.is_variable() && !value.ends_with(CLIPPED) { Some(value) } else { None }
}

pub fn compare(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, .. } = change;
    if has_decorator(old, "setter") && new.kind.is_callable() {
        let accessors = change.head.named(new.id.path(), new.id.qualified())?;
        if !accessors
            .iter()
            .any(|accessor| has_decorator(accessor, "setter") || has_decorator(accessor, "cached_property"))
        {
            breaks.add(ApiRule::ModifierChanged, "can no longer be assigned");
        }
    }
    let is_accessor = |side: &Declared| has_decorator(side, "setter") || has_decorator(side, "deleter");
    if is_accessor(old) || is_accessor(new) || old.name.starts_with("__") {
        return Ok(());
    }
    if let Some(old_target) = (TYPES.definition)(old, change.base)?
        && let Some(new_target) = (TYPES.definition)(new, change.head)?
        && Subtyping::new(change, &TYPES)?.takes(&old_target, &new_target)? == Fit::No
    {
        breaks.add(ApiRule::TypeChanged, "no longer takes every value that it took");
    }
    if let (Some(old_type), Some(new_type)) = (&old.returns, &new.returns) {
        if !Subtyping::new(change, &TYPES)?.still_gives(&unquoted(old_type), &unquoted(new_type))? {
            breaks.add(ApiRule::TypeChanged, "another type");
        }
        return Ok(());
    }
    let literal = |side: &Declared| assigned(side).and_then(Literal::parse);
    let (Some(old_value), Some(new_value)) = (literal(old), literal(new)) else { return Ok(()) };
    if old.kind == Kind::Variant && !old_value.equals(&new_value) {
        breaks.add(ApiRule::ValueChanged, "has another value");
    } else if old_value.sort != new_value.sort && old_value.sort != Sort::Nothing && new_value.sort != Sort::Nothing {
        breaks.add(ApiRule::TypeChanged, "another type");
    }
    Ok(())
}

/// Whether a call that leaves the argument out is sure to get another value.
pub fn is_another_default((old, old_code): (&str, &Code), (new, new_code): (&str, &Code)) -> Result<bool> {
    if old == new {
        return Ok(false);
    }
    let (Some(old_value), Some(new_value)) = (value_of(old, old_code)?, value_of(new, new_code)?) else {
        let is_path = |text: &str| text.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '.'));
        let holder = |text: &str| text.rsplit_once('.').map(|(holder, _)| holder.to_owned());
        return Ok(is_path(old) && is_path(new) && holder(old).is_some() && holder(old) == holder(new));
    };
    Ok(match (old_value.sort, new_value.sort) {
        _ if old_value.is_falsy() && new_value.is_falsy() => false,
        // `None` often stands for a value that the body then picks.
        (Sort::Nothing, _) => !old_code.has_value(&new_value),
        (_, Sort::Nothing) => !new_code.has_value(&old_value) && old_value.sort != Sort::Collection,
        _ => !old_value.equals(&new_value),
    })
}

/// The literal that is written, or that a constant of the same file is set to.
fn value_of(written: &str, code: &Code) -> Result<Option<Literal>> {
    if let Some(literal) = Literal::parse(written) {
        return Ok(Some(literal));
    }
    let constants = code.codebase.named(code.declared.id.path(), written)?;
    let constant = constants.first().filter(|constant| constant.kind == Kind::Constant);
    Ok(constant.and_then(assigned).and_then(Literal::parse))
}
