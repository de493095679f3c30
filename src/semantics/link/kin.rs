//! Lets two languages that compile to the same classes use each other's symbols, as Java and Kotlin do.
//!
//! Each keeps its own family, whose tables hold the files of both. The file that is being linked therefore sees the
//! other language through its own library: to Kotlin, a Java method that returns a `List` returns Kotlin's `List`.
//! What the two spell differently, such as a property and its getter, is looked up here.
//!
//! Invariant: the tables here are empty unless the repository has files of both languages.

use std::ptr;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::evaluate::Evaluator;
use super::family::PackageMember;
use super::program::{FileId, GlobalSymbol, Program, Unit, symbols_in};
use super::rules::{Layout, Modules, Rules};
use super::value::{Binding, Candidate, SELF, Value, bound_value};
use crate::base::kinds::Evidence;
use crate::base::paths;
use crate::semantics::facts::{ExprId, NameHash, Space, SymbolIndex, UNKNOWN};

/// A candidate that has a binding of this name was reached through an accessor.
const ACCESSOR: NameHash = NameHash::of_const("<accessor>");

/// What one language knows of another whose code it can use.
pub struct Kin {
    /// The rules of the other language.
    pub rules: &'static Rules,
    /// Each built-in type of the other language that this one calls something else, with that name.
    pub library_names: &'static [(&'static str, &'static str)],
    /// The further names by which this language knows a symbol of the other.
    pub spellings: fn(&Unit, SymbolIndex) -> Vec<Spelling>,
    /// The reverse, by the name alone: what the other language may call a member that this one uses.
    pub declared_names: fn(&str) -> Vec<String>,
}

/// A name that a symbol has in the other language.
pub enum Spelling {
    /// The name of a function, or that of the class which stands for a file's top level.
    Name(String),
    /// The name by which a field is called like a method, or a method is read like a field.
    Accessor(String),
    /// The name of the property whose assignment calls this method.
    Setter(String),
}

#[derive(PartialEq, Eq, Hash)]
struct MemberName {
    owner: GlobalSymbol,
    name: NameHash,
}

struct Respelled {
    symbol: GlobalSymbol,
    space: Space,
    is_accessor: bool,
}

/// The symbols of the other language, by the names that this one has for them.
#[derive(Default)]
pub(super) struct KinTables {
    has_files: bool,
    members: FxHashMap<MemberName, SmallVec<[Respelled; 1]>>,
    setters: FxHashMap<MemberName, GlobalSymbol>,
    files: FxHashMap<PackageMember, Vec<FileId>>,
    library_names: FxHashMap<NameHash, NameHash>,
}

impl KinTables {
    pub fn new(rules: &Rules, layout: &Layout, modules: &dyn Modules) -> Self {
        let mut tables = Self::default();
        let Some(kin) = &rules.kin else { return tables };
        for &file in &layout.files {
            let unit = &layout.units[file.index()];
            if ptr::eq(unit.rules, kin.rules) {
                tables.has_files = true;
                tables.add_file(kin, file, unit, modules.package(file).unwrap_or(""));
            }
        }
        if tables.has_files {
            let names = kin.library_names.iter();
            tables.library_names = names.map(|(theirs, ours)| (NameHash::of(theirs), NameHash::of(ours))).collect();
        }
        tables
    }

    fn add_file(&mut self, kin: &Kin, file: FileId, unit: &Unit, package: &str) {
        for (symbol, declaration) in symbols_in(file, unit.facts) {
            let key = |name: &str| MemberName { owner: file.symbol(declaration.parent), name: NameHash::of(name) };
            for spelling in (kin.spellings)(unit, symbol.index) {
                match spelling {
                    Spelling::Name(name) if symbol.is_top_level() => {
                        let class = PackageMember { package: NameHash::of(package), name: NameHash::of(&name) };
                        self.files.entry(class).or_default().push(file);
                    }
                    Spelling::Name(name) => {
                        let function = Respelled { symbol, space: Space::CALL, is_accessor: false };
                        self.members.entry(key(&name)).or_default().push(function);
                    }
                    Spelling::Accessor(name) => {
                        let is_field = declaration.holds_value();
                        let space = if is_field { Space::CALL } else { Space::VALUE };
                        let accessor = Respelled { symbol, space, is_accessor: true };
                        self.members.entry(key(&name)).or_default().push(accessor);
                    }
                    Spelling::Setter(name) => {
                        self.setters.entry(key(&name)).or_insert(symbol);
                    }
                }
            }
        }
    }

