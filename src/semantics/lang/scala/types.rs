//! Reads written types, type parameters and type aliases.
//!
//! Invariant: a type is read as a value of that type. A parameter that is passed by name, as in `=> Cart`, is a `Cart`.

use super::{ALIASES, Reader, TERMS, TYPES, name_of, plain_name};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Reach, UNKNOWN};
use crate::semantics::lang::Walk;

/// A parameter's type as it tells overloads apart: `Entry` for `Map.Entry[K, V]`.
pub fn erased<'t>(node: Node<'t>) -> &'t str {
    match node.kind() {
        "function_type" => "Function",
        "tuple_type" | "named_tuple_type" => "Tuple",
        "stable_type_identifier" | "projected_type" => node.children().last().map_or("", plain_name),
        _ if node.kind() == "type_identifier" || node.is_leaf() => plain_name(node),
        _ => node.first().map_or("", erased),
    }
}

impl Reader<'_> {
    /// A value of the type that `node` spells, or unknown if there is none.
    pub fn annotation(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.type_used_as(node, EdgeKind::Type))
    }

    /// A value of the type that `node` spells, whose name is recorded as a use of the kind `edge`.
    pub fn type_used_as(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        match node.kind() {
            "type_identifier" if matches!(node.text(), "?" | "Nothing") => UNKNOWN,
            "type_identifier" | "stable_type_identifier" | "projected_type" | "generic_type" => {
                let (class, applied) = self.class_named(node);
                self.out.refer(edge, class, node);
                self.out.instance(applied)
            }
            "function_type" => {
                let params = self.annotations_in(node.field("parameter_types"));
                let returns = self.annotation(node.field("return_type"));
                self.out.function(params, returns)
            }
            "tuple_type" => match self.annotations_in(Some(node)) {
                items if items.len() == 1 => items[0],
                items => self.out.tuple(items),
            },
            "singleton_type" if node.text() == "this.type" => self.out.receiver(self.enclosing.class),
            "singleton_type" => self.visit_optional(node.first()),
            "compound_type" => {
                let parts = node.children().map(|part| self.type_used_as(part, edge)).collect();
                self.out.union(parts)
            }
            "infix_type" => {
                let sides = [node.field("left"), node.field("right")].map(|side| self.annotation(side));
                match node.text_of("operator") {
                    "|" | "&" | "<:" => self.out.union(sides.into()),
                    _ => UNKNOWN,
                }
            }
            "lazy_parameter_type"
            | "repeated_parameter_type"
            | "annotated_type"
            | "applied_constructor_type"
            | "existential_type"
            | "capturing_type"
            | "name_and_type"
            | "upper_bound" => {
                node.field("type").or(node.first()).map_or(UNKNOWN, |inner| self.type_used_as(inner, edge))
            }
            // The members of a structural type are found by reflection.
            "refinement" | "structural_type" | "identifier" => UNKNOWN,
            _ => {
                self.annotations_in(Some(node));
                UNKNOWN
            }
        }
    }

    pub fn annotations_in(&mut self, list: Option<Node>) -> Vec<ExprId> {
        children(list).map(|written| self.annotation(Some(written))).collect()
    }

    /// The class that a type names, without and with its type arguments.
    pub fn class_named(&mut self, node: Node) -> (ExprId, ExprId) {
        let name = node.children().last().map_or("", plain_name);
        let class = match (node.kind(), node.first()) {
            ("generic_type", Some(generic)) => {
                let (class, _) = self.class_named(generic);
                let arguments = self.annotations_in(node.field("type_arguments"));
                return (class, self.out.apply(class, arguments));
            }
            ("stable_type_identifier", Some(path)) => {
                let holder = self.visit(path);
                self.out.member(holder, name, TYPES)
            }
            ("projected_type", outer) => {
                let holder = self.annotation(outer);
                self.out.member(holder, name, TYPES)
            }
            ("type_identifier", _) => self.out.lookup(plain_name(node), TYPES),
            _ => UNKNOWN,
        };
        (class, class)
    }

    /// Like [`Self::class_named`], for the extractor of a pattern, which the grammar takes for a type.
    pub fn extractor_named(&mut self, node: Node) -> ExprId {
        if node.kind() == "type_identifier" {
            return self.out.lookup(plain_name(node), TERMS);
        }
        let holder = self.visit_optional(node.first());
        self.out.member(holder, node.children().last().map_or("", plain_name), TERMS)
    }

    /// Binds the type parameters of a declaration as the open symbol's, and gives a value of each.
    pub fn type_parameters(&mut self, declaration: Node) -> Vec<ExprId> {
        let mut values = Vec::new();
        for list in declaration.children().filter(|part| part.kind() == "type_parameters") {
            let tokens: Vec<Node> = list.tokens().collect();
            for entry in tokens.split(|token| token.text() == ",") {
                // One with a variance has a node of its own, and the parts of any other lie directly in the list.
                let variant = entry.iter().copied().find(|part| part.kind().ends_with("variant_type_parameter"));
                let parts: Vec<Node> = children(variant).chain(entry.iter().copied()).collect();
                let Some(name) = parts.iter().copied().find(|part| part.field_name() == "name") else { continue };
                let mut bound = UNKNOWN;
                for part in parts.iter().filter(|part| part.kind().ends_with("_bound")) {
                    let written = self.annotation(part.field("type"));
                    if part.kind() == "upper_bound" && part.text_of("type") != "AnyRef" {
                        bound = written;
                    }
                }
                self.out.type_param(plain_name(name), bound, Some(variant.unwrap_or(name)));
                values.push(self.out.type_variable(plain_name(name), bound));
            }
        }
        values
    }

    /// Reads an alias, or an abstract type, which stands for its upper bound.
    pub fn type_alias(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let aliased = node.field("type");
        let declaration = Declaration { body: aliased, ..self.declaration(Kind::Type, node, name) };
        self.out.define_symbol(name_of(node), ALIASES, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration);
        self.type_parameters(node);
        let value = self.annotation(aliased.or(node.child("upper_bound")));
        self.out.yields(value, None);
        self.out.close(open);
    }
}
