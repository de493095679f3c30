//! Visits C#'s statements and expressions, reports the references in them, and gives their values.
//!
//! Invariant: a node in its parent's `type` field is always read as a type, whatever its kind. That
//! gives a cast, an array creation and `default(T)` their values.

use super::literals::evident_type;
use super::{Reader, implicit};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// The name under which `a` is bound while `.b` is read in `a?.b`.
pub const TESTED: &str = "?";

/// The last child that is an expression. It looks among all tokens, since that can be the keyword `this`.
pub fn last_operand(node: Node) -> Option<Node> {
    node.tokens().filter(|part| !part.kind().ends_with("comment") && !matches!(part.text(), ";" | ")")).last()
}

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        if node.field_name() == "type" {
            return self.annotation(node);
        }
        match node.kind() {
            "identifier"
            | "generic_name"
            | "member_access_expression"
            | "member_binding_expression"
            | "alias_qualified_name"
            | "qualified_name" => self.access(node, EdgeKind::Reference),
            // The grammar has no rule for `this` and `base`, and a keyword has no kind.
            "" => self.keyword_value(node.text()),
            "null_literal" => self.out.add(Expr::Null),
            // This is the `string` of `string.Format(…)`.
            "predefined_type" => {
                let instance = self.annotation(node);
                self.out.type_of(instance)
            }
            "invocation_expression" => self.invocation(node),
            "constructor_initializer" => {
                let keyword = if node.has_token("base") { "base" } else { "this" };
                self.call_constructor(keyword, node.child("argument_list"), node)
            }
            "object_creation_expression" => {
                let Some(class) = node.field("type") else { return UNKNOWN };
                self.construct(class, node)
            }
            "array_creation_expression" | "stackalloc_expression" => {
                let array = self.annotation_of(node);
                self.initializer(node.child("initializer_expression"), array);
                array
            }
            "implicit_array_creation_expression" => self.implicit_array(node),
            "anonymous_object_creation_expression" => self.anonymous_object(node),
            "with_expression" => self.with_expression(node),
            "implicit_object_creation_expression"
            | "collection_expression"
            | "lambda_expression"
            | "anonymous_method_expression"
            | "conditional_expression"
            | "switch_expression" => self.visit_as(node, UNKNOWN),
            "parenthesized_expression" | "checked_expression" | "ref_expression" | "argument" => {
                self.visit_optional(last_operand(node))
            }
            "cast_expression" => {
                let target = self.annotation_of(node);
                self.visit_optional_as(node.field("value"), target);
                target
            }
            "tuple_expression" => {
                let items = self.visit_all(node);
                self.out.tuple(items)
            }
            "assignment_expression" => self.assignment(node),
            "prefix_unary_expression" | "postfix_unary_expression" => self.unary(node),
            "binary_expression" => self.binary(node),
            "conditional_access_expression" => self.conditional_access(node, Self::visit),
            "element_access_expression" => {
                let container = self.visit_field(node, "expression");
                self.element(container, node.field("subscript"))
            }
            "element_binding_expression" => {
                let container = self.out.lookup(TESTED, Space::VALUE);
                self.element(container, Some(node))
            }
            "await_expression" => {
                let task = self.visit_last(node);
                self.out.implicit_call(task, implicit::RESULT)
            }
            "as_expression" => {
                self.visit_field(node, "left");
                self.optional_annotation(node.field("right"))
            }
            "is_pattern_expression" => {
                let subject = self.visit_field(node, "expression");
                self.optional_pattern(node.field("pattern"), subject);
                self.out.library("bool", Vec::new())
            }
            "declaration_expression" | "catch_declaration" => self.bind_declared(node, UNKNOWN),
            "switch_statement" => self.scoped(|reader| reader.switch_statement(node)),
            "foreach_statement" => self.scoped(|reader| reader.foreach_statement(node)),
            "query_expression" => self.scoped(|reader| reader.query(node)),
            "return_statement" | "yield_statement" => self.return_statement(node),
            "arrow_expression_clause" => self.visit_optional_as(last_operand(node), self.returns.expected),
            // A label is no use of a member that has its name.
            "labeled_statement" => self.visit_optional(node.children().last()),
            "block" | "for_statement" | "catch_clause" | "using_statement" | "fixed_statement" => {
                self.scoped(|reader| reader.visit_children(node))
            }
            // A declaration reads its own attributes, and the names in a directive are not the program's.
            "attribute_list" | "preproc_if" | "preproc_pragma" => UNKNOWN,
            _ => {
                let is_declaration = self.declare(node);
                if is_declaration { UNKNOWN } else { self.operation(node) }
            }
        }
    }
}

