//! Reads C#.
//!
//! Invariant: a generic type is bound under its name and its number of type parameters, as in
//! ``Task`1``, since `Task` and `Task<T>` are different types.

pub(super) mod api;
mod declarations;
mod expressions;
mod literals;
mod members;
mod types;
mod variables;

use std::sync::LazyLock;

use super::{Language, Syntax, Walk, packages};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node, Role};
use crate::semantics::facts::{SymbolIndex, TOP_LEVEL};
use crate::semantics::link::Rules;

pub static CSHARP: Language = Language {
    name: "csharp",
    extensions: &["cs"],
    rules: &RULES,
    api: &api::API,
    frameworks: None,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

static RULES: Rules = Rules {
    is_project_file: |name| name.ends_with(".csproj"),
    implicit_members: true,
    modules_nest: true,
    packages_nest: true,
    overloads: true,
    root_type: "object",
    primitives: &[
        ("bool", &["ValueType"]),
        ("byte", &["short", "ushort", "int", "uint", "long", "ulong", "float", "double", "decimal", "ValueType"]),
        ("sbyte", &["short", "int", "long", "float", "double", "decimal", "ValueType"]),
        ("short", &["int", "long", "float", "double", "decimal", "ValueType"]),
        ("ushort", &["int", "uint", "long", "ulong", "float", "double", "decimal", "ValueType"]),
        ("char", &["ushort", "int", "uint", "long", "ulong", "float", "double", "decimal", "ValueType"]),
        ("int", &["long", "float", "double", "decimal", "ValueType"]),
        ("uint", &["long", "ulong", "float", "double", "decimal", "ValueType"]),
        ("long", &["float", "double", "decimal", "ValueType"]),
        ("ulong", &["float", "double", "decimal", "ValueType"]),
        ("float", &["double", "ValueType"]),
        ("double", &["ValueType"]),
        ("decimal", &["ValueType"]),
    ],
    ..Rules::new(packages::find, || CSHARP.library(include_str!("library.stub")))
};

/// The members that stand for the language's own operations, here and in the library stub.
mod implicit {
    /// It gives what a loop yields.
    pub const EACH: &str = "_each";
    /// It gives what an index yields. An indexer is bound under this name.
    pub const ITEM: &str = "_item";
    /// It gives what `await` yields.
    pub const RESULT: &str = "_result";
}

struct Reader<'c> {
    out: &'c mut Collector,
    /// The type that `this` belongs to.
    class: SymbolIndex,
}

fn grammar() -> Grammar {
    let roles = [
        (Role::Decorator, "attribute_list"),
        (Role::Visibility, "public protected private internal"),
        (Role::Transparent, "modifier"),
        (Role::Separated, "array_rank_specifier"),
        (Role::Unparsed, "preproc_else"),
    ];
    Grammar::new(tree_sitter_c_sharp::LANGUAGE.into(), &roles)
}

fn read(out: &mut Collector, root: Node) {
    Reader { out, class: TOP_LEVEL }.visit_children(root);
}

fn has_modifier(node: Node, word: &str) -> bool {
    node.children().any(|part| part.kind() == "modifier" && part.text() == word)
}

/// The attributes of a declaration, from all of its `[…]` lists.
fn attributes_of(node: Node) -> impl Iterator<Item = Node> {
    node.children().filter(|part| part.kind() == "attribute_list").flat_map(Node::children)
}

/// The expression after the `=` of a variable or a parameter.
fn initializer(node: Node) -> Option<Node> {
    let mut from_equals = node.tokens().skip_while(|token| token.text() != "=");
    from_equals.find(|token| !token.kind().is_empty() && !token.kind().ends_with("comment"))
}

/// `protected internal` and `private protected` both count as protected.
fn visibility(node: Node) -> Visibility {
    if has_modifier(node, "public") {
        Visibility::Public
    } else if has_modifier(node, "protected") {
        Visibility::Protected
    } else if has_modifier(node, "private") {
        Visibility::Private
    } else if has_modifier(node, "internal") {
        Visibility::Internal
    } else {
        default_visibility(node)
    }
}

fn default_visibility(node: Node) -> Visibility {
    let owner = node.parent().and_then(Node::parent);
    match owner.map_or("", Node::kind) {
        "interface_declaration" => Visibility::Public,
        "class_declaration" | "struct_declaration" | "record_declaration" => Visibility::Private,
        _ => Visibility::Internal,
    }
}

fn declaration(kind: Kind, node: Node) -> Declaration {
    Declaration { visibility: visibility(node), doc: Doc::above(node, &["///", "/**"]), ..Declaration::new(kind, node) }
}
