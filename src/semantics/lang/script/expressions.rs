//! Expressions: their values, and the references in them.

use super::imports::required;
use super::statements::has_methods;
use super::{Reader, bare, is_function, unquoted};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, UNKNOWN, special};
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
            "this" => self.this,
            "super" => self.class.map_or(UNKNOWN, |class| self.out.add(Expr::Super(class))),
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
            "object" if has_methods(node) => self.anonymous(node),
            "class" => {
                let class = self.class_symbol(Declaration::new(Kind::Class, node), node);
                self.out.add(Expr::Symbol(class))
            }
            "parenthesized_expression" => {
                let is_cast = node.preceding().next().is_some_and(|before| before.kind() == "comment");
                let options =
                    [if is_cast { self.documented(node, "@type", "") } else { UNKNOWN }, self.visit_last(node)];
                if is_cast { self.out.first(&options) } else { options[1] }
            }
            "non_null_expression" | "sequence_expression" => self.visit_last(node),
            "await_expression" => {
                let value = self.visit_all(node).pop().unwrap_or(UNKNOWN);
                let options = [self.out.implicit_call(value, "_result"), value];
                self.out.first(&options)
            }
            "as_expression" | "satisfies_expression" | "type_assertion" => self.assertion(node, Self::visit),
            "spread_element" => {
                self.visit_children(node);
                self.out.add(Expr::Spread)
            }
            "array" => {
                let first = match node.first() {
                    Some(spread) if spread.kind() == "spread_element" => {
                        let source = spread.first().map_or(UNKNOWN, |source| self.visit(source));
                        self.out.implicit_call(source, "_item")
                    }
                    first => first.map_or(UNKNOWN, |first| self.visit(first)),
                };
                node.children().skip(1).for_each(|item| _ = self.visit(item));
                self.out.library("Array", vec![first])
            }
            "subscript_expression" => {
                let container = self.visit_field(node, "object");
                self.visit_field(node, "index");
                let key = node.field("index").map_or("", unquoted);
                let item = self.out.implicit_call(container, "at");
                let is_position = key.parse::<usize>().is_ok();
                let options = [if is_position { self.out.member(container, key, Space::TERM) } else { UNKNOWN }, item];
                self.out.first(&options)
            }
            "ternary_expression" => {
                let (Some(test), Some(then)) = (node.field("condition"), node.field("consequence")) else {
                    return self.visit_children(node);
                };
                let options = vec![self.visit_where(test, Some(then)), self.visit_field(node, "alternative")];
                self.out.union(options)
            }
            "binary_expression" => match (node.text_of("operator"), node.field("left").zip(node.field("right"))) {
                ("&&", Some((test, right))) => self.visit_where(test, Some(right)),
                ("||" | "??", _) => {
                    let options = self.visit_all(node);
                    self.out.union(options)
                }
                _ => self.visit_children(node),
            },
            "assignment_expression" | "augmented_assignment_expression" => self.assignment(node),
            "jsx_opening_element" | "jsx_self_closing_element" => self.tag(node),
            "jsx_closing_element" => UNKNOWN,
            "type_annotation" | "type_arguments" => self.annotation(node),
            _ if node.is_leaf() || self.statement(node) => UNKNOWN,
            _ => self.visit_children(node),
        }
    }
}

impl Reader<'_> {
    /// A value that is stored or returned, so that an object literal's members can be reached.
    pub fn named_value(&mut self, node: Node) -> ExprId {
        match (node.kind(), node.first()) {
            ("object", _) => self.anonymous(node),
            ("parenthesized_expression", Some(inner)) => self.named_value(inner),
            ("as_expression" | "satisfies_expression", _) => self.assertion(node, Self::named_value),
            _ => self.visit(node),
        }
    }

    fn assertion(&mut self, node: Node, read: fn(&mut Self, Node) -> ExprId) -> ExprId {
        let (mut value, mut asserted) = (node.first(), node.children().nth(1));
        if node.kind() == "type_assertion" {
            (value, asserted) = (asserted, value.and_then(Node::first));
        }
        let value = value.map_or(UNKNOWN, |value| read(self, value));
        let asserted = asserted.map(|asserted| self.annotation(asserted));
        asserted.filter(|_| node.kind() != "satisfies_expression").unwrap_or(value)
    }

    /// Like [`Self::visit`], but the last name is left for the caller to refer to.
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

    fn call(&mut self, node: Node) -> ExprId {
        if let Some(source) = required(node) {
            let module = self.out.import(unquoted(source));
            return self.out.refer(EdgeKind::Import, module, node);
        }
        let Some(function) = node.field("function").or(node.field("constructor")) else { return UNKNOWN };
        if self.test_block(node).is_some() {
            return UNKNOWN;
        }
        let mut named = self.path(function);
        if function.kind() == "super" {
            named = self.out.member(named, special::CONSTRUCTOR, Space::CALL);
        }
        let type_arguments = self.annotations(node.field("type_arguments"));
        let callee = self.out.apply(named, type_arguments);
        let mut values = Vec::new();
        for argument in children(node.field("arguments")) {
            let value = self.argument(argument, callee, &values);
            values.push(value);
        }
        let result = self.out.call(callee, values.clone());
        self.out.refer_call(named, values, function.field("property").unwrap_or(function));
        if node.kind() == "call_expression" {
            return result;
        }
        let options = [result, self.out.instance(callee)];
        self.out.first(&options)
    }

    fn argument(&mut self, node: Node, callee: ExprId, earlier: &[ExprId]) -> ExprId {
        match bare(node) {
            lambda if is_function(lambda) => {
                let call = self.out.partial_call(callee, earlier);
                self.lambda(lambda, call)
            }
            choice if choice.kind() == "ternary_expression" && choice.children().any(is_function) => {
                let options = choice.children().map(|part| self.argument(part, callee, earlier)).skip(1).collect();
                self.out.union(options)
            }
            _ => self.visit(node),
        }
    }

    fn assignment(&mut self, node: Node) -> ExprId {
        if node.kind() == "assignment_expression" && self.defining_assignment(node).is_some() {
            return UNKNOWN;
        }
        let options = [self.documented(node, "@type", ""), self.visit_field(node, "right")];
        let value = self.out.first(&options);
        let Some(left) = node.field("left") else { return value };
        self.visit(left);
        if let Some(class) = self.class.filter(|_| left.text_of("object") == "this") {
            self.out.add_member(class, left.text_of("property"), Space::TERM, value, Reach::Both);
        } else if left.kind() == "identifier"
            && let Some((scope, declared)) = self.out.local(left.text())
        {
            let value = self.out.first(&[declared, value]);
            self.out.hoist(scope, left.text(), Space::TERM, value);
        }
        value
    }

    fn tag(&mut self, node: Node) -> ExprId {
        // A tag in lower case is an element of the page, whatever else has its name.
        let is_component =
            |name: &Node| name.kind() == "member_expression" || crate::semantics::lang::starts_upper(name.text());
        if let Some(name) = node.field("name").filter(is_component) {
            let component = self.path(name);
            self.out.refer(EdgeKind::Call, component, name);
        }
        node.fields("attribute").for_each(|attribute| _ = self.visit(attribute));
        UNKNOWN
    }
}
