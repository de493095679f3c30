//! Reads a type or a bound into a tree, and writes it out again for a report.
//!
//! Invariant: `'static` is the only lifetime that is kept, and what is not understood is [`Head::Unknown`], which no
//! rule takes as proof of a change.

use std::fmt;

use super::ItemId;
use crate::semantics::extract::{Node, children};

/// A type that is nested more deeply is not understood.
pub const MAX_DEPTH: usize = 32;

#[derive(Clone, PartialEq)]
pub struct Type {
    pub head: Head,
    pub args: Vec<Type>,
}

#[derive(Clone, PartialEq)]
pub enum Head {
    /// A path as it is written. Once names are resolved, it leads outside the crate, or is a name of unknown origin.
    Path(Vec<String>),
    /// An item of the crate, and its name.
    Local(ItemId, String),
    /// A generic parameter, or `Self` in a trait.
    Param(String),
    Reference {
        is_mut: bool,
        is_static: bool,
    },
    Pointer {
        is_mut: bool,
    },
    Tuple,
    Slice,
    /// Its arguments are the element and the length.
    Array,
    /// A function pointer, with its modifiers. The last argument is the result.
    Function(String),
    Dyn,
    Impl,
    Never,
    /// An associated type of the argument: `T::Item`.
    Projection(String),
    /// A value for an associated type: `Item = T`.
    Binding(String),
    /// The bound `'static`.
    Static,
    /// The bound `?Sized`.
    MaybeSized,
    Number(i128),
    Unknown,
}

impl Type {
    pub const UNKNOWN: Self = Self::bare(Head::Unknown);
    pub const UNIT: Self = Self::bare(Head::Tuple);

    pub const fn bare(head: Head) -> Self {
        Self { head, args: Vec::new() }
    }

    pub fn around(head: Head, inner: Self) -> Self {
        Self { head, args: vec![inner] }
    }

    /// The type of a path such as `std::io::Error`.
    pub fn named(path: &str) -> Self {
        Self::bare(Head::Path(path.split("::").map(str::to_owned).collect()))
    }

    pub fn param(name: &str) -> Self {
        Self::bare(Head::Param(name.to_owned()))
    }

    pub fn read(node: Option<Node>) -> Self {
        read(node, 0)
    }

    /// Reads `A + B + 'static`.
    pub fn read_bounds(node: Option<Node>) -> Vec<Self> {
        bounds(node, 0)
    }

    pub fn is_self(&self) -> bool {
        matches!(&self.head, Head::Param(name) if name == "Self")
    }

    pub fn local(&self) -> Option<ItemId> {
        if let Head::Local(id, _) = self.head { Some(id) } else { None }
    }

    /// The last name of its path. It is empty for a type of another form.
    pub fn name(&self) -> &str {
        match &self.head {
            Head::Path(path) => path.last().map_or("", String::as_str),
            Head::Local(_, name) => name,
            _ => "",
        }
    }

    /// Its name if it is from the standard library or the prelude, and otherwise nothing.
    pub fn standard_name(&self) -> &str {
        match &self.head {
            Head::Path(path) if path.len() == 1 || path.first().is_some_and(|first| first == "std") => self.name(),
            _ => "",
        }
    }

    /// Whether it is from a dependency, whose declarations are not at hand.
    pub fn is_foreign(&self) -> bool {
        matches!(self.head, Head::Path(_)) && self.standard_name().is_empty()
    }

    /// Whether the test holds for it, or for any type inside it.
    pub fn contains(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.contains(test))
    }

    /// The arguments that are not bindings.
    pub fn positional(&self) -> impl Iterator<Item = &Self> {
        self.args.iter().filter(|arg| !matches!(arg.head, Head::Binding(_)))
    }

    /// Puts in the value that `value_of` has for each parameter.
    pub fn substituted(&self, value_of: &dyn Fn(&str) -> Option<Self>) -> Self {
        if let Head::Param(name) = &self.head
            && let Some(value) = value_of(name)
        {
            return value;
        }
        Self { head: self.head.clone(), args: self.args.iter().map(|arg| arg.substituted(value_of)).collect() }
    }

    pub(super) fn size(&self) -> usize {
        1 + self.args.iter().map(Self::size).sum::<usize>()
    }
}

