//! Finds where a product starts: its commands, main functions and scripts, and its routes and tables in sum.
//!
//! Invariant: tests, examples and vendored code start nothing.

use std::collections::BTreeMap;

use serde::Serialize;

use super::manifests::Manifest;
use super::{Declared, MAX_ENTRIES, Package, Tree, add_new};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::paths;
use crate::base::text::ends_with_part;
use crate::query::analyze::processes;
use crate::query::cards::overview::highest_first;
use crate::query::relations::Label;
use crate::query::services::Services;
use crate::store::Keys;
use crate::store::tables::{CardRow, ExportRow, PackageRow};

/// The files that a language or a framework runs because of their names. Each is the end of a path.
const STARTED_BY_NAME: &str = "manage.py wsgi.py asgi.py config.ru artisan public/index.php bin/console Program.cs \
    main.swift main.py src/main.ts src/main.tsx src/main.js src/main.jsx";
/// The scripts that run or build a product, in the order in which they are shown.
const SCRIPTS: [&str; 4] = ["start", "dev", "serve", "build"];
/// The roots of libraries that are found without a manifest's word.
const LIBRARY_ROOTS: [&str; 6] = ["lib.rs", "__init__.py", "index.ts", "index.js", "index.tsx", "index.mjs"];
/// One file or folder stands for all routes or tables if it has this share of them.
const MOST: f64 = 0.7;
const MAX_PLACES: usize = 3;

#[derive(Serialize)]
pub struct Starts {
    /// The commands that manifests install, as `name = what it runs`.
    pub commands: Vec<Declared>,
    /// The main functions, and the files that are run by convention.
    pub programs: Vec<String>,
    /// The files from which published packages offer their names.
    #[serde(rename = "libraryRoots")]
    pub library_roots: Vec<String>,
    /// The scripts that run or build the product, as `name = command`.
    pub scripts: Vec<Declared>,
    pub routes: Spread,
    pub tables: Spread,
}

/// How many there are of something, and the files or folders that declare the most.
#[derive(Serialize)]
pub struct Spread {
    pub count: usize,
    pub places: Vec<String>,
    /// How many of them those places have.
    pub covered: usize,
}

pub(super) fn of(tree: &Tree, manifests: &[Manifest], services: &Services, packages: &[Package]) -> Result<Starts> {
    let mut commands = Vec::new();
    let mut scripts = Vec::new();
    for manifest in manifests {
        let declared = |(name, command): &(String, String)| {
            let text = if command.is_empty() { name.clone() } else { format!("{name} = {command}") };
            Declared { text, source: manifest.path.clone() }
        };
        commands.extend(manifest.commands.iter().map(declared));
        let script = |wanted: &&str| manifest.scripts.iter().find(|(name, _)| name == wanted);
        scripts.extend(SCRIPTS.iter().filter_map(script).map(declared));
    }
    commands.truncate(MAX_ENTRIES);
    scripts.truncate(MAX_ENTRIES);

    let declared_in = |label| {
        let files = services.labelled(label).map(|thing| thing.file.as_str());
        // A table's only declaration may be in a migration.
        let is_migration = |path: &str| path.contains("igration") && !paths::is_test(path) && !path.contains("example");
        let is_counted = |path: &&str| tree.is_product(path) || (label == Label::Table && is_migration(path));
        spread(files.filter(|path| path.starts_with(tree.prefix)).filter(is_counted).collect())
    };
    Ok(Starts {
        commands,
        programs: programs(tree, packages)?,
        library_roots: library_roots(tree)?,
        scripts,
        routes: declared_in(Label::Route),
        tables: declared_in(Label::Table),
    })
}

