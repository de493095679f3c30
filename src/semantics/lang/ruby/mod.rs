//! Ruby. Every class and module is partial, since any file can reopen it.

pub(super) mod api;
mod definitions;
mod expressions;
mod modules;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Language, Syntax, Walk};
use crate::base::kinds::Visibility;
use crate::semantics::extract::{Collector, Grammar, Node, Role};
use crate::semantics::facts::{SymbolIndex, TOP_LEVEL};
use crate::semantics::link::Rules;

pub static RUBY: Language = Language {
    name: "ruby",
    extensions: &["rb", "rake"],
    rules: &RULES,
    api: &api::API,
    frameworks: None,
    syntax: Syntax::Deep(
        LazyLock::new(|| {
            Grammar::new(tree_sitter_ruby::LANGUAGE.into(), &[(Role::Transparent, "parenthesized_statements")])
        }),
        read,
    ),
};

static RULES: Rules = Rules { implicit_members: true, ..Rules::new(modules::find, || RUBY.library("")) };

/// What holds for the definitions at some point of a class's body.
#[derive(Clone, Copy)]
struct Place {
    class: SymbolIndex,
    /// Inside `class << self`.
    is_singleton: bool,
    visibility: Visibility,
}

struct Reader<'c> {
    out: &'c mut Collector,
    place: Place,
    /// Whether `self` is an instance, and not the class.
    in_instance: bool,
    method: String,
    top_level_methods: FxHashSet<String>,
    /// The titles of the `describe` blocks around this point.
    suites: Vec<String>,
}

fn read(out: &mut Collector, root: Node) {
    let top_level_methods =
        root.children().filter(|n| n.kind() == "method").map(|n| n.text_of("name").to_owned()).collect();
    let place = Place { class: TOP_LEVEL, is_singleton: false, visibility: Visibility::Public };
    Reader { out, place, in_instance: false, method: String::new(), top_level_methods, suites: Vec::new() }
        .visit_children(root);
}

/// The text of a symbol or a plain string.
fn literal<'t>(node: Node<'t>) -> Option<&'t str> {
    match node.kind() {
        "simple_symbol" => Some(&node.text()[1..]),
        "string" => Some(node.source_between(node.start() + 1, node.end() - 1)),
        _ => None,
    }
}
