//! Works out the value of an expression in a row.
//!
//! Invariant: every value is paid for in the budget by its weight, so no expression grows without bound. A truth is an
//! `Option<bool>`, in which `None` is Cypher's null: not known.

use std::cmp::Ordering;
use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use open_cypher::ast::{BinaryOperator, QuantifiedPredicateKind, UnaryOperator};

use super::functions::wrong_kind;
use super::operators::{arithmetic, quantify};
use super::plan::{CaseArm, Expr, ItemTest, Step};
use super::run::Runner;
use crate::base::error::Result;
use crate::query::graph::Value::{self, Bool, Integer, Link, List, Node, Null, Text};
use crate::query::search;

/// Compiling a regular expression takes as long as this many steps.
const REGEX_STEPS: usize = 100_000;
/// Making a value costs one step for this much of its weight.
const WEIGHT_PER_STEP: usize = 4;

impl<'g> Runner<'g> {
    pub(super) fn evaluate(&self, expr: &Expr, row: &mut [Value<'g>]) -> Result<Value<'g>> {
        let value = self.evaluate_unpaid(expr, row)?;
        self.budget.spend(value.weight() / WEIGHT_PER_STEP)?;
        Ok(value)
    }

    pub(super) fn evaluate_all<'e>(
        &self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        row: &mut [Value<'g>],
    ) -> Result<Vec<Value<'g>>> {
        exprs.into_iter().map(|expr| self.evaluate(expr, row)).collect()
    }

    /// A condition that is null does not hold.
    pub(super) fn holds(&self, condition: &Expr, row: &mut [Value<'g>]) -> Result<bool> {
        Ok(self.truth(condition, row)? == Some(true))
    }

    fn truth(&self, condition: &Expr, row: &mut [Value<'g>]) -> Result<Option<bool>> {
        match self.evaluate(condition, row)? {
            Bool(holds) => Ok(Some(holds)),
            Null => Ok(None),
            other => Err(wrong_kind("a condition", &[other])),
        }
    }

    /// The items of the list that follows an `IN`, or `None` if it is null.
    fn list_items(&self, list: &Expr, row: &mut [Value<'g>]) -> Result<Option<Rc<[Value<'g>]>>> {
        match self.evaluate(list, row)? {
            List(items) => Ok(Some(items)),
            Null => Ok(None),
            other => Err(wrong_kind("IN", &[other])),
        }
    }

    fn evaluate_unpaid(&self, expr: &Expr, row: &mut [Value<'g>]) -> Result<Value<'g>> {
        match expr {
            Expr::Constant(value) => Ok(value.clone()),
            Expr::Slot(slot) => Ok(row[*slot].clone()),
            Expr::List(items) => Ok(List(self.evaluate_all(items, row)?.into())),
            Expr::Property(owner, name) => self.property(self.evaluate(owner, row)?, name),
            Expr::Unary(operator, operand) => self.unary(*operator, operand, row),
            Expr::Binary(left, operator, right) => self.binary(left, *operator, right, row),
            Expr::IsNull(operand) => Ok(Bool(self.evaluate(operand, row)?.is_null())),
            Expr::HasLabel(node, labels) => match self.evaluate(node, row)? {
                Node(node) => Ok(Bool(labels.contains(&node.label()))),
                Null => Ok(Null),
                other => Err(wrong_kind("a label", &[other])),
            },
            Expr::Call(function, arguments) => function.apply(self.graph, &self.evaluate_all(arguments, row)?),
            Expr::Case { arms, otherwise } => self.case(arms, otherwise, row),
            Expr::Comprehension { items, map } => self.comprehension(items, map, row),
            Expr::Quantified { kind, items } => self.quantified(*kind, items, row),
            Expr::Exists(steps) => self.has_match(steps, row).map(Bool),
            Expr::Count(steps) => self.count_matches(steps, row).map(Value::from),
        }
    }

    fn property(&self, owner: Value<'g>, name: &str) -> Result<Value<'g>> {
        match owner {
            Node(node) => self.graph.property(node, name),
            Link(link) if name == "confidence" => Ok(link.confidence.into()),
            Link(link) if name == "line" => Ok(self.graph.line_of(&link)?.into()),
            Link(_) | Null => Ok(Null),
            other => Err(wrong_kind(&format!("the property {name}"), &[other])),
        }
    }

    fn case(&self, arms: &[CaseArm], otherwise: &Expr, row: &mut [Value<'g>]) -> Result<Value<'g>> {
        for arm in arms {
            if self.holds(&arm.when, row)? {
                return self.evaluate(&arm.then, row);
            }
        }
        self.evaluate(otherwise, row)
    }

    fn comprehension(&self, items: &ItemTest, map: &Expr, row: &mut [Value<'g>]) -> Result<Value<'g>> {
        let Some(list) = self.list_items(&items.list, row)? else { return Ok(Null) };
        let mut mapped = Vec::new();
        for item in list.iter() {
            row[items.item] = item.clone();
            if self.holds(&items.test, row)? {
                let value = self.evaluate(map, row)?;
                self.budget.hold([&value])?;
                mapped.push(value);
            }
        }
        Ok(Value::list(mapped))
    }

    fn quantified(&self, kind: QuantifiedPredicateKind, items: &ItemTest, row: &mut [Value<'g>]) -> Result<Value<'g>> {
        let Some(list) = self.list_items(&items.list, row)? else { return Ok(Null) };
        let mut truths = Vec::new();
        for item in list.iter() {
            row[items.item] = item.clone();
            truths.push(self.truth(&items.test, row)?);
        }
        Ok(quantify(kind, &truths).into())
    }

    fn has_match(&self, steps: &[Step], row: &mut [Value<'g>]) -> Result<bool> {
        let flow = self.run_steps(steps, row, &mut |_| Ok(Break(())))?;
        Ok(flow.is_break())
    }

    fn count_matches(&self, steps: &[Step], row: &mut [Value<'g>]) -> Result<usize> {
        let mut count = 0;
        _ = self.run_steps(steps, row, &mut |_| {
            count += 1;
            Ok(Continue(()))
        })?;
        Ok(count)
    }

    fn unary(&self, operator: UnaryOperator, operand: &Expr, row: &mut [Value<'g>]) -> Result<Value<'g>> {
        if operator == UnaryOperator::Not {
            return Ok(self.truth(operand, row)?.map(|holds| !holds).into());
        }
        let sign = if operator == UnaryOperator::Minus { -1 } else { 1 };
        arithmetic(BinaryOperator::Multiply, Integer(sign), self.evaluate(operand, row)?)
    }

    fn binary(&self, left: &Expr, operator: BinaryOperator, right: &Expr, row: &mut [Value<'g>]) -> Result<Value<'g>> {
        let truth = match operator {
            BinaryOperator::And => self.short_circuit(left, right, false, row)?,
            BinaryOperator::Or => self.short_circuit(left, right, true, row)?,
            BinaryOperator::Xor => self.exclusive_or(left, right, row)?,
            BinaryOperator::In => self.is_in(left, right, row)?,
            _ => {
                let left = self.evaluate(left, row)?;
                let right = self.evaluate(right, row)?;
                return self.apply_operator(left, operator, right);
            }
        };
        Ok(truth.into())
    }

    /// `AND`, which one false side decides, or `OR`, which one true side decides. The other side may then be null.
    fn short_circuit(&self, left: &Expr, right: &Expr, deciding: bool, row: &mut [Value<'g>]) -> Result<Option<bool>> {
        let left = self.truth(left, row)?;
        if left == Some(deciding) {
            return Ok(left);
        }
        let right = self.truth(right, row)?;
        if right == Some(deciding) {
            return Ok(right);
        }
        if left.is_none() || right.is_none() {
            return Ok(None);
        }
        Ok(Some(!deciding))
    }

    fn exclusive_or(&self, left: &Expr, right: &Expr, row: &mut [Value<'g>]) -> Result<Option<bool>> {
        let left = self.truth(left, row)?;
        let right = self.truth(right, row)?;
        match (left, right) {
            (Some(left), Some(right)) => Ok(Some(left != right)),
            _ => Ok(None),
        }
    }

    fn is_in(&self, wanted: &Expr, list: &Expr, row: &mut [Value<'g>]) -> Result<Option<bool>> {
        let wanted = self.evaluate(wanted, row)?;
        let Some(items) = self.list_items(list, row)? else { return Ok(None) };
        let truths: Vec<Option<bool>> = items.iter().map(|item| wanted.equals(item)).collect();
        Ok(quantify(QuantifiedPredicateKind::Any, &truths))
    }

    /// Applies a comparison, a test of text, or arithmetic.
    fn apply_operator(&self, left: Value<'g>, operator: BinaryOperator, right: Value<'g>) -> Result<Value<'g>> {
        use BinaryOperator::*;
        let truth = match (operator, &left, &right) {
            (Equal, ..) => left.equals(&right),
            (NotEqual, ..) => left.equals(&right).map(|is_equal| !is_equal),
            (Less, ..) => left.compare(&right).map(Ordering::is_lt),
            (LessEqual, ..) => left.compare(&right).map(Ordering::is_le),
            (Greater, ..) => left.compare(&right).map(Ordering::is_gt),
            (GreaterEqual, ..) => left.compare(&right).map(Ordering::is_ge),
            (StartsWith, Text(text), Text(part)) => Some(text.starts_with(&**part)),
            (EndsWith, Text(text), Text(part)) => Some(text.ends_with(&**part)),
            (Contains, Text(text), Text(part)) => Some(text.contains(&**part)),
            (RegexMatch, Text(text), Text(pattern)) => Some(self.matches_whole(pattern, text)?),
            (StartsWith | EndsWith | Contains | RegexMatch, ..) => None,
            _ => return arithmetic(operator, left, right),
        };
        Ok(truth.into())
    }

    fn matches_whole(&self, pattern: &str, text: &str) -> Result<bool> {
        let mut regexes = self.regexes.borrow_mut();
        if !regexes.contains_key(pattern) {
            self.budget.spend(REGEX_STEPS)?;
            regexes.insert(pattern.to_owned(), search::regex(&format!(r"\A(?:{pattern})\z"))?);
        }
        Ok(regexes[pattern].is_match(text))
    }
}
