//! C. No preprocessor runs: every branch of an `#if` is read, and macros are symbols.

pub(super) mod api;
mod declarations;
pub(super) mod macros;
mod mask;
mod modules;

use std::sync::LazyLock;

pub(super) use declarations::{function_layer, layers, type_text};
pub(super) use mask::{is_cpp, mask};

use super::{Language, Syntax, cpp};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node, Role, children};
use crate::semantics::facts::{Space, UNKNOWN};
use crate::semantics::link::Rules;

pub static C: Language = Language {
    name: "c",
    extensions: &["c", "h"],
    rules: &RULES,
    api: &api::API,
    frameworks: None,
    syntax: Syntax::Deep(LazyLock::new(|| Grammar::new(tree_sitter_c::LANGUAGE.into(), &ROLES).with_mask(mask)), read),
};

pub(super) const ROLES: [(Role, &str); 4] = [
    (Role::Unparsed, "preproc_arg"),
    (Role::Layout, "\n"),
    (Role::Visibility, "static"),
    (Role::Transparent, "storage_class_specifier"),
];

/// C++ shares these, so that each language sees the other's headers.
pub(super) static RULES: Rules = Rules {
    is_project_file: |name| name == "compile_commands.json",
    textual_includes: true,
    implicit_members: true,
    modules_nest: true,
    packages_nest: true,
    prototypes: true,
    overloads: true,
    builtins: "strdup strndup strnlen strlcpy strlcat strsep snprintf vsnprintf asprintf getline memmem memmove strcasecmp bool",
    ..Rules::new(modules::find, cpp::library)
};

struct Reader<'c> {
    out: &'c mut Collector,
}

fn read(out: &mut Collector, root: Node) {
    macros::check_number_of_constants(out, root);
    Reader { out }.visit(root);
}

pub(super) fn is_static(node: Node) -> bool {
    node.children().any(|part| part.kind() == "storage_class_specifier" && part.text() == "static")
}

/// Types and macros are `internal`: only a file that includes them sees them.
fn declaration<'t>(kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration<'t> {
    let visibility = match node.kind() {
        _ if is_static(node) => Visibility::Private,
        "function_definition" | "declaration" => Visibility::Public,
        _ => Visibility::Internal,
    };
    Declaration { visibility, doc: Doc::above(node, &["/*", "//"]), ..Declaration::new(kind, node).named(name) }
}

impl Reader<'_> {
    fn visit(&mut self, node: Node) {
        match node.kind() {
            "identifier" => _ = self.out.refer_name(EdgeKind::Reference, node, Space::TERM),
            "type_identifier" => _ = self.out.refer_name(EdgeKind::Type, node, Space::TYPE),
            "call_expression" => self.call(node),
            "macro_type_specifier" => {
                node.field("name").map(|name| self.out.refer_name(EdgeKind::Call, name, Space::CALL));
                node.field("type").inspect(|&argument| self.visit(argument));
            }
            "compound_statement" | "for_statement" => {
                let outer = self.out.enter();
                node.children().for_each(|child| self.visit(child));
                self.out.leave(outer);
            }
            "parameter_declaration" => {
                node.field("type").inspect(|&annotation| self.visit(annotation));
                if let Some(name) = node.field("declarator").and_then(|declarator| self.declared_name(declarator)) {
                    self.out.bind(name.text(), Space::TERM, UNKNOWN);
                }
            }
            "preproc_include" => macros::include(self.out, node),
            "preproc_def" | "preproc_function_def" => macros::define(self.out, node),
            "function_definition" => self.function(node),
            "declaration" => self.variables(node),
            "type_definition" => self.type_definition(node),
            "struct_specifier" | "union_specifier" | "enum_specifier" if node.field("body").is_some() => {
                self.data_type(node, node, node.field("name"));
            }
            _ => node.children().for_each(|child| self.visit(child)),
        }
    }

    fn call(&mut self, node: Node) {
        let Some(callee) = node.field("function") else { return };
        let name = callee.first().filter(|_| callee.kind() == "parenthesized_expression").unwrap_or(callee);
        // Arguments have no types here; a name matters because a macro may call it.
        let mut arguments = Vec::new();
        for argument in children(node.field("arguments")) {
            arguments.push(match argument.kind() {
                "identifier" => self.out.refer_name(EdgeKind::Reference, argument, Space::TERM),
                _ => {
                    self.visit(argument);
                    UNKNOWN
                }
            });
        }
        if name.kind() == "identifier" {
            let function = self.out.lookup(name.text(), Space::CALL);
            self.out.refer_call(function, arguments, name);
        } else {
            self.visit(callee);
        }
    }
}
