//! Works out what a call runs, what it returns, and what it passes to a lambda.
//!
//! Invariant: what an undeclared function from outside returns, or passes to a lambda, is decided
//! in `outside`, and is never linked to anything of the repository.

use std::rc::Rc;

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::modules::SeenFrom;
use super::program::{FileId, GlobalSymbol};
use super::value::{Candidate, FOREIGN, Function, Object, Value, bound_value};
use crate::base::kinds::{Evidence, Kind};
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Space, special};

pub(super) const CONSTRUCTOR: NameHash = NameHash::of_const(special::CONSTRUCTOR);
pub(super) const CALL_OPERATOR: NameHash = NameHash::of_const(special::CALL);

impl<'p> Evaluator<'p> {
    /// What a call refers to. This looks through a module to the one function or class that it
    /// exports, and through a trait to the type that implements it.
    pub fn callee(&mut self, callee: ExprId, args: Arguments<'p>) -> Value {
        let found = if self.program.family(args.file).rules.invokes_values {
            self.invoked(callee, args)
        } else if self.family.rules.applies_values {
            self.applied(callee, args)
        } else {
            self.resolve(args.file, callee, Space::TERM)
        };
        // An accessor and the methods of its name give their results in different ways, so one is chosen here.
        if let Value::Named(namesakes, evidence) = &found
            && namesakes.len() > 1
            && namesakes[0].is_accessor()
        {
            let choice = self.choose(namesakes, args);
            return Value::Named(choice.candidates.into_iter().cloned().collect(), choice.evidence.min(*evidence));
        }
        if self.family.rules.textual_includes && matches!(&found, Value::Outside(unbound) if unbound.holds_ours) {
            return self.function_beside_arguments(callee, args).unwrap_or(found);
        }
        let Some(symbol) = found.first_definition() else { return found };
        // The file of a component is the component itself.
        if self.program.kind(symbol) == Kind::Module && !self.program.facts(symbol.file).is_marked(special::PROPS) {
            return self.sole_export(symbol).unwrap_or(Value::Unknown).at_most(Evidence::Import);
        }
        self.implementation_called_through_trait(symbol, callee, args).unwrap_or(found)
    }

    /// Reads `Trait::method(value)` as `value.method()`, if the call has that shape.
    fn implementation_called_through_trait(
        &mut self,
        method: GlobalSymbol,
        callee: ExprId,
        args: Arguments<'p>,
    ) -> Option<Value> {
        let program = self.program;
        let is_trait_method = self.family.rules.traits
            && program.kind(program.parent(method)) == Kind::Interface
            && program.form(method) != Form::Static;
        if !is_trait_method {
            return None;
        }
        let &Expr::Member { base, .. } = program.facts(args.file).expr(callee) else { return None };
        let &first_arg = args.exprs.first()?;
        let base = self.value(args.file, base);
        let receiver = self.value(args.file, first_arg);
        if !matches!(base, Value::Class(_)) {
            return None;
        }
        let implementation = self.instance_member(&receiver, program.name(method), Space::CALL);
        implementation.filter(|found| matches!(found, Value::Named(..)))
    }

    /// The value of `callee(args)`.
    pub fn call_result(&mut self, file: FileId, callee: ExprId, args: &'p [ExprId]) -> Value {
        let args = self.arguments(file, args);
        let callee = self.callee(callee, args);
        if !args.exprs.is_empty()
            && let Value::Named(accessors, _) = &callee
            && let Some(result) = accessors[0].setter_result()
        {
            return result;
        }
        if self.family.rules.calls_read_fields
            && callee.first_definition().is_some_and(|symbol| self.program.kind(symbol) == Kind::Field)
        {
            return self.contents(callee);
        }
        // A variant with a payload is called like a function, and gives an instance of its enum.
        let is_variant = callee.first_definition().is_some_and(|symbol| self.program.kind(symbol) == Kind::Variant);
        let callee = self.stubbed_contents(callee);
        if is_variant && !matches!(callee, Value::Function(_)) { callee } else { self.result_of(&callee, args) }
    }

    pub fn result_of(&mut self, callee: &Value, args: Arguments<'p>) -> Value {
        match callee {
            Value::Named(functions, _) => self.function_result(functions, args),
            Value::Class(instance) => self.infer_constructed(instance, args).unwrap_or_else(|| (**instance).clone()),
            Value::Outside(outsider) | Value::Foreign(outsider) => self.result_of_outsider(outsider, args),
            Value::Union(options) => Value::union(options.iter().map(|option| self.result_of(option, args))),
            Value::Function(function) if self.family.rules.applies_values => self.inferred_result(function, args),
            _ => match self.signature(callee) {
                Some(signature) => signature.returns.clone(),
                None => Value::Unknown,
            },
        }
    }

