//! Go.

pub(super) mod api;
mod declarations;
mod expressions;
mod modules;
mod types;

use std::sync::LazyLock;

use super::{Language, Syntax, Walk};
use crate::semantics::extract::{Collector, Grammar, Node, Role};
use crate::semantics::frameworks;
use crate::semantics::link::Rules;

pub static GO: Language = Language {
    name: "go",
    extensions: &["go"],
    rules: &RULES,
    api: &api::API,
    frameworks: Some(&frameworks::GO),
    syntax: Syntax::Deep(
        LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE.into(), &[(Role::Layout, "\n")])),
        |out, root| {
            Reader { out }.visit_children(root);
        },
    ),
};

static RULES: Rules = Rules {
    is_project_file: |name| name == "go.mod",
    structural_interfaces: true,
    root_type: "any",
    builtins: "min max clear any comparable",
    ..Rules::new(modules::find, || GO.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
}

/// `T` for `*pkg.T[K]`.
fn type_name(node: Node) -> Option<Node> {
    match node.kind() {
        "type_identifier" => Some(node),
        "qualified_type" => node.field("name"),
        _ => node.first().and_then(type_name),
    }
}
