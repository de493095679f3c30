//! Finds what `name(…)` runs where the arguments take part in the lookup, as they do in Kotlin. The name can be that
//! of a function, a class, or a variable whose type has the method `invoke`, and a meaning that cannot take the
//! arguments gives way to the next one further out.
//!
//! Invariant: the nearest meaning stands unless it is known not to fit, and another is known that may.

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::modules::SeenFrom;
use super::names::SpelledName;
use super::overloads::are_twins;
use super::program::{FileId, GlobalSymbol};
use super::value::{Candidate, FOREIGN, SELF, Value, bound_value};
use crate::base::kinds::{Evidence, Kind, Visibility};
use crate::semantics::facts::{Expr, ExprId, NameHash, Space, UNKNOWN, special};

const INVOKE: SpelledName = SpelledName { text: "invoke", hash: NameHash::of_const("invoke") };
const OBJECT: NameHash = NameHash::of_const(special::OBJECT);

impl<'p> Evaluator<'p> {
    /// What a call of `callee` refers to. If that is a variable, [`Self::call_operator`] tells what it runs.
    pub fn invoked(&mut self, callee: ExprId, args: Arguments<'p>) -> Value {
        let file = args.file;
        let facts = self.program.facts(file);
        // A reader writes this where a local variable has the name that is called.
        if let Expr::FirstFunction(options) = facts.expr(callee)
            && let [variable, function] = options[..]
        {
            let variable = self.value(file, variable);
            return match self.call_operator(&variable) {
                Some(operator) if self.may_take(&operator, args) => operator,
                _ => self.invoked(function, args),
            };
        }
        let found = self.resolve(file, callee, Space::TERM);
        let better = match *facts.expr(callee) {
            Expr::Free { from, name, .. } => {
                self.invoked_name(&found, file.symbol(from), SpelledName::new(&facts.names, name), args)
            }
            Expr::Member { base, name, .. } => {
                self.invoked_member(&found, base, SpelledName::new(&facts.names, name), args)
            }
            _ if matches!(found, Value::Object(_)) => self.call_operator(&found),
            _ => None,
        };
        better.unwrap_or(found)
    }

    /// What calling a value runs: the methods `invoke` of its type, or the value itself if that is a function type.
    pub fn call_operator(&mut self, value: &Value) -> Option<Value> {
        let operator = match value {
            Value::Function(_) => return Some(value.clone()),
            Value::Class(instance) => {
                let object = self.named_object(instance)?;
                self.member(&object, INVOKE, Space::CALL)
            }
            Value::Object(_) | Value::Param(_) | Value::Foreign(_) => self.member(value, INVOKE, Space::CALL),
            _ => return None,
        };
        if matches!(operator, Value::Named(..)) { Some(operator) } else { None }
    }

    /// The object that the name of the class of `instance` stands for: a singleton, or the class's companion.
    pub fn named_object(&mut self, instance: &Value) -> Option<Value> {
        self.direct_member(instance.class()?, OBJECT, Space::VALUE, SeenFrom::Outside)
    }

    /// The value of Kotlin's `it`, if `options` are that of a lambda and that of the lambda around it. The outer one
    /// is meant only where the inner lambda is known to take nothing.
    pub fn implicit_parameter(&mut self, file: FileId, options: &[ExprId]) -> Option<Value> {
        let &[own, outer] = options else { return None };
        let &Expr::CallbackParam { call, position: Some(0) } = self.program.facts(file).expr(own) else { return None };
        if !self.program.family(file).rules.invokes_values {
            return None;
        }
        let passed = self.value(file, own);
        if passed.is_known() && passed != FOREIGN {
            return Some(passed);
        }
        let lambda_type = self.expected_argument(file, call).unwrap_or(Value::Unknown);
        let takes_nothing = self.signature(&lambda_type).is_some_and(|signature| signature.params.is_empty());
        Some(if takes_nothing { self.value(file, outer) } else { Value::Unknown })
    }

    fn invoked_member(&mut self, found: &Value, base: ExprId, name: SpelledName, args: Arguments<'p>) -> Option<Value> {
        if let Some(symbol) = found.first_definition() {
            return if self.program.kind(symbol).is_class_like() { self.fitting(found, args) } else { None };
        }
        let base = self.value(args.file, base);
        if name.hash == INVOKE.hash && matches!(base, Value::Function(_)) {
            return Some(base);
        }
        if !self.family.fields_named.contains_key(&name.hash) {
            return None;
        }
        let variable = self.member(&base, name, Space::VALUE);
        self.fitting(&variable, args)
    }