    /// What the overload that fits best returns. The arguments are evaluated for their types only if
    /// the result depends on them.
    fn function_result(&mut self, overloads: &[Candidate], args: Arguments<'p>) -> Value {
        let Some(function) = self.choose(overloads, args).first() else { return Value::Unknown };
        // The value of a C macro lists the calls in its body, and says nothing of what it expands to.
        if self.family.rules.textual_includes && self.program.kind(function.symbol) == Kind::Macro {
            return Value::Unknown;
        }
        let returns = self.declared_value(function.symbol);
        if returns.has_open_params(&function.bindings) {
            returns.substitute(&self.infer(function, args))
        } else {
            returns.substitute(&function.bindings)
        }
    }

    /// The constructors that the type of `instance` declares or inherits.
    pub fn constructors(&mut self, instance: &Value) -> Option<Rc<[Candidate]>> {
        match self.instance_member(instance, CONSTRUCTOR, Space::CALL)? {
            Value::Named(constructors, _) => Some(constructors),
            _ => None,
        }
    }

    pub fn constructors_of_class(&mut self, class: GlobalSymbol) -> Option<Rc<[Candidate]>> {
        self.constructors(&Value::plain_object(self.program.whole(class)))
    }

    /// A new instance with the type arguments that its constructor's arguments imply, so that
    /// `Box(cart)` is a `Box<Cart>`. It is `None` if there is nothing to infer, or no way to.
    fn infer_constructed(&mut self, instance: &Value, args: Arguments<'p>) -> Option<Value> {
        let program = self.program;
        let Value::Object(object) = instance else { return None };
        if !object.args.is_empty() || program.declaration(object.class).generics.is_empty() {
            return None;
        }
        let constructors = self.constructors(instance)?;
        let constructor = self.choose(&constructors, args).first()?;
        let inferred = self.infer(&Candidate::unbound(constructor.symbol), args);
        let type_argument = |name| bound_value(&inferred, name).cloned().unwrap_or(Value::Unknown);
        Some(Value::object(object.class, program.generics(object.class).map(type_argument).collect()))
    }

    /// The parameters and result of anything that can be called or stand for a lambda.
    pub fn signature(&mut self, value: &Value) -> Option<Rc<Function>> {
        self.step(|this| match value {
            Value::Function(function) => Some(function.clone()),
            Value::Param(param) => this.signature(&param.bound),
            Value::Union(options) => options.iter().find_map(|option| this.signature(option)),
            // A class serves as a function that returns its instances.
            Value::Class(instance) => this.signature(&Value::function(Vec::new(), (**instance).clone())),
            Value::Named(functions, _) if let Some(offered) = functions[0].offered_as() => this.signature(offered),
            Value::Named(functions, _) => Some(Rc::new(this.declared_signature(&functions[0]))),
            Value::Object(object) => this.signature_of_object(value, object),
            _ => None,
        })?
    }

    fn declared_signature(&mut self, function: &Candidate) -> Function {
        let Candidate { symbol, bindings } = function;
        let mut params = Vec::new();
        for param in &self.program.declaration(*symbol).params {
            params.push(self.value(symbol.file, param.value).substitute(bindings));
        }
        Function::new(params, self.declared_value(*symbol).substitute(bindings))
    }

    /// An object can be called if its class has a call operator, or inherits from a function type.
    fn signature_of_object(&mut self, value: &Value, object: &Object) -> Option<Rc<Function>> {
        if let Some(operator) = self.instance_member(value, CALL_OPERATOR, Space::CALL) {
            return self.signature(&operator);
        }
        let lineage = self.lineage(object.class);
        let function_type = lineage.iter().find(|ancestor| matches!(ancestor, Value::Function(_)))?;
        self.signature(&function_type.substitute(&self.bindings_of(object)))
    }

    /// What a callee passes to the lambda that is the last argument of `call`, such as `cart` in
    /// `carts.map(cart => ...)`. Without a position, this gives the lambda's receiver.
    pub fn callback_param(&mut self, file: FileId, call: ExprId, position: Option<u32>) -> Option<Value> {
        let Expr::Call { callee, args: written } = self.program.facts(file).expr(call) else { return None };
        // `call` stops at the lambda, but the call in the source can have more arguments.
        let args = Arguments { open_ended: true, ..self.arguments(file, written) };
        let callee = self.callee(*callee, args);
        let functions = match self.stubbed_contents(callee) {
            Value::Named(functions, _) => functions,
            Value::Class(instance) => match self.constructors(&instance) {
                Some(constructors) => constructors,
                // An interface with one method is made from the lambda, as in Kotlin's `Listener { … }`.
                None if self.family.rules.invokes_values => return self.lambda_input(&instance, position),
                None => return None,
            },
            Value::Outside(outsider) | Value::Foreign(outsider) if position.is_some() => {
                return Some(self.passed_by_outsider(&outsider, args));
            }
            Value::Outside(_) | Value::Foreign(_) => return None,
            callable => {
                let signature = self.signature(&callable)?;
                let lambda_type = signature.params.get(written.len() - 1)?;
                return self.lambda_input(lambda_type, position);
            }
        };
        // After a spread, it is not known which parameter takes the lambda.
        if args.exprs.len() != written.len() {
            return None;
        }
        let functions = self.overloads_so_far(functions, args);
        functions.iter().find_map(|function| self.passed_to_lambda(function, args, position))
    }

