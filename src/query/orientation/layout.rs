//! Says how a tree is divided: into languages, packages and folders.
//!
//! Invariant: what holds the most of the product's own code comes first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{MAX_ENTRIES, Tree};
use crate::base::error::Result;
use crate::base::kinds::Ecosystem;
use crate::base::paths;
use crate::query::cards::overview::{Counted, highest_first};
use crate::semantics::lang::{self, Tier};
use crate::store::Keys;
use crate::store::tables::{FileRow, PackageRow};

/// A folder with at least this share of the code is shown with the folders inside it.
const OPENED_SHARE: f64 = 0.15;
/// A folder stands for the one inside it that has this share of its code, as `src` does for `src/main/java/shop`.
const DOMINANT_SHARE: f64 = 0.9;

#[derive(Serialize)]
pub struct Package {
    pub name: String,
    pub version: Option<String>,
    pub ecosystem: Ecosystem,
    /// The folder of its manifest. It is empty for the root.
    pub folder: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Folder {
    /// It ends with `/`. The described folder itself stands for the code that lies directly in it.
    pub path: String,
    pub file_count: usize,
    /// The names of the folders inside it, if it holds much of the code.
    pub parts: Vec<String>,
}

impl Package {
    /// Its name without an owner, a group or a major version, in lower case: `task` for `github.com/go-task/task/v3`.
    pub(super) fn short_name(&self) -> String {
        let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
        self.name.rsplit(['/', ':']).find(|part| !is_version(part)).unwrap_or_default().to_lowercase()
    }
}

pub(super) fn languages(tree: &Tree) -> Vec<Counted> {
    let mut files = BTreeMap::<&str, usize>::new();
    for file in tree.files.iter().filter(|file| file.has_facts() && !paths::is_vendored(tree.within(&file.path))) {
        if let Some(language) = &file.language {
            *files.entry(language).or_default() += 1;
        }
    }
    highest_first(files)
}

pub(super) fn packages(tree: &Tree) -> Result<Vec<Package>> {
    let mut rows = tree.index.rows::<PackageRow>(Keys::Prefix(tree.prefix))?;
    rows.retain(|row| row.name.contains(char::is_alphanumeric) && tree.is_product(&row.manifest));
    let mut weights: BTreeMap<&str, u64> = rows.iter().map(|row| (paths::parent(&row.manifest), 0)).collect();
    for file in &tree.files {
        if let Some(folder) = paths::folders_above(&file.path).find(|folder| weights.contains_key(folder)) {
            *weights.entry(folder).or_default() += weight(tree, file);
        }
    }
    let mut packages = Vec::new();
    for PackageRow { manifest, ecosystem, name, version, .. } in &rows {
        let folder = paths::parent(manifest).to_owned();
        packages.push(Package { name: name.clone(), version: version.clone(), ecosystem: *ecosystem, folder });
    }
    packages.sort_by_key(|package| Reverse(weights[package.folder.as_str()]));
    Ok(packages)
}

/// How much of the product's code a file holds. Styles, scripts and the like count for less.
fn weight(tree: &Tree, file: &FileRow) -> u64 {
    let Some(language) = file.language.as_deref().and_then(lang::named) else { return 0 };
    if !file.has_facts() || !tree.is_product(&file.path) {
        return 0;
    }
    // One huge file is most likely data or a copied library.
    let lines = u64::from(file.lines.clamp(1, 1000));
    if language.tier() == Tier::Basic { lines } else { lines * 5 }
}

/// The files in and under one folder, each with its weight.
#[derive(Default)]
struct Contents<'t> {
    files: Vec<(&'t str, u64)>,
    weight: u64,
}

impl<'t> Contents<'t> {
    /// The folders directly inside `folder`, the heaviest first. `folder` itself gets the files that lie in it.
    fn split(&self, folder: &'t str) -> Vec<(&'t str, Self)> {
        let mut parts = BTreeMap::<&str, Self>::new();
        for &(path, weight) in &self.files {
            let inner = path[folder.len()..].find('/').map_or(folder, |slash| &path[..=folder.len() + slash]);
            let part = parts.entry(inner).or_default();
            part.files.push((path, weight));
            part.weight += weight;
        }
        let mut parts = Vec::from_iter(parts);
        parts.retain(|(path, _)| *path == folder || !path[folder.len()..].starts_with('.'));
        parts.sort_by_key(|(_, part)| Reverse((part.weight, part.files.len())));
        parts
    }

    fn has_share_of(&self, whole: &Self, share: f64) -> bool {
        self.weight > 0 && self.weight as f64 >= share * whole.weight as f64
    }
}

/// The folders at the top.
pub(super) fn folders(tree: &Tree) -> Vec<Folder> {
    let files: Vec<_> = tree.files.iter().map(|file| (file.path.as_str(), weight(tree, file))).collect();
    let whole = Contents { weight: files.iter().map(|(_, weight)| weight).sum(), files };
    let mut folders = Vec::new();
    for (path, contents) in whole.split(tree.prefix).into_iter().take(MAX_ENTRIES) {
        let is_heavy = contents.has_share_of(&whole, OPENED_SHARE);
        if is_heavy && path != tree.prefix {
            folders.push(opened(path, contents));
        } else if path != tree.prefix {
            folders.push(Folder { path: path.to_owned(), file_count: contents.files.len(), parts: Vec::new() });
        } else if is_heavy {
            let file_count = contents.files.iter().filter(|(_, weight)| *weight > 0).count();
            folders.push(Folder { path: path.to_owned(), file_count, parts: Vec::new() });
        }
    }
    folders
}

/// Goes down to where the code branches, and names the branches.
fn opened<'t>(mut path: &'t str, mut contents: Contents<'t>) -> Folder {
    loop {
        let mut parts = contents.split(path);
        parts.retain(|(inner, part)| *inner != path && part.weight > 0);
        let is_dominant = |(inner, part): &(&str, Contents)| {
            // Maven and Gradle keep the code apart from its resources.
            let is_code = ["/java/", "/kotlin/", "/scala/"].iter().any(|language| inner.ends_with(language));
            is_code || part.has_share_of(&contents, DOMINANT_SHARE)
        };
        if parts.first().is_some_and(is_dominant) {
            (path, contents) = parts.swap_remove(0);
            continue;
        }
        let inner = Contents { weight: parts.iter().map(|(_, part)| part.weight).sum(), files: Vec::new() };
        if parts.len() == 1 || !inner.has_share_of(&contents, 2.0 * OPENED_SHARE) {
            parts.clear();
        }
        let names = parts.iter().take(MAX_ENTRIES).map(|(inner, _)| inner[path.len()..inner.len() - 1].to_owned());
        return Folder { path: path.to_owned(), file_count: contents.files.len(), parts: names.collect() };
    }
}
