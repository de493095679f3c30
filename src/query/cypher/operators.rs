//! Applies the operators that need only values: arithmetic, concatenation and the quantifiers of lists.
//!
//! Invariant: whole numbers never wrap around. A result that does not fit is an error.

use std::iter::once;

use open_cypher::ast::BinaryOperator::{self, Add, Concat, Divide, Multiply, Power, Remainder, Subtract};
use open_cypher::ast::QuantifiedPredicateKind;

use super::functions::wrong_kind;
use crate::base::error::{Error, Result};
use crate::query::graph::Value::{self, Float, Integer, List, Null, Text};

/// The answer of `all`, `any`, `none` or `single`. It is null if an item whose truth is null could change it.
pub fn quantify(kind: QuantifiedPredicateKind, truths: &[Option<bool>]) -> Option<bool> {
    let true_count = truths.iter().filter(|truth| **truth == Some(true)).count();
    match kind {
        QuantifiedPredicateKind::All if truths.contains(&Some(false)) => Some(false),
        QuantifiedPredicateKind::Any if true_count > 0 => Some(true),
        QuantifiedPredicateKind::None if true_count > 0 => Some(false),
        QuantifiedPredicateKind::Single if true_count > 1 => Some(false),
        _ if truths.contains(&None) => None,
        QuantifiedPredicateKind::Any => Some(false),
        QuantifiedPredicateKind::Single => Some(true_count == 1),
        _ => Some(true),
    }
}

/// Calculates with numbers, and joins lists or texts.
pub fn arithmetic<'g>(operator: BinaryOperator, left: Value<'g>, right: Value<'g>) -> Result<Value<'g>> {
    match (operator, &left, &right) {
        (_, Null, _) | (_, _, Null) => Ok(Null),
        (Add | Concat, List(a), List(b)) => Ok(Value::list(a.iter().chain(b.iter()).cloned())),
        (Add, List(items), last) => Ok(Value::list(items.iter().chain(once(last)).cloned())),
        (Add, first, List(items)) => Ok(Value::list(once(first).chain(items.iter()).cloned())),
        (Add | Concat, Text(_), Text(_) | Integer(_) | Float(_)) | (Add, Integer(_) | Float(_), Text(_)) => {
            Ok((as_text(&left) + &as_text(&right)).into())
        }
        (Add | Subtract | Multiply | Divide | Remainder, Integer(a), Integer(b)) => {
            integer_arithmetic(operator, *a, *b).map(Integer)
        }
        _ => match float_arithmetic(operator, &left, &right) {
            Some(result) => Ok(Float(result)),
            None => Err(wrong_kind("arithmetic", &[left, right])),
        },
    }
}

fn integer_arithmetic(operator: BinaryOperator, a: i64, b: i64) -> Result<i64> {
    let result = match operator {
        Add => a.checked_add(b),
        Subtract => a.checked_sub(b),
        Multiply => a.checked_mul(b),
        Divide => a.checked_div(b),
        _ => a.checked_rem(b),
    };
    result.ok_or_else(|| Error::usage("a division by zero, or a whole number past 64 bits").hint("use toFloat()"))
}

/// It gives `None` if a side is no number, or if the operator takes no numbers.
fn float_arithmetic(operator: BinaryOperator, left: &Value, right: &Value) -> Option<f64> {
    let a = left.number()?;
    let b = right.number()?;
    match operator {
        Add => Some(a + b),
        Subtract => Some(a - b),
        Multiply => Some(a * b),
        Divide => Some(a / b),
        Remainder => Some(a % b),
        Power => Some(a.powf(b)),
        _ => None,
    }
}

fn as_text(value: &Value) -> String {
    match value {
        Text(text) => text.to_string(),
        number => number.to_json().to_string(),
    }
}
