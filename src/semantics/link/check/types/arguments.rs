//! Holds the arguments of a call against the parameters.
//!
//! Invariant: a call is wrong only if no function that it may mean takes the arguments. One that no function takes by
//! their number is left to the check of argument counts.

use super::calls::Taker;
use super::model::Type;
use super::{Fault, Types, result_count, wrong_count};
use crate::base::kinds::ParamKind;
use crate::base::rules::UseRule;
use crate::semantics::facts::{Expr, ExprId, Operand, Term, TermId};
use crate::semantics::link::arguments::Arguments;
use crate::semantics::link::program::GlobalSymbol;

impl Types<'_, '_> {
    pub fn check_arguments(&mut self, callee: TermId, call: ExprId, args: &[Operand]) -> Option<Fault> {
        let Some(found) = self.callee(self.file, call) else { return self.check_call_of_value(callee, args) };
        if args.len() > found.args.exprs.len() && !found.args.open_ended {
            return None;
        }
        if !found.has_constructor {
            return self.check_fields(found.class?, found.args, args);
        }
        let first = found.functions.first()?.function;
        if self.may_have_other_overloads(first) {
            return None;
        }
        let mut fault = None;
        for taker in &found.functions {
            let own = self.check_against(taker, args, found.functions.len() > 1)?;
            fault.get_or_insert(own);
        }
        fault
    }

    fn check_against(&mut self, taker: &Taker, args: &[Operand], is_overloaded: bool) -> Option<Fault> {
        let function = taker.function;
        let params = &self.program.declaration(function).params;
        let start = self.trail.len();
        for (arg, slot) in args.iter().zip(&taker.slots) {
            let Some(position) = *slot else { continue };
            self.trail.truncate(start);
            self.trail.push(function);
            let given = self.type_of(self.file, arg.term);
            if self.rules.counts_results && args.len() == 1 && result_count(&given) > 1 {
                // In `save(load())`, the results of one call are the arguments of the other.
                let is_variadic = params.iter().any(|param| param.kind == ParamKind::Variadic);
                let fits = is_variadic || params.len() == result_count(&given);
                return if fits { None } else { Some(wrong_count(&arg.code, result_count(&given), params.len())) };
            }
            // Each alternative of a union may find an overload of its own.
            if !taker.fits_by_count || (is_overloaded && matches!(given, Type::Union(_))) {
                continue;
            }
            let wanted = self.parameter_type(function, position);
            // A parameter that takes many is declared with the type of one or of all, and can be given either.
            let takes_many = matches!(params[position].kind, ParamKind::Variadic | ParamKind::KeywordVariadic);
            let is_list = |of: &Type| of.is(self.rules.array) || matches!(of, Type::Tuple(_) | Type::Null);
            if takes_many && (is_list(&given) || (is_list(&wanted) && !self.misfits(&given, &wanted.inside()))) {
                continue;
            }
            let taker = format!(" by {}", self.program.name_text(function));
            if let Some(fault) = self.check_given(arg, &given, &wanted, &taker) {
                return Some(Fault { line: Some(arg.line), ..fault });
            }
        }
        None
    }

    /// Checks the arguments of a class whose fields make its constructor, as those of a Python dataclass do.
    fn check_fields(&mut self, class: GlobalSymbol, written: Arguments, args: &[Operand]) -> Option<Fault> {
        let program = self.program;
        let fields = self.fields_of(class);
        let is_stored = |field: &GlobalSymbol| {
            self.annotations(*field)
                .is_some_and(|own| !own.holds.is_empty() && !own.has_default && !own.holds.contains("ClassVar"))
        };
        // A field with a default may be left out of the constructor, which shifts those after it.
        let in_order = fields.iter().take_while(|field| is_stored(field)).count();
        let has_plain_order = self.rules.fields_make_constructor && program.declaration(class).bases.is_empty();
        for (position, (arg, &expr)) in args.iter().zip(written.exprs).enumerate() {
            let facts = program.facts(self.file);
            let field = match *facts.expr(expr) {
                Expr::Keyword(label, _) => fields.iter().find(|&&field| program.name(field) == facts.names.hash(label)),
                _ if has_plain_order && position < in_order => fields.get(position),
                _ => None,
            };
            let Some(&field) = field else { continue };
            self.trail = vec![field, class];
            let wanted = self.written(&self.annotations(field)?.holds, field);
            let given = self.type_of(self.file, arg.term);
            if let Some(fault) = self.check_given(arg, &given, &wanted, &format!(" by {}", program.name_text(class))) {
                return Some(Fault { line: Some(arg.line), ..fault });
            }
        }
        None
    }

    /// Checks the call of a variable or field.
    fn check_call_of_value(&mut self, callee: TermId, args: &[Operand]) -> Option<Fault> {
        let held = self.type_of(self.file, callee);
        // Where there are overloads, a method can have the name of a field, and an extension can make any value callable.
        let is_only_data =
            held.is_scalar() && !self.program.rules(self.file).overloads && !self.rules.is_checked_at_run_time;
        let is_method = self.rules.has_references && matches!(self.typing.term(callee), Term::Member { .. });
        if is_only_data && !is_method {
            return Some(Fault::new(UseRule::WrongType, format!("{} is called as a function", self.shown(&held))));
        }
        let Type::Function(Some(signature)) = held else { return None };
        // A spread or a label can move the arguments after it, and a method may have the variable's name.
        if args.len() != signature.params.len() || self.program.rules(self.file).overloads {
            return None;
        }
        let start = self.trail.len();
        for (arg, wanted) in args.iter().zip(&signature.params) {
            self.trail.truncate(start);
            let given = self.type_of(self.file, arg.term);
            if let Some(fault) = self.check_given(arg, &given, wanted, "") {
                return Some(Fault { line: Some(arg.line), ..fault });
            }
        }
        None
    }

    pub fn check_waiting(&mut self, call: &Operand) -> Option<Fault> {
        let Term::Call { meaning, .. } = *self.typing.term(call.term) else { return None };
        let functions = self.callee(self.file, meaning)?.functions;
        let first = functions.first()?.function;
        let must_be_awaited = |taker: &Taker| self.annotations(taker.function).is_some_and(|own| own.is_async);
        if !functions.iter().all(must_be_awaited) || self.may_have_other_overloads(first) {
            return None;
        }
        self.trail = vec![first];
        Some(Fault::new(
            UseRule::MissingAwait,
            format!("`{}` must be waited for, and this code cannot wait", call.code),
        ))
    }
}
