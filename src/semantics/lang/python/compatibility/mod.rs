//! Judges the changes to public Python declarations.
//!
//! Invariant: a change breaks users if their code fails or behaves otherwise when it runs. An annotation alone breaks
//! them only if the old and the new type are known not to fit.

mod annotations;
mod code;
mod constructors;
mod functions;
mod values;

use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::classes::{Classes, Description};
use crate::semantics::lang::compat::{Added, Breaks, Changed, Codebase, Compatibility, Declared};
pub use constructors::takes_calls_of;

pub const COMPATIBILITY: Compatibility = Compatibility { changed, added };

static CLASSES: Classes =
    Classes { describe, types: &annotations::TYPES, constructor_name: Some("__init__"), ..Classes::DEFAULT };

/// The bases that only say what sort of class it is.
const MARKERS: [&str; 6] = ["object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict"];

fn changed(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, base, head } = *change;
    if old.kind.is_class_like() && new.kind.is_class_like() {
        CLASSES.changed(change, breaks)?;
        return constructors::compare_classes(change, breaks);
    }
    if is_called(old) && is_called(new) {
        functions::compare(change, breaks)?;
    } else {
        values::compare(change, breaks)?;
    }

    let (Some(old_owner), Some(new_owner)) = (base.owner(old)?, head.owner(new)?) else { return Ok(()) };
    let owner = Changed { old: &old_owner, new: &new_owner, base, head };
    if old.kind == Kind::Field && new.kind == Kind::Field {
        constructors::compare_field(&owner, new, breaks)?;
    }
    if has_decorator(new, "final") && !has_decorator(old, "final") {
        breaks.add(ApiRule::OverrideBroken, "can no longer be overridden");
    } else if is_marked_abstract(new) && !is_marked_abstract(old) {
        CLASSES.added(&Added { member: new, owner }, breaks)?;
    }
    Ok(())
}

fn added(added: &Added, breaks: &mut Breaks) -> Result<()> {
    match added.member.kind {
        Kind::Constructor => return constructors::judge_new_initializer(&added.owner, breaks),
        Kind::Field => constructors::judge_new_field(&added.owner, added.member, breaks)?,
        _ => {}
    }
    CLASSES.added(added, breaks)
}

fn describe(declared: &Declared, codebase: &dyn Codebase) -> Result<Description> {
    let mut description = Description::of(declared);
    // Whether a field must be given, and which type arguments may be, is not for the shared rules to tell.
    description.declared.required = false;
    description.declared.generics.clear();
    description.bases.retain(|base| !MARKERS.contains(&base.simple_name()));
    description.bases = description.bases.iter().map(annotations::without_arguments).collect();
    if declared.kind.is_class_like() {
        description.sort = "a class";
        description.is_final |= has_decorator(declared, "final");
        description.is_abstract |= codebase.members(declared)?.iter().any(is_marked_abstract);
        if declared.decorators.iter().any(|decorator| is_frozen(decorator)) {
            description.demands.push("frozen");
        }
    } else {
        let is_of_protocol = codebase.owner(declared)?.is_some_and(|owner| owner.kind == Kind::Interface);
        description.is_abstract = is_of_protocol || is_marked_abstract(declared);
    }
    Ok(description)
}

/// The last name of a decorator: `fixture` for `@pytest.fixture(scope="module")`.
fn decorator_name(decorator: &str) -> &str {
    let path = decorator.split('(').next().unwrap_or(decorator);
    path.rsplit(['.', '@']).next().unwrap_or(path)
}

fn has_decorator(declared: &Declared, name: &str) -> bool {
    declared.decorators.iter().any(|decorator| decorator_name(decorator) == name)
}

fn is_marked_abstract(member: &Declared) -> bool {
    member.decorators.iter().any(|decorator| decorator_name(decorator).starts_with("abstract"))
}

fn is_frozen(decorator: &str) -> bool {
    decorator_name(decorator) == "frozen" || decorator.contains("frozen=True")
}

/// Whether users call it, which they do not do to a property.
fn is_called(declared: &Declared) -> bool {
    let makes_property = |name: &str| name.ends_with("property") || matches!(name, "setter" | "deleter");
    declared.kind.is_callable() && !declared.decorators.iter().any(|text| makes_property(decorator_name(text)))
}
