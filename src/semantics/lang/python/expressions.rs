//! Visits Python's expressions, to find their values and the references in them.
//!
//! A list, set or dictionary is taken to hold items of the same type as its first.
//!
//! Invariant: a node that has no rule here still has its children visited, so the references in it are kept.

use super::{Reader, last_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::{Walk, starts_upper};

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "attribute" => self.refer_path(EdgeKind::Reference, node),
            "call" => self.call(node),
            "assignment" => self.assignment(node),
            "string" | "concatenated_string" => {
                self.visit_children(node);
                self.class_path(node);
                self.out.library("str", Vec::new())
            }
            "integer" | "float" | "true" | "false" => self.out.library("int", Vec::new()),
            "none" => self.out.add(Expr::Null),
            "parenthesized_expression" | "await" => self.visit_optional(node.first()),
            "keyword_argument" => {
                let value = self.visit_field(node, "value");
                self.out.labelled(node.text_of("name"), value)
            }
            "list_splat" | "dictionary_splat" => {
                self.visit_children(node);
                self.out.add(Expr::Spread)
            }
            "named_expression" => self.named_expression(node),
            "subscript" => self.subscript(EdgeKind::Reference, node),
            "tuple" | "expression_list" => {
                let items = self.visit_all(node);
                self.out.tuple(items)
            }
            "list" | "set" => {
                let first_item = self.visit_all(node).into_iter().take(1).collect();
                self.out.library("list", first_item)
            }
            "dictionary" => {
                let first_value = self.visit_all(node).first().copied().unwrap_or(UNKNOWN);
                self.out.library("dict", vec![UNKNOWN, first_value])
            }
            "pair" => self.visit_last(node),
            "list_comprehension" | "set_comprehension" | "generator_expression" | "dictionary_comprehension" => {
                self.comprehension(node, UNKNOWN)
            }
            "conditional_expression" => self.conditional(node),
            "boolean_operator" => self.boolean_operator(node),
            "lambda" => self.lambda(node, None),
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
            "identifier" => self.out.lookup(node.text(), Space::ANY),
            "attribute" => {
                let base = self.visit_field(node, "object");
                self.out.member(base, node.text_of("attribute"), Space::ANY)
            }
            _ => self.visit(node),
        }
    }

    /// Records a use of `a` or `a.b.c` on the line of its last name, and returns its value.
    pub fn refer_path(&mut self, kind: EdgeKind, node: Node) -> ExprId {
        let value = self.path(node);
        let Some(name) = node.field("attribute") else { return self.out.refer(kind, value, node) };
        self.out.refer(kind, value, name);
        let value = reading::member(self, node, value).unwrap_or(value);
        self.member_of_unknown_module(node, name);
        self.narrowed_attribute(node, value)
    }

    /// Reads `name := value`.
    fn named_expression(&mut self, node: Node) -> ExprId {
        let value = self.visit_field(node, "value");
        if let Some(name) = node.field("name") {
            self.assign(name, value);
        }
        value
    }

    /// Reads `items[0]`, `items[1:]` or `Box[int]`. `kind` is what the code does with the field in `movie["title"]`.
    pub fn subscript(&mut self, kind: EdgeKind, node: Node) -> ExprId {
        let Some(written) = node.field("value") else { return UNKNOWN };
        let container = self.visit(written);
        let mut field = UNKNOWN;
        for index in node.fields("subscript") {
            self.visit(index);
            field = self.refer_subscript(kind, written, container, index);
        }
        if node.child("slice").is_some() {
            return container;
        }
        let item = self.out.implicit_call(container, "__getitem__");
        if !starts_upper(last_name(written)) {
            return if field == UNKNOWN { item } else { self.out.union(vec![field, item]) };
        }
        // `Box[int]` is the class itself. The type of its instance is known only if `Box` really is a class.
        let instance = self.out.instance(container);
        let class = self.out.type_of(instance);
        self.out.first(&[field, class, item])
    }

    /// Reads `chosen if test else otherwise`.
    fn conditional(&mut self, node: Node) -> ExprId {
        let parts: Vec<Node> = node.children().collect();
        let [chosen, test, otherwise] = parts[..] else { return self.visit_children(node) };
        self.visit(test);
        let if_true = self.visit_where(test, chosen);
        let if_false = self.visit(otherwise);
        self.out.union(vec![if_true, if_false])
    }

    /// `left and right` is taken to be `right`, and `left or right` to be either.
    fn boolean_operator(&mut self, node: Node) -> ExprId {
        let Some(left) = node.field("left") else { return UNKNOWN };
        let Some(right) = node.field("right") else { return UNKNOWN };
        let left_value = self.visit(left);
        if node.text_of("operator") == "and" {
            return self.visit_where(left, right);
        }
        let right_value = self.visit(right);
        self.out.union(vec![left_value, right_value])
    }

    /// Reads a lambda. If it is an argument, its parameters get their types from `call`, the call up to it.
    pub fn lambda(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let params = children(node.field("parameters"));
        // Default values are evaluated outside the lambda.
        for param in params.clone() {
            self.visit_field(param, "value");
        }
        let outer = self.out.enter();
        for (position, param) in params.enumerate() {
            let value = self.out.callback_param(call, position);
            self.assign(param.first().unwrap_or(param), value);
        }
        let returns = self.visit_field(node, "body");
        self.out.leave(outer);
        self.out.function(Vec::new(), returns)
    }

    /// Reads the clauses before the body, which is written first but uses the variables that they bind. The body
    /// should be of the type of `expected`.
    pub fn comprehension(&mut self, node: Node, expected: ExprId) -> ExprId {
        let outer = self.out.enter();
        for clause in node.children().filter(|child| child.field_name() != "body") {
            if clause.kind() == "for_in_clause" {
                self.loop_header(clause);
            } else {
                self.guard(clause);
            }
        }
        let item = node.field("body").map_or(UNKNOWN, |body| self.visit_as(body, expected));
        self.out.leave(outer);
        match node.kind() {
            "dictionary_comprehension" => self.out.library("dict", vec![UNKNOWN, item]),
            _ => self.out.library("list", vec![item]),
        }
    }
}
