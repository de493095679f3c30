//! Statements and expressions: their values, and the references in them.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "selector_expression" => {
                let value = self.path(node);
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "call_expression" => self.call(node),
            "func_literal" => self.function_value(node),
            "interpreted_string_literal" | "raw_string_literal" => self.out.library("string", Vec::new()),
            "composite_literal" | "type_assertion_expression" | "type_conversion_expression" => {
                node.children().filter(|child| child.field_name() != "type").for_each(|child| _ = self.visit(child));
                self.annotation_of(node, "type")
            }
            "keyed_element" => {
                // A bare name before the colon is a field.
                let key = node.field("key").and_then(Node::first).filter(|key| key.kind() != "identifier");
                key.map(|key| self.visit(key));
                self.visit_field(node, "value")
            }
            "parenthesized_expression" | "variadic_argument" => node.first().map_or(UNKNOWN, |inner| self.visit(inner)),
            "unary_expression" => {
                let operand = self.visit_field(node, "operand");
                if node.text_of("operator") == "<-" { self.out.implicit_call(operand, "_item") } else { operand }
            }
            "index_expression" | "slice_expression" => {
                let container = self.visit_field(node, "operand");
                node.children().skip(1).for_each(|index| _ = self.visit(index));
                if node.kind() == "slice_expression" { container } else { self.out.implicit_call(container, "_item") }
            }
            "short_var_declaration" | "receive_statement" | "range_clause" => self.assignment(node),
            "block"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "default_case"
            | "communication_case" => {
                let outer = self.out.enter();
                self.visit_children(node);
                self.out.leave(outer);
                UNKNOWN
            }
            "type_switch_statement" => self.type_switch(node),
            kind if kind.ends_with("_type") || kind == "type_identifier" => self.annotation(node),
            _ if node.is_leaf() || self.declare(node) => UNKNOWN,
            _ => self.visit_children(node),
        }
    }
}

impl Reader<'_> {
    /// Like [`Self::visit`], but the last name is left for the caller to refer to.
    fn path(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" => self.out.lookup(node.text(), Space::TERM.and(Space::TYPE)),
            "selector_expression" => {
                let base = self.visit_field(node, "operand");
                self.out.member(base, node.text_of("field"), Space::TERM)
            }
            _ => self.visit(node),
        }
    }

    fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return UNKNOWN };
        let mut arguments = children(node.field("arguments"));
        if matches!(function.text(), "new" | "make") {
            let made = arguments.next().map_or(UNKNOWN, |made| self.annotation(made));
            arguments.for_each(|size| _ = self.visit(size));
            return made;
        }
        // `(*T)(value)` is a conversion.
        if function.text().starts_with("(*") {
            arguments.for_each(|value| _ = self.visit(value));
            let class = self.visit(function);
            return self.out.instance(class);
        }
        let generic = self.path(function);
        let type_arguments = children(node.field("type_arguments")).map(|argument| self.annotation(argument)).collect();
        let callee = self.out.apply(generic, type_arguments);
        let values = arguments.map(|argument| self.visit(argument)).collect();
        self.out.refer_call(callee, values, function.field("field").unwrap_or(function))
    }

    /// The values that an expression or a list of them gives to `count` names.
    pub fn values(&mut self, right: Option<Node>, count: usize) -> Vec<ExprId> {
        let nodes: Vec<Node> = match right {
            Some(list) if list.kind() == "expression_list" => list.children().collect(),
            other => other.into_iter().collect(),
        };
        let mut values: Vec<ExprId> = nodes.iter().map(|&node| self.visit(node)).collect();
        if count > 1 && nodes.len() == 1 && nodes[0].kind() == "call_expression" {
            values = (0..count).map(|position| self.out.item(values[0], position)).collect();
        }
        values.resize(count, UNKNOWN);
        values
    }

    fn assignment(&mut self, node: Node) -> ExprId {
        if !node.has_token(":=") {
            return self.visit_children(node);
        }
        let names = children(node.field("left"));
        let values = if node.kind() == "range_clause" {
            let container = self.visit_field(node, "right");
            ["_key", "_item"].map(|part| self.out.implicit_call(container, part)).to_vec()
        } else {
            self.values(node.field("right"), names.clone().count())
        };
        for (name, value) in names.zip(values) {
            // `:=` reuses a variable of the same scope, which keeps its type.
            if self.out.bound_here(name.text()).is_none() {
                self.out.bind(name.text(), Space::TERM, value);
            }
        }
        UNKNOWN
    }

    fn type_switch(&mut self, node: Node) -> ExprId {
        let outer = self.out.enter();
        self.visit_field(node, "initializer");
        let subject = self.visit_field(node, "value");
        for case in node.children().filter(|child| child.kind().ends_with("_case")) {
            let types: Vec<ExprId> = case.fields("type").map(|annotation| self.annotation(annotation)).collect();
            let switch = self.out.enter();
            self.out.bind(node.text_of("alias"), Space::TERM, if let [only] = types[..] { only } else { subject });
            case.child("statement_list").map(|body| self.visit(body));
            self.out.leave(switch);
        }
        self.out.leave(outer);
        UNKNOWN
    }
}
