//! Compares two versions of a named type: what it is made of, its fields and methods, and what implements it.
//!
//! Invariant: a member that the type declared itself and has lost is not reported here, since it is a symbol that the
//! delta misses by itself. A new field is no break, as in Go's own promise of compatibility.

use std::mem::discriminant;

use super::members::{Members, Selector, is_exported};
use super::read::{Declaration, Form};
use super::types::{Head, Package, Type};
use super::versions::Versions;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::Breaks;
use crate::semantics::lang::compat::packages::{Findings, Place};

impl Versions<'_> {
    /// `named` is the name that both declarations have.
    pub fn compare_type(&self, named: &Type, old: &Declaration, new: &Declaration, found: &mut Findings) {
        let mut breaks = Breaks::default();
        self.compare_type_parameters(&old.constraints, &new.constraints, &mut breaks);
        let (before, after) = (self.old.underlying(named), self.new.underlying(named));
        if old.form == Form::Alias {
            self.compare_alias(named, old, new, &mut breaks);
        } else if let Some(reason) = self.underlying_break(&before, &after) {
            breaks.add(ApiRule::TypeChanged, reason);
        } else {
            let (old_members, new_members) = (self.old.members(named), self.new.members(named));
            self.compare_members(&old_members, &new_members, old, new, found);
            if matches!(before.head, Head::Interface) {
                self.compare_requirements(&old_members, &new_members, old, new, found);
            } else if self.old.is_comparable(named) == Some(true) && self.new.is_comparable(named) == Some(false) {
                breaks.add(ApiRule::TypeChanged, "can no longer be compared with == or be the key of a map");
            }
        }
        found.add_all(&old.place, &new.place, breaks);
    }

    fn compare_alias(&self, named: &Type, old: &Declaration, new: &Declaration, breaks: &mut Breaks) {
        if new.form == Form::Alias {
            if !self.same(&old.holds, &new.holds) {
                breaks.add(ApiRule::TypeChanged, format!("is {}, not {}", new.holds, old.holds));
            }
            return;
        }
        // Users notice only if they could write the type in another way.
        let had_other_name = match &self.old.unaliased(named).head {
            Head::Named(Package::Folder(folder), name) => is_exported(name) && !folder.contains("internal"),
            _ => true,
        };
        if had_other_name && !self.same(&old.holds, named) {
            breaks.add(ApiRule::KindChanged, format!("now a type of its own, and no longer {}", old.holds));
        }
    }

    fn underlying_break(&self, old: &Type, new: &Type) -> Option<String> {
        let is_unknown = |side: &Type| match &side.head {
            Head::Named(package, _) => *package != Package::Universe,
            head => matches!(head, Head::Unknown),
        };
        let has_members = |side: &Type| matches!(side.head, Head::Struct | Head::Interface);
        let is_same_sort = has_members(old) && discriminant(&old.head) == discriminant(&new.head);
        if is_same_sort || is_unknown(old) || is_unknown(new) || self.same(old, new) {
            return None;
        }
        let brief = |side: &Type| match side.head {
            Head::Struct => "a struct".to_owned(),
            Head::Interface => "an interface".to_owned(),
            _ => side.to_string(),
        };
        Some(format!("is {}, not {}", brief(new), brief(old)))
    }

    /// Compares the exported fields and methods for those who use them.
    fn compare_members(
        &self,
        before: &Members,
        after: &Members,
        old: &Declaration,
        new: &Declaration,
        found: &mut Findings,
    ) {
        for (name, had) in before.by_name.iter().filter(|(name, _)| is_exported(name)) {
            let Some(has) = after.by_name.get(name) else {
                if had.is_promoted && !after.may_lack_methods && after.opaque.is_subset(&before.opaque) {
                    found.add(
                        &old.place,
                        &new.place,
                        ApiRule::Removed,
                        format!("no longer has {name} from an embedded type"),
                    );
                }
                continue;
            };
            let mut breaks = self.compare_selectors(had, has);
            if has.is_promoted {
                for promoted in &mut breaks.0 {
                    promoted.reason = format!("its embedded {name}: {}", promoted.reason);
                }
            }
            found.add_all(place_of(had, old), place_of(has, new), breaks);
        }
        let has_gained_members = after.by_name.keys().any(|name| !before.by_name.contains_key(name));
        if let Some(lost) = before.opaque.difference(&after.opaque).find(|name| name.contains('.'))
            && after.opaque.is_subset(&before.opaque)
            && !has_gained_members
        {
            found.add(&old.place, &new.place, ApiRule::SupertypeRemoved, format!("no longer embeds {lost}"));
        }
    }

    fn compare_selectors(&self, old: &Selector, new: &Selector) -> Breaks {
        let mut breaks = Breaks::default();
        if old.is_method != new.is_method {
            breaks.add(ApiRule::KindChanged, if new.is_method { "field became method" } else { "method became field" });
        } else if old.is_method {
            self.compare_signatures(&old.holds, &new.holds, &mut breaks);
        } else if !self.same(&old.holds, &new.holds) {
            breaks.add(ApiRule::TypeChanged, format!("is {}, not {}", new.holds, old.holds));
        }
        if old.is_method && new.needs_pointer && !old.needs_pointer {
            breaks.add(ApiRule::ModifierChanged, "now needs a pointer, so values of its type lack it");
        }
        breaks
    }

    /// Compares two versions of an interface for the types that implement it.
    fn compare_requirements(
        &self,
        before: &Members,
        after: &Members,
        old: &Declaration,
        new: &Declaration,
        found: &mut Findings,
    ) {
        if self.has_fewer_types(before, after) {
            found.add(&old.place, &new.place, ApiRule::TypeParametersChanged, "fewer types meet it");
        }
        // Other packages cannot implement an unexported method. An embedded type that is gone may have had any method.
        let is_sealed = before.by_name.keys().any(|name| !is_exported(name));
        if is_sealed || !before.opaque.is_subset(&after.opaque) {
            return;
        }
        for (name, added) in after.by_name.iter().filter(|(name, _)| !before.by_name.contains_key(*name)) {
            let reason = format!("implementations of {} lack the new {name}", new.place.name);
            found.add(&old.place, place_of(added, new), ApiRule::RequiredMemberAdded, reason);
        }
        let has_lost_methods = before.by_name.keys().any(|name| !after.by_name.contains_key(name));
        if let Some(gained) = after.opaque.difference(&before.opaque).find(|name| name.contains('.'))
            && !has_lost_methods
        {
            found.add(&old.place, &new.place, ApiRule::RequiredMemberAdded, format!("now embeds {gained}"));
        }
    }
}

/// A member that comes from an embedded type is reported on the type that embeds it.
fn place_of<'a>(member: &'a Selector, owner: &'a Declaration) -> &'a Place {
    match &member.place {
        Some(place) if !member.is_promoted => place,
        _ => &owner.place,
    }
}
