//! Reads C++'s calls, and the many ways to run a constructor.
//!
//! Invariant: an argument says whether it is a temporary, since overloads can differ by that alone.

use super::Reader;
use super::builtins::builtin_type;
use super::names::{Named, segments, without_arguments};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Operator, Shape, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// The functions of the library that pass their arguments to the constructor of their type argument.
const FACTORIES: [&str; 3] = ["make_unique", "make_shared", "make_optional"];

/// Gives `Cart` for the callee `std::make_unique<Cart>`.
fn class_made_by(callee: Node) -> Option<Node> {
    let last = segments(callee).pop()?;
    if !FACTORIES.contains(&without_arguments(last).text()) {
        return None;
    }
    // The argument of `make_unique<Cart[]>` is the size of an array.
    let made = last.field("arguments")?.first().filter(|made| made.field("declarator").is_none())?;
    made.field("type")
}

impl Reader<'_> {
    pub fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return UNKNOWN };
        if let Some(builtin) = builtin_type(function.text()) {
            self.visit_field(node, "arguments");
            return self.builtin(builtin);
        }
        let callee = match function.kind() {
            "field_expression" => self.member_access(function, Space::CALL),
            "identifier" | "qualified_identifier" | "template_function" => self.path(function, Space::CALL),
            _ => Named { target: UNKNOWN, applied: self.visit(function) },
        };
        let arguments = self.arguments_for(node.field("arguments"), UNKNOWN);
        if let Some(class) = class_made_by(function) {
            let constructed = self.path(class, Space::TYPE).target;
            let call = self.out.refer_call(constructed, arguments.clone(), class);
            self.out.demand_shape(Shape::Makes { call }, class);
        }
        self.named_call(callee, arguments, function.field("field").unwrap_or(function))
    }

    fn named_call(&mut self, callee: Named, arguments: Vec<ExprId>, name: Node) -> ExprId {
        self.out.refer_call(callee.target, arguments.clone(), name);
        self.out.call(callee.applied, arguments)
    }

    /// Reads `new Cart(3)` or `Cart{3}`.
    pub fn creation(&mut self, node: Node) -> ExprId {
        let Some(class) = node.field("type") else { return UNKNOWN };
        self.visit_field(node, "placement");
        self.visit_field(node, "declarator");
        // An array of pointers constructs nothing. The mask has hidden its star.
        let instance = if node.source_between(class.end(), node.end()).trim_start().starts_with('*') {
            let target = self.annotation(class);
            self.unary(Operator::Address, target)
        } else {
            self.construct(class, node.field("arguments").or(node.field("value")))
        };
        if node.kind() == "new_expression" { self.unary(Operator::Address, instance) } else { instance }
    }

    /// Reports a call of the constructor of the class that `name` spells, and gives the new instance.
    pub fn construct(&mut self, name: Node, argument_list: Option<Node>) -> ExprId {
        if !matches!(name.kind(), "type_identifier" | "qualified_identifier" | "template_type") {
            let instance = self.annotation(name);
            self.arguments_for(argument_list, instance);
            return instance;
        }
        let class = self.path(name, Space::TYPE);
        let instance = self.out.instance(class.applied);
        let arguments = self.arguments_for(argument_list, instance);
        let call = self.out.refer_call(class.target, arguments, name);
        self.out.demand_shape(Shape::Makes { call }, name);
        instance
    }

    /// Reads `size(3)` in a constructor's list of initializers. Only the linker can tell a field from a base.
    pub fn member_initializer(&mut self, node: Node) {
        let Some(name) = node.first() else { return };
        let mut field = UNKNOWN;
        if name.is_leaf() {
            let this = self.this();
            field = self.out.refer_member(EdgeKind::Write, this, name);
        }
        let class = self.path(name, Space::TYPE).target;
        let arguments = self.arguments_for(node.children().last().filter(|&list| list != name), field);
        if self.out.field_of(self.class, name.text()).is_none() {
            self.out.refer_call(class, arguments, name);
        }
    }

    /// Reads a value that must be an `instance`, which tells whose fields `{.size = 3}` names.
    pub fn value_for(&mut self, value: Option<Node>, instance: ExprId) -> ExprId {
        if value.is_some_and(|list| list.kind() == "initializer_list") {
            self.arguments_for(value, instance);
            return UNKNOWN;
        }
        self.visit_optional(value)
    }

    /// Reads a list in round or curly brackets. Any designators in it name fields of `instance`.
    pub fn arguments_for(&mut self, list: Option<Node>, instance: ExprId) -> Vec<ExprId> {
        let mut arguments = Vec::new();
        for argument in children(list) {
            arguments.push(match argument.kind() {
                "initializer_pair" => self.designated(argument, instance),
                "parameter_declaration" => self.misread_argument(argument),
                "call_expression" | "compound_literal_expression" | "binary_expression" => {
                    let value = self.visit(argument);
                    self.unary(Operator::Temporary, value)
                }
                _ => self.visit(argument),
            });
        }
        arguments
    }

    fn designated(&mut self, pair: Node, mut target: ExprId) -> ExprId {
        for designator in pair.fields("designator") {
            if designator.kind().starts_with("subscript") {
                self.visit(designator);
            } else {
                target = self.out.refer_member(EdgeKind::Construct, target, designator.first().unwrap_or(designator));
            }
        }
        self.value_for(pair.field("value"), target)
    }

    /// The grammar takes `Lock guard(mutex)` for a prototype, and so `mutex`, `find(key)` or `all[0]` for a parameter.
    fn misread_argument(&mut self, param: Node) -> ExprId {
        let Some(name) = param.field("type") else { return UNKNOWN };
        let Some(declarator) = param.field("declarator") else { return self.use_of_name(name, EdgeKind::Reference) };
        if declarator.kind() == "abstract_function_declarator" && declarator.field("declarator").is_none() {
            let callee = self.path(name, Space::CALL);
            let arguments = self.arguments_for(declarator.field("parameters"), UNKNOWN);
            let result = self.named_call(callee, arguments, name);
            return self.unary(Operator::Temporary, result);
        }
        let left = self.use_of_name(name, EdgeKind::Reference);
        self.visit(declarator);
        self.unary(if declarator.kind() == "abstract_array_declarator" { Operator::Item } else { Operator::Copy }, left)
    }
}
