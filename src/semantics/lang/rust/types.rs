//! Reads written types, type arguments and type parameters.
//!
//! Invariant: a type is read as a value of that type, and a reference or pointer is the same as what it points to.

use super::Reader;
use super::paths::last_name;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// A value of the type that is written in a field of `node`, or unknown if the field is absent.
    pub fn annotation_of(&mut self, node: Node, field: &str) -> ExprId {
        node.field(field).map_or(UNKNOWN, |annotation| self.annotation(annotation))
    }

    /// A value of the type that `node` spells.
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_identifier" if node.text() == "_" => UNKNOWN,
            "type_identifier" if node.text() == "Self" => self.context.this,
            "type_identifier" | "scoped_type_identifier" | "generic_type" => {
                self.named_type(node, EdgeKind::Type, Vec::new())
            }
            "primitive_type" => self.out.library(node.text(), Vec::new()),
            "reference_type" | "pointer_type" | "higher_ranked_trait_bound" | "type_binding" => {
                self.annotation_of(node, "type")
            }
            "abstract_type" | "dynamic_type" => self.annotation_of(node, "trait"),
            "bracketed_type" => node.first().map_or(UNKNOWN, |inner| self.annotation(inner)),
            "trait_bounds" | "bounded_type" => {
                let bounds = self.annotations(Some(node));
                self.out.union(bounds)
            }
            // In `<Point as Display>`, the trait stands in for a type that is not known.
            "qualified_type" => {
                let type_and_trait = self.annotations(Some(node));
                self.out.first(&type_and_trait)
            }
            "array_type" => {
                self.visit_field(node, "length");
                let element = self.annotation_of(node, "element");
                self.out.library("Array", vec![element])
            }
            "tuple_type" => {
                let elements = self.annotations(Some(node));
                // The grammar reads the brackets of `&(dyn Read + Send)` as a tuple of one.
                if let [only] = elements[..] { only } else { self.out.tuple(elements) }
            }
            "function_type" => {
                let params = self.annotations(node.field("parameters"));
                let returns = self.annotation_of(node, "return_type");
                self.out.function(params, returns)
            }
            // Code in the place of a type, such as `{ LIMIT + 1 }`, has uses but tells no type.
            "block" | "macro_invocation" => {
                self.visit(node);
                UNKNOWN
            }
            "parameter" => self.annotation_of(node, "type"),
            _ => UNKNOWN,
        }
    }

    fn annotations(&mut self, list: Option<Node>) -> Vec<ExprId> {
        without_lifetimes(list).map(|node| self.annotation(node)).collect()
    }

    /// The plain type arguments in their order, followed by the associated types in the order of their names.
    pub fn type_arguments(&mut self, generic: Node) -> Vec<ExprId> {
        let mut arguments: Vec<Node> = without_lifetimes(generic.field("type_arguments")).collect();
        arguments.sort_by_key(|&argument| associated_name(argument));
        arguments.into_iter().map(|argument| self.annotation(argument)).collect()
    }

    /// A value of a type such as `io::Result<T>`, whose name is recorded as a use of the kind `edge`. The
    /// `associated` types of an `impl` block follow the written type arguments.
    pub fn named_type(&mut self, node: Node, edge: EdgeKind, associated: Vec<ExprId>) -> ExprId {
        let name = if node.kind() == "generic_type" { node.field("type").unwrap_or(node) } else { node };
        if !name.kind().ends_with("identifier") {
            return self.annotation(name);
        }
        // In `Buffer<SIZE>`, the argument may be a constant.
        let is_argument = node.parent().is_some_and(|parent| parent.kind() == "type_arguments");
        let may_be_constant = is_argument && !last_name(name).contains(char::is_lowercase);
        let class = self.path(name, if may_be_constant { Space::TYPE.and(Space::VALUE) } else { Space::TYPE });
        self.out.refer(edge, class, name);
        let mut arguments = self.type_arguments(node);
        arguments.extend(associated);
        let applied = self.out.apply(class, arguments);
        self.out.instance(applied)
    }

    /// Binds the type parameters of an item, each with all the bounds that the item gives it.
    pub fn type_parameters(&mut self, item: Node) {
        let mut predicates: Vec<Node> = children(item.child("where_clause")).collect();
        for param in children(item.field("type_parameters")).filter(|param| param.kind() == "type_parameter") {
            let name = param.text_of("name");
            let mut bounds = Vec::new();
            for predicate in predicates.extract_if(.., |predicate| predicate.text_of("left") == name) {
                bounds.push(self.annotation_of(predicate, "bounds"));
            }
            bounds.push(self.annotation_of(param, "bounds"));
            // Where the argument of an alias is left out, the value has the parameter's default type.
            let default = self.annotation_of(param, "default_type");
            if item.kind() == "type_item" {
                bounds.push(default);
            }
            let bound = self.out.union(bounds);
            self.out.type_param(name, bound, Some(param));
        }
        for constant in children(item.field("type_parameters")).filter(|param| param.kind() == "const_parameter") {
            let value = self.annotation_of(constant, "type");
            self.visit_field(constant, "value");
            self.out.bind(constant.text_of("name"), Space::TERM.and(Space::TYPE), value);
        }
        for predicate in predicates {
            self.bound_outer_parameter(predicate);
        }
    }

    /// Reads a method's `where T: Clone`, which adds a bound to a type parameter of its `impl` block.
    fn bound_outer_parameter(&mut self, predicate: Node) {
        self.annotation_of(predicate, "left");
        let added_bound = self.annotation_of(predicate, "bounds");
        let name = predicate.text_of("left");
        let Some((_, outer_parameter)) = self.out.local(name) else { return };
        let outer_bound = self.out.instance(outer_parameter);
        let bound = self.out.union(vec![added_bound, outer_bound]);
        self.out.type_param(name, bound, None);
    }
}

fn without_lifetimes(list: Option<Node>) -> impl Iterator<Item = Node> {
    children(list).filter(|node| node.kind() != "lifetime")
}

/// The name in a type argument such as `Item = u8`. A plain type argument has none.
fn associated_name<'t>(argument: Node<'t>) -> Option<&'t str> {
    if argument.kind() == "type_binding" { argument.field("name").map(Node::text) } else { None }
}
