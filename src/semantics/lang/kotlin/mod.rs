//! Kotlin.

pub(super) mod api;
mod classes;
mod expressions;
mod functions;
mod types;

use std::sync::LazyLock;

use super::{Language, Syntax, Walk, packages};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node, Role, children};
use crate::semantics::facts::{ExprId, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::link::Rules;

pub static KOTLIN: Language = Language {
    name: "kotlin",
    extensions: &["kt", "kts"],
    rules: &RULES,
    api: &api::API,
    frameworks: None,
    syntax: Syntax::Deep(
        LazyLock::new(|| {
            let roles = [
                (Role::Decorator, "annotation"),
                (Role::Visibility, "visibility_modifier"),
                (Role::Transparent, "modifiers import_list"),
            ];
            Grammar::new(tree_sitter_kotlin_sg::LANGUAGE.into(), &roles)
        }),
        |out, root| _ = Reader { out, class: TOP_LEVEL, this: UNKNOWN }.visit_children(root),
    ),
};

static RULES: Rules = Rules {
    implicit_members: true,
    overloads: true,
    root_type: "Any",
    ..Rules::new(packages::find, || KOTLIN.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    class: SymbolIndex,
    this: ExprId,
}

fn has_modifier(node: Node, word: &str) -> bool {
    children(node.child("modifiers")).any(|modifier| modifier.text() == word)
}

fn declaration<'t>(kind: Kind, node: Node<'t>, name: Node<'t>, body: Option<Node<'t>>) -> Declaration<'t> {
    let written = node.child("modifiers").and_then(|modifiers| modifiers.child("visibility_modifier"));
    Declaration {
        name: name.text().trim_matches('`'),
        body,
        visibility: written.and_then(|word| word.text().parse().ok()).unwrap_or(Visibility::Public),
        doc: Doc::above(node, &["/**"]),
        ..Declaration::new(kind, node).named(name)
    }
}

/// The type that a declaration writes after its colon.
fn written_type(node: Node) -> Option<Node> {
    node.children().find(|part| part.kind().ends_with("_type") && part.kind() != "receiver_type")
}
