//! Finds the crates whose declarations changed, and hands each of their items to the rules for its form.
//!
//! Invariant: a crate is compared once, and only if both sides have its root file.

use std::collections::BTreeSet;

use toml::Table;

use super::auto_traits::AutoTraits;
use super::features::{self, Features};
use super::functions::{self, Function};
use super::model::{Files, Form, Item, ItemId, Library};
use super::versions::Versions;
use super::{data, impls, linkage, traits};
use crate::base::error::Result;
use crate::base::kinds::Visibility;
use crate::base::paths;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::Codebase;
use crate::semantics::lang::compat::packages::{ChangedFiles, Findings, Place};
use crate::semantics::lang::rust::{RUST, manifests};

const MANIFEST: &str = "Cargo.toml";

/// A library crate on one side.
struct Package {
    root: String,
    features: Features,
}

pub fn compare(files: &ChangedFiles, found: &mut Findings) -> Result<()> {
    let mut read = Files::default();
    let mut covered = BTreeSet::new();
    for &path in files.paths {
        if paths::file_name(path) == MANIFEST {
            compare_manifests(files, path, found)?;
        }
        if paths::extension(path) != "rs" || covered.contains(path) || !files.has_other_declarations(&RUST, path)? {
            continue;
        }
        let (old, new) = (package_of(files.base, path)?, package_of(files.head, path)?);
        if !covered.insert(old.root.clone()) {
            continue;
        }
        let Some(old_library) = Library::load(files.base, &old.root, &mut read)? else { continue };
        let Some(new_library) = Library::load(files.head, &new.root, &mut read)? else { continue };
        covered.extend(old_library.paths.iter().chain(&new_library.paths).cloned());
        compare_crate(&Versions::new(old_library, new_library), &new.features, found);
    }
    Ok(())
}

fn manifest_in(codebase: &dyn Codebase, folder: &str) -> Result<Option<Package>> {
    let Some(text) = codebase.source(&paths::join(folder, MANIFEST).unwrap_or_default())? else { return Ok(None) };
    let Ok(manifest) = manifests::parse(&text) else { return Ok(None) };
    Ok(library_root(folder, &manifest).map(|root| Package { root, features: Features::of(&manifest) }))
}

fn library_root(folder: &str, manifest: &Table) -> Option<String> {
    manifest.get("package")?;
    let written = manifest.get("lib").and_then(|lib| lib.get("path")?.as_str());
    paths::join(folder, written.unwrap_or("src/lib.rs"))
}

/// The library that a file may be a part of. Without a manifest, that is the nearest `lib.rs`, or the file alone.
fn package_of(codebase: &dyn Codebase, path: &str) -> Result<Package> {
    let mut nearest_root = None;
    for folder in paths::folders_above(path) {
        if let Some(package) = manifest_in(codebase, folder)?
            && codebase.source(&package.root)?.is_some()
        {
            return Ok(package);
        }
        let root = paths::join(folder, "lib.rs").unwrap_or_default();
        if nearest_root.is_none() && codebase.source(&root)?.is_some() {
            nearest_root = Some(root);
        }
    }
    Ok(Package { root: nearest_root.unwrap_or(path.to_owned()), features: Features::default() })
}

fn compare_manifests(files: &ChangedFiles, path: &str, found: &mut Findings) -> Result<()> {
    let folder = paths::parent(path);
    if let (Some(old), Some(new)) = (manifest_in(files.base, folder)?, manifest_in(files.head, folder)?) {
        features::compare(&old.features, &new.features, &Place::of_file(&old.root), found);
    }
    Ok(())
}

fn compare_crate(versions: &Versions, features: &Features, found: &mut Findings) {
    let defaults = features.enabled_by("default");
    let (mut old_auto_traits, mut new_auto_traits) = (AutoTraits::new(&versions.old), AutoTraits::new(&versions.new));
    for (old_id, old) in versions.translated.iter().enumerate() {
        if old.visibility != Visibility::Public && old.form != Form::Macro {
            continue;
        }
        if let Some(alias) = versions.alias_in_place_of(old_id) {
            data::compare_with_alias(&versions.new, old, alias, found);
        }
        let Some(new_id) = versions.successor(old_id) else { continue };
        let new = &versions.new.items[new_id];
        if old.form == Form::Module || old.has_syntax_errors || new.has_syntax_errors {
            continue;
        }
        if let Some(feature) = features::newly_needed(old, new, &defaults) {
            found.add(&old.place, &new.place, ApiRule::VisibilityNarrowed, format!("now needs the feature {feature}"));
        }
        if !can_stand_in(old, new) {
            found.add(&old.place, &new.place, ApiRule::KindChanged, format!("{} became {}", old.form, new.form));
            continue;
        }
        compare_item(versions, old_id, new_id, found);
        let lost = old_auto_traits.lost(old_id, &mut new_auto_traits, new_id);
        if !lost.is_empty() {
            found.add(&old.place, &new.place, ApiRule::SupertypeRemoved, format!("no longer {}", lost.join(", ")));
        }
    }
    impls::compare_trait_impls(versions, found);
    linkage::compare(versions, found);
}

/// Whether the form of the new item allows all that the form of the old one did.
fn can_stand_in(old: &Item, new: &Item) -> bool {
    match (old.form, new.form) {
        // Nothing shows what a union is unless it has a public field and some other.
        (Form::Union, Form::Struct | Form::Enum) => {
            let has_one_field = new.form == Form::Struct && old.members.len() == 1 && new.members.len() == 1;
            has_one_field || !old.members.iter().any(Item::is_offered)
        }
        (Form::Static, Form::Constant) => !old.is("mut"),
        // An alias may trade places with the type that it stood for.
        (Form::Alias, _) => true,
        _ => old.form == new.form,
    }
}

fn compare_item(versions: &Versions, old_id: ItemId, new_id: ItemId, found: &mut Findings) {
    let library = &versions.new;
    let (old, new) = (&versions.translated[old_id], &library.items[new_id]);
    match old.form {
        Form::Function => {
            let (before, after) = (Function { item: old, owner: None }, Function { item: new, owner: None });
            found.add_all(&old.place, &new.place, functions::compare(library, before, after));
        }
        Form::Struct | Form::Union | Form::Enum => {
            data::compare(library, old, new, found);
            impls::compare_inherent(versions, old_id, new_id, found);
        }
        Form::Trait => traits::compare(versions, old_id, new_id, found),
        Form::Macro => linkage::compare_macro(old, new, found),
        Form::Alias if new.form != Form::Alias => {
            if old
                .holds
                .as_ref()
                .is_some_and(|aliased| aliased.name().is_empty() || !aliased.standard_name().is_empty())
            {
                found.add(&old.place, &new.place, ApiRule::KindChanged, format!("alias became {}", new.form));
            }
        }
        _ => {
            let mut fit = data::compare_generics(library, old, new, found);
            data::compare_value(&mut fit, old, new, found);
            if old.is("mut") != new.is("mut") {
                let reason = if new.is("mut") { "now mutable, so each use is unsafe" } else { "no longer mutable" };
                found.add(&old.place, &new.place, ApiRule::ModifierChanged, reason);
            } else if new.is("unsafe") && !old.is("unsafe") && !old.is("mut") {
                found.add(&old.place, &new.place, ApiRule::ModifierChanged, "now unsafe");
            }
        }
    }
}
