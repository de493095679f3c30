//! Visits C++'s statements and expressions, reports the references in them, and gives their values.
//!
//! Invariant: `*`, `->` and `[]` give the result of the class's own operator if it has one, and
//! else the operand, so smart pointers and plain ones are read alike.

use super::names::{Named, segments};
use super::{Reader, declared_name, operator};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Space, UNKNOWN};
use crate::semantics::lang::Walk;
use crate::semantics::lang::c::macros;

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "qualified_identifier" | "template_function" => {
                let value = self.path(node, Space::TERM).target;
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "this" => self.this(),
            "null" => self.out.add(Expr::Null),
            "string_literal" | "raw_string_literal" | "concatenated_string" => self.out.library("char", Vec::new()),
            "true" | "false" => self.out.library("bool", Vec::new()),
            "number_literal" if node.text().contains('.') => self.out.library("double", Vec::new()),
            "number_literal" => self.out.library("int", Vec::new()),
            "field_expression" => self.member_access(node, Space::VALUE).target,
            "call_expression" => self.call(node),
            "new_expression" | "compound_literal_expression" => {
                let Some(class) = node.field("type") else { return UNKNOWN };
                self.construct(class, node.field("arguments").or(node.field("value")))
            }
            // In a constructor's list of initializers, `Base(size)` calls the base's constructor.
            "field_initializer" => {
                let Some(class) = node.first() else { return UNKNOWN };
                self.construct(class, node.children().last())
            }
            "pointer_expression" | "subscript_expression" => self.pointer_operation(node),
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
            "lambda_expression" => self.scoped(|reader| reader.lambda(node)),
            "for_range_loop" => self.scoped(|reader| reader.range_loop(node)),
            "compound_statement" | "for_statement" | "if_statement" | "while_statement" | "catch_clause" => {
                self.scoped(|reader| reader.visit_children(node))
            }
            "parameter_declaration" => self.bind_parameter(node),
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
    /// Reads a node that has no value.
    fn statement(&mut self, node: Node) {
        match node.kind() {
            "preproc_include" => macros::include(self.out, node),
            "preproc_def" | "preproc_function_def" => macros::define(self.out, node),
            "namespace_definition" => self.namespace(node),
            "namespace_alias_definition" => self.namespace_alias(node),
            "using_declaration" => self.using(node),
            "alias_declaration" | "type_definition" => self.alias(node),
            "function_definition" => self.function_definition(node),
            "declaration" | "field_declaration" => self.variables(node),
            "friend_declaration" => {
                self.visit_optional(node.child("function_definition"));
            }
            // The declaration that follows the list binds its parameters.
            "template_parameter_list" => {}
            _ => {
                self.visit_children(node);
            }
        }
    }

    fn this(&mut self) -> ExprId {
        let class = self.out.symbol(self.class);
        // The block of an out-of-line method already stands for an instance of its class.
        if class.form == Form::Extension { class.value } else { self.out.instance_of(self.class) }
    }

    /// Reads `&a`, `*a` or `a[i]`.
    fn pointer_operation(&mut self, node: Node) -> ExprId {
        let operand = self.visit_field(node, "argument");
        self.visit_field(node, "indices");
        match node.text_of("operator") {
            "&" => operand,
            "*" => self.apply_operator(operand, operator::DEREF),
            _ => self.apply_operator(operand, operator::ITEM),
        }
    }

    /// The result of an operator that a class may define, and that leaves a plain pointer as it is.
    fn apply_operator(&mut self, operand: ExprId, operator: &str) -> ExprId {
        let overloaded = self.out.implicit_call(operand, operator);
        self.out.first(&[overloaded, operand])
    }

    /// Reads `a.b` or `a->b`.
    fn member_access(&mut self, node: Node, space: Space) -> Named {
        let mut base = self.visit_field(node, "argument");
        // `this` is a plain pointer, even in a class that defines `operator->`.
        if node.text_of("operator") == "->" && node.text_of("argument") != "this" {
            base = self.apply_operator(base, operator::ARROW);
        }
        let path = node.field("field").map(segments).unwrap_or_default();
        self.follow(Some(base), &path, space)
    }

    fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return UNKNOWN };
        let callee = match function.kind() {
            "field_expression" => self.member_access(function, Space::CALL),
            "identifier" | "qualified_identifier" | "template_function" => self.path(function, Space::CALL),
            _ => Named { target: UNKNOWN, applied: self.visit(function) },
        };
        let arguments = self.arguments(node.field("arguments"));
        let name = function.field("field").unwrap_or(function);
        self.out.refer_call(callee.target, arguments.clone(), name);
        self.out.call(callee.applied, arguments)
    }

    /// Reports a call of the constructor of the class that `name` spells, and gives the new instance.
    pub fn construct(&mut self, name: Node, argument_list: Option<Node>) -> ExprId {
        let class = self.path(name, Space::TYPE);
        let arguments = self.arguments(argument_list);
        self.out.refer_call(class.target, arguments, name);
        self.out.instance(class.applied)
    }

    fn arguments(&mut self, list: Option<Node>) -> Vec<ExprId> {
        children(list).map(|argument| self.argument(argument)).collect()
    }

    fn argument(&mut self, argument: Node) -> ExprId {
        // The grammar takes the `mutex` of `Lock guard(mutex)` for a parameter.
        if argument.kind() == "parameter_declaration" {
            return self.out.refer_name(EdgeKind::Reference, argument, Space::TERM);
        }
        self.visit(argument)
    }

    /// Reads `for (auto &item : range) …`, whose item is `*range.begin()` unless it writes a type.
    fn range_loop(&mut self, node: Node) -> ExprId {
        let range = self.visit_field(node, "right");
        let iterator = self.out.implicit_call(range, "begin");
        let declared = self.annotation_of(node);
        let yielded = self.apply_operator(iterator, operator::DEREF);
        let item = self.out.first(&[declared, yielded]);
        if let Some(name) = declared_name(node) {
            self.bind_declared(name, item);
        }
        self.visit_field(node, "body")
    }

    fn lambda(&mut self, node: Node) -> ExprId {
        // Only a capture such as `[size = list.size()]` adds a name.
        for capture in children(node.field("captures")) {
            let Some(initializer) = capture.field("right") else { continue };
            let value = self.visit(initializer);
            self.out.bind(capture.text_of("left"), Space::TERM, value);
        }
        let list = node.field("declarator").and_then(|declarator| declarator.field("parameters"));
        let params = children(list).map(|param| self.bind_parameter(param)).collect();
        self.out.begin_returns();
        self.visit_field(node, "body");
        let returns = self.out.end_returns();
        self.out.function(params, returns)
    }
}
