//! Types, each read as a value of the type. A reference is the same as what it refers to.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    pub fn annotation_of(&mut self, node: Node, field: &str) -> ExprId {
        node.field(field).map_or(UNKNOWN, |annotation| self.annotation(annotation))
    }

    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_identifier" if node.text() == "_" => UNKNOWN,
            "type_identifier" if node.text() == "Self" => self.this,
            "type_identifier" | "scoped_type_identifier" | "generic_type" => {
                self.named_type(node, EdgeKind::Type, Vec::new())
            }
            "primitive_type" => self.out.library(node.text(), Vec::new()),
            "reference_type" | "pointer_type" | "higher_ranked_trait_bound" | "type_binding" => {
                self.annotation_of(node, "type")
            }
            "abstract_type" | "dynamic_type" => self.annotation_of(node, "trait"),
            "bracketed_type" => node.first().map_or(UNKNOWN, |inner| self.annotation(inner)),
            "trait_bounds" | "bounded_type" | "qualified_type" => {
                let bounds = self.annotations(Some(node));
                if node.kind() == "qualified_type" { self.out.first(&bounds) } else { self.out.union(bounds) }
            }
            "array_type" => {
                self.visit_field(node, "length");
                let item = self.annotation_of(node, "element");
                self.out.library("Array", vec![item])
            }
            "tuple_type" => match self.annotations(Some(node))[..] {
                [only] => only,
                ref items => self.out.tuple(items.to_vec()),
            },
            "function_type" => {
                let params = self.annotations(node.field("parameters"));
                let returns = self.annotation_of(node, "return_type");
                self.out.function(params, returns)
            }
            _ => UNKNOWN,
        }
    }

    fn annotations(&mut self, list: Option<Node>) -> Vec<ExprId> {
        children(list).filter(|node| node.kind() != "lifetime").map(|node| self.annotation(node)).collect()
    }

    /// In order, then the associated types in the order of their names.
    pub fn type_arguments(&mut self, generic: Node) -> Vec<ExprId> {
        let mut arguments: Vec<Node> =
            children(generic.field("type_arguments")).filter(|a| a.kind() != "lifetime").collect();
        arguments.sort_by_key(|argument| {
            argument.field("name").filter(|_| argument.kind() == "type_binding").map(Node::text)
        });
        arguments.into_iter().map(|argument| self.annotation(argument)).collect()
    }

    pub fn named_type(&mut self, node: Node, edge: EdgeKind, associated: Vec<ExprId>) -> ExprId {
        let name = node.field("type").filter(|_| node.kind() == "generic_type").unwrap_or(node);
        if !name.kind().ends_with("identifier") {
            return self.annotation(name);
        }
        let class = self.path(name, Space::TYPE);
        self.out.refer(edge, class, name);
        let arguments = [self.type_arguments(node), associated].concat();
        let applied = self.out.apply(class, arguments);
        self.out.instance(applied)
    }

    pub fn type_parameters(&mut self, item: Node) {
        let mut predicates: Vec<Node> = children(item.child("where_clause")).collect();
        for param in children(item.field("type_parameters")).filter(|param| param.kind() == "type_parameter") {
            let name = param.text_of("name");
            let own: Vec<Node> = predicates.extract_if(.., |predicate| predicate.text_of("left") == name).collect();
            let mut bounds: Vec<ExprId> =
                own.into_iter().chain([param]).map(|node| self.annotation_of(node, "bounds")).collect();
            // Where an alias's argument is left out, its default is what the value is.
            bounds.extend((item.kind() == "type_item").then(|| self.annotation_of(param, "default_type")));
            let bound = self.out.union(bounds);
            self.out.type_param(name, bound, Some(param));
        }
        // A method can add a bound to a type parameter of its `impl` block.
        for predicate in predicates {
            let bound = self.annotation_of(predicate, "bounds");
            let name = predicate.text_of("left");
            if let Some((_, outer)) = self.out.local(name) {
                let bounds = vec![bound, self.out.instance(outer)];
                let bound = self.out.union(bounds);
                self.out.type_param(name, bound, None);
            }
        }
    }
}
