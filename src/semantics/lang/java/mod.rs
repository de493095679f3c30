//! Java.

pub(super) mod api;
mod declarations;
mod expressions;
mod types;

use std::sync::LazyLock;

use super::{Language, Syntax, Walk};
use crate::semantics::extract::{Collector, Grammar, Role};
use crate::semantics::facts::{SymbolIndex, TOP_LEVEL};
use crate::semantics::frameworks;
use crate::semantics::link::Rules;

pub static JAVA: Language = Language {
    name: "java",
    extensions: &["java"],
    rules: &RULES,
    api: &api::API,
    frameworks: Some(&frameworks::JAVA),
    syntax: Syntax::Deep(
        LazyLock::new(|| {
            let roles = [
                (Role::Decorator, "annotation marker_annotation"),
                (Role::Visibility, "public protected private"),
                (Role::Transparent, "modifiers"),
            ];
            Grammar::new(tree_sitter_java::LANGUAGE.into(), &roles)
        }),
        |out, root| {
            Reader { out, class: TOP_LEVEL }.visit_children(root);
        },
    ),
};

static RULES: Rules = Rules {
    implicit_members: true,
    overloads: true,
    root_type: "Object",
    primitives: &[
        ("boolean", &["Boolean"]),
        ("byte", &["short", "int", "long", "float", "double", "Byte"]),
        ("short", &["int", "long", "float", "double", "Short"]),
        ("char", &["int", "long", "float", "double", "Character"]),
        ("int", &["long", "float", "double", "Integer"]),
        ("long", &["float", "double", "Long"]),
        ("float", &["double", "Float"]),
        ("double", &["Double"]),
    ],
    ..Rules::new(super::packages::find, || JAVA.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    class: SymbolIndex,
}
