//! Visits Go's statements and expressions, to find their values and the references in them.
//!
//! Indexing, ranging and receiving are read as calls of `_item` and `_key`, which `library.stub` declares.
//!
//! Invariant: a node that has no rule here still has its children visited, so the references in it are kept.

use super::Reader;
use super::indexes::is_indexed_call;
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
            "identifier" | "selector_expression" => self.named_value(node, EdgeKind::Reference),
            "assignment_statement" => {
                self.assignment(node);
                UNKNOWN
            }
            "inc_statement" | "dec_statement" => {
                self.assign(node);
                UNKNOWN
            }
            "return_statement" => {
                self.return_statement(node);
                UNKNOWN
            }
            "call_expression" => self.call(node),
            "func_literal" => self.function_value(node),
            "interpreted_string_literal" | "raw_string_literal" => self.out.library("string", Vec::new()),
            "composite_literal" => self.composite_literal(node),
            "type_conversion_expression" if is_indexed_call(node) => self.misread_call(node),
            "type_assertion_expression" | "type_conversion_expression" => {
                self.visit_field(node, "operand");
                self.annotation_of(node, "type")
            }
            "type_instantiation_expression" => self.instantiation(node),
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
    /// Like [`Self::visit`], but the last name of `a.b.c` is left for the caller to refer to. The path may be one that
    /// the grammar took for a type.
    pub fn path(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "type_identifier" | "package_identifier" => {
                self.out.lookup(node.text(), Space::TERM.and(Space::TYPE))
            }
            "selector_expression" => {
                let base = self.visit_field(node, "operand");
                self.out.member(base, node.text_of("field"), Space::TERM)
            }
            "qualified_type" => {
                let base = node.first().map_or(UNKNOWN, |qualifier| self.named_value(qualifier, EdgeKind::Reference));
                self.out.member(base, node.text_of("name"), Space::TERM)
            }
            _ => self.visit(node),
        }
    }

    /// Reads a path, and records a use of its last name.
    pub fn named_value(&mut self, path: Node, kind: EdgeKind) -> ExprId {
        let value = self.path(path);
        self.out.refer(kind, value, last_name(path))
    }

    /// Reads `a, b.c = d, e`, or a `range` clause or `case` that is written with `=`.
    pub fn assignment(&mut self, node: Node) {
        let places = node.field("left").map(|places| self.assign(places)).unwrap_or_default();
        let values = self.assigned_values(node.field("right"), places.len());
        if node.text_of("operator") == "=" {
            for (value, place) in values.into_iter().zip(places) {
                self.demand_fit(value, place, node);
            }
        }
    }

    /// Reads the children of `holder` as places that are given a value, and returns what each holds.
    fn assign(&mut self, holder: Node) -> Vec<ExprId> {
        let mut places = Vec::new();
        for place in holder.children() {
            if place.kind() == "parenthesized_expression" {
                places.extend(self.assign(place));
            } else if place.kind() == "selector_expression" && !self.is_in_package(place) {
                places.push(self.named_value(place, EdgeKind::Write));
            } else {
                places.push(self.visit(place));
            }
        }
        places
    }

    /// Whether `a.b` is a member of an imported package, and not of a value.
    pub fn is_in_package(&mut self, path: Node) -> bool {
        let Some(qualifier) = path.first().filter(|qualifier| qualifier.is_leaf()) else { return false };
        self.packages.contains(qualifier.text()) && self.out.local(qualifier.text()).is_none()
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
        if matches!(function.text(), "new" | "make") && self.out.local(function.text()).is_none() {
            return self.allocation(node);
        }
        if function.text().starts_with("(*") {
            return self.pointer_conversion(node, function);
        }
        if function.kind() == "index_expression" {
            return self.call_of_index(node, function);
        }
        let generic = self.path(function);
        let callee = self.with_type_arguments(generic, node);
        let arguments: Vec<ExprId> = children(node.field("arguments")).map(|argument| self.visit(argument)).collect();
        self.demand_arguments(callee, &arguments, node);
        if function.kind() == "identifier" && self.out.means_variable(function.text(), Space::TERM) {
            return self.out.refer_call_of_value(callee, arguments, function);
        }
        self.out.refer_call(callee, arguments, last_name(function))
    }

    /// Reads `new(T)` or `make(T, size)`, whose value is a `T`, or `new(value)`.
    fn allocation(&mut self, call: Node) -> ExprId {
        let mut arguments = children(call.field("arguments"));
        let made = arguments.next().map_or(UNKNOWN, |made| self.type_or_value(made, EdgeKind::Type));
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

/// The node that gives a use its line: `c` in `a.b.c`, which may span several.
pub fn last_name(path: Node) -> Node {
    match path.kind() {
        "selector_expression" => path.field("field").unwrap_or(path),
        "qualified_type" => path.field("name").unwrap_or(path),
        _ => path,
    }
}
