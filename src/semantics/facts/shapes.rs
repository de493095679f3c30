//! The demands that code is complete: that it gives every field, covers every variant, implements every member and
//! handles every exception.
//!
//! Invariant: a reader that is not sure what some code gives or covers describes it as giving or covering more.

use super::{ExprId, WrittenId};

#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    /// These names are all the required fields of a class or variant, as in `Point { x, y }`.
    Gives { class: ExprId, names: Vec<String> },
    /// These names are all the required keys, if the value is a dictionary whose keys are fields.
    HasKeys { dictionary: ExprId, names: Vec<String> },
    /// There is one value for each field of a class or variant, as in Go's `Point{1, 2}`.
    Lists { class: ExprId, count: usize },
    /// If this [`Expr::Call`](super::Expr::Call) is of a class, it can make an instance with these arguments.
    Makes { call: ExprId },
    /// A literal has the members that a structural type asks for.
    Literal { literal: Literal, wanted: WrittenId },
    /// An instance of a class has the members that a structural type asks for.
    Instance { class: ExprId, wanted: WrittenId },
    /// A value of a structural type has the member that a pattern takes from it.
    Takes { from: WrittenId, key: String },
    /// The patterns of a match leave no value out. It is not certain where the compiler only warns.
    Covers { subject: ExprId, arms: Vec<Pattern>, is_certain: bool },
    /// Tests against `cases` leave nothing of a union. With a `sink`, that matters only if the sink takes nothing.
    Exhausts { subject: WrittenId, cases: Vec<WrittenId>, sink: Option<WrittenId>, is_certain: bool },
    /// The type that makes the demand has every member that its bases require.
    Implements(Conformance),
    /// No base of the type that makes the demand is final.
    Extends,
    /// The member that makes the demand fits those that it overrides.
    Overrides(Conformance),
    /// A lambda with this many parameters can implement the interface.
    Lambda { wanted: ExprId, params: usize },
    /// Each checked exception of the call is of a class in `handled`. It is not certain if more may be handled.
    Handles { call: ExprId, handled: Vec<ExprId>, is_certain: bool },
    /// One of the calls can throw the class that is caught.
    Catches { caught: ExprId, calls: Vec<ExprId> },
    /// The call, which is not marked as one that can fail, cannot.
    CannotFail { call: ExprId },
}

/// How a method must resemble the one that it implements.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Conformance {
    /// A method with other parameters is another method, as in Java.
    Overload,
    /// The signatures are the same, and a block implements one trait by itself, as in Rust.
    Exact,
    /// It can be called with every argument that the other takes, as in Python.
    Substitute,
    /// It may also leave out parameters at the end, as in TypeScript.
    Prefix,
}

/// An object literal, or the attributes of a tag.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Literal {
    pub entries: Vec<Entry>,
    /// Whether it may have more members than its entries, as it does with a spread.
    pub is_open: bool,
    pub is_tag: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// The key, as a type with one value.
    pub key: WrittenId,
    /// The type of the value, which can tell the members of a union apart.
    pub value: WrittenId,
    /// How many arguments the value needs, if it is a function that is written in place.
    pub needed_arguments: usize,
    pub line: u32,
    /// Whether it is an error if the wanted type lacks the key.
    pub must_be_known: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Pattern {
    Any,
    Either(Vec<Pattern>),
    /// A variant, class or tuple, which `head` may fail to name. Each part has the name or position of its field.
    Case {
        name: String,
        head: ExprId,
        parts: Vec<(String, Pattern)>,
    },
}

impl Pattern {
    /// A pattern that takes every value of a variant or class.
    pub fn whole(name: &str, head: ExprId) -> Self {
        Self::Case { name: name.to_owned(), head, parts: Vec::new() }
    }

    /// A pattern whose parts go by their positions.
    pub fn positional(name: &str, head: ExprId, parts: Vec<Self>) -> Self {
        let parts = parts.into_iter().enumerate().map(|(position, part)| (position.to_string(), part)).collect();
        Self::Case { name: name.to_owned(), head, parts }
    }

    fn map_operands(&mut self, map: &mut impl FnMut(ExprId) -> ExprId) {
        match self {
            Self::Any => {}
            Self::Either(options) => options.iter_mut().for_each(|option| option.map_operands(map)),
            Self::Case { head, parts, .. } => {
                *head = map(*head);
                parts.iter_mut().for_each(|(_, part)| part.map_operands(map));
            }
        }
    }
}

impl Shape {
    /// Replaces each expression by what `map` gives for it.
    pub fn map_operands(&mut self, mut map: impl FnMut(ExprId) -> ExprId) {
        match self {
            Self::Gives { class: only, .. }
            | Self::HasKeys { dictionary: only, .. }
            | Self::Lists { class: only, .. }
            | Self::Instance { class: only, .. }
            | Self::Makes { call: only }
            | Self::Lambda { wanted: only, .. }
            | Self::CannotFail { call: only } => *only = map(*only),
            Self::Handles { call: first, handled: rest, .. } | Self::Catches { caught: first, calls: rest } => {
                *first = map(*first);
                rest.iter_mut().for_each(|operand| *operand = map(*operand));
            }
            Self::Covers { subject, arms, .. } => {
                *subject = map(*subject);
                arms.iter_mut().for_each(|arm| arm.map_operands(&mut map));
            }
            Self::Literal { .. }
            | Self::Takes { .. }
            | Self::Exhausts { .. }
            | Self::Implements(_)
            | Self::Extends
            | Self::Overrides(_) => {}
        }
    }
}