impl Reader<'_> {
    /// The value of `this` or `base`.
    pub fn keyword_value(&mut self, keyword: &str) -> ExprId {
        match keyword {
            "this" => self.out.instance_of(self.class),
            "base" => self.out.add(Expr::Super(self.class)),
            _ => UNKNOWN,
        }
    }

    /// Records a use of what `name` or `a.name` means, on the line of the name.
    fn access(&mut self, node: Node, kind: EdgeKind) -> ExprId {
        let named = self.path(node, Space::VALUE.and(Space::TYPE));
        self.out.refer(kind, named.target, node.field("name").unwrap_or(node));
        named.applied
    }

    /// Reads what an assignment, an increment or a `ref` or `out` argument changes, and gives what that holds.
    pub fn write(&mut self, target: Node) -> ExprId {
        match target.kind() {
            "identifier" | "member_access_expression" | "member_binding_expression" => {
                self.access(target, EdgeKind::Write)
            }
            "conditional_access_expression" => self.conditional_access(target, Self::write),
            _ => self.visit(target),
        }
    }

    fn assignment(&mut self, node: Node) -> ExprId {
        let Some(target) = node.field("left") else { return self.visit_children(node) };
        if matches!(target.kind(), "tuple_expression" | "declaration_expression") {
            let value = self.visit_field(node, "right");
            self.deconstruct(target, value);
            return value;
        }
        let held = self.write(target);
        self.visit_optional_as(node.field("right"), held);
        held
    }

    fn unary(&mut self, node: Node) -> ExprId {
        if node.has_token("++") || node.has_token("--") {
            return node.first().map_or(UNKNOWN, |target| self.write(target));
        }
        let operand = self.visit_last(node);
        // The `^1` of an index is no number.
        if node.has_token("^") { UNKNOWN } else { operand }
    }

    fn binary(&mut self, node: Node) -> ExprId {
        let operator = node.text_of("operator");
        let left = self.visit_field(node, "left");
        let expected = if operator == "??" { left } else { UNKNOWN };
        let right = self.visit_optional_as(node.field("right"), expected);
        let is_integer = |side| node.field(side).is_some_and(|operand| operand.kind() == "integer_literal");
        match operator {
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => self.out.library("bool", Vec::new()),
            "+" if left == self.string || right == self.string => self.string,
            "<<" | ">>" | ">>>" => left,
            "??" => self.out.union(vec![left, right]),
            // An integer takes on the type of the other operand, even if that is not known.
            _ if is_integer("right") => left,
            _ if is_integer("left") => right,
            _ => self.out.union(vec![left, right]),
        }
    }

    /// Reads the children of any other node, and gives a value if its syntax shows one.
    fn operation(&mut self, node: Node) -> ExprId {
        let last = self.visit_last(node);
        match evident_type(node) {
            Some("String") => self.string,
            Some(name) => self.out.library(name, Vec::new()),
            None if node.kind() == "default_expression" => last,
            None => UNKNOWN,
        }
    }

    /// Reads `a?.b`, and has `read` take the part after the question mark.
    fn conditional_access(&mut self, node: Node, read: fn(&mut Self, Node) -> ExprId) -> ExprId {
        let tested = self.visit_field(node, "condition");
        let Some(rest) = node.children().last() else { return UNKNOWN };
        // The name needs no scope, which would hide the `x` of `a?.TryGet(out var x)` from the code after it.
        self.out.bind(TESTED, Space::VALUE, tested);
        let value = read(self, rest);
        self.out.expire(TESTED, tested);
        value
    }

    /// The value of `container[…]`, where `subscript` holds the arguments.
    pub fn element(&mut self, container: ExprId, subscript: Option<Node>) -> ExprId {
        let Some(subscript) = subscript else { return UNKNOWN };
        let indexes = self.visit_all(subscript);
        if subscript.first().is_some_and(|index| index.child("range_expression").is_some()) {
            return container;
        }
        let indexer = self.out.member(container, implicit::ITEM, Space::CALL);
        self.out.call(indexer, indexes)
    }

    fn foreach_statement(&mut self, node: Node) -> ExprId {
        let items = self.visit_field(node, "right");
        let declared = self.annotation_of(node);
        let yielded = self.out.implicit_call(items, implicit::EACH);
        let item = self.out.first(&[declared, yielded]);
        match node.field("left") {
            Some(name) if name.kind() == "identifier" => self.out.bind(name.text(), Space::TERM, item),
            Some(names) => self.deconstruct(names, item),
            None => {}
        }
        self.visit_field(node, "body");
        UNKNOWN
    }

    /// Reads `from item in items where … select …`, and gives the sequence that it makes.
    fn query(&mut self, node: Node) -> ExprId {
        let mut selected = UNKNOWN;
        for clause in node.children() {
            match clause.kind() {
                "from_clause" | "join_clause" => self.range_variable(clause),
                "let_clause" => {
                    let value = self.visit_optional(clause.children().last());
                    self.out.bind(clause.text_of("name"), Space::TERM, value);
                }
                "select_clause" => selected = self.visit_last(clause),
                // This is the name after `into`.
                "identifier" => self.out.bind(clause.text(), Space::TERM, std::mem::take(&mut selected)),
                _ => selected = self.visit_children(clause),
            }
        }
        self.out.library("IEnumerable`1", vec![selected])
    }

    /// Reads `from item in items`, or `join item in items on … equals … into group`.
    fn range_variable(&mut self, clause: Node) {
        let mut operands = clause.children().filter(|part| part.field_name().is_empty());
        let items = self.visit_optional(operands.next());
        let declared = self.annotation_of(clause);
        let yielded = self.out.implicit_call(items, implicit::EACH);
        // A query of a database's set reads its table.
        self.out.refer(EdgeKind::Call, yielded, clause);
        let item = self.out.first(&[declared, yielded]);
        self.out.bind(clause.text_of("name"), Space::TERM, item);
        for operand in operands {
            if operand.kind() == "join_into_clause" {
                self.out.bind(operand.text_of("name"), Space::TERM, items);
            } else {
                self.visit(operand);
            }
        }
    }
}
