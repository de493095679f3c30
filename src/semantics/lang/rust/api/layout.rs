//! Compares what a type promises about its values: its `repr`, the numbers of its variants, and their order.
//!
//! Invariant: a type that makes no such promise may change its layout freely.

use rustc_hash::FxHashMap;

use super::model::{Form, Item, number};
use super::versions::Members;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::packages::Findings;

pub fn compare(old: &Item, new: &Item, found: &mut Findings) {
    for reason in [repr_break(old, new), order_break(old, new), cast_break(old, new)].into_iter().flatten() {
        found.add(&old.place, &new.place, ApiRule::LayoutChanged, reason);
    }
    let has_chosen_numbers = old.has("repr") || old.members.iter().any(|variant| variant.discriminant.is_some());
    if old.form != Form::Enum || !has_chosen_numbers || !(can_be_cast(old) || old.has("repr")) {
        return;
    }
    let (old_numbers, new_numbers, new_variants) = (numbers(old), numbers(new), Members::of(new));
    for variant in old.members.iter().filter(|variant| variant.is_offered()) {
        let name = variant.name.as_str();
        if let (Some(before), Some(after)) = (old_numbers.get(name), new_numbers.get(name))
            && let Some(successor) = new_variants.like(variant)
            && before != after
        {
            let reason = format!("has the discriminant {after}, not {before}");
            found.add(&variant.place, &successor.place, ApiRule::LayoutChanged, reason);
        }
    }
}

fn hints(item: &Item) -> Vec<&str> {
    let written = item.arguments("repr").into_iter().filter(|hint| *hint != "Rust");
    written.map(|hint| if hint == "packed(1)" { "packed" } else { hint }).collect()
}

fn repr_break(old: &Item, new: &Item) -> Option<String> {
    let (before, after) = (hints(old), hints(new));
    // `transparent` around private fields is a detail of the implementation.
    let is_promise = |hint: &str| hint != "transparent" || old.members.iter().any(Item::is_offered);
    if let Some(lost) = before.iter().find(|hint| !after.contains(hint) && is_promise(hint)) {
        return Some(format!("no longer repr({lost})"));
    }
    // Users cannot borrow a packed field, nor put an aligned type into a packed one.
    let restricts = |hint: &str| hint.starts_with("packed") || hint.starts_with("align");
    let gained = after.iter().find(|hint| !before.contains(hint) && restricts(hint))?;
    Some(format!("now repr({gained})"))
}

fn order_break(old: &Item, new: &Item) -> Option<String> {
    let new_members = Members::of(new);
    let mut offered = old.members.iter().filter(|member| member.is_offered());
    let has_reordered_variant =
        offered.any(|before| new_members.like(before).is_some_and(|after| is_reordered(before, after)));
    let is_own_order_changed = old.form != Form::Union && is_reordered(old, new);
    if hints(old).contains(&"C") && (has_reordered_variant || (old.form == Form::Struct && is_own_order_changed)) {
        return Some("the fields of a repr(C) type have another order".into());
    }
    let derives_order = old.derives().contains(&"PartialOrd") && new.derives().contains(&"PartialOrd");
    if derives_order && (has_reordered_variant || is_own_order_changed) {
        return Some("its members have another order, which the derived PartialOrd follows".into());
    }
    None
}

/// Whether the public members that both versions have are declared in another order.
fn is_reordered(old: &Item, new: &Item) -> bool {
    let positions: FxHashMap<&str, usize> =
        new.members.iter().enumerate().map(|(position, member)| (member.name.as_str(), position)).collect();
    let offered = old.members.iter().filter(|member| member.is_offered());
    !offered.filter_map(|member| positions.get(member.name.as_str())).is_sorted()
}

/// Whether other crates can write `value as u8`.
fn can_be_cast(item: &Item) -> bool {
    let is_plain = |variant: &Item| variant.members.is_empty() && !variant.has("non_exhaustive");
    item.form == Form::Enum && !item.members.is_empty() && item.members.iter().all(is_plain)
}

fn cast_break(old: &Item, new: &Item) -> Option<String> {
    let is_lost = can_be_cast(old) && !can_be_cast(new) && !new.members.is_empty();
    if is_lost { Some("can no longer be cast to a number".into()) } else { None }
}

/// The discriminants that follow from literals, under the names of their variants.
fn numbers(item: &Item) -> FxHashMap<&str, i128> {
    let mut numbers = FxHashMap::default();
    let mut next = Some(0);
    for variant in &item.members {
        let value = variant.discriminant.as_deref().map_or(next, number);
        numbers.extend(value.map(|value| (variant.name.as_str(), value)));
        next = value.and_then(|value| value.checked_add(1));
    }
    numbers
}