    /// The members of `owner` that have `name` only in this language.
    pub fn members(&self, owner: GlobalSymbol, name: NameHash, space: Space) -> Vec<Candidate> {
        let Some(members) = self.members.get(&MemberName { owner, name }) else { return Vec::new() };
        let mut candidates = Vec::new();
        for member in members.iter().filter(|member| member.space.overlaps(space)) {
            let symbol = member.symbol;
            candidates.push(if member.is_accessor { Candidate::accessor(symbol) } else { Candidate::unbound(symbol) });
        }
        candidates
    }

    /// What this language's library calls a built-in type.
    pub fn library_name(&self, name: NameHash) -> NameHash {
        self.library_names.get(&name).copied().unwrap_or(name)
    }
}

impl Candidate {
    /// A field that is called like a method, or a getter that is read like a field.
    pub(super) fn accessor(symbol: GlobalSymbol) -> Self {
        Self { symbol, bindings: vec![Binding { name: ACCESSOR, value: Value::Null }] }
    }

    /// Says what an accessor gives when it is called with arguments, as a builder's method gives the builder.
    pub(super) fn set_setter_result(&mut self, result: Value) {
        self.bindings[0].value = result;
    }

    pub(super) fn setter_result(&self) -> Option<Value> {
        let result = &self.bindings.first()?.value;
        if self.is_accessor() && *result != Value::Null { Some(result.substitute(&self.bindings)) } else { None }
    }

    pub(super) fn is_accessor(&self) -> bool {
        self.bindings.first().is_some_and(|binding| binding.name == ACCESSOR)
    }
}

impl Program<'_> {
    /// Whether a call in the file `caller` passes the receiver of `function` as its first argument, as Java does for
    /// an extension function of Kotlin.
    pub(super) fn passes_receiver(&self, caller: FileId, function: GlobalSymbol) -> bool {
        self.family_of[caller.index()] != self.family_of[function.file.index()]
            && self.declaration(function).receiver != UNKNOWN
    }
}

impl Evaluator<'_> {
    /// The names of the other language's members that a use of `name` may stand for, as `total` does for `getTotal`.
    pub fn names_in_kin(&self, name: &str) -> Vec<String> {
        match &self.family.rules.kin {
            Some(kin) if self.family.kin.has_files => (kin.declared_names)(name),
            _ => Vec::new(),
        }
    }

    /// Whether the other language declares a member of this name.
    pub fn is_member_in_kin(&self, name: NameHash) -> bool {
        let family_of = |file: FileId| self.program.family_of[file.index()];
        self.family.members_named(name).any(|member| family_of(member.file) != family_of(self.home))
    }

    /// The file that `package.name` stands for, as `CartKt` does for `Cart.kt`. Of several, it is the nearest.
    pub fn file_as_class(&self, package: &str, user: FileId, name: NameHash) -> Option<Value> {
        let program = self.program;
        let files = self.family.kin.files.get(&PackageMember { package: NameHash::of(package), name })?;
        let nearest = files.iter().max_by_key(|&&file| {
            (self.family.modules.closeness(user, file), paths::shared_depth(program.path(user), program.path(file)))
        })?;
        Some(Value::named(nearest.top_level()).at_most(Evidence::Import))
    }

    /// The value of an `Expr::Getter`: an accessor that carries what it holds.
    pub fn getter(&mut self, file: FileId, method: ExprId, value: ExprId) -> Value {
        let Some(symbol) = self.resolve(file, method, Space::CALL).first_definition() else { return Value::Unknown };
        let bindings = vec![Binding { name: ACCESSOR, value: Value::function(Vec::new(), self.value(file, value)) }];
        Value::Named([Candidate { symbol, bindings }].into(), Evidence::Scope)
    }

    /// What an accessor's name stands for: the result of a getter that is read, or a function that gives a field.
    pub fn accessor_value(&mut self, accessor: &Candidate) -> Value {
        if let Value::Function(getter) = &accessor.bindings[0].value {
            return getter.returns.substitute(&accessor.bindings);
        }
        let value = self.declared_value(accessor.symbol).substitute(&accessor.bindings);
        if self.program.declaration(accessor.symbol).holds_value() { Value::function(Vec::new(), value) } else { value }
    }

    /// The method that assigning to the property `name` calls, where reading the property calls `getter`.
    pub fn setter(&mut self, getter: &Candidate, name: NameHash) -> Option<GlobalSymbol> {
        let receiver = bound_value(&getter.bindings, SELF).and_then(Value::class);
        let lineage = self.lineage(receiver.unwrap_or(self.program.parent(getter.symbol)));
        let mut owners = lineage.iter().filter_map(Value::class);
        owners.find_map(|owner| self.family.kin.setters.get(&MemberName { owner, name }).copied())
    }
}
