//! The value of an expression in a row, with Cypher's logic of null.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use open_cypher::ast::{BinaryOperator, QuantifiedPredicateKind, UnaryOperator};

use super::functions::wrong_kind;
use super::plan::Expr;
use super::run::Runner;
use crate::base::error::{Error, Result};
use crate::query::graph::Value::{self, Bool, Integer, List, Null, Text};

/// Compiling a regular expression takes as long as this many steps.
const REGEX_STEPS: usize = 100_000;

impl<'g> Runner<'g> {
    pub(super) fn test(&self, expr: &Expr, row: &mut [Value<'g>]) -> Result<Option<bool>> {
        match self.value(expr, row)? {
            Bool(holds) => Ok(Some(holds)),
            Null => Ok(None),
            other => Err(wrong_kind("a condition", &[other])),
        }
    }

    /// `None` for null.
    fn items(&self, list: &Expr, row: &mut [Value<'g>]) -> Result<Option<std::rc::Rc<[Value<'g>]>>> {
        match self.value(list, row)? {
            List(items) => Ok(Some(items)),
            Null => Ok(None),
            other => Err(wrong_kind("IN", &[other])),
        }
    }

    pub(super) fn value(&self, expr: &Expr, row: &mut [Value<'g>]) -> Result<Value<'g>> {
        let value = self.unweighed(expr, row)?;
        self.spend(value.weight() / 4)?;
        Ok(value)
    }

    fn unweighed(&self, expr: &Expr, row: &mut [Value<'g>]) -> Result<Value<'g>> {
        Ok(match expr {
            Expr::Constant(value) => value.clone(),
            Expr::Slot(slot) => row[*slot].clone(),
            Expr::List(items) => List(items.iter().map(|item| self.value(item, row)).collect::<Result<_>>()?),
            Expr::Property(owner, name) => match (self.value(owner, row)?, *name) {
                (Value::Node(node), _) => self.graph.property(node, name)?,
                (Value::Link(link), "confidence") => link.confidence.into(),
                (Value::Link(link), "line") => self.graph.line_of(&link)?.into(),
                (Null | Value::Link(_), _) => Null,
                (other, _) => return Err(wrong_kind(&format!("the property {name}"), &[other])),
            },
            Expr::Unary(UnaryOperator::Not, operand) => self.test(operand, row)?.map(|holds| !holds).into(),
            Expr::Unary(sign, operand) => {
                let factor = Integer(if *sign == UnaryOperator::Minus { -1 } else { 1 });
                arithmetic(BinaryOperator::Multiply, factor, self.value(operand, row)?)?
            }
            Expr::Binary(left, operator, right) => self.binary(left, *operator, right, row)?,
            Expr::IsNull(operand) => self.value(operand, row)?.is_null().into(),
            Expr::HasLabel(node, labels) => match self.value(node, row)? {
                Value::Node(node) => labels.contains(&node.label()).into(),
                Null => Null,
                other => return Err(wrong_kind("a label", &[other])),
            },
            Expr::Call(function, arguments) => {
                let arguments =
                    arguments.iter().map(|argument| self.value(argument, row)).collect::<Result<Vec<_>>>()?;
                function.apply(self.graph, &arguments)?
            }
            Expr::Case(arms, otherwise) => {
                for (when, then) in arms {
                    if self.test(when, row)? == Some(true) {
                        return self.value(then, row);
                    }
                }
                self.value(otherwise, row)?
            }
            Expr::Comprehension { item, list, test, map } => {
                let Some(items) = self.items(list, row)? else { return Ok(Null) };
                let mut kept = Vec::new();
                for each in items.iter() {
                    row[*item] = each.clone();
                    if self.test(test, row)? == Some(true) {
                        kept.push(self.value(map, row)?);
                        self.hold(kept.last().into_iter())?;
                    }
                }
                Value::list(kept)
            }
            Expr::Quantified { kind, item, list, test } => {
                let Some(items) = self.items(list, row)? else { return Ok(Null) };
                let holds = |each: &Value<'g>| {
                    row[*item] = each.clone();
                    self.test(test, row)
                };
                quantified(*kind, &items.iter().map(holds).collect::<Result<Vec<_>>>()?).into()
            }
            Expr::Exists(steps) => self.steps(steps, row, &mut |_| Ok(ControlFlow::Break(())))?.is_break().into(),
            Expr::Count(steps) => {
                let mut count = 0usize;
                _ = self.steps(steps, row, &mut |_| {
                    count += 1;
                    Ok(ControlFlow::Continue(()))
                })?;
                count.into()
            }
        })
    }

    fn binary(&self, left: &Expr, operator: BinaryOperator, right: &Expr, row: &mut [Value<'g>]) -> Result<Value<'g>> {
        use BinaryOperator::*;
        if matches!(operator, And | Or | Xor) {
            let (first, deciding) = (self.test(left, row)?, Some(operator == Or));
            if operator != Xor && first == deciding {
                return Ok(first.into());
            }
            let second = self.test(right, row)?;
            return Ok(match operator {
                Xor => first.zip(second).map(|(a, b)| a != b),
                _ if second == deciding => second,
                _ => first.and(second),
            }
            .into());
        }
        let left = self.value(left, row)?;
        if operator == In {
            let same =
                self.items(right, row)?.map(|items| items.iter().map(|item| left.equals(item)).collect::<Vec<_>>());
            return Ok(same.and_then(|same| quantified(QuantifiedPredicateKind::Any, &same)).into());
        }
        let right = self.value(right, row)?;
        let ordered = |holds: fn(Ordering) -> bool| left.compare(&right).map(holds).into();
        Ok(match (operator, &left, &right) {
            (Equal, ..) => left.equals(&right).into(),
            (NotEqual, ..) => left.equals(&right).map(|same| !same).into(),
            (Less, ..) => ordered(Ordering::is_lt),
            (LessEqual, ..) => ordered(Ordering::is_le),
            (Greater, ..) => ordered(Ordering::is_gt),
            (GreaterEqual, ..) => ordered(Ordering::is_ge),
            (StartsWith, Text(text), Text(part)) => text.starts_with(&**part).into(),
            (EndsWith, Text(text), Text(part)) => text.ends_with(&**part).into(),
            (Contains, Text(text), Text(part)) => text.contains(&**part).into(),
            (RegexMatch, Text(text), Text(pattern)) => self.matches_whole(pattern, text)?.into(),
            (StartsWith | EndsWith | Contains | RegexMatch, ..) => Null,
            _ => arithmetic(operator, left, right)?,
        })
    }

    fn matches_whole(&self, pattern: &str, text: &str) -> Result<bool> {
        let mut compiled = self.patterns.borrow_mut();
        if !compiled.contains_key(pattern) {
            self.spend(REGEX_STEPS)?;
            compiled.insert(pattern.to_owned(), crate::query::search::regex(&format!(r"\A(?:{pattern})\z"))?);
        }
        Ok(compiled[pattern].is_match(text))
    }
}

fn quantified(kind: QuantifiedPredicateKind, results: &[Option<bool>]) -> Option<bool> {
    let held = results.iter().filter(|result| **result == Some(true)).count();
    let if_all_known = |answer| (!results.contains(&None)).then_some(answer);
    match kind {
        QuantifiedPredicateKind::All if results.contains(&Some(false)) => Some(false),
        QuantifiedPredicateKind::All => if_all_known(true),
        QuantifiedPredicateKind::Single if held > 1 => Some(false),
        QuantifiedPredicateKind::Single => if_all_known(held == 1),
        _ if held > 0 => Some(kind == QuantifiedPredicateKind::Any),
        _ => if_all_known(kind != QuantifiedPredicateKind::Any),
    }
}

pub fn arithmetic<'g>(operator: BinaryOperator, left: Value<'g>, right: Value<'g>) -> Result<Value<'g>> {
    use BinaryOperator::*;
    let spelled = |value: &Value| if let Text(text) = value { text.to_string() } else { value.to_json().to_string() };
    Ok(match (operator, &left, &right) {
        (_, Null, _) | (_, _, Null) => Null,
        (Add | Concat, List(a), List(b)) => Value::list(a.iter().chain(b.iter()).cloned()),
        (Add, List(items), _) => Value::list(items.iter().cloned().chain([right.clone()])),
        (Add, _, List(items)) => Value::list([left.clone()].into_iter().chain(items.iter().cloned())),
        (Add | Concat, Text(_), Text(_) | Integer(_) | Value::Float(_))
        | (Add, Integer(_) | Value::Float(_), Text(_)) => (spelled(&left) + &spelled(&right)).into(),
        (Add | Subtract | Multiply | Divide | Remainder, Integer(a), Integer(b)) => {
            let result = match operator {
                Add => a.checked_add(*b),
                Subtract => a.checked_sub(*b),
                Multiply => a.checked_mul(*b),
                Divide => a.checked_div(*b),
                _ => a.checked_rem(*b),
            };
            result
                .ok_or_else(|| Error::new("a division by zero, or a whole number past 64 bits").hint("use toFloat()"))?
                .into()
        }
        _ => match (operator, left.number().zip(right.number())) {
            (Add, Some((a, b))) => a + b,
            (Subtract, Some((a, b))) => a - b,
            (Multiply, Some((a, b))) => a * b,
            (Divide, Some((a, b))) => a / b,
            (Remainder, Some((a, b))) => a % b,
            (Power, Some((a, b))) => a.powf(b),
            _ => return Err(wrong_kind("arithmetic", &[left, right])),
        }
        .into(),
    })
}
