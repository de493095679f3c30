//! Reads C. No preprocessor runs: every branch of an `#if` is read, and macros are symbols.
//! C++ shares the rules, the declarators, the directives and the mask that are defined here.
//!
//! Invariant: the reader follows types only as far as finding a field needs. What a call means
//! depends on its name alone.

pub(super) mod api;
mod attribute_macros;
mod compile_commands;
mod conditionals;
mod declarations;
mod declarators;
mod dialect;
mod expressions;
mod fields;
pub(super) mod macros;
mod manifests;
mod mask;
mod modules;
mod standard_headers;
mod tokens;
pub(super) mod type_system;
mod types;
pub(super) mod typing;

use std::sync::LazyLock;

pub(super) use declarators::{function_layer, layers, type_text};
pub(super) use dialect::is_cpp;
pub(super) use expressions::without_brackets;
pub(super) use fields::{field_declaration, holder_path, is_merged_into_parent};
pub(super) use macros::wrapped_type;
pub(super) use mask::mask;
pub(super) use types::{Counter, members_of};

use super::{Language, Syntax, Walk, cpp};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node, Role};
use crate::semantics::link::Rules;

pub static C: Language = Language {
    name: "c",
    extensions: &["c", "h"],
    rules: &RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

pub(super) const ROLES: [(Role, &str); 4] = [
    (Role::Unparsed, "preproc_arg"),
    (Role::Layout, "\n"),
    (Role::Visibility, "static"),
    (Role::Transparent, "storage_class_specifier"),
];

/// Any comment just above a declaration documents it.
pub(super) const DOC_MARKERS: &[&str] = &["/*", "//"];

/// C++ shares these rules, so that each language sees the other's headers.
pub(super) static RULES: Rules = Rules {
    is_project_file: manifests::is_project_file,
    check_project_file: manifests::check,
    textual_includes: true,
    implicit_members: true,
    modules_nest: true,
    packages_nest: true,
    sums_costs: true,
    overloads: true,
    builtins: "strdup strndup strnlen strlcpy strlcat strsep snprintf vsnprintf asprintf getline memmem memmove strcasecmp bool",
    ..Rules::new(modules::find, cpp::library)
};

struct Reader<'c> {
    out: &'c mut Collector,
}

fn grammar() -> Grammar {
    Grammar::new(tree_sitter_c::LANGUAGE.into(), &ROLES).with_mask(mask)
}

fn read(out: &mut Collector, root: Node) {
    macros::check_number_of_constants(out, root);
    Reader { out }.visit(root);
    typing::SYNTAX.read(out, root);
}

pub(super) fn is_static(node: Node) -> bool {
    node.children().any(|part| part.kind() == "storage_class_specifier" && part.text() == "static")
}

/// Whether a declaration is written with a word such as `extern` or `const`.
pub(super) fn has_specifier(node: Node, word: &str) -> bool {
    node.children().any(|part| part.text() == word)
}

/// Whether a type is defined in place, as `struct Tag { … }` is and `struct Tag` is not.
pub(super) fn has_body(annotation: Node) -> bool {
    annotation.field("body").is_some()
}

fn declaration<'t>(kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration<'t> {
    let visibility = if is_static(node) {
        Visibility::Private
    } else if matches!(node.kind(), "function_definition" | "declaration") {
        Visibility::Public
    } else {
        // Only a file that includes a type or a macro sees it.
        Visibility::Internal
    };
    Declaration { visibility, doc: Doc::above(node, DOC_MARKERS), ..Declaration::new(kind, node).named(name) }
}
