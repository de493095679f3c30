//! The program holds the facts of all files, with the few tables that lookups across files need.
//!
//! Invariant: the repository's files have the first file ids, in the order in which they were
//! given. One library for each family follows them, and then the stubs of their frameworks. These have no path.

use std::{iter, ptr};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::family::Family;
use super::offered::Provider;
use super::rules::{Layout, Rules};
use super::stubs::StubFile;
use super::surroundings::Surroundings;
use super::templates::Templates;
use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::semantics::facts::{Facts, Form, NameHash, Symbol, SymbolIndex, TOP_LEVEL};

/// The position of a file in the [`Program`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// One of this file's symbols.
    pub(super) fn symbol(self, index: SymbolIndex) -> GlobalSymbol {
        GlobalSymbol { file: self, index }
    }

    /// The symbol of the file itself, as a module.
    pub(super) fn top_level(self) -> GlobalSymbol {
        self.symbol(TOP_LEVEL)
    }
}

/// Points at a symbol anywhere in the program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct GlobalSymbol {
    pub file: FileId,
    pub index: SymbolIndex,
}

impl GlobalSymbol {
    pub fn is_top_level(self) -> bool {
        self.index == TOP_LEVEL
    }
}

/// A parsed file.
pub struct Unit<'a> {
    pub path: &'a str,
    pub facts: &'a Facts,
    pub rules: &'static Rules,
}

/// All files that are linked together.
pub struct Program<'a> {
    pub(super) units: &'a [Unit<'a>],
    pub surroundings: &'a Surroundings<'a>,
    pub(super) families: Vec<Family<'a>>,
    /// For each file and library, the position of its family in `families`.
    pub(super) family_of: Vec<usize>,
    /// Their file ids follow those of the libraries.
    pub(super) stubs: Vec<StubFile>,
    pub(super) templates: Templates<'a>,
    /// For each type, the blocks that add members to it: its extensions and its further parts.
    pub(super) extensions: FxHashMap<GlobalSymbol, Vec<GlobalSymbol>>,
    /// For each further part of a partial type, the part that stands for the whole.
    pub(super) main_parts: FxHashMap<GlobalSymbol, GlobalSymbol>,
    /// For each type, the objects that a framework puts behind its values.
    pub(super) providers: FxHashMap<GlobalSymbol, Vec<Provider>>,
    /// The name of every symbol of the repository, in any language.
    pub(super) symbol_names: FxHashSet<NameHash>,
}

