//! C#.

pub(super) mod api;
mod declarations;
mod expressions;
mod members;
mod types;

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
    syntax: Syntax::Deep(
        LazyLock::new(|| {
            let roles = [
                (Role::Decorator, "attribute_list"),
                (Role::Visibility, "public protected private internal"),
                (Role::Transparent, "modifier"),
                (Role::Separated, "array_rank_specifier"),
                (Role::Unparsed, "preproc_else"),
            ];
            Grammar::new(tree_sitter_c_sharp::LANGUAGE.into(), &roles)
        }),
        |out, root| _ = Reader { out, class: TOP_LEVEL }.visit_children(root),
    ),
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

struct Reader<'c> {
    out: &'c mut Collector,
    class: SymbolIndex,
}

fn has_modifier(node: Node, word: &str) -> bool {
    node.children().any(|part| part.kind() == "modifier" && part.text() == word)
}

fn declaration(kind: Kind, node: Node) -> Declaration {
    let owner = node.parent().and_then(Node::parent).map_or("", Node::kind);
    let written = ["public", "protected", "private", "internal"].into_iter().find(|word| has_modifier(node, word));
    let visibility = written.and_then(|word| word.parse().ok()).unwrap_or(match owner {
        "interface_declaration" => Visibility::Public,
        "class_declaration" | "struct_declaration" | "record_declaration" => Visibility::Private,
        _ => Visibility::Internal,
    });
    Declaration { visibility, doc: Doc::above(node, &["///", "/**"]), ..Declaration::new(kind, node) }
}
