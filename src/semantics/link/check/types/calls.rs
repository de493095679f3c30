//! Works out which functions a call may mean, and the type of its result.
//!
//! Invariant: where the linker may not have listed every function that a call can mean, nothing is known of the call.

use super::Types;
use super::model::Type;
use crate::base::kinds::{Evidence, Kind, ParamKind};
use crate::semantics::facts::{Expr, ExprId, Form, NO_TERM, Operand, Sort, Space, Term, TermId, UNKNOWN, is_listed};
use crate::semantics::link::arguments::Arguments;
use crate::semantics::link::program::{FileId, GlobalSymbol};
use crate::semantics::link::value::Value;

/// The methods that every class inherits, and so may have as overloads.
const ROOT_METHODS: &str = "equals wait Equals ReferenceEquals";
/// The methods that give what a wrapper holds.
const UNWRAPPING_METHODS: &str = "unwrap expect unwrap_or unwrap_or_else unwrap_or_default orElseThrow";

/// What a call means.
pub struct Callee<'p> {
    /// The class that it makes an instance of.
    pub class: Option<GlobalSymbol>,
    /// The only function or constructor, or else those that take arguments of this number and these labels.
    pub functions: Vec<Taker>,
    /// Whether the class has a constructor of its own.
    pub has_constructor: bool,
    pub args: Arguments<'p>,
}

pub struct Taker {
    pub function: GlobalSymbol,
    /// For each argument, the position of its parameter. A receiver that is passed has none.
    pub slots: Vec<Option<usize>>,
    pub fits_by_count: bool,
}

