//! What became of a file's uses of some names. A delta asks this about names that have changed.

use rustc_hash::FxHashSet;

use super::evaluate::Evaluator;
use super::hierarchy::class_of;
use super::names::WILDCARD;
use super::program::{FileId, Program, Sym};
use super::value::{Candidate, Value};
use crate::base::kinds::{EdgeKind, Evidence, Kind, symbol_id};
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Reach, Reference, Space, TOP_LEVEL, special};

/// A type or module with one of these answers to names that it does not declare.
const CATCH_ALLS: [&str; 4] = ["__getattr__", "method_missing", "__call", "__callStatic"];
const MAX_ALIASES: usize = 16;

pub struct Use {
    /// The id of the symbol that holds it.
    pub within: String,
    pub line: u32,
    pub outcome: Outcome,
}

pub enum Outcome {
    Missing(Missing),
    Call(Call),
}

/// A name that is not found where the code looks for it.
pub struct Missing {
    pub name: String,
    pub place: Place,
}

pub enum Place {
    /// The file's own scopes, its package and its wildcard imports, inside these types.
    Scope(Types),
    /// The module at this path.
    Module(String),
    Package,
    /// A module that is not in the tree, by its specifier.
    Absent(String),
    Types(Types),
}

#[derive(Default)]
pub struct Types {
    /// A type and its ancestors in the repository.
    pub names: Vec<String>,
    /// Whether it also has an ancestor whose members are not known.
    pub is_open: bool,
}

impl Types {
    fn and(self, other: Self) -> Self {
        Self { names: [self.names, other.names].concat(), is_open: self.is_open || other.is_open }
    }
}

pub struct Call {
    /// The ids of what it may mean: one function, or its overloads.
    pub targets: Vec<String>,
    pub positional: usize,
    pub labels: Vec<String>,
    pub open_ended: bool,
}

pub fn diagnose(program: &Program, file: FileId, names: &FxHashSet<&str>) -> Vec<Use> {
    let mut evaluator = Evaluator::new(program, file);
    evaluator.start_from_classes();
    let describe = |reference: &Reference| {
        let evaluator = evaluator.fresh();
        let named = match program.facts(file).expr(reference.expr) {
            Expr::Call { callee, .. } if reference.kind == EdgeKind::Call => *callee,
            _ => reference.expr,
        };
        let missing =
            evaluator.missing(file, named, Space::ANY, MAX_ALIASES).filter(|missing| names.contains(&*missing.name));
        let outcome =
            missing.map(Outcome::Missing).or_else(|| evaluator.call_shape(reference, names).map(Outcome::Call))?;
        Some(Use { within: evaluator.id(Sym { file, id: reference.from }), line: reference.line, outcome })
    };
    program.facts(file).references.iter().filter_map(describe).collect()
}

impl<'p> Evaluator<'p> {
    fn id(&self, sym: Sym) -> String {
        symbol_id(self.program.path(sym.file), self.program.facts(sym.file).names.text(self.program.symbol(sym).key))
    }

