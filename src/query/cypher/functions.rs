//! Lists the functions that a query can call, and applies them to values.
//!
//! Invariant: a null argument gives a null result, except in `coalesce`. An argument of the wrong kind is an error.

use std::ops::RangeInclusive;

use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::base::error::{Error, Result};
use crate::query::graph::Graph;
use crate::query::graph::Value::{self, Bool, Float, Integer, Link, List, Node, Text};

/// `replace()` can multiply the length of a text, so it may put in only this many bytes.
const MAX_REPLACED_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "camelCase", ascii_case_insensitive)]
pub enum Function {
    Id,
    Labels,
    Type,
    StartNode,
    EndNode,
    #[strum(serialize = "length", to_string = "size")]
    Size,
    Head,
    Last,
    Reverse,
    Coalesce,
    ToLower,
    ToUpper,
    Trim,
    Ltrim,
    Rtrim,
    Left,
    Right,
    Substring,
    Replace,
    Split,
    ToString,
    ToInteger,
    ToFloat,
    ToBoolean,
    Abs,
    Round,
    /// This and `Slice` are written with brackets. Their names serve only in errors.
    #[strum(serialize = "[i]")]
    Item,
    #[strum(serialize = "[i..j]")]
    Slice,
}

/// The error for values that `taker`, such as a function or an operator, cannot work with.
pub fn wrong_kind(taker: &str, values: &[Value]) -> Error {
    let kinds: Vec<&str> = values.iter().map(Value::kind_name).collect();
    Error::usage(format!("{taker} cannot take {}", kinds.join(" and ")))
        .hint("convert with toString(), toInteger() or size()")
}

impl Function {
    /// The names by which a query can call a function.
    pub fn names() -> Vec<&'static str> {
        Self::VARIANTS.iter().copied().filter(|name| !name.starts_with('[')).collect()
    }

    /// How many arguments it takes.
    pub fn arity(self) -> RangeInclusive<usize> {
        match self {
            Self::Coalesce => 1..=usize::MAX,
            Self::Left | Self::Right | Self::Split | Self::Item => 2..=2,
            Self::Substring => 2..=3,
            Self::Replace | Self::Slice => 3..=3,
            _ => 1..=1,
        }
    }

    pub fn apply<'g>(self, graph: &'g Graph<'g>, arguments: &[Value<'g>]) -> Result<Value<'g>> {
        if self == Self::Coalesce {
            return Ok(arguments.iter().find(|value| !value.is_null()).cloned().into());
        }
        if arguments.iter().any(Value::is_null) {
            return Ok(Value::Null);
        }
        Ok(match (self, arguments) {
            (Self::Id, [Node(node)]) => node.id().as_str().into(),
            (Self::Labels, [Node(node)]) => Value::list([<&str>::from(node.label()).into()]),
            (Self::Type, [Link(link)]) => <&str>::from(link.kind).into(),
            (Self::StartNode, [Link(link)]) => graph.node(link.from)?.map(Node).into(),
            (Self::EndNode, [Link(link)]) => graph.node(link.to)?.map(Node).into(),

            (Self::Size, [List(items)]) => items.len().into(),
            (Self::Head, [List(items)]) => items.first().cloned().into(),
            (Self::Last, [List(items)]) => items.last().cloned().into(),
            (Self::Reverse, [List(items)]) => Value::list(items.iter().rev().cloned()),
            (Self::Item, [List(items), Integer(index)]) => item(items, *index),
            (Self::Slice, [List(items), Integer(start), Integer(end)]) => slice(items, *start, *end),

            (Self::Size, [Text(text)]) => text.chars().count().into(),
            (Self::Reverse, [Text(text)]) => text.chars().rev().collect::<String>().into(),
            (Self::ToLower, [Text(text)]) => text.to_lowercase().into(),
            (Self::ToUpper, [Text(text)]) => text.to_uppercase().into(),
            (Self::Trim, [Text(text)]) => text.trim().to_owned().into(),
            (Self::Ltrim, [Text(text)]) => text.trim_start().to_owned().into(),
            (Self::Rtrim, [Text(text)]) => text.trim_end().to_owned().into(),
            (Self::Left, [Text(text), Integer(count @ 0..)]) => substring(text, 0, *count).into(),
            (Self::Right, [Text(text), Integer(count @ 0..)]) => last_chars(text, *count).into(),
            (Self::Substring, [Text(text), Integer(start @ 0..)]) => substring(text, *start, i64::MAX).into(),
            (Self::Substring, [Text(text), Integer(start @ 0..), Integer(count @ 0..)]) => {
                substring(text, *start, *count).into()
            }
            (Self::Replace, [Text(text), Text(old), Text(new)]) => replace(text, old, new)?.into(),
            (Self::Split, [Text(text), Text(separator)]) => split(text, separator),

            (Self::ToString, [same @ Text(_)])
            | (Self::ToInteger, [same @ Integer(_)])
            | (Self::ToBoolean, [same @ Bool(_)]) => same.clone(),
            (Self::ToString, [Float(number)]) => format!("{number:?}").into(),
            (Self::ToString, [plain @ (Integer(_) | Bool(_))]) => plain.to_json().to_string().into(),
            (Self::ToInteger, [Bool(value)]) => i64::from(*value).into(),
            (Self::ToInteger, [Float(number)]) => (*number as i64).into(),
            (Self::ToInteger, [Text(text)]) => parse_integer(text).into(),
            (Self::ToFloat, [Text(text)]) => text.parse::<f64>().ok().into(),
            (Self::ToFloat, [number @ (Integer(_) | Float(_))]) => number.number().into(),
            (Self::ToBoolean, [Text(text)]) => text.to_lowercase().parse::<bool>().ok().into(),

            (Self::Abs, [Integer(number)]) => number.saturating_abs().into(),
            (Self::Abs, [Float(number)]) => number.abs().into(),
            (Self::Round, [Integer(number)]) => round_half_up(*number as f64).into(),
            (Self::Round, [Float(number)]) => round_half_up(*number).into(),

            _ => return Err(wrong_kind(self.into(), arguments)),
        })
    }
}

