//! A family is the files that share one set of rules, with the tables that find names among them.
//!
//! Invariant: a table holds symbols of its own family and that one's kin only, so a Python call is never linked to a
//! Go method of the same name.

use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::hierarchy::{add_base_names, add_heirs};
use super::kin::KinTables;
use super::modules::WILDCARD;
use super::program::{FileId, GlobalSymbol, symbols_in};
use super::registry::Registry;
use super::rules::{Layout, Modules, Rules};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::facts::{Expr, Facts, Form, Member, NameHash, Reach, Space, Symbol, TOP_LEVEL, UNKNOWN, special};

/// A name in a package, such as `Cart` in `shop.carts`.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct PackageMember {
    pub package: NameHash,
    pub name: NameHash,
}

/// A top level or namespace block that defines a member of a package.
pub(super) struct Definer {
    pub owner: GlobalSymbol,
    /// This lets a lookup pass over the thousands of `static` namesakes in a large C tree unread.
    pub may_be_public: bool,
}

pub(super) struct Family<'a> {
    pub rules: &'static Rules,
    pub modules: Box<dyn Modules + 'a>,
    /// The file id that stands for `library_facts`.
    pub library: FileId,
    pub library_facts: Facts,
    pub kin: KinTables,
    pub registry: Registry,
    /// Where each member of each package is defined.
    pub package_members: FxHashMap<PackageMember, SmallVec<[Definer; 1]>>,
    /// The files of each package.
    pub package_files: FxHashMap<NameHash, Vec<FileId>>,
    /// The files with wildcard imports that hold in other files too, as C#'s `global using` does.
    pub shared_imports: Vec<FileId>,
    /// The methods of each name, whichever type they belong to.
    pub methods_named: FxHashMap<NameHash, Vec<GlobalSymbol>>,
    /// The fields, variants and other values of each name that belong to a type.
    pub fields_named: FxHashMap<NameHash, SmallVec<[GlobalSymbol; 1]>>,
    /// Every name that some base of a class is written with.
    pub base_names: FxHashSet<NameHash>,
    /// For each of those names, the types that have such a base. It is filled only in a language with mixins.
    pub heirs_named: FxHashMap<NameHash, Vec<GlobalSymbol>>,
    /// The names of the types that some file names as a [`special::LENDER`].
    pub lenders: FxHashSet<NameHash>,
    /// For each name, the functions that are called like methods of a type that does not declare
    /// them, such as Kotlin's `fun Cart.total()`.
    pub extension_functions: FxHashMap<NameHash, Vec<GlobalSymbol>>,
    /// The extensions of types that the repository does not define, under the name of the type.
    pub outside_extensions: FxHashMap<NameHash, Vec<GlobalSymbol>>,
    /// The extensions of every type that meets a bound, such as `impl<T: Read> ReadExt for T`.
    pub blanket_extensions: Vec<GlobalSymbol>,
}

impl<'a> Family<'a> {
    /// Fills all tables but the two of extension blocks, which need the whole program.
    pub fn new(rules: &'static Rules, layout: &Layout<'a>, library: FileId) -> Self {
        let (modules, library_facts) = rayon::join(|| (rules.modules)(layout), rules.library);
        let mut family = Self {
            rules,
            kin: KinTables::new(rules, layout, &*modules),
            modules,
            library,
            library_facts: Facts::default(),
            registry: Registry::default(),
            package_members: FxHashMap::default(),
            package_files: FxHashMap::default(),
            shared_imports: Vec::new(),
            methods_named: FxHashMap::default(),
            fields_named: FxHashMap::default(),
            base_names: FxHashSet::default(),
            lenders: FxHashSet::default(),
            heirs_named: FxHashMap::default(),
            extension_functions: FxHashMap::default(),
            outside_extensions: FxHashMap::default(),
            blanket_extensions: Vec::new(),
        };
        family.reserve_package_members(layout);
        for &file in &layout.files {
            let unit = &layout.units[file.index()];
            family.add_file(file, unit.facts);
            // To another language, an extension function is an ordinary one.
            if ptr::eq(unit.rules, rules) {
                family.add_extension_functions(file, unit.facts);
            }
        }
        family.add_extension_functions(library, &library_facts);
        Self { library_facts, ..family }
    }

    /// The extensions of the outside type that is called `type_name`.
    pub fn extensions_of_outside(&self, type_name: NameHash) -> &[GlobalSymbol] {
        self.outside_extensions.get(&type_name).map_or(&[], Vec::as_slice)
    }

