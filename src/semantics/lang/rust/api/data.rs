//! Compares two versions of a struct, union or enum: its generic parameters, fields and variants.
//!
//! Invariant: a named field or a variant that is gone is not reported here, since it is a symbol that the delta misses
//! by itself.

use super::fit::Fit;
use super::functions::new_bound;
use super::layout;
use super::model::{Form, Item, Library, Shape};
use super::versions::Members;
use crate::base::kinds::Visibility;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::packages::Findings;

const NON_EXHAUSTIVE: &str = "non_exhaustive";

/// Compares the generic parameters of a type, alias or trait, and gives the new ones their values in old code.
pub fn compare_generics<'a>(library: &'a Library, old: &Item, new: &Item, found: &mut Findings) -> Fit<'a> {
    let mut fit = Fit::new(library, &new.generics);
    fit.align(&old.generics, &new.generics);
    if let Some(reason) = generics_break(&mut fit, old, new) {
        found.add(&old.place, &new.place, ApiRule::TypeParametersChanged, reason);
    }
    fit
}

fn generics_break(fit: &mut Fit, old: &Item, new: &Item) -> Option<String> {
    if old.lifetimes != new.lifetimes {
        return Some(format!("takes {} lifetimes, not {}", new.lifetimes, old.lifetimes));
    }
    if let Some(gone) = old.generics.get(new.generics.len()) {
        return Some(format!("generic parameter {} removed", gone.name));
    }
    for (position, after) in new.generics.iter().enumerate() {
        let name = &after.name;
        let Some(before) = old.generics.get(position) else {
            if after.default.is_none() {
                return Some(format!("new generic parameter {name} has no default"));
            }
            continue;
        };
        if before.const_type != after.const_type {
            return Some(format!("generic parameter {name} is of another kind"));
        }
        match (&before.default, &after.default) {
            (Some(_), None) => return Some(format!("generic parameter {name} lost its default")),
            (Some(before), Some(after)) if !fit.same(before, after) => {
                return Some(format!("generic parameter {name} has another default"));
            }
            _ => {}
        }
    }
    // Supertraits have rules of their own, and the bounds of an alias are not enforced.
    let mut wanted = new.bounds.clone();
    wanted.retain(|bound| !bound.subject.is_self() && new.form != Form::Alias);
    fit.unmet(&old.bounds, &wanted).map(new_bound)
}

pub fn compare(library: &Library, old: &Item, new: &Item, found: &mut Findings) {
    let mut fit = compare_generics(library, old, new, found);
    layout::compare(old, new, found);
    if old.form != Form::Enum {
        return compare_fields(&mut fit, old, new, found);
    }
    let (old_variants, new_variants) = (Members::of(old), Members::of(new));
    for before in old.members.iter().filter(|variant| variant.is_offered()) {
        if let Some(after) = new_variants.like(before)
            && stays_offered(before, after, found)
        {
            compare_fields(&mut fit, before, after, found);
        }
    }
    // A hidden variant is the older way to make users write a wildcard arm.
    if old.has(NON_EXHAUSTIVE) || old.members.iter().any(Item::is_hidden) {
        return;
    }
    if new.has(NON_EXHAUSTIVE) {
        found.add(&old.place, &new.place, ApiRule::ModifierChanged, "now non_exhaustive");
    }
    for added in new.members.iter().filter(|variant| !old_variants.has(&variant.name)) {
        found.add(&old.place, &added.place, ApiRule::VariantAdded, format!("new variant of exhaustive {}", new.name));
    }
}

/// Compares a type with the alias that has taken its name.
pub fn compare_with_alias(library: &Library, old: &Item, alias: &Item, found: &mut Findings) {
    compare_generics(library, old, alias, found);
    if old.form == Form::Struct && old.shape != Shape::Struct && can_be_built(old) {
        found.add(&old.place, &alias.place, ApiRule::KindChanged, "now an alias, which cannot be used as a value");
    }
}

/// Whether other crates can write a literal of a struct or variant.
fn can_be_built(item: &Item) -> bool {
    item.form != Form::Union && !item.has(NON_EXHAUSTIVE) && item.members.iter().all(Item::is_offered)
}

/// Says whether users can still name a member, and reports it if they cannot.
pub fn stays_offered(old: &Item, new: &Item, found: &mut Findings) -> bool {
    if new.is_offered() {
        return true;
    }
    let state = if new.visibility == Visibility::Public { "hidden from the documentation" } else { "private" };
    let has_symbol = new.place.name.ends_with(&new.name);
    let reason = if has_symbol { format!("now {state}") } else { format!("{} {} is now {state}", new.form, new.name) };
    found.add(&old.place, &new.place, ApiRule::VisibilityNarrowed, reason);
    false
}

/// Compares the fields of a struct, union or variant.
fn compare_fields(fit: &mut Fit, old: &Item, new: &Item, found: &mut Findings) {
    let can_be_built = can_be_built(old);
    // `Cart {}` is valid for all three shapes.
    if can_be_built && old.shape != new.shape && old.shape != Shape::Struct {
        let reason = format!("now has the shape of a {}, not of a {}", new.shape, old.shape);
        return found.add(&old.place, &new.place, ApiRule::KindChanged, reason);
    }
    let (old_fields, new_fields) = (Members::of(old), Members::of(new));
    for before in old.members.iter().filter(|field| field.is_offered()) {
        let Some(after) = new_fields.like(before) else {
            if old.shape == Shape::Tuple {
                found.add(&old.place, &new.place, ApiRule::Removed, format!("field {} removed", before.name));
            }
            continue;
        };
        if stays_offered(before, after, found) {
            compare_value(fit, before, after, found);
        }
    }
    if !can_be_built {
        return;
    }
    if new.has(NON_EXHAUSTIVE) {
        found.add(&old.place, &new.place, ApiRule::ModifierChanged, "now non_exhaustive");
    }
    // Fields that went from names to numbers are missed one by one.
    if old.shape != new.shape && !old.members.is_empty() {
        return;
    }
    for added in new.members.iter().filter(|field| !old_fields.has(&field.name)) {
        let reason = format!("new field {}, which literals and patterns of {} lack", added.name, new.name);
        found.add(&old.place, &added.place, ApiRule::RequiredFieldAdded, reason);
    }
}

/// Compares the type of a field, constant or static, or what an alias stands for.
pub fn compare_value(fit: &mut Fit, old: &Item, new: &Item, found: &mut Findings) {
    let (Some(before), Some(after)) = (&old.holds, &new.holds) else { return };
    if !fit.same(before, after) {
        let subject = if new.place.name == new.name { String::new() } else { format!("{} {} ", new.form, new.name) };
        found.add(&old.place, &new.place, ApiRule::TypeChanged, format!("{subject}is {after}, not {before}"));
    }
}
