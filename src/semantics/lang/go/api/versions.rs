//! Finds the packages whose declarations changed, pairs those declarations, and tells whether two types are identical.
//!
//! Invariant: two types differ only if that is certain. A name that both sides write is the same type, since a change
//! of its meaning is reported where it is declared.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::members::is_exported;
use super::program::{Program, is_library_file};
use super::read::{Declaration, Form};
use super::types::{Head, Package, Type};
use crate::base::error::Result;
use crate::base::paths;
use crate::semantics::lang::compat::packages::{ChangedFiles, Findings};
use crate::semantics::lang::go::GO;

/// How many aliases one comparison may replace. They can refer to each other without end.
const MAX_ALIASES: usize = 100;

pub struct Versions<'a> {
    pub old: Program<'a>,
    pub new: Program<'a>,
}

pub fn compare(files: &ChangedFiles, found: &mut Findings) -> Result<()> {
    let mut folders = BTreeSet::new();
    for path in files.paths.iter().filter(|path| is_library_file(path)) {
        if !folders.contains(paths::parent(path)) && files.has_other_declarations(&GO, path)? {
            folders.insert(paths::parent(path));
        }
    }
    let versions = Versions { old: Program::new(files.base), new: Program::new(files.head) };
    for folder in folders {
        versions.compare_package(folder, found);
    }
    versions.old.finish().and(versions.new.finish())
}

/// Of several declarations for different platforms, only the one in the same file takes the place of `old`.
fn successor<'d>(old: &Declaration, old_count: usize, twins: &'d [Rc<Declaration>]) -> Option<&'d Rc<Declaration>> {
    match twins {
        [only] if old_count == 1 => Some(only),
        _ => twins.iter().find(|twin| twin.place.path == old.place.path),
    }
}

impl Versions<'_> {
    fn compare_package(&self, folder: &str, found: &mut Findings) {
        let (old_package, new_package) = (self.old.package(folder), self.new.package(folder));
        for (name, old_twins) in &old_package.by_name {
            let Some(new_twins) = new_package.by_name.get(name) else { continue };
            for old in old_twins {
                let Some(new) = successor(old, old_twins.len(), new_twins) else { continue };
                let is_type = |declaration: &Declaration| matches!(declaration.form, Form::Defined | Form::Alias);
                if is_type(old) && is_type(new) {
                    let head = Head::Named(Package::Folder(folder.to_owned()), name.clone());
                    self.compare_type(&Type { head, parts: Vec::new() }, old, new, found);
                } else if is_exported(name) {
                    self.compare_value(old, new, found);
                }
            }
        }
    }

    pub fn same(&self, old: &Type, new: &Type) -> bool {
        self.same_within(old, new, &Cell::new(MAX_ALIASES))
    }

    fn same_within(&self, old: &Type, new: &Type, aliases_left: &Cell<usize>) -> bool {
        let have_same_parts = |old: &Type, new: &Type| {
            let mut pairs = old.parts.iter().zip(&new.parts);
            old.parts.len() == new.parts.len() && pairs.all(|(old, new)| self.same_within(old, new, aliases_left))
        };
        let are_alike = |old: &Type, new: &Type| match (&old.head, &new.head) {
            (Head::Unknown, _) | (_, Head::Unknown) => true,
            (Head::Interface, Head::Interface) => {
                let (before, after) = (self.old.members(old), self.new.members(new));
                let is_unsure = !before.opaque.is_empty() || !after.opaque.is_empty();
                let mut pairs = before.by_name.values().zip(after.by_name.values());
                is_unsure
                    || (before.by_name.keys().eq(after.by_name.keys())
                        && pairs.all(|(old, new)| {
                            old.is_promoted || self.same_within(&old.holds, &new.holds, aliases_left)
                        }))
            }
            (before, after) => have_same_head(before, after) && have_same_parts(old, new),
        };
        if have_same_head(&old.head, &new.head) && matches!(old.head, Head::Named(..)) {
            return have_same_parts(old, new);
        }
        if !matches!(old.head, Head::Named(..)) && !matches!(new.head, Head::Named(..)) {
            return are_alike(old, new);
        }
        if aliases_left.get() == 0 {
            return true;
        }
        aliases_left.update(|left| left - 1);
        // A type that was defined at base may be an alias at head.
        are_alike(&self.new.unaliased(&self.old.unaliased(old)), &self.new.unaliased(new))
    }
}

fn have_same_head(old: &Head, new: &Head) -> bool {
    match (old, new) {
        (Head::Named(old_package, old_name), Head::Named(new_package, new_name)) => {
            is_same_name((old_package, old_name), (new_package, new_name))
        }
        (Head::Param(old, _), Head::Param(new, _)) => old == new,
        (Head::Prefixed(old), Head::Prefixed(new)) => old == new,
        (Head::Array(Some(old)), Head::Array(Some(new))) => old == new,
        (Head::Member(old), Head::Member(new)) => old.place.name == new.place.name,
        _ => std::mem::discriminant(old) == std::mem::discriminant(new),
    }
}

fn is_same_name((old_package, old_name): (&Package, &str), (new_package, new_name): (&Package, &str)) -> bool {
    match (old_package, new_package) {
        // A dependency may have an alias for a type of another, as `os` has for those of `io/fs`.
        (Package::Outside(old), Package::Outside(new)) => {
            let may_alias = |path: &String| path.contains('.') || path == "os";
            old_name == new_name && (old == new || may_alias(old) || may_alias(new))
        }
        // Users cannot write an unexported name, so they do not notice another.
        (Package::Folder(old), Package::Folder(new)) => {
            let are_internal = [old, new].iter().all(|folder| folder.split('/').any(|part| part == "internal"));
            (old == new || are_internal) && (old_name == new_name || !(is_exported(old_name) || is_exported(new_name)))
        }
        _ => old_package == new_package && old_name == new_name,
    }
}
