//! All files' facts, with the few tables that lookups across files need.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::evaluate::Evaluator;
use super::family::Family;
use super::rules::{Layout, Rules};
use super::value::{FOREIGN, Value};
use crate::base::paths;
use crate::semantics::facts::{Facts, Form, NameHash, Symbol, SymbolIndex, TOP_LEVEL};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub(super) fn top_level(self) -> Sym {
        Sym { file: self, id: TOP_LEVEL }
    }
}

const MAX_EXTENSION_ROUNDS: usize = 3;

/// A symbol anywhere in the program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Sym {
    pub file: FileId,
    pub id: SymbolIndex,
}

/// A parsed file.
pub struct Unit<'a> {
    pub path: &'a str,
    pub facts: &'a Facts,
    pub rules: &'static Rules,
}

pub struct Program<'a> {
    units: &'a [Unit<'a>],
    families: Vec<Family<'a>>,
    /// By file; each family's library comes after the repository's files.
    family_of: Vec<usize>,
    /// By type, its extensions and its other parts.
    pub(super) extensions: FxHashMap<Sym, Vec<Sym>>,
    /// For each further part of a partial type, the part that stands for it.
    main_parts: FxHashMap<Sym, Sym>,
}

impl<'a> Program<'a> {
    /// `project_files` holds the path and text of the files that the rules ask for.
    pub fn new(units: &'a [Unit<'a>], project_files: &'a [(String, String)]) -> Self {
        let mut layouts: Vec<(&'static Rules, Layout)> = Vec::new();
        let mut family_of = Vec::new();
        for (index, unit) in units.iter().enumerate() {
            let known = layouts.iter().position(|(rules, _)| std::ptr::eq(*rules, unit.rules));
            let family = known.unwrap_or_else(|| {
                let project_files = project_files
                    .iter()
                    .filter(|(path, _)| (unit.rules.is_project_file)(paths::file_name(path)))
                    .map(|(path, text)| (path.as_str(), text.as_str()))
                    .collect();
                layouts.push((unit.rules, Layout { units, files: Vec::new(), project_files }));
                layouts.len() - 1
            });
            layouts[family].1.files.push(FileId(index as u32));
            family_of.push(family);
        }
        family_of.extend(0..layouts.len());
        let families = layouts
            .into_par_iter()
            .enumerate()
            .map(|(index, (rules, layout))| Family::new(rules, &layout, FileId((units.len() + index) as u32)))
            .collect();
        let mut program =
            Self { units, families, family_of, extensions: FxHashMap::default(), main_parts: FxHashMap::default() };
        let of_form = |form| -> Vec<Sym> {
            let files = (0..program.family_of.len() as u32).into_par_iter().map(FileId);
            files
                .flat_map_iter(|file| program.symbols(file).filter(move |(_, s)| s.form == form).map(|(sym, _)| sym))
                .collect()
        };
        let (parts, mut extensions) = (of_form(Form::Partial), of_form(Form::Extension));
        program.merge_parts(parts);
        // A type that is declared inside an extension can be extended in its turn.
        for _ in 0..MAX_EXTENSION_ROUNDS {
            extensions = program.attach(&extensions);
        }
        program
    }

    fn merge_parts(&mut self, mut parts: Vec<Sym>) {
        // The part in the file that is named after the type stands for it.
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        parts.sort_by_cached_key(|&part| {
            let stem = paths::without_extension(paths::file_name(self.path(part.file)));
            plain(stem) != plain(self.facts(part.file).names.text(self.symbol(part).name))
        });
        let mut mains = FxHashMap::default();
        let mut merged = Vec::new();
        for part in parts {
            let project =
                if self.is_library(part.file) { "" } else { self.family(part.file).modules.project(part.file) };
            let identity =
                (self.family_of[part.file.index()], project, self.package_around(part), self.plain_key(part));
            let main = *mains.entry((identity, self.symbol(part).generics.len())).or_insert(part);
            merged.extend((main != part).then_some((part, main)));
        }
        for (part, main) in merged {
            self.main_parts.insert(part, main);
            self.extensions.entry(main).or_default().push(part);
        }
    }

