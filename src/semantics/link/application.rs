//! Finds what `value(…)` runs in a language where any value can be called, and what a name without arguments gives.
//!
//! In Dart, calling an object runs its method `call`. In Scala it runs `apply`, a class's name stands for its companion
//! object, and a method without parameters is called by its name alone.
//!
//! Invariant: a method that can take arguments is called itself. Only otherwise do they go to its result.

use std::rc::Rc;

use super::arguments::Arguments;
use super::calls::CALL_OPERATOR;
use super::evaluate::Evaluator;
use super::program::{FileId, GlobalSymbol};
use super::value::{Candidate, Function, Value};
use crate::base::kinds::Kind;
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Space, UNKNOWN, special};

const COPY: NameHash = NameHash::of_const("copy");
const LEFT_OUT: NameHash = NameHash::of_const(special::LEFT_OUT);

impl<'p> Evaluator<'p> {
    /// What a name gives where no arguments follow it. `found` is what it holds.
    pub fn bare(&mut self, found: Value) -> Value {
        if !self.family.rules.calls_without_brackets {
            return found;
        }
        match &found {
            Value::Named(methods, _) if let Some(method) = self.without_parameters(methods) => {
                self.declared_value(method.symbol).substitute(&method.bindings)
            }
            Value::Class(instance) => self.named_object(instance).unwrap_or(found),
            _ => found,
        }
    }