    /// What the parameter holds that takes the last argument of `call`.
    pub fn expected_argument(&mut self, file: FileId, call: ExprId) -> Option<Value> {
        let Expr::Call { callee, args: written } = self.program.facts(file).expr(call) else { return None };
        let args = Arguments { open_ended: true, ..self.arguments(file, written) };
        if args.exprs.len() != written.len() {
            return None;
        }
        let callee = self.callee(*callee, args);
        let functions = match self.stubbed_contents(callee) {
            Value::Named(functions, _) => functions,
            Value::Class(instance) => self.constructors(&instance)?,
            Value::Outside(outsider) | Value::Foreign(outsider) => {
                return if outsider.holds_ours || outsider.is_unresolved() { None } else { Some(FOREIGN) };
            }
            callable => return self.signature(&callable)?.params.get(written.len() - 1).cloned(),
        };
        if self.family.rules.ranks_conversions {
            return self.agreed_param_type(functions, args);
        }
        // The argument has not been read yet, so it may be meant for any of the overloads.
        Some(Value::union(functions.iter().filter_map(|function| {
            let &Some(slot) = self.match_arguments(function.symbol, args).slots.last()? else { return None };
            let declared = self.param_type(function.symbol, slot)?;
            if self.is_of_stub(function.symbol) {
                return Some(declared.substitute(&self.infer(function, args)));
            }
            Some(declared.substitute(&function.bindings))
        })))
    }

    /// The function that calling a constant runs in turn, as `Row` is for `const Cached = memo(Row)`.
    pub fn wrapped_function(&mut self, constant: GlobalSymbol) -> Option<GlobalSymbol> {
        match self.direct_member(constant, CALL_OPERATOR, Space::CALL, SeenFrom::Outside) {
            Some(Value::Class(instance)) => instance.class(),
            Some(wrapped) => wrapped.first_definition(),
            // So does `const add = cart.actions.add`.
            None => match self.declared_value(constant) {
                Value::Named(functions, _) if functions[0].offered_as().is_some() => Some(functions[0].symbol),
                _ => None,
            },
        }
    }

    /// The instance whose fields the keyword arguments of a call of `callee` name.
    pub fn built_by(&mut self, file: FileId, callee: ExprId) -> Value {
        let callee = self.resolve(file, callee, Space::TERM);
        // The fields of a variant are members of the variant, and not of its enum.
        if let Some(variant) = callee.first_definition()
            && self.program.kind(variant) == Kind::Variant
        {
            return Value::plain_object(variant);
        }
        match self.stubbed_contents(callee) {
            Value::Class(instance) => (*instance).clone(),
            // `Parcel.objects.create(code=1)` sets a field too, though nothing here can tell of which class.
            Value::Unknown => Value::Unknown,
            Value::Outside(outsider) if outsider.is_unresolved() => Value::Foreign(outsider),
            _ => FOREIGN,
        }
    }

    /// What one function passes to the lambda that is the last of `args`.
    fn passed_to_lambda(&mut self, function: &Candidate, args: Arguments<'p>, position: Option<u32>) -> Option<Value> {
        let matching = self.match_arguments(function.symbol, self.without_receiver(function, args));
        let &Some(slot) = matching.slots.last()? else { return None };
        let lambda_type = self.param_type(function.symbol, slot)?;
        let input = self.lambda_input(&lambda_type, position)?;
        Some(input.substitute(&self.infer(function, args)))
    }

    /// The parameter of a function type at `position`, or without a position its receiver. Scala has none, and
    /// there it is all the parameters as one value.
    pub fn lambda_input(&mut self, lambda_type: &Value, position: Option<u32>) -> Option<Value> {
        let signature = self.signature(lambda_type)?;
        match position {
            Some(position) => signature.params.get(position as usize).cloned(),
            None if self.family.rules.calls_without_brackets => match &signature.params[..] {
                [only] => Some(only.clone()),
                params => Some(Value::Tuple(params.into())),
            },
            None => Some(signature.receiver.clone()),
        }
    }
}
