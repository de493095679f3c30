//! Compares two versions of a trait, for those who use it, implement it, or make a `dyn` type of it.
//!
//! Invariant: what only implementers would notice is no break if the old trait is sealed.

use rustc_hash::FxHashSet;

use super::data::{compare_generics, compare_value, stays_offered};
use super::fit::Fit;
use super::functions::{self, Function, new_bound};
use super::model::{Form, Head, Item, ItemId, Library, Type};
use super::versions::{Members, Versions};
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::packages::Findings;

/// The standard traits that no `dyn` type can have.
#[rustfmt::skip]
const NEVER_DYN: [&str; 12] = [
    "Sized", "Clone", "Copy", "Default", "Eq", "Ord", "Hash", "From", "Into", "FromStr", "TryFrom", "TryInto",
];
/// How many supertraits of one trait are looked at.
const MAX_FAMILY: usize = 64;

struct Traits<'a> {
    library: &'a Library,
    old: &'a Item,
    new: &'a Item,
    fit: Fit<'a>,
    can_be_implemented: bool,
}

pub fn compare(versions: &Versions, old_id: ItemId, new_id: ItemId, found: &mut Findings) {
    let (old, new) = (&versions.translated[old_id], &versions.new.items[new_id]);
    let can_be_implemented = !is_sealed(&versions.old, old_id);
    let fit = compare_generics(&versions.new, old, new, found);
    let mut traits = Traits { library: &versions.new, old, new, fit, can_be_implemented };
    traits.compare_members(found);

    let mut report = |rule, reason: String| found.add(&old.place, &new.place, rule, reason);
    let old_supertraits: Vec<Type> = old.supertraits().cloned().collect();
    let new_supertraits: Vec<Type> = new.supertraits().cloned().collect();
    for (supertrait, as_declared) in old_supertraits.iter().zip(versions.old.items[old_id].supertraits()) {
        if !versions.old.has_unnameable(as_declared) && !traits.fit.promises(&new_supertraits, supertrait) {
            report(ApiRule::SupertypeRemoved, format!("no longer has the supertrait {supertrait}"));
        }
    }
    if dyn_compatibility(&versions.old, old_id) == Some(true) && dyn_compatibility(&versions.new, new_id) == Some(false)
    {
        report(ApiRule::ModifierChanged, "can no longer be used as a dyn type".into());
    }
    if !can_be_implemented {
        return;
    }
    if old.is("unsafe") != new.is("unsafe") {
        report(ApiRule::ModifierChanged, if new.is("unsafe") { "now unsafe" } else { "no longer unsafe" }.into());
    }
    let mut on_self = new.bounds.clone();
    on_self.retain(|bound| bound.subject.is_self());
    if is_sealed(&versions.new, new_id) {
        report(ApiRule::ModifierChanged, "now sealed, so other crates cannot implement it".into());
    } else if let Some(bound) = traits.fit.unmet(&old.bounds, &on_self) {
        report(ApiRule::RequiredMemberAdded, format!("new supertrait {}", bound.required));
    }
}

impl Traits<'_> {
    fn compare_members(&mut self, found: &mut Findings) {
        let (old_members, new_members) = (Members::of(self.old), Members::of(self.new));
        for before in self.old.members.iter().filter(|member| member.is_offered()) {
            match new_members.like(before) {
                Some(after) if stays_offered(before, after, found) => self.compare_member(before, after, found),
                None if before.form == Form::Alias && (self.can_be_implemented || !self.inherits(before)) => {
                    let reason = format!("associated type {} removed", before.name);
                    found.add(&self.old.place, &self.new.place, ApiRule::Removed, reason);
                }
                _ => {}
            }
        }
        if !self.can_be_implemented {
            return;
        }
        // A macro may have declared the member before.
        let has_macros = self.old.members.iter().any(|member| member.form == Form::Invocation);
        for required in self.new.members.iter().filter(|member| is_required(member)) {
            let reason = match old_members.like(required) {
                None if !has_macros => format!("implementations of {} lack the new {}", self.new.name, required.name),
                Some(before) if before.is_defined => format!("{} lost its default", required.name),
                _ => continue,
            };
            found.add(&self.old.place, &required.place, ApiRule::RequiredMemberAdded, reason);
        }
    }

    /// Whether a supertrait at head has a member of this name.
    fn inherits(&self, member: &Item) -> bool {
        let supertraits = self.new.supertraits().filter_map(Type::local);
        let mut ancestors = supertraits.flat_map(|id| family(self.library, id, |_| true));
        ancestors.any(|id| self.library.items[id].members.iter().any(|inherited| inherited.name == member.name))
    }

    fn compare_member(&mut self, old: &Item, new: &Item, found: &mut Findings) {
        match (old.form, new.form) {
            (Form::Function, Form::Function) => self.compare_method(old, new, found),
            (Form::Constant, Form::Constant) => compare_value(&mut self.fit, old, new, found),
            (Form::Alias, Form::Alias) => self.compare_associated_type(old, new, found),
            _ => found.add(&old.place, &new.place, ApiRule::KindChanged, format!("now a {}", new.form)),
        }
    }

    fn compare_method(&self, old: &Item, new: &Item, found: &mut Findings) {
        let before = Function { item: old, owner: Some(self.old) };
        let after = Function { item: new, owner: Some(self.new) };
        let mut breaks = functions::compare(self.library, before, after);
        if breaks.0.is_empty() && self.can_be_implemented {
            // An implementation repeats the old signature, so that must serve the callers of the new one.
            let keeps_generics = self.old.generics.len() == self.new.generics.len();
            let is_stricter = keeps_generics && !functions::compare(self.library, after, before).0.is_empty();
            if is_stricter || old.abi != new.abi {
                breaks.add(ApiRule::OverrideBroken, "implementations no longer match its signature");
            }
        }
        found.add_all(&old.place, &new.place, breaks);
    }

    fn compare_associated_type(&mut self, old: &Item, new: &Item, found: &mut Findings) {
        let mut report = |reason: String| found.add(&old.place, &new.place, ApiRule::TypeParametersChanged, reason);
        if (old.lifetimes, old.generics.len()) != (new.lifetimes, new.generics.len()) {
            return report(format!("associated type {} has other generic parameters", new.name));
        }
        self.fit.align(&old.generics, &new.generics);
        let old_bounds = [self.old.bounds.clone(), old.bounds.clone()].concat();
        if self.can_be_implemented
            && let Some(bound) = self.fit.unmet(&old_bounds, &new.bounds)
        {
            report(new_bound(bound));
        }
        let is_on_itself = |subject: &Type| subject.head == Head::Projection(new.name.clone());
        let kept = self.new.bounds.iter().chain(&new.bounds).filter(|bound| is_on_itself(&bound.subject));
        let kept: Vec<Type> = kept.map(|bound| bound.required.clone()).collect();
        for bound in old.bounds.iter().filter(|bound| is_on_itself(&bound.subject)) {
            if !self.fit.promises(&kept, &bound.required) {
                report(format!("associated type {} is no longer {}", new.name, bound.required));
            }
        }
    }
}

