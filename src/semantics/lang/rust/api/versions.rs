//! Holds the two versions of a crate, and finds for each old item the new one that its users get.
//!
//! Invariant: the types in [`Versions::translated`] name the items of the new version, so that they can be compared
//! with its types.

use rustc_hash::FxHashMap;

use super::model::{Form, Head, Item, ItemId, Library, Space, Target, Type};

pub struct Versions {
    pub old: Library,
    pub new: Library,
    /// The old items, at the same positions.
    pub translated: Vec<Item>,
    successors: Vec<Option<Target>>,
}

impl Versions {
    pub fn new(old: Library, new: Library) -> Self {
        let mut by_name = FxHashMap::<(&str, Option<Space>), Vec<ItemId>>::default();
        for (id, item) in new.items.iter().enumerate() {
            by_name.entry((&item.name, item.space())).or_default().push(id);
        }
        let mut successors = Vec::new();
        for (id, item) in old.items.iter().enumerate() {
            let only_namesake = match by_name.get(&(item.name.as_str(), item.space())).map(Vec::as_slice) {
                // An item that other crates cannot name may have moved without leaving a trace.
                Some(&[moved]) if item.space().is_some() && !old.exported.contains_key(&id) => {
                    Some(Target::Item(moved))
                }
                _ => None,
            };
            successors.push(at_same_path(&old, id, &new).or(only_namesake));
        }
        let mut translated = old.items.clone();
        for item in &mut translated {
            item.rewrite(&|written| translate(written, &successors, &new));
        }
        Self { old, new, translated, successors }
    }

    /// The item at head that takes the place of an old one. A type that is renamed often leaves an alias behind.
    pub fn successor(&self, old: ItemId) -> Option<ItemId> {
        let Some(alias) = self.alias_in_place_of(old) else { return self.at_its_path(old) };
        let aliased = alias.holds.as_ref()?;
        let params = alias.generics.iter().map(|generic| Type::param(&generic.name));
        if params.eq(aliased.args.clone()) { aliased.local() } else { None }
    }

    pub fn alias_in_place_of(&self, old: ItemId) -> Option<&Item> {
        let new = &self.new.items[self.at_its_path(old)?];
        if new.form == Form::Alias && self.old.items[old].is_data_type() { Some(new) } else { None }
    }

    /// Of several items for different configurations, it is the one with the conditions of the old item.
    fn at_its_path(&self, old: ItemId) -> Option<ItemId> {
        let Some(Target::Item(first)) = self.successors[old] else { return None };
        let twins = self.new.twins(first);
        if twins.len() == 1 && self.old.twins(old).len() == 1 {
            return Some(first);
        }
        let before = &self.old.items[old];
        let is_alike = |after: &Item| after.conditions == before.conditions && after.place.path == before.place.path;
        twins.into_iter().find(|&id| is_alike(&self.new.items[id]))
    }
}

/// What is at head where the old item was declared, or else where other crates found it.
fn at_same_path(old: &Library, id: ItemId, new: &Library) -> Option<Target> {
    let space = old.items[id].space()?;
    let declared = new.at_path(&old.path_of(id), space);
    let Some(public_path) = old.exported.get(&id) else { return declared };
    match declared {
        Some(Target::Item(same)) if new.exported.contains_key(&same) => declared,
        _ => new.at_path(public_path, space).or(declared),
    }
}

fn translate(written: &Type, successors: &[Option<Target>], new: &Library) -> Type {
    let args = written.args.iter().map(|arg| translate(arg, successors, new)).collect();
    let Head::Local(id, name) = &written.head else { return Type { head: written.head.clone(), args } };
    match &successors[*id] {
        Some(target) => new.apply(target, args),
        // The first name keeps it from passing for a type of the prelude.
        None => Type { args, ..Type::named(&format!("crate::{name}")) },
    }
}

/// The members of an item under their names. Twins for different configurations share a name.
pub struct Members<'a>(FxHashMap<&'a str, Vec<&'a Item>>);

impl<'a> Members<'a> {
    pub fn of(owner: &'a Item) -> Self {
        let mut by_name = FxHashMap::<&str, Vec<&Item>>::default();
        for member in owner.members.iter().filter(|member| member.form != Form::Invocation) {
            by_name.entry(&member.name).or_default().push(member);
        }
        Self(by_name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The member of the same name as `other`, and if possible for the same configuration.
    pub fn like(&self, other: &Item) -> Option<&'a Item> {
        let twins = self.0.get(other.name.as_str())?;
        twins.iter().find(|twin| twin.conditions == other.conditions).or(twins.first()).copied()
    }
}
