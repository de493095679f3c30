//! Decides which symbols are on the public surface of one side.
//!
//! A symbol is on it if a package publishes a name for it, or if it is a visible member of a type that is on it. So is a
//! type without a public name that *leaks*: something on the surface extends it, or has it in its signature.
//!
//! Invariant: test code is never public. A search that finds nothing settles every symbol that it met, so all searches
//! together take time in proportion to the symbols and edges that they read.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::codebase::{Side, is_type, owner_name};
use super::spelling::{aliased_name, lines_tagged, mentions};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::base::paths;
use crate::semantics::lang::compat::{Codebase, Declared};
use crate::semantics::lang::{Address, has_modifier};
use crate::store::tables::{EdgeRow, PublicNameRow};

/// The manifests of the packages that expose a symbol. A symbol can be public without any.
pub type Exposure = Rc<[String]>;

/// What has been found out so far.
#[derive(Default)]
pub struct Exposures {
    by_symbol: RefCell<FxHashMap<SymbolId, Option<Exposure>>>,
    /// For each file, the lines of the declarations whose documentation calls them internal.
    internal_lines: RefCell<FxHashMap<String, FxHashSet<u32>>>,
}

/// The declarations that would make a symbol usable, if they were on the surface.
#[derive(Default)]
struct Carriers {
    /// The types that extend it.
    heirs: Vec<Declared>,
    /// Those that have it in their signature.
    users: Vec<Declared>,
}