    /// Returns those whose type is not found.
    fn attach(&mut self, extensions: &[Sym]) -> Vec<Sym> {
        enum Extended {
            Type(Sym),
            Outside(NameHash),
            Package(String),
            Any,
        }
        let of_file = |extensions: &[Sym]| {
            let mut evaluator = Evaluator::new(self, extensions[0].file);
            let target = |&extension| match evaluator.fresh().declared(extension) {
                Value::Object(object) => Some(Extended::Type(object.class)),
                unnamed if unnamed == FOREIGN => None,
                Value::Foreign(name) => Some(Extended::Outside(name)),
                Value::Package(name) => Some(Extended::Package(name.to_string())),
                Value::Param(_) => Some(Extended::Any),
                _ => None,
            };
            extensions.iter().map(target).collect::<Vec<_>>()
        };
        let found: Vec<_> = extensions.par_chunk_by(|a, b| a.file == b.file).flat_map_iter(of_file).collect();
        let mut unattached = Vec::new();
        for (&extension, extended) in extensions.iter().zip(found) {
            let family = &mut self.families[self.family_of[extension.file.index()]];
            match extended {
                Some(Extended::Type(class)) => self.extensions.entry(class).or_default().push(extension),
                Some(Extended::Outside(name)) => family.outside_extensions.entry(name).or_default().push(extension),
                Some(Extended::Package(name)) => {
                    family.share(&name, extension, self.units[extension.file.index()].facts)
                }
                Some(Extended::Any) => family.blanket_extensions.push(extension),
                None => unattached.push(extension),
            }
        }
        unattached
    }

    /// The symbol that stands for the whole of a type, which may be declared in parts.
    pub(super) fn whole(&self, class: Sym) -> Sym {
        if self.symbol(class).form == Form::Partial {
            self.main_parts.get(&class).copied().unwrap_or(class)
        } else {
            class
        }
    }

    /// The package whose members a file's top level or a namespace block declares.
    pub(super) fn package_of(&self, scope: Sym) -> Option<&str> {
        let symbol = self.symbol(scope);
        match symbol.form {
            _ if self.is_library(scope.file) => None,
            Form::Namespace => Some(self.facts(scope.file).names.text(symbol.name)),
            _ => self.family(scope.file).modules.package(scope.file).filter(|_| scope.id == TOP_LEVEL),
        }
    }

    pub(super) fn package_around(&self, sym: Sym) -> Option<&str> {
        let mut outwards = std::iter::successors(Some(sym), |&sym| (sym.id != TOP_LEVEL).then(|| self.parent(sym)));
        outwards.find_map(|scope| self.package_of(scope))
    }

    /// The key without the number that tells twins apart.
    pub(super) fn plain_key(&self, sym: Sym) -> &str {
        let key = self.facts(sym.file).names.text(self.symbol(sym).key);
        key.rsplit_once('~').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(key, |(plain, _)| plain)
    }

    pub(super) fn family(&self, file: FileId) -> &Family<'a> {
        &self.families[self.family_of[file.index()]]
    }

    /// With the libraries.
    pub fn file_count(&self) -> usize {
        self.family_of.len()
    }

    pub fn facts(&self, file: FileId) -> &Facts {
        self.units.get(file.index()).map_or_else(|| &self.family(file).library_facts, |unit| unit.facts)
    }

    pub fn path(&self, file: FileId) -> &'a str {
        self.units.get(file.index()).map_or("", |unit| unit.path)
    }

    pub(super) fn is_library(&self, file: FileId) -> bool {
        file.index() >= self.units.len()
    }

    pub(super) fn symbol(&self, sym: Sym) -> &Symbol {
        &self.facts(sym.file).symbols[sym.id.index()]
    }

    pub(super) fn parent(&self, sym: Sym) -> Sym {
        Sym { id: self.symbol(sym).parent, ..sym }
    }

    pub(super) fn name(&self, sym: Sym) -> NameHash {
        self.facts(sym.file).names.hash(self.symbol(sym).name)
    }

    pub(super) fn symbols(&self, file: FileId) -> impl Iterator<Item = (Sym, &Symbol)> {
        symbols(file, self.facts(file))
    }
}

pub(super) fn symbols(file: FileId, facts: &Facts) -> impl Iterator<Item = (Sym, &Symbol)> {
    facts.symbols.iter().zip(0..).map(move |(symbol, id)| (Sym { file, id: SymbolIndex(id) }, symbol))
}
