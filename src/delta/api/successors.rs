//! Finds what users get at head when they write what they wrote for a symbol at base.
//!
//! A symbol with a public name is looked up by that address. A member is looked up in what its type has become, and in
//! that type's bases. In a language whose names are not listed, a symbol is looked up by its qualified name.
//!
//! Invariant: a member of a type that is gone is not missed by itself, and a file that was not read in full proves no
//! removal of a name that it still mentions.

use std::ptr;

use rustc_hash::FxHashSet;

use super::Judge;
use super::codebase::{is_type, owner_name};
use super::compare::Successor;
use super::names::Address;
use super::spelling::{aliased_name, mentions};
use crate::base::error::Result;
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::base::paths;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::{Breaks, Codebase, Declared};
use crate::semantics::lang::{self, has_modifier};

/// A type is not searched for a member beyond this many of its bases.
const MAX_BASES: usize = 64;
/// Types are not followed outwards through more levels of nesting.
const MAX_NESTING: usize = 8;

impl Judge<'_> {
    /// Whether a symbol is followed by its addresses.
    pub fn has_address(&self, old: &Declared) -> Result<bool> {
        Ok(self.addresses_compare && self.base.is_listed(old) && !self.base.public_names(&old.id)?.is_empty())
    }

    pub fn at_address(&self, old: &Declared, address: &Address) -> Result<Vec<Successor>> {
        let mut successors = Vec::new();
        for id in self.head.names.at(address)? {
            let Some(symbol) = self.head.with_id(id)? else { continue };
            let id_at_base = self.comparison.diff.id_at_base(id);
            let was_beside_it = *id_at_base != old.id && self.base.names.at(address)?.contains(id_at_base);
            successors.push(Successor { symbol, was_beside_it });
        }
        Ok(successors)
    }

    /// How the users of a symbol that has no address break. It is `None` if what they write leads nowhere.
    pub fn follow(&self, old: &Declared) -> Result<Option<Breaks>> {
        let paired = self.comparison.diff.id_at_head(&old.id);
        let Some(owner) = self.base.owner(old)? else {
            let found = self.compare_with_any(old, &self.by_qualified_name(old)?, Some(paired))?;
            return if found.is_none() && self.may_be_unread(old, old.id.path())? { Ok(unharmed()) } else { Ok(found) };
        };
        let mut breaks = Breaks::default();
        for holder in self.base.holders(owner.clone())? {
            // An heir that has a member of this name never showed that of its base.
            if holder.id != owner.id && !self.base.members_named(&holder, &old.name)?.is_empty() {
                continue;
            }
            let types = self.types_after(&holder, MAX_NESTING)?;
            if types.is_empty() {
                continue;
            }
            match self.compare_with_any(old, &self.members_after(old, &types)?, Some(paired))? {
                Some(found) if breaks.0.is_empty() => breaks = found,
                None if !self.is_supplied(old, &types)? => return Ok(None),
                _ => {}
            }
        }
        Ok(Some(breaks))
    }

    /// Whether a file may declare a symbol's name at head in a part that was not read, or that a macro writes.
    pub fn may_be_unread(&self, old: &Declared, path: &str) -> Result<bool> {
        if let Some(is_given_to_macro) = old.api.surface.is_given_to_macro
            && let (Some(before), Some(after)) = (self.base.source(path)?, self.head.source(path)?)
            && is_given_to_macro(&after, &old.name)
            && !is_given_to_macro(&before, &old.name)
        {
            return Ok(true);
        }
        if !self.head.file(path)?.is_incomplete && !self.base.file(path)?.is_incomplete {
            return Ok(false);
        }
        let Some(after) = self.head.source(path)? else { return Ok(self.head.file(path)?.is_incomplete) };
        Ok(old.name.is_empty() || mentions(&after, &old.name))
    }

    /// What a type of the base has become to its users.
    fn types_after(&self, old: &Declared, nesting_left: usize) -> Result<Vec<Declared>> {
        let mut successors = Vec::new();
        if self.has_address(old)? {
            for row in self.base.public_names(&old.id)? {
                successors.extend(self.at_address(old, &Address::of(&row))?);
            }
        } else if !self.base.can_be_named(old)? {
            // A type that only leaks may take any name, so it is followed as the diff has paired it.
            let mut same = self.head.with_id(self.comparison.diff.id_at_head(&old.id))?;
            if let Some(symbol) = &same
                && !self.head.is_on_surface(symbol)?
            {
                same = None;
            }
            successors.extend(same.map(|symbol| Successor { symbol, was_beside_it: false }));
        } else if let Some(owner) = self.base.owner(old)? {
            if nesting_left > 0 {
                successors = self.members_after(old, &self.types_after(&owner, nesting_left - 1)?)?;
            }
        } else {
            successors = self.by_qualified_name(old)?;
        }

        let mut types: Vec<Declared> = Vec::new();
        for Successor { symbol, was_beside_it } in successors {
            let meaning = self.head.behind_aliases(&symbol)?;
            let counts = !was_beside_it || (is_type(&meaning) && meaning.generics.len() == old.generics.len());
            // Nothing is known of the members of what a call makes, or of an alias of something from elsewhere.
            let is_opaque = (meaning.kind != old.kind && !is_type(&meaning)) || aliased_name(&meaning).is_some();
            if counts && !is_opaque && types.iter().all(|known| known.id != meaning.id) {
                types.push(meaning);
            }
        }
        Ok(types)
    }

    /// The members of `types` and of their bases that answer to the name of `old`.
    fn members_after(&self, old: &Declared, types: &[Declared]) -> Result<Vec<Successor>> {
        let diff = &self.comparison.diff;
        let overridden = self.base.targets(&old.id, |edge| edge.kind == EdgeKind::Overrides)?;
        let mut successors = Vec::new();
        for (position, owner) in self.with_bases(types)?.iter().enumerate() {
            let is_own = position < types.len();
            if old.api.surface.members_hide_inherited && !is_own && !successors.is_empty() {
                break;
            }
            let mut members = self.head.members_named(owner, &old.name)?;
            if old.kind == Kind::Constructor
                && is_own
                && (owner.name != owner_name(old) || !ptr::eq(owner.api, old.api))
            {
                members = self.head.members(owner)?;
                members.retain(|member| member.kind == Kind::Constructor);
            }
            // The component of a record may supply the method, which `is_supplied` decides.
            if old.kind == Kind::Method && has_modifier(owner, &["record"]) {
                members.retain(|member| member.kind != Kind::Field);
            }
            for symbol in members {
                let is_itself = diff.id_at_base(&symbol.id) == &old.id;
                let is_visible = symbol.visibility >= Visibility::Protected;
                if is_itself || (is_visible && trait_of(&symbol) == trait_of(old)) {
                    let was_behind_it = overridden.iter().any(|method| method.id == symbol.id);
                    let was_beside_it = !is_itself && !was_behind_it && self.base.with_id(&symbol.id)?.is_some();
                    successors.push(Successor { symbol, was_beside_it });
                }
            }
        }
        Ok(successors)
    }

    /// The types themselves, and then those that they take members from, the nearest first.
    fn with_bases(&self, types: &[Declared]) -> Result<Vec<Declared>> {
        let mut all = types.to_vec();
        let mut met: FxHashSet<_> = types.iter().map(|owner| owner.id.clone()).collect();
        let mut next = 0;
        while next < all.len().min(MAX_BASES) {
            let owner = &all[next];
            let mut bases = self.head.bases(owner)?;
            // An alias such as `Base & { id: string }` has the members of its parts.
            if owner.kind == Kind::Type && owner.signature.contains(" = ") {
                bases.extend(self.head.targets(&owner.id, |edge| edge.kind == EdgeKind::Type)?);
            }
            all.extend(bases.into_iter().filter(|base| met.insert(base.id.clone())));
            next += 1;
        }
        Ok(all)
    }

    /// Whether the types may have a member that the repository no longer declares.
    fn is_supplied(&self, old: &Declared, types: &[Declared]) -> Result<bool> {
        let rules = &old.api.surface;
        if rules.universal_methods.split_whitespace().any(|name| name == old.name)
            || self.may_be_unread(old, old.id.path())?
            || self.overrides_outsider(old)?
        {
            return Ok(true);
        }
        for owner in types {
            if (rules.supplies)(old, owner, &self.head)? {
                return Ok(true);
            }
            let is_default_constructor =
                old.kind == Kind::Constructor && rules.has_default_constructor && old.params.is_empty();
            if !is_default_constructor && trait_of(old).is_none() {
                continue;
            }
            let members = self.head.members(owner)?;
            let is_there = match trait_of(old) {
                // While a type implements a trait, it has all of the trait's methods.
                Some(name) => members.iter().any(|member| trait_of(member) == Some(name)),
                None => members.iter().all(|member| member.kind != Kind::Constructor),
            };
            if is_there {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a method took the place of one from a base outside the repository, which is still there.
    fn overrides_outsider(&self, old: &Declared) -> Result<bool> {
        if !old.kind.is_callable() || !self.base.targets(&old.id, |edge| edge.kind == EdgeKind::Overrides)?.is_empty() {
            return Ok(false);
        }
        let is_marker = |decorator: &String| decorator.to_ascii_lowercase().trim_end_matches(']').ends_with("override");
        if has_modifier(old, &["override"]) || old.decorators.iter().any(is_marker) {
            return Ok(true);
        }
        let Some(source) = self.base.source(old.id.path())? else { return Ok(false) };
        let calls = ["super.", "super().", "parent::"].map(|receiver| format!("{receiver}{}(", old.name));
        if old.kind == Kind::Constructor || !calls.iter().any(|call| source.contains(call)) {
            return Ok(false);
        }
        let mut lines = source.lines().take(old.end.0 as usize).skip(old.start.0.saturating_sub(1) as usize);
        Ok(lines.any(|line| calls.iter().any(|call| line.contains(call))))
    }

    /// The symbols at head that users find where they found `old`, as far as its name and path tell.
    fn by_qualified_name(&self, old: &Declared) -> Result<Vec<Successor>> {
        let diff = &self.comparison.diff;
        let old_path = old.id.path();
        let mut namesakes = self.head.namesakes(old.id.qualified(), &old.name)?;
        if namesakes.is_empty() {
            namesakes.extend(self.head.with_id(&old.id)?);
        }
        let imported = self
            .head
            .targets(&old.id.top_level(), |edge| edge.kind == EdgeKind::Import && edge.dst.key() == old.id.key())?;
        let mut successors = Vec::new();
        for symbol in namesakes {
            let path = symbol.id.path();
            let is_there = match old.api.address {
                _ if !owner_name(old).is_empty() => true,
                lang::Address::File => path == old_path || imported.iter().any(|found| found.id == symbol.id),
                lang::Address::Folder => paths::parent(path) == paths::parent(old_path),
                lang::Address::NameAlone => true,
            };
            let is_itself = diff.id_at_base(&symbol.id) == &old.id;
            let is_kin = ptr::eq(symbol.api, old.api) && self.head.can_be_named(&symbol)?;
            if is_there && (is_itself || is_kin) {
                let was_beside_it = !is_itself && self.base.with_id(&symbol.id)?.is_some();
                successors.push(Successor { symbol, was_beside_it });
            }
        }
        Ok(successors)
    }

    /// Judges a public member that is still there, but that its type no longer shows to outsiders.
    pub fn narrowed(&self, old: &Declared, new: &Declared) -> Result<Breaks> {
        let mut breaks = Breaks::default();
        if new.visibility < old.visibility {
            breaks.add(ApiRule::VisibilityNarrowed, format!("now {}", new.visibility));
        } else if self.head.is_hidden(new)? {
            breaks.add(ApiRule::VisibilityNarrowed, "now marked as not for outsiders");
        }
        Ok(breaks)
    }
}

fn unharmed() -> Option<Breaks> {
    Some(Breaks::default())
}

/// The trait that a member implements, as its key has it: `@Debug` for `Buffer.fmt@Debug~2`.
fn trait_of(member: &Declared) -> Option<&str> {
    if !member.id.implements_trait() {
        return None;
    }
    member.id.key()[member.id.qualified().len()..].split('~').next()
}
