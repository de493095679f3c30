//! Translates expressions, and checks the names of the variables, properties and labels in them.
//!
//! Invariant: the depth of an expression is bounded, and so is every part that translation repeats. A short query
//! therefore cannot overflow the stack or grow into a huge plan.

use std::collections::BTreeSet;

use open_cypher::ast::{
    self, BinaryOperator, ExprKind, IntegerRadix, IsPredicate, LabelExpressionKind, LiteralKind, QueryKind,
    SubqueryExpressionKind,
};
use open_cypher::span::Span;

use super::translator::Translator;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::query::cypher::functions::Function;
use crate::query::cypher::plan::{CaseArm, Expr, ItemTest, Step};
use crate::query::graph::{PROPERTIES, Value};
use crate::query::relations::Label;

const MAX_NESTING: usize = 64;
/// A `CASE` is refused once its stage has this many slots.
const MAX_SLOTS: usize = 1000;
/// A test of labels may be this long as it is written.
const MAX_LABEL_TEST_BYTES: usize = 200;

impl Translator<'_> {
    pub(super) fn expression(&mut self, expr: &ast::Expr) -> Result<Expr> {
        if let Some(projected) = self.projected.iter().find(|projected| projected.text == self.text(expr.span)) {
            return Ok(Expr::Slot(projected.slot));
        }
        if self.depth == MAX_NESTING {
            return Err(Error::usage(format!("an expression nests over {MAX_NESTING} deep"))
                .hint("write long lists of OR with IN"));
        }
        self.depth += 1;
        let translated = self.expression_by_kind(expr);
        self.depth -= 1;
        translated
    }

    pub(super) fn expressions(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    /// Translates a part that may be left out, in which case it is `default`.
    fn expression_or(&mut self, expr: Option<&ast::Expr>, default: Expr) -> Result<Expr> {
        match expr {
            Some(expr) => self.expression(expr),
            None => Ok(default),
        }
    }

    fn expression_by_kind(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Variable(name) => self.variable(name),
            ExprKind::Parenthesized(inner) => self.expression(inner),
            ExprKind::List(items) => self.expressions(items).map(Expr::List),
            ExprKind::Property { expression: owner, key } => {
                Ok(Expr::Property(Box::new(self.expression(owner)?), property_name(key)?))
            }
            ExprKind::Unary { operator, operand } => {
                Ok(Expr::Unary(operator.kind, Box::new(self.expression(operand)?)))
            }
            ExprKind::Binary { left, operator, right } => self.binary(left, operator.kind, right, span),
            ExprKind::Is { expression: subject, negated, predicate } => {
                let test = self.predicate(subject, predicate, span)?;
                Ok(if *negated { Expr::negation(test) } else { test })
            }
            ExprKind::Index { expression: list, index }
            | ExprKind::DynamicProperty { expression: list, key: index } => {
                Ok(Expr::Call(Function::Item, vec![self.expression(list)?, self.expression(index)?]))
            }
            ExprKind::Slice { expression: list, lower, upper } => self.slice(list, lower.as_deref(), upper.as_deref()),
            ExprKind::Function(call) => self.call(call, span),
            ExprKind::Case(case) => self.case(case, span),
            ExprKind::ListComprehension(comprehension) => self.comprehension(comprehension),
            ExprKind::QuantifiedPredicate(quantified) => self.quantified(quantified),
            ExprKind::Pattern(pattern) => {
                let steps = self.scoped(|inner| inner.pattern(pattern, None))?;
                Ok(Expr::Exists(steps.into()))
            }
            ExprKind::Subquery(subquery) => self.subquery(subquery, span),
            ExprKind::Parameter(_) => Err(self.unsupported_parameter(span)),
            ExprKind::Map(_) | ExprKind::MapProjection(_) => {
                Err(self.unsupported("a map", span, "return columns or a list"))
            }
            ExprKind::PatternComprehension(_) => {
                Err(self.unsupported("a pattern comprehension", span, "use OPTIONAL MATCH and collect()"))
            }
            _ => Err(self.unsupported("this expression", span, "get_graph_schema lists what is")),
        }
    }

    fn literal(&self, literal: &ast::Literal) -> Result<Expr> {
        let value = match &literal.kind {
            LiteralKind::Null => Some(Value::Null),
            LiteralKind::Boolean(value) => Some(Value::Bool(*value)),
            LiteralKind::String(text) => Some(text.value.clone().into()),
            LiteralKind::Float(number) => number.text.parse().ok().map(Value::Float),
            LiteralKind::Integer(number) if matches!(number.radix, IntegerRadix::Decimal) => {
                number.text.parse().ok().map(Value::Integer)
            }
            _ => None,
        };
        match value {
            Some(value) => Ok(Expr::Constant(value)),
            None => Err(self.unsupported("this literal", literal.span, "write a decimal number of 64 bits")),
        }
    }

    fn variable(&mut self, name: &ast::Name) -> Result<Expr> {
        let Some(slot) = self.read_variable(name) else {
            return Err(Error::usage(format!("the variable {} is not defined here", self.quoted(name.span)))
                .hint("after WITH, DISTINCT or an aggregate, only what is listed there can be used"));
        };
        Ok(Expr::Slot(slot))
    }

    fn binary(&mut self, left: &ast::Expr, operator: BinaryOperator, right: &ast::Expr, span: Span) -> Result<Expr> {
        // In Cypher `a < b < c` means `a < b AND b < c`, but the parser nests it like any other operator.
        if compares(operator) && (is_comparison(left) || is_comparison(right)) {
            return Err(self.unsupported("a chain of comparisons", span, "join them with AND"));
        }
        Ok(Expr::binary(self.expression(left)?, operator, self.expression(right)?))
    }

    fn predicate(&mut self, subject: &ast::Expr, predicate: &IsPredicate, span: Span) -> Result<Expr> {
        let subject = self.expression(subject)?;
        match predicate {
            IsPredicate::Null => Ok(Expr::IsNull(Box::new(subject))),
            IsPredicate::Label(labels) => self.label_test(&subject, labels),
            _ => Err(self.unsupported("a test of type", span, "test for a label or for null")),
        }
    }

    fn slice(&mut self, list: &ast::Expr, start: Option<&ast::Expr>, end: Option<&ast::Expr>) -> Result<Expr> {
        let start = self.expression_or(start, Expr::Constant(Value::Integer(0)))?;
        let end = self.expression_or(end, Expr::Constant(Value::Integer(i64::MAX)))?;
        let list = self.expression(list)?;
        Ok(Expr::Call(Function::Slice, vec![list, start, end]))
    }

    fn case(&mut self, case: &ast::CaseExpression, span: Span) -> Result<Expr> {
        let mut arms = Vec::new();
        for alternative in &case.alternatives {
            for written in &alternative.when {
                let when = self.case_condition(case, written, span)?;
                let then = self.expression(&alternative.then)?;
                arms.push(CaseArm { when, then });
                // The operand is repeated in each arm, so nested cases multiply. Each arm takes a slot to bound that.
                if self.new_slot() >= MAX_SLOTS {
                    return Err(self.unsupported("a CASE of this size", span, "split it with WITH"));
                }
            }
        }
        let otherwise = self.expression_or(case.else_expression.as_deref(), Expr::Constant(Value::Null))?;
        Ok(Expr::Case { arms, otherwise: Box::new(otherwise) })
    }

    /// `CASE x WHEN 1` becomes the condition `x = 1`. Without an operand, what follows `WHEN` is the condition.
    fn case_condition(&mut self, case: &ast::CaseExpression, when: &ast::Expr, span: Span) -> Result<Expr> {
        let when = self.expression(when)?;
        let Some(operand) = &case.operand else { return Ok(when) };
        if !matches!(when, Expr::Constant(_)) {
            return Err(self.unsupported("this form of CASE", span, "write CASE WHEN a = b THEN …"));
        }
        Ok(Expr::binary(self.expression(operand)?, BinaryOperator::Equal, when))
    }

    fn comprehension(&mut self, written: &ast::ListComprehension) -> Result<Expr> {
        let list = self.expression(&written.list)?;
        self.scoped(|inner| {
            let item = inner.declare(&written.variable);
            let test = inner.expression_or(written.predicate.as_deref(), Expr::Constant(Value::Bool(true)))?;
            let map = inner.expression_or(written.projection.as_deref(), Expr::Slot(item))?;
            Ok(Expr::Comprehension { items: Box::new(ItemTest { item, list, test }), map: Box::new(map) })
        })
    }

    fn quantified(&mut self, written: &ast::QuantifiedPredicate) -> Result<Expr> {
        let list = self.expression(&written.list)?;
        self.scoped(|inner| {
            let item = inner.declare(&written.variable);
            let test = inner.expression(&written.predicate)?;
            Ok(Expr::Quantified { kind: written.kind.kind, items: Box::new(ItemTest { item, list, test }) })
        })
    }

    fn subquery(&mut self, subquery: &ast::SubqueryExpression, span: Span) -> Result<Expr> {
        let clauses = match &subquery.query.kind {
            QueryKind::Regular(query) if query.unions.is_empty() => &query.head.kind.clauses,
            _ => return Err(self.not_understood(span)),
        };
        let steps = self.scoped(|inner| inner.reading_clauses(clauses))?;
        match subquery.kind.kind {
            SubqueryExpressionKind::Exists => Ok(Expr::Exists(steps.into())),
            SubqueryExpressionKind::Count => Ok(Expr::Count(steps.into())),
            _ => Err(self.unsupported("COLLECT { }", span, "use OPTIONAL MATCH and collect()")),
        }
    }

    fn reading_clauses(&mut self, clauses: &[ast::Clause]) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for clause in clauses {
            steps.extend(self.reading_clause(clause)?);
        }
        Ok(steps)
    }

    pub(super) fn label_test(&self, node: &Expr, labels: &ast::LabelExpression) -> Result<Expr> {
        // The node is repeated for each label, so it must be a plain variable.
        if !matches!(node, Expr::Slot(_)) || self.text(labels.span).len() > MAX_LABEL_TEST_BYTES {
            return Err(self.unsupported("this test of labels", labels.span, "test a variable for a few labels"));
        }
        match &labels.kind {
            LabelExpressionKind::Name(name) => {
                Ok(Expr::HasLabel(Box::new(node.clone()), vec![Label::named(&name.kind.text)?]))
            }
            LabelExpressionKind::Parenthesized(inner) => self.label_test(node, inner),
            LabelExpressionKind::Not(inner) => self.label_test(node, inner).map(Expr::negation),
            LabelExpressionKind::And(parts) => self.joined_label_tests(node, parts, BinaryOperator::And, labels.span),
            LabelExpressionKind::Or(parts) => self.joined_label_tests(node, parts, BinaryOperator::Or, labels.span),
            _ => Err(self.not_understood(labels.span)),
        }
    }

    fn joined_label_tests(
        &self,
        node: &Expr,
        parts: &[ast::LabelExpression],
        operator: BinaryOperator,
        span: Span,
    ) -> Result<Expr> {
        let Some((first, rest)) = parts.split_first() else { return Err(self.not_understood(span)) };
        let mut joined = self.label_test(node, first)?;
        for part in rest {
            joined = match (joined, self.label_test(node, part)?) {
                // Alternatives become one list of labels, which a scan can go by.
                (Expr::HasLabel(node, labels), Expr::HasLabel(_, more)) if operator == BinaryOperator::Or => {
                    Expr::HasLabel(node, [labels, more].concat())
                }
                (left, right) => Expr::binary(left, operator, right),
            };
        }
        Ok(joined)
    }
}

/// Finds a name among the properties. Any other is refused, so that a misspelling does not quietly give null.
pub fn property_name(name: &ast::Name) -> Result<&'static str> {
    let written = &name.kind.text;
    if let Some(known) = known_properties().find(|known| known == written) {
        return Ok(known);
    }
    let sorted: BTreeSet<&str> = known_properties().collect();
    Err(Error::usage(format!("no property is called `{}`", text::printable(written)))
        .hint(format!("they are {}", Vec::from_iter(sorted).join(", "))))
}

fn known_properties() -> impl Iterator<Item = &'static str> {
    PROPERTIES.iter().flat_map(|(_owner, names)| names.split_whitespace())
}

fn compares(operator: BinaryOperator) -> bool {
    use BinaryOperator::*;
    matches!(operator, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
}

fn is_comparison(expr: &ast::Expr) -> bool {
    matches!(&expr.kind, ExprKind::Binary { operator, .. } if compares(operator.kind))
}