fn is_required(member: &Item) -> bool {
    !member.is_defined && matches!(member.form, Form::Function | Form::Constant | Form::Alias)
}

/// The trait, and those of its supertraits in the crate that are wanted.
fn family(library: &Library, id: ItemId, is_wanted: impl Fn(&Type) -> bool) -> Vec<ItemId> {
    let mut family = vec![id];
    let mut seen = FxHashSet::from_iter([id]);
    let mut next = 0;
    while next < family.len().min(MAX_FAMILY) {
        let supertraits = library.items[family[next]].supertraits().filter(|supertrait| is_wanted(supertrait));
        family.extend(supertraits.filter_map(Type::local).filter(|id| seen.insert(*id)));
        next += 1;
    }
    family
}

/// Whether an implementation in another crate would have to write a name that it cannot, or one that is hidden.
fn is_sealed(library: &Library, id: ItemId) -> bool {
    // Any type can get a supertrait from a blanket implementation whose own bounds are open.
    let is_open = |block: &Item| !block.bounds.iter().any(|bound| library.has_unnameable(&bound.required));
    let must_be_written = |supertrait: &Type| !library.blanket_impls(supertrait).any(is_open);
    family(library, id, must_be_written).into_iter().any(|id| {
        let item = &library.items[id];
        // A macro declares a supertrait that nothing resolves, and this name says what for.
        let has_generated_seal = item.supertraits().any(|named| named.local().is_none() && named.name() == "Sealed");
        let mut required = item.members.iter().filter(|member| is_required(member));
        let has_closed_member = required.any(|member| {
            let mut types = member.params.iter().map(|(_, param)| param).chain(&member.holds);
            member.is_hidden() || types.any(|written| library.has_unnameable(written))
        });
        !library.exported.contains_key(&id) || has_generated_seal || has_closed_member
    })
}

/// Whether `dyn Trait` is a type. That is not known if a supertrait is from a dependency.
fn dyn_compatibility(library: &Library, id: ItemId) -> Option<bool> {
    let mut answer = Some(true);
    for item in family(library, id, |_| true).into_iter().map(|id| &library.items[id]) {
        let is_obstacle = |supertrait: &Type| {
            let name = supertrait.standard_name();
            let compares_with_self = matches!(name, "PartialEq" | "PartialOrd") && supertrait.args.is_empty();
            NEVER_DYN.contains(&name) || compares_with_self || supertrait.positional().any(names_self)
        };
        if item.supertraits().any(is_obstacle) || item.members.iter().any(keeps_from_dyn) {
            return Some(false);
        }
        if item.supertraits().any(Type::is_foreign) {
            answer = None;
        }
    }
    answer
}

fn keeps_from_dyn(member: &Item) -> bool {
    // A bound on `Self` that is not an auto trait may include `Sized`, which leaves the member out of the `dyn` type.
    let may_be_sized = |bound: &Type| bound.head != Head::Static && !matches!(bound.name(), "Send" | "Sync" | "Unpin");
    if member.supertraits().any(may_be_sized) {
        return false;
    }
    match member.form {
        Form::Constant => true,
        Form::Alias => member.lifetimes > 0 || !member.generics.is_empty(),
        Form::Function if member.receiver().is_some_and(Type::is_self) => false,
        Form::Function => {
            let mut types = member.params.iter().skip(1).map(|(_, param)| param).chain(&member.holds);
            member.receiver().is_none()
                || !member.generics.is_empty()
                || member.is("async")
                || types.any(|written| names_self(written) || written.contains(&|part| part.head == Head::Impl))
        }
        _ => false,
    }
}

/// Whether `Self` is a part of a type, other than through an associated type.
fn names_self(written: &Type) -> bool {
    written.is_self() || (!matches!(written.head, Head::Projection(_)) && written.args.iter().any(names_self))
}
