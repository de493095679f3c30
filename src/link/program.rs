//! All files' facts, with the few tables that lookups across files need.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::evaluate::Evaluator;
use super::rules::{Layout, Modules, Rules};
use super::value::{FOREIGN, Value};
use crate::facts::{Expr, Facts, Form, NameHash, Reach, Symbol, SymbolId, TOP_LEVEL};
use crate::model::Kind;
use crate::paths;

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

/// A symbol anywhere in the program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Sym {
    pub file: FileId,
    pub id: SymbolId,
}

/// A parsed file.
pub struct Unit<'a> {
    pub path: &'a str,
    pub facts: &'a Facts,
    pub rules: &'static Rules,
}

/// The files that share one set of rules.
pub(super) struct Family<'a> {
    pub rules: &'static Rules,
    pub modules: Box<dyn Modules + 'a>,
    pub library: FileId,
    library_facts: Facts,
    /// By package and name, the files that define the name.
    pub package_members: FxHashMap<(NameHash, NameHash), Vec<FileId>>,
    pub package_files: FxHashMap<NameHash, Vec<FileId>>,
    pub methods_named: FxHashMap<NameHash, Vec<Sym>>,
    /// Extensions of types that the repository does not define, by the type's name.
    pub outside_extensions: FxHashMap<NameHash, Vec<Sym>>,
    /// Extensions of every type that meets a bound, like `impl<T: Read> ReadExt for T`.
    pub blanket_extensions: Vec<Sym>,
}

pub struct Program<'a> {
    units: &'a [Unit<'a>],
    families: Vec<Family<'a>>,
    /// By file; each family's library comes after the repository's files.
    family_of: Vec<usize>,
    pub(super) extensions: FxHashMap<Sym, Vec<Sym>>,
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
        let mut program = Self { units, families, family_of, extensions: FxHashMap::default() };
        program.attach_extensions();
        program
    }

    fn attach_extensions(&mut self) {
        enum Extended {
            Type(Sym),
            Outside(NameHash),
            Any,
        }
        let of_file = |file: u32| {
            let file = FileId(file);
            let mut evaluator = Evaluator::new(self, file);
            let extensions = self.symbols(file).filter(|(_, symbol)| symbol.form == Form::Extension);
            let attach = |(extension, _)| match evaluator.fresh().declared(extension) {
                Value::Object(object) => Some((extension, Extended::Type(object.class))),
                unnamed if unnamed == FOREIGN => None,
                Value::Foreign(name) => Some((extension, Extended::Outside(name))),
                Value::Param(_) => Some((extension, Extended::Any)),
                _ => None,
            };
            extensions.filter_map(attach).collect::<Vec<_>>()
        };
        let found: Vec<_> = (0..self.family_of.len() as u32).into_par_iter().flat_map_iter(of_file).collect();
        for (extension, extended) in found {
            let family = &mut self.families[self.family_of[extension.file.index()]];
            let list = match extended {
                Extended::Type(class) => self.extensions.entry(class).or_default(),
                Extended::Outside(name) => family.outside_extensions.entry(name).or_default(),
                Extended::Any => &mut family.blanket_extensions,
            };
            list.push(extension);
        }
    }

    pub(super) fn family(&self, file: FileId) -> &Family<'a> {
        &self.families[self.family_of[file.index()]]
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

    pub(super) fn key(&self, sym: Sym) -> &str {
        self.facts(sym.file).names.text(self.symbol(sym).key)
    }

    pub(super) fn symbols(&self, file: FileId) -> impl Iterator<Item = (Sym, &Symbol)> {
        symbols(file, self.facts(file))
    }
}

fn symbols(file: FileId, facts: &Facts) -> impl Iterator<Item = (Sym, &Symbol)> {
    facts.symbols.iter().zip(0..).map(move |(symbol, id)| (Sym { file, id: SymbolId(id) }, symbol))
}

impl<'a> Family<'a> {
    fn new(rules: &'static Rules, layout: &Layout<'a>, library: FileId) -> Self {
        let (modules, library_facts) = rayon::join(|| (rules.modules)(layout), rules.library);
        let mut package_members = FxHashMap::<_, Vec<FileId>>::default();
        let mut package_files = FxHashMap::<_, Vec<FileId>>::default();
        let mut methods_named = FxHashMap::<_, Vec<Sym>>::default();
        for &file in &layout.files {
            let facts = layout.units[file.index()].facts;
            for (sym, symbol) in symbols(file, facts) {
                if symbol.kind == Kind::Method && symbol.form != Form::Overload {
                    methods_named.entry(facts.names.hash(symbol.name)).or_default().push(sym);
                }
            }
            let Some(package) = modules.package(file).map(NameHash::of) else { continue };
            package_files.entry(package).or_default().push(file);
            for member in facts.members_of(TOP_LEVEL) {
                let is_shared = member.reach != Reach::Inside && member.space.overlaps(modules.package_space());
                if is_shared && matches!(facts.expr(member.value), Expr::Symbol(_)) {
                    let files = package_members.entry((package, facts.names.hash(member.name))).or_default();
                    if files.last() != Some(&file) {
                        files.push(file);
                    }
                }
            }
        }
        Self {
            rules,
            modules,
            library,
            library_facts,
            package_members,
            package_files,
            methods_named,
            outside_extensions: FxHashMap::default(),
            blanket_extensions: Vec::new(),
        }
    }
}
