//! Reads Go files into facts, and tells the linker Go's rules.
//!
//! The reader starts in `expressions`, which visits every node and hands declarations and types to the modules of
//! those names. `modules` finds the package behind an import.

pub(super) mod api;
mod completeness;
mod constraints;
mod declarations;
mod expressions;
mod fields;
mod flows;
mod indexes;
mod literals;
mod manifests;
mod mask;
mod modules;
mod types;
mod typing;
mod variables;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Language, Syntax, Walk};
use crate::semantics::extract::{Collector, Grammar, Node, Role};
use crate::semantics::facts::{ExprId, UNKNOWN};
use crate::semantics::frameworks;
use crate::semantics::link::Rules;

pub static GO: Language = Language {
    name: "go",
    extensions: &["go"],
    rules: &RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

static RULES: Rules = Rules {
    is_project_file: |name| matches!(name, "go.mod" | "go.work"),
    check_project_file: manifests::check,
    embeds_bases: true,
    links_every_twin: true,
    keys_can_be_values: true,
    structural_interfaces: true,
    root_type: "any",
    builtins: "min max clear any comparable",
    frameworks: &frameworks::go::ALL,
    read_stub: |stub| GO.library(stub),
    ..Rules::new(modules::find, || GO.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    /// The names that the file's imports bind.
    packages: FxHashSet<String>,
    /// What the innermost function returns.
    returns: ExprId,
}

fn grammar() -> Grammar {
    Grammar::new(tree_sitter_go::LANGUAGE.into(), &[(Role::Layout, "\n")]).with_mask_of_code(mask::mask)
}

fn read(out: &mut Collector, root: Node) {
    out.describe_with(completeness::describe);
    Reader { out, packages: FxHashSet::default(), returns: UNKNOWN }.visit_children(root);
    typing::SYNTAX.read(out, root);
}

/// Finds the name inside a type: `T` in `*pkg.T[K]`.
fn type_name(node: Node) -> Option<Node> {
    match node.kind() {
        "type_identifier" => Some(node),
        "qualified_type" => node.field("name"),
        _ => node.first().and_then(type_name),
    }
}