    /// The nearest of some namesakes that its name alone calls.
    pub fn without_parameters<'c>(&self, namesakes: &'c [Candidate]) -> Option<&'c Candidate> {
        namesakes.iter().find(|namesake| {
            let declaration = self.program.declaration(namesake.symbol);
            matches!(declaration.kind, Kind::Function | Kind::Method) && declaration.params.is_empty()
        })
    }

    /// What a call of `callee` runs.
    pub fn applied(&mut self, callee: ExprId, args: Arguments<'p>) -> Value {
        let facts = self.program.facts(args.file);
        let (named, types) = match facts.expr(callee) {
            Expr::Apply(named, types) => (*named, Some(types)),
            _ => (callee, None),
        };
        // A class that is looked up as a type, as after `new`, is constructed.
        let is_construction = matches!(
            *facts.expr(named),
            Expr::Free { space, .. } | Expr::Member { space, .. } if !space.overlaps(Space::TERM)
        );
        let found = self.resolve(args.file, named, Space::TERM);
        let operator = if is_construction { None } else { self.operator_of(&found, args) };
        match (operator, types) {
            (Some(operator @ Value::Named(..)), Some(types)) => {
                let types = self.values(args.file, types);
                self.apply(operator, types)
            }
            (Some(operator), _) => operator,
            (None, _) => self.resolve(args.file, callee, Space::TERM),
        }
    }

    /// What takes the arguments in place of `found`, unless that does so itself.
    fn operator_of(&mut self, found: &Value, args: Arguments<'p>) -> Option<Value> {
        if let Value::Named(methods, evidence) = found
            && self.family.rules.calls_without_brackets
            && self.program.kind(methods[0].symbol).is_callable()
        {
            let with_list: Vec<Candidate> =
                methods.iter().filter(|method| self.has_list(method.symbol, args)).cloned().collect();
            if with_list.len() == methods.len() {
                return None;
            }
            return Value::from_candidates(with_list, *evidence).or_else(|| Some(self.operator_of_result(found, args)));
        }
        let declared = self.or_stub(found.clone());
        match self.contents(declared) {
            Value::Class(instance) => self.factory(&instance, args),
            Value::Param(param) => self.instance_member(&param.bound, CALL_OPERATOR, Space::CALL),
            value => self.instance_member(&value, CALL_OPERATOR, Space::CALL),
        }
    }

    /// Whether a method has a list of parameters for a call to fill.
    fn has_list(&self, method: GlobalSymbol, args: Arguments) -> bool {
        let declaration = self.program.declaration(method);
        let is_plain_extension = declaration.receiver != UNKNOWN && declaration.params.is_empty();
        declaration.form != Form::Property && (!is_plain_extension || args.exprs.is_empty())
    }

    /// What takes the arguments after the name of a method that has no list of parameters.
    fn operator_of_result(&mut self, method: &Value, args: Arguments<'p>) -> Value {
        match self.bare(method.clone()) {
            function @ Value::Function(_) => function,
            // A method that overrides one with empty brackets can be called with them.
            result if args.exprs.is_empty() => Value::function(Vec::new(), result),
            result => self.instance_member(&result, CALL_OPERATOR, Space::CALL).unwrap_or(Value::Unknown),
        }
    }

    /// What the name `named`, which holds `found`, gives without arguments. `Monoid[Cart]` calls the `apply` of its
    /// object, which has only implicit parameters.
    pub fn bare_name(&mut self, file: FileId, named: ExprId, found: Value) -> Value {
        let is_class = matches!(found, Value::Class(_));
        let value = self.bare(found);
        if let Expr::Apply(_, types) = self.program.facts(file).expr(named)
            && is_class
            && let Some(operator) = self.instance_member(&value, CALL_OPERATOR, Space::CALL)
        {
            let types = self.values(file, types);
            let operator = self.apply(operator, types);
            return self.bare(operator);
        }
        value
    }

    /// Whether an implicit conversion or a package object may supply the member `name` where it is not found.
    pub fn may_be_lent(&self, name: NameHash) -> bool {
        let (program, family) = (self.program, self.family);
        !family.lenders.is_empty()
            && family.members_named(name).any(|member| family.lenders.contains(&program.name(program.parent(member))))
    }

    /// Whether a class around `from` has a base of which nothing is known.
    pub fn inherits_from_unknown(&mut self, from: GlobalSymbol) -> bool {
        let program = self.program;
        let mut classes = program.scopes_outwards(from).filter(|&scope| program.kind(scope).is_class_like());
        classes.any(|class| self.lineage(class).contains(&Value::Unknown))
    }

    /// Whether the only method that is known cannot take the arguments. They are then for an overload that an outside
    /// base or the compiler supplies.
    pub fn lacks_overload(&self, namesakes: &[Candidate], args: Arguments) -> bool {
        let [only] = namesakes else { return false };
        if !self.family.rules.calls_without_brackets || self.program.kind(only.symbol) != Kind::Method {
            return false;
        }
        let matching = self.match_arguments(only.symbol, args);
        matching.lacks_required || matching.slots.contains(&None)
    }

    /// The `apply` of a class's companion, unless only a constructor can take the arguments.
    fn factory(&mut self, instance: &Value, args: Arguments<'p>) -> Option<Value> {
        let object = self.named_object(instance)?;
        let operator = self.instance_member(&object, CALL_OPERATOR, Space::CALL)?;
        let (Value::Named(factories, _), Some(constructors)) = (&operator, self.constructors(instance)) else {
            return Some(operator);
        };
        let given = self.values(args.file, args.exprs);
        let mut least_cost = |functions: &Rc<[Candidate]>| {
            functions.iter().filter_map(|function| self.call_cost(function, &given, args)).min()
        };
        match (least_cost(factories), least_cost(&constructors)) {
            (None, Some(_)) => None,
            (Some(factory), Some(constructor)) if constructor < factory && self.is_record(instance) => None,
            _ => Some(operator),
        }
    }

    /// Whether the compiler gives the class an `apply` like its constructor. The reader gives such a class a `copy`.
    fn is_record(&mut self, instance: &Value) -> bool {
        matches!(self.instance_member(instance, COPY, Space::CALL), Some(Value::Function(_)))
    }

    /// The result of a function value, whose open type parameters its arguments settle. This is how a second list of
    /// parameters takes part in inference.
    pub fn inferred_result(&mut self, function: &Function, args: Arguments<'p>) -> Value {
        let mut bindings = Vec::new();
        if function.returns.has_open_params(&[]) {
            for (declared, &arg) in function.params.iter().zip(args.exprs) {
                let given = self.value(args.file, arg);
                self.unify(declared, &given, &mut bindings);
            }
        }
        function.returns.substitute(&bindings)
    }

    /// The space in which its type binds a method, if no call finds it there, as none finds a setter.
    pub fn space_of_uncalled(&self, method: GlobalSymbol) -> Option<Space> {
        let facts = self.program.facts(method.file);
        let bindings = facts.members_named(self.program.parent(method).index, self.program.name(method));
        let own = bindings.iter().find(|member| *facts.expr(member.value) == Expr::Symbol(method.index))?;
        if own.space.overlaps(Space::CALL) { None } else { Some(own.space) }
    }

    /// Whether the file that is being linked is likely to have an extension in scope that is no member of a package:
    /// it names what the extension is declared in, or the extended type is the repository's and has no other way to
    /// get the member.
    pub fn may_import_extension(&mut self, function: GlobalSymbol) -> bool {
        let program = self.program;
        let extended = self.value(function.file, program.declaration(function).receiver);
        let mut holders = program.scopes_outwards(program.parent(function)).filter(|scope| !scope.is_top_level());
        extended.class().is_some_and(|class| !program.is_library(class.file))
            || holders.any(|holder| program.facts(self.home).names.has(program.name(holder)))
    }

    /// Whether a wildcard import of `module` leaves `name` out, as `import 'a.dart' hide Cart` does.
    pub fn leaves_out(&self, importer: GlobalSymbol, module: ExprId, name: NameHash) -> bool {
        let facts = self.program.facts(importer.file);
        self.family.rules.applies_values
            && facts.members_named(importer.index, LEFT_OUT).iter().any(|member| {
                matches!(*facts.expr(member.value), Expr::Keyword(label, from) if from == module && facts.names.hash(label) == name)
            })
    }
}
