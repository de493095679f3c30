//! Expressions.

use open_cypher::ast::{
    self, BinaryOperator, ExprKind, IntegerRadix, IsPredicate, LabelExpressionKind, LiteralKind, QueryKind,
    SetQuantifier, SubqueryExpressionKind, UnaryOperator,
};
use strum::VariantNames;

use super::Translator;
use crate::base::error::{Error, Result};
use crate::query::cypher::aggregate::Aggregator;
use crate::query::cypher::functions::Function;
use crate::query::cypher::plan::{Aggregate, Expr};
use crate::query::graph::{PROPERTIES, Value};
use crate::query::relations::Label;

const MAX_NESTING: usize = 64;

pub fn property(name: &ast::Name) -> Result<&'static str> {
    let known = || PROPERTIES.iter().flat_map(|(_, names)| names.split_whitespace());
    known().find(|known| *known == name.kind.text).ok_or_else(|| {
        let names: std::collections::BTreeSet<&str> = known().collect();
        Error::new(format!("no property is called `{}`", crate::base::text::printable(&name.kind.text)))
            .hint(format!("they are {}", Vec::from_iter(names).join(", ")))
    })
}

pub fn binary(left: Expr, operator: BinaryOperator, right: Expr) -> Expr {
    Expr::Binary(left.into(), operator, right.into())
}

fn not(operand: Expr) -> Expr {
    Expr::Unary(UnaryOperator::Not, operand.into())
}

