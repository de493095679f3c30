//! Lists the names that code outside the repository can write, each with the symbol that it leads to.
//!
//! A language says which modules its packages publish. Where modules have exports, the names are those exports, and
//! those of each module among them. Elsewhere they are the public symbols that a file adds to its package.
//!
//! Invariant: only symbols and members are read, never references. An edit inside a function changes no name.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{FileId, GlobalSymbol, Program};
use super::publication::{Package, PublicModule};
use super::reachability::{Entry, ModuleEntries};
use crate::base::kinds::{Kind, Visibility};
use crate::base::paths;
use crate::semantics::facts::{Form, NameHash, special};

const HIDDEN: NameHash = NameHash::of_const(special::HIDDEN);
/// Modules that export each other can be named in countless ways. Only this many are listed, the shortest first.
const MAX_PATHS_TO_A_MODULE: usize = 8;

/// One way to name a symbol from outside.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct PublicName<'p> {
    pub file: FileId,
    /// It is empty for a module that is a file, and for a value that is no symbol.
    pub key: &'p str,
    pub module: String,
    /// The dotted path from the module.
    pub name: String,
    /// The manifest of the package. It is empty if there is none.
    pub manifest: String,
    /// The file that offers the name.
    pub offered_by: FileId,
}

/// What a tree offers to the world.
pub struct Surface<'p> {
    /// Sorted by manifest.
    pub packages: Vec<Package>,
    /// Sorted, and so by the file of the symbol.
    pub names: Vec<PublicName<'p>>,
}

pub(super) fn surface<'p>(program: &'p Program<'p>, entries: &ModuleEntries<'p>) -> Surface<'p> {
    let mut packages = Vec::new();
    let mut modules = Vec::new();
    for (position, family) in program.families.iter().enumerate() {
        let publication = family.modules.publication();
        packages.extend(publication.packages);
        // A family also knows the files of its kin.
        modules.extend(
            publication.modules.into_iter().filter(|module| program.family_of[module.file.index()] == position),
        );
    }
    packages.sort_by(|a, b| a.manifest.cmp(&b.manifest));
    packages.dedup_by(|a, b| a.manifest == b.manifest);
    // In a tree that has packages, a file outside all of them is a script or a tool.
    if packages.iter().any(|package| !paths::is_in_auxiliary_folder(&package.manifest)) {
        modules.retain(|module| !module.manifest.is_empty());
    }

    let lister = Lister::new(program, entries, &modules);
    let mut names: Vec<PublicName> = modules.par_iter().flat_map_iter(|module| lister.names_of(module)).collect();
    names.par_sort_unstable();
    names.dedup();
    Surface { packages, names }
}

struct Lister<'l, 'p> {
    program: &'p Program<'p>,
    entries: &'l ModuleEntries<'p>,
    /// Each file that is published, with the name that it is imported by.
    published: FxHashSet<(FileId, &'l str)>,
    /// The exported macros of each package. They belong to its root, wherever they are written.
    macros: FxHashMap<&'p str, Vec<GlobalSymbol>>,
}

impl<'l, 'p> Lister<'l, 'p> {
    fn new(program: &'p Program<'p>, entries: &'l ModuleEntries<'p>, modules: &'l [PublicModule]) -> Self {
        let mut macros = FxHashMap::<&str, Vec<GlobalSymbol>>::default();
        for (module, by_name) in entries {
            for symbol in by_name.values().flatten().filter_map(|entry| entry.symbol) {
                if is_own_macro(program, *module, symbol)
                    && let Some(package) = program.package_around(symbol)
                {
                    macros.entry(package).or_default().push(symbol);
                }
            }
        }
        let published = modules.iter().filter_map(|module| Some((module.file, module.name.as_deref()?))).collect();
        Self { program, entries, published, macros }
    }

    fn names_of(&self, module: &PublicModule) -> Vec<PublicName<'p>> {
        if self.program.rules(module.file).lists_exports { self.exported_by(module) } else { self.declared_by(module) }
    }

