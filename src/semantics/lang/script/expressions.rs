//! Visits JavaScript and TypeScript expressions, to find their values and the references in them.
//!
//! Iterating and awaiting are read as calls of `_item` and `_result`, which `library.stub` declares.
//!
//! Invariant: a node that has no rule here still has its children visited, so the references in it are kept.

use super::Reader;
use super::functions::Surroundings;
use super::literals::Wanted;
use super::repair::masked_import;
use super::shapes::{is_member_access, is_plain_string, last_name, unquoted};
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
                self.note_if_passed(node, value);
                self.out.refer(EdgeKind::Reference, value, last_name(node))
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
            "call_expression"
            | "new_expression"
            | "arrow_function"
            | "function_expression"
            | "generator_function"
            | "object"
            | "array"
            | "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "type_assertion"
            | "ternary_expression"
            | "binary_expression" => self.visit_wanted(node, Wanted::NOTHING),
            "method_definition" => self.lambda(node, Surroundings::NONE),
            "class" => {
                let class = self.class_symbol(Declaration::new(Kind::Class, node), node);
                self.out.add(Expr::Symbol(class))
            }
            "non_null_expression" | "sequence_expression" => self.visit_last(node),
            "await_expression" => {
                let promise = self.visit_last(node);
                self.awaited(promise)
            }
            "spread_element" => {
                self.visit_children(node);
                self.out.add(Expr::Spread)
            }
            "subscript_expression" => self.subscript(node),
            "update_expression" | "unary_expression" if matches!(node.text_of("operator"), "++" | "--" | "delete") => {
                node.field("argument").map_or(UNKNOWN, |target| self.write(target))
            }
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
        self.receiver_and_path(node).1
    }

    /// Like [`Self::path`], but it first gives what stands before the last dot.
    pub fn receiver_and_path(&mut self, node: Node) -> (ExprId, ExprId) {
        match node.kind() {
            "identifier" | "shorthand_property_identifier" => (UNKNOWN, self.name(node, Space::TERM)),
            _ if is_member_access(node) => {
                let base = self.visit_field(node, "object");
                (base, self.out.member(base, unquoted(last_name(node)), Space::TERM))
            }
            "non_null_expression" => node.first().map_or((UNKNOWN, UNKNOWN), |inner| self.receiver_and_path(inner)),
            _ => (UNKNOWN, self.visit(node)),
        }
    }

    /// What an identifier means. The parser is shown one in the place of `import("…")`, where it fails on that.
    pub fn name(&mut self, identifier: Node, space: Space) -> ExprId {
        let Some(specifier) = masked_import(identifier) else { return self.out.lookup(identifier.text(), space) };
        let module = self.out.import(specifier);
        self.out.refer(EdgeKind::Import, module, identifier)
    }

    /// Reads `container[index]`. A literal number picks that item of a tuple, and a literal string that member.
    fn subscript(&mut self, node: Node) -> ExprId {
        let container = self.visit_field(node, "object");
        let Some(index) = node.field("index") else { return UNKNOWN };
        self.visit(index);
        let any_item = self.out.implicit_call(container, "at");
        if index.kind() != "number" && !is_plain_string(index) {
            return any_item;
        }
        let member = self.out.member(container, unquoted(index), Space::TERM);
        if index.kind() != "number" {
            self.out.refer(EdgeKind::Reference, member, index);
        }
        self.out.first(&[member, any_item])
    }

    pub fn ternary(&mut self, node: Node, expected: ExprId) -> ExprId {
        let Some(test) = node.field("condition") else { return self.visit_children(node) };
        let if_true = self.visit_where(test, node.field("consequence"), expected);
        let if_false = self.visit_optional_wanted(node.field("alternative"), Wanted::passed(expected));
        self.out.union(vec![if_true, if_false])
    }

    /// `left && right` is taken to be `right`, and `left || right` or `left ?? right` to be either.
    pub fn binary(&mut self, node: Node, expected: ExprId) -> ExprId {
        let Some(left) = node.field("left") else { return self.visit_children(node) };
        let right = node.field("right");
        match node.text_of("operator") {
            ">" if let Some(result) = self.generic_tagged_template(left, right) => result,
            "&&" => self.visit_where(left, right, expected),
            "||" | "??" => {
                let preferred = self.visit_wanted(left, Wanted::passed(expected));
                // In `options ?? { retries: 3 }`, the fallback has the type of what it stands in for.
                let expected = if expected == UNKNOWN { preferred } else { expected };
                let fallback = self.visit_optional_wanted(right, Wanted::passed(expected));
                self.out.union(vec![preferred, fallback])
            }
            "in" if left.kind() == "private_property_identifier" => {
                self.out.refer_member(EdgeKind::Reference, self.this.value, left);
                self.visit_optional(right);
                UNKNOWN
            }
            "in" if is_plain_string(left) => {
                let object = self.visit_optional(right);
                self.refer_key(EdgeKind::Reference, object, left);
                UNKNOWN
            }
            _ => self.visit_children(node),
        }
    }
}
