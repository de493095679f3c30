//! Compares the `impl` blocks of two versions of a crate: the methods of each type, and the traits that it has.
//!
//! Invariant: a trait is reported as lost only if no macro and no unread file can implement it at head.

use rustc_hash::{FxHashMap, FxHashSet};

use super::data::{compare_value, stays_offered};
use super::fit::Fit;
use super::functions::{self, Function, new_bound};
use super::model::{Form, Head, Item, ItemId, Library, Type};
use super::versions::{Members, Versions};
use crate::base::kinds::Visibility;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::Break;
use crate::semantics::lang::compat::packages::{Finding, Findings};

/// Users cannot depend on `Drop`, and a type has the others without saying so.
const NOT_COMPARED: [&str; 6] = ["Drop", "Send", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe"];
/// The attributes on a type that are not macros, or that only serve a plain derive.
const INERT: [&str; 11] =
    ["derive", "doc", "repr", "non_exhaustive", "must_use", "deprecated", "allow", "expect", "warn", "deny", "serde"];
/// How many namesakes are tried for one method or implementation. With more, none is taken as proof.
const MAX_CANDIDATES: usize = 200;

/// Compares the methods and constants that a type has of its own.
pub fn compare_inherent(versions: &Versions, old_id: ItemId, new_id: ItemId, found: &mut Findings) {
    let mut by_name = FxHashMap::<&str, Vec<Function>>::default();
    for block in versions.new.impls(new_id).filter(|block| block.implemented.is_none()) {
        for item in &block.members {
            by_name.entry(&item.name).or_default().push(Function { item, owner: Some(block) });
        }
    }
    let blocks = versions.old.impl_ids(old_id).iter().map(|&id| &versions.translated[id]);
    for block in blocks.filter(|block| block.implemented.is_none() && !block.is_hidden() && !block.has_syntax_errors) {
        for item in block.members.iter().filter(|member| member.is_offered()) {
            let Some(candidates) = by_name.get(item.name.as_str()) else { continue };
            if candidates.len() > MAX_CANDIDATES {
                continue;
            }
            // Blocks for other type arguments or configurations can have the same name, and one that fits is enough.
            let old = Function { item, owner: Some(block) };
            let outcomes =
                candidates.iter().map(|&new| (compare_member(versions, old, new), subject(new) != subject(old)));
            if let Some((best, _)) = outcomes.min_by_key(|(outcome, is_other)| (!outcome.0.is_empty(), *is_other)) {
                found.0.extend(best.0);
            }
        }
    }
    let copy_of = |library: &Library, id| library.impl_of(id, "Copy").is_some();
    let (old, new) = (&versions.old.items[old_id], &versions.new.items[new_id]);
    let was_surely_moved = !versions.old.is_partial && old.opaque_derives().is_empty() && old.conditions.is_empty();
    if was_surely_moved && !copy_of(&versions.old, old_id) && copy_of(&versions.new, new_id) {
        found.add(
            &old.place,
            &new.place,
            ApiRule::ModifierChanged,
            "now Copy, so closures borrow it and do not move it",
        );
    }
}

fn subject<'a>(member: Function<'a>) -> Option<&'a Type> {
    member.owner?.holds.as_ref()
}

fn compare_member(versions: &Versions, old: Function, new: Function) -> Findings {
    let mut found = Findings::default();
    let (before, after) = (old.item, new.item);
    let Some(block) = new.owner else { return found };
    if block.has_syntax_errors || !stays_offered(before, after, &mut found) {
        return found;
    }
    if block.is_hidden() && !after.has("deprecated") {
        found.add(&before.place, &after.place, ApiRule::VisibilityNarrowed, "now hidden from the documentation");
    } else if before.form != after.form {
        found.add(&before.place, &after.place, ApiRule::KindChanged, format!("now a {}", after.form));
    } else if before.form == Form::Function {
        found.add_all(&before.place, &after.place, functions::compare(&versions.new, old, new));
    } else {
        compare_value(&mut Fit::new(&versions.new, &block.generics), before, after, &mut found);
    }
    found
}

