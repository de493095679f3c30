//! Expressions: their values, and the references in them.

use super::Reader;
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
            "self" => self.this,
            "identifier" | "scoped_identifier" | "generic_function" => {
                let value = self.path(node, Space::TERM);
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "field_expression" => self.path(node, Space::VALUE),
            "call_expression" => self.call(node),
            "macro_invocation" => self.macro_invocation(node),
            "string_literal" | "raw_string_literal" => self.out.library("str", Vec::new()),
            "boolean_literal" => self.out.library("bool", Vec::new()),
            "char_literal" => self.out.library("char", Vec::new()),
            "block" | "while_expression" => {
                let outer = self.out.enter();
                let last = self.visit_last(node);
                self.out.leave(outer);
                last
            }
            "expression_statement" if node.has_token(";") => self.visit_children(node),
            "expression_statement"
            | "parenthesized_expression"
            | "reference_expression"
            | "unary_expression"
            | "await_expression"
            | "unsafe_block"
            | "async_block"
            | "else_clause" => self.visit_last(node),
            "try_expression" => {
                let fallible = self.visit_last(node);
                self.out.implicit_call(fallible, "unwrap")
            }
            "let_declaration" | "let_condition" => {
                let initial = self.visit_field(node, "value");
                self.visit_field(node, "alternative");
                let mut options = [self.annotation_of(node, "type"), initial];
                if node.field("type").is_some_and(|annotation| annotation.descendants().any(|part| part.text() == "_"))
                {
                    options.reverse();
                }
                let value = self.out.first(&options);
                self.bind_field(node, "pattern", value);
                UNKNOWN
            }
            "if_expression" => {
                let outer = self.out.enter();
                self.visit_field(node, "condition");
                let then = self.visit_field(node, "consequence");
                self.out.leave(outer);
                let options = [then, self.visit_field(node, "alternative")];
                self.out.first(&options)
            }
            "match_expression" => {
                let subject = self.visit_field(node, "value");
                let arms: Vec<ExprId> =
                    children(node.field("body")).map(|arm| self.with_pattern(arm, subject, "value")).collect();
                self.out.first(&arms)
            }
            "for_expression" => {
                let iterable = self.visit_field(node, "value");
                let iterator = self.out.implicit_call(iterable, "into_iter");
                let item = self.out.implicit_call(iterator, "_item");
                self.with_pattern(node, item, "body")
            }
            "closure_expression" => self.closure(node, None),
            "struct_expression" => {
                self.visit_field(node, "body");
                let Some(name) = node.field("name") else { return UNKNOWN };
                let class = self.path(name, Space::TYPE);
                self.out.refer(EdgeKind::Type, class, name);
                // An enum's variant is a value already.
                let options = [self.out.instance(class), class];
                self.out.first(&options)
            }
            "type_cast_expression" => {
                self.visit_field(node, "value");
                self.annotation_of(node, "type")
            }
            "tuple_expression" => {
                let items = node.children().map(|item| self.visit(item)).collect();
                self.out.tuple(items)
            }
            "array_expression" => {
                let items: Vec<ExprId> = node.children().map(|item| self.visit(item)).collect();
                self.out.library("Array", items.into_iter().take(1).collect())
            }
            "index_expression" => {
                let container = node.first().map_or(UNKNOWN, |container| self.visit(container));
                let index = node.children().nth(1).inspect(|&index| _ = self.visit(index));
                let is_range = index.is_some_and(|index| index.kind() == "range_expression");
                if is_range { container } else { self.out.implicit_call(container, "index") }
            }
            "label" | "lifetime" | "token_tree" => UNKNOWN,
            _ if node.is_leaf() || self.item(node) => UNKNOWN,
            _ => self.visit_children(node),
        }
    }
}

impl Reader<'_> {
    /// Reads the field `body` with the names that the node's pattern binds.
    fn with_pattern(&mut self, node: Node, value: ExprId, body: &str) -> ExprId {
        let outer = self.out.enter();
        self.bind_field(node, "pattern", value);
        let result = self.visit_field(node, body);
        self.out.leave(outer);
        result
    }

    fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return UNKNOWN };
        let callee = match (function.text() == "Default::default").then(|| self.expected_type(node)).flatten() {
            Some(expected) => self.out.member(expected, "default", Space::CALL),
            None => self.path(function, Space::CALL),
        };
        let mut values = Vec::new();
        for argument in children(node.field("arguments")) {
            let value =
                match argument.field("value").filter(|_| argument.kind() == "reference_expression").unwrap_or(argument)
                {
                    closure if closure.kind() == "closure_expression" => {
                        let call = self.out.partial_call(callee, &values);
                        self.closure(closure, call)
                    }
                    _ => self.visit(argument),
                };
            values.push(value);
        }
        let name = function.field("function").unwrap_or(function);
        self.out.refer_call(callee, values, name.field("field").unwrap_or(name))
    }

    /// The type that the place of an expression evidently asks for.
    fn expected_type(&mut self, node: Node) -> Option<ExprId> {
        let parent = node.parent()?;
        let annotation = match parent.kind() {
            "base_field_initializer" => parent.parent()?.parent()?.field("name")?,
            "let_declaration" => parent.field("type")?,
            "block" => parent.parent()?.field("return_type")?,
            _ => return None,
        };
        Some(self.annotation(annotation))
    }

    fn closure(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let outer = self.out.enter();
        let list = node.field("parameters").into_iter().flat_map(Node::tokens);
        for (position, param) in list.filter(|param| !param.kind().is_empty() || param.text() == "_").enumerate() {
            let is_typed = param.kind() == "parameter";
            let declared = if is_typed { self.annotation_of(param, "type") } else { UNKNOWN };
            let options = [declared, self.out.callback_param(call, position)];
            let value = self.out.first(&options);
            self.bind_pattern(param.field("pattern").filter(|_| is_typed).unwrap_or(param), value);
        }
        let options = [self.annotation_of(node, "return_type"), self.visit_field(node, "body")];
        self.out.leave(outer);
        let returns = self.out.first(&options);
        self.out.function(Vec::new(), returns)
    }
}
