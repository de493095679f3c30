//! Visits Java's statements and expressions, reports the references in them, and gives their values.
//!
//! Invariant: a lambda that is an argument is read together with its call, since only the callee
//! can tell the types of its parameters.

use super::Reader;
use super::literals::evident_type;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Shape, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// A name in an expression can be a variable's, or a type's as in `Math.abs(x)`.
const VALUE_OR_TYPE: Space = Space::VALUE.and(Space::TYPE);

/// The method of the library stub that stands for what a loop or an index yields.
const ITEM: &str = "_item";

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" => self.out.refer_name(EdgeKind::Reference, node, VALUE_OR_TYPE),
            "this" => self.out.instance_of(self.class),
            "super" => self.out.add(Expr::Super(self.class)),
            "null_literal" => self.out.add(Expr::Null),
            "field_access" => self.field_access(node, &[EdgeKind::Reference]),
            "assignment_expression" | "update_expression" => self.assignment(node),
            "switch_expression" => self.switch(node),
            "switch_label" => self.switch_label(node),
            "method_invocation" => self.method_call(node),
            "explicit_constructor_invocation" => {
                self.visit_field(node, "object");
                let this_or_super = self.visit_field(node, "constructor");
                self.call_constructor(this_or_super, node)
            }
            "object_creation_expression" => self.creation(node),
            "method_reference" => self.method_reference(node),
            "lambda_expression" => {
                self.demand_returned_lambda(node);
                self.scoped(|reader| reader.lambda(node, None))
            }
            "cast_expression" | "array_creation_expression" => {
                for operand in node.children().filter(|part| part.field_name() != "type") {
                    self.visit(operand);
                }
                self.annotation_of(node)
            }
            "class_literal" => {
                let instance = self.optional_annotation(node.first());
                self.out.library("Class", vec![instance])
            }
            "array_access" => {
                let array = self.visit_field(node, "array");
                self.visit_field(node, "index");
                self.out.implicit_call(array, ITEM)
            }
            "instanceof_expression" => self.type_test(node),
            "type_pattern" => self.type_pattern(node, UNKNOWN),
            "record_pattern" => self.record_pattern(node),
            "enhanced_for_statement" => {
                self.loop_over_items(node);
                UNKNOWN
            }
            "resource" | "catch_formal_parameter" if node.field("name").is_some() => {
                self.bind_try_variable(node);
                UNKNOWN
            }
            "block"
            | "constructor_body"
            | "for_statement"
            | "try_with_resources_statement"
            | "switch_block"
            | "switch_rule" => self.scoped(|reader| reader.visit_children(node)),
            "catch_clause" => {
                self.demand_thrown(node);
                self.scoped(|reader| reader.visit_children(node))
            }
            "annotation" | "marker_annotation" => self.annotation_use(node),
            "labeled_statement" => self.visit_optional(node.children().nth(1)),
            // The label after either is not a variable.
            "break_statement" | "continue_statement" => UNKNOWN,
            kind if kind.ends_with("_type") || kind.ends_with("type_identifier") => self.type_in_expression(node),
            _ => {
                let is_declaration = self.declare(node);
                if is_declaration { UNKNOWN } else { self.operation(node) }
            }
        }
    }
}