    fn invoked_name(
        &mut self,
        found: &Value,
        from: GlobalSymbol,
        name: SpelledName,
        args: Arguments<'p>,
    ) -> Option<Value> {
        if !self.program.symbol_names.contains(&name.hash) {
            return None;
        }
        if !matches!(found, Value::Named(..)) {
            return self.invoked_variable(found, from, name, args);
        }
        if let Some(fitting) = self.fitting(found, args) {
            return Some(fitting);
        }
        for scope in self.program.scopes_outwards(from) {
            for space in [Space::CALL, Space::TYPE, Space::VALUE] {
                for meaning in self.meanings_in(scope, name, space).into_iter().flatten() {
                    // Nothing is known against a function that the file imports from outside.
                    if matches!(meaning, Value::Outside(_)) {
                        return Some(meaning);
                    }
                    if let Some(fitting) = self.fitting(&meaning, args) {
                        return Some(fitting);
                    }
                }
            }
        }
        let of_library = self.library_member(name.hash, Space::CALL)?;
        self.fitting(&of_library, args)
    }

    /// The variable that is called, where the repository has no function of its name.
    fn invoked_variable(
        &mut self,
        found: &Value,
        from: GlobalSymbol,
        name: SpelledName,
        args: Arguments<'p>,
    ) -> Option<Value> {
        let variable = self.free_name(from, name, Space::VALUE);
        if let Some(fitting) = self.fitting(&variable, args) {
            return Some(fitting);
        }
        // A type that is not known may have `invoke`, but a function from outside may be meant just as well.
        let is_unbound = matches!(found, Value::Outside(outsider) if outsider.origin.is_none());
        if !is_unbound || variable.first_definition().is_none() {
            return None;
        }
        let is_of_unknown_type = matches!(self.contents(variable.clone()), Value::Unknown | Value::Foreign(_));
        if is_of_unknown_type { Some(variable.at_most(Evidence::Ambiguous)) } else { None }
    }

    /// All that one scope offers under a name, in the order in which the language tries it.
    fn meanings_in(&mut self, scope: GlobalSymbol, name: SpelledName, space: Space) -> [Option<Value>; 4] {
        let this = self.this_of_scope(scope);
        [
            self.member_of_scope(scope, name.hash, space),
            this.and_then(|this| self.extension_function(&this, name.hash, space)),
            self.name_in_package(scope, name, space),
            self.through_wildcards(scope, name.hash, space, SeenFrom::Inside),
        ]
    }

    /// What a call of `meaning` refers to, unless it cannot take the arguments.
    fn fitting(&mut self, meaning: &Value, args: Arguments<'p>) -> Option<Value> {
        let Value::Named(candidates, evidence) = meaning else { return None };
        let declaration = self.program.declaration(candidates[0].symbol);
        if declaration.kind.is_class_like() {
            return self.fitting_class(meaning, candidates[0].symbol, args);
        }
        if declaration.holds_value() || candidates[0].is_accessor() {
            let value = self.contents(meaning.clone());
            let operator = self.call_operator(&value)?;
            return if self.may_take(&operator, args) { Some(meaning.clone()) } else { None };
        }
        if declaration.kind == Kind::Type {
            return Some(meaning.clone());
        }

        let viable = self.takers(candidates, args);
        if !viable.iter().any(|function| self.lacks_receiver(function)) {
            return if viable.is_empty() { None } else { Some(meaning.clone()) };
        }
        // No receiver that is known fits these extension functions, so nothing chooses among them.
        let plain: Vec<Candidate> = viable.iter().filter(|function| !self.lacks_receiver(function)).cloned().collect();
        if !plain.is_empty() {
            return Value::from_candidates(plain, *evidence);
        }
        let evidence = if are_twins(self.program, &viable) { *evidence } else { Evidence::Ambiguous };
        Value::from_candidates(viable, evidence)
    }

    /// The class itself if it can be constructed with the arguments, or else the `invoke` of its object.
    fn fitting_class(&mut self, meaning: &Value, class: GlobalSymbol, args: Arguments<'p>) -> Option<Value> {
        let program = self.program;
        let constructors = self.constructors_of_class(class);
        if let Some(constructors) = &constructors {
            let is_seen = |constructor: &Candidate| {
                constructor.symbol.file == args.file
                    || program.declaration(constructor.symbol).visibility != Visibility::Private
            };
            if self.takers(constructors, args).iter().any(is_seen) {
                return Some(meaning.clone());
            }
        }
        if let Some(operator) = self.call_operator(&Value::plain_object(class).into_type())
            && self.may_take(&operator, args)
        {
            return Some(operator);
        }
        // An interface with one method is made from a lambda.
        if constructors.is_none() && args.exprs.len() == 1 { Some(meaning.clone()) } else { None }
    }

    fn may_take(&mut self, operator: &Value, args: Arguments<'p>) -> bool {
        match operator {
            Value::Named(methods, _) => !self.takers(methods, args).is_empty(),
            _ => true,
        }
    }

    /// Those of the functions that can take the arguments.
    fn takers(&mut self, functions: &[Candidate], args: Arguments<'p>) -> Vec<Candidate> {
        let given = self.values(args.file, args.exprs);
        functions.iter().filter(|function| self.call_cost(function, &given, args).is_some()).cloned().collect()
    }

    /// Whether an extension function was found by its name alone, and not through a receiver.
    fn lacks_receiver(&self, function: &Candidate) -> bool {
        self.program.declaration(function.symbol).receiver != UNKNOWN && bound_value(&function.bindings, SELF).is_none()
    }
}
