//! What a call returns, and what it passes to a lambda: the inference of type arguments.

use std::rc::Rc;

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::program::FileId;
use super::value::{Bindings, Candidate, FOREIGN, Function, SELF, Value, bound};
use crate::base::kinds::{Evidence, Kind};
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Space, special};

pub(super) const CONSTRUCTOR: NameHash = NameHash::of_const(special::CONSTRUCTOR);
const CALL: NameHash = NameHash::of_const(special::CALL);

impl<'p> Evaluator<'p> {
    /// Looks through a module to the one function or class that it exports, and through a trait
    /// to the type that implements it.
    pub fn callee(&mut self, callee: ExprId, args: Arguments<'p>) -> Value {
        let found = self.resolve(args.file, callee, Space::TERM);
        let Value::Named(named, _) = &found else { return found };
        let (program, sym) = (self.program, named[0].sym);
        if program.symbol(sym).kind == Kind::Module {
            return self.delegate(sym).unwrap_or(Value::Unknown).through(Evidence::Import);
        }
        // `Trait::method(value)` is `value.method()`.
        if self.family.rules.traits
            && program.symbol(program.parent(sym)).kind == Kind::Interface
            && program.symbol(sym).form != Form::Static
            && let (&Expr::Member { base, .. }, Some(&first)) =
                (program.facts(args.file).expr(callee), args.exprs.first())
            && let (Value::Class(_), receiver) = (self.value(args.file, base), self.value(args.file, first))
            && let Some(own @ Value::Named(..)) =
                self.inherited_member(&receiver, &receiver, program.name(sym), Space::CALL)
        {
            return own;
        }
        found
    }

    pub fn call_result(&mut self, file: FileId, callee: ExprId, args: &'p [ExprId]) -> Value {
        let args = self.arguments(file, args);
        let callee = self.callee(callee, args);
        let callee = self.contents(callee);
        self.result_of(&callee, args)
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

    fn infer(&mut self, function: &Candidate, args: Arguments<'p>) -> Bindings {
        let mut bindings = function.bindings.clone();
        for (slot, &arg) in self.matching(function.sym, args).slots.into_iter().zip(args.exprs) {
            let Some(declared) = slot.and_then(|slot| self.param_type(function.sym, slot)) else { continue };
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
            Value::Class(instance) => this.signature(&Value::function(Vec::new(), (**instance).clone())),
            Value::Named(functions, _) => {
                let Candidate { sym, bindings } = &functions[0];
                let params = (0..this.program.symbol(*sym).params.len())
                    .filter_map(|position| Some(this.param_type(*sym, position)?.substitute(bindings)))
                    .collect();
                Some(Rc::new(Function {
                    receiver: Value::Unknown,
                    params,
                    returns: this.declared(*sym).substitute(bindings),
                }))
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

    /// Without a position, the lambda's receiver.
    pub fn callback_param(&mut self, file: FileId, call: ExprId, position: Option<u32>) -> Option<Value> {
        let Expr::Call { callee, args } = self.program.facts(file).expr(call) else { return None };
        let so_far = Arguments { open_ended: true, ..self.arguments(file, args) };
        let part = |lambda: Rc<Function>| match position {
            Some(position) => lambda.params.get(position as usize).cloned(),
            None => Some(lambda.receiver.clone()),
        };
        let callee = self.callee(*callee, so_far);
        let candidates = match self.contents(callee) {
            Value::Named(candidates, _) => candidates,
            Value::Class(instance) => self.constructors(&instance)?,
            Value::Outside(_) | Value::Foreign(_) => return position.map(|_| FOREIGN),
            other => {
                let expected = self.signature(&other)?.params.get(args.len() - 1)?.clone();
                return part(self.signature(&expected)?);
            }
        };
        candidates.iter().filter(|_| so_far.exprs.len() == args.len()).find_map(|candidate| {
            let slot = self.matching(candidate.sym, so_far).slots.pop()??;
            let expected = self.param_type(candidate.sym, slot)?;
            Some(part(self.signature(&expected)?)?.substitute(&self.infer(candidate, so_far)))
        })
    }
}
