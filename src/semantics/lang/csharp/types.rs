//! Names and types, each type read as a value of it.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::{Walk, without_spaces};

/// `Task` and `Task<T>` are different types, so a generic type is bound as ``Task`1``.
pub fn with_arity(name: &str, parameters: Option<Node>) -> String {
    match parameters {
        Some(list) => format!("{name}`{}", list.tokens().filter(|token| token.text() == ",").count() + 1),
        None => name.to_owned(),
    }
}

/// A parameter's type as it tells overloads apart: `List[]` for `System.List<T>[]`.
pub fn erased(node: Node) -> String {
    match node.kind() {
        "generic_name" => node.first().map_or(String::new(), erased),
        "qualified_name" => node.field("name").map_or(String::new(), erased),
        "array_type" => node.field("type").map_or(String::new(), erased) + "[]",
        "nullable_type" => node.field("type").map_or(String::new(), erased) + "?",
        _ => without_spaces(node.text()),
    }
}

impl Reader<'_> {
    /// What a name means, without its last type arguments and with them.
    pub fn path(&mut self, node: Node, space: Space) -> (ExprId, ExprId) {
        let base = match node.kind() {
            "identifier" | "generic_name" => None,
            "qualified_name" => node.field("qualifier").map(|qualifier| self.path(qualifier, Space::TYPE).1),
            "alias_qualified_name" => Some(self.out.import("")),
            "member_access_expression" => Some(match node.text_of("expression") {
                "this" | "base" => self.this(node.text_of("expression")),
                _ => self.visit_field(node, "expression"),
            }),
            "member_binding_expression" => Some(self.out.lookup(super::expressions::TESTED, Space::VALUE)),
            _ => {
                let value = self.visit(node);
                return (value, value);
            }
        };
        let name = node.field("name").unwrap_or(node);
        let list = name.child("type_argument_list");
        let text = with_arity(name.first().unwrap_or(name).text(), list.filter(|_| space.overlaps(Space::TYPE)));
        let named = match base {
            Some(base) => self.out.member(base, &text, space),
            None => self.out.lookup(&text, space),
        };
        let arguments = children(list).map(|argument| self.annotation(argument)).collect();
        (named, self.out.apply(named, arguments))
    }

    pub fn annotation_of(&mut self, node: Node, field: &str) -> ExprId {
        node.field(field).map_or(UNKNOWN, |annotation| self.annotation(annotation))
    }

    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" if node.text() == "dynamic" => UNKNOWN,
            "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name" => {
                self.named_type(node, EdgeKind::Type)
            }
            "predefined_type" => {
                self.out.library(if node.text() == "string" { "String" } else { node.text() }, Vec::new())
            }
            "nullable_type" | "ref_type" | "scoped_type" | "pointer_type" | "tuple_element" => {
                self.annotation_of(node, "type")
            }
            "array_type" => {
                self.visit_field(node, "rank");
                let item = self.annotation_of(node, "type");
                self.out.library("Array`1", vec![item])
            }
            "tuple_type" => {
                let items = node.children().map(|item| self.annotation(item)).collect();
                self.out.tuple(items)
            }
            _ => UNKNOWN,
        }
    }

    pub fn named_type(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        let (class, applied) = self.path(node, Space::TYPE);
        self.out.refer(edge, class, node);
        self.out.instance(applied)
    }

    pub fn type_parameters(&mut self, node: Node) {
        let clauses = || node.children().filter(|part| part.kind() == "type_parameter_constraints_clause");
        for param in children(node.child("type_parameter_list")) {
            let clause =
                clauses().find(|clause| clause.first().is_some_and(|name| name.text() == param.text_of("name")));
            let bounds = children(clause).map(|bound| self.annotation_of(bound, "type")).collect();
            let bound = self.out.union(bounds);
            self.out.type_param(param.text_of("name"), bound, Some(param));
        }
    }
}
