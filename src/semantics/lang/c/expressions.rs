//! Visits C's statements and expressions, reports the names that they use, and hands each
//! declaration to the module that reads it.
//!
//! Invariant: a value only serves to find fields. A pointer or an array has the value of what it
//! holds, and a number has none.

use super::fields::dimensions;
use super::{Reader, has_body, macros, wrapped_type};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" => self.out.refer_name(EdgeKind::Reference, node, Space::TERM),
            "field_expression" => self.field_access(node, EdgeKind::Reference),
            "call_expression" => self.call(node),
            "type_identifier" => wrapped_type(self.out, node).unwrap_or_else(|| {
                let class = self.out.refer_name(EdgeKind::Type, node, Space::TYPE);
                self.out.instance(class)
            }),
            "struct_specifier" | "union_specifier" | "enum_specifier" => {
                if has_body(node) {
                    self.defined_type(node, Some(""))
                } else {
                    self.visit_field(node, "name")
                }
            }
            "assignment_expression" => {
                self.visit_field(node, "right");
                self.assigned(node.field("left"))
            }
            "update_expression" => self.assigned(node.field("argument")),
            "pointer_expression" | "parenthesized_expression" | "comma_expression" => self.visit_last(node),
            "subscript_expression" => {
                self.visit_field(node, "index");
                self.visit_field(node, "argument")
            }
            "conditional_expression" => {
                self.visit_field(node, "condition");
                let options = [self.visit_field(node, "consequence"), self.visit_field(node, "alternative")];
                self.out.first(&options)
            }
            "type_descriptor" => {
                let base = self.visit_field(node, "type");
                node.field("declarator").map_or(base, |declarator| self.declared(base, declarator))
            }
            "cast_expression" | "compound_literal_expression" => {
                let value = self.visit_field(node, "type");
                let declarator = node.field("type").and_then(|annotation| annotation.field("declarator"));
                self.initializer(node.field("value"), value, dimensions(declarator));
                value
            }
            _ => {
                self.statement(node);
                UNKNOWN
            }
        }
    }
}

impl Reader<'_> {
    /// Reads a node that has no value.
    fn statement(&mut self, node: Node) {
        match node.kind() {
            "compound_statement" | "for_statement" => {
                self.scoped(|reader| reader.visit_children(node));
            }
            "declaration" => self.variables(node),
            "parameter_declaration" => self.bind_parameter(node),
            "initializer_list" => self.initializer(Some(node), UNKNOWN, 0),
            "macro_type_specifier" => self.macro_type(node),
            "preproc_include" => macros::include(self.out, node),
            "preproc_def" | "preproc_function_def" => macros::define(self.out, node),
            "function_definition" => self.function_definition(node),
            "type_definition" => self.type_definition(node),
            "offsetof_expression" => {
                let instance = self.visit_field(node, "type");
                if let Some(name) = node.field("member") {
                    self.out.refer_member(EdgeKind::Reference, instance, name);
                }
            }
            // A syntax error has parted this name from what it is a field of.
            "field_identifier" => {
                self.out.refer_member(EdgeKind::Reference, UNKNOWN, node);
            }
            // The grammar takes the prototype `State *(open)(void);` for a product.
            "binary_expression" if self.out.in_module() && is_whole_statement(node) => {}
            _ => {
                self.visit_children(node);
            }
        }
    }

    /// Reads `a.b` or `a->b`.
    fn field_access(&mut self, node: Node, kind: EdgeKind) -> ExprId {
        let instance = self.visit_field(node, "argument");
        let Some(name) = node.field("field") else { return UNKNOWN };
        self.out.refer_member(kind, instance, name)
    }

    fn assigned(&mut self, target: Option<Node>) -> ExprId {
        match target.map(without_brackets) {
            Some(field) if field.kind() == "field_expression" => self.field_access(field, EdgeKind::Write),
            other => self.visit_optional(other),
        }
    }

    /// Reads a macro that stands where a type does, as in `LIST_OF(Item) items;`.
    fn macro_type(&mut self, node: Node) {
        if let Some(name) = node.field("name") {
            self.out.refer_name(EdgeKind::Reference, name, Space::CALL);
        }
        self.visit_field(node, "type");
    }

    fn call(&mut self, node: Node) -> ExprId {
        let Some(callee) = node.field("function") else { return UNKNOWN };
        let arguments = children(node.field("arguments")).map(|argument| self.argument(argument)).collect();
        let name = without_brackets(callee);
        if name.kind() == "identifier" {
            let function = self.out.lookup(name.text(), Space::CALL);
            return self.out.refer_call(function, arguments, name);
        }
        self.visit(callee);
        UNKNOWN
    }

    /// Arguments have no types here. Only a name that is no local has a value, because a macro may call it.
    fn argument(&mut self, argument: Node) -> ExprId {
        if argument.kind() != "identifier" {
            self.visit(argument);
            return UNKNOWN;
        }
        let value = self.out.refer_name(EdgeKind::Reference, argument, Space::TERM);
        if self.out.local(argument.text()).is_some() { UNKNOWN } else { value }
    }
}

fn is_whole_statement(expression: Node) -> bool {
    expression.parent().is_some_and(|parent| parent.kind() == "expression_statement")
}

/// Gives `open` for the callee of `(open)(path)`.
pub fn without_brackets(callee: Node) -> Node {
    if callee.kind() == "parenthesized_expression" { callee.first().unwrap_or(callee) } else { callee }
}
