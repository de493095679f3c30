//! Reads Dart.
//!
//! The grammar has no node for a whole type, or for a chain such as `cart.items.first`: their parts are siblings. So a
//! type or an expression is known here by its first node, and reading it takes in the siblings that belong to it.

pub(super) mod api;
mod calls;
mod chains;
mod classes;
mod directives;
mod expressions;
mod functions;
mod modules;
mod patterns;
mod pubspec;
mod repair;
mod statements;
mod types;
mod variables;

use std::sync::LazyLock;

use super::{Language, Syntax, Walk};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node, Role};
use crate::semantics::facts::{ExprId, Space, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks;
use crate::semantics::frameworks::reading::{Host, Switchboard};
use crate::semantics::link::Rules;

pub static DART: Language = Language {
    name: "dart",
    extensions: &["dart"],
    rules: &RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

static RULES: Rules = Rules {
    is_project_file: |name| name == pubspec::FILE_NAME,
    check_project_file: |_, text| pubspec::read(text).map(drop),
    imports_by_name: false,
    lists_exports: true,
    implicit_members: true,
    applies_values: true,
    doubts_extensions: true,
    reduces_unions: true,
    rejects_clashing_imports: true,
    root_type: "Object",
    frameworks: &frameworks::dart::ALL,
    read_stub: |stub| DART.library(stub),
    ..Rules::new(modules::find, || DART.library(include_str!("library.stub")))
};

/// An assignment looks its name up in this space, so that it finds a setter where a read finds the getter.
const ASSIGNED: Space = Space::MACRO;
/// A variable or a field can be read, called and assigned.
const VARIABLE: Space = Space::TERM.and(ASSIGNED);

fn grammar() -> Grammar {
    let roles = [(Role::Decorator, "annotation")];
    Grammar::new(arborium_dart::language().into(), &roles).with_repair(repair::repair)
}

struct Reader<'c> {
    out: &'c mut Collector,
    enclosing: Enclosing,
    /// The titles of the groups of tests around this point.
    groups: Vec<String>,
    frameworks: Switchboard,
}

/// The type or extension whose body is being read, or else the file's top level.
#[derive(Clone, Copy)]
struct Enclosing {
    class: SymbolIndex,
    /// The value of `this`.
    this: ExprId,
    /// An instance of the class that it extends.
    superclass: ExprId,
    is_extension: bool,
}

fn read(out: &mut Collector, root: Node) {
    let enclosing = Enclosing { class: TOP_LEVEL, this: UNKNOWN, superclass: UNKNOWN, is_extension: false };
    let frameworks = Switchboard::new(&frameworks::dart::ALL);
    let mut reader = Reader { out, enclosing, groups: Vec::new(), frameworks };
    reader.directives(root);
    for declaration in root.children() {
        reader.top_level(declaration);
    }
}

impl Reader<'_> {
    fn top_level(&mut self, node: Node) {
        match node.kind() {
            "class_definition" | "mixin_declaration" | "enum_declaration" | "extension_type_declaration" => {
                self.class(node);
            }
            "extension_declaration" => self.extension(node),
            "type_alias" => self.type_alias(node),
            "function_signature" | "getter_signature" | "setter_signature" => self.function(node, node),
            "static_final_declaration_list" | "initialized_identifier_list" => self.variables(node),
            "ERROR" => node.children().for_each(|part| self.top_level(part)),
            _ => {}
        }
    }

    /// Reads the annotations of a declaration, which stand inside it or before it.
    fn annotations(&mut self, node: Node) {
        let before = node.preceding().take_while(|before| matches!(before.role(), Role::Decorator | Role::Comment));
        for annotation in before.chain(node.children()).filter(|part| part.role() == Role::Decorator) {
            self.visit(annotation);
        }
    }
}

impl Host for Reader<'_> {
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

/// Describes a symbol with its documentation. A name that starts with an underscore is private to its library.
fn declaration<'t>(kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration<'t> {
    Declaration {
        visibility: if name.text().starts_with('_') { Visibility::Private } else { Visibility::Public },
        doc: Doc::above(node, &["///", "/**"]),
        ..Declaration::new(kind, node).named(name)
    }
}

/// The siblings after a node, without comments.
fn after(node: Node) -> impl Iterator<Item = Node> {
    node.following().filter(|next| next.role() != Role::Comment)
}

/// The node after the first child that is the keyword or mark `token`.
fn after_token<'t>(node: Node<'t>, token: &str) -> Option<Node<'t>> {
    after(node.tokens().find(|child| child.kind().is_empty() && child.text() == token)?).next()
}

/// The text inside a string's quotes.
fn unquoted<'t>(string: Node<'t>) -> &'t str {
    string.text().trim_start_matches('r').trim_matches(['\'', '"'])
}
