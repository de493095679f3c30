//! Follows a path through modules and imports to what it names, and finds the items that other crates can name.
//!
//! Invariant: each name is looked up once in each module, so imports that form a cycle end the search.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::library::ROOT;
use super::{Form, Head, Item, ItemId, Library};
use crate::base::kinds::Visibility;

/// How many imports in a row are followed.
const MAX_IMPORTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Types,
    Values,
    Macros,
}

#[derive(Clone)]
pub enum Target {
    /// Of the twins for different configurations, this is the first.
    Item(ItemId),
    /// A path in another crate, or a name of unknown origin.
    Outside(Vec<String>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Query {
    module: ItemId,
    name: String,
    space: Space,
    sees_private: bool,
}

#[derive(Default)]
pub struct Scopes {
    names: FxHashMap<ItemId, FxHashMap<String, Vec<ItemId>>>,
    contents: FxHashMap<ItemId, Vec<ItemId>>,
    answers: RefCell<FxHashMap<Query, Option<Target>>>,
    open_queries: Cell<usize>,
}

impl Item {
    pub fn space(&self) -> Option<Space> {
        match self.form {
            Form::Module | Form::Struct | Form::Union | Form::Enum | Form::Trait | Form::Alias => Some(Space::Types),
            Form::Function | Form::Constant | Form::Static => Some(Space::Values),
            Form::Macro => Some(Space::Macros),
            _ => None,
        }
    }
}

impl Library {
    pub(super) fn declare(&mut self, item: Item) -> ItemId {
        let id = self.items.len();
        self.scopes.names.entry(item.module).or_default().entry(item.name.clone()).or_default().push(id);
        self.scopes.contents.entry(item.module).or_default().push(id);
        self.items.push(item);
        id
    }

    pub(super) fn declared_in(&self, module: ItemId, name: &str) -> &[ItemId] {
        self.scopes.names.get(&module).and_then(|names| names.get(name)).map_or(&[], Vec::as_slice)
    }

    /// The item, and those that take its place in other configurations.
    pub fn twins(&self, id: ItemId) -> Vec<ItemId> {
        let item = &self.items[id];
        let namesakes = self.declared_in(item.module, &item.name).iter().copied();
        namesakes.filter(|&other| self.items[other].space() == item.space()).collect()
    }

    /// The path from the crate's root to where an item is declared.
    pub fn path_of(&self, id: ItemId) -> Vec<String> {
        let mut path: Vec<String> = self.ancestors(id).map(|id| self.items[id].name.clone()).collect();
        path.reverse();
        path
    }

    /// The item and the modules around it, without the root.
    fn ancestors(&self, id: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(id), |&id| Some(self.items[id].module)).take_while(|&id| id != ROOT)
    }

    pub fn at_path(&self, path: &[String], space: Space) -> Option<Target> {
        self.follow(Target::Item(ROOT), path, space)
    }

    /// What a path means that is written in `module`.
    pub(super) fn resolve(&self, module: ItemId, path: &[String], space: Space) -> Option<Target> {
        let (first, rest) = path.split_first()?;
        let start = match first.as_str() {
            "crate" => Target::Item(ROOT),
            "self" => Target::Item(module),
            "super" => Target::Item(self.items[module].module),
            name => {
                let first_space = if rest.is_empty() { space } else { Space::Types };
                let krate = if matches!(name, "core" | "alloc") { "std" } else { name };
                self.lookup(module, name, first_space, true).unwrap_or(Target::Outside(vec![krate.to_owned()]))
            }
        };
        self.follow(start, rest, space)
    }

    fn follow(&self, mut target: Target, path: &[String], space: Space) -> Option<Target> {
        for (position, name) in path.iter().enumerate() {
            let space = if position + 1 == path.len() { space } else { Space::Types };
            target = match target {
                Target::Outside(start) => return Some(Target::Outside([&start, &path[position..]].concat())),
                Target::Item(module) if name == "super" => Target::Item(self.items[module].module),
                Target::Item(module) => self.lookup(module, name, space, true)?,
            };
        }
        Some(target)
    }

    fn imported(&self, import: &Item, space: Space) -> Option<Target> {
        let Head::Path(path) = &import.holds.as_ref()?.head else { return None };
        let target = self.resolve(import.module, path, space)?;
        // In the 2015 edition, the path of an import starts at the root.
        if matches!(target, Target::Outside(_))
            && let Some(item @ Target::Item(_)) = self.at_path(path, space)
        {
            return Some(item);
        }
        Some(target)
    }

    fn lookup(&self, module: ItemId, name: &str, space: Space, sees_private: bool) -> Option<Target> {
        let Scopes { answers, open_queries, .. } = &self.scopes;
        let query = Query { module, name: name.to_owned(), space, sees_private };
        if let Some(answer) = answers.borrow().get(&query) {
            return answer.clone();
        }
        if open_queries.get() > MAX_IMPORTS {
            return None;
        }
        answers.borrow_mut().insert(query.clone(), None);
        open_queries.update(|count| count + 1);
        let answer = self.search(&query);
        open_queries.update(|count| count - 1);
        answers.borrow_mut().insert(query, answer.clone());
        answer
    }

    fn search(&self, query: &Query) -> Option<Target> {
        let visible = |name: &str| {
            let declared = self.declared_in(query.module, name).iter().map(|&id| (id, &self.items[id]));
            declared.filter(|(_, item)| query.sees_private || item.visibility != Visibility::Private)
        };
        if let Some((id, _)) = visible(&query.name).find(|(_, item)| item.space() == Some(query.space)) {
            return Some(Target::Item(id));
        }
        let mut imports = visible(&query.name).filter(|(_, item)| item.form == Form::Import);
        if let Some(target) = imports.find_map(|(_, import)| self.imported(import, query.space)) {
            return Some(target);
        }
        visible("*").find_map(|(_, glob)| {
            let Target::Item(source) = self.imported(glob, Space::Types)? else { return None };
            let is_around = source == ROOT || self.ancestors(query.module).any(|module| module == source);
            self.lookup(source, &query.name, query.space, is_around)
        })
    }

    pub(super) fn find_exported(&self) -> FxHashMap<ItemId, Vec<String>> {
        let mut exported = FxHashMap::default();
        let mut seen = FxHashSet::default();
        let mut modules = VecDeque::from([(ROOT, Vec::new())]);
        while let Some((module, prefix)) = modules.pop_front() {
            if !seen.insert(module) {
                continue;
            }
            for &id in self.scopes.contents.get(&module).into_iter().flatten() {
                let binding = &self.items[id];
                if !binding.is_offered() || binding.name == "_" {
                    continue;
                }
                let mut path = prefix.clone();
                if binding.name != "*" {
                    path.push(binding.name.clone());
                }
                for target in self.bound_by(id) {
                    if self.items[target].form == Form::Module {
                        modules.push_back((target, path.clone()));
                    } else if binding.name != "*" && !self.items[target].is_hidden() {
                        exported.entry(target).or_insert_with(|| path.clone());
                    }
                }
            }
        }
        exported
    }

    /// The items of the crate that an import stands for, or else the item itself.
    fn bound_by(&self, id: ItemId) -> Vec<ItemId> {
        if self.items[id].form != Form::Import {
            return vec![id];
        }
        let mut items = Vec::new();
        for space in [Space::Types, Space::Values] {
            if let Some(Target::Item(target)) = self.imported(&self.items[id], space) {
                items.extend(self.twins(target));
            }
        }
        items
    }
}
