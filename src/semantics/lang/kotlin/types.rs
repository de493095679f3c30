//! Types, each read as a value of the type.

use super::{Reader, written_type};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};

/// A parameter's type as it tells overloads apart: `Entry` for `Map.Entry<K, V>?`.
pub fn erased<'t>(node: Node<'t>) -> &'t str {
    match node.kind() {
        "function_type" => "Function",
        "user_type" => node.children().filter(|part| part.kind() == "type_identifier").last().map_or("", Node::text),
        _ => written_type(node).map_or("", erased),
    }
}

impl Reader<'_> {
    pub fn annotation_of(&mut self, node: Node) -> ExprId {
        written_type(node).map_or(UNKNOWN, |annotation| self.annotation(annotation))
    }

    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "user_type" => self.named_type(node, EdgeKind::Type),
            "function_type" => {
                let params =
                    children(node.child("function_type_parameters")).map(|param| self.annotation(param)).collect();
                let returns = self.annotation_of(node);
                let function = self.out.function(params, returns);
                match node.field("receiver").map(|receiver| self.annotation(receiver)) {
                    Some(receiver) => self.out.add(Expr::WithReceiver { function, receiver }),
                    None => function,
                }
            }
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
        (class, self.applied(class, node))
    }

    pub fn applied(&mut self, generic: ExprId, node: Node) -> ExprId {
        let arguments = children(node.child("type_arguments")).map(|argument| self.annotation(argument)).collect();
        self.out.apply(generic, arguments)
    }

    pub fn type_parameters(&mut self, node: Node) {
        for param in children(node.child("type_parameters")) {
            let name = param.child("type_identifier").map_or("", Node::text);
            let clauses =
                children(node.child("type_constraints")).filter(|c| c.first().is_some_and(|n| n.text() == name));
            let bounds = clauses.chain([param]).filter(|&bounded| erased(bounded) != "Any");
            let bounds = bounds.map(|bounded| self.annotation_of(bounded)).collect();
            let bound = self.out.union(bounds);
            self.out.type_param(name, bound, Some(param));
        }
    }
}
