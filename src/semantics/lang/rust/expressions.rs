//! Works out the value of each expression, and records the references in it.
//!
//! Invariant: the names that a pattern binds end with the block, branch, arm or closure that they are bound for.

use super::Reader;
use super::paths::{last_name, name_node};
use super::patterns::takes_position;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Shape, Space, UNKNOWN};
use crate::semantics::lang::{Walk, starts_upper};

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "self" => self.context.this,
            "identifier" | "scoped_identifier" | "generic_function" => self.named_value(node, EdgeKind::Reference),
            "field_expression" => self.field_access(node, EdgeKind::Reference),
            "assignment_expression" | "compound_assignment_expr" => {
                if let Some(place) = node.field("left") {
                    self.assign(place);
                }
                self.visit_field(node, "right");
                UNKNOWN
            }
            "call_expression" => self.call(node),
            "macro_invocation" => self.macro_invocation(node),
            "string_literal" | "raw_string_literal" => self.out.library("str", Vec::new()),
            "boolean_literal" => self.out.library("bool", Vec::new()),
            "char_literal" => self.out.library("char", Vec::new()),
            "block" | "while_expression" => self.scoped(|reader| reader.visit_last(node)),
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
                self.let_binding(node);
                UNKNOWN
            }
            "if_expression" => self.if_expression(node),
            "match_expression" => self.match_expression(node),
            "for_expression" => self.for_expression(node),
            "closure_expression" => self.closure(node, None),
            "struct_expression" => self.struct_expression(node),
            "type_cast_expression" => {
                self.visit_field(node, "value");
                self.annotation_of(node, "type")
            }
            "tuple_expression" => {
                let elements = self.visit_all(node);
                self.out.tuple(elements)
            }
            "array_expression" => {
                // The first element gives the type of all.
                let mut elements = self.visit_all(node);
                elements.truncate(1);
                self.out.library("Array", elements)
            }
            "index_expression" => self.index_expression(node),
            "type_identifier" | "scoped_type_identifier" | "generic_type" => self.annotation(node),
            "label" | "lifetime" | "token_tree" => UNKNOWN,
            _ => {
                if !node.is_leaf() && !self.item(node) {
                    self.visit_children(node);
                }
                UNKNOWN
            }
        }
    }
}

