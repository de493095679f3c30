//! Holds the values of a query, with Cypher's rules for comparing and sorting them.
//!
//! Invariant: there are two sets of rules. [`Value::equals`] and [`Value::compare`] serve the operators of a query, and
//! give `None` where Cypher gives null. `Ord` and `Eq` serve `ORDER BY`, `DISTINCT` and grouping, and are total.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::rc::Rc;

use serde_json::json;

use crate::base::redact::redact;
use crate::query::graph::{Link, Node};

/// The [weight](Value::weight) of a value that owns nothing.
const BASE_WEIGHT: usize = 4;

#[derive(Clone)]
pub enum Value<'g> {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(Cow<'g, str>),
    List(Rc<[Value<'g>]>),
    Node(Node<'g>),
    Link(Link<'g>),
}

impl<'g> Value<'g> {
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    /// Text from the code. Its secrets are hidden before a query sees them, since a query could take them apart.
    pub fn redacted(text: &'g str) -> Self {
        Self::Text(redact(text))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// What an error calls a value of this kind.
    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Node(_) => "a node",
            Self::Link(_) => "a relationship",
            Self::List(_) => "a list",
            Self::Text(_) => "a string",
            Self::Bool(_) => "a boolean",
            Self::Integer(_) | Self::Float(_) => "a number",
            Self::Null => "null",
        }
    }

    /// Where values of this kind come in a sort that mixes kinds.
    fn kind_rank(&self) -> u8 {
        match self {
            Self::Node(_) => 0,
            Self::Link(_) => 1,
            Self::List(_) => 2,
            Self::Text(_) => 3,
            Self::Bool(_) => 4,
            Self::Integer(_) | Self::Float(_) => 5,
            Self::Null => 6,
        }
    }

    /// What the value costs in a query's budget: about one unit for each 16 bytes that it takes or prints as.
    pub fn weight(&self) -> usize {
        match self {
            Self::Text(Cow::Owned(text)) => BASE_WEIGHT + text.len() / 16,
            Self::List(items) => BASE_WEIGHT + items.iter().map(Self::weight).sum::<usize>(),
            _ => BASE_WEIGHT,
        }
    }

    /// The operator `=`. Its result is not known if a null takes part, and NaN equals nothing.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Null, _) | (_, Self::Null) => None,
            (Self::List(a), Self::List(b)) if a.len() == b.len() => items_equal(a, b),
            _ => Some(self == other && !self.number().is_some_and(f64::is_nan)),
        }
    }

    /// The order for `<` and its kin, which know none between values of different kinds.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Text(_), Self::Text(_)) | (Self::Bool(_), Self::Bool(_)) | (Self::Integer(_), Self::Integer(_)) => {
                Some(self.cmp(other))
            }
            (Self::List(a), Self::List(b)) => compare_lists(a, b),
            _ => self.number()?.partial_cmp(&other.number()?),
        }
    }

    /// A node is written as its id.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Null => json!(null),
            Self::Bool(value) => json!(value),
            Self::Integer(value) => json!(value),
            Self::Float(value) => json!(value),
            Self::Text(value) => json!(value),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Node(node) => json!(node.id()),
            Self::Link(link) => json!({"from": link.from, "type": link.kind, "to": link.to}),
        }
    }
}

/// One pair that differs settles the answer, even if another pair holds a null.
fn items_equal<'g>(left: &[Value<'g>], right: &[Value<'g>]) -> Option<bool> {
    let mut answer = Some(true);
    for (a, b) in left.iter().zip(right) {
        match a.equals(b) {
            Some(false) => return Some(false),
            Some(true) => {}
            None => answer = None,
        }
    }
    answer
}

/// The first pair that is not equal decides. If there is none, the shorter list comes first.
fn compare_lists<'g>(left: &[Value<'g>], right: &[Value<'g>]) -> Option<Ordering> {
    for (a, b) in left.iter().zip(right) {
        let order = a.compare(b)?;
        if order.is_ne() {
            return Some(order);
        }
    }
    Some(left.len().cmp(&right.len()))
}

impl Ord for Value<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Integer(a), Self::Integer(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) => a.cmp(b),
            (Self::Node(a), Self::Node(b)) => a.id().cmp(b.id()),
            (Self::Link(a), Self::Link(b)) => a.identity().cmp(&b.identity()),
            (Self::Integer(a), Self::Float(b)) => {
                // Large integers can round to the same float, so a tie is settled in whole numbers.
                order_floats(*a as f64, *b).then_with(|| i128::from(*a).cmp(&(*b as i128)))
            }
            (Self::Float(_), Self::Integer(_)) => other.cmp(self).reverse(),
            (Self::Float(a), Self::Float(b)) => order_floats(*a, *b),
            _ => self.kind_rank().cmp(&other.kind_rank()),
        }
    }
}

/// NaN comes after every other number, and equals itself.
fn order_floats(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

impl PartialOrd for Value<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value<'_> {}

macro_rules! conversions {
    ($($type:ty => $make:expr,)*) => {$(
        impl<'g> From<$type> for Value<'g> {
            fn from(value: $type) -> Self {
                $make(value)
            }
        }
    )*};
}

conversions! {
    bool => Value::Bool,
    i64 => Value::Integer,
    u32 => |number| Value::Integer(i64::from(number)),
    usize => |number| Value::Integer(number as i64),
    f64 => Value::Float,
    &'g str => |text| Value::Text(Cow::Borrowed(text)),
    String => |text| Value::Text(Cow::Owned(text)),
}

impl<'g, T: Into<Value<'g>>> From<Option<T>> for Value<'g> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
