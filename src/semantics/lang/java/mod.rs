//! Reads Java.
//!
//! Invariant: variables, methods and types are bound in separate spaces, as Java has them, so a
//! field and a method of one name never hide each other.

pub(super) mod api;
mod completeness;
mod declarations;
mod exceptions;
mod expressions;
mod literals;
mod mask;
mod members;
mod patterns;
mod records;
mod type_system;
mod types;
mod typing;
mod usage;

use std::sync::LazyLock;

use super::jvm::{self, interop};
use super::{Language, Syntax, Walk, kotlin};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node, Role};
use crate::semantics::facts::{ExprId, SymbolIndex, TOP_LEVEL};
use crate::semantics::frameworks;
use crate::semantics::frameworks::reading::{self, Switchboard};
use crate::semantics::link::{Kin, Rules};

pub static JAVA: Language = Language {
    name: "java",
    extensions: &["java"],
    rules: &RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

pub(super) static RULES: Rules = Rules {
    is_project_file: jvm::is_project_file,
    check_project_file: jvm::check,
    kin: Some(Kin {
        rules: &kotlin::RULES,
        library_names: interop::KOTLIN_TYPES_IN_JAVA,
        spellings: interop::kotlin_in_java,
        declared_names: interop::properties_behind,
    }),
    fields_have_accessors: true,
    default_constructor_is_exact: true,
    implicit_members: true,
    overloads: true,
    exceptions: &exceptions::STANDARD,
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
    frameworks: &frameworks::jvm::ALL,
    read_stub: |stub| JAVA.library(stub),
    ..Rules::new(jvm::modules::find, || JAVA.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    /// The type that `this` belongs to.
    class: SymbolIndex,
    frameworks: Switchboard,
    /// The calls so far, each with the offset at which it starts. They are kept only for a delta.
    calls: Vec<(usize, ExprId)>,
}

impl reading::Host for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn switched_on(&mut self) -> Switchboard {
        self.frameworks.update(self.out)
    }

    fn value(&mut self, expression: Node) -> ExprId {
        self.visit(expression)
    }
}

fn grammar() -> Grammar {
    let roles = [
        (Role::Decorator, "annotation marker_annotation"),
        (Role::Visibility, "public protected private"),
        (Role::Transparent, "modifiers"),
    ];
    Grammar::new(tree_sitter_java::LANGUAGE.into(), &roles).with_mask(mask::mask)
}

fn read(out: &mut Collector, root: Node) {
    out.describe_with(completeness::describe);
    Reader { out, class: TOP_LEVEL, frameworks: Switchboard::new(&frameworks::jvm::ALL), calls: Vec::new() }
        .visit_children(root);
    typing::SYNTAX.read(out, root);
}

fn has_modifier(node: Node, word: &str) -> bool {
    node.child("modifiers").is_some_and(|modifiers| modifiers.has_token(word))
}

/// A member of an interface is public without saying so, and a field there is also static and final.
fn in_interface(member: Node) -> bool {
    member.parent().is_some_and(|body| matches!(body.kind(), "interface_body" | "annotation_type_body"))
}

fn visibility(node: Node) -> Visibility {
    if has_modifier(node, "private") {
        Visibility::Private
    } else if has_modifier(node, "protected") {
        Visibility::Protected
    } else if has_modifier(node, "public") || in_interface(node) {
        Visibility::Public
    } else {
        Visibility::Internal
    }
}

fn declaration(kind: Kind, node: Node) -> Declaration {
    Declaration { visibility: visibility(node), doc: Doc::above(node, &["/**"]), ..Declaration::new(kind, node) }
}
