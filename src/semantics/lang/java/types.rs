//! Types, each read as a value of the type.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::without_spaces;

/// A parameter's type as it tells overloads apart: `Entry[]` for `final Map.Entry<K, V>[] all`.
pub fn erased(node: Node) -> String {
    let parts =
        || node.children().filter(|part| !matches!(part.kind(), "modifiers" | "annotation" | "marker_annotation"));
    let first = || parts().next().map_or(String::new(), erased);
    match node.kind() {
        "formal_parameter" | "array_type" => first() + &without_spaces(node.text_of("dimensions")),
        "spread_parameter" => first() + "...",
        "generic_type" | "annotated_type" => first(),
        "scoped_type_identifier" => parts().last().map_or(String::new(), erased),
        _ => node.text().to_owned(),
    }
}

impl Reader<'_> {
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_identifier" if node.text() == "var" => UNKNOWN,
            "type_identifier" | "scoped_type_identifier" | "generic_type" => self.named_type(node, EdgeKind::Type),
            "integral_type" | "floating_point_type" | "boolean_type" => self.out.library(node.text(), Vec::new()),
            "array_type" => {
                let item = node.field("element").map_or(UNKNOWN, |item| self.annotation(item));
                self.arrays_of(item, node)
            }
            "wildcard" | "annotated_type" | "type_bound" | "catch_type" => {
                let options = node.children().map(|part| self.annotation(part)).collect();
                self.out.union(options)
            }
            _ => UNKNOWN,
        }
    }

    /// Wraps `item` once for each pair of brackets in the node's dimensions.
    pub fn arrays_of(&mut self, item: ExprId, node: Node) -> ExprId {
        let brackets = node.fields("dimensions").flat_map(Node::tokens).filter(|token| token.text() == "[");
        brackets.fold(item, |item, _| self.out.library("Array", vec![item]))
    }

    /// The type that `node` declares, with any brackets after the name in `declarator`.
    pub fn variable_type(&mut self, node: Node, declarator: Node) -> ExprId {
        let declared = node.field("type").or(node.child("catch_type")).map_or(UNKNOWN, |t| self.annotation(t));
        self.arrays_of(declared, declarator)
    }

    pub fn named_type(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        let class = self.class_named(node, edge).1;
        self.out.instance(class)
    }

    /// The class, without and with its type arguments.
    pub fn class_named(&mut self, node: Node, edge: EdgeKind) -> (ExprId, ExprId) {
        let class = self.type_path(node);
        self.out.refer(edge, class, node);
        let arguments = children(node.child("type_arguments")).map(|argument| self.annotation(argument)).collect();
        (class, self.out.apply(class, arguments))
    }

    pub fn type_path(&mut self, node: Node) -> ExprId {
        match (node.kind(), node.first(), node.children().last()) {
            ("generic_type", Some(name), _) | ("annotated_type", _, Some(name)) => self.type_path(name),
            ("scoped_type_identifier" | "scoped_identifier", Some(base), Some(name)) => {
                let base = self.type_path(base);
                self.out.member(base, name.text(), Space::TYPE)
            }
            _ => self.out.lookup(node.text(), Space::TYPE),
        }
    }

    pub fn type_parameters(&mut self, node: Node) {
        for param in children(node.field("type_parameters")) {
            let bound = param.child("type_bound").map_or(UNKNOWN, |bound| self.annotation(bound));
            self.out.type_param(param.child("type_identifier").map_or("", Node::text), bound, Some(param));
        }
    }
}
