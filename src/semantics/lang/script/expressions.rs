//! Visits JavaScript and TypeScript expressions, to find their values and the references in them.
//!
//! Iterating and awaiting are read as calls of `_item` and `_result`, which `library.stub` declares.
//!
//! Invariant: a node that has no rule here still has its children visited, so the references in it are kept.

use super::Reader;
use super::jsdoc::Tag;
use super::shapes::{is_object_with_methods, unquoted};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Collector, Declaration, Node};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "member_expression" | "shorthand_property_identifier" => {
                let value = self.path(node);
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "this" => self.this.value,
            "super" => self.this.class.map_or(UNKNOWN, |class| self.out.add(Expr::Super(class))),
            "null" | "undefined" => self.out.add(Expr::Null),
            "string" | "template_string" => {
                self.visit_children(node);
                self.out.library("string", Vec::new())
            }
            "number" => self.out.library("number", Vec::new()),
            "true" | "false" => self.out.library("boolean", Vec::new()),
            "regex" => self.out.library("RegExp", Vec::new()),
            "call_expression" | "new_expression" => self.call(node),
            "arrow_function" | "function_expression" | "generator_function" | "method_definition" => {
                self.lambda(node, None)
            }
            "object" if is_object_with_methods(node) => self.anonymous_type(node),
            "class" => {
                let class = self.class_symbol(Declaration::new(Kind::Class, node), node);
                self.out.add(Expr::Symbol(class))
            }
            "parenthesized_expression" => self.parenthesized(node),
            "non_null_expression" | "sequence_expression" => self.visit_last(node),
            "await_expression" => {
                // Awaiting anything but a promise gives the value itself.
                let awaited = self.visit_last(node);
                let resolved = self.out.implicit_call(awaited, "_result");
                self.out.first(&[resolved, awaited])
            }
            "as_expression" | "satisfies_expression" | "type_assertion" => self.assertion(node, Self::visit),
            "spread_element" => {
                self.visit_children(node);
                self.out.add(Expr::Spread)
            }
            "array" => self.array(node),
            "subscript_expression" => self.subscript(node),
            "ternary_expression" => self.ternary(node),
            "binary_expression" => self.binary(node),
            "assignment_expression" => {
                let was_definition = self.try_defining_assignment(node);
                if was_definition { UNKNOWN } else { self.assignment(node) }
            }
            "augmented_assignment_expression" => self.assignment(node),
            "jsx_opening_element" | "jsx_self_closing_element" => {
                self.jsx_tag(node);
                UNKNOWN
            }
            "jsx_closing_element" => UNKNOWN,
            "type_annotation" | "type_arguments" => self.annotation(node),
            _ if node.is_leaf() => UNKNOWN,
            _ => {
                let was_statement = self.statement(node);
                if was_statement { UNKNOWN } else { self.visit_children(node) }
            }
        }
    }
}

impl Reader<'_> {
    /// Like [`Self::visit`], but the last name of `a.b.c` is left for the caller to refer to.
    pub fn path(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "shorthand_property_identifier" => self.out.lookup(node.text(), Space::TERM),
            "member_expression" => {
                let base = self.visit_field(node, "object");
                self.out.member(base, node.text_of("property"), Space::TERM)
            }
            "non_null_expression" => node.first().map_or(UNKNOWN, |inner| self.path(inner)),
            _ => self.visit(node),
        }
    }

    /// Reads a value that is stored or returned. An object literal then gets a type even if it has no methods, so that
    /// other code can reach its members.
    pub fn kept_value(&mut self, node: Node) -> ExprId {
        match (node.kind(), node.first()) {
            ("object", _) => self.anonymous_type(node),
            ("parenthesized_expression", Some(inner)) => self.kept_value(inner),
            ("as_expression" | "satisfies_expression", _) => self.assertion(node, Self::kept_value),
            _ => self.visit(node),
        }
    }

    pub fn optional_kept_value(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.kept_value(node))
    }

    /// Reads `value as T`, `<T>value` or `value satisfies T`. The last only checks the value, and keeps its type.
    fn assertion(&mut self, node: Node, read_value: fn(&mut Self, Node) -> ExprId) -> ExprId {
        let first = node.first();
        let second = node.children().nth(1);
        let type_comes_first = node.kind() == "type_assertion";
        let value = if type_comes_first { second } else { first };
        let annotation = if type_comes_first { first.and_then(Node::first) } else { second };

        let value = value.map_or(UNKNOWN, |value| read_value(self, value));
        // `value as const` names no type.
        let Some(annotation) = annotation else { return value };
        let asserted = self.annotation(annotation);
        if node.kind() == "satisfies_expression" { value } else { asserted }
    }

    /// Brackets after a comment may be JSDoc's cast, `/** @type {T} */ (value)`.
    fn parenthesized(&mut self, node: Node) -> ExprId {
        let follows_comment = node.preceding().next().is_some_and(|before| before.kind() == "comment");
        if !follows_comment {
            return self.visit_last(node);
        }
        let documented = self.documented(node, Tag::Type);
        let value = self.visit_last(node);
        self.out.first(&[documented, value])
    }

    /// An array is taken to hold items of the same type as its first.
    fn array(&mut self, node: Node) -> ExprId {
        let first_item = match node.first() {
            Some(spread) if spread.kind() == "spread_element" => {
                let source = self.visit_optional(spread.first());
                self.out.implicit_call(source, "_item")
            }
            first => self.visit_optional(first),
        };
        for item in node.children().skip(1) {
            self.visit(item);
        }
        self.out.library("Array", vec![first_item])
    }

    /// Reads `container[index]`. A literal number picks that item of a tuple.
    fn subscript(&mut self, node: Node) -> ExprId {
        let container = self.visit_field(node, "object");
        self.visit_field(node, "index");
        let any_item = self.out.implicit_call(container, "at");
        let key = node.field("index").map_or("", unquoted);
        let is_position = key.parse::<usize>().is_ok();
        let tuple_item = if is_position { self.out.member(container, key, Space::TERM) } else { UNKNOWN };
        self.out.first(&[tuple_item, any_item])
    }

    fn ternary(&mut self, node: Node) -> ExprId {
        let Some(test) = node.field("condition") else { return self.visit_children(node) };
        let Some(consequence) = node.field("consequence") else { return self.visit_children(node) };
        let if_true = self.visit_where(test, Some(consequence));
        let if_false = self.visit_field(node, "alternative");
        self.out.union(vec![if_true, if_false])
    }

    /// `left && right` is taken to be `right`, and `left || right` or `left ?? right` to be either.
    fn binary(&mut self, node: Node) -> ExprId {
        match (node.text_of("operator"), node.field("left"), node.field("right")) {
            ("&&", Some(test), Some(right)) => self.visit_where(test, Some(right)),
            ("||" | "??", ..) => {
                let options = self.visit_all(node);
                self.out.union(options)
            }
            _ => self.visit_children(node),
        }
    }
}