/// The implementations of traits at head, and what macros may add to them.
struct Implementations<'a> {
    versions: &'a Versions,
    /// Under the names of the trait and of the type, which is empty for a type without one.
    by_names: FxHashMap<(&'a str, &'a str), Vec<&'a Item>>,
    /// The names that are passed to macros, or that stand in a macro's rules.
    in_invocations: FxHashSet<&'a str>,
    in_definitions: FxHashSet<&'a str>,
}

/// Reports each implementation of a trait that no new one covers.
pub fn compare_trait_impls(versions: &Versions, found: &mut Findings) {
    let at_head = Implementations::new(versions);
    for (declared, old) in versions.old.items.iter().zip(&versions.translated) {
        let (Some(subject), Some(implemented)) = (&declared.holds, &declared.implemented) else { continue };
        let is_private =
            versions.old.has_unnameable(implemented) || subject.args.iter().any(|arg| versions.old.has_unnameable(arg));
        if is_private || declared.is("!") || declared.is_hidden() || NOT_COMPARED.contains(&implemented.name()) {
            continue;
        }
        // If one of the items that it names is gone, that is the news.
        let is_gone = |part: &Type| part.local().is_some_and(|id| versions.successor(id).is_none());
        if declared.has_syntax_errors || subject.contains(&is_gone) || implemented.contains(&is_gone) {
            continue;
        }
        let Some(old_id) = first_local(subject).or_else(|| first_local(implemented)) else { continue };
        let Some(new_id) = versions.successor(old_id) else { continue };
        let (old_owner, new_owner) = (&versions.old.items[old_id], &versions.new.items[new_id]);
        if old_owner.visibility != Visibility::Public {
            continue;
        }
        if let Some((rule, reason)) = at_head.judge(old, old_owner, new_owner) {
            let mut also_about = Vec::new();
            if rule == ApiRule::SupertypeRemoved {
                let methods = old.members.iter().filter(|member| member.form == Form::Function);
                also_about.extend(methods.map(|method| method.place.clone()));
            }
            let (old, new) = (old_owner.place.clone(), new_owner.place.clone());
            found.0.push(Finding { old, new, found: Break { rule, reason }, also_about });
        }
    }
}

fn first_local(written: &Type) -> Option<ItemId> {
    written.local().or_else(|| written.args.iter().find_map(first_local))
}

impl<'a> Implementations<'a> {
    fn new(versions: &'a Versions) -> Self {
        let mut by_names = FxHashMap::<_, Vec<&Item>>::default();
        for item in &versions.new.items {
            if let (Some(subject), Some(implemented)) = (&item.holds, &item.implemented) {
                by_names.entry((implemented.name(), subject.name())).or_default().push(item);
            }
        }
        let words_of = |form: Form| {
            let macros = versions.new.items.iter().filter(|item| item.form == form);
            macros.flat_map(|item| &item.words).map(String::as_str).collect()
        };
        Self { versions, by_names, in_invocations: words_of(Form::Invocation), in_definitions: words_of(Form::Macro) }
    }

