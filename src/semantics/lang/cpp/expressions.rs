//! Statements and expressions: their values, and the references in them.

use super::Reader;
use super::names::segments;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Space, UNKNOWN};
use crate::semantics::lang::Walk;
use crate::semantics::lang::c::{layers, macros};

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "qualified_identifier" | "template_function" => {
                let value = self.path(node, Space::TERM).0;
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "this" if self.out.symbol(self.class).form == Form::Extension => self.out.symbol(self.class).value,
            "this" => self.out.instance_of(self.class),
            "null" => self.out.add(Expr::Null),
            "string_literal" | "raw_string_literal" | "concatenated_string" => self.out.library("char", Vec::new()),
            "true" | "false" => self.out.library("bool", Vec::new()),
            "number_literal" => self.out.library(if node.text().contains('.') { "double" } else { "int" }, Vec::new()),
            "field_expression" => self.field(node, Space::VALUE).0,
            "call_expression" => self.call(node),
            "new_expression" | "compound_literal_expression" => match node.field("type") {
                Some(class) => self.construct(class, node.field("arguments").or(node.field("value"))),
                None => UNKNOWN,
            },
            "field_initializer" => match (node.first(), node.children().last()) {
                (Some(class), arguments) => self.construct(class, arguments),
                _ => UNKNOWN,
            },
            "pointer_expression" | "subscript_expression" => {
                let operand = self.visit_field(node, "argument");
                self.visit_field(node, "indices");
                match node.text_of("operator") {
                    "&" => operand,
                    operator => self.through(operand, if operator == "*" { "_deref" } else { "_item" }),
                }
            }
            "cast_expression" => {
                self.visit_field(node, "value");
                self.annotation_of(node)
            }
            "parenthesized_expression" | "conditional_expression" => self.visit_last(node),
            "parameter_pack_expansion" => {
                self.visit_children(node);
                self.out.add(Expr::Spread)
            }
            "return_statement" => {
                let value = self.visit_last(node);
                self.out.returned(value);
                UNKNOWN
            }
            "lambda_expression" => self.scoped(|this| this.lambda(node)),
            "for_range_loop" => self.scoped(|this| {
                let range = this.visit_field(node, "right");
                let iterator = this.out.implicit_call(range, "begin");
                let options = [this.annotation_of(node), this.through(iterator, "_deref")];
                let item = this.out.first(&options);
                node.field("declarator").and_then(|d| layers(d).last()).inspect(|&name| this.bind_declared(name, item));
                this.visit_field(node, "body")
            }),
            "compound_statement" | "for_statement" | "if_statement" | "while_statement" | "catch_clause" => {
                self.scoped(|this| this.visit_children(node))
            }
            "parameter_declaration" => self.parameter(node),
            "type_descriptor" | "type_identifier" | "template_type" | "class_specifier" | "struct_specifier"
            | "union_specifier" | "enum_specifier" => self.annotation(node),
            _ => {
                self.statement(node);
                UNKNOWN
            }
        }
    }
}

impl Reader<'_> {
    fn statement(&mut self, node: Node) {
        match node.kind() {
            "preproc_include" => macros::include(self.out, node),
            "preproc_def" | "preproc_function_def" => macros::define(self.out, node),
            "namespace_definition" => self.namespace(node),
            "using_declaration" | "namespace_alias_definition" => self.using(node),
            "alias_declaration" | "type_definition" => self.alias(node),
            "function_definition" => self.function_definition(node),
            "declaration" | "field_declaration" => self.variables(node),
            "friend_declaration" => _ = self.visit_optional(node.child("function_definition")),
            "template_parameter_list" => {}
            _ => _ = self.visit_children(node),
        }
    }

    /// The result of an operator that a class may define, and that leaves a plain pointer as it is.
    fn through(&mut self, operand: ExprId, operator: &str) -> ExprId {
        let options = [self.out.implicit_call(operand, operator), operand];
        self.out.first(&options)
    }

    fn field(&mut self, node: Node, space: Space) -> (ExprId, ExprId) {
        let mut base = self.visit_field(node, "argument");
        if node.text_of("operator") == "->" && node.text_of("argument") != "this" {
            base = self.through(base, "_arrow");
        }
        self.follow(Some(base), &node.field("field").map_or(Vec::new(), segments), space)
    }

    fn arguments(&mut self, list: Option<Node>) -> Vec<ExprId> {
        let read = |argument: Node| match argument.kind() {
            "parameter_declaration" => self.out.refer_name(EdgeKind::Reference, argument, Space::TERM),
            _ => self.visit(argument),
        };
        children(list).map(read).collect()
    }

    fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return UNKNOWN };
        let (named, applied) = match function.kind() {
            "field_expression" => self.field(function, Space::CALL),
            "identifier" | "qualified_identifier" | "template_function" => self.path(function, Space::CALL),
            _ => (UNKNOWN, self.visit(function)),
        };
        let values = self.arguments(node.field("arguments"));
        self.out.refer_call(named, values.clone(), function.field("field").unwrap_or(function));
        self.out.call(applied, values)
    }

    pub fn construct(&mut self, class: Node, arguments: Option<Node>) -> ExprId {
        let (named, applied) = self.path(class, Space::TYPE);
        let values = self.arguments(arguments);
        self.out.refer_call(named, values, class);
        self.out.instance(applied)
    }

    fn lambda(&mut self, node: Node) -> ExprId {
        for capture in children(node.field("captures")).filter(|capture| capture.field("right").is_some()) {
            let value = self.visit_field(capture, "right");
            self.out.bind(capture.text_of("left"), Space::TERM, value);
        }
        let params = children(node.field("declarator").and_then(|declarator| declarator.field("parameters")));
        let params = params.map(|param| self.parameter(param)).collect();
        self.out.begin_returns();
        self.visit_field(node, "body");
        let returns = self.out.end_returns();
        self.out.function(params, returns)
    }
}
