//! Tells a name that is truly absent from one that the linker merely cannot follow, and says where
//! the code looked for it.
//!
//! Invariant: a name is not called missing from a scope or type that could have it unseen, through
//! a catch-all such as `__getattr__` or a wildcard import from outside the repository.

use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Kind};
use crate::base::text::last_word;
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Space};
use crate::semantics::link::evaluate::Evaluator;
use crate::semantics::link::modules::{DELEGATE, SeenFrom, WILDCARD};
use crate::semantics::link::names::SpelledName;
use crate::semantics::link::program::{FileId, GlobalSymbol};
use crate::semantics::link::value::Value;

/// A type or module with one of these members answers to names that it does not declare.
const CATCH_ALLS: [&str; 4] = ["__getattr__", "method_missing", "__call", "__callStatic"];
/// How many imports and re-exports in a row are followed.
const MAX_ALIASES: usize = 16;

/// A name that is not found where the code looks for it.
pub struct Missing {
    pub name: String,
    pub space: Space,
    pub place: Place,
    /// Whether it is only a step on the way to what the code uses, as `store` is in `shop.store.load`.
    pub is_on_the_way: bool,
    /// The symbols that the type of a member's receiver follows from.
    pub receiver_rests_on: Vec<SymbolId>,
}

/// Where the code looks for a name.
pub enum Place {
    /// A bare name, as in `load()`, is looked for in the file's own scopes, its package and its
    /// wildcard imports. It may also be a member of these types around it.
    Scope(Types),
    /// The name is looked for in the module with this id, as in `from store import load`.
    Module(SymbolId),
    /// The name is looked for in this package, as in Go's `store.Load()`.
    Package(String),
    /// A file imports a module that is neither in the tree nor a known dependency, as in `from gone import load`.
    Absent { importer: SymbolId, specifier: String },
    /// The name is looked for among the members of these types, as in `cart.total()`.
    Types(Types),
}

/// Types that lack a member.
#[derive(Default)]
pub struct Types {
    /// A type and its ancestors in the repository.
    pub ids: Vec<SymbolId>,
    /// Whether it also has an ancestor whose members are not known.
    pub is_open: bool,
    /// Whether it is in part a shape from outside, whose fields it may only have declared again.
    pub has_outside_shape: bool,
    /// Whether the file around it imports all names of a module from outside.
    pub has_outside_imports: bool,
}

impl Types {
    fn add(&mut self, other: Self) {
        self.ids.extend(other.ids);
        self.is_open |= other.is_open;
        self.has_outside_shape |= other.has_outside_shape;
    }
}

impl Missing {
    fn new(name: &str, space: Space, place: Place) -> Self {
        Self { name: name.to_owned(), space, place, is_on_the_way: false, receiver_rests_on: Vec::new() }
    }
}

/// A name that did not resolve, and whose absence is being checked.
#[derive(Clone, Copy)]
struct Sought<'p> {
    name: SpelledName<'p>,
    space: Space,
    /// How many more imports and re-exports may be followed.
    aliases_left: usize,
}

impl Sought<'_> {
    fn missing_from(self, place: Place) -> Missing {
        Missing::new(self.name.text, self.space, place)
    }
}

