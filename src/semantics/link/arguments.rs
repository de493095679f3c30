//! Matches a call's arguments with a function's parameters.

use super::evaluate::Evaluator;
use super::program::{FileId, Sym};
use super::value::Value;
use crate::base::kinds::ParamKind;
use crate::semantics::facts::{Expr, ExprId, NameHash, Parameter, special};

const TRAILING: NameHash = NameHash::of_const(special::TRAILING);

/// The arguments of a call, which are evaluated only where their types matter.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'p> {
    pub file: FileId,
    pub exprs: &'p [ExprId],
    /// More may follow these.
    pub open_ended: bool,
}

pub(super) struct Matching {
    /// For each argument, the position of the parameter that takes it.
    pub slots: Vec<Option<usize>>,
    /// Whether a required parameter gets no argument.
    pub lacks_some: bool,
}

impl<'p> Evaluator<'p> {
    pub fn arguments(&self, file: FileId, exprs: &'p [ExprId]) -> Arguments<'p> {
        let facts = self.program.facts(file);
        let known = exprs.iter().position(|&arg| *facts.expr(arg) == Expr::Spread).unwrap_or(exprs.len());
        Arguments { file, exprs: &exprs[..known], open_ended: known < exprs.len() }
    }

    pub fn matching(&self, function: Sym, args: Arguments) -> Matching {
        let (callers, callees) = (self.program.facts(args.file), self.program.facts(function.file));
        let params = &self.program.symbol(function).params;
        let is_required = |param: &Parameter| matches!(param.kind, ParamKind::Positional | ParamKind::KeywordOnly);
        let (mut slots, mut next) = (Vec::with_capacity(args.exprs.len()), 0);
        for &arg in args.exprs {
            let slot = match *callers.expr(arg) {
                Expr::Keyword(label, _) if callers.names.hash(label) == TRAILING => {
                    let free = (next..params.len()).filter(|&at| !slots.contains(&Some(at)));
                    free.clone().find(|&at| is_required(&params[at])).or(free.clone().next_back())
                }
                Expr::Keyword(label, _) => params
                    .iter()
                    .position(|param| callees.names.hash(param.label) == callers.names.hash(label))
                    .or_else(|| params.iter().position(|param| param.kind == ParamKind::KeywordVariadic)),
                _ => (next..params.len()).find(|&at| params[at].by_position),
            };
            if let Some(at) = slot.filter(|&at| at >= next && params[at].by_position) {
                next = at + usize::from(params[at].kind != ParamKind::Variadic);
            }
            slots.push(slot);
        }
        let lacks = |(at, param)| is_required(param) && !slots.contains(&Some(at));
        Matching { lacks_some: !args.open_ended && params.iter().enumerate().any(lacks), slots }
    }

    pub fn param_type(&mut self, function: Sym, position: usize) -> Option<Value> {
        Some(self.value(function.file, self.program.symbol(function).params.get(position)?.value))
    }
}
