//! Visits C++'s statements and expressions, reports the references in them, and gives their values.
//!
//! Invariant: what an operator gives is left to the linker, since only that can tell a pointer from
//! a class that defines the operator.

use super::builtins::{character_type, number_type};
use super::names::{Named, segments};
use super::{Reader, declared_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Operator, Space, TOP_LEVEL, UNKNOWN};
use crate::semantics::lang::Walk;
use crate::semantics::lang::c::{macros, without_brackets};

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "qualified_identifier" | "template_function" | "field_expression" => {
                self.use_of_name(node, EdgeKind::Reference)
            }
            "this" => {
                let this = self.this();
                self.unary(Operator::Address, this)
            }
            "null" => self.out.add(Expr::Null),
            "string_literal" | "raw_string_literal" | "concatenated_string" => {
                self.visit_children(node);
                let character = self.builtin(character_type(node.text()));
                self.unary(Operator::Address, character)
            }
            "char_literal" => self.builtin(character_type(node.text())),
            "true" | "false" => self.builtin("bool"),
            "number_literal" => self.builtin(number_type(node.text())),
            "sizeof_expression" => {
                self.visit_children(node);
                self.builtin("unsigned long")
            }
            "call_expression" => self.call(node),
            "new_expression" | "compound_literal_expression" => self.creation(node),
            "initializer_list" => {
                self.arguments_for(Some(node), UNKNOWN);
                UNKNOWN
            }
            "pointer_expression" | "subscript_expression" => self.pointer_operation(node),
            "binary_expression" | "unary_expression" => self.calculation(node),
            "assignment_expression" => {
                self.visit_field(node, "right");
                self.assigned(node.field("left"))
            }
            "update_expression" => self.assigned(node.field("argument")),
            "cast_expression" => {
                self.visit_field(node, "value");
                self.annotation_of(node)
            }
            "parenthesized_expression" | "comma_expression" => self.visit_last(node),
            "conditional_expression" => {
                self.visit_field(node, "condition");
                let options = [self.visit_field(node, "consequence"), self.visit_field(node, "alternative")];
                self.out.first(&options)
            }
            "parameter_pack_expansion" => {
                self.visit_children(node);
                self.out.add(Expr::Spread)
            }
            "lambda_expression" => self.scoped(|reader| reader.lambda(node)),
            "for_range_loop" => self.scoped(|reader| reader.range_loop(node)),
            "compound_statement" | "for_statement" | "if_statement" | "while_statement" | "switch_statement"
            | "catch_clause" => self.scoped(|reader| reader.visit_children(node)),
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
            "field_initializer" => self.member_initializer(node),
            "return_statement" => {
                let value = self.value_for(node.first(), self.returns);
                self.out.returned(value);
            }
            "friend_declaration" => {
                self.visit_optional(node.child("function_definition"));
            }
            "offsetof_expression" => {
                let instance = self.annotation_of(node);
                if let Some(name) = node.field("member") {
                    self.out.refer_member(EdgeKind::Reference, instance, name);
                }
            }
            // A syntax error has parted this name from what it is a member of.
            "field_identifier" => {
                self.out.refer_member(EdgeKind::Reference, UNKNOWN, node);
            }
            // The declaration that follows the list binds its parameters.
            "template_parameter_list" => {}
            _ => {
                self.visit_children(node);
            }
        }
    }

    pub fn builtin(&mut self, name: &str) -> ExprId {
        self.out.library(name, Vec::new())
    }

    pub fn unary(&mut self, operator: Operator, operand: ExprId) -> ExprId {
        self.out.add(Expr::Operation { operator, left: operand, right: UNKNOWN })
    }

    /// What `this` points to.
    pub fn this(&mut self) -> ExprId {
        let class = self.out.symbol(self.class);
        // The block of an out-of-line method already stands for an instance of its class.
        let this = if class.form == Form::Extension {
            class.value
        } else if class.kind.is_class_like() {
            self.out.instance_of(self.class)
        } else {
            class.receiver
        };
        if self.is_read_only { self.unary(Operator::Const, this) } else { this }
    }

    /// Reads a name or a member that is not called.
    pub fn use_of_name(&mut self, node: Node, kind: EdgeKind) -> ExprId {
        if node.kind() == "field_expression" {
            let member = self.member_access(node, Space::VALUE).target;
            return self.out.refer(kind, member, node.field("field").unwrap_or(node));
        }
        let value = self.path(node, Space::TERM).target;
        self.out.refer(kind, value, node)
    }

    fn assigned(&mut self, target: Option<Node>) -> ExprId {
        let Some(target) = target.map(without_brackets) else { return UNKNOWN };
        match target.kind() {
            "field_expression" | "qualified_identifier" => self.use_of_name(target, EdgeKind::Write),
            "identifier" if self.class != TOP_LEVEL => self.use_of_name(target, EdgeKind::Write),
            _ => self.visit(target),
        }
    }

    /// Reads `&a`, `*a` or `a[i]`.
    fn pointer_operation(&mut self, node: Node) -> ExprId {
        let left = self.visit_field(node, "argument");
        let right = node.field("indices").map_or(UNKNOWN, |indices| self.visit_last(indices));
        let operator = match node.text_of("operator") {
            "&" => Operator::Address,
            "*" => Operator::Deref,
            _ => Operator::Item,
        };
        self.out.add(Expr::Operation { operator, left, right })
    }

    /// Reads `a + b`, `a < b`, `!a` and the like.
    fn calculation(&mut self, node: Node) -> ExprId {
        let left = self.visit_optional(node.field("left").or(node.field("argument")));
        let right = node.field("right").map_or(left, |right| self.visit(right));
        match node.text_of("operator") {
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" | "!" | "and" | "or" | "not" => self.builtin("bool"),
            "<<" | ">>" => self.out.add(Expr::Operation { operator: Operator::Arithmetic, left, right: left }),
            _ => self.out.add(Expr::Operation { operator: Operator::Arithmetic, left, right }),
        }
    }

    /// Reads `a.b` or `a->b`.
    pub fn member_access(&mut self, node: Node, space: Space) -> Named {
        let base = if node.text_of("argument") == "this" {
            self.this()
        } else if node.text_of("operator") == "->" {
            let pointer = self.visit_field(node, "argument");
            self.unary(Operator::Arrow, pointer)
        } else {
            self.visit_field(node, "argument")
        };
        let path = node.field("field").map(segments).unwrap_or_default();
        // In `cart.Base::total()`, the class is named, and is no member of the object.
        self.follow(if path.len() > 1 { None } else { Some(base) }, &path, space)
    }

    /// Reads `for (auto &item : range) …`.
    fn range_loop(&mut self, node: Node) -> ExprId {
        self.visit_field(node, "initializer");
        let range = self.visit_field(node, "right");
        let element = self.unary(Operator::Element, range);
        let base = self.annotation_of(node);
        let item = self.variable_type(node, node.field("declarator"), base, element);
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
        let declarator = node.field("declarator");
        let list = declarator.and_then(|declarator| declarator.field("parameters"));
        let params = children(list).map(|param| self.bind_parameter(param)).collect();
        let trailing_type = declarator.and_then(|declarator| declarator.child("trailing_return_type"));
        let declared = trailing_type.map_or(UNKNOWN, |annotation| self.annotation(annotation));

        let outer_returns = std::mem::replace(&mut self.returns, declared);
        self.out.begin_returns();
        self.visit_field(node, "body");
        let inferred = self.out.end_returns();
        self.returns = outer_returns;
        let returns = self.out.first(&[declared, inferred]);
        self.out.function(params, returns)
    }
}
