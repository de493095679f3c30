//! Visits Go's statements and expressions, to find their values and the references in them.
//!
//! Indexing, ranging and receiving are read as calls of `_item` and `_key`, which `library.stub` declares.
//!
//! Invariant: a node that has no rule here still has its children visited, so the references in it are kept.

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
            "composite_literal" | "type_assertion_expression" | "type_conversion_expression" => self.typed_value(node),
            "keyed_element" => self.keyed_element(node),
            "parenthesized_expression" | "variadic_argument" => self.visit_optional(node.first()),
            "unary_expression" => self.unary(node),
            "index_expression" | "slice_expression" => self.index_or_slice(node),
            "short_var_declaration" | "receive_statement" | "range_clause" => {
                self.short_declaration(node);
                UNKNOWN
            }
            "block"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "default_case"
            | "communication_case" => self.scoped(|reader| reader.visit_children(node)),
            "type_switch_statement" => {
                self.type_switch(node);
                UNKNOWN
            }
            kind if kind.ends_with("_type") || kind == "type_identifier" => self.annotation(node),
            _ if node.is_leaf() => UNKNOWN,
            _ => {
                let was_declaration = self.declare(node);
                if was_declaration { UNKNOWN } else { self.visit_children(node) }
            }
        }
    }
}

impl Reader<'_> {
    /// Like [`Self::visit`], but the last name of `a.b.c` is left for the caller to refer to.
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

    /// Reads an expression that spells out its own type, such as `T{…}`, `x.(T)` or `[]byte(x)`.
    fn typed_value(&mut self, node: Node) -> ExprId {
        for child in node.children() {
            if child.field_name() != "type" {
                self.visit(child);
            }
        }
        self.annotation_of(node, "type")
    }

    /// Reads `key: value` in a literal. A bare name before the colon is taken for a field, and is not a reference.
    fn keyed_element(&mut self, node: Node) -> ExprId {
        if let Some(key) = node.field("key").and_then(Node::first)
            && key.kind() != "identifier"
        {
            self.visit(key);
        }
        self.visit_field(node, "value")
    }

    /// `<-channel` is an item of the channel. Any other operator, such as `&` or `*`, keeps its operand's value.
    fn unary(&mut self, node: Node) -> ExprId {
        let operand = self.visit_field(node, "operand");
        if node.text_of("operator") == "<-" { self.out.implicit_call(operand, "_item") } else { operand }
    }

    fn index_or_slice(&mut self, node: Node) -> ExprId {
        let container = self.visit_field(node, "operand");
        for index in node.children().skip(1) {
            self.visit(index);
        }
        if node.kind() == "slice_expression" { container } else { self.out.implicit_call(container, "_item") }
    }

    fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return UNKNOWN };
        if matches!(function.text(), "new" | "make") {
            return self.allocation(node);
        }
        if function.text().starts_with("(*") {
            return self.pointer_conversion(node, function);
        }
        let generic = self.path(function);
        let callee = self.with_type_arguments(generic, node);
        let arguments = children(node.field("arguments")).map(|argument| self.visit(argument)).collect();
        let name = function.field("field").unwrap_or(function);
        self.out.refer_call(callee, arguments, name)
    }

    /// Reads `new(T)` or `make(T, size)`, whose value is a `T`.
    fn allocation(&mut self, call: Node) -> ExprId {
        let mut arguments = children(call.field("arguments"));
        let made = arguments.next().map_or(UNKNOWN, |made_type| self.annotation(made_type));
        for size in arguments {
            self.visit(size);
        }
        made
    }

    /// Reads `(*T)(value)`, which the grammar takes for a call.
    fn pointer_conversion(&mut self, call: Node, pointer_type: Node) -> ExprId {
        for converted in children(call.field("arguments")) {
            self.visit(converted);
        }
        let class = self.visit(pointer_type);
        self.out.instance(class)
    }

    /// Reads `switch alias := subject.(type) { … }`. In a case that names just one type, the alias has that type.
    fn type_switch(&mut self, node: Node) {
        let outer = self.out.enter();
        self.visit_field(node, "initializer");
        let subject = self.visit_field(node, "value");
        for case in node.children().filter(|child| child.kind().ends_with("_case")) {
            let types: Vec<ExprId> = case.fields("type").map(|annotation| self.annotation(annotation)).collect();
            let alias = if let [only] = types[..] { only } else { subject };
            self.scoped(|reader| {
                reader.out.bind(node.text_of("alias"), Space::TERM, alias);
                reader.visit_optional(case.child("statement_list"));
            });
        }
        self.out.leave(outer);
    }
}
