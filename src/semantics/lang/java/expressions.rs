//! Statements and expressions: their values, and the references in them.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// The type of a literal, or of an operation whose operands do not matter.
fn evident_type(node: Node) -> Option<&'static str> {
    let ends_with = |suffix: char| node.text().ends_with([suffix, suffix.to_ascii_uppercase()]);
    Some(match node.kind() {
        "string_literal" => "String",
        "character_literal" => "char",
        "true" | "false" => "boolean",
        kind if kind.ends_with("integer_literal") => {
            if ends_with('l') {
                "long"
            } else {
                "int"
            }
        }
        kind if kind.ends_with("floating_point_literal") => {
            if ends_with('f') {
                "float"
            } else {
                "double"
            }
        }
        "class_literal" => "Class",
        "binary_expression" | "unary_expression" => match node.text_of("operator") {
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" | "!" => "boolean",
            "+" if node.children().any(|operand| operand.kind() == "string_literal") => "String",
            _ => return None,
        },
        _ => return None,
    })
}

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" => self.out.refer_name(EdgeKind::Reference, node, Space::VALUE.and(Space::TYPE)),
            "this" => self.out.instance_of(self.class),
            "super" => self.out.add(Expr::Super(self.class)),
            "null_literal" => self.out.add(Expr::Null),
            "field_access" => {
                let base = self.visit_field(node, "object");
                if node.text_of("field") == "this" {
                    return self.out.instance(base);
                }
                let field = self.out.member(base, node.text_of("field"), Space::VALUE.and(Space::TYPE));
                self.out.refer(EdgeKind::Reference, field, node)
            }
            "method_invocation" => {
                let Some(name) = node.field("name") else { return UNKNOWN };
                let callee = match node.field("object").map(|object| self.visit(object)) {
                    Some(base) => self.out.member(base, name.text(), Space::CALL),
                    None => self.out.lookup(name.text(), Space::CALL),
                };
                self.call(callee, node, name)
            }
            "explicit_constructor_invocation" => {
                let base = self.visit_field(node, "constructor");
                let constructor = self.out.member(base, special::CONSTRUCTOR, Space::CALL);
                self.call(constructor, node, node)
            }
            "object_creation_expression" => self.creation(node),
            "method_reference" => {
                let base = node.first().map_or(UNKNOWN, |base| self.visit(base));
                let name = node.children().skip(1).last().map_or(special::CONSTRUCTOR, Node::text);
                let method = self.out.member(base, name, Space::CALL);
                self.out.refer(EdgeKind::Reference, method, node)
            }
            "lambda_expression" => self.lambda(node, None),
            "cast_expression" | "array_creation_expression" => {
                node.children().filter(|part| part.field_name() != "type").for_each(|part| _ = self.visit(part));
                self.variable_type(node, node)
            }
            "array_access" => {
                let array = self.visit_field(node, "array");
                self.visit_field(node, "index");
                self.out.implicit_call(array, "_item")
            }
            "instanceof_expression" => {
                self.visit_field(node, "left");
                self.visit_field(node, "pattern");
                let tested = self.visit_field(node, "right");
                node.field("name").inspect(|name| self.out.bind(name.text(), Space::VALUE, tested));
                self.out.library("boolean", Vec::new())
            }
            "type_pattern" | "record_pattern_component" => {
                let tested = node.first().map_or(UNKNOWN, |tested| self.annotation(tested));
                node.child("identifier").inspect(|name| self.out.bind(name.text(), Space::VALUE, tested));
                UNKNOWN
            }
            "enhanced_for_statement" => {
                let iterable = self.visit_field(node, "value");
                let options = [self.variable_type(node, node), self.out.implicit_call(iterable, "_item")];
                let (item, outer) = (self.out.first(&options), self.out.enter());
                self.out.bind(node.text_of("name"), Space::VALUE, item);
                self.visit_field(node, "body");
                self.out.leave(outer);
                UNKNOWN
            }
            "resource" | "catch_formal_parameter" if node.field("name").is_some() => {
                let options = [self.variable_type(node, node), self.visit_field(node, "value")];
                let value = self.out.first(&options);
                self.out.bind(node.text_of("name"), Space::VALUE, value);
                UNKNOWN
            }
            "block"
            | "constructor_body"
            | "for_statement"
            | "catch_clause"
            | "try_with_resources_statement"
            | "switch_block"
            | "switch_rule" => {
                let outer = self.out.enter();
                self.visit_children(node);
                self.out.leave(outer);
                UNKNOWN
            }
            "annotation" | "marker_annotation" => {
                node.field("name").map(|name| self.named_type(name, EdgeKind::Type));
                self.visit_field(node, "arguments")
            }
            "element_value_pair" => self.visit_field(node, "value"),
            "break_statement" | "continue_statement" => UNKNOWN,
            kind if kind.ends_with("_type") || kind.ends_with("type_identifier") => {
                let instance = self.annotation(node);
                if node.field_name() == "right" { instance } else { self.out.type_of(instance) }
            }
            _ if self.declare(node) => UNKNOWN,
            _ => self.operation(node),
        }
    }
}

