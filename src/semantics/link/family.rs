//! The files that share one set of rules, and the tables that find names among them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::names::WILDCARD;
use super::program::{FileId, Sym, symbols};
use super::rules::{Layout, Modules, Rules};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::facts::{Expr, Facts, Form, Member, NameHash, Reach, TOP_LEVEL, UNKNOWN};

/// A top level or namespace block that defines a name.
pub(super) struct Definer {
    pub owner: Sym,
    /// Lets a lookup pass over the thousands of `static` namesakes in a large C tree unread.
    pub may_be_public: bool,
}

pub(super) struct Family<'a> {
    pub rules: &'static Rules,
    pub modules: Box<dyn Modules + 'a>,
    pub library: FileId,
    pub library_facts: Facts,
    /// By package and name.
    pub package_members: FxHashMap<(NameHash, NameHash), SmallVec<[Definer; 1]>>,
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
        let shared = layout.files.iter().filter(|&&file| family.modules.package(file).is_some());
        family
            .package_members
            .reserve(shared.map(|file| layout.units[file.index()].facts.members_of(TOP_LEVEL).len()).sum());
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
        let symbol = |member: &Member| match facts.expr(member.value) {
            Expr::Symbol(id) => Some(&facts.symbols[id.index()]),
            _ => None,
        };
        let is_shared =
            |member: &Member| member.reach != Reach::Inside && member.space.overlaps(space) && symbol(member).is_some();
        for namesakes in facts.members_of(owner.id).chunk_by(|a, b| a.name == b.name) {
            if namesakes.iter().any(is_shared) {
                let may_be_public =
                    namesakes.iter().any(|member| symbol(member).is_none_or(|s| s.visibility == Visibility::Public));
                let definers = self.package_members.entry((package, facts.names.hash(namesakes[0].name))).or_default();
                if definers.last().is_none_or(|last| last.owner != owner) {
                    definers.push(Definer { owner, may_be_public });
                }
            }
        }
    }
}