impl<'a> Program<'a> {
    /// Builds the tables for `units`, which are sorted by path.
    pub fn new(units: &'a [Unit<'a>], surroundings: &'a Surroundings<'a>) -> Self {
        let mut layouts: Vec<(&'static Rules, Layout)> = Vec::new();
        let mut family_of = Vec::new();
        for (index, unit) in units.iter().enumerate() {
            let family = match layouts.iter().position(|(rules, _)| ptr::eq(*rules, unit.rules)) {
                Some(family) => family,
                None => {
                    layouts.push((unit.rules, empty_layout(unit.rules, units, surroundings)));
                    layouts.len() - 1
                }
            };
            let (_, layout) = &mut layouts[family];
            layout.files.push(FileId(index as u32));
            family_of.push(family);
        }

        for (rules, layout) in &mut layouts {
            add_files_of_kin(rules, layout);
        }

        // The libraries follow the repository's files, in the order of their families.
        family_of.extend(0..layouts.len());
        let library_of = |family: usize| FileId((units.len() + family) as u32);
        let (families, symbol_names): (Vec<Family>, _) = rayon::join(
            || {
                let layouts = layouts.into_par_iter().enumerate();
                layouts.map(|(family, (rules, layout))| Family::new(rules, &layout, library_of(family))).collect()
            },
            || symbol_names(units),
        );

        let mut stubs = Vec::new();
        for (position, family) in families.iter().enumerate() {
            for framework in family.rules.frameworks.all {
                if let Some(stub) = StubFile::new(FileId(family_of.len() as u32), family.rules, framework) {
                    stubs.push(stub);
                    family_of.push(position);
                }
            }
        }

        let mut program = Self {
            stubs,
            templates: Templates::new(units),
            units,
            surroundings,
            families,
            family_of,
            extensions: FxHashMap::default(),
            main_parts: FxHashMap::default(),
            providers: FxHashMap::default(),
            symbol_names,
        };
        program.assemble_types();
        program.find_providers();
        program
    }

    /// The number of files, with the libraries but without the stubs.
    pub fn file_count(&self) -> usize {
        self.units.len() + self.families.len()
    }

    pub fn facts(&self, file: FileId) -> &Facts {
        match self.units.get(file.index()) {
            Some(unit) => unit.facts,
            None => self.stub(file).map_or(&self.family(file).library_facts, StubFile::facts),
        }
    }

    /// The stub that has this file id, if one does.
    pub(super) fn stub(&self, file: FileId) -> Option<&StubFile> {
        self.stubs.get(file.index().checked_sub(self.file_count())?)
    }

    /// The path of a file, which is empty for a library.
    pub fn path(&self, file: FileId) -> &'a str {
        self.units.get(file.index()).map_or("", |unit| unit.path)
    }

    /// The file at a path, if it is one of those that are linked.
    pub fn file_at(&self, path: &str) -> Option<FileId> {
        let position = self.units.binary_search_by_key(&path, |unit| unit.path).ok()?;
        Some(FileId(position as u32))
    }

    /// Whether a project file has the word, or some code uses it as a name.
    pub fn mentions(&self, word: &str) -> bool {
        self.surroundings.project_files_mention(word)
            || self.units.iter().any(|unit| unit.facts.names.has(NameHash::of(word)))
    }

    pub fn rules(&self, file: FileId) -> &'static Rules {
        self.family(file).rules
    }

    /// Whether the file is a language's library or a framework's stub.
    pub(super) fn is_library(&self, file: FileId) -> bool {
        file.index() >= self.units.len()
    }

    pub(super) fn family(&self, file: FileId) -> &Family<'a> {
        &self.families[self.family_of[file.index()]]
    }

    /// Each symbol of a file, with its declaration.
    pub(super) fn symbols(&self, file: FileId) -> impl Iterator<Item = (GlobalSymbol, &Symbol)> {
        symbols_in(file, self.facts(file))
    }

    /// What the facts say about a symbol.
    pub(super) fn declaration(&self, symbol: GlobalSymbol) -> &Symbol {
        &self.facts(symbol.file).symbols[symbol.index.index()]
    }

    pub(super) fn kind(&self, symbol: GlobalSymbol) -> Kind {
        self.declaration(symbol).kind
    }

    pub(super) fn form(&self, symbol: GlobalSymbol) -> Form {
        self.declaration(symbol).form
    }

    pub(super) fn parent(&self, symbol: GlobalSymbol) -> GlobalSymbol {
        symbol.file.symbol(self.declaration(symbol).parent)
    }

    pub(super) fn name(&self, symbol: GlobalSymbol) -> NameHash {
        self.facts(symbol.file).names.hash(self.declaration(symbol).name)
    }

    pub(super) fn name_text(&self, symbol: GlobalSymbol) -> &str {
        self.facts(symbol.file).names.text(self.declaration(symbol).name)
    }

    pub(super) fn key(&self, symbol: GlobalSymbol) -> &str {
        self.facts(symbol.file).names.text(self.declaration(symbol).key)
    }

    pub(super) fn id(&self, symbol: GlobalSymbol) -> SymbolId {
        SymbolId::new(self.path(symbol.file), self.key(symbol))
    }

    /// The key without the number that tells twins apart, so `load~2` gives `load`.
    pub(super) fn plain_key(&self, symbol: GlobalSymbol) -> &str {
        let key = self.key(symbol);
        match key.rsplit_once('~') {
            Some((plain, number)) if number.parse::<u32>().is_ok() => plain,
            _ => key,
        }
    }

    /// The names of a symbol's type parameters.
    pub(super) fn generics(&self, symbol: GlobalSymbol) -> impl ExactSizeIterator<Item = NameHash> {
        let names = &self.facts(symbol.file).names;
        self.declaration(symbol).generics.iter().map(|&name| names.hash(name))
    }

    /// The symbol itself and then each one around it, up to the top level of its file.
    pub(super) fn scopes_outwards(&self, symbol: GlobalSymbol) -> impl Iterator<Item = GlobalSymbol> {
        iter::successors(Some(symbol), |&scope| if scope.is_top_level() { None } else { Some(self.parent(scope)) })
    }

    /// The symbol that stands for the whole of a type, which may be declared in parts.
    pub(super) fn whole(&self, class: GlobalSymbol) -> GlobalSymbol {
        if self.form(class) != Form::Partial {
            return class;
        }
        self.main_parts.get(&class).copied().unwrap_or(class)
    }

    /// The extensions and further parts that add members to `class`.
    pub(super) fn extensions_of(&self, class: GlobalSymbol) -> &[GlobalSymbol] {
        self.extensions.get(&class).map_or(&[], Vec::as_slice)
    }

    /// The package whose members `scope` declares, if it is a top level or a namespace block.
    pub(super) fn package_of(&self, scope: GlobalSymbol) -> Option<&str> {
        if self.is_library(scope.file) {
            None
        } else if self.form(scope) == Form::Namespace {
            Some(self.name_text(scope))
        } else if scope.is_top_level() {
            self.family(scope.file).modules.package(scope.file)
        } else {
            None
        }
    }

    /// The innermost package that a symbol is declared in.
    pub(super) fn package_around(&self, symbol: GlobalSymbol) -> Option<&str> {
        self.scopes_outwards(symbol).find_map(|scope| self.package_of(scope))
    }
}

fn symbol_names(units: &[Unit]) -> FxHashSet<NameHash> {
    let mut names = FxHashSet::default();
    for Unit { facts, .. } in units {
        names.extend(
            facts.symbols[1..].iter().filter(|symbol| symbol.has_row()).map(|symbol| facts.names.hash(symbol.name)),
        );
    }
    names
}

/// A layout that has the project files that `rules` asks for, but no source files yet.
fn empty_layout<'a>(rules: &Rules, units: &'a [Unit<'a>], surroundings: &'a Surroundings<'a>) -> Layout<'a> {
    Layout { units, files: Vec::new(), project_files: surroundings.project_files_of(rules), tree: &surroundings.paths }
}

fn add_files_of_kin(rules: &Rules, layout: &mut Layout) {
    let Some(kin) = &rules.kin else { return };
    let of_kin = (0..).zip(layout.units).filter(|(_, unit)| ptr::eq(unit.rules, kin.rules));
    layout.files.extend(of_kin.map(|(index, _)| FileId(index)));
    layout.files.sort_unstable();
}

/// Each symbol of the file that has these facts, with its declaration.
pub(super) fn symbols_in(file: FileId, facts: &Facts) -> impl Iterator<Item = (GlobalSymbol, &Symbol)> {
    (0..).zip(&facts.symbols).map(move |(index, declaration)| (file.symbol(SymbolIndex(index)), declaration))
}
