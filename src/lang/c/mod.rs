//! C. No preprocessor runs: every branch of an `#if` is read, and macros are symbols.

mod declarations;
mod macros;
mod modules;

use std::sync::LazyLock;

use super::Language;
use crate::extract::{Collector, Declaration, Doc, Grammar, Node, Role};
use crate::facts::{Facts, Space, UNKNOWN};
use crate::link::Rules;
use crate::model::{EdgeKind, Kind, Visibility};

pub static C: Language = Language {
    name: "c",
    extensions: &["c", "h"],
    rules: &RULES,
    grammar: LazyLock::new(|| {
        let roles = [
            (Role::Loose, "preproc_arg"),
            (Role::Layout, "\n"),
            (Role::Visibility, "static"),
            (Role::Transparent, "storage_class_specifier"),
        ];
        Grammar::new(tree_sitter_c::LANGUAGE.into(), &roles)
    }),
    read,
};

static RULES: Rules = Rules { textual_includes: true, ..Rules::new(modules::find, library) };

fn library() -> Facts {
    C.library("")
}

struct Reader<'c> {
    out: &'c mut Collector,
    constants_are_symbols: bool,
}

fn read(out: &mut Collector, root: Node) {
    let constants_are_symbols = macros::has_few_constants(root);
    if !constants_are_symbols {
        out.shortfall = Some(crate::model::Reason::TooManyMacros);
    }
    Reader { out, constants_are_symbols }.visit(root);
}

/// Types and macros are `internal`: only a file that includes them sees them.
fn declaration<'t>(kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration<'t> {
    let is_static = node.children().any(|part| part.kind() == "storage_class_specifier" && part.text() == "static");
    let visibility = match node.kind() {
        _ if is_static => Visibility::Private,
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
            "call_expression" => {
                let callee = node.field("function").map(|callee| {
                    callee.first().filter(|_| callee.kind() == "parenthesized_expression").unwrap_or(callee)
                });
                match callee {
                    Some(name) if name.kind() == "identifier" => {
                        _ = self.out.refer_name(EdgeKind::Call, name, Space::CALL)
                    }
                    other => other.into_iter().for_each(|callee| self.visit(callee)),
                }
                node.field("arguments").inspect(|&arguments| self.visit(arguments));
            }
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
            "preproc_include" => {
                self.out.import_statement(node);
                let header = self.out.import(node.text_of("path"));
                self.out.refer(EdgeKind::Import, header, node);
            }
            "preproc_def" | "preproc_function_def" => self.macro_definition(node),
            "function_definition" => self.function(node),
            "declaration" => self.variables(node),
            "type_definition" => self.type_definition(node),
            "struct_specifier" | "union_specifier" | "enum_specifier" if node.field("body").is_some() => {
                self.data_type(node, node, node.field("name"));
            }
            _ => node.children().for_each(|child| self.visit(child)),
        }
    }
}