fn programs(tree: &Tree, packages: &[Package]) -> Result<Vec<String>> {
    let is_started = |path: &str| {
        let mut names = STARTED_BY_NAME.split_whitespace();
        names.any(|name| ends_with_part(path, name, '/')) && tree.is_product(path)
    };
    let mains = processes::programs(tree.index)?;
    let mut files = Vec::new();
    for id in mains.iter().map(|entry| &entry.symbol_id) {
        if tree.holds(id.path()) && is_run_by_platform(tree, id)? {
            files.push(id.path());
        }
    }
    for path in tree.nearest(is_started) {
        // The modules of a Python library may have these names too.
        let marks = ["__main__", "\napp = ", "\napplication = "];
        if paths::extension(path) != "py" || tree.text(path).map(|text| marks.iter().any(|it| text.contains(it)))? {
            files.push(path);
        }
    }
    // A file that is named for it is more likely the product's start than a tool with a main function is.
    let product = packages.first().map(Package::short_name);
    files.sort_by_key(|path| {
        let name = paths::file_name(path).to_lowercase();
        let is_named = is_started(path) || ["main", "app", "server", "cli"].iter().any(|word| name.contains(word));
        let is_in_own_folder = product.as_deref() == Some(paths::file_name(paths::parent(path)));
        let is_at_top = !tree.within(path).contains('/');
        (!((is_at_top && is_named) || is_in_own_folder), !is_named, path.matches('/').count())
    });
    let mut programs = Vec::new();
    for path in files {
        add_new(&mut programs, path.to_owned());
    }
    Ok(programs)
}

/// Whether something called `main` starts a program. A method or an extension of that name mostly does not, and
/// Cargo's build script is no part of the product.
fn is_run_by_platform(tree: &Tree, id: &SymbolId) -> Result<bool> {
    if id.is_top_level() {
        return Ok(true);
    }
    let signature = tree.index.row::<CardRow>(id)?.map(|card| card.signature).unwrap_or_default();
    if id.qualified().contains('.') || signature.contains(".main(") {
        let is_static = signature.contains("static ") && !signature.contains("func ");
        return Ok(is_static || signature.contains("(args: Array"));
    }
    Ok(id.name() == "main" && paths::file_name(id.path()) != "build.rs")
}

/// For each published package, the file nearest to its top whose exports others can reach.
fn library_roots(tree: &Tree) -> Result<Vec<String>> {
    let mut packages = tree.index.rows::<PackageRow>(Keys::Prefix(tree.prefix))?;
    packages.retain(|package| package.published && tree.is_product(&package.manifest));
    let candidates = tree.nearest(|path| LIBRARY_ROOTS.contains(&paths::file_name(path)) && tree.is_product(path));
    let mut roots = BTreeMap::new();
    for path in candidates {
        let is_package = |folder: &&str| packages.iter().any(|package| paths::parent(&package.manifest) == *folder);
        if let Some(folder) = paths::folders_above(path).find(is_package)
            && !roots.contains_key(folder)
            && tree.index.rows::<ExportRow>(Keys::Exact(path))?.iter().any(|export| export.reachable)
        {
            roots.insert(folder, path.to_string());
        }
    }
    Ok(roots.into_values().collect())
}

/// `files` has the file of each thing.
fn spread(files: Vec<&str>) -> Spread {
    let mut by_file = BTreeMap::<&str, usize>::new();
    let mut by_folder = BTreeMap::<&str, usize>::new();
    for path in files.iter().filter(|path| !path.is_empty()) {
        *by_file.entry(path).or_default() += 1;
        for folder in paths::folders_above(path).filter(|folder| !folder.is_empty()) {
            *by_folder.entry(&path[..=folder.len()]).or_default() += 1;
        }
    }
    let is_most = |count: usize| count as f64 >= MOST * files.len() as f64;
    let mut places = Vec::new();
    let mut covered = 0;
    for file in highest_first(by_file).into_iter().take(MAX_PLACES) {
        if !is_most(covered) {
            covered += file.count;
            places.push(file.name);
        }
    }
    let innermost = by_folder.into_iter().filter(|(_, count)| is_most(*count)).max_by_key(|(folder, _)| folder.len());
    // One folder says it in fewer words than several files that lie in it, or than files that have too few.
    if let Some((folder, count)) = innermost {
        let are_siblings = places.len() > 1 && places.iter().all(|path| paths::parent(path) == paths::parent(folder));
        if are_siblings || !is_most(covered) {
            places = vec![folder.to_owned()];
            covered = count;
        }
    }
    Spread { count: files.len(), places, covered }
}
