//! Visits Python's expressions, to find their values and the references in them.
//!
//! A list, set or dictionary is taken to hold items of the same type as its first.
//!
//! Invariant: a node that has no rule here still has its children visited, so the references in it are kept.

use super::{Reader, last_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::{Walk, starts_upper};

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "attribute" => {
                let value = self.path(node);
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "call" => self.call(node),
            "assignment" => self.assignment(node),
            "string" | "concatenated_string" => {
                self.visit_children(node);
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
            "subscript" => self.subscript(node),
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
                self.comprehension(node)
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

    /// Reads `name := value`.
    fn named_expression(&mut self, node: Node) -> ExprId {
        let value = self.visit_field(node, "value");
        if let Some(name) = node.field("name") {
            self.assign(name, value);
        }
        value
    }

    /// Reads `items[0]`, `items[1:]` or `Box[int]`.
    fn subscript(&mut self, node: Node) -> ExprId {
        let container = self.visit_field(node, "value");
        for index in node.fields("subscript") {
            self.visit(index);
        }
        if node.child("slice").is_some() {
            return container;
        }
        let item = self.out.implicit_call(container, "__getitem__");
        let may_be_class = node.first().is_some_and(|name| starts_upper(last_name(name)));
        if !may_be_class {
            return item;
        }
        // `Box[int]` is the class itself. The type of its instance is known only if `Box` really is a class.
        let instance = self.out.instance(container);
        let class = self.out.type_of(instance);
        self.out.first(&[class, item])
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

    fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return self.visit_children(node) };
        let Some(list) = node.field("arguments") else { return self.visit_children(node) };
        // In `sum(x for x in items)`, the generator takes the place of the list.
        let arguments: Vec<Node> = if list.kind() == "argument_list" { list.children().collect() } else { vec![list] };
        if let Some(value) = self.typing_call(function, &arguments) {
            return value;
        }

        let callee = self.path(function);
        let mut values = Vec::new();
        for argument in arguments {
            let value = if argument.kind() == "lambda" {
                let call_so_far = self.out.partial_call(callee, &values);
                self.lambda(argument, call_so_far)
            } else {
                self.visit(argument)
            };
            values.push(value);
        }
        let name = function.field("attribute").unwrap_or(function);
        self.out.refer_call(callee, values, name)
    }

    /// Reads the calls that only speak of types: `super()`, `cast(T, value)` and `type(value)`. For any other call,
    /// it reads nothing and returns `None`.
    fn typing_call(&mut self, function: Node, arguments: &[Node]) -> Option<ExprId> {
        match (function.text(), arguments) {
            ("super", _) => {
                let class = self.class?;
                Some(self.out.add(Expr::Super(class)))
            }
            ("cast" | "t.cast" | "typing.cast", &[class, value]) => {
                let asserted = self.annotation(class);
                let actual = self.visit(value);
                Some(self.out.first(&[asserted, actual]))
            }
            ("type", &[value]) => {
                let instance = self.visit(value);
                Some(self.out.type_of(instance))
            }
            _ => None,
        }
    }

    /// Reads a lambda. If it is an argument, its parameters get their types from `call`, the call up to it.
    fn lambda(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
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

    /// Reads the clauses before the body, which is written first but uses the variables that they bind.
    fn comprehension(&mut self, node: Node) -> ExprId {
        let outer = self.out.enter();
        for clause in node.children().filter(|child| child.field_name() != "body") {
            if clause.kind() == "for_in_clause" {
                self.loop_header(clause);
            } else {
                self.guard(clause);
            }
        }
        let item = self.visit_field(node, "body");
        self.out.leave(outer);
        match node.kind() {
            "dictionary_comprehension" => self.out.library("dict", vec![UNKNOWN, item]),
            _ => self.out.library("list", vec![item]),
        }
    }
}
