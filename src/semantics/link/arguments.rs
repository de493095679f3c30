//! Matches the arguments of a call with the parameters of a function.
//!
//! Invariant: matching goes by positions and labels alone, and evaluates no argument.

use super::evaluate::Evaluator;
use super::program::{FileId, GlobalSymbol};
use super::value::Value;
use crate::base::kinds::ParamKind;
use crate::semantics::facts::{Expr, ExprId, NameHash, Names, Parameter, special};

const TRAILING: NameHash = NameHash::of_const(special::TRAILING);

/// The arguments of a call, which are evaluated only where their types matter.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'p> {
    /// The file that the call is in.
    pub file: FileId,
    pub exprs: &'p [ExprId],
    /// Whether more may follow these, as in `load(path, *rest)`.
    pub open_ended: bool,
}

/// Which parameters the arguments of a call go to.
pub(super) struct Matching {
    /// For each argument, the position of the parameter that takes it, if any does.
    pub slots: Vec<Option<usize>>,
    /// Whether a required parameter gets no argument.
    pub lacks_required: bool,
}

impl<'p> Evaluator<'p> {
    /// The arguments before the first spread, after which positions are not known.
    pub fn arguments(&self, file: FileId, exprs: &'p [ExprId]) -> Arguments<'p> {
        let facts = self.program.facts(file);
        match exprs.iter().position(|&arg| *facts.expr(arg) == Expr::Spread) {
            Some(spread) => Arguments { file, exprs: &exprs[..spread], open_ended: true },
            None => Arguments { file, exprs, open_ended: false },
        }
    }

    pub fn match_arguments(&self, function: GlobalSymbol, args: Arguments) -> Matching {
        let caller = self.program.facts(args.file);
        let param_names = &self.program.facts(function.file).names;
        let params = &self.program.declaration(function).params;
        let mut slots = Vec::with_capacity(args.exprs.len());
        // An argument without a label goes to the first parameter from here on that takes one.
        let mut next = 0;
        if !args.exprs.is_empty() && self.program.passes_receiver(args.file, function) {
            slots.push(None);
        }
        for &arg in &args.exprs[slots.len()..] {
            let slot = match *caller.expr(arg) {
                Expr::Keyword(label, _) => match caller.names.hash(label) {
                    TRAILING => trailing_lambda_slot(params, next, &slots),
                    label => labelled_slot(params, param_names, label),
                },
                _ => (next..params.len()).find(|&position| params[position].by_position),
            };
            if let Some(position) = slot
                && position >= next
                && params[position].by_position
            {
                let takes_more = params[position].kind == ParamKind::Variadic;
                next = if takes_more { position } else { position + 1 };
            }
            slots.push(slot);
        }
        let is_lacking = |position: usize| is_required(&params[position]) && !slots.contains(&Some(position));
        let lacks_required = !args.open_ended && (0..params.len()).any(is_lacking);
        Matching { slots, lacks_required }
    }

    /// An instance of a parameter's declared type, or `None` if there is no parameter at `position`.
    pub fn param_type(&mut self, function: GlobalSymbol, position: usize) -> Option<Value> {
        let param = self.program.declaration(function).params.get(position)?;
        Some(self.value(function.file, param.value))
    }
}

/// The parameter that has this label, or else the one that takes any, such as `**options`.
fn labelled_slot(params: &[Parameter], names: &Names, label: NameHash) -> Option<usize> {
    let by_label = params.iter().position(|param| names.hash(param.label) == label);
    by_label.or_else(|| params.iter().position(|param| param.kind == ParamKind::KeywordVariadic))
}

/// The parameter that takes the lambda in `retry(3) { ... }`. Of those from `next` on that have no
/// argument yet, it is the first that is required, or else the last.
fn trailing_lambda_slot(params: &[Parameter], next: usize, taken: &[Option<usize>]) -> Option<usize> {
    let mut last_free = None;
    for (position, param) in params.iter().enumerate().skip(next) {
        if taken.contains(&Some(position)) {
            continue;
        }
        if is_required(param) {
            return Some(position);
        }
        last_free = Some(position);
    }
    last_free
}

fn is_required(param: &Parameter) -> bool {
    matches!(param.kind, ParamKind::Positional | ParamKind::KeywordOnly)
}
