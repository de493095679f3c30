//! Reads a Go type into a tree, and writes it out again for a report.
//!
//! Invariant: the tree has no names of parameters, and a type parameter is known by its position. What is not
//! understood is [`Head::Unknown`], which no rule takes as proof of a change.

use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::semantics::extract::{Node, children};
use crate::semantics::lang::compat::packages::Place;
use crate::semantics::lang::go::type_name;

/// A type that is nested more deeply is not understood.
const MAX_DEPTH: usize = 32;
const PREDECLARED: &str = "bool string int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 \
    float64 complex64 complex128 error comparable";

#[derive(Clone)]
pub struct Type {
    pub head: Head,
    pub parts: Vec<Type>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Package {
    /// The predeclared names.
    Universe,
    Folder(String),
    /// An import path that leads out of the module.
    Outside(String),
}

#[derive(Clone)]
pub enum Head {
    /// The parts are its type arguments.
    Named(Package, String),
    Param(usize, String),
    /// A type that is its parts after these words: `*`, `[]`, `...`, `~`, `chan ` or `<-chan `.
    Prefixed(&'static str),
    /// Its length, if that is a literal.
    Array(Option<String>),
    Map,
    /// The parts are two lists: the parameters and the results.
    Function,
    List,
    /// The parts are members.
    Struct,
    /// The parts are members and unions.
    Interface,
    /// A field or method, whose type is the only part.
    Member(Rc<Member>),
    /// The terms of a constraint, or one embedded interface.
    Union,
    Unknown,
}

pub struct Member {
    pub place: Place,
    pub is_embedded: bool,
}

impl Type {
    pub const UNKNOWN: Self = Self { head: Head::Unknown, parts: Vec::new() };

    pub fn predeclared(name: &str) -> Self {
        Self { head: Head::Named(Package::Universe, name.to_owned()), parts: Vec::new() }
    }

    pub fn prefixed(prefix: &'static str, inner: Self) -> Self {
        Self { head: Head::Prefixed(prefix), parts: vec![inner] }
    }

    /// The type behind a prefix, if it has that one.
    pub fn after(&self, prefix: &str) -> Option<&Self> {
        if matches!(self.head, Head::Prefixed(own) if own == prefix) { self.parts.first() } else { None }
    }

    pub fn has_param(&self, position: usize) -> bool {
        matches!(self.head, Head::Param(own, _) if own == position)
            || self.parts.iter().any(|part| part.has_param(position))
    }

    /// Puts in type arguments. A large one is left unknown, so that types that embed each other cannot grow.
    pub fn with_arguments(&self, arguments: &[Self]) -> Self {
        if let Head::Param(position, _) = self.head
            && let Some(argument) = arguments.get(position)
        {
            let is_small = argument.parts.iter().all(|part| part.parts.is_empty());
            return if is_small { argument.clone() } else { Self::UNKNOWN };
        }
        Self { head: self.head.clone(), parts: self.parts.iter().map(|part| part.with_arguments(arguments)).collect() }
    }
}

/// What the names in one declaration mean.
#[derive(Clone)]
pub struct Scope<'a> {
    pub path: &'a Rc<str>,
    pub package: &'a Package,
    pub imports: &'a FxHashMap<String, Package>,
    pub type_params: Vec<&'a str>,
}

impl Scope<'_> {
    pub fn read(&self, node: Option<Node>) -> Type {
        self.nested(node, 0)
    }

    /// The type of a function or method, from any node that has parameters and a result.
    pub fn signature(&self, node: Node) -> Type {
        self.function(node, 0)
    }

    fn nested(&self, node: Option<Node>, depth: usize) -> Type {
        let Some(node) = node else { return Type::UNKNOWN };
        if depth > MAX_DEPTH {
            return Type::UNKNOWN;
        }
        let field = |name| self.nested(node.field(name), depth + 1);
        let first = || self.nested(node.first(), depth + 1);
        let all = |list| children(list).map(|part| self.nested(Some(part), depth + 1)).collect();
        match node.kind() {
            "type_identifier" | "identifier" => self.named(node.text()),
            "qualified_type" => {
                let qualifier = node.text_of("package");
                let package = self.imports.get(qualifier).cloned().unwrap_or(Package::Outside(format!(".{qualifier}")));
                Type { head: Head::Named(package, node.text_of("name").to_owned()), parts: Vec::new() }
            }
            "generic_type" => Type { parts: all(node.field("type_arguments")), ..field("type") },
            "parenthesized_type" => first(),
            "type_elem" | "type_constraint" if node.children().count() == 1 => first(),
            "type_elem" | "type_constraint" => Type { head: Head::Union, parts: all(Some(node)) },
            "pointer_type" => Type::prefixed("*", first()),
            "negated_type" => Type::prefixed("~", first()),
            "slice_type" => Type::prefixed("[]", field("element")),
            "channel_type" => Type::prefixed(channel_prefix(node), field("value")),
            "array_type" => {
                let length = node.text_of("length").parse::<u64>().ok().map(|length| length.to_string());
                Type { head: Head::Array(length), parts: vec![field("element")] }
            }
            "map_type" => Type { head: Head::Map, parts: vec![field("key"), field("value")] },
            "function_type" => self.function(node, depth + 1),
            "struct_type" => {
                let fields = children(node.first()).flat_map(|declaration| self.fields(declaration, depth + 1));
                Type { head: Head::Struct, parts: fields.collect() }
            }
            "interface_type" => Type { head: Head::Interface, parts: all(Some(node)) },
            "method_elem" => self.member(node.field("name").unwrap_or(node), false, self.function(node, depth + 1)),
            _ => Type::UNKNOWN,
        }
    }

