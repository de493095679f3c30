//! Links calls.
//!
//! Invariant: a call has an edge to what it names, and one to each function that this is known to run in its turn.

use super::{Linker, MAX_RIVALS, Site};
use crate::base::kinds::{EdgeKind, Evidence, Kind};
use crate::semantics::facts::{Expr, ExprId, Form, Space};
use crate::semantics::link::arguments::Arguments;
use crate::semantics::link::findings::is_credible;
use crate::semantics::link::program::GlobalSymbol;
use crate::semantics::link::value::Value;

/// A call on a value of unknown type gets its namesakes as guesses, if there are this few.
const MAX_NAME_CANDIDATES: usize = 3;
/// A call is followed through this many constants that wrap a function, which ends any cycle among them.
const MAX_WRAPPERS: usize = 4;

impl<'p> Linker<'p> {
    pub(super) fn link_call(&mut self, site: Site, callee: ExprId, args: Arguments<'p>) {
        let mut found = self.evaluator.callee(callee, args);
        if self.rules.invokes_values {
            found = self.pass_through_name(site, callee, found);
        }
        if self.rules.applies_values {
            self.add_use_of_applied(site, callee, &found);
        }
        self.link_query(site, &found, args);
        if self.rules.has_callbacks {
            self.link_set_off(site, &found);
            self.link_maker(site, callee, &found);
        }
        match found {
            Value::Named(fields, evidence) if fields[0].is_accessor() && fields.len() == 1 => {
                let kind = if args.exprs.is_empty() { EdgeKind::Read } else { EdgeKind::Write };
                self.add(site, fields[0].symbol, kind, evidence);
            }
            Value::Named(candidates, evidence) => {
                let choice = self.evaluator.choose(&candidates, args);
                let evidence = evidence.min(choice.evidence);
                let has_too_many = choice.candidates.len() > MAX_RIVALS;
                if has_too_many || !is_credible(evidence) {
                    self.add_ambiguity(site, callee, EdgeKind::Call, &candidates);
                }
                if !has_too_many {
                    for chosen in choice.candidates {
                        self.add_call(site, chosen.symbol, evidence, args);
                    }
                }
            }
            Value::Class(instance) => {
                // A variable that holds a class may as well hold a subclass, so the code must name it.
                let names_the_class =
                    self.rules.traits || matches!(self.facts.expr(callee), Expr::Apply(..) | Expr::First(_));
                // No variable of C# holds a class, so this is an alias, or the type that a bare `new()` makes.
                if (names_the_class || self.rules.ranks_conversions)
                    && let Some(class) = instance.class()
                {
                    self.add_call(site, class, Evidence::Receiver, args);
                }
            }
            found => {
                if found == Value::Unknown {
                    self.guess_by_name(site, callee);
                }
                // What looked like a type argument may be an index, as in Go's `handlers[Get](request)`.
                if let Expr::Apply(indexed, _) = *self.facts.expr(callee)
                    && let Value::Named(variables, evidence) = self.evaluator.resolve(self.file, indexed, Space::TERM)
                {
                    self.add_uses(site, indexed, &variables, EdgeKind::Reference, evidence);
                    return;
                }
                self.add_unlinked(site, callee, EdgeKind::Call, &found);
            }
        }
    }

    /// If a call names a variable whose type has `invoke`, or an alias of a class, adds the use of that name and gives
    /// what is run. Anything else is given back as it is.
    fn pass_through_name(&mut self, site: Site, callee: ExprId, found: Value) -> Value {
        let Value::Named(candidates, evidence) = &found else { return found };
        let declaration = self.program.declaration(candidates[0].symbol);
        let is_alias = declaration.kind == Kind::Type;
        if !is_alias && !declaration.holds_value() {
            return found;
        }
        let run = match self.evaluator.contents(found.clone()) {
            Value::Class(instance) if is_alias => instance.class().map(Value::named),
            value => self.evaluator.call_operator(&value),
        };
        let Some(run @ Value::Named(..)) = run else { return found };
        self.add_uses(site, callee, candidates, if is_alias { EdgeKind::Type } else { EdgeKind::Reference }, *evidence);
        run.at_most(*evidence)
    }

    /// Adds the use of the name in `handlers(key)`, where what runs is the call operator of its value.
    fn add_use_of_applied(&mut self, site: Site, callee: ExprId, run: &Value) {
        let name = self.without_type_arguments(callee);
        if let Value::Named(named, evidence) = self.evaluator.resolve(self.file, name, Space::TERM)
            && named.iter().all(|namesake| Some(namesake.symbol) != run.first_definition())
            && !matches!(run, Value::Class(_))
        {
            self.add_uses(site, name, &named, EdgeKind::Reference, evidence);
        }
    }

