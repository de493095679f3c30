//! Gathers the items of a crate from its root file and the files that its `mod` lines name.
//!
//! Invariant: each file is taken once, and modules of one name for different configurations share one scope.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Scopes;
use super::{Bound, Form, Head, Item, ItemId, Type, read};
use crate::base::error::Result;
use crate::base::paths;
use crate::semantics::lang::compat::Codebase;

pub const ROOT: ItemId = 0;
/// Modules that are nested more deeply are not read.
const MAX_MODULE_DEPTH: usize = 64;
/// The derive macros that are known to implement the trait of their name, and nothing else.
const PLAIN_DERIVES: [&str; 11] =
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd", "Serialize", "Deserialize"];

/// The files that have been read, with their text. Most are the same on both sides.
#[derive(Default)]
pub struct Files(FxHashMap<String, (Rc<str>, Item)>);

#[derive(Default)]
pub struct Library {
    /// The items that stand directly in a module, and an `impl` for each plain derive. The first is the crate's root.
    pub items: Vec<Item>,
    pub paths: FxHashSet<String>,
    /// Whether some of its code could not be read, and may declare anything.
    pub is_partial: bool,
    /// A path by which other crates can name each item, for the items that have one.
    pub exported: FxHashMap<ItemId, Vec<String>>,
    /// The `impl` blocks for each type of the crate.
    impls_by_type: FxHashMap<ItemId, Vec<ItemId>>,
    /// The `impl` blocks for any type that meets their bounds, under the name of their trait.
    blanket_impls: FxHashMap<String, Vec<ItemId>>,
    pub(super) scopes: Scopes,
}

struct Loader<'a> {
    codebase: &'a dyn Codebase,
    files: &'a mut Files,
    library: Library,
}

/// Where the files of a module's children are.
struct Folders {
    usual: String,
    /// What a `#[path]` starts from.
    explicit: String,
    depth: usize,
}

impl Library {
    /// Gives nothing if the root file is not there.
    pub fn load(codebase: &dyn Codebase, root: &str, files: &mut Files) -> Result<Option<Self>> {
        let mut loader = Loader { codebase, files, library: Self::default() };
        let Some(mut module) = loader.file(root)? else { return Ok(None) };
        let members = std::mem::take(&mut module.members);
        loader.library.items.push(module);
        let folder = paths::parent(root).to_owned();
        loader.add_all(members, ROOT, &[], &Folders { usual: folder.clone(), explicit: folder, depth: 0 })?;

        let mut library = loader.library;
        library.exported = library.find_exported();
        library.items = library.items.iter().map(|item| library.with_resolved_types(item)).collect();
        for id in 0..library.items.len() {
            let derived = derived_impls(id, &library.items[id]);
            library.items.extend(derived);
        }
        library.index_impls();
        Ok(Some(library))
    }

    fn index_impls(&mut self) {
        for (id, item) in self.items.iter().enumerate().filter(|(_, item)| item.form == Form::Impl) {
            match (item.holds.as_ref().map(|subject| &subject.head), &item.implemented) {
                (Some(Head::Local(subject, _)), _) => self.impls_by_type.entry(*subject).or_default().push(id),
                (Some(Head::Param(_)), Some(implemented)) => {
                    self.blanket_impls.entry(implemented.name().to_owned()).or_default().push(id);
                }
                _ => {}
            }
        }
    }

    pub fn impl_ids(&self, subject: ItemId) -> &[ItemId] {
        self.impls_by_type.get(&subject).map_or(&[], Vec::as_slice)
    }

    pub fn impls(&self, subject: ItemId) -> impl Iterator<Item = &Item> {
        self.impl_ids(subject).iter().map(|&id| &self.items[id])
    }

    pub fn impl_of(&self, subject: ItemId, trait_name: &str) -> Option<&Item> {
        self.impls(subject).find(|block| block.implemented.as_ref().is_some_and(|named| named.name() == trait_name))
    }

    pub fn blanket_impls(&self, implemented: &Type) -> impl Iterator<Item = &Item> {
        self.blanket_impls.get(implemented.name()).into_iter().flatten().map(|&id| &self.items[id])
    }