impl Reader<'_> {
    /// Reads the children of any other node, and gives a value if the node is an operator's.
    fn operation(&mut self, node: Node) -> ExprId {
        let mut operands = self.visit_all(node);
        if let Some(name) = evident_type(node) {
            return self.out.library(name, Vec::new());
        }
        match node.kind() {
            "parenthesized_expression" | "unary_expression" => operands.first().copied().unwrap_or(UNKNOWN),
            "ternary_expression" if operands.len() == 3 => {
                let branches = operands.split_off(1);
                self.out.union(branches)
            }
            // A sum is as wide as its widest operand, and a union fits only where that one does.
            "binary_expression" => self.out.union(operands),
            _ => UNKNOWN,
        }
    }

    /// Gives the type itself, as `List<T>::size` needs, but an instance on the right of `instanceof`.
    fn type_in_expression(&mut self, node: Node) -> ExprId {
        let instance = self.annotation(node);
        if node.field_name() == "right" { instance } else { self.out.type_of(instance) }
    }

    /// Reads `object.field`, and records a use of each of `kinds`.
    fn field_access(&mut self, node: Node, kinds: &[EdgeKind]) -> ExprId {
        let base = self.visit_field(node, "object");
        let Some(name) = node.field("field") else { return UNKNOWN };
        // `Outer.this` is an instance of `Outer`.
        if name.kind() == "this" {
            return self.out.instance(base);
        }
        let field = self.out.member(base, name.text(), VALUE_OR_TYPE);
        for &kind in kinds {
            self.out.refer(kind, field, name);
        }
        field
    }

    /// Reads `total = 0`, or `total += 1` and `total++`, which also read what they write.
    fn assignment(&mut self, node: Node) -> ExprId {
        let Some(target) = node.first() else { return UNKNOWN };
        let is_plain = node.text_of("operator") == "=";
        let kinds: &[EdgeKind] = if is_plain { &[EdgeKind::Write] } else { &[EdgeKind::Write, EdgeKind::Reference] };
        let value = match target.kind() {
            "field_access" => self.field_access(target, kinds),
            "identifier" => {
                let variable = self.out.lookup(target.text(), Space::VALUE);
                for &kind in kinds {
                    self.out.refer(kind, variable, target);
                }
                variable
            }
            _ => self.visit(target),
        };
        self.visit_field(node, "right");
        value
    }

    /// Reads `@Route(path = "/")`, which sets the element `path`, or `@Route("/")`, which sets `value`.
    fn annotation_use(&mut self, node: Node) -> ExprId {
        let Some(name) = node.field("name") else { return UNKNOWN };
        // An annotation such as `@lombok.Data` needs no import.
        if name.kind() == "scoped_identifier" && name.text().starts_with(char::is_lowercase) {
            self.out.note_import(name.text());
        }
        let annotation = self.named_type(name, EdgeKind::Type);
        self.demand_elements(node, annotation);
        for argument in children(node.field("arguments")) {
            let is_pair = argument.kind() == "element_value_pair";
            let key = if is_pair { argument.text_of("key") } else { "value" };
            let element = self.out.member(annotation, key, Space::VALUE);
            self.out.refer(EdgeKind::Construct, element, argument);
            self.visit_optional(if is_pair { argument.field("value") } else { Some(argument) });
        }
        UNKNOWN
    }

    /// Reads `Base::method`, or `Base::new`, in which the keyword is not a child.
    fn method_reference(&mut self, node: Node) -> ExprId {
        let base = self.visit_optional(node.first());
        let name = node.children().skip(1).last().filter(|name| name.kind() == "identifier");
        let method = self.out.member(base, name.map_or(special::CONSTRUCTOR, Node::text), Space::CALL);
        self.out.refer(EdgeKind::Reference, method, name.unwrap_or(node))
    }

    /// Reads `shape instanceof Circle circle`, and binds any name that it declares.
    fn type_test(&mut self, node: Node) -> ExprId {
        self.visit_field(node, "left");
        self.visit_field(node, "pattern");
        let tested = self.visit_field(node, "right");
        if let Some(name) = node.field("name") {
            self.out.bind(name.text(), Space::VALUE, tested);
        }
        self.out.library("boolean", Vec::new())
    }

    /// Reads `for (Item item : items) …`.
    fn loop_over_items(&mut self, node: Node) {
        let iterable = self.visit_field(node, "value");
        let declared = self.annotation_of(node);
        let yielded = self.out.implicit_call(iterable, ITEM);
        let item = self.out.first(&[declared, yielded]);
        self.scoped(|reader| {
            reader.out.bind(node.text_of("name"), Space::VALUE, item);
            reader.visit_field(node, "body");
        });
    }

    /// Binds the variable of `try (var in = open())` or of `catch (IOException error)`.
    fn bind_try_variable(&mut self, node: Node) {
        self.visit_optional(node.child("modifiers"));
        let declared = self.annotation_of(node);
        let initial = self.visit_field(node, "value");
        let value = self.out.first(&[declared, initial]);
        self.out.bind(node.text_of("name"), Space::VALUE, value);
    }

    fn method_call(&mut self, node: Node) -> ExprId {
        let Some(name) = node.field("name") else { return UNKNOWN };
        // The parser takes a `super(…)` or `this(…)` that follows other statements for the call of a method.
        if matches!(name.text(), "super" | "this") {
            let is_super = name.text() == "super";
            let target =
                if is_super { self.out.add(Expr::Super(self.class)) } else { self.out.instance_of(self.class) };
            return self.call_constructor(target, node);
        }
        let callee = match node.field("object") {
            Some(object) => {
                let receiver = self.visit(object);
                self.out.member(receiver, name.text(), Space::CALL)
            }
            None => self.out.lookup(name.text(), Space::CALL),
        };
        self.visit_field(node, "type_arguments");
        let arguments = self.arguments(callee, node);
        let call = self.out.refer_call(callee, arguments, name);
        self.demand_handling(call, name)
    }

    /// Calls a constructor of the class of `instance` with the arguments of `node`, as `super(…)` does.
    pub fn call_constructor(&mut self, instance: ExprId, node: Node) -> ExprId {
        let constructor = self.out.member(instance, special::CONSTRUCTOR, Space::CALL);
        let arguments = self.arguments(constructor, node);
        let call = self.out.refer_call(constructor, arguments, node);
        self.demand_handling(call, node)
    }

    /// Reads `new Box<>(…)`, with any class body after it.
    fn creation(&mut self, node: Node) -> ExprId {
        let Some(name) = node.field("type") else { return UNKNOWN };
        // This is the `outer` of `outer.new Inner()`.
        if let Some(outer) = node.first()
            && outer.end() < name.start()
        {
            self.visit(outer);
        }
        let class = self.class_named(name, EdgeKind::Reference);
        let arguments = self.arguments(class.applied, node);
        let call = self.out.refer_call(class.target, arguments.clone(), name);
        self.demand_handling(call, name);
        if node.child("class_body").is_none() {
            self.out.demand_shape(Shape::Makes { call }, node);
        }
        let inferred = self.out.call(class.applied, arguments);
        let declared = self.out.instance(class.applied);
        if let Some(body) = node.child("class_body") {
            self.anonymous_class(body, declared);
        }
        // Only `new Box<>(…)` leaves its type arguments to be inferred.
        if name.text().ends_with("<>") { inferred } else { declared }
    }

    fn arguments(&mut self, callee: ExprId, call: Node) -> Vec<ExprId> {
        let mut values = Vec::new();
        for argument in children(call.field("arguments")) {
            let value = if argument.kind() == "lambda_expression" {
                let call_so_far = self.out.partial_call(callee, &values);
                if let Some(call_so_far) = call_so_far
                    && self.out.is_checking()
                {
                    let wanted = self.out.expected(call_so_far);
                    self.demand_lambda(Some(argument), wanted);
                }
                self.scoped(|reader| reader.lambda(argument, call_so_far))
            } else {
                self.visit(argument)
            };
            values.push(value);
        }
        values
    }

    /// `call` is the call that the lambda is passed to, which types the parameters that write no type.
    fn lambda(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let mut params = Vec::new();
        for (position, param) in lambda_parameters(node).enumerate() {
            if param.kind() == "identifier" {
                let value = self.out.callback_param(call, position);
                self.out.bind(param.text(), Space::VALUE, value);
            } else {
                self.bind_parameter(param);
            }
            params.push(UNKNOWN);
        }
        let returns = self.visit_field(node, "body");
        self.out.function(params, returns)
    }
}

/// The parameter of `x -> …`, or those of `(x, y) -> …`.
fn lambda_parameters(lambda: Node) -> impl Iterator<Item = Node> {
    let written = lambda.field("parameters");
    let without_brackets = written.filter(|param| param.kind() == "identifier");
    without_brackets.into_iter().chain(children(written))
}