impl Side<'_> {
    /// Whether `public_names` decides for a symbol. Otherwise its visibility and its path do.
    pub fn is_listed(&self, symbol: &Declared) -> bool {
        // Only a module that is a file has exports, from which `[api]` could make further rows.
        let is_included_whole = symbol.api.address != Address::File && self.overrides.includes(symbol.id.path());
        self.names.are_stored && symbol.api.surface.is_listed() && !is_included_whole
    }

    pub fn public_names(&self, id: &SymbolId) -> Result<Vec<PublicNameRow>> {
        Ok(self.file(id.path())?.public_names.get(id).cloned().unwrap_or_default())
    }

    pub fn is_on_surface(&self, symbol: &Declared) -> Result<bool> {
        Ok(self.exposure(symbol)?.is_some())
    }

    /// Whether outsiders can write the symbol's name, in a module or after a value of its type.
    pub fn can_be_named(&self, symbol: &Declared) -> Result<bool> {
        if self.is_hidden(symbol)? {
            return Ok(false);
        }
        if self.own_exposure(symbol)?.is_some() {
            return Ok(true);
        }
        match self.showing_owner(symbol)? {
            Some(owner) => self.is_on_surface(&owner),
            None => Ok(false),
        }
    }

    /// Searches outwards from a symbol for one that has a public name.
    pub fn exposure(&self, start: &Declared) -> Result<Option<Exposure>> {
        let settled = &self.exposures.by_symbol;
        let mut met = FxHashSet::from_iter([start.id.clone()]);
        let mut pending = VecDeque::from([start.clone()]);
        while let Some(symbol) = pending.pop_front() {
            let known = settled.borrow().get(&symbol.id).cloned();
            if known == Some(None) || self.is_hidden(&symbol)? {
                continue;
            }
            let found = if known.is_some() { known.flatten() } else { self.own_exposure(&symbol)? };
            if found.is_some() {
                settled.borrow_mut().insert(start.id.clone(), found.clone());
                return Ok(found);
            }
            let mut ways: Vec<Declared> = self.showing_owner(&symbol)?.into_iter().collect();
            if is_type(&symbol) || owner_name(&symbol).is_empty() {
                let Carriers { heirs, users } = self.carriers(&symbol)?;
                ways.extend(heirs.into_iter().chain(users));
            }
            pending.extend(ways.into_iter().filter(|way| met.insert(way.id.clone())));
        }
        settled.borrow_mut().extend(met.into_iter().map(|id| (id, None)));
        Ok(None)
    }

    /// The types whose values outsiders hold when they use a member of `owner`. For a base that they cannot get at by
    /// itself, those are its heirs.
    pub fn holders(&self, owner: Declared) -> Result<Vec<Declared>> {
        let mut holders = Vec::new();
        let mut met = FxHashSet::from_iter([owner.id.clone()]);
        let mut pending = vec![owner];
        while let Some(holder) = pending.pop() {
            if self.can_be_named(&holder)? {
                holders.push(holder);
            } else if self.is_on_surface(&holder)? {
                let Carriers { heirs, users } = self.carriers(&holder)?;
                pending.extend(heirs.into_iter().filter(|heir| met.insert(heir.id.clone())));
                for user in users {
                    if owner_name(&user) != holder.id.qualified() && self.is_on_surface(&user)? {
                        holders.push(holder);
                        break;
                    }
                }
            }
        }
        Ok(holders)
    }

    /// Whether the symbol is test code, or its authors or their settings say that it is not for outsiders.
    pub fn is_hidden(&self, symbol: &Declared) -> Result<bool> {
        let path = symbol.id.path();
        let rules = &symbol.api.surface;
        if symbol.kind == Kind::Test || self.overrides.excludes(path) || (rules.is_hidden)(symbol) {
            return Ok(true);
        }
        // A package can publish a file of any name, such as one with helpers for its users' tests.
        if paths::is_test(path) && self.file(path)?.public_names.is_empty() {
            return Ok(true);
        }
        let Some(tag) = rules.internal_tag else { return Ok(false) };
        let mut by_file = self.exposures.internal_lines.borrow_mut();
        if !by_file.contains_key(path) {
            by_file.insert(path.to_owned(), lines_tagged(self.source(path)?.as_deref().unwrap_or_default(), tag));
        }
        Ok(!symbol.id.is_top_level() && by_file[path].contains(&symbol.start.0))
    }

    /// The exposure of a symbol that is public by itself, and not through a type.
    fn own_exposure(&self, symbol: &Declared) -> Result<Option<Exposure>> {
        let path = symbol.id.path();
        let is_member = !owner_name(symbol).is_empty();
        if !self.is_listed(symbol) {
            let is_public_file =
                !paths::is_auxiliary(path) && (symbol.api.surface.is_public_file)(path) && self.is_in_header(symbol)?;
            let is_closed = self.overrides.closes(path) || self.names.are_all_unpublished;
            let is_open = self.overrides.includes(path) || (is_public_file && !is_closed);
            let is_public = symbol.is_exported && is_open && (!is_member || self.owner(symbol)?.is_none());
            return Ok(if is_public { Some(Exposure::default()) } else { None });
        }
        let file = self.file(path)?;
        let names = file.public_names.get(&symbol.id).into_iter().flatten();
        let mut manifests: Vec<String> = names.map(|name| name.package.clone()).collect();
        // A member that a file adds to a type from elsewhere is as public as the file.
        let extends_outsider = is_member && symbol.is_exported && self.owner(symbol)?.is_none();
        if symbol.id.is_top_level() || (extends_outsider && self.implements_public_trait(symbol)? != Some(false)) {
            manifests.extend(file.packages.iter().cloned());
        }
        // Where files are no modules, one that only extends types has no names, and is as public as its package.
        let is_public_member = is_member && symbol.visibility == Visibility::Public;
        if is_public_member
            && symbol.api.address == Address::NameAlone
            && !paths::is_auxiliary(path)
            && self.owner(symbol)?.is_none()
        {
            let package = symbol.api.surface.ecosystem.and_then(|ecosystem| self.names.package_around(path, ecosystem));
            let is_published = package.map_or(self.names.packages.is_empty(), |package| package.published);
            if is_published && !self.overrides.closes(path) {
                manifests.push(package.map(|package| package.manifest.to_string()).unwrap_or_default());
            }
        }
        manifests.sort_unstable();
        manifests.dedup();
        Ok(if manifests.is_empty() { None } else { Some(manifests.into()) })
    }

    /// In a language with headers, whether one that the symbol's file includes has its name. A file that includes
    /// none of the repository's is taken to be used as it is, unless it is a program.
    fn is_in_header(&self, symbol: &Declared) -> Result<bool> {
        let extensions = symbol.api.surface.header_extensions;
        let is_header = |path: &str| extensions.split(' ').any(|extension| extension == paths::extension(path));
        let path = symbol.id.path();
        if extensions.is_empty() || is_header(path) {
            return Ok(true);
        }
        let includes = |edge: &EdgeRow| edge.kind == EdgeKind::Import && is_header(edge.dst.path());
        let headers = self.targets(&symbol.id.top_level(), includes)?;
        for header in &headers {
            if self.source(header.id.path())?.is_none_or(|text| mentions(&text, &symbol.name)) {
                return Ok(true);
            }
        }
        Ok(headers.is_empty() && self.with_id(&SymbolId::new(path, "main"))?.is_none())
    }

    /// The symbol that `member` belongs to, if whoever can use that can use the member too.
    fn showing_owner(&self, member: &Declared) -> Result<Option<Declared>> {
        if member.visibility < Visibility::Protected {
            return Ok(None);
        }
        let Some(owner) = self.owner(member)? else { return Ok(None) };
        // What is declared inside a function stays there, but what is assigned to the function's prototype does not.
        let is_local = owner.kind.is_callable() && (owner.start..=owner.end).contains(&member.start);
        let is_for_heirs_alone = member.visibility == Visibility::Protected;
        if is_local
            || (is_for_heirs_alone && !(owner.api.surface.is_extensible)(&owner))
            || self.implements_public_trait(member)? == Some(false)
            || !self.can_be_reached_without_value(member, &owner)?
        {
            return Ok(None);
        }
        Ok(Some(owner))
    }

    /// A constructor or a static member is used through a name: that of its type, of an alias or of an heir.
    fn can_be_reached_without_value(&self, member: &Declared, owner: &Declared) -> Result<bool> {
        let needs_name = member.kind == Kind::Constructor || has_modifier(member, &["static"]);
        if !needs_name || !owner_name(owner).is_empty() || self.own_exposure(owner)?.is_some() {
            return Ok(true);
        }
        let Carriers { heirs, users } = self.carriers(owner)?;
        // A constructor that is named for its class is not inherited.
        let is_inherited = !heirs.is_empty() && member.name != owner.name;
        Ok(is_inherited || users.iter().any(|user| aliased_name(user) == Some(&owner.name)))
    }

    /// It is `None` unless the member implements a method of one of the repository's traits.
    fn implements_public_trait(&self, member: &Declared) -> Result<Option<bool>> {
        if !member.id.implements_trait() {
            return Ok(None);
        }
        let Some(method) = self.targets(&member.id, |edge| edge.kind == EdgeKind::Overrides)?.pop() else {
            return Ok(None);
        };
        let Some(owner) = self.owner(&method)? else { return Ok(None) };
        Ok(Some(!self.is_listed(&owner) || !self.public_names(&owner.id)?.is_empty()))
    }

    fn carriers(&self, symbol: &Declared) -> Result<Carriers> {
        let mut carriers = Carriers::default();
        let is_usable = symbol.kind != Kind::Interface || symbol.api.surface.unnamed_interfaces_are_usable;
        if !is_usable || symbol.kind == Kind::Module {
            return Ok(carriers);
        }
        let uses = self.uses_of(&symbol.id)?;
        let is_inheritance = |kind: EdgeKind| matches!(kind, EdgeKind::Extends | EdgeKind::Implements);
        let subtypes: FxHashSet<&SymbolId> =
            uses.iter().filter(|edge| is_inheritance(edge.kind)).map(|edge| &edge.src).collect();
        let shows_it = |user: &Declared| match is_type(symbol) {
            true => !subtypes.contains(&user.id) && has_in_signature(user, &symbol.name),
            false => aliased_name(user) == Some(&symbol.name),
        };
        for edge in &uses {
            if edge.kind == EdgeKind::Extends {
                carriers.heirs.extend(self.with_id(&edge.src)?);
            } else if edge.kind == EdgeKind::Type && edge.src.is_top_level() && !symbol.api.methods_follow_their_type {
                // The declared type of a variable that holds a function is a use by the top level.
                let file = self.file(edge.src.path())?;
                let users = file.symbols.iter().filter(|user| owner_name(user).is_empty() && shows_it(user));
                carriers.users.extend(users.cloned());
            } else if edge.kind != EdgeKind::Import && (is_type(symbol) || edge.kind != EdgeKind::Call) {
                carriers.users.extend(self.with_id(&edge.src)?.filter(shows_it));
            }
        }
        carriers.users.retain(|user| user.id != symbol.id);
        Ok(carriers)
    }
}

/// A long signature is cut short, so its parts are asked too.
fn has_in_signature(user: &Declared, name: &str) -> bool {
    // The signature of a variable also has the start of its value, which a declared type hides from users.
    if let Some(declared_type) = &user.returns
        && user.kind.is_variable()
        && user.params.is_empty()
    {
        return mentions(declared_type, name);
    }
    let annotations = user.params.iter().filter_map(|param| param.annotation.as_ref());
    let mut parts = [&user.signature].into_iter().chain(annotations).chain(&user.returns).chain(&user.overloads);
    parts.any(|part| mentions(part, name))
}