impl Reader<'_> {
    fn operation(&mut self, node: Node) -> ExprId {
        let mut operands: Vec<ExprId> = node.children().map(|child| self.visit(child)).collect();
        match (evident_type(node), node.kind()) {
            (Some(name), _) => self.out.library(name, Vec::new()),
            (_, "parenthesized_expression" | "assignment_expression" | "update_expression" | "unary_expression") => {
                operands.first().copied().unwrap_or(UNKNOWN)
            }
            (_, "ternary_expression") if operands.len() == 3 => self.out.union(operands.split_off(1)),
            // A sum is as wide as its widest operand, and a union fits only where that one does.
            (_, "binary_expression") => self.out.union(operands),
            _ => UNKNOWN,
        }
    }

    fn arguments(&mut self, callee: ExprId, node: Node) -> Vec<ExprId> {
        let mut values = Vec::new();
        for argument in children(node.field("arguments")) {
            let value = match argument.kind() {
                "lambda_expression" => {
                    let call = self.out.partial_call(callee, &values);
                    self.lambda(argument, call)
                }
                _ => self.visit(argument),
            };
            values.push(value);
        }
        values
    }

    /// Calls `callee` with the arguments of `node`.
    pub fn call(&mut self, callee: ExprId, node: Node, name: Node) -> ExprId {
        let values = self.arguments(callee, node);
        self.out.refer_call(callee, values, name)
    }

    fn creation(&mut self, node: Node) -> ExprId {
        let Some(name) = node.field("type") else { return UNKNOWN };
        node.first().filter(|outer| outer.end() < name.start()).map(|outer| self.visit(outer));
        let (class, applied) = self.class_named(name, EdgeKind::Reference);
        let values = self.arguments(applied, node);
        self.out.refer_call(class, values.clone(), name);
        let created = self.out.call(applied, values);
        let declared = self.out.instance(applied);
        node.child("class_body").inspect(|&body| self.anonymous_class(body, declared, ""));
        // Only `new Box<>(…)` leaves its type arguments to be inferred.
        if name.text().ends_with("<>") { created } else { declared }
    }

    fn lambda(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let outer = self.out.enter();
        let single = node.field("parameters").filter(|param| param.kind() == "identifier");
        let mut params = Vec::new();
        for (position, param) in single.into_iter().chain(children(node.field("parameters"))).enumerate() {
            if param.kind() == "identifier" {
                let value = self.out.callback_param(call, position);
                self.out.bind(param.text(), Space::VALUE, value);
            } else {
                self.parameter(param);
            }
            params.push(UNKNOWN);
        }
        let returns = self.visit_field(node, "body");
        self.out.leave(outer);
        self.out.function(params, returns)
    }
}