    fn candidates(&self, implemented: &Type, subject: &Type) -> Vec<&'a Item> {
        let keys = [(implemented.name(), subject.name()), (implemented.name(), "")];
        let by_names: &FxHashMap<(&str, &str), Vec<&'a Item>> = &self.by_names;
        keys.iter().filter_map(|key| by_names.get(key)).flatten().take(MAX_CANDIDATES).copied().collect()
    }

    /// How users of an old implementation break. The owners are the two versions of the item that it is reported on.
    fn judge(&self, old: &Item, old_owner: &Item, new_owner: &Item) -> Option<(ApiRule, String)> {
        let (subject, implemented) = (old.holds.as_ref()?, old.implemented.as_ref()?);
        let mut nearest = None;
        for (subject, implemented) in equivalents(subject, implemented) {
            let candidates = self.candidates(&implemented, &subject);
            if candidates.len() == MAX_CANDIDATES {
                return None;
            }
            for new in candidates {
                let mut fit = Fit::new(&self.versions.new, &new.generics);
                if fit.same(&subject, new.holds.as_ref()?) && same_trait(&mut fit, &implemented, &subject, new) {
                    // An implementation without a shortfall covers the old one, which ends the search.
                    nearest = Some(shortfall(&mut fit, old, new)?);
                }
            }
        }
        if nearest.is_some() || self.may_be_generated(old, old_owner, new_owner) {
            return nearest;
        }
        if subject.name() == new_owner.name {
            return Some((ApiRule::SupertypeRemoved, format!("no longer implements {implemented}")));
        }
        Some((ApiRule::SupertypeRemoved, format!("{subject} no longer implements {implemented}")))
    }

    fn may_be_generated(&self, old: &Item, old_owner: &Item, new_owner: &Item) -> bool {
        let trait_name = old.implemented.as_ref().map_or("", Type::name);
        let is_in_rules = self.in_definitions.contains(trait_name);
        let is_by_macro = match new_owner.form {
            Form::Trait => is_in_rules || self.in_invocations.contains(trait_name),
            _ => {
                let name = new_owner.name.as_str();
                self.in_invocations.contains(name) || (is_in_rules && self.in_definitions.contains(name))
            }
        };
        // The macros that stood beside a derive did not implement its trait.
        let (before, after) = (macros_on(old_owner), macros_on(new_owner));
        let is_by_attribute = after.iter().any(|name| old.name != "derive" || !before.contains(name));
        self.versions.new.is_partial || is_by_macro || is_by_attribute
    }
}

fn macros_on(item: &Item) -> Vec<&str> {
    item.attribute_names().filter(|name| !INERT.contains(name)).chain(item.opaque_derives()).collect()
}

/// An implementation, and those from which the standard library would provide it.
fn equivalents(subject: &Type, implemented: &Type) -> Vec<(Type, Type)> {
    let with = |name: &str, arg: &Type| Type { args: vec![arg.clone()], ..Type::named(name) };
    let mut all = vec![(subject.clone(), implemented.clone())];
    match (implemented.standard_name(), implemented.args.first()) {
        ("Into", Some(target)) => all.push((target.clone(), with("From", subject))),
        ("TryInto", Some(target)) => all.push((target.clone(), with("TryFrom", subject))),
        ("TryFrom", Some(source)) => all.push((subject.clone(), with("From", source))),
        ("ToString", _) => all.push((subject.clone(), Type::named("Display"))),
        ("IntoIterator", _) => all.push((subject.clone(), Type::named("Iterator"))),
        _ => {}
    }
    all
}

/// The argument of `PartialEq` and of the operators is `Self` unless it is written.
fn same_trait(fit: &mut Fit, old: &Type, old_subject: &Type, new: &Item) -> bool {
    let (Some(implemented), Some(subject)) = (&new.implemented, &new.holds) else { return false };
    let is_standard = !old.standard_name().is_empty();
    match (old.args.first(), implemented.args.first()) {
        (None, Some(other)) if is_standard => fit.same(old_subject, other),
        (Some(other), None) if is_standard => fit.same(other, subject),
        _ => fit.same(old, implemented),
    }
}

/// What a new implementation of the same trait for the same type no longer gives.
fn shortfall(fit: &mut Fit, old: &Item, new: &Item) -> Option<(ApiRule, String)> {
    let implemented = old.implemented.as_ref()?;
    if new.has_syntax_errors {
        return None;
    }
    if let Some(bound) = fit.unmet(&old.bounds, &new.bounds) {
        return Some((ApiRule::TypeParametersChanged, format!("{} to implement {implemented}", new_bound(bound))));
    }
    // A blanket implementation for `T` has the name `T::Item` for what the old one wrote out.
    let is_blanket = new.holds.as_ref().is_some_and(|subject| matches!(subject.head, Head::Param(_)));
    let new_members = Members::of(new);
    for member in old.members.iter().filter(|member| member.form == Form::Alias && member.generics.is_empty()) {
        if let (Some(before), Some(after)) =
            (&member.holds, new_members.like(member).and_then(|new| new.holds.as_ref()))
            && !is_blanket
            && !fit.same(before, after)
        {
            return Some((ApiRule::TypeChanged, format!("{implemented}::{} is {after}, not {before}", member.name)));
        }
    }
    None
}