impl Reader<'_> {
    /// Reads a `let` statement, or the `let` in a condition.
    fn let_binding(&mut self, node: Node) {
        let initial = self.visit_field(node, "value");
        self.visit_field(node, "alternative");
        let declared = self.annotation_of(node, "type");
        // A type with a hole, such as `Vec<_>`, may say less than the value does.
        let has_hole = node.field("type").is_some_and(|written| written.descendants().any(|part| part.text() == "_"));
        let options = if has_hole { [initial, declared] } else { [declared, initial] };
        let value = self.out.first(&options);
        self.bind_pattern_of(node, value);
    }

    fn if_expression(&mut self, node: Node) -> ExprId {
        let consequence = self.scoped(|reader| {
            reader.visit_field(node, "condition");
            reader.visit_field(node, "consequence")
        });
        let alternative = self.visit_field(node, "alternative");
        self.out.first(&[consequence, alternative])
    }

    fn match_expression(&mut self, node: Node) -> ExprId {
        let subject = self.visit_field(node, "value");
        self.demand_coverage(node);
        let arms = children(node.field("body"));
        let results: Vec<ExprId> = arms.map(|arm| self.visit_with_pattern(arm, subject, "value")).collect();
        self.out.first(&results)
    }

    fn for_expression(&mut self, node: Node) -> ExprId {
        let iterable = self.visit_field(node, "value");
        let iterator = self.out.implicit_call(iterable, "into_iter");
        let element = self.out.implicit_call(iterator, "_item");
        self.visit_with_pattern(node, element, "body")
    }

    /// Reads one field of `node` in a scope where the node's pattern is bound to `matched`.
    fn visit_with_pattern(&mut self, node: Node, matched: ExprId, field: &str) -> ExprId {
        self.scoped(|reader| {
            reader.bind_pattern_of(node, matched);
            reader.visit_field(node, field)
        })
    }

    /// Reads `Point { x, y }` or `Shape::Circle { radius }`.
    fn struct_expression(&mut self, node: Node) -> ExprId {
        let Some(name) = node.field("name") else { return UNKNOWN };
        let class = self.path(name, Space::TYPE);
        // A literal that ends in `..base` need not name every field.
        let has_base = children(node.field("body")).any(|part| part.kind() == "base_field_initializer");
        self.out.refer(if has_base { EdgeKind::Type } else { EdgeKind::Construct }, class, name_node(name));
        self.demand_fields(node, class);
        let owner = self.out.add(Expr::Built(class));
        for initializer in children(node.field("body")) {
            let field = initializer.field("field").or(initializer.child("identifier"));
            if initializer.kind() != "base_field_initializer"
                && let Some(field) = field.filter(|field| field.kind() != "integer_literal")
            {
                self.out.refer_member(EdgeKind::Construct, owner, field);
            }
            self.visit_children(initializer);
        }
        // An enum's variant has no instances, but is a value already.
        let instance = self.out.instance(class);
        self.out.first(&[instance, class])
    }

    /// Reads a path that stands for a value, such as `LIMIT` or `Shape::Dot`.
    pub fn named_value(&mut self, path: Node, kind: EdgeKind) -> ExprId {
        // `Point::x` is never the field `x`, which answers only to reads.
        let mut space = if path.kind() == "identifier" { Space::TERM } else { Space::CALL };
        // A macro can take a type where its arguments read like values.
        if self.macro_depth > 0 && starts_upper(last_name(path)) {
            space = space.and(Space::TYPE);
        }
        let value = self.path(path, space);
        self.out.refer(kind, value, name_node(path))
    }

    /// Reads `point.x`. A positional field is no symbol, so `pair.0` is no use of one.
    fn field_access(&mut self, node: Node, kind: EdgeKind) -> ExprId {
        let value = self.path(node, Space::VALUE);
        match node.child("field_identifier") {
            Some(name) => self.out.refer(kind, value, name),
            None => value,
        }
    }

    /// Reads the left side of an assignment, which can have several places: `(self.x, self.y) = pair`.
    fn assign(&mut self, place: Node) {
        match place.kind() {
            "field_expression" => {
                self.field_access(place, EdgeKind::Write);
            }
            "tuple_expression" | "array_expression" | "parenthesized_expression" => {
                for part in place.children() {
                    self.assign(part);
                }
            }
            _ => {
                self.visit(place);
            }
        }
    }

    fn index_expression(&mut self, node: Node) -> ExprId {
        let container = self.visit_optional(node.first());
        let index = node.children().nth(1);
        self.visit_optional(index);
        let is_slice = index.is_some_and(|index| index.kind() == "range_expression");
        if is_slice { container } else { self.out.implicit_call(container, "index") }
    }

    fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return UNKNOWN };
        let callee = if function.text() == "Default::default"
            && let Some(annotation) = expected_type(node)
        {
            let expected = self.annotation(annotation);
            self.out.member(expected, "default", Space::CALL)
        } else {
            self.path(function, Space::CALL)
        };

        let mut values = Vec::new();
        for argument in children(node.field("arguments")).filter(|child| child.kind() != "attribute_item") {
            let value = match as_closure(argument) {
                Some(closure) => {
                    let call = self.out.partial_call(callee, &values);
                    self.closure(closure, call)
                }
                None => self.visit(argument),
            };
            values.push(value);
        }
        let is_variable = function.kind() == "identifier" && self.out.means_variable(function.text(), Space::CALL);
        if is_variable || function.kind() == "parenthesized_expression" {
            return self.out.refer_call_of_value(callee, values, function);
        }
        let call = self.out.refer_call(callee, values, name_node(function));
        if starts_upper(name_node(function).text()) {
            self.out.demand_shape(Shape::Makes { call }, node);
        }
        call
    }

    /// Reads a closure. If it is an argument, `call` gives the types of the parameters that do not write theirs.
    fn closure(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let outer = self.out.enter();
        if let Some(list) = node.field("parameters") {
            self.closure_parameters(list, call);
        }
        let declared = self.annotation_of(node, "return_type");
        let inferred = self.visit_field(node, "body");
        self.out.leave(outer);
        let returns = self.out.first(&[declared, inferred]);
        self.out.function(Vec::new(), returns)
    }

    fn closure_parameters(&mut self, list: Node, call: Option<ExprId>) {
        for (position, param) in list.tokens().filter(takes_position).enumerate() {
            let is_typed = param.kind() == "parameter";
            let declared = if is_typed { self.annotation_of(param, "type") } else { UNKNOWN };
            let passed = self.out.callback_param(call, position);
            let value = self.out.first(&[declared, passed]);
            let pattern = if is_typed { param.field("pattern").unwrap_or(param) } else { param };
            self.bind_pattern(pattern, value);
        }
    }
}

/// The written type that the place of an expression evidently asks for.
fn expected_type(expression: Node) -> Option<Node> {
    let parent = expression.parent()?;
    match parent.kind() {
        // The `..base` of `Point { x, ..base }` is a `Point`.
        "base_field_initializer" => parent.parent()?.parent()?.field("name"),
        "let_declaration" => parent.field("type"),
        // The last expression of a body is what the function returns.
        "block" => parent.parent()?.field("return_type"),
        _ => None,
    }
}

/// The closure that an argument passes, by value or by reference.
fn as_closure(argument: Node) -> Option<Node> {
    let passed = if argument.kind() == "reference_expression" { argument.field("value")? } else { argument };
    if passed.kind() == "closure_expression" { Some(passed) } else { None }
}
