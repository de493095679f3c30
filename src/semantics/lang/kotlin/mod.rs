//! Reads Kotlin files. Their imports follow the rules that all languages with declared packages share.
//!
//! The grammar names few fields, so most parts of a declaration are found by their kind or their position.

pub(super) mod api;
mod calls;
mod classes;
mod declarations;
mod expressions;
mod functions;
mod types;
mod variables;

use std::sync::LazyLock;

use super::{Language, Syntax, Walk, packages};
use crate::semantics::extract::{Collector, Grammar, Node, Role};
use crate::semantics::facts::{ExprId, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::link::Rules;

pub static KOTLIN: Language = Language {
    name: "kotlin",
    extensions: &["kt", "kts"],
    rules: &RULES,
    api: &api::API,
    frameworks: None,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

static RULES: Rules = Rules {
    implicit_members: true,
    overloads: true,
    root_type: "Any",
    ..Rules::new(packages::find, || KOTLIN.library(include_str!("library.stub")))
};

fn grammar() -> Grammar {
    let roles = [
        (Role::Decorator, "annotation"),
        (Role::Visibility, "visibility_modifier"),
        (Role::Transparent, "modifiers import_list"),
    ];
    Grammar::new(tree_sitter_kotlin_sg::LANGUAGE.into(), &roles)
}

struct Reader<'c> {
    out: &'c mut Collector,
    /// The innermost class or object around this point, or the top level outside any.
    class: SymbolIndex,
    /// The value of `this`: an instance of the class, or the receiver of an extension or a lambda.
    this: ExprId,
}

fn read(out: &mut Collector, root: Node) {
    let mut reader = Reader { out, class: TOP_LEVEL, this: UNKNOWN };
    reader.visit_children(root);
}
