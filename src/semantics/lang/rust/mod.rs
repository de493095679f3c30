//! Rust.

pub(super) mod api;
mod expressions;
mod items;
mod macros;
mod modules;
mod paths;
mod patterns;
mod types;

use std::sync::LazyLock;

use super::{Language, Syntax, Walk};
use crate::semantics::extract::{Collector, Doc, Grammar, Node, Role};
use crate::semantics::facts::{ExprId, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks;
use crate::semantics::link::Rules;

pub static RUST: Language = Language {
    name: "rust",
    extensions: &["rs"],
    rules: &RULES,
    api: &api::API,
    frameworks: Some(&frameworks::RUST),
    syntax: Syntax::Deep(
        LazyLock::new(|| {
            let roles = [
                (Role::Decorator, "attribute_item"),
                (Role::Visibility, "visibility_modifier"),
                // rustfmt adds and removes the braces around a closure's or match arm's only expression.
                (Role::Transparent, "block"),
                (Role::Chain, "expression_statement"),
                (
                    Role::Separated,
                    "array_expression token_tree token_tree_pattern token_repetition token_repetition_pattern",
                ),
                (Role::Tuple, "tuple_type tuple_pattern"),
            ];
            Grammar::new(tree_sitter_rust::LANGUAGE.into(), &roles)
        }),
        read,
    ),
};

static RULES: Rules = Rules {
    traits: true,
    is_project_file: |name| name == "Cargo.toml",
    builtins: "Result Option Box Default drop size_of matches todo",
    ..Rules::new(modules::find, || RUST.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    /// A value of type `Self`.
    this: ExprId,
    /// The inline modules around this point, outermost first.
    modules: Vec<(SymbolIndex, String)>,
    /// What the names of the methods being read are followed by in their ids.
    suffix: String,
    /// Whether the items being read are as visible as a trait.
    in_trait: bool,
    macro_depth: usize,
}

fn read(out: &mut Collector, root: Node) {
    out.document(&inner_doc(Some(root)));
    let modules = vec![(TOP_LEVEL, String::new())];
    Reader { out, this: UNKNOWN, modules, suffix: String::new(), in_trait: false, macro_depth: 0 }.visit_children(root);
}

fn inner_doc(body: Option<Node>) -> Doc {
    let comments: Vec<Node> = body.into_iter().flat_map(Node::tokens).filter(|n| n.field("inner").is_some()).collect();
    Doc::from_comments(&comments, &["//!", "/*!"])
}

/// The attributes before an item, without their brackets.
fn attributes(item: Node) -> impl Iterator<Item = Node> {
    let leading = item.preceding().take_while(|node| matches!(node.role(), Role::Decorator | Role::Comment));
    leading.filter(|node| node.role() == Role::Decorator).filter_map(Node::first)
}
