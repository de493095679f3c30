//! Reads C#'s dotted names and the types that its code writes.
//!
//! Invariant: a written type is read as a value of that type. A `ref`, a pointer and any nullable
//! type but a primitive or a `where T : struct` are each the same as the type inside.

use std::borrow::Cow;

use super::Reader;
use super::expressions::TESTED;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, NameHash, Space, UNKNOWN};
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

fn is_nullable_primitive(nullable: Node) -> bool {
    let Some(inside) = nullable.field("type") else { return false };
    inside.kind() == "predefined_type" && !matches!(inside.text(), "string" | "object")
}

/// The clause `where T : …` of a generic declaration, for the type parameter `name`.
fn constraints_of<'t>(generic: Node<'t>, name: &str) -> Option<Node<'t>> {
    let mut clauses = generic.children().filter(|part| part.kind() == "type_parameter_constraints_clause");
    clauses.find(|clause| clause.first().is_some_and(|constrained| constrained.text() == name))
}

impl Reader<'_> {
    /// Like [`Walk::visit`], but the last name is looked up in `space` and left for the caller to refer to.
    pub fn path(&mut self, node: Node, space: Space) -> Named {
        self.path_with_suffix(node, space, "")
    }

    /// Like [`Self::path`], for a last name that is written without its `suffix`.
    pub fn path_with_suffix(&mut self, node: Node, space: Space, suffix: &str) -> Named {
        let name = node.field("name").unwrap_or(node);
        let base = match node.kind() {
            "identifier" | "generic_name" => None,
            "qualified_name" => node.field("qualifier").map(|qualifier| {
                let outer = self.path(qualifier, Space::TYPE);
                self.out.refer(EdgeKind::Type, outer.target, qualifier);
                outer.applied
            }),
            "alias_qualified_name" if node.text_of("alias") == "global" => Some(self.out.import("")),
            "alias_qualified_name" => Some(self.out.lookup(node.text_of("alias"), Space::TYPE)),
            "member_access_expression" if let Some(before_dot) = self.field_or_type(node) => {
                let base = self.out.lookup(before_dot.text(), Space::VALUE.and(Space::TYPE));
                let named = self.last_name(Some(base), name, space, suffix);
                let either = self.out.add(Expr::FieldOrType(named.target));
                self.out.refer(EdgeKind::Reference, either, before_dot);
                return named;
            }
            "member_access_expression" => Some(self.receiver_of(node)),
            // This is the `.b` of `a?.b`.
            "member_binding_expression" => Some(self.out.lookup(TESTED, Space::VALUE)),
            _ => {
                let value = self.visit(node);
                return Named { target: value, applied: value };
            }
        };
        self.last_name(base, name, space, suffix)
    }

    /// The `Color` of `Color.Red`, if a field has that name as well as its type.
    fn field_or_type<'t>(&mut self, access: Node<'t>) -> Option<Node<'t>> {
        if self.named_like_types.is_empty() {
            return None;
        }
        let name = access.field("expression").filter(|before_dot| before_dot.kind() == "identifier")?;
        let is_both = self.named_like_types.contains(&NameHash::of(name.text()));
        if is_both && self.out.local(name.text()).is_none() { Some(name) } else { None }
    }

    /// Reads the `a` of `a.b`.
    fn receiver_of(&mut self, access: Node) -> ExprId {
        match access.text_of("expression") {
            keyword @ ("this" | "base") => self.keyword_value(keyword),
            _ => self.visit_field(access, "expression"),
        }
    }

    /// Looks up `Name` or `Name<T>` in `base`, or else in scope.
    fn last_name(&mut self, base: Option<ExprId>, name: Node, space: Space, suffix: &str) -> Named {
        let plain = name.first().unwrap_or(name).text();
        let written = if suffix.is_empty() { Cow::from(plain) } else { Cow::from([plain, suffix].concat()) };
        let type_arguments = name.child("type_argument_list");
        // A generic method is bound under its plain name.
        let is_generic_type = space.overlaps(Space::TYPE) && type_arguments.is_some();
        let bound_as = if is_generic_type { with_arity(&written, type_arguments).into() } else { written };
        let target = match base {
            Some(base) => self.out.member(base, &bound_as, space),
            None => self.out.lookup(&bound_as, space),
        };
        let arguments = children(type_arguments).map(|argument| self.annotation(argument)).collect();
        self.last_receiver = base.unwrap_or(UNKNOWN);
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
            // A lambda converts to an expression tree as it does to the delegate in it.
            "generic_name"
                if node.text().starts_with("Expression<Func<") || node.text().starts_with("Expression<Action") =>
            {
                self.optional_annotation(node.child("type_argument_list").and_then(Node::first))
            }
            "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name" => {
                self.named_type(node, EdgeKind::Type)
            }
            "predefined_type" if node.text() == "string" => self.string,
            "predefined_type" if node.text() == "nint" => self.out.library("IntPtr", Vec::new()),
            "predefined_type" => self.out.library(node.text(), Vec::new()),
            "nullable_type" if is_nullable_primitive(node) || self.out.local(node.text()).is_some() => {
                let inside = self.annotation_of(node);
                self.out.library("Nullable`1", vec![inside])
            }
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
            if constraints.clone().any(|constraint| matches!(constraint.text(), "struct" | "unmanaged")) {
                // The binding only marks `T?` as a type of its own.
                self.out.bind(&format!("{name}?"), Space::TYPE, UNKNOWN);
            }
            let bounds = constraints.map(|constraint| self.annotation_of(constraint)).collect();
            let bound = self.out.union(bounds);
            self.out.type_param(name, bound, Some(param));
        }
    }
}
