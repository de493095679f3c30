//! What a call returns, and what it passes to a lambda: the inference of type arguments.

use std::rc::Rc;

use super::evaluate::Evaluator;
use super::program::{FileId, Sym};
use super::value::{Bindings, Candidate, FOREIGN, Function, SELF, Value, bound};
use crate::facts::{Expr, ExprId, Form, NameHash, Space, special};
use crate::model::{Evidence, Kind, ParamKind};

const CONSTRUCTOR: NameHash = NameHash::of_const(special::CONSTRUCTOR);
const CALL: NameHash = NameHash::of_const(special::CALL);

/// The arguments of a call, which are evaluated only where their types matter.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'p> {
    pub file: FileId,
    pub exprs: &'p [ExprId],
    /// More may follow these.
    pub open_ended: bool,
}

impl<'p> Evaluator<'p> {
    pub fn arguments(&self, file: FileId, exprs: &'p [ExprId]) -> Arguments<'p> {
        let facts = self.program.facts(file);
        let is_loose = |&arg: &ExprId| matches!(facts.expr(arg), Expr::Spread | Expr::Keyword(..));
        let positional = exprs.iter().position(is_loose).unwrap_or(exprs.len());
        Arguments { file, exprs: &exprs[..positional], open_ended: positional < exprs.len() }
    }

    /// Looks through a module to the one function or class that it exports.
    pub fn callee(&mut self, file: FileId, callee: ExprId) -> Value {
        let found = self.resolve(file, callee, Space::TERM);
        match &found {
            Value::Named(module, _) if self.program.symbol(module[0].sym).kind == Kind::Module => {
                self.delegate(module[0].sym).unwrap_or(Value::Unknown).through(Evidence::Import)
            }
            _ => found,
        }
    }

    pub fn call_result(&mut self, file: FileId, callee: ExprId, args: &'p [ExprId]) -> Value {
        let callee = self.callee(file, callee);
        let callee = self.contents(callee);
        self.result_of(&callee, self.arguments(file, args))
    }

    fn result_of(&mut self, callee: &Value, args: Arguments<'p>) -> Value {
        match callee {
            Value::Named(candidates, _) => {
                let (chosen, _) = self.choose(candidates, args);
                let Some(&candidate) = chosen.first() else { return Value::Unknown };
                let returns = self.declared(candidate.sym);
                match returns.has_open_params(&candidate.bindings) {
                    true => returns.substitute(&self.infer(candidate, args)),
                    false => returns.substitute(&candidate.bindings),
                }
            }
            Value::Class(instance) => self.construct(instance, args),
            Value::Outside(_) | Value::Foreign(_) => FOREIGN,
            Value::Union(options) => Value::union(options.iter().map(|option| self.result_of(option, args))),
            _ => self.signature(callee).map_or(Value::Unknown, |function| function.returns.clone()),
        }
    }

    pub fn constructors(&mut self, instance: &Value) -> Option<Rc<[Candidate]>> {
        match self.inherited_member(instance, instance, CONSTRUCTOR, Space::CALL)? {
            Value::Named(constructors, _) => Some(constructors),
            _ => None,
        }
    }

    fn construct(&mut self, instance: &Value, args: Arguments<'p>) -> Value {
        let Value::Object(object) = instance else { return instance.clone() };
        if !object.args.is_empty() || self.generics(object.class).next().is_none() {
            return instance.clone();
        }
        let Some(constructors) = self.constructors(instance) else { return instance.clone() };
        let Some(&constructor) = self.choose(&constructors, args).0.first() else { return instance.clone() };
        let inferred = self.infer(&Candidate { sym: constructor.sym, bindings: Vec::new() }, args);
        let argument = |name| bound(&inferred, name).cloned().unwrap_or(Value::Unknown);
        Value::object(object.class, self.generics(object.class).map(argument).collect())
    }

    /// The declared type of the parameter that takes the argument at `position`.
    pub fn param_type(&mut self, function: Sym, position: usize) -> Option<Value> {
        let params = &self.program.symbol(function).params;
        let variadic = params.iter().position(|(_, kind)| *kind == ParamKind::Variadic);
        let (declared, _) = params.get(variadic.map_or(position, |variadic| position.min(variadic)))?;
        Some(self.value(function.file, *declared))
    }

    fn infer(&mut self, function: &Candidate, args: Arguments<'p>) -> Bindings {
        let mut bindings = function.bindings.clone();
        for (position, &arg) in args.exprs.iter().enumerate() {
            let Some(declared) = self.param_type(function.sym, position) else { break };
            if declared.has_open_params(&bindings) {
                let given = self.value(args.file, arg);
                self.unify(&declared, &given, &mut bindings);
            }
        }
        bindings
    }

    /// Binds the type parameters in `declared` to the matching parts of `given`.
    pub fn unify(&mut self, declared: &Value, given: &Value, bindings: &mut Bindings) {
        if !given.is_known() {
            return;
        }
        self.step(|this| match (declared, given) {
            (Value::Param(param), _) if param.name != SELF && bound(bindings, param.name).is_none() => {
                bindings.push((param.name, given.clone()));
                this.unify(&param.bound, given, bindings);
            }
            (Value::Union(options), _) => {
                // `T | List<T>` given a list means the second.
                let (bare, shaped): (Vec<_>, Vec<_>) = options.iter().partition(|o| matches!(o, Value::Param(_)));
                shaped.into_iter().chain(bare).for_each(|option| this.unify(option, given, bindings));
            }
            (Value::Class(declared), Value::Class(given)) => this.unify(declared, given, bindings),
            (Value::Tuple(declared), Value::Tuple(given)) => this.unify_all(declared, given, bindings),
            (Value::Object(_) | Value::Function(_), Value::Function(_) | Value::Named(..) | Value::Class(_)) => {
                if let (Some(declared), Some(given)) = (this.signature(declared), this.signature(given)) {
                    this.unify(&declared.returns, &given.returns, bindings);
                }
            }
            (Value::Object(object), _) if !object.args.is_empty() => {
                if let Some(Value::Object(given)) = this.seen_as(given, object.class) {
                    this.unify_all(&object.args, &given.args, bindings);
                }
            }
            _ => {}
        });
    }

    fn unify_all(&mut self, declared: &[Value], given: &[Value], bindings: &mut Bindings) {
        declared.iter().zip(given).for_each(|(declared, given)| self.unify(declared, given, bindings));
    }

    /// The parameters and result of anything that can be called or stand for a lambda.
    pub fn signature(&mut self, value: &Value) -> Option<Rc<Function>> {
        let find = |this: &mut Self| match value {
            Value::Function(function) => Some(function.clone()),
            Value::Param(param) => this.signature(&param.bound),
            Value::Union(options) => options.iter().find_map(|option| this.signature(option)),
            Value::Class(instance) => Some(Rc::new(Function { params: Vec::new(), returns: (**instance).clone() })),
            Value::Named(functions, _) => {
                let Candidate { sym, bindings } = &functions[0];
                let params = (0..this.program.symbol(*sym).params.len())
                    .filter_map(|position| Some(this.param_type(*sym, position)?.substitute(bindings)))
                    .collect();
                Some(Rc::new(Function { params, returns: this.declared(*sym).substitute(bindings) }))
            }
            Value::Object(object) => {
                if let Some(operator) = this.inherited_member(value, value, CALL, Space::CALL) {
                    return this.signature(&operator);
                }
                let lineage = this.lineage(object.class);
                let function = lineage.iter().find(|base| matches!(base, Value::Function(_)))?;
                this.signature(&function.substitute(&this.bindings(object)))
            }
            _ => None,
        };
        self.step(find).flatten()
    }

    pub fn callback_param(&mut self, file: FileId, call: ExprId, position: usize) -> Option<Value> {
        let Expr::Call { callee, args } = self.program.facts(file).expr(call) else { return None };
        let earlier = Arguments { open_ended: true, ..self.arguments(file, args) };
        let callee = self.callee(file, *callee);
        let candidates = match self.contents(callee) {
            Value::Named(candidates, _) => candidates,
            Value::Class(instance) => self.constructors(&instance)?,
            Value::Outside(_) | Value::Foreign(_) => return Some(FOREIGN),
            other => {
                let expected = self.signature(&other)?.params.get(args.len())?.clone();
                return self.signature(&expected)?.params.get(position).cloned();
            }
        };
        let fitting = candidates.iter().filter(|c| self.program.symbol(c.sym).form != Form::Property);
        for candidate in fitting {
            let expected = self.param_type(candidate.sym, args.len()).and_then(|e| self.signature(&e));
            if let Some(param) = expected.as_ref().and_then(|expected| expected.params.get(position)) {
                return Some(param.substitute(&self.infer(candidate, earlier)));
            }
        }
        None
    }
}