    /// Whether a type names an item of the crate that other crates cannot name.
    pub fn has_unnameable(&self, written: &Type) -> bool {
        written.contains(&|part| part.local().is_some_and(|id| !self.exported.contains_key(&id)))
    }
}

impl Item {
    /// The derive macros on it that may implement any trait.
    pub fn opaque_derives(&self) -> Vec<&str> {
        self.derives().into_iter().filter(|name| !PLAIN_DERIVES.contains(name)).collect()
    }
}

fn derived_impls(id: ItemId, item: &Item) -> Vec<Item> {
    let mut impls = Vec::new();
    for name in item.derives().into_iter().filter(|name| PLAIN_DERIVES.contains(name)) {
        let mut derived = Item::new(Form::Impl, "derive", item.place.clone());
        let args = item.generics.iter().map(|generic| Type::param(&generic.name)).collect();
        derived.holds = Some(Type { head: Head::Local(id, item.name.clone()), args });
        derived.implemented = Some(Type::named(name));
        derived.generics = item.generics.clone();
        derived.bounds = item.bounds.clone();
        // Attributes can replace the bounds that serde's macros add.
        if !matches!(name, "Serialize" | "Deserialize") {
            for generic in item.generics.iter().filter(|generic| generic.const_type.is_none()) {
                derived.bounds.push(Bound { subject: Type::param(&generic.name), required: Type::named(name) });
            }
        }
        impls.push(derived);
    }
    impls
}

impl Loader<'_> {
    fn file(&mut self, path: &str) -> Result<Option<Item>> {
        let Some(text) = self.codebase.source(path)? else { return Ok(None) };
        if !self.library.paths.insert(path.to_owned()) {
            return Ok(None);
        }
        let module = match self.files.0.remove(path) {
            Some((known_text, module)) if known_text == text => module,
            _ => read::file(path, &text),
        };
        self.files.0.insert(path.to_owned(), (text, module.clone()));
        self.library.is_partial |= module.has_syntax_errors;
        Ok(Some(module))
    }

    fn add_all(&mut self, items: Vec<Item>, module: ItemId, conditions: &[String], folders: &Folders) -> Result<()> {
        for mut item in items {
            item.module = module;
            item.conditions.extend(conditions.iter().cloned());
            self.library.is_partial |= item.form == Form::Invocation && item.name == "include";
            if item.form != Form::Module {
                self.library.declare(item);
            } else if folders.depth < MAX_MODULE_DEPTH {
                self.add_module(item, folders)?;
            }
        }
        Ok(())
    }

    fn add_module(&mut self, mut module: Item, folders: &Folders) -> Result<()> {
        let depth = folders.depth + 1;
        let inside = |folder: &str, relative: &str| paths::join(folder, relative).unwrap_or_default();
        let written =
            module.arguments("path").into_iter().map(|path| inside(&folders.explicit, path.trim_matches('"')));
        let written: Vec<String> = written.collect();
        let usual = inside(&folders.usual, &module.name);
        if module.is_defined {
            let folder = written.into_iter().next().unwrap_or(usual);
            let members = std::mem::take(&mut module.members);
            return self.add_scope(module, members, &Folders { usual: folder.clone(), explicit: folder, depth });
        }
        let mut is_found = false;
        for path in written.into_iter().chain([format!("{usual}.rs"), format!("{usual}/mod.rs")]) {
            let Some(file) = self.file(&path)? else { continue };
            is_found = true;
            let mut module = module.clone();
            module.attributes.extend(file.attributes);
            module.conditions.extend(file.conditions);
            let beside = paths::parent(&path).to_owned();
            let children = if paths::without_extension(&path) == usual { usual.clone() } else { beside.clone() };
            if !module.is_for_tests() {
                self.add_scope(module, file.members, &Folders { usual: children, explicit: beside, depth })?;
            }
        }
        self.library.is_partial |= !is_found;
        Ok(())
    }

    fn add_scope(&mut self, module: Item, members: Vec<Item>, folders: &Folders) -> Result<()> {
        let conditions = module.conditions.clone();
        let namesakes = self.library.declared_in(module.module, &module.name);
        let twin = namesakes.iter().copied().find(|&id| self.library.items[id].form == Form::Module);
        let id = twin.unwrap_or_else(|| self.library.declare(module));
        self.add_all(members, id, &conditions, folders)
    }
}
