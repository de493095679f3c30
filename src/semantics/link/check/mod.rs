//! Holds the demands of a file against the program, as a compiler would, and complains of those that are not met.
//!
//! Invariant: a complaint is made only if the demand is surely not met, so whatever is not known is taken to be fine.
//! This module knows nothing of the earlier revision. The delta reports a complaint only if a change explains it.

mod shapes;
mod types;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::Evaluator;
use super::program::{FileId, GlobalSymbol, Program};
use super::value::Value;
use crate::base::ids::SymbolId;
use crate::base::rules::UseRule;
use crate::semantics::facts::{Demand, Expr, ExprId, Need, Space};

/// No more expressions than this are searched for the symbols behind one.
const MAX_EXPRESSIONS_SEARCHED: usize = 200;

/// A reason why some code does not compile.
pub struct Complaint {
    /// The symbol that holds the code.
    pub within: SymbolId,
    pub line: u32,
    pub rule: UseRule,
    pub reason: String,
    /// The symbols whose declarations the complaint follows from, the most direct first. The first of them that changed
    /// is blamed.
    pub rests_on: Vec<SymbolId>,
    /// The members whose absence it follows from, named as in `Cart.total`. `Cart.` stands for any field.
    pub lacks: Vec<String>,
    /// The name of what it is about, by which it is known again in another revision.
    pub subject: String,
    /// It is not certain if the compiler only warns, or if something that is not known could make the code right.
    pub is_certain: bool,
}

/// The complaints about one file, whose facts were read for a check.
pub fn complaints<'p>(program: &'p Program<'p>, file: FileId) -> Vec<Complaint> {
    let mut checker = Checker {
        program,
        file,
        evaluator: Evaluator::new(program, file),
        complaints: Vec::new(),
        outlines: FxHashMap::default(),
        subtypes: FxHashMap::default(),
    };
    checker.evaluator.prepare_lineages();
    for demand in &program.facts(file).checks.demands {
        checker.evaluator.renew_allowance();
        checker.check(demand);
    }
    checker.check_types();
    checker.complaints
}

/// Checks one file. The files beside this one add a method for each sort of need.
struct Checker<'p> {
    program: &'p Program<'p>,
    file: FileId,
    evaluator: Evaluator<'p>,
    complaints: Vec<Complaint>,
    outlines: shapes::Outlines,
    /// The direct subtypes of the sealed types that have been matched.
    subtypes: FxHashMap<GlobalSymbol, Rc<[GlobalSymbol]>>,
}

impl<'p> Checker<'p> {
    fn check(&mut self, demand: &'p Demand) {
        match &demand.need {
            &Need::Fits { value, wanted } => _ = self.check_structure(demand, value, wanted),

            Need::Shape(shape) => _ = self.check_shape(demand, shape),
        }
    }

    fn complain(
        &mut self,
        demand: &Demand,
        rule: UseRule,
        reason: String,
        rests_on: &[GlobalSymbol],
    ) -> &mut Complaint {
        let position = self.complaints.len();
        self.complaints.push(Complaint {
            within: self.program.id(self.file.symbol(demand.from)),
            line: demand.line,
            rule,
            reason,
            rests_on: rests_on.iter().map(|&symbol| self.program.id(symbol)).collect(),
            lacks: Vec::new(),
            subject: rests_on.first().map_or("", |&symbol| self.program.name_text(symbol)).to_owned(),
            is_certain: true,
        });
        &mut self.complaints[position]
    }
}

impl Evaluator<'_> {
    /// The symbols of the repository that an expression names, outermost first, with those that the variables and
    /// aliases among them take their types from.
    pub fn symbols_behind(&mut self, file: FileId, expr: ExprId) -> Vec<GlobalSymbol> {
        let program = self.program;
        let mut symbols = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![(file, expr)];
        let mut next = 0;
        while next < pending.len().min(MAX_EXPRESSIONS_SEARCHED) {
            let (file, id) = pending[next];
            next += 1;
            if !seen.insert((file, id)) {
                continue;
            }
            let mut expr = program.facts(file).expr(id).clone();
            if matches!(expr, Expr::Symbol(_) | Expr::Free { .. } | Expr::Member { .. })
                && let Value::Named(candidates, _) = self.resolve(file, id, Space::ANY)
            {
                for symbol in candidates.iter().map(|candidate| candidate.symbol) {
                    if !program.is_library(symbol.file) && !symbols.contains(&symbol) {
                        symbols.push(symbol);
                        pending.push((symbol.file, program.declaration(symbol).value));
                    }
                }
            }
            expr.map_operands(|operand| {
                pending.push((file, operand));
                operand
            });
        }
        symbols
    }
}
