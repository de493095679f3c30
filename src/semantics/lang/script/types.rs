//! TypeScript's types, each read as a value of the type.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_annotation"
            | "parenthesized_type"
            | "readonly_type"
            | "constraint"
            | "default_type"
            | "optional_type"
            | "opting_type_annotation"
            | "omitting_type_annotation" => node.first().map_or(UNKNOWN, |inner| self.annotation(inner)),
            "type_identifier" | "nested_type_identifier" | "generic_type" => {
                self.named_type(node, None, EdgeKind::Type)
            }
            "predefined_type" if matches!(node.text(), "any" | "unknown" | "object" | "never") => UNKNOWN,
            "predefined_type" if node.text() == "void" => self.out.add(Expr::Null),
            "predefined_type" => self.out.library(node.text(), Vec::new()),
            "literal_type" => node.first().map_or(UNKNOWN, |literal| self.visit(literal)),
            "this_type" => self.this,
            "type_predicate_annotation" | "type_predicate" => {
                let tested =
                    node.descendants().find(|part| part.field_name() == "type").map_or(UNKNOWN, |t| self.annotation(t));
                self.out.library("Guard", vec![tested])
            }
            "array_type" => {
                let item = self.annotations(Some(node));
                self.out.library("Array", item)
            }
            "tuple_type" => {
                let items = self.annotations(Some(node));
                self.out.tuple(items)
            }
            "union_type" | "intersection_type" => {
                let options = self.annotations(Some(node));
                self.out.union(options)
            }
            "conditional_type" => {
                let outer = self.out.enter();
                let branches = self.annotations(Some(node)).into_iter().skip(2).collect();
                self.out.leave(outer);
                self.out.union(branches)
            }
            "infer_type" => {
                self.out.type_param(node.first().map_or("", Node::text), UNKNOWN, None);
                UNKNOWN
            }
            "function_type" | "constructor_type" => self.lambda(node, None),
            "object_type" => self.anonymous(node),
            "type_query" => node.first().map_or(UNKNOWN, |value| self.visit(value)),
            "lookup_type" => {
                let key = node.children().last().map_or("", Node::text).trim_matches(['"', '\'']);
                let container = self.annotations(Some(node)).first().copied().unwrap_or(UNKNOWN);
                match key {
                    "number" => self.out.implicit_call(container, "at"),
                    _ => self.out.member(container, key, Space::TERM),
                }
            }
            _ => {
                self.annotations(Some(node));
                UNKNOWN
            }
        }
    }

    pub fn annotations(&mut self, list: Option<Node>) -> Vec<ExprId> {
        children(list).map(|node| self.annotation(node)).collect()
    }

    /// A type's name, or the expression after `extends`.
    pub fn named_type(&mut self, node: Node, arguments: Option<Node>, edge: EdgeKind) -> ExprId {
        let name = node.field("name").filter(|_| node.kind() == "generic_type").unwrap_or(node);
        let class = self.type_path(name);
        self.out.refer(edge, class, name);
        let arguments = self.annotations(arguments.or(node.field("type_arguments").filter(|_| name != node)));
        let applied = self.out.apply(class, arguments);
        self.out.instance(applied)
    }

    fn type_path(&mut self, node: Node) -> ExprId {
        match (node.kind(), node.first(), node.children().last()) {
            ("type_identifier", ..) => self.out.lookup(node.text(), Space::TYPE),
            ("identifier", ..) => self.out.lookup(node.text(), Space::ANY),
            ("nested_type_identifier" | "nested_identifier", Some(base), Some(name)) => {
                let base = self.type_path(base);
                self.out.member(base, name.text(), Space::TYPE)
            }
            _ => self.path(node),
        }
    }
}