/// A negative index counts from the end. The position is still negative if that leads past the start.
fn position(index: i64, length: usize) -> i64 {
    if index < 0 { index.saturating_add(length as i64) } else { index }
}

fn item<'g>(items: &[Value<'g>], index: i64) -> Value<'g> {
    let Ok(position) = usize::try_from(position(index, items.len())) else { return Value::Null };
    items.get(position).cloned().into()
}

fn slice<'g>(items: &[Value<'g>], start: i64, end: i64) -> Value<'g> {
    let start = position(start, items.len()).max(0) as usize;
    let end = position(end, items.len()).max(0) as usize;
    Value::list(items.iter().take(end).skip(start).cloned())
}

/// `start` and `count` are in characters, and are not negative.
fn substring(text: &str, start: i64, count: i64) -> String {
    text.chars().skip(start as usize).take(count as usize).collect()
}

fn last_chars(text: &str, count: i64) -> String {
    let start = (text.chars().count() as i64 - count).max(0);
    substring(text, start, count)
}

fn replace(text: &str, old: &str, new: &str) -> Result<String> {
    let added_bytes = text.matches(old).count().saturating_mul(new.len());
    if added_bytes > MAX_REPLACED_BYTES {
        return Err(Error::usage(format!("replace() would add over {MAX_REPLACED_BYTES} bytes"))
            .hint("work on shorter strings"));
    }
    Ok(text.replace(old, new))
}

fn split<'g>(text: &str, separator: &str) -> Value<'g> {
    if separator.is_empty() {
        return Value::list(text.chars().map(|character| character.to_string().into()));
    }
    Value::list(text.split(separator).map(|part| part.to_owned().into()))
}

/// A number with a fraction is cut to its whole part.
fn parse_integer(text: &str) -> Option<i64> {
    if let Ok(integer) = text.parse() {
        return Some(integer);
    }
    let number: f64 = text.parse().ok()?;
    Some(number as i64)
}

/// Cypher rounds -2.5 to -2, where `f64::round` gives -3.
fn round_half_up(number: f64) -> f64 {
    (number + 0.5).floor()
}