impl Evaluator<'_> {
    /// The name that an expression of the linked file lacks, if it surely lacks one.
    pub(super) fn missing_name(&mut self, id: ExprId) -> Option<Missing> {
        self.missing_in(self.home, id, Space::ANY, MAX_ALIASES)
    }

    fn missing_in(&mut self, file: FileId, id: ExprId, wanted: Space, aliases_left: usize) -> Option<Missing> {
        let facts = self.program.facts(file);
        let expr = facts.expr(id);
        let sought = match *expr {
            Expr::Import(_) => return self.absent_module(file, id),
            Expr::FirstField(ref options) if self.first_field(file, options) == Value::Unknown => {
                return self.missing_in(file, *options.first()?, wanted, aliases_left);
            }
            Expr::Registered(key) if !self.resolve(file, id, wanted).is_known() => {
                let name = last_word(facts.names.text(key));
                return Some(Missing::new(name, Space::TYPE, Place::Scope(Types::default())));
            }
            Expr::Apply(generic, _) => return self.missing_in(file, generic, wanted, aliases_left),
            Expr::Free { name, space, .. } | Expr::Member { name, space, .. } => {
                Sought { name: SpelledName::new(&facts.names, name), space: space.within(wanted), aliases_left }
            }
            _ => return None,
        };
        // The linker takes many a name that it does not find to come from outside.
        if !matches!(self.resolve(file, id, wanted), Value::Unknown | Value::Outside(_) | Value::Foreign(_)) {
            return None;
        }
        match *expr {
            Expr::Free { from, .. } => self.missing_bare_name(file.symbol(from), sought),
            Expr::Member { base, .. } => self.missing_member(file, base, sought),
            _ => None,
        }
    }

    fn absent_module(&mut self, file: FileId, import: ExprId) -> Option<Missing> {
        let Value::Outside(module) = self.resolve(file, import, Space::ANY) else { return None };
        if !module.is_unresolved() || self.is_guarded(file, import) {
            return None;
        }
        let specifier = module.origin?.specifier.to_string();
        Some(Missing::new("", Space::ANY, Place::Absent { importer: self.program.id(file.top_level()), specifier }))
    }

    /// Whether the file is ready for an import to fail. The names that the import binds are then optional too.
    fn is_guarded(&self, file: FileId, import: ExprId) -> bool {
        let facts = self.program.facts(file);
        if facts.checks.excused.is_empty() {
            return false;
        }
        let mut statements =
            facts.references.iter().filter(|used| used.kind == EdgeKind::Import && used.expr == import);
        statements.any(|statement| facts.checks.is_excused(statement.line))
    }

    fn missing_bare_name(&mut self, from: GlobalSymbol, sought: Sought) -> Option<Missing> {
        let program = self.program;
        let rules = self.family.rules;
        let mut enclosing_types = Types::default();
        for scope in program.scopes_outwards(from) {
            if program.kind(scope) == Kind::Module {
                let aliases = self.aliases_in(scope, sought, SeenFrom::Inside);
                if !aliases.is_empty() {
                    return self.missing_behind_aliases(scope.file, &aliases, sought);
                }
            }
            if program.kind(scope).is_class_like() && rules.implicit_members {
                let this = self.this_in(scope);
                enclosing_types.add(self.types_lacking(&this, sought)?);
            }
            if !self.shows_all_names(scope) {
                if !rules.rejects_clashing_imports {
                    return None;
                }
                enclosing_types.has_outside_imports = true;
            }
        }
        if rules.builtins.split_whitespace().any(|builtin| builtin == sought.name.text) {
            return None;
        }
        Some(sought.missing_from(Place::Scope(enclosing_types)))
    }

    fn missing_member(&mut self, file: FileId, base: ExprId, sought: Sought) -> Option<Missing> {
        let facts = self.program.facts(file);
        let holder = self.value(file, base);
        if let Some(module) = holder.first_definition()
            && self.program.kind(module) == Kind::Module
        {
            return self.missing_export(module, sought);
        }
        // Where a class has a constructor, a keyword names one of its parameters, and is checked with the call.
        if (sought.space == Space::LABEL || matches!(facts.expr(base), Expr::Built(_)))
            && let Some(class) = holder.class()
            && self.constructors_of_class(class).is_some()
        {
            return None;
        }
        match &holder {
            Value::Package(package) => Some(sought.missing_from(Place::Package(package.to_string()))),
            Value::Outside(_) | Value::Unknown => {
                let step = self.step(|this| this.missing_in(file, base, Space::ANY, sought.aliases_left))??;
                let is_on_the_way = !matches!(facts.expr(base), Expr::Import(_));
                if matches!(step.place, Place::Types(_)) { None } else { Some(Missing { is_on_the_way, ..step }) }
            }
            _ => {
                let mut missing = sought.missing_from(Place::Types(self.types_lacking(&holder, sought)?));
                let behind = self.symbols_behind(file, base);
                missing.receiver_rests_on = behind.into_iter().map(|symbol| self.program.id(symbol)).collect();
                Some(missing)
            }
        }
    }

    fn missing_export(&mut self, module: GlobalSymbol, sought: Sought) -> Option<Missing> {
        let aliases = self.aliases_in(module, sought, SeenFrom::Outside);
        if !aliases.is_empty() {
            return self.missing_behind_aliases(module.file, &aliases, sought);
        }
        if !self.shows_all_names(module) || self.sole_export(module).is_some() {
            return None;
        }
        Some(sought.missing_from(Place::Module(self.program.id(module.file.top_level()))))
    }

    /// The expressions that a module binds the name to, such as its imports and re-exports of it.
    fn aliases_in(&self, module: GlobalSymbol, sought: Sought, seen_from: SeenFrom) -> Vec<ExprId> {
        let members = self.program.facts(module.file).members_named(module.index, sought.name.hash);
        members
            .iter()
            .filter(|member| seen_from.sees(member) && member.space.overlaps(sought.space))
            .map(|member| member.value)
            .collect()
    }

    /// A name that is imported or re-exported is missing only if all that it stands for is. The
    /// last of those is reported.
    fn missing_behind_aliases(&mut self, file: FileId, aliases: &[ExprId], sought: Sought) -> Option<Missing> {
        let aliases_left = sought.aliases_left.checked_sub(1)?;
        let mut last = None;
        for &alias in aliases {
            if self.is_guarded(file, alias) {
                return None;
            }
            last = Some(self.missing_in(file, alias, sought.space, aliases_left)?);
        }
        last
    }

    /// Whether every name that a scope has can be seen: it has no catch-all, and its wildcard
    /// imports all lead to something known.
    fn shows_all_names(&mut self, scope: GlobalSymbol) -> bool {
        let facts = self.program.facts(scope.file);
        if CATCH_ALLS.iter().any(|name| !facts.members_named(scope.index, NameHash::of(name)).is_empty()) {
            return false;
        }
        facts.members_named(scope.index, WILDCARD).iter().all(|wildcard| {
            let source = self.value(scope.file, wildcard.value);
            matches!(source, Value::Named(..) | Value::Package(_) | Value::Class(_))
        })
    }

    /// The types of a value, if nothing that the repository gives them is the member.
    fn types_lacking(&mut self, value: &Value, sought: Sought) -> Option<Types> {
        match value {
            Value::Class(instance) => self.types_lacking(instance, sought),
            Value::Param(param) if param.is_presumed() => None,
            Value::Param(param) => self.types_lacking(&param.bound, sought),
            Value::Union(options) => {
                let mut types = Types::default();
                for option in options.iter() {
                    if matches!(option, Value::Foreign(_)) {
                        // In `Own & ButtonProps`, the outside type is as a base from outside would be.
                        // One that is given a type of the repository, as in `Except<Styles, "wrap">`, can have any member.
                        if matches!(option, Value::Foreign(outside) if outside.holds_ours) {
                            return None;
                        }
                        types.is_open = true;
                        types.has_outside_shape = true;
                    } else {
                        types.add(self.types_lacking(option, sought)?);
                    }
                }
                Some(types)
            }
            Value::Super(owner) => {
                let class = self.this_in(*owner).class()?;
                let lineage = self.lineage(class);
                self.lineage_lacking(&lineage[1..], value, sought)
            }
            Value::Object(_) if let [wrapped] = &self.wrapped_by_stub(value)[..] => {
                self.step(|this| this.types_lacking(wrapped, sought))?
            }
            // A library type matters only if it passes lookups on, as `Box<Cart>` does to `Cart`.
            Value::Object(object) if self.program.is_library(object.class.file) => {
                let delegate = self.instance_member(value, DELEGATE, Space::ANY)?;
                self.step(|this| {
                    let delegate = this.instance_of(delegate);
                    this.types_lacking(&delegate, sought)
                })?
            }
            Value::Object(object) => {
                let lineage = self.lineage(object.class);
                let own = self.lineage_lacking(&lineage, value, sought)?;
                // A facade has what the class behind it has, whatever its own base from outside is.
                if lineage.contains(&Value::Unknown)
                    && let Some(Value::Class(behind)) =
                        self.direct_member(object.class, DELEGATE, Space::ANY, SeenFrom::Inside)
                    && let Some(class) = behind.class()
                    && let lineage = self.lineage(class)
                    && let Some(mut types) = self.lineage_lacking(&lineage, &behind, sought)
                    && !types.is_open
                {
                    types.ids.extend(own.ids);
                    return Some(types);
                }
                Some(own)
            }
            _ => None,
        }
    }

    /// The repository's types in `lineage`, if none has the member or could have it unseen.
    fn lineage_lacking(&mut self, lineage: &[Value], receiver: &Value, sought: Sought) -> Option<Types> {
        let mut types = Types::default();
        for ancestor in lineage {
            if let Some(class) = ancestor.class()
                && !self.program.is_library(class.file)
            {
                if !self.shows_all_names(class) {
                    return None;
                }
                // The braces of `type Size = { … }` have no name, and their members go by that of the alias.
                let named =
                    if self.program.form(class) == Form::Anonymous { self.program.parent(class) } else { class };
                types.ids.push(self.program.id(named));
            } else if self.may_add_members(ancestor)
                && !self.is_known_to_lack(ancestor, lineage, sought.name.text, sought.space)
            {
                types.is_open = true;
                types.has_outside_shape |=
                    lineage[0].class().is_some_and(|class| self.program.kind(class) == Kind::Interface);
            }
        }
        match self.member_in_lineage(lineage, &[], receiver, sought.name.hash, sought.space) {
            Some(_) => None,
            None => Some(types),
        }
    }

    /// Whether an ancestor from outside the repository could supply a member that a type has lost.
    fn may_add_members(&self, ancestor: &Value) -> bool {
        let rules = self.family.rules;
        let is_builtin = match ancestor {
            Value::Foreign(base) => rules.builtins.split_whitespace().any(|builtin| NameHash::of(builtin) == base.name),
            _ => false,
        };
        // An outside trait adds no methods that a type could also have had as its own.
        !is_builtin && !rules.traits
    }
}
