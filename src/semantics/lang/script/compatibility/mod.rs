//! Judges the changes to public TypeScript and JavaScript declarations.
//!
//! Invariant: in TypeScript, a type that either side leaves to inference is not compared, unless a literal shows it.
//! In JavaScript, only what fails when it runs is a break.

mod functions;
mod javascript;
mod roles;
mod signatures;
mod type_system;

use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::classes::{Classes, Description};
use crate::semantics::lang::compat::subtyping::{Fit, Subtyping};
use crate::semantics::lang::compat::type_header::alias_target;
use crate::semantics::lang::compat::types::{Property, Type};
use crate::semantics::lang::compat::{Added, Breaks, Changed, Codebase, Compatibility, Declared, structure};
pub use javascript::JAVASCRIPT;
use roles::Role;
use signatures::{as_property, has_word, literal_type};
use type_system::TYPES;

pub const TYPESCRIPT: Compatibility = Compatibility { changed, added };

static CLASSES: Classes = Classes {
    describe,
    types: &TYPES,
    constructor_name: Some("constructor"),
    root_members: &["toString", "valueOf"],
    ..Classes::DEFAULT
};

fn changed(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, base, head } = *change;
    match (old.kind, new.kind) {
        (Kind::Class, Kind::Class) => return CLASSES.changed(change, breaks),
        (Kind::Interface | Kind::Type, Kind::Interface | Kind::Type) => return compare_types(change, breaks),
        (Kind::Class, Kind::Type) => breaks.add(ApiRule::KindChanged, "was a class, and is now only a type"),
        _ => {}
    }
    if old.kind.is_class_like() || matches!(old.kind, Kind::Type | Kind::Variant) {
        return Ok(());
    }
    compare_static(change, breaks);
    match (base.owner(old)?, head.owner(new)?) {
        // The members of an inline type are judged with the function that takes it.
        (Some(owner), _) if owner.kind.is_callable() && old.kind == Kind::Field => Ok(()),
        (Some(old_owner), Some(new_owner)) => {
            compare_member(change, Changed { old: &old_owner, new: &new_owner, base, head }, breaks)
        }
        _ => compare_value(change, Role::GIVEN, breaks),
    }
}

fn added(added: &Added, breaks: &mut Breaks) -> Result<()> {
    let Added { member, owner } = added;
    match (owner.new.kind, member.kind) {
        (Kind::Enum, Kind::Variant) => {
            let role = Role::of(owner.old, owner.base)?;
            if role.is_given && !role.is_assumed {
                breaks.add(ApiRule::VariantAdded, format!("a switch on {} may now get it", owner.new.name));
            }
            Ok(())
        }
        (Kind::Class, Kind::Constructor) => functions::judge_new_constructor(added, breaks),
        (Kind::Class, _) => CLASSES.added(added, breaks),
        (Kind::Type, _) if is_union(owner)? => compare_types(owner, breaks),
        (Kind::Interface | Kind::Type, _) => judge_new_member(added, breaks),
        _ => Ok(()),
    }
}

fn describe(declared: &Declared, _: &dyn Codebase) -> Result<Description> {
    let mut description = Description::of(declared);
    description.is_abstract = has_word(declared, "abstract");
    // A constructor's parameter that is also a field is judged as a parameter.
    description.declared.required = false;
    description.bases = type_system::extended(declared);
    Ok(description)
}

fn compare_static(change: &Changed, breaks: &mut Breaks) {
    let are_members = change.old.name != change.old.id.qualified() && change.new.name != change.new.id.qualified();
    match (has_word(change.old, "static"), has_word(change.new, "static")) {
        (true, false) if are_members => breaks.add(ApiRule::ModifierChanged, "no longer static"),
        (false, true) if are_members => breaks.add(ApiRule::ModifierChanged, "now static"),
        _ => {}
    }
}

/// Judges an interface or an alias by all that it stands for.
fn compare_types(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, base, head } = *change;
    CLASSES.compare_type_parameters(change, breaks)?;
    let (Some(before), Some(after)) = ((TYPES.definition)(old, base)?, (TYPES.definition)(new, head)?) else {
        return Ok(());
    };
    let types = Subtyping::new(change, &TYPES)?;
    let (takes_less, gives_more) = (types.takes(&before, &after)? == Fit::No, types.gives(&before, &after)? == Fit::No);
    if !takes_less && !gives_more {
        return Ok(());
    }
    let role = Role::of(old, base)?;
    if takes_less && role.is_taken {
        breaks.add(ApiRule::TypeChanged, "no longer takes every value that it took");
    } else if gives_more && role.is_given && after.options().len() > before.options().len() {
        breaks.add(ApiRule::VariantAdded, "has a new alternative");
    } else if gives_more && role.is_given {
        breaks.add(ApiRule::TypeChanged, "no longer has all that it had");
    }
    Ok(())
}

