//! The functions of values.

use std::ops::RangeInclusive;

use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::base::error::{Error, Result};
use crate::query::graph::Graph;
use crate::query::graph::Value::{self, Bool, Float, Integer, Link, List, Node, Text};

const MAX_TEXT_BYTES: usize = 1 << 20;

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
    #[strum(serialize = "[i]")]
    Item,
    #[strum(serialize = "[i..j]")]
    Slice,
}

pub fn wrong_kind(what: &str, values: &[Value]) -> Error {
    let kinds: Vec<&str> = values.iter().map(|value| value.kind().1).collect();
    Error::new(format!("{what} cannot take {}", kinds.join(" and ")))
        .hint("convert with toString(), toInteger() or size()")
}

/// A negative one counts from the end.
fn position(index: i64, length: usize) -> i64 {
    if index < 0 { index.saturating_add(length as i64) } else { index }
}

impl Function {
    pub fn names() -> Vec<&'static str> {
        Self::VARIANTS.iter().copied().filter(|name| !name.starts_with('[')).collect()
    }

    pub fn arguments(self) -> RangeInclusive<usize> {
        match self {
            Self::Coalesce => 1..=usize::MAX,
            Self::Left | Self::Right | Self::Split | Self::Item => 2..=2,
            Self::Substring => 2..=3,
            Self::Replace | Self::Slice => 3..=3,
            _ => 1..=1,
        }
    }

    pub fn apply<'g>(self, graph: &'g Graph<'g>, arguments: &[Value<'g>]) -> Result<Value<'g>> {
        let letters = |text: &str, skip: i64, take: i64| {
            text.chars().skip(skip as usize).take(take as usize).collect::<String>().into()
        };
        Ok(match (self, arguments) {
            (Self::Coalesce, _) => arguments.iter().find(|value| !value.is_null()).cloned().into(),
            _ if arguments.iter().any(Value::is_null) => Value::Null,
            (Self::Id, [Node(node)]) => node.id().as_str().into(),
            (Self::Labels, [Node(node)]) => Value::list([<&str>::from(node.label()).into()]),
            (Self::Type, [Link(link)]) => <&str>::from(link.kind).into(),
            (Self::StartNode, [Link(link)]) => graph.node(link.from)?.map(Node).into(),
            (Self::EndNode, [Link(link)]) => graph.node(link.to)?.map(Node).into(),
            (Self::Size, [List(items)]) => items.len().into(),
            (Self::Size, [Text(text)]) => text.chars().count().into(),
            (Self::Head, [List(items)]) => items.first().cloned().into(),
            (Self::Last, [List(items)]) => items.last().cloned().into(),
            (Self::Reverse, [List(items)]) => Value::list(items.iter().rev().cloned()),
            (Self::Reverse, [Text(text)]) => text.chars().rev().collect::<String>().into(),
            (Self::Item, [List(items), Integer(at)]) => {
                usize::try_from(position(*at, items.len())).ok().and_then(|at| items.get(at).cloned()).into()
            }
            (Self::Slice, [List(items), Integer(start), Integer(end)]) => {
                let [start, end] = [start, end].map(|at| position(*at, items.len()).max(0) as usize);
                Value::list(items.iter().take(end).skip(start).cloned())
            }
            (Self::ToLower, [Text(text)]) => text.to_lowercase().into(),
            (Self::ToUpper, [Text(text)]) => text.to_uppercase().into(),
            (Self::Trim, [Text(text)]) => text.trim().to_owned().into(),
            (Self::Ltrim, [Text(text)]) => text.trim_start().to_owned().into(),
            (Self::Rtrim, [Text(text)]) => text.trim_end().to_owned().into(),
            (Self::Left, [Text(text), Integer(count @ 0..)]) => letters(text, 0, *count),
            (Self::Right, [Text(text), Integer(count @ 0..)]) => {
                letters(text, (text.chars().count() as i64 - count).max(0), *count)
            }
            (Self::Substring, [Text(text), Integer(start @ 0..)]) => letters(text, *start, i64::MAX),
            (Self::Substring, [Text(text), Integer(start @ 0..), Integer(count @ 0..)]) => {
                letters(text, *start, *count)
            }
            (Self::Replace, [Text(text), Text(old), Text(new)]) => {
                match text.matches(&**old).count().saturating_mul(new.len()) {
                    ..=MAX_TEXT_BYTES => text.replace(&**old, new).into(),
                    _ => {
                        return Err(Error::new(format!("replace() would add over {MAX_TEXT_BYTES} bytes"))
                            .hint("work on shorter strings"));
                    }
                }
            }
            (Self::Split, [Text(text), Text(mark)]) if mark.is_empty() => {
                Value::list(text.chars().map(|c| c.to_string().into()))
            }
            (Self::Split, [Text(text), Text(mark)]) => {
                Value::list(text.split(&**mark).map(|part| part.to_owned().into()))
            }
            (Self::ToString, [same @ Text(_)])
            | (Self::ToInteger, [same @ Integer(_)])
            | (Self::ToBoolean, [same @ Bool(_)]) => same.clone(),
            (Self::ToString, [Float(number)]) => format!("{number:?}").into(),
            (Self::ToString, [plain @ (Integer(_) | Bool(_))]) => plain.to_json().to_string().into(),
            (Self::ToInteger, [Bool(value)]) => i64::from(*value).into(),
            (Self::ToInteger, [Float(number)]) => (*number as i64).into(),
            (Self::ToInteger, [Text(text)]) => {
                text.parse().ok().or_else(|| Some(text.parse::<f64>().ok()? as i64)).into()
            }
            (Self::ToFloat, [Text(text)]) => text.parse::<f64>().ok().into(),
            (Self::ToFloat, [number @ (Integer(_) | Float(_))]) => number.number().into(),
            (Self::ToBoolean, [Text(text)]) => text.to_lowercase().parse::<bool>().ok().into(),
            (Self::Abs, [Integer(number)]) => number.saturating_abs().into(),
            (Self::Abs, [Float(number)]) => number.abs().into(),
            (Self::Round, [number @ (Integer(_) | Float(_))]) => {
                number.number().map(|number| (number + 0.5).floor()).into()
            }
            _ => return Err(wrong_kind(self.into(), arguments)),
        })
    }
}