fn is_comparison(operator: BinaryOperator) -> bool {
    use BinaryOperator::*;
    matches!(operator, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
}

impl Translator<'_> {
    pub(super) fn expression(&mut self, expr: &ast::Expr) -> Result<Expr> {
        if let Some((_, slot)) = self.projected.iter().find(|(text, _)| *text == self.text(expr.span)) {
            return Ok(Expr::Slot(*slot));
        }
        if self.depth == MAX_NESTING {
            return Err(Error::new(format!("an expression nests over {MAX_NESTING} deep"))
                .hint("write long lists of OR with IN"));
        }
        self.depth += 1;
        let translated = self.by_kind(expr);
        self.depth -= 1;
        translated
    }

    fn boxed(&mut self, expr: &ast::Expr) -> Result<Box<Expr>> {
        self.expression(expr).map(Box::new)
    }

    fn or_else(&mut self, expr: &Option<Box<ast::Expr>>, absent: Expr) -> Result<Box<Expr>> {
        expr.as_ref().map_or(Ok(absent.into()), |expr| self.boxed(expr))
    }

    fn each(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    fn by_kind(&mut self, expr: &ast::Expr) -> Result<Expr> {
        Ok(match &expr.kind {
            ExprKind::Literal(literal) => Expr::Constant(self.literal(literal)?),
            ExprKind::Variable(name) => Expr::Slot(self.find(name).ok_or_else(|| {
                Error::new(format!("the variable {} is not defined here", self.quoted(name.span)))
                    .hint("after WITH, DISTINCT or an aggregate, only what is listed there can be used")
            })?),
            ExprKind::Parenthesized(inner) => self.expression(inner)?,
            ExprKind::List(items) => Expr::List(self.each(items)?),
            ExprKind::Property { expression, key } => Expr::Property(self.boxed(expression)?, property(key)?),
            ExprKind::Unary { operator, operand } => Expr::Unary(operator.kind, self.boxed(operand)?),
            ExprKind::Binary { left, operator, right } => {
                let compares = |side: &ast::Expr| matches!(&side.kind, ExprKind::Binary { operator, .. } if is_comparison(operator.kind));
                if is_comparison(operator.kind) && (compares(left) || compares(right)) {
                    return Err(self.unsupported("a chain of comparisons", expr.span, "join them with AND"));
                }
                binary(self.expression(left)?, operator.kind, self.expression(right)?)
            }
            ExprKind::Is { expression, negated, predicate } => {
                let subject = self.expression(expression)?;
                let test = match predicate {
                    IsPredicate::Null => Expr::IsNull(subject.into()),
                    IsPredicate::Label(labels) => self.has_labels(&subject, labels)?,
                    _ => return Err(self.unsupported("a test of type", expr.span, "test for a label or for null")),
                };
                if *negated { not(test) } else { test }
            }
            ExprKind::Index { expression: list, index }
            | ExprKind::DynamicProperty { expression: list, key: index } => {
                Expr::Call(Function::Item, vec![self.expression(list)?, self.expression(index)?])
            }
            ExprKind::Slice { expression, lower, upper } => {
                let (lower, upper) = (
                    self.or_else(lower, Expr::Constant(0i64.into()))?,
                    self.or_else(upper, Expr::Constant(i64::MAX.into()))?,
                );
                Expr::Call(Function::Slice, vec![self.expression(expression)?, *lower, *upper])
            }
            ExprKind::Function(call) => self.call(call, expr)?,
            ExprKind::Case(case) => {
                let mut arms = Vec::new();
                for (when, then) in
                    case.alternatives.iter().flat_map(|arm| arm.when.iter().map(|when| (when, &arm.then)))
                {
                    let when = self.expression(when)?;
                    let test = match &case.operand {
                        Some(operand) if matches!(when, Expr::Constant(_)) => {
                            binary(self.expression(operand)?, BinaryOperator::Equal, when)
                        }
                        Some(_) => {
                            return Err(self.unsupported(
                                "this form of CASE",
                                expr.span,
                                "write CASE WHEN a = b THEN …",
                            ));
                        }
                        None => when,
                    };
                    arms.push((test, self.expression(then)?));
                    self.width_limit(expr)?;
                }
                Expr::Case(arms, self.or_else(&case.else_expression, Expr::Constant(Value::Null))?)
            }
            ExprKind::ListComprehension(each) => {
                let list = self.boxed(&each.list)?;
                self.scoped(|inner| {
                    let item = inner.declare(&each.variable);
                    let test = inner.or_else(&each.predicate, Expr::Constant(true.into()))?;
                    Ok(Expr::Comprehension {
                        item,
                        list,
                        test,
                        map: inner.or_else(&each.projection, Expr::Slot(item))?,
                    })
                })?
            }
            ExprKind::QuantifiedPredicate(each) => {
                let list = self.boxed(&each.list)?;
                self.scoped(|inner| {
                    let item = inner.declare(&each.variable);
                    Ok(Expr::Quantified { kind: each.kind.kind, item, list, test: inner.boxed(&each.predicate)? })
                })?
            }
            ExprKind::Pattern(pattern) => Expr::Exists(self.scoped(|inner| inner.pattern(pattern, None))?.into()),
            ExprKind::Subquery(subquery) => {
                let clauses = match &subquery.query.kind {
                    QueryKind::Regular(query) if query.unions.is_empty() => &query.head.kind.clauses,
                    _ => return Err(self.not_understood(expr.span)),
                };
                let steps =
                    self.scoped(|inner| clauses.iter().map(|clause| inner.reading(clause)).collect::<Result<Vec<_>>>());
                let steps = steps?.into_iter().flatten().collect();
                match subquery.kind.kind {
                    SubqueryExpressionKind::Exists => Expr::Exists(steps),
                    SubqueryExpressionKind::Count => Expr::Count(steps),
                    _ => return Err(self.unsupported("COLLECT { }", expr.span, "use OPTIONAL MATCH and collect()")),
                }
            }
            ExprKind::Parameter(_) => {
                return Err(self.unsupported("a parameter", expr.span, "write its value in the query"));
            }
            ExprKind::Map(_) | ExprKind::MapProjection(_) => {
                return Err(self.unsupported("a map", expr.span, "return columns or a list"));
            }
            ExprKind::PatternComprehension(_) => {
                return Err(self.unsupported("a pattern comprehension", expr.span, "use OPTIONAL MATCH and collect()"));
            }
            _ => return Err(self.unsupported("this expression", expr.span, "get_graph_schema lists what is")),
        })
    }

    /// `CASE` repeats its operand for each arm, so nested ones multiply.
    fn width_limit(&mut self, expr: &ast::Expr) -> Result<()> {
        const MAX_SLOTS: usize = 1000;
        (self.slot() < MAX_SLOTS)
            .then_some(())
            .ok_or_else(|| self.unsupported("a CASE of this size", expr.span, "split it with WITH"))
    }

    fn literal(&self, literal: &ast::Literal) -> Result<Value<'static>> {
        let value = match &literal.kind {
            LiteralKind::Null => Some(Value::Null),
            LiteralKind::Boolean(value) => Some((*value).into()),
            LiteralKind::String(text) => Some(text.value.clone().into()),
            LiteralKind::Float(number) => number.text.parse().ok().map(Value::Float),
            LiteralKind::Integer(number) => {
                number.text.parse().ok().filter(|_| matches!(number.radix, IntegerRadix::Decimal)).map(Value::Integer)
            }
            _ => None,
        };
        value.ok_or_else(|| self.unsupported("this literal", literal.span, "write a decimal number of 64 bits"))
    }

    pub(super) fn has_labels(&self, node: &Expr, labels: &ast::LabelExpression) -> Result<Expr> {
        let join = |parts: &[ast::LabelExpression], operator| {
            let tests = parts.iter().map(|part| self.has_labels(node, part)).collect::<Result<Vec<_>>>()?;
            let joined = tests.into_iter().reduce(|left, right| match (left, right) {
                (Expr::HasLabel(node, some), Expr::HasLabel(_, more)) if operator == BinaryOperator::Or => {
                    Expr::HasLabel(node, [some, more].concat())
                }
                (left, right) => binary(left, operator, right),
            });
            joined.ok_or_else(|| self.not_understood(labels.span))
        };
        match &labels.kind {
            _ if !matches!(node, Expr::Slot(_)) || self.text(labels.span).len() > 200 => {
                Err(self.unsupported("this test of labels", labels.span, "test a variable for a few labels"))
            }
            LabelExpressionKind::Name(name) => {
                Ok(Expr::HasLabel(node.clone().into(), vec![Label::named(&name.kind.text)?]))
            }
            LabelExpressionKind::Parenthesized(inner) => self.has_labels(node, inner),
            LabelExpressionKind::Not(inner) => self.has_labels(node, inner).map(not),
            LabelExpressionKind::And(parts) => join(parts, BinaryOperator::And),
            LabelExpressionKind::Or(parts) => join(parts, BinaryOperator::Or),
            _ => Err(self.not_understood(labels.span)),
        }
    }

    fn call(&mut self, call: &ast::FunctionInvocation, expr: &ast::Expr) -> Result<Expr> {
        let name = self.text(call.name.span);
        let is_distinct = call.quantifier.as_ref().is_some_and(|word| matches!(word.kind, SetQuantifier::Distinct));
        if let Ok(aggregator) = name.parse::<Aggregator>() {
            let of = match &call.arguments[..] {
                [ast::Node { kind: ExprKind::Wildcard, .. }] if aggregator == Aggregator::Count && !is_distinct => {
                    Expr::Constant(true.into())
                }
                [only] => self.aggregated(only)?,
                _ => return Err(self.unsupported("this number of arguments", expr.span, "an aggregate takes one")),
            };
            let (slot, quoted) = (self.slot(), self.quoted(expr.span));
            let misplaced = || {
                Error::new(format!("the aggregate {quoted} cannot stand here"))
                    .hint("name it with AS in a WITH or RETURN, and use the name")
            };
            self.aggregates.as_mut().ok_or_else(misplaced)?.push((slot, Aggregate { aggregator, of, is_distinct }));
            return Ok(Expr::Slot(slot));
        }
        let mut arguments = self.each(&call.arguments)?;
        let is_pattern = matches!(&call.arguments[..], [ast::Node { kind: ExprKind::Pattern(_), .. }]);
        match (&*name.to_lowercase(), &mut arguments[..]) {
            ("exists", [matches]) if is_pattern => return Ok(matches.clone()),
            ("exists", [value]) => return Ok(not(Expr::IsNull(value.clone().into()))),
            ("size", [Expr::Exists(steps)]) if is_pattern => return Ok(Expr::Count(steps.clone())),
            _ => {}
        }
        let function = name.parse::<Function>().map_err(|_| {
            let known = [Aggregator::VARIANTS, &Function::names()].concat().join(", ");
            self.unsupported("this function", call.name.span, &format!("the functions are {known}"))
        })?;
        if is_distinct || !function.arguments().contains(&arguments.len()) {
            let takes = format!(
                "{name} takes {} without DISTINCT",
                crate::base::text::count(*function.arguments().start(), "argument")
            );
            return Err(self.unsupported("this call", expr.span, &takes));
        }
        Ok(Expr::Call(function, arguments))
    }

    /// An aggregate's argument is of the rows before grouping, whose variables are hidden from what is around it.
    fn aggregated(&mut self, argument: &ast::Expr) -> Result<Expr> {
        self.scoped(|inner| {
            inner.variables.extend(inner.ungrouped.clone());
            inner.expression(argument)
        })
    }
}
