//! Joins a type to the members that other files add to it, as methods in Go, `impl` blocks and partial classes do.
//!
//! Invariant: a member belongs to the type that its own file means by that name, and never to a namesake.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::codebase::{FileSymbols, Side};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::lang::compat::{Codebase, Declared};
use crate::store::tables::ReverseEdgeRow;

/// What has been found out so far.
#[derive(Default)]
pub struct Blocks {
    /// For each file, the types of other files that it adds members to, or uses at its top level in another way.
    extended_types: RefCell<FxHashMap<String, Rc<[Declared]>>>,
    /// For each type, the other files that may declare members of it.
    further_files: RefCell<FxHashMap<SymbolId, Rc<BTreeSet<String>>>>,
}

impl Side<'_> {
    /// Those of the symbols that `pick` takes from each file that are members of `owner`, and not of a namesake.
    pub fn members_among(
        &self,
        owner: &Declared,
        pick: impl Fn(&FileSymbols) -> Vec<Declared>,
    ) -> Result<Vec<Declared>> {
        let mut members = Vec::new();
        let further_files = self.further_files(owner)?;
        for path in [owner.id.path()].into_iter().chain(further_files.iter().map(String::as_str)) {
            for member in pick(&*self.file(path)?) {
                let Some(found) = self.owner(&member)? else { continue };
                if found.id == owner.id || (owner.api.surface.is_part)(&found, owner) {
                    members.push(member);
                }
            }
        }
        Ok(members)
    }

    /// A block that adds members to a type has no symbol, so its use of the type is that of the file's top level.
    fn further_files(&self, owner: &Declared) -> Result<Rc<BTreeSet<String>>> {
        if let Some(files) = self.blocks.further_files.borrow().get(&owner.id) {
            return Ok(files.clone());
        }
        let mut files = BTreeSet::new();
        if owner.api.methods_follow_their_type {
            let blocks = self.uses_of(&owner.id)?.into_iter().filter(is_use_by_block);
            files.extend(blocks.map(|edge| edge.src.path().to_owned()));
        }
        if (owner.api.surface.is_part)(owner, owner) {
            let parts = self.namesakes(owner.id.qualified(), &owner.name)?;
            files.extend(parts.iter().map(|part| part.id.path().to_owned()));
        }
        files.remove(owner.id.path());
        let files = Rc::new(files);
        self.blocks.further_files.borrow_mut().insert(owner.id.clone(), files.clone());
        Ok(files)
    }

    pub fn extended_types(&self, path: &str) -> Result<Rc<[Declared]>> {
        if let Some(types) = self.blocks.extended_types.borrow().get(path) {
            return Ok(types.clone());
        }
        let mut types = Vec::new();
        for module in self.file(path)?.symbols.iter().filter(|symbol| symbol.kind == Kind::Module) {
            types.extend(self.targets(&module.id, |edge| edge.kind == EdgeKind::Type)?);
        }
        let types: Rc<[Declared]> = types.into();
        self.blocks.extended_types.borrow_mut().insert(path.to_owned(), types.clone());
        Ok(types)
    }
}

fn is_use_by_block(edge: &ReverseEdgeRow) -> bool {
    edge.kind == EdgeKind::Type && edge.src.is_top_level()
}