    /// The methods and fields that are called `name`, whichever type they belong to.
    pub fn members_named(&self, name: NameHash) -> impl Iterator<Item = GlobalSymbol> {
        let methods = self.methods_named.get(&name).map_or(&[][..], Vec::as_slice);
        let fields = self.fields_named.get(&name).map_or(&[][..], SmallVec::as_slice);
        methods.iter().chain(fields).copied()
    }

    fn reserve_package_members(&mut self, layout: &Layout) {
        let in_packages = layout.files.iter().filter(|&&file| self.modules.package(file).is_some());
        let member_count = in_packages.map(|file| layout.units[file.index()].facts.members_of(TOP_LEVEL).len()).sum();
        self.package_members.reserve(member_count);
    }

    fn add_file(&mut self, file: FileId, facts: &Facts) {
        self.registry.add_file(file, facts);
        add_base_names(facts, &mut self.base_names);
        for lender in facts.members_named(TOP_LEVEL, NameHash::of_const(special::LENDER)) {
            if let Expr::Mention(target) = *facts.expr(lender.value) {
                self.lenders.insert(facts.names.hash(target));
            }
        }
        if self.rules.has_mixins {
            add_heirs(file, facts, &mut self.heirs_named);
        }
        for (symbol, declaration) in symbols_in(file, facts) {
            if declaration.kind == Kind::Method && declaration.form != Form::Overload {
                self.methods_named.entry(facts.names.hash(declaration.name)).or_default().push(symbol);
            } else if declaration.kind.is_variable() && facts.symbols[declaration.parent.index()].kind != Kind::Module {
                self.fields_named.entry(facts.names.hash(declaration.name)).or_default().push(symbol);
            } else if declaration.form == Form::Namespace {
                self.share(facts.names.text(declaration.name), symbol, facts);
            }
        }
        if let Some(package) = self.modules.package(file).map(str::to_owned) {
            self.package_files.entry(NameHash::of(&package)).or_default().push(file);
            self.share(&package, file.top_level(), facts);
        }
        if self.rules.packages_nest && passes_on_wildcards(facts) {
            self.shared_imports.push(file);
        }
    }

    fn add_extension_functions(&mut self, file: FileId, facts: &Facts) {
        for (symbol, declaration) in symbols_in(file, facts) {
            // Lambdas and tests can have a receiver too, but nothing calls them as methods.
            if declaration.receiver != UNKNOWN && declaration.has_row() && declaration.kind != Kind::Test {
                self.extension_functions.entry(facts.names.hash(declaration.name)).or_default().push(symbol);
            }
        }
    }

    /// Makes the symbols that `owner` declares members of `package`.
    pub fn share(&mut self, package: &str, owner: GlobalSymbol, facts: &Facts) {
        let package = NameHash::of(package);
        let shared_space = self.modules.package_space();
        for namesakes in facts.members_of(owner.index).chunk_by(|left, right| left.name == right.name) {
            // What a header brings in with `using` is seen by all that include it.
            if !self.rules.textual_includes && !namesakes.iter().any(|member| is_shared(facts, member, shared_space)) {
                continue;
            }
            let name = facts.names.hash(namesakes[0].name);
            let definers = self.package_members.entry(PackageMember { package, name }).or_default();
            if definers.last().is_none_or(|last| last.owner != owner) {
                let may_be_public = namesakes.iter().any(|member| may_be_public(facts, member, self.rules));
                definers.push(Definer { owner, may_be_public });
            }
        }
    }
}

/// Whether a file has a wildcard import that is seen outside it.
fn passes_on_wildcards(facts: &Facts) -> bool {
    facts.members_named(TOP_LEVEL, WILDCARD).iter().any(|wildcard| wildcard.reach == Reach::Both)
}

/// Whether the other files of the package see a member. They do not see what a file only imports.
fn is_shared(facts: &Facts, member: &Member, shared_space: Space) -> bool {
    member.reach != Reach::Inside && member.space.overlaps(shared_space) && declaration_of(facts, member).is_some()
}

fn may_be_public(facts: &Facts, member: &Member, rules: &Rules) -> bool {
    match declaration_of(facts, member) {
        Some(declaration) => declaration.visibility == Visibility::Public,
        None => !rules.textual_includes,
    }
}

/// The symbol that a member stands for, if its own file declares it.
fn declaration_of<'f>(facts: &'f Facts, member: &Member) -> Option<&'f Symbol> {
    match facts.expr(member.value) {
        Expr::Symbol(symbol) => Some(&facts.symbols[symbol.index()]),
        _ => None,
    }
}
