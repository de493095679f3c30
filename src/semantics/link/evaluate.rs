//! Works out the values of expressions.
//!
//! Invariant: an evaluator serves one file and shares nothing with others. Cycles and limits cut
//! an evaluation short wherever they are first met, so a shared cache would make the edges depend
//! on the order of the threads.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::family::Family;
use super::program::{FileId, Program, Sym};
use super::value::{Candidate, FOREIGN, Function, TypeParam, Value};
use crate::base::kinds::Kind;
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Space, UNKNOWN};

const MAX_DEPTH: usize = 300;
/// The work that one reference may take.
const MAX_STEPS: usize = 20_000;

pub(super) struct Evaluator<'p> {
    pub program: &'p Program<'p>,
    pub family: &'p Family<'p>,
    /// The file being linked.
    pub home: FileId,
    values: FxHashMap<(FileId, ExprId, Space), Value>,
    pub lineages: FxHashMap<Sym, Rc<[Value]>>,
    /// By file, whether `home` includes it, directly or not.
    pub included: Option<Vec<bool>>,
    pub seen_packages: Option<FxHashSet<NameHash>>,
    depth: usize,
    steps: usize,
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program<'p>, home: FileId) -> Self {
        Self {
            program,
            family: program.family(home),
            home,
            values: FxHashMap::default(),
            lineages: FxHashMap::default(),
            included: None,
            seen_packages: None,
            depth: 0,
            steps: 0,
        }
    }

    /// Renews the allowance of work, for the next reference.
    pub fn fresh(&mut self) -> &mut Self {
        self.steps = 0;
        self
    }

    /// Runs one step of a recursion, unless a limit is reached.
    pub fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.steps += 1;
        if self.depth >= MAX_DEPTH || self.steps > MAX_STEPS {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    /// What an expression refers to. A variable stays a definition; [`Self::value`] looks inside.
    pub fn resolve(&mut self, file: FileId, id: ExprId, wanted: Space) -> Value {
        let expr = self.program.facts(file).expr(id);
        let wanted = match expr {
            _ if id == UNKNOWN => return Value::Unknown,
            Expr::Symbol(id) => return Value::named(Sym { file, id: *id }),
            Expr::Member { space: Space::ANY, .. } | Expr::Free { space: Space::ANY, .. } => wanted,
            _ => Space::ANY,
        };
        if let Some(known) = self.values.get(&(file, id, wanted)) {
            return known.clone();
        }
        let compute = |this: &mut Self| {
            // A cycle finds this placeholder.
            this.values.insert((file, id, wanted), Value::Unknown);
            let value = this.compute(file, expr, wanted);
            this.values.insert((file, id, wanted), value.clone());
            value
        };
        self.step(compute).unwrap_or(Value::Unknown)
    }

    pub fn value(&mut self, file: FileId, id: ExprId) -> Value {
        let found = self.resolve(file, id, Space::ANY);
        self.contents(found)
    }

    pub fn values(&mut self, file: FileId, ids: &[ExprId]) -> Vec<Value> {
        ids.iter().map(|&id| self.value(file, id)).collect()
    }

    /// What a symbol returns, holds or stands for, with its type parameters left open.
    pub fn declared(&mut self, sym: Sym) -> Value {
        // Variables that hold each other meet no placeholder, only the limit on depth.
        self.step(|this| this.value(sym.file, this.program.symbol(sym).value)).unwrap_or(Value::Unknown)
    }

    /// An instance of the type that a class, one of its parts or an extension declares members of.
    pub fn this_in(&mut self, owner: Sym) -> Value {
        match self.program.symbol(owner).form {
            Form::Extension => self.declared(owner),
            _ => Value::object(self.program.whole(owner), Vec::new()),
        }
    }

    /// Replaces a variable or property by what it holds, and a type's name by the type.
    pub fn contents(&mut self, found: Value) -> Value {
        let Value::Named(candidates, _) = &found else { return found };
        let Candidate { sym, bindings } = &candidates[0];
        let symbol = self.program.symbol(*sym);
        match symbol.kind {
            kind if kind.is_variable() || symbol.form == Form::Property => self.declared(*sym).substitute(bindings),
            _ if symbol.has_instances() => Value::object(self.program.whole(*sym), Vec::new()).class(),
            Kind::Type => self.declared(*sym).substitute(bindings).class(),
            _ => found,
        }
    }

    fn compute(&mut self, file: FileId, expr: &'p Expr, wanted: Space) -> Value {
        let names = &self.program.facts(file).names;
        let narrowed = |space: Space| if space == Space::ANY { wanted } else { space };
        match expr {
            Expr::Unknown | Expr::Spread => Value::Unknown,
            Expr::Null => Value::Null,
            &Expr::Symbol(id) => Value::named(Sym { file, id }),
            &Expr::Free { from, name, space } => {
                self.free_name(Sym { file, id: from }, (names.text(name), names.hash(name)), narrowed(space))
            }
            &Expr::Library(name) => self.library_name(names.hash(name), Space::ANY),
            &Expr::Import(specifier) => self.module(self.family.modules.import(file, names.text(specifier))),
            &Expr::Member { base, name, space } => {
                let base = self.resolve(file, base, Space::VALUE.and(Space::TYPE));
                let base = self.contents(base);
                self.member(&base, (names.text(name), names.hash(name)), narrowed(space))
            }
            Expr::Call { callee, args } => self.call_result(file, *callee, args),
            &Expr::Keyword(_, value) => self.value(file, value),
            &Expr::Instance(of) => {
                let of = self.resolve(file, of, Space::TYPE);
                self.instance(of)
            }
            &Expr::TypeOf(value) => self.value(file, value).class(),
            Expr::Apply(generic, args) => {
                let (generic, args) = (self.resolve(file, *generic, Space::ANY), self.values(file, args));
                self.apply(generic, args)
            }
            Expr::Union(options) => Value::union(self.values(file, options)),
            Expr::First(options) => {
                let mut values = options.iter().map(|&option| self.value(file, option));
                values.find(Value::is_known).unwrap_or(Value::Unknown)
            }
            Expr::FirstFunction(options) => {
                let program = self.program;
                let is_function = |sym: Sym| program.symbol(sym).kind.is_callable() && !program.is_library(sym.file);
                let mut found = options.iter().map(|&option| self.resolve(file, option, Space::ANY));
                found
                    .find(|found| matches!(found, Value::Named(named, _) if is_function(named[0].sym)))
                    .unwrap_or(Value::Unknown)
            }
            &Expr::Narrowed { declared, tested } => match self.value(file, tested) {
                narrowed @ Value::Object(_) => narrowed,
                _ => self.value(file, declared),
            },
            Expr::Tuple(items) => Value::Tuple(self.values(file, items).into()),
            Expr::Function { params, returns } => {
                let (params, returns) = (self.values(file, params), self.value(file, *returns));
                Value::function(params, returns)
            }
            &Expr::WithReceiver { function, receiver } => match self.value(file, function) {
                Value::Function(plain) => {
                    Value::Function(Rc::new(Function { receiver: self.value(file, receiver), ..(*plain).clone() }))
                }
                other => other,
            },
            &Expr::Param { name, bound } => {
                Value::Param(Rc::new(TypeParam { name: names.hash(name), bound: self.value(file, bound) }))
            }
            &Expr::Super(id) => Value::Super(Sym { file, id }),
            &Expr::CallbackParam { call, position } => {
                self.callback_param(file, call, position).unwrap_or(Value::Unknown)
            }
        }
    }

    pub fn instance(&mut self, of: Value) -> Value {
        match self.contents(of) {
            Value::Class(instance) => (*instance).clone(),
            Value::Outside(name) => Value::Foreign(name),
            Value::Foreign(_) => FOREIGN,
            // A JavaScript function serves as a class.
            Value::Named(found, _) if self.program.symbol(found[0].sym).kind == Kind::Function => {
                Value::object(found[0].sym, Vec::new())
            }
            Value::Union(options) => Value::union(options.iter().map(|o| self.instance(o.clone()))),
            _ => Value::Unknown,
        }
    }

    fn apply(&mut self, generic: Value, args: Vec<Value>) -> Value {
        if let Value::Named(candidates, evidence) = &generic {
            let symbol = self.program.symbol(candidates[0].sym);
            if symbol.kind.is_callable() || symbol.kind == Kind::Type && !symbol.has_instances() {
                let with_args = |candidate: &Candidate| {
                    let mut candidate = candidate.clone();
                    candidate.bindings.extend(self.generics(candidate.sym).zip(args.iter().cloned()));
                    candidate
                };
                let takes_them = |candidate: &&Candidate| self.generics(candidate.sym).count() == args.len();
                let is_choice = self.family.rules.overloads && candidates.iter().any(|c| takes_them(&c));
                return Value::Named(
                    candidates.iter().filter(|c| !is_choice || takes_them(c)).map(with_args).collect(),
                    *evidence,
                );
            }
        }
        match self.contents(generic) {
            Value::Class(instance) => match &*instance {
                Value::Object(object) => Value::object(object.class, args).class(),
                _ => Value::Class(instance),
            },
            other => other,
        }
    }

    pub fn generics(&self, sym: Sym) -> impl Iterator<Item = NameHash> + use<'p> {
        let (program, names) = (self.program, &self.program.facts(sym.file).names);
        program.symbol(sym).generics.iter().map(|&name| names.hash(name))
    }
}