    /// Adds the edge to what a call names, and those to the functions that it runs in turn: the
    /// constructor of a class, or the arguments that a macro calls.
    fn add_call(&mut self, site: Site, target: GlobalSymbol, evidence: Evidence, args: Arguments<'p>) {
        let declaration = self.program.declaration(target);
        let kind = if declaration.kind == Kind::Field {
            // The field is read, and it is its value that is called.
            EdgeKind::Read
        } else if declaration.form == Form::Property {
            // The property is read, and it is its value that is called.
            EdgeKind::Reference
        } else if declaration.kind == Kind::Variant {
            EdgeKind::Construct
        } else if matches!(declaration.kind, Kind::Type | Kind::Interface) {
            // This is a conversion, as in Go's `Duration(n)`.
            EdgeKind::Type
        } else {
            EdgeKind::Call
        };
        self.add(site, target, kind, evidence);
        for function in self.evaluator.provided_functions(target) {
            self.add(site, function.symbol, EdgeKind::Call, evidence.min(Evidence::Structure));
        }

        if declaration.kind == Kind::Macro {
            for function in self.evaluator.called_by_macro(target, args) {
                self.add(site, function.symbol, EdgeKind::Call, evidence.min(function.evidence));
            }
        } else if declaration.kind == Kind::Constant {
            let mut wrapper = target;
            for _ in 0..MAX_WRAPPERS {
                let Some(wrapped) = self.evaluator.wrapped_function(wrapper) else { break };
                self.add(site, wrapped, EdgeKind::Call, evidence);
                wrapper = wrapped;
            }
        } else if declaration.kind == Kind::Field && !self.rules.calls_read_fields {
            self.add_calls_through_field(site, target, evidence, args);
        } else if declaration.kind == Kind::Type && self.rules.textual_includes {
            // Calling an alias of a class constructs the class.
            if let Some(class) = self.evaluator.declared_value(target).class() {
                self.add_call(site, class, evidence, args);
            }
        } else if declaration.kind.is_class_like()
            && let Some(constructors) = self.evaluator.constructors_of_class(target)
        {
            let choice = self.evaluator.choose(&constructors, args);
            for constructor in choice.candidates {
                self.add(site, constructor.symbol, EdgeKind::Call, evidence.min(choice.evidence));
            }
        }
    }

    /// Adds the edges to what calling a field runs, if the field is known to hold a function or a class.
    fn add_calls_through_field(&mut self, site: Site, field: GlobalSymbol, evidence: Evidence, args: Arguments<'p>) {
        if let Some(method) = self.evaluator.method_behind(field) {
            let is_property = self.program.form(method) == Form::Property;
            self.add(site, method, if is_property { EdgeKind::Reference } else { EdgeKind::Call }, evidence);
        }
        // After `handler = Handler`, calling the field calls that class.
        if self.rules.assigns_fields
            && let Some(class) = self
                .evaluator
                .resolve(field.file, self.program.declaration(field).value, Space::TERM)
                .first_definition()
            && self.program.kind(class).is_class_like()
        {
            self.add_call(site, class, evidence, args);
        }
        // After `self.load = load_cart`, calling the field calls that function.
        if let Value::Named(functions, _) = self.evaluator.declared_value(field)
            && functions.len() <= MAX_RIVALS
        {
            let program = self.program;
            for function in functions.iter().filter(|function| program.kind(function.symbol).is_callable()) {
                self.add(site, function.symbol, EdgeKind::Call, evidence);
            }
        }
    }

    /// Handles `value.total()` where the type of `value` is not known. If only a few methods have that
    /// name, each gets an edge that is a mere guess.
    fn guess_by_name(&mut self, site: Site, callee: ExprId) {
        let &Expr::Member { base, name, .. } = self.facts.expr(self.without_type_arguments(callee)) else { return };
        let Some(namesakes) = self.evaluator.family.methods_named.get(&self.facts.names.hash(name)) else { return };
        let receiver = self.evaluator.value(self.file, base);
        let may_be_any_type = matches!(receiver, Value::Unknown | Value::Null | Value::Param(_));
        if may_be_any_type && namesakes.len() <= MAX_NAME_CANDIDATES {
            for &method in namesakes {
                self.add(site, method, EdgeKind::Call, Evidence::Name);
            }
        }
    }
}