impl<'p> Types<'_, 'p> {
    pub fn callee(&mut self, file: FileId, call: ExprId) -> Option<Callee<'p>> {
        let program = self.program;
        let Expr::Call { callee, args } = program.facts(file).expr(call) else { return None };
        let args = self.evaluator.arguments(file, args);
        // The call of a local variable is told by the variable's type.
        if matches!(program.facts(file).expr(*callee), Expr::FirstFunction(_)) {
            return None;
        }
        let Value::Named(named, evidence) = self.evaluator.callee(*callee, args) else { return None };
        let first = named[0].symbol;
        if named[0].offered_as().is_some() {
            return None;
        }
        if evidence < Evidence::Union || named.iter().any(|found| program.is_library(found.symbol.file)) {
            return None;
        }
        if self.may_be_hidden(file, *callee, first) || self.is_one_of_many_implementations(first) {
            return None;
        }
        let class = if program.declaration(first).has_instances() { Some(program.whole(first)) } else { None };
        let found = match class {
            Some(_) if named.len() > 1 && program.form(first) != Form::Partial => return None,
            Some(class) => self.evaluator.constructors_of_class(class).unwrap_or_default(),
            None if program.kind(first).is_callable() && program.form(first) != Form::Property => named,
            None => return None,
        };

        let has_signatures = found.iter().any(|found| program.form(found.symbol) == Form::Overload);
        let mut functions = Vec::new();
        for candidate in found.iter() {
            let function = candidate.symbol;
            if has_signatures && program.form(function) != Form::Overload {
                continue;
            }
            let mut own_args = self.evaluator.without_receiver(candidate, args);
            if class.is_none() && self.is_given_its_receiver(file, *callee, function) {
                own_args.exprs = own_args.exprs.get(1..)?;
            }
            let matching = self.evaluator.match_arguments(function, own_args);
            let fits_by_count = !matching.lacks_required && matching.slots.iter().all(Option::is_some);
            if fits_by_count || (found.len() == 1 && !program.rules(file).overloads) {
                let mut slots = vec![None; args.exprs.len() - own_args.exprs.len()];
                slots.extend(matching.slots);
                functions.push(Taker { function, slots, fits_by_count });
            }
        }
        Some(Callee { class, functions, has_constructor: !found.is_empty(), args })
    }

    /// Whether a bare name may mean a method that the class around it inherits from outside, and not `function`.
    fn may_be_hidden(&mut self, file: FileId, callee: ExprId, function: GlobalSymbol) -> bool {
        let program = self.program;
        let Expr::Free { from, .. } = *program.facts(file).expr(callee) else { return false };
        if !program.rules(file).implicit_members || program.kind(function) != Kind::Function {
            return false;
        }
        let mut around = program.scopes_outwards(file.symbol(from));
        around.any(|scope| program.declaration(scope).has_instances() && self.has_outside_base(program.whole(scope)))
    }

    /// Whether a method is of a trait that a type can implement many times over, as it can `From<T>`.
    fn is_one_of_many_implementations(&mut self, method: GlobalSymbol) -> bool {
        let program = self.program;
        let block = program.parent(method);
        if !program.rules(method.file).traits || program.form(block) != Form::Extension {
            return false;
        }
        let is_plain = |class: GlobalSymbol| !program.is_library(class.file) && program.generics(class).len() == 0;
        !self.evaluator.declared_bases(block).iter().all(|base| base.class().is_some_and(is_plain))
    }

    /// Whether a method is called as `Type.method(value)`.
    fn is_given_its_receiver(&mut self, file: FileId, callee: ExprId, function: GlobalSymbol) -> bool {
        let Expr::Member { base, .. } = *self.program.facts(file).expr(callee) else { return false };
        matches!(self.program.kind(function), Kind::Method | Kind::Constructor)
            && self.program.form(function) != Form::Static
            && !self.program.rules(file).implicit_members
            && !self.rules.is_structural
            && matches!(self.evaluator.value(file, base), Value::Class(_))
    }

    /// What calling a function gives. It is `None` if nothing is known, not even how many results it has.
    pub fn result_of(&mut self, function: GlobalSymbol) -> Option<Type> {
        let annotations = self.annotations(function)?;
        let is_written = !annotations.holds.is_empty();
        let result = match annotations.holds.as_str() {
            text if text.ends_with('…') => return None,
            "" if self.rules.omitted_result_is_void => Type::Void,
            "" if self.rules.infers_results => match self.type_of(function.file, annotations.inferred) {
                Type::Null => Type::Unknown,
                inferred => inferred,
            },
            text => self.written(text, function),
        };
        let is_wrapped = self.rules.declares_awaited_result || (!is_written && self.rules.infers_results);
        if annotations.is_async && is_wrapped {
            return Some(Type::builtin(Sort::Future, self.rules.first_name(Sort::Future), vec![result]));
        }
        Some(result)
    }

    /// What the declaration of a callee says that it gives.
    pub fn declared_result(&mut self, file: FileId, callee: TermId, call: ExprId) -> Option<Type> {
        let held = self.type_of(file, callee);
        let Some(Callee { class, functions, .. }) = self.callee(file, call) else {
            let Type::Function(Some(signature)) = held else { return self.result_of_accessor(file, call) };
            return Some(signature.result.clone());
        };
        if let Some(class) = class {
            // `__new__` and Swift's `init?` can give something else, and a companion object can be called.
            let may_give_other =
                functions.iter().any(|taker| self.annotations(taker.function).is_some_and(|own| own.is_optional));
            return if may_give_other { None } else { Some(self.type_declared_by(class, &[])) };
        }
        if self.may_have_other_overloads(functions.first()?.function) {
            return None;
        }
        let mut results = Vec::new();
        for taker in &functions {
            self.trail.push(taker.function);
            results.push(self.result_of(taker.function)?);
        }
        if results.iter().all(|result| *result == results[0]) { results.pop() } else { None }
    }

    /// What a method gives that the compiler writes for a field, as for the component of a Java record.
    fn result_of_accessor(&mut self, file: FileId, call: ExprId) -> Option<Type> {
        let program = self.program;
        let Expr::Call { callee, args } = program.facts(file).expr(call) else { return None };
        if !program.rules(file).fields_have_accessors || !args.is_empty() {
            return None;
        }
        let field = self.only_symbol(file, *callee)?;
        let &Expr::Member { name, .. } = program.facts(file).expr(*callee) else { return None };
        // A generated getter has another name than its field, and may wrap the value.
        if program.kind(field) != Kind::Field || program.facts(file).names.hash(name) != program.name(field) {
            return None;
        }
        self.trail.push(field);
        Some(self.written(&self.annotations(field)?.holds, field))
    }

    pub fn result_of_call(&mut self, file: FileId, callee: TermId, name: &str, call: ExprId, args: &[Operand]) -> Type {
        if let Some(result) = self.declared_result(file, callee, call) {
            return result;
        }
        if let Term::Member { owner, .. } = *self.term(file, self.without_narrowing(file, callee))
            && is_listed(UNWRAPPING_METHODS, name)
        {
            let owner = self.type_of(file, owner);
            return if owner.is(Sort::Wrapper) { owner.inside() } else { Type::Unknown };
        }
        self.result_of_builtin(file, callee, name, args).unwrap_or(Type::Unknown)
    }

    /// The result of one of the language's own functions, such as `len(items)` or `Some(cart)`.
    fn result_of_builtin(&mut self, file: FileId, callee: TermId, name: &str, args: &[Operand]) -> Option<Type> {
        let spelled = match *self.term(file, self.without_narrowing(file, callee)) {
            Term::Member { .. } => format!(".{name}"),
            Term::Name(meaning) => match self.evaluator.resolve(file, meaning, Space::TERM) {
                Value::Named(found, _) if !self.program.is_library(found[0].symbol.file) => return None,
                Value::Outside(imported) if imported.origin.is_some() => return None,
                _ => name.to_owned(),
            },
            _ if callee == NO_TERM && name.ends_with('!') => name.to_owned(),
            _ => return None,
        };
        let &(result, _) = self.rules.results.iter().find(|(_, names)| is_listed(names, &spelled))?;
        match self.written(result, file.top_level()) {
            Type::Builtin { sort: Sort::Wrapper, name, .. } => {
                let inside = self.type_of(file, args.first()?.term);
                Some(Type::builtin(Sort::Wrapper, name, vec![inside]))
            }
            other => Some(other),
        }
    }

    /// Whether a call of this name may mean a method that the linker did not list.
    pub fn may_have_other_overloads(&mut self, function: GlobalSymbol) -> bool {
        let program = self.program;
        if !program.rules(function.file).overloads || program.kind(function) == Kind::Constructor {
            return false;
        }
        let name = program.name_text(function);
        let extensions = self.evaluator.family.extension_functions.get(&program.name(function));
        let has_other_extension = extensions.is_some_and(|all| all.iter().any(|&other| other != function));
        let takes_arguments = !program.declaration(function).params.is_empty();
        let is_extension = program.declaration(function).receiver != UNKNOWN;
        let owner = program.parent(function);
        let is_inherited = program.declaration(owner).has_instances() && self.has_outside_base(program.whole(owner));
        // A dependency can extend an instance with a method of a common name, but not a class with a static one.
        let may_be_extended =
            program.form(function) != Form::Static && program.rules(function.file).is_common_method(name);
        let is_common = is_listed(ROOT_METHODS, name) || may_be_extended;
        has_other_extension || is_extension || (takes_arguments && (is_inherited || is_common))
    }

    pub fn parameter_type(&mut self, function: GlobalSymbol, position: usize) -> Type {
        let params = &self.program.declaration(function).params;
        let Some(mut annotations) = self.annotations(function) else { return Type::Unknown };
        // The parameters of a primary constructor can be written on its class, and a change to them is the class's.
        let class = self.program.parent(function);
        if self.program.kind(function) == Kind::Constructor && self.program.form(function) == Form::Anonymous {
            self.trail.push(class);
            if annotations.params.is_empty() {
                annotations = self.annotations(class).unwrap_or(annotations);
            }
        }
        if params.len() != annotations.params.len() {
            return Type::Unknown;
        }
        let written = self.written(&annotations.params[position], function);
        let may_be_null = params[position].kind == ParamKind::Optional && self.program.rules(function.file).is_dynamic;
        if may_be_null { written.or_null() } else { written }
    }

    /// What the only function that a call can mean takes for the argument at a position.
    pub fn expected(&mut self, file: FileId, call: ExprId, position: usize) -> Option<Type> {
        let [Taker { function, slots, .. }] = &self.callee(file, call)?.functions[..] else { return None };
        let slot = (*slots.get(position)?)?;
        if self.may_have_other_overloads(*function) {
            return None;
        }
        self.trail.push(*function);
        Some(self.parameter_type(*function, slot))
    }

    /// What a function without annotations returns, where that is surely no future.
    pub fn plain_result(&mut self, call: TermId) -> Option<Type> {
        let Term::Call { meaning, .. } = *self.typing.term(call) else { return None };
        let [Taker { function, .. }] = self.callee(self.file, meaning)?.functions[..] else { return None };
        let annotations = self.annotations(function)?;
        if annotations.is_async || !annotations.holds.is_empty() {
            return None;
        }
        self.trail.push(function);
        Some(self.type_of(function.file, annotations.inferred))
    }
}
