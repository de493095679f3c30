//! Reads C#'s dotted names and the types that its code writes.
//!
//! Invariant: a written type is read as a value of that type. A nullable type, a `ref` and a pointer
//! are each the same as the type inside.

use super::Reader;
use super::expressions::TESTED;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::{Walk, without_spaces};

/// What a name such as `System.Lazy<T>` means.
#[derive(Clone, Copy)]
pub struct Named {
    /// The meaning without the last type arguments.
    pub target: ExprId,
    /// The meaning with them, which is what values flow through.
    pub applied: ExprId,
}

/// Gives ``Task`1`` for `Task` and the list `<T>`. It counts commas, since the list of `Task<>` has no children.
pub fn with_arity(name: &str, type_list: Option<Node>) -> String {
    let Some(list) = type_list else { return name.to_owned() };
    let commas = list.tokens().filter(|token| token.text() == ",").count();
    format!("{name}`{}", commas + 1)
}

/// A parameter's type as it tells overloads apart: `List[]` for `System.List<T>[]`.
pub fn erased(node: Node) -> String {
    match node.kind() {
        "generic_name" => erased_or_empty(node.first()),
        "qualified_name" => erased_or_empty(node.field("name")),
        "array_type" => erased_or_empty(node.field("type")) + "[]",
        "nullable_type" => erased_or_empty(node.field("type")) + "?",
        _ => without_spaces(node.text()),
    }
}

fn erased_or_empty(node: Option<Node>) -> String {
    node.map(erased).unwrap_or_default()
}

/// The clause `where T : …` of a generic declaration, for the type parameter `name`.
fn constraints_of<'t>(generic: Node<'t>, name: &str) -> Option<Node<'t>> {
    let mut clauses = generic.children().filter(|part| part.kind() == "type_parameter_constraints_clause");
    clauses.find(|clause| clause.first().is_some_and(|constrained| constrained.text() == name))
}

impl Reader<'_> {
    /// Like [`Walk::visit`], but the last name is looked up in `space` and left for the caller to refer to.
    pub fn path(&mut self, node: Node, space: Space) -> Named {
        let base = match node.kind() {
            "identifier" | "generic_name" => None,
            "qualified_name" => node.field("qualifier").map(|qualifier| self.path(qualifier, Space::TYPE).applied),
            // This is `global::System`.
            "alias_qualified_name" => Some(self.out.import("")),
            "member_access_expression" => Some(self.receiver_of(node)),
            // This is the `.b` of `a?.b`.
            "member_binding_expression" => Some(self.out.lookup(TESTED, Space::VALUE)),
            _ => {
                let value = self.visit(node);
                return Named { target: value, applied: value };
            }
        };
        self.last_name(base, node.field("name").unwrap_or(node), space)
    }

    /// Reads the `a` of `a.b`.
    fn receiver_of(&mut self, access: Node) -> ExprId {
        match access.text_of("expression") {
            keyword @ ("this" | "base") => self.keyword_value(keyword),
            _ => self.visit_field(access, "expression"),
        }
    }

    /// Looks up `Name` or `Name<T>` in `base`, or else in scope.
    fn last_name(&mut self, base: Option<ExprId>, name: Node, space: Space) -> Named {
        let written = name.first().unwrap_or(name).text();
        let type_arguments = name.child("type_argument_list");
        // A generic method is bound under its plain name.
        let bound_as =
            if space.overlaps(Space::TYPE) { with_arity(written, type_arguments) } else { written.to_owned() };
        let target = match base {
            Some(base) => self.out.member(base, &bound_as, space),
            None => self.out.lookup(&bound_as, space),
        };
        let arguments = children(type_arguments).map(|argument| self.annotation(argument)).collect();
        Named { target, applied: self.out.apply(target, arguments) }
    }

    /// Reads the type that a declaration, a pattern or a wrapping type writes.
    pub fn annotation_of(&mut self, node: Node) -> ExprId {
        self.optional_annotation(node.field("type"))
    }

    pub fn optional_annotation(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.annotation(node))
    }

    /// Reads a written type, and gives a value of it.
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" if node.text() == "dynamic" => UNKNOWN,
            "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name" => {
                self.named_type(node, EdgeKind::Type)
            }
            "predefined_type" if node.text() == "string" => self.out.library("String", Vec::new()),
            "predefined_type" => self.out.library(node.text(), Vec::new()),
            "nullable_type" | "ref_type" | "scoped_type" | "pointer_type" | "tuple_element" => self.annotation_of(node),
            "array_type" => {
                self.visit_field(node, "rank");
                let item = self.annotation_of(node);
                self.out.library("Array`1", vec![item])
            }
            "tuple_type" => {
                let items = node.children().map(|item| self.annotation(item)).collect();
                self.out.tuple(items)
            }
            _ => UNKNOWN,
        }
    }

    /// Refers to the type that `node` spells, and gives an instance of it.
    pub fn named_type(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        let class = self.path(node, Space::TYPE);
        self.out.refer(edge, class.target, node);
        self.out.instance(class.applied)
    }

    pub fn type_parameters(&mut self, node: Node) {
        for param in children(node.child("type_parameter_list")) {
            let name = param.text_of("name");
            let constraints = children(constraints_of(node, name));
            let bounds = constraints.map(|constraint| self.annotation_of(constraint)).collect();
            let bound = self.out.union(bounds);
            self.out.type_param(name, bound, Some(param));
        }
    }
}