    fn spelling(&self, sym: Sym) -> &'p str {
        self.program.facts(sym.file).names.text(self.program.symbol(sym).name)
    }

    fn missing(&mut self, file: FileId, id: ExprId, wanted: Space, aliases: usize) -> Option<Missing> {
        let (program, facts) = (self.program, self.program.facts(file));
        let (name, space) = match *facts.expr(id) {
            Expr::Apply(inner, _) => return self.missing(file, inner, wanted, aliases),
            Expr::Free { name, space, .. } | Expr::Member { name, space, .. } => (name, space.within(wanted)),
            _ => return None,
        };
        let found = self.resolve(file, id, wanted);
        if !matches!(found, Value::Unknown | Value::Outside(_) | Value::Foreign(_)) {
            return None;
        }
        let (text, hash) = (facts.names.text(name), facts.names.hash(name));
        // A name that is imported or re-exported is missing only if what it stands for is.
        let through = |this: &mut Self, owner: Sym, hidden: Reach| {
            let members = program.facts(owner.file).members_named(owner.id, hash);
            let bindings: Vec<ExprId> =
                members.iter().filter(|m| m.reach != hidden && m.space.overlaps(space)).map(|m| m.value).collect();
            let all: Option<Vec<Missing>> =
                bindings.iter().map(|&value| this.missing(owner.file, value, space, aliases.checked_sub(1)?)).collect();
            (!bindings.is_empty()).then(|| all?.pop())
        };
        let place = match *facts.expr(id) {
            Expr::Free { from, .. } => {
                let mut types = Types::default();
                for scope in std::iter::successors(Some(Sym { file, id: from }), |&s| {
                    (s.id != TOP_LEVEL).then(|| program.parent(s))
                }) {
                    if program.symbol(scope).kind == Kind::Module
                        && let Some(aliased) = through(self, scope, Reach::Outside)
                    {
                        return aliased;
                    }
                    if program.symbol(scope).kind.is_class_like() && self.family.rules.implicit_members {
                        let this = self.this_in(scope);
                        types = types.and(self.lacking(&this, hash, space)?);
                    }
                    self.is_closed(scope).then_some(())?;
                }
                (!self.family.rules.builtins.split_whitespace().any(|builtin| builtin == text))
                    .then_some(Place::Scope(types))?
            }
            Expr::Member { base, .. } => match (self.value(file, base), facts.expr(base)) {
                (Value::Named(modules, _), _) if program.symbol(modules[0].sym).kind == Kind::Module => {
                    if let Some(aliased) = through(self, modules[0].sym, Reach::Inside) {
                        return aliased;
                    }
                    let is_closed = self.is_closed(modules[0].sym) && self.delegate(modules[0].sym).is_none();
                    is_closed.then(|| Place::Module(program.path(modules[0].sym.file).to_owned()))?
                }
                (Value::Package(_), _) => Place::Package,
                (Value::Outside(_), &Expr::Import(specifier)) => Place::Absent(facts.names.text(specifier).to_owned()),
                (receiver, _) => Place::Types(self.lacking(&receiver, hash, space)?),
            },
            _ => return None,
        };
        Some(Missing { name: text.to_owned(), place })
    }

    /// Whether every name that a scope has can be seen.
    fn is_closed(&mut self, scope: Sym) -> bool {
        let facts = self.program.facts(scope.file);
        let is_seen = |wildcard: ExprId| {
            matches!(self.value(scope.file, wildcard), Value::Named(..) | Value::Package(_) | Value::Class(_))
        };
        CATCH_ALLS.iter().all(|name| facts.members_named(scope.id, NameHash::of(name)).is_empty())
            && facts.members_named(scope.id, WILDCARD).iter().map(|wildcard| wildcard.value).all(is_seen)
    }

    /// A value's type, if nothing that the repository gives it is the member.
    fn lacking(&mut self, value: &Value, name: NameHash, space: Space) -> Option<Types> {
        let (lineage, skipped) = match value {
            Value::Class(instance) => return self.lacking(instance, name, space),
            Value::Param(param) => return self.lacking(&param.bound, name, space),
            Value::Union(options) => {
                return options
                    .iter()
                    .try_fold(Types::default(), |all, option| Some(all.and(self.lacking(option, name, space)?)));
            }
            Value::Super(class) => (class_of(&self.this_in(*class)).map(|class| self.lineage(class))?, 1),
            Value::Object(object) if self.program.is_library(object.class.file) => {
                let target = self.inherited_member(value, value, super::names::DELEGATE, Space::ANY)?;
                return self.step(|this| {
                    let target = this.instance(target);
                    this.lacking(&target, name, space)
                })?;
            }
            Value::Object(object) => (self.lineage(object.class), 0),
            _ => return None,
        };
        let (mut types, rules) = (Types::default(), self.family.rules);
        for ancestor in &lineage[skipped..] {
            match (class_of(ancestor).filter(|class| !self.program.is_library(class.file)), ancestor) {
                (Some(class), _) => types.names.push(self.is_closed(class).then(|| self.spelling(class).to_owned())?),
                (_, Value::Foreign(base))
                    if rules.builtins.split_whitespace().any(|plain| NameHash::of(plain) == *base) => {}
                // An outside trait adds no methods that a type could also have had as its own.
                _ => types.is_open |= !rules.traits,
            }
        }
        self.first_member(&lineage[skipped..], &Vec::new(), value, name, space).is_none().then_some(types)
    }

    fn call_shape(&mut self, reference: &Reference, names: &FxHashSet<&str>) -> Option<Call> {
        let (program, facts) = (self.program, self.program.facts(self.home));
        let Expr::Call { callee, args } = facts.expr(reference.expr) else { return None };
        let args = self.arguments(self.home, args);
        let Value::Named(mut targets, evidence) = self.callee(*callee, args) else { return None };
        let is_class = program.symbol(targets[0].sym).kind.is_class_like();
        if is_class {
            targets = self.constructors(&Value::object(program.whole(targets[0].sym), Vec::new()))?;
        }
        let target = program.symbol(targets[0].sym);
        let is_wanted = reference.kind == EdgeKind::Call
            && target.form != Form::Property
            && names.contains(self.spelling(targets[0].sym));
        (is_wanted && evidence >= Evidence::Receiver).then_some(())?;

        // `Type.method(value)` passes the receiver among the arguments.
        let takes_receiver =
            !is_class && matches!(target.kind, Kind::Method | Kind::Constructor) && target.form != Form::Static;
        let passes_receiver = takes_receiver
            && matches!(*facts.expr(*callee), Expr::Member { base, .. } if matches!(self.value(self.home, base), Value::Class(_)));
        let label = |&arg: &ExprId| match *facts.expr(arg) {
            Expr::Keyword(label, _) => Some(facts.names.text(label).to_owned()),
            _ => None,
        };
        let labels: Vec<String> = args.exprs.iter().filter_map(label).collect();
        Some(Call {
            targets: targets.iter().map(|&Candidate { sym, .. }| self.id(sym)).collect(),
            positional: (args.exprs.len() - labels.len())
                .saturating_sub(usize::from(passes_receiver && !self.family.rules.implicit_members)),
            open_ended: args.open_ended || labels.iter().any(|label| label == special::TRAILING),
            labels: labels.into_iter().filter(|label| label != special::TRAILING).collect(),
        })
    }
}