fn read(node: Option<Node>, depth: usize) -> Type {
    let Some(node) = node else { return Type::UNKNOWN };
    if depth > MAX_DEPTH {
        return Type::UNKNOWN;
    }
    let part = |field| read(node.field(field), depth + 1);
    let is_mut = node.child("mutable_specifier").is_some();
    match node.kind() {
        "type_identifier" | "primitive_type" | "identifier" | "crate" | "self" | "super" => {
            Type::named(node.text().trim_start_matches("r#"))
        }
        "scoped_type_identifier" | "scoped_identifier" if node.field("path").is_none() => part("name"),
        "scoped_type_identifier" | "scoped_identifier" => member_of(part("path"), node),
        "generic_type" => Type { args: arguments(node.field("type_arguments"), depth + 1), ..part("type") },
        "bracketed_type" => read(node.first(), depth + 1),
        "qualified_type" | "higher_ranked_trait_bound" => part("type"),
        "reference_type" => {
            let is_static = node.child("lifetime").is_some_and(is_static);
            Type::around(Head::Reference { is_mut, is_static }, part("type"))
        }
        "pointer_type" => Type::around(Head::Pointer { is_mut }, part("type")),
        "unit_type" => Type::UNIT,
        "tuple_type" if !node.has_token(",") => read(node.first(), depth + 1),
        "tuple_type" => Type { head: Head::Tuple, args: arguments(Some(node), depth + 1) },
        "array_type" if node.field("length").is_none() => Type::around(Head::Slice, part("element")),
        "array_type" => Type { head: Head::Array, args: vec![part("element"), part("length")] },
        "function_type" => function(node, depth + 1),
        "dynamic_type" => Type { head: Head::Dyn, args: bounds(node.field("trait"), depth + 1) },
        "abstract_type" => Type { head: Head::Impl, args: bounds(node.field("trait"), depth + 1) },
        "bounded_type" => sum(node, depth + 1),
        "never_type" => Type::bare(Head::Never),
        "removed_trait_bound" => Type::bare(Head::MaybeSized),
        "type_binding" => Type::around(Head::Binding(node.text_of("name").to_owned()), part("type")),
        "parameter" => part("type"),
        "integer_literal" => number(node.text()).map_or(Type::UNKNOWN, |value| Type::bare(Head::Number(value))),
        _ => Type::UNKNOWN,
    }
}

fn is_static(lifetime: Node) -> bool {
    lifetime.text() == "'static"
}

/// Reads `owner::Name`, which is a longer path or an associated type.
fn member_of(mut owner: Type, node: Node) -> Type {
    let name = node.text_of("name").trim_start_matches("r#").to_owned();
    match &mut owner.head {
        Head::Path(path) if node.child("bracketed_type").is_none() && owner.args.is_empty() => {
            path.push(name);
            owner
        }
        _ => Type::around(Head::Projection(name), owner),
    }
}

fn arguments(list: Option<Node>, depth: usize) -> Vec<Type> {
    let types = children(list).filter(|child| !matches!(child.kind(), "lifetime" | "attribute_item"));
    // The bounds in `Iterator<Item: Copy>` follow a name that is no argument.
    if types.clone().any(|child| child.kind() == "trait_bounds") {
        return vec![Type::UNKNOWN];
    }
    types.map(|child| read(Some(child), depth)).collect()
}

