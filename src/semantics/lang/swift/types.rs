//! Reads the types that Swift code writes.
//!
//! Invariant: a written type is read as a value of that type, and an optional is the same as what
//! it wraps.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};

/// What a name such as `Cache.Entry<Key>` means.
#[derive(Clone, Copy)]
pub struct Named {
    /// The meaning without the type arguments, which is what a reference points at.
    pub target: ExprId,
    /// The meaning with them, which is what values flow through.
    pub applied: ExprId,
}

pub fn is_type(node: &Node) -> bool {
    node.kind().ends_with("_type") || node.kind() == "metatype"
}

/// The type that a declaration writes. For a function or a function type, that is its result.
pub fn written_type(node: Node) -> Option<Node> {
    node.child("type_annotation").unwrap_or(node).children().filter(is_type).last()
}

/// A parameter's type as it tells overloads apart: `Index` for `String.Index<T>?`.
pub fn erased<'t>(node: Node<'t>) -> &'t str {
    match node.kind() {
        "function_type" => "Function",
        "array_type" => "Array",
        "dictionary_type" => "Dictionary",
        "user_type" => segments(node).last().map_or("", Node::text),
        _ => node.descendants().find(is_type).map_or("", erased),
    }
}

/// Gives `String` and `Index` for `String.Index<T>`.
fn segments(user_type: Node) -> impl Iterator<Item = Node> {
    user_type.children().filter(|part| part.kind() == "type_identifier")
}

impl Reader<'_> {
    /// Reads the type that a declaration or a wrapping type writes.
    pub fn annotation_of(&mut self, node: Node) -> ExprId {
        self.optional_annotation(written_type(node))
    }

    pub fn optional_annotation(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.annotation(node))
    }

    fn annotations(&mut self, list: Option<Node>) -> Vec<ExprId> {
        children(list).map(|part| self.annotation(part)).collect()
    }

    /// Reads a written type, and gives a value of it.
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "user_type" if node.text() == "Self" => self.enclosing.this,
            "user_type" | "metatype" if node.text().ends_with(".Type") => UNKNOWN,
            // This name usually comes with one of SwiftUI's protocols, and then holds the type's own coordinator.
            "user_type" if node.text() == "Context" => {
                let context = self.named_type(node, EdgeKind::Type);
                self.if_declared(context)
            }
            "user_type" => self.named_type(node, EdgeKind::Type),
            "array_type" | "dictionary_type" => {
                let arguments = self.annotations(Some(node));
                self.out.library(erased(node), arguments)
            }
            "function_type" => {
                let params = self.annotations(node.field("params"));
                let returns = self.annotation_of(node);
                self.out.function(params, returns)
            }
            "tuple_type" => {
                let items = self.annotations(Some(node));
                // `(T)` is only `T` in brackets, and so is the union of it alone.
                if items.len() > 1 { self.out.tuple(items) } else { self.out.union(items) }
            }
            "protocol_composition_type" => {
                let protocols = self.annotations(Some(node));
                self.out.union(protocols)
            }
            _ => self.annotation_of(node),
        }
    }

    /// Refers to the type that `node` spells, and gives an instance of it.
    pub fn named_type(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        let class = self.class_named(node);
        self.out.refer(edge, class.target, node);
        self.out.instance(class.applied)
    }

    /// Looks up the type that `node` spells, and leaves it for the caller to refer to.
    pub fn class_named(&mut self, node: Node) -> Named {
        let mut names = segments(node).map(Node::text);
        let mut target = self.out.lookup(names.next().unwrap_or(""), Space::TYPE);
        for name in names {
            target = self.out.member(target, name, Space::TYPE);
        }
        let arguments = self.annotations(node.child("type_arguments"));
        Named { target, applied: self.out.apply(target, arguments) }
    }

    /// Binds each type parameter, with its bounds from both `where T: Bound` and `<T: Bound>`.
    pub fn type_parameters(&mut self, node: Node) {
        for param in children(node.child("type_parameters")) {
            let name = param.first().map_or("", Node::text);
            let mut bounds = Vec::new();
            for constraint in children(node.child("type_constraints")).filter_map(Node::first) {
                if constraint.text_of("constrained_type") == name {
                    bounds.push(self.annotation_of(constraint));
                }
            }
            bounds.push(self.annotation_of(param));
            let bound = self.out.union(bounds);
            self.out.type_param(name, bound, Some(param));
        }
    }
}
