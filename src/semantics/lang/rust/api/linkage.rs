//! Compares what users reach by other means than a path: macros, and the symbols that a linker sees.
//!
//! Invariant: such a name belongs to the whole crate, so it may pass from one function to another.

use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::{self, Function, target_features};
use super::model::{Form, Item};
use super::versions::Versions;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::packages::Findings;

/// Compares the rules of a `macro_rules!`, as far as their patterns are plain lists of arguments.
pub fn compare_macro(old: &Item, new: &Item, found: &mut Findings) {
    if !old.has("macro_export") || old.is_hidden() || new.arities.contains(&None) {
        return;
    }
    if let Some(Some(count)) = old.arities.iter().find(|arity| arity.is_some() && !new.arities.contains(arity)) {
        found.add(&old.place, &new.place, ApiRule::ParameterRemoved, format!("no rule takes {count} arguments"));
    }
}

pub fn compare(versions: &Versions, found: &mut Findings) {
    let at_head: FxHashMap<String, &Item> = with_names(&versions.new.items).collect();
    let exported = versions.old.exported.keys();
    let public_names: FxHashSet<&str> = exported.map(|&id| versions.old.items[id].name.as_str()).collect();
    let root = &versions.old.items[0].place;
    for (name, old) in with_names(&versions.translated) {
        let Some(new) = at_head.get(&name) else {
            if !versions.new.is_partial && !old.is_hidden() {
                found.add(root, &versions.new.items[0].place, ApiRule::ExportRemoved, format!("{name} is gone"));
            }
            continue;
        };
        let helpers = helper_attributes(new);
        for lost in helper_attributes(old).into_iter().filter(|helper| !helpers.contains(helper)) {
            found.add(root, &new.place, ApiRule::Removed, format!("helper attribute {lost} removed"));
        }
        // A public function is compared in any case.
        if old.form == Form::Function && new.form == Form::Function && !public_names.contains(old.name.as_str()) {
            let (before, after) = (Function { item: old, owner: None }, Function { item: new, owner: None });
            let mut breaks = functions::compare(&versions.new, before, after);
            // Other languages know nothing of `unsafe` and `const`.
            let is_called_alike = old.abi == new.abi && target_features(old) == target_features(new);
            breaks.0.retain(|found| found.rule != ApiRule::ModifierChanged || !is_called_alike);
            found.add_all(root, &new.place, breaks);
        }
    }
}

/// The items that have a crate-wide name, each with words that describe the name.
fn with_names(items: &[Item]) -> impl Iterator<Item = (String, &Item)> {
    let with_members = items.iter().flat_map(|item| [item].into_iter().chain(&item.members));
    with_members.filter_map(|item| Some((crate_wide_name(item)?, item)))
}

fn crate_wide_name(item: &Item) -> Option<String> {
    if let Some(name) = item.arguments("export_name").first() {
        Some(format!("the linker symbol {}", name.trim_matches('"')))
    } else if item.has("no_mangle") {
        Some(format!("the linker symbol {}", item.name))
    } else if let Some(name) = item.arguments("proc_macro_derive").first() {
        Some(format!("the derive macro {name}"))
    } else if item.has("proc_macro_attribute") {
        Some(format!("the attribute macro {}", item.name))
    } else if item.has("proc_macro") {
        Some(format!("the macro {}", item.name))
    } else {
        None
    }
}

fn helper_attributes(derive: &Item) -> Vec<&str> {
    let lists = derive.arguments("proc_macro_derive").into_iter().filter_map(|list| list.strip_prefix("attributes("));
    lists.flat_map(|list| list.split([',', ')'])).filter(|name| !name.is_empty()).collect()
}
