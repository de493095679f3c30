//! The parser's tree → a plan.

mod expressions;
mod patterns;
mod projections;

use open_cypher::ast::{self, ClauseKind, QueryKind, StatementKind, UnionOperator};
use open_cypher::span::Span;

use super::plan::{Aggregate, Plan, Slot, Stage, Step};
use crate::base::error::{Error, Result};
use crate::base::text;

const SUPPORTED: &str =
    "it reads with MATCH, OPTIONAL MATCH, WHERE, UNWIND, WITH, RETURN, ORDER BY, SKIP, LIMIT and UNION";

struct Translator<'s> {
    source: &'s str,
    /// The innermost last.
    variables: Vec<(String, Slot)>,
    /// The variables that only an aggregate's argument may use.
    ungrouped: Vec<(String, Slot)>,
    /// Expressions that a projection has worked out, as written.
    projected: Vec<(&'s str, Slot)>,
    width: usize,
    /// Every slot that a variable was read from, in order.
    used: Vec<Slot>,
    /// `None` where no aggregate may stand.
    aggregates: Option<Vec<(Slot, Aggregate)>>,
    depth: usize,
}

pub fn query(source: &str, program: &ast::Program) -> Result<Plan> {
    let mut translator = Translator::new(source, &[]);
    let [ast::Node { kind: StatementKind::Query(statement), .. }] = &program.statements[..] else {
        return Err(
            Error::new("the text is not one query").hint(format!("send one at a time, such as {}", super::EXAMPLE))
        );
    };
    if let Some(mode) = &statement.mode {
        return Err(translator.unsupported("a query plan", mode.span, "send the query alone"));
    }
    let QueryKind::Regular(query) = &statement.query.kind else {
        return Err(translator.not_understood(statement.query.span));
    };
    let (columns, stages) = translator.stages(&query.head)?;
    let is_all = |branch: &ast::UnionBranch| matches!(branch.operator.kind, UnionOperator::All);
    let mut plan = Plan { columns, branches: vec![stages], is_distinct: !query.unions.iter().all(is_all) };
    for branch in &query.unions {
        let (columns, stages) = Translator::new(source, &[]).stages(&branch.query)?;
        if columns != plan.columns || is_all(branch) == plan.is_distinct {
            return Err(Error::new("the parts of the UNION do not agree")
                .hint("give their columns the same names with AS, and do not mix UNION with UNION ALL"));
        }
        plan.branches.push(stages);
    }
    Ok(plan)
}

impl<'s> Translator<'s> {
    fn new(source: &'s str, columns: &[String]) -> Self {
        let variables = columns.iter().cloned().zip(0..).collect();
        Self {
            source,
            variables,
            ungrouped: Vec::new(),
            projected: Vec::new(),
            width: columns.len(),
            used: Vec::new(),
            aggregates: None,
            depth: 0,
        }
    }

    fn stages(&mut self, query: &ast::SingleQuery) -> Result<(Vec<String>, Vec<Stage>)> {
        let (mut stages, mut steps) = (Vec::new(), Vec::new());
        let mut clauses = query.kind.clauses.iter();
        while let Some(clause) = clauses.next() {
            let (projection, condition) = match &clause.kind {
                ClauseKind::With(with) => (&with.projection, with.where_clause.as_ref()),
                ClauseKind::Return(last) => (&last.projection, None),
                _ => {
                    steps.extend(self.reading(clause)?);
                    continue;
                }
            };
            let (columns, projection) = self.projection(projection)?;
            stages.push(Stage { steps: std::mem::take(&mut steps), projection, width: self.width });
            if matches!(clause.kind, ClauseKind::Return(_)) {
                return clauses.next().map_or(Ok((columns, stages)), |more| {
                    Err(self.unsupported("a clause after RETURN", more.span, "use WITH"))
                });
            }
            *self = Self::new(self.source, &columns);
            steps.extend(condition.map(|condition| self.expression(condition)).transpose()?.map(Step::Filter));
        }
        Err(Error::new("the query does not end with RETURN").hint(format!("a right one is {}", super::EXAMPLE)))
    }

    fn reading(&mut self, clause: &ast::Clause) -> Result<Vec<Step>> {
        match &clause.kind {
            ClauseKind::Match(matching) if matching.mode.is_some() || !matching.hints.is_empty() => {
                Err(self.unsupported("a path mode or hint", clause.span, "leave it out"))
            }
            ClauseKind::Match(matching) => {
                let first_new = self.width;
                let steps = self.pattern(&matching.pattern, matching.where_clause.as_ref())?;
                Ok(if matching.optional { vec![Step::Optional(steps, first_new..self.width)] } else { steps })
            }
            ClauseKind::Unwind(unwind) => {
                let list = self.expression(&unwind.expression)?;
                Ok(vec![Step::Unwind(list, self.declare(&unwind.variable))])
            }
            ClauseKind::Create(_)
            | ClauseKind::Insert(_)
            | ClauseKind::Merge(_)
            | ClauseKind::Delete(_)
            | ClauseKind::Set(_)
            | ClauseKind::Remove(_)
            | ClauseKind::Foreach(_) => Err(self.unsupported(
                "writing",
                clause.span,
                "the graph is read-only; edit the code and run `sdl build`",
            )),
            _ => Err(self.unsupported("this clause", clause.span, SUPPORTED)),
        }
    }

    fn slot(&mut self) -> Slot {
        self.width += 1;
        self.width - 1
    }

    fn declare(&mut self, name: &ast::Name) -> Slot {
        let slot = self.slot();
        self.variables.push((name.kind.text.clone(), slot));
        slot
    }

    fn find(&mut self, name: &ast::Name) -> Option<Slot> {
        let (_, slot) = self.variables.iter().rev().find(|(known, _)| *known == name.kind.text)?;
        self.used.push(*slot);
        Some(*slot)
    }

    /// Variables that `read` declares end with it, and no aggregate may stand in it.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (outer, aggregates, projected) =
            (self.variables.len(), self.aggregates.take(), std::mem::take(&mut self.projected));
        let result = read(self);
        self.variables.truncate(outer);
        (self.aggregates, self.projected) = (aggregates, projected);
        result
    }

    fn text(&self, span: Span) -> &'s str {
        self.source.get(span.start..span.end).unwrap_or_default().trim()
    }

    fn quoted(&self, span: Span) -> String {
        format!("`{}`", text::clip(text::collapse(self.text(span)), 80))
    }

    fn unsupported(&self, what: &str, span: Span, instead: &str) -> Error {
        Error::new(format!("{what} is not supported: {}", self.quoted(span))).hint(instead)
    }

    fn not_understood(&self, span: Span) -> Error {
        self.unsupported("this syntax", span, SUPPORTED)
    }
}