/// Reads `fn(A) -> B`, or `Fn(A) -> B` as `Fn<(A,), Output = B>`.
fn function(node: Node, depth: usize) -> Type {
    let mut args = arguments(node.field("parameters"), depth);
    let result = node.field("return_type").map_or(Type::UNIT, |result| read(Some(result), depth));
    if let Some(name) = node.field("trait") {
        let args = vec![Type { head: Head::Tuple, args }, Type::around(Head::Binding("Output".into()), result)];
        return Type { args, ..read(Some(name), depth) };
    }
    args.push(result);
    let modifiers = node.child("function_modifiers").map_or(Vec::new(), Node::lexemes);
    let words = modifiers.iter().filter(|word| **word != "\"C\"").map(|word| format!("{word} "));
    Type { head: Head::Function(words.collect()), args }
}

/// Reads `dyn A + B`, whose keyword the grammar takes as a part of the first term.
fn sum(node: Node, depth: usize) -> Type {
    let mut first = read(node.first(), depth);
    let others = node.children().skip(1).flat_map(|term| bounds(Some(term), depth));
    if matches!(first.head, Head::Dyn | Head::Impl) {
        first.args.extend(others);
        return first;
    }
    Type::UNKNOWN
}

fn bounds(node: Option<Node>, depth: usize) -> Vec<Type> {
    let Some(node) = node else { return Vec::new() };
    match node.kind() {
        "trait_bounds" | "bounded_type" if depth <= MAX_DEPTH => {
            node.children().flat_map(|term| bounds(Some(term), depth + 1)).collect()
        }
        "lifetime" if is_static(node) => vec![Type::bare(Head::Static)],
        "lifetime" | "use_bounds" => Vec::new(),
        _ => vec![read(Some(node), depth)],
    }
}

/// The value of an integer literal, which may have a sign, a radix and a suffix.
pub fn number(literal: &str) -> Option<i128> {
    let plain = literal.replace(['_', ' '], "");
    let (sign, unsigned) = plain.strip_prefix('-').map_or((1, plain.as_str()), |rest| (-1, rest));
    let (digits, suffix) = unsigned.split_at(unsigned.find(['u', 'i']).unwrap_or(unsigned.len()));
    if !suffix.chars().all(char::is_alphanumeric) {
        return None;
    }
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, digits),
    };
    i128::from_str_radix(digits, radix).ok()?.checked_mul(sign)
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let args: Vec<String> = self.args.iter().map(Self::to_string).collect();
        let list = args.join(", ");
        match &self.head {
            Head::Path(_) | Head::Local(..) if args.is_empty() => write!(out, "{}", self.name()),
            Head::Path(_) if matches!(self.name(), "Fn" | "FnMut" | "FnOnce") => {
                write!(out, "{}{}", self.name(), list.replace(", Output =", " ->").trim_end_matches(" -> ()"))
            }
            Head::Path(_) | Head::Local(..) => write!(out, "{}<{list}>", self.name()),
            Head::Param(name) => write!(out, "{name}"),
            Head::Reference { is_mut, is_static } => {
                write!(out, "&{}{}{list}", if *is_static { "'static " } else { "" }, if *is_mut { "mut " } else { "" })
            }
            Head::Pointer { is_mut } => write!(out, "*{} {list}", if *is_mut { "mut" } else { "const" }),
            Head::Tuple => write!(out, "({list})"),
            Head::Slice | Head::Array => write!(out, "[{}]", args.join("; ")),
            Head::Function(modifiers) => {
                let Some((result, params)) = args.split_last() else { return Ok(()) };
                write!(out, "{modifiers}fn({}) -> {result}", params.join(", "))
            }
            Head::Dyn => write!(out, "dyn {}", args.join(" + ")),
            Head::Impl => write!(out, "impl {}", args.join(" + ")),
            Head::Never => write!(out, "!"),
            Head::Projection(name) => write!(out, "{list}::{name}"),
            Head::Binding(name) => write!(out, "{name} = {list}"),
            Head::Static => write!(out, "'static"),
            Head::MaybeSized => write!(out, "?Sized"),
            Head::Number(value) => write!(out, "{value}"),
            Head::Unknown => write!(out, "_"),
        }
    }
}
