//! The values of a query, with Cypher's rules for comparing and sorting them.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::rc::Rc;

use serde_json::json;

use crate::base::redact::redact;
use crate::query::graph::{Link, Node};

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

    /// Secrets are hidden before a query sees them, since it could take them apart.
    pub fn shown(text: &'g str) -> Self {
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

    /// Its place in a sort, and its name in an error.
    pub fn kind(&self) -> (u8, &'static str) {
        match self {
            Self::Node(_) => (0, "a node"),
            Self::Link(_) => (1, "a relationship"),
            Self::List(_) => (2, "a list"),
            Self::Text(_) => (3, "a string"),
            Self::Bool(_) => (4, "a boolean"),
            Self::Integer(_) | Self::Float(_) => (5, "a number"),
            Self::Null => (6, "null"),
        }
    }

    /// In steps of the budget: about one for each 16 bytes that it takes or prints as.
    pub fn weight(&self) -> usize {
        match self {
            Self::Text(Cow::Owned(text)) => 4 + text.len() / 16,
            Self::List(items) => 4 + items.iter().map(Self::weight).sum::<usize>(),
            _ => 4,
        }
    }

    /// `None` is Cypher's null: not known.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Null, _) | (_, Self::Null) => None,
            (Self::List(a), Self::List(b)) if a.len() == b.len() => {
                let pairs: Vec<_> = a.iter().zip(b.iter()).map(|(a, b)| a.equals(b)).collect();
                if pairs.contains(&Some(false)) {
                    Some(false)
                } else {
                    pairs.into_iter().all(|same| same.is_some()).then_some(true)
                }
            }
            _ => Some(self == other && !self.number().is_some_and(f64::is_nan)),
        }
    }

    /// For `<` and its kin, which know no order between kinds.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Text(_), Self::Text(_)) | (Self::Bool(_), Self::Bool(_)) | (Self::Integer(_), Self::Integer(_)) => {
                Some(self.cmp(other))
            }
            (Self::List(a), Self::List(b)) => {
                let mut pairs = a.iter().zip(b.iter()).map(|(a, b)| a.compare(b));
                pairs.find(|order| *order != Some(Ordering::Equal)).unwrap_or(Some(a.len().cmp(&b.len())))
            }
            _ => self.number()?.partial_cmp(&other.number()?),
        }
    }

    /// A node is its id.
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

/// The order of `ORDER BY`, and the equality of `DISTINCT` and grouping.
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
                by_size(*a as f64, *b).then_with(|| i128::from(*a).cmp(&(*b as i128)))
            }
            (Self::Float(_), Self::Integer(_)) => other.cmp(self).reverse(),
            (Self::Float(a), Self::Float(b)) => by_size(*a, *b),
            _ => self.kind().cmp(&other.kind()),
        }
    }
}

fn by_size(a: f64, b: f64) -> Ordering {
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