fn compare_member(change: &Changed, owner: Changed, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, base, .. } = *change;
    if is_union(&owner)? {
        return compare_types(&owner, breaks);
    }
    let role = match owner.old.kind {
        Kind::Interface | Kind::Type => Role::of(owner.old, base)?,
        Kind::Class if old.kind == Kind::Field && !has_word(old, "readonly") => Role::UNTOLD,
        _ => Role::GIVEN,
    };
    let is_read_only = has_word(new, "readonly") || (has_word(new, "get") && !has_setter(new, change.head)?);
    let was_assignable = has_word(old, "set") || (old.kind == Kind::Field && !has_word(old, "readonly"));
    if was_assignable && is_read_only && role.is_given {
        breaks.add(ApiRule::ModifierChanged, "can no longer be assigned");
    }
    if has_word(new, "abstract") && !has_word(old, "abstract") {
        CLASSES.added(&Added { member: new, owner }, breaks)?;
    }
    compare_value(change, role, breaks)
}

/// Whether an alias has alternatives on either side. Their members can share names, so it is judged as a whole.
fn is_union(alias: &Changed) -> Result<bool> {
    let targets = [alias_target(alias.old, alias.base)?, alias_target(alias.new, alias.head)?];
    Ok(targets.iter().any(|target| matches!(target, Some(Type::Union(_)))))
}

fn has_setter(getter: &Declared, codebase: &dyn Codebase) -> Result<bool> {
    Ok(codebase.named(getter.id.path(), getter.id.qualified())?.iter().any(|twin| has_word(twin, "set")))
}

/// Judges a function, a variable or a member by its type.
fn compare_value(change: &Changed, role: Role, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, base, head } = *change;
    let (before, after) = (as_property(old, base)?, as_property(new, head)?);
    let is_of_literal = |member: &Declared| !member.has_body && !has_word(member, "declare");
    if before.is_optional && !after.is_optional && role.is_taken && is_of_literal(new) {
        let rule = if new.kind == Kind::Field { ApiRule::RequiredFieldAdded } else { ApiRule::RequiredMemberAdded };
        breaks.add(rule, "no longer optional");
        return Ok(());
    }
    if signatures::is_called(old) && signatures::is_called(new) {
        if after.is_optional && !before.is_optional && role.is_given {
            breaks.add(ApiRule::TypeChanged, "now optional");
        }
        return functions::compare(change, role, breaks);
    }

    let role = match (has_word(old, "set"), has_word(new, "set")) {
        (true, true) => Role::TAKEN,
        (false, false) => role,
        _ => return Ok(()),
    };
    let types = Subtyping::new(change, &TYPES)?;
    let (mut old_type, mut new_type) = (structure::value_of(&before), structure::value_of(&after));
    // The type of a constant is its value, which only a literal of another sort is sure to differ from.
    let are_inferred = literal_type(old).is_some() && literal_type(new).is_some();
    for (side, its_type) in [(old, &mut old_type), (new, &mut new_type)] {
        let is_widened = side.kind != Kind::Constant && !has_word(side, "readonly");
        if let Some(name) = literal_type(side)
            && (is_widened || are_inferred)
        {
            *its_type = Type::named(name, Vec::new());
        }
    }
    if role.is_given && types.gives(&old_type, &new_type)? == Fit::No {
        let is_now_optional = after.is_optional && !before.is_optional;
        breaks.add(ApiRule::TypeChanged, if is_now_optional { "now optional" } else { "another type" });
    } else if role.is_taken && types.takes(&old_type, &new_type)? == Fit::No {
        breaks.add(ApiRule::TypeChanged, "no longer takes every value that it took");
    }
    Ok(())
}

/// Judges a new member of an interface or an object type.
fn judge_new_member(Added { member, owner }: &Added, breaks: &mut Breaks) -> Result<()> {
    let added = as_property(member, owner.head)?;
    if added.is_optional || !Role::of(owner.old, owner.base)?.is_taken {
        return Ok(());
    }
    // The old type may have had it from a base.
    if let Some(before) = (TYPES.definition)(owner.old, owner.base)? {
        let types = Subtyping::new(owner, &TYPES)?;
        // Without a name, the member stands for any others that the old type has.
        let others = Property { name: String::new(), is_optional: true, holds: Type::Wildcard };
        let with_it = Type::Object(vec![Property { holds: Type::Wildcard, ..added }, others]);
        if types.takes(&before, &with_it)? == Fit::Yes {
            return Ok(());
        }
    }
    if member.kind == Kind::Field {
        breaks.add(ApiRule::RequiredFieldAdded, format!("each new {} must be given it", owner.new.name));
    } else {
        breaks.add(ApiRule::RequiredMemberAdded, format!("each implementation of {} must have it", owner.new.name));
    }
    Ok(())
}
