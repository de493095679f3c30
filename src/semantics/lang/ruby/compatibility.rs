//! Judges a change to a public Ruby method by the number of its arguments and the names of its keywords.

use crate::base::error::Result;
use crate::base::kinds::ParamKind;
use crate::semantics::lang::compat::arguments::{self, Parameter, Passed};
use crate::semantics::lang::compat::{Breaks, Changed, Compatibility, Declared};

pub const COMPATIBILITY: Compatibility = Compatibility { changed, ..Compatibility::DEFAULT };

fn changed(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    let (mut before, mut after) = (parameters(change.old), parameters(change.new));
    // A call writes keywords and a hash of options in the same way.
    match (takes_keywords(&before), takes_keywords(&after)) {
        (false, true) if before.last().is_some_and(is_hash_of_options) => {
            before.pop();
        }
        (true, false) => {
            if let Some(last) = after.last().filter(|last| last.passed == Passed::Rest || is_hash_of_options(last)) {
                after.push(Parameter { passed: Passed::OtherNames, ..last.clone() });
            }
        }
        _ => {}
    }
    arguments::compare(&before, &after).report(breaks);
    Ok(())
}

fn parameters(method: &Declared) -> Vec<Parameter> {
    // Every method takes a block, whether it names that or not.
    let written = method.params.iter().filter(|param| param.kind != ParamKind::Optional && param.name != "**nil");
    let mut parameters: Vec<Parameter> = written.map(|param| Parameter::of(param, Passed::ByPosition)).collect();
    // Required parameters are filled first, wherever they stand.
    let required = parameters.iter().filter(|parameter| parameter.has_position() && parameter.is_required).count();
    for (position, parameter) in parameters.iter_mut().filter(|parameter| parameter.has_position()).enumerate() {
        parameter.is_required = position < required;
    }
    parameters
}

fn takes_keywords(parameters: &[Parameter]) -> bool {
    parameters.iter().any(|parameter| matches!(parameter.passed, Passed::ByName | Passed::OtherNames))
}

fn is_hash_of_options(parameter: &Parameter) -> bool {
    matches!(parameter.default.as_deref(), Some("{}" | "nil"))
}