    /// The public symbols that a file adds to a package or namespace.
    fn declared_by(&self, module: &PublicModule) -> Vec<PublicName<'p>> {
        let program = self.program;
        let mut names = Vec::new();
        for (symbol, declaration) in program.symbols(module.file).skip(1) {
            let scope = program.parent(symbol);
            let name = program.name_text(symbol);
            let is_in_package = scope.is_top_level() || program.form(scope) == Form::Namespace;
            let is_member = matches!(declaration.kind, Kind::Method | Kind::Test);
            let is_public = declaration.visibility == Visibility::Public && declaration.has_row();
            if is_in_package && is_public && !is_member && !self.is_hidden(symbol) {
                let package = module.name.as_deref().or(program.package_of(scope)).unwrap_or_default();
                // By convention, a package of this name is public only so that its siblings can use it.
                let is_internal = package.split('.').any(|part| part.eq_ignore_ascii_case("internal"));
                if !is_internal || module.name.is_some() {
                    names.push(self.public_name(module, package, name.to_owned(), symbol, module.file));
                }
            }
        }
        names
    }

    /// The exports of an entry point, and of the modules among them.
    fn exported_by(&self, entry_point: &PublicModule) -> Vec<PublicName<'p>> {
        let program = self.program;
        let root = entry_point.file.top_level();
        let imported_as = entry_point.name.as_deref().unwrap_or_default();
        let mut names = Vec::new();
        if self.is_hidden(root) {
            return names;
        }
        let macros = program.package_of(root).and_then(|package| self.macros.get(package));
        for &symbol in macros.into_iter().flatten().filter(|&&symbol| !self.is_hidden(symbol)) {
            let name = program.name_text(symbol).to_owned();
            names.push(self.public_name(entry_point, imported_as, name, symbol, symbol.file));
        }

        let mut path_counts = FxHashMap::<GlobalSymbol, usize>::default();
        // Each has a module, the start of the names in it, and the modules on the way there.
        let mut pending = VecDeque::from([(root, String::new(), vec![root])]);
        while let Some((module, prefix, way)) = pending.pop_front() {
            for (name, meanings) in self.entries.get(&module).into_iter().flatten() {
                let name = [prefix.as_str(), name].concat();
                for entry in meanings.iter().filter(|entry| self.is_listed(module, entry, imported_as, &name)) {
                    let symbol = entry.symbol.unwrap_or(module.file.top_level());
                    names.push(self.public_name(entry_point, imported_as, name.clone(), symbol, module.file));
                    if entry.symbol.is_none() || program.kind(symbol) != Kind::Module || way.contains(&symbol) {
                        continue;
                    }
                    let path_count = path_counts.entry(symbol).or_default();
                    *path_count += 1;
                    if *path_count <= MAX_PATHS_TO_A_MODULE {
                        pending.push_back((symbol, format!("{name}."), [&way[..], &[symbol]].concat()));
                    }
                }
            }
        }
        // Users can import a submodule that offers no name, so the module stands for itself.
        if names.is_empty() && !entry_point.manifest.is_empty() && imported_as.contains('.') {
            names.push(self.public_name(entry_point, imported_as, String::new(), root, root.file));
        }
        names
    }

    /// Whether an export of `module` is a public name, given what it would be called.
    fn is_listed(&self, module: GlobalSymbol, entry: &Entry, imported_as: &str, name: &str) -> bool {
        let Some(symbol) = entry.symbol else { return !entry.is_hidden };
        if entry.is_hidden || self.is_hidden(symbol) || is_own_macro(self.program, module, symbol) {
            return false;
        }
        // The names behind a wildcard are listed one by one, and so are those of a module that is published by itself.
        let is_published =
            symbol.is_top_level() && self.published.contains(&(symbol.file, &format!("{imported_as}.{name}")));
        !name.ends_with(special::WILDCARD) && !is_published
    }

    fn is_hidden(&self, symbol: GlobalSymbol) -> bool {
        !self.program.facts(symbol.file).members_named(symbol.index, HIDDEN).is_empty()
    }

    fn public_name(
        &self,
        published: &PublicModule,
        module: &str,
        name: String,
        symbol: GlobalSymbol,
        offered_by: FileId,
    ) -> PublicName<'p> {
        PublicName {
            file: symbol.file,
            key: self.program.key(symbol),
            module: module.to_owned(),
            name,
            manifest: published.manifest.clone(),
            offered_by,
        }
    }
}

fn is_own_macro(program: &Program, module: GlobalSymbol, symbol: GlobalSymbol) -> bool {
    program.kind(symbol) == Kind::Macro && program.parent(symbol) == module
}
