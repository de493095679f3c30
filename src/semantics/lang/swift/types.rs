//! Types, each read as a value of the type.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};

pub fn is_type(node: &Node) -> bool {
    node.kind().ends_with("_type") || node.kind() == "metatype"
}

/// The type that a declaration writes.
pub fn written_type(node: Node) -> Option<Node> {
    node.child("type_annotation").unwrap_or(node).children().filter(is_type).last()
}

/// A parameter's type as it tells overloads apart: `Index` for `String.Index<T>?`.
pub fn erased<'t>(node: Node<'t>) -> &'t str {
    match node.kind() {
        "function_type" => "Function",
        "array_type" => "Array",
        "dictionary_type" => "Dictionary",
        "user_type" => node.children().filter(|part| part.kind() == "type_identifier").last().map_or("", Node::text),
        _ => node.descendants().find(is_type).map_or("", erased),
    }
}

impl Reader<'_> {
    pub fn annotation_of(&mut self, node: Node) -> ExprId {
        written_type(node).map_or(UNKNOWN, |annotation| self.annotation(annotation))
    }

    fn annotations(&mut self, list: Option<Node>) -> Vec<ExprId> {
        children(list).map(|part| self.annotation(part)).collect()
    }

    /// An optional is the same as what it wraps.
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "user_type" if node.text() == "Self" => self.this,
            "user_type" | "metatype" if node.text().ends_with(".Type") => UNKNOWN,
            "user_type" => self.named_type(node, EdgeKind::Type),
            "array_type" | "dictionary_type" => {
                let arguments = self.annotations(Some(node));
                self.out.library(erased(node), arguments)
            }
            "function_type" => {
                let (params, returns) = (self.annotations(node.field("params")), self.annotation_of(node));
                self.out.function(params, returns)
            }
            "tuple_type" | "protocol_composition_type" => match self.annotations(Some(node)) {
                items if items.len() > 1 && node.kind() == "tuple_type" => self.out.tuple(items),
                options => self.out.union(options),
            },
            _ => self.annotation_of(node),
        }
    }

    pub fn named_type(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        let (class, applied) = self.class_named(node);
        self.out.refer(edge, class, node);
        self.out.instance(applied)
    }

    /// The class, without its type arguments and with them.
    pub fn class_named(&mut self, node: Node) -> (ExprId, ExprId) {
        let mut names = node.children().filter(|part| part.kind() == "type_identifier");
        let first = self.out.lookup(names.next().map_or("", Node::text), Space::TYPE);
        let class = names.fold(first, |base, name| self.out.member(base, name.text(), Space::TYPE));
        let arguments = self.annotations(node.child("type_arguments"));
        (class, self.out.apply(class, arguments))
    }

    pub fn type_parameters(&mut self, node: Node) {
        for param in children(node.child("type_parameters")) {
            let name = param.first().map_or("", Node::text);
            let clauses = children(node.child("type_constraints")).filter_map(Node::first);
            let bounded = clauses.filter(|clause| clause.text_of("constrained_type") == name).chain([param]);
            let bounds = bounded.map(|bounded| self.annotation_of(bounded)).collect();
            let bound = self.out.union(bounds);
            self.out.type_param(name, bound, Some(param));
        }
    }
}
