//! Translates the parser's syntax tree into a plan. This file takes a query apart into branches, stages and clauses.
//!
//! Invariant: the syntax tree can hold more than a plan can express. What it cannot is refused with an error that
//! quotes it and names another way, and is never ignored.

mod calls;
mod expressions;
mod ordering;
mod patterns;
mod projections;
mod translator;

use std::mem;

use open_cypher::ast::{self, ClauseKind, QueryKind, StatementKind, UnionOperator};

use self::translator::{SUPPORTED_CLAUSES, Translator};
use super::EXAMPLE;
use super::plan::{Plan, Stage, Step};
use crate::base::error::{Error, Result};

/// One of the queries that `UNION` joins.
struct Branch {
    columns: Vec<String>,
    stages: Vec<Stage>,
}

pub fn query(source: &str, program: &ast::Program) -> Result<Plan> {
    let query = only_query(source, program)?;
    let first = branch(source, &query.head)?;
    let is_distinct = query.unions.iter().any(drops_duplicates);
    let mut plan = Plan { columns: first.columns, branches: vec![first.stages], is_distinct };
    for union in &query.unions {
        let next = branch(source, &union.query)?;
        if next.columns != plan.columns || drops_duplicates(union) != is_distinct {
            return Err(Error::usage("the parts of the UNION do not agree")
                .hint("give their columns the same names with AS, and do not mix UNION with UNION ALL"));
        }
        plan.branches.push(next.stages);
    }
    Ok(plan)
}

fn only_query<'p>(source: &str, program: &'p ast::Program) -> Result<&'p ast::RegularQuery> {
    let [ast::Node { kind: StatementKind::Query(statement), .. }] = &program.statements[..] else {
        return Err(Error::usage("the text is not one query").hint(format!("send one at a time, such as {EXAMPLE}")));
    };
    let translator = Translator::new(source, &[]);
    if let Some(mode) = &statement.mode {
        return Err(translator.unsupported("a query plan", mode.span, "send the query alone"));
    }
    match &statement.query.kind {
        QueryKind::Regular(query) => Ok(query),
        _ => Err(translator.not_understood(statement.query.span)),
    }
}

fn drops_duplicates(union: &ast::UnionBranch) -> bool {
    !matches!(union.operator.kind, UnionOperator::All)
}

fn branch(source: &str, query: &ast::SingleQuery) -> Result<Branch> {
    let mut translator = Translator::new(source, &[]);
    let mut stages = Vec::new();
    let mut steps = Vec::new();
    let mut clauses = query.kind.clauses.iter();
    while let Some(clause) = clauses.next() {
        match &clause.kind {
            ClauseKind::With(with) => {
                let (columns, stage) = translator.finish_stage(mem::take(&mut steps), &with.projection)?;
                stages.push(stage);
                // Only the columns live on. The `WHERE` of a `WITH` is the first step of the next stage.
                translator = Translator::new(source, &columns);
                if let Some(condition) = &with.where_clause {
                    steps.push(Step::Filter(translator.expression(condition)?));
                }
            }
            ClauseKind::Return(last) => {
                let (columns, stage) = translator.finish_stage(steps, &last.projection)?;
                stages.push(stage);
                if let Some(extra) = clauses.next() {
                    return Err(translator.unsupported("a clause after RETURN", extra.span, "use WITH"));
                }
                return Ok(Branch { columns, stages });
            }
            _ => steps.extend(translator.reading_clause(clause)?),
        }
    }
    Err(Error::usage("the query does not end with RETURN").hint(format!("a right one is {EXAMPLE}")))
}

impl Translator<'_> {
    /// The steps of a `MATCH` or an `UNWIND`. Any other clause is refused.
    fn reading_clause(&mut self, clause: &ast::Clause) -> Result<Vec<Step>> {
        match &clause.kind {
            ClauseKind::Match(matching) if matching.mode.is_some() || !matching.hints.is_empty() => {
                Err(self.unsupported("a path mode or hint", clause.span, "leave it out"))
            }
            ClauseKind::Match(matching) => self.match_clause(matching),
            ClauseKind::Unwind(unwind) => {
                let list = self.expression(&unwind.expression)?;
                let into = self.declare(&unwind.variable);
                Ok(vec![Step::Unwind { list, into }])
            }
            ClauseKind::Create(_)
            | ClauseKind::Insert(_)
            | ClauseKind::Merge(_)
            | ClauseKind::Delete(_)
            | ClauseKind::Set(_)
            | ClauseKind::Remove(_)
            | ClauseKind::Foreach(_) => {
                let hint = "the graph is read-only; edit the code and run `sdl build`";
                Err(self.unsupported("writing", clause.span, hint))
            }
            _ => Err(self.unsupported("this clause", clause.span, SUPPORTED_CLAUSES)),
        }
    }

    fn match_clause(&mut self, clause: &ast::MatchClause) -> Result<Vec<Step>> {
        let first_new_slot = self.width;
        let steps = self.pattern(&clause.pattern, clause.where_clause.as_ref())?;
        if clause.optional {
            return Ok(vec![Step::Optional { steps, slots: first_new_slot..self.width }]);
        }
        Ok(steps)
    }
}
