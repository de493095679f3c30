//! Visits C's statements and expressions, reports the names that they use, and hands each
//! declaration to the module that reads it.
//!
//! Invariant: only a callee that is a plain name is reported as a call. What `table->run()`
//! calls depends on a value, and the C reader follows none.

use super::{Reader, has_body, macros};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};

impl Reader<'_> {
    pub fn visit(&mut self, node: Node) {
        match node.kind() {
            "identifier" => {
                self.out.refer_name(EdgeKind::Reference, node, Space::TERM);
            }
            "type_identifier" => {
                self.out.refer_name(EdgeKind::Type, node, Space::TYPE);
            }
            "call_expression" => self.call(node),
            "macro_type_specifier" => self.macro_type(node),
            "compound_statement" | "for_statement" => {
                let outer_scope = self.out.enter();
                self.visit_children(node);
                self.out.leave(outer_scope);
            }
            "parameter_declaration" => self.bind_parameter(node),
            "preproc_include" => macros::include(self.out, node),
            "preproc_def" | "preproc_function_def" => macros::define(self.out, node),
            "function_definition" => self.function_definition(node),
            "declaration" => self.variables(node),
            "type_definition" => self.type_definition(node),
            "struct_specifier" | "union_specifier" | "enum_specifier" if has_body(node) => {
                self.data_type(node, node, node.field("name"));
            }
            _ => self.visit_children(node),
        }
    }

    pub fn visit_optional(&mut self, node: Option<Node>) {
        if let Some(node) = node {
            self.visit(node);
        }
    }

    pub fn visit_field(&mut self, node: Node, field: &str) {
        self.visit_optional(node.field(field));
    }

    fn visit_children(&mut self, node: Node) {
        for child in node.children() {
            self.visit(child);
        }
    }

    /// Reads a macro that stands where a type does, as in `LIST_OF(Item) items;`.
    fn macro_type(&mut self, node: Node) {
        if let Some(name) = node.field("name") {
            self.out.refer_name(EdgeKind::Call, name, Space::CALL);
        }
        self.visit_field(node, "type");
    }

    fn call(&mut self, node: Node) {
        let Some(callee) = node.field("function") else { return };
        let arguments = children(node.field("arguments")).map(|argument| self.argument(argument)).collect();
        let name = without_brackets(callee);
        if name.kind() == "identifier" {
            let function = self.out.lookup(name.text(), Space::CALL);
            self.out.refer_call(function, arguments, name);
        } else {
            self.visit(callee);
        }
    }

    /// Arguments have no types here. Only a plain name has a value, because a macro may call it.
    fn argument(&mut self, argument: Node) -> ExprId {
        if argument.kind() == "identifier" {
            return self.out.refer_name(EdgeKind::Reference, argument, Space::TERM);
        }
        self.visit(argument);
        UNKNOWN
    }
}

/// Gives `open` for the callee of `(open)(path)`.
fn without_brackets(callee: Node) -> Node {
    if callee.kind() == "parenthesized_expression" { callee.first().unwrap_or(callee) } else { callee }
}
