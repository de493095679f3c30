//! The files that share one set of rules, and the tables that find names among them.

use rustc_hash::FxHashMap;

use super::names::WILDCARD;
use super::program::{FileId, Sym, symbols};
use super::rules::{Layout, Modules, Rules};
use crate::facts::{Expr, Facts, Form, NameHash, Reach, TOP_LEVEL, UNKNOWN};
use crate::model::Kind;

pub(super) struct Family<'a> {
    pub rules: &'static Rules,
    pub modules: Box<dyn Modules + 'a>,
    pub library: FileId,
    pub library_facts: Facts,
    /// By package and name, the top levels and namespace blocks that define the name.
    pub package_members: FxHashMap<(NameHash, NameHash), Vec<Sym>>,
    pub package_files: FxHashMap<NameHash, Vec<FileId>>,
    /// Files with wildcard imports that hold in other files too, as C#'s `global using` does.
    pub shared_imports: Vec<FileId>,
    pub methods_named: FxHashMap<NameHash, Vec<Sym>>,
    /// By name, functions that are called like methods of a type that does not declare them.
    pub extension_functions: FxHashMap<NameHash, Vec<Sym>>,
    /// Extensions of types that the repository does not define, by the type's name.
    pub outside_extensions: FxHashMap<NameHash, Vec<Sym>>,
    /// Extensions of every type that meets a bound, like `impl<T: Read> ReadExt for T`.
    pub blanket_extensions: Vec<Sym>,
}

impl<'a> Family<'a> {
    pub fn new(rules: &'static Rules, layout: &Layout<'a>, library: FileId) -> Self {
        let (modules, library_facts) = rayon::join(|| (rules.modules)(layout), rules.library);
        let mut family = Self {
            rules,
            modules,
            library,
            library_facts: Facts::default(),
            package_members: FxHashMap::default(),
            package_files: FxHashMap::default(),
            shared_imports: Vec::new(),
            methods_named: FxHashMap::default(),
            extension_functions: FxHashMap::default(),
            outside_extensions: FxHashMap::default(),
            blanket_extensions: Vec::new(),
        };
        for &file in &layout.files {
            family.add(file, layout.units[file.index()].facts);
        }
        family.add_extension_functions(library, &library_facts);
        Self { library_facts, ..family }
    }

    fn add(&mut self, file: FileId, facts: &Facts) {
        for (sym, symbol) in symbols(file, facts) {
            if symbol.kind == Kind::Method && symbol.form != Form::Overload {
                self.methods_named.entry(facts.names.hash(symbol.name)).or_default().push(sym);
            } else if symbol.form == Form::Namespace {
                self.share(facts.names.text(symbol.name), sym, facts);
            }
        }
        self.add_extension_functions(file, facts);
        if let Some(package) = self.modules.package(file).map(str::to_owned) {
            self.package_files.entry(NameHash::of(&package)).or_default().push(file);
            self.share(&package, file.top_level(), facts);
        }
        if self.rules.packages_nest && facts.members_named(TOP_LEVEL, WILDCARD).iter().any(|w| w.reach == Reach::Both) {
            self.shared_imports.push(file);
        }
    }

    fn add_extension_functions(&mut self, file: FileId, facts: &Facts) {
        for (sym, symbol) in symbols(file, facts)
            .filter(|(_, symbol)| symbol.receiver != UNKNOWN && symbol.has_row() && symbol.kind != Kind::Test)
        {
            self.extension_functions.entry(facts.names.hash(symbol.name)).or_default().push(sym);
        }
    }

    /// Makes the symbols that `owner` declares members of `package`.
    pub fn share(&mut self, package: &str, owner: Sym, facts: &Facts) {
        let (package, space) = (NameHash::of(package), self.modules.package_space());
        for member in facts.members_of(owner.id) {
            let is_shared = member.reach != Reach::Inside && member.space.overlaps(space);
            if is_shared && matches!(facts.expr(member.value), Expr::Symbol(_)) {
                let owners = self.package_members.entry((package, facts.names.hash(member.name))).or_default();
                if owners.last() != Some(&owner) {
                    owners.push(owner);
                }
            }
        }
    }
}
