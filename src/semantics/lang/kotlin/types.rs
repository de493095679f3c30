//! Reads written types, type arguments and type parameters.
//!
//! Invariant: a type is read as a value of that type, and `T?` is the same as `T`.

use super::Reader;
use super::declarations::plain_name;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::starts_upper;

/// The type that a declaration writes after its colon, or that a wrapper such as `T?` holds.
pub fn written_type(node: Node) -> Option<Node> {
    node.children().find(|part| part.kind().ends_with("_type") && part.kind() != "receiver_type")
}

/// A parameter's type as it tells overloads apart: `Entry` for `Map.Entry<K, V>?`.
pub fn erased<'t>(node: Node<'t>) -> &'t str {
    match node.kind() {
        "function_type" => "Function",
        "user_type" => segments(node).last().map_or("", Node::text),
        _ => written_type(node).map_or("", erased),
    }
}

/// The names in a type: `Map` and `Entry` for `Map.Entry<K, V>`.
fn segments(user_type: Node) -> impl Iterator<Item = Node> {
    user_type.children().filter(|part| part.kind() == "type_identifier")
}

impl Reader<'_> {
    /// A value of the type that is written in `node`, or unknown if none is.
    pub fn annotation_of(&mut self, node: Node) -> ExprId {
        written_type(node).map_or(UNKNOWN, |annotation| self.annotation(annotation))
    }

    /// A value of the type that `node` spells.
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "user_type" => self.named_type(node, EdgeKind::Type),
            "function_type" => self.function_type(node),
            _ => self.annotation_of(node),
        }
    }

    /// Reads `(Int) -> String`, or `Builder.(Int) -> Unit` with its receiver.
    fn function_type(&mut self, node: Node) -> ExprId {
        let params = children(node.child("function_type_parameters")).map(|param| self.annotation(param)).collect();
        let returns = self.annotation_of(node);
        let function = self.out.function(params, returns);
        let Some(receiver_type) = node.field("receiver") else { return function };
        let receiver = self.annotation(receiver_type);
        self.out.add(Expr::WithReceiver { function, receiver })
    }

    /// A value of a type such as `Map.Entry<K, V>`, whose name is recorded as a use of the kind `edge`.
    pub fn named_type(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        let class = self.class_named(node);
        let applied = self.with_type_arguments(class, node);
        self.out.refer(edge, class, node);
        self.out.instance(applied)
    }

    /// The class that a type names, without its type arguments.
    pub fn class_named(&mut self, user_type: Node) -> ExprId {
        let mut names = segments(user_type).map(plain_name);
        let mut outer_name = names.next().unwrap_or("");
        let mut class = self.out.lookup(outer_name, Space::TYPE);
        for name in names {
            // `Map.Entry` is a use of `Map` too. The names of packages, which are in lower case, are no uses.
            if starts_upper(outer_name) {
                self.out.refer(EdgeKind::Type, class, user_type);
            }
            class = self.out.member(class, name, Space::TYPE);
            outer_name = name;
        }
        class
    }

    /// Applies a class or function to the type arguments in `node`, if there are any.
    pub fn with_type_arguments(&mut self, generic: ExprId, node: Node) -> ExprId {
        let arguments = children(node.child("type_arguments")).map(|argument| self.annotation(argument)).collect();
        self.out.apply(generic, arguments)
    }

    /// Binds the type parameters of a declaration, each with the bounds from its `where` clauses and its own.
    pub fn type_parameters(&mut self, declaration: Node) {
        for param in children(declaration.child("type_parameters")) {
            let name = param.child("type_identifier").map_or("", Node::text);
            let constraints = children(declaration.child("type_constraints"))
                .filter(|constraint| constraint.first().is_some_and(|subject| subject.text() == name));
            let mut bounds = Vec::new();
            for bounded in constraints.chain([param]) {
                // `T : Any` only rules out null.
                if erased(bounded) != "Any" {
                    bounds.push(self.annotation_of(bounded));
                }
            }
            let bound = self.out.union(bounds);
            self.out.type_param(name, bound, Some(param));
        }
    }
}
