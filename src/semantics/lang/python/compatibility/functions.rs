//! Judges a change to a Python function or method.
//!
//! Invariant: what `*args` and `**kwargs` took is known only if the old body ignored them.

use super::annotations::{TYPES, unquoted};
use super::code::Code;
use super::{decorator_name, has_decorator, values};
use crate::base::error::Result;
use crate::base::kinds::{Kind, Param};
use crate::base::rules::ApiRule;
use crate::semantics::extract::lexemes;
use crate::semantics::lang::compat::arguments::{self, Outcome, Parameter, Passed};
use crate::semantics::lang::compat::subtyping::Subtyping;
use crate::semantics::lang::compat::{Breaks, Changed, Declared};

/// A function with one of these decorators is called by a framework, or with other arguments than it declares.
const REPLACING_DECORATORS: [&str; 9] =
    ["command", "group", "option", "argument", "pass_context", "fixture", "route", "overload", "register"];

pub fn compare(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, base, head } = *change;
    if REPLACING_DECORATORS.iter().any(|name| has_decorator(old, name) || has_decorator(new, name)) {
        return Ok(());
    }
    let is_static = |method: &Declared| has_decorator(method, "staticmethod") || has_decorator(method, "classmethod");
    if is_static(old) && !is_static(new) && new.kind == Kind::Method && !is_special(&new.name) {
        breaks.add(ApiRule::ModifierChanged, "now needs an instance");
    }
    let (old_code, new_code) = (Code::of(old, base)?, Code::of(new, head)?);
    let (before, after) = (parameters(old), parameters(new));
    compare_calls(change, &before, &after)?.report(breaks);

    let (was_awaited, is_awaited) = (old_code.is_awaited(), new_code.is_awaited());
    if was_awaited.is_some() && is_awaited.is_some() && was_awaited != is_awaited {
        breaks.add(ApiRule::AsyncChanged, if is_awaited == Some(true) { "now async" } else { "no longer async" });
    } else if old_code.yields() && new_code.yields() && old_code.is_async() != new_code.is_async() {
        breaks.add(ApiRule::AsyncChanged, if new_code.is_async() { "now async" } else { "no longer async" });
    } else if old_code.yields() && new_code.yields() && old_code.is_entered() != new_code.is_entered() {
        let reason = if new_code.is_entered() { "now a context manager" } else { "no longer a context manager" };
        breaks.add(ApiRule::ResultTypeChanged, reason);
    } else if let (Some(old_count), Some(new_count)) = (old_code.result_count(), new_code.result_count())
        && old_count != new_count
    {
        breaks.add(ApiRule::ResultTypeChanged, format!("gives {new_count} values in place of {old_count}"));
    } else if old_code.gives_list() && new_code.is_generator() {
        breaks.add(ApiRule::ResultTypeChanged, "now a generator, and no longer gives a list");
    } else if let (Some(old_type), Some(new_type)) = (&old.returns, &new.returns)
        && old_type != "None"
        && old_code.is_async() == new_code.is_async()
        && old_code.is_entered() == new_code.is_entered()
        && has_one_signature(change)
        && !Subtyping::new(change, &TYPES)?.still_gives(&unquoted(old_type), &unquoted(new_type))?
    {
        breaks.add(ApiRule::ResultTypeChanged, "another return type");
    }
    Ok(())
}

/// Compares two lists of parameters, which `change` declares or, for a class, makes its instances from.
pub fn compare_calls<'p>(change: &Changed, before: &'p [Parameter], after: &'p [Parameter]) -> Result<Outcome<'p>> {
    let Changed { old, new, base, head } = *change;
    let (old_code, new_code) = (Code::of(old, base)?, Code::of(new, head)?);
    let mut outcome = arguments::compare(before, after);
    let types = Subtyping::new(change, &TYPES)?;
    for (old_param, new_param) in outcome.pairs.clone() {
        let name = &old_param.name;
        if let (Some(old_default), Some(new_default)) = (&old_param.default, &new_param.default)
            && values::is_another_default((old_default, &old_code), (new_default, &new_code))?
        {
            // The values stay out of the reason, where a secret among them would not be recognised.
            let reason = format!("parameter {name} has another default");
            outcome.add(old_param, ApiRule::DefaultChanged, reason);
        } else if let (Some(old_type), Some(new_type)) = (annotation(old_param), annotation(new_param))
            && has_one_signature(change)
            && !types.still_takes(&old_type, &new_type)?
        {
            outcome.add(old_param, ApiRule::ParameterTypeChanged, format!("parameter {name} has another type"));
        }
    }

    let is_old_name = |name: &str| before.iter().any(|parameter| parameter.name == name);
    let is_spelled_out = after.iter().any(|parameter| !parameter.takes_many() && !is_old_name(&parameter.name));
    let passes_on = |parameter: &&Parameter| parameter.takes_many() && old_code.passes_on(parameter);
    let passed_on: Vec<&str> = before.iter().filter(passes_on).map(|parameter| parameter.name.as_str()).collect();
    // A new decorator can translate old arguments, as those that warn of a renamed parameter do.
    let new_decorators: Vec<&String> = new.decorators.iter().filter(|text| !old.decorators.contains(text)).collect();
    let is_translated = |name: &str| {
        let translates = |text: &&String| {
            decorator_name(text).contains("positional") || text.replace('\'', "\"").contains(&format!("\"{name}\""))
        };
        new_decorators.iter().any(translates)
    };
    outcome.breaks.retain(|(name, found)| {
        let was_hidden = is_spelled_out && !passed_on.is_empty() && (passed_on.contains(name) || !is_old_name(name));
        let is_private = name.starts_with('_') && found.rule != ApiRule::ParameterAdded;
        !was_hidden && !is_private && !is_translated(name)
    });
    Ok(outcome)
}

/// Where there are overloads, a type checker never looks at the annotations of the function itself.
fn has_one_signature(change: &Changed) -> bool {
    change.old.overloads.is_empty() && change.new.overloads.is_empty()
}

/// The type of a parameter. One that defaults to `None` takes that, whatever it says.
fn annotation(parameter: &Parameter) -> Option<String> {
    let written = unquoted(parameter.annotation.as_ref()?);
    Some(if parameter.default.as_deref() == Some("None") { format!("{written} | None") } else { written })
}

fn is_special(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}

pub fn parameters(function: &Declared) -> Vec<Parameter> {
    // Python itself calls the special methods, and names no argument.
    let is_operator = is_special(&function.name) && !matches!(&*function.name, "__init__" | "__new__" | "__call__");
    let tokens = lexemes::split(&function.signature);
    let slash = tokens.windows(3).position(|around| matches!(around, [",", "/", "," | ")"]));
    let before_slash = slash.map_or(&[][..], |position| &tokens[..=position]);
    let declares =
        |around: &[&str], name: &str| matches!(around, ["(" | ",", found, ":" | "=" | ","] if *found == name);
    let parameter = |param: &Param| {
        let is_nameless = is_operator
            || param.name.starts_with("__")
            || before_slash.windows(3).any(|around| declares(around, &param.name));
        Parameter::of(param, if is_nameless { Passed::ByPosition } else { Passed::EitherWay })
    };
    function.params.iter().map(parameter).collect()
}