    fn named(&self, name: &str) -> Type {
        let head = match (self.type_params.iter().position(|param| *param == name), name) {
            (Some(position), _) => Head::Param(position, name.to_owned()),
            (_, "any") => Head::Interface,
            (_, "byte") => return Type::predeclared("uint8"),
            (_, "rune") => return Type::predeclared("int32"),
            _ if PREDECLARED.split_whitespace().any(|known| known == name) => return Type::predeclared(name),
            _ => Head::Named(self.package.clone(), name.to_owned()),
        };
        Type { head, parts: Vec::new() }
    }

    fn function(&self, node: Node, depth: usize) -> Type {
        let lists =
            ["parameters", "result"].map(|field| Type { head: Head::List, parts: self.list(node.field(field), depth) });
        Type { head: Head::Function, parts: lists.into() }
    }

    fn list(&self, node: Option<Node>, depth: usize) -> Vec<Type> {
        if node.is_some_and(|result| result.kind() != "parameter_list") {
            return vec![self.nested(node, depth)];
        }
        let mut types = Vec::new();
        for declaration in children(node) {
            let mut written = self.nested(declaration.field("type"), depth + sharing(declaration));
            if declaration.kind() == "variadic_parameter_declaration" {
                written = Type::prefixed("...", written);
            }
            types.extend(std::iter::repeat_n(written, declaration.fields("name").count().max(1)));
        }
        types
    }

    fn fields(&self, declaration: Node, depth: usize) -> Vec<Type> {
        let mut written = self.nested(declaration.field("type"), depth + sharing(declaration));
        if declaration.field("name").is_some() {
            return declaration.fields("name").map(|name| self.member(name, false, written.clone())).collect();
        }
        if declaration.has_token("*") {
            written = Type::prefixed("*", written);
        }
        let name = declaration.field("type").and_then(type_name);
        name.map(|name| self.member(name, true, written)).into_iter().collect()
    }

    fn member(&self, name: Node, is_embedded: bool, holds: Type) -> Type {
        let member = Member { place: Place::of_name(self.path, name), is_embedded };
        Type { head: Head::Member(Rc::new(member)), parts: vec![holds] }
    }
}

/// A type that several names share is copied for each, so it counts as deeper. That bounds copies of copies.
fn sharing(declaration: Node) -> usize {
    if declaration.fields("name").nth(1).is_some() { MAX_DEPTH / 2 } else { 0 }
}

fn channel_prefix(channel: Node) -> &'static str {
    if channel.text().starts_with("<-") {
        "<-chan "
    } else if channel.has_token("<-") {
        "chan<- "
    } else {
        "chan "
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parts: Vec<String> = self.parts.iter().map(Self::to_string).collect();
        let list = parts.join(", ");
        match &self.head {
            Head::Named(package, name) => {
                if let Package::Outside(path) = package {
                    write!(out, "{}.", path.rsplit(['/', '.']).next().unwrap_or(path))?;
                }
                if parts.is_empty() { write!(out, "{name}") } else { write!(out, "{name}[{list}]") }
            }
            Head::Param(_, name) => write!(out, "{name}"),
            Head::Prefixed(prefix) => write!(out, "{prefix}{list}"),
            Head::Array(length) => write!(out, "[{}]{list}", length.as_deref().unwrap_or("_")),
            Head::Map => write!(out, "map[{}", parts.join("]")),
            Head::Function => write!(out, "func{}", parts.join(" ").trim_end_matches(" ()")),
            Head::List => write!(out, "({list})"),
            Head::Struct => write!(out, "struct{{{list}}}"),
            Head::Interface if parts.is_empty() => write!(out, "any"),
            Head::Interface => write!(out, "interface{{{list}}}"),
            Head::Member(member) => write!(out, "{} {list}", member.place.name),
            Head::Union => write!(out, "{}", parts.join(" | ")),
            Head::Unknown => write!(out, "_"),
        }
    }
}
