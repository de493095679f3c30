//! Reads TypeScript's types. Each is read as a value of that type.
//!
//! Invariant: a type that has no rule here is unknown, but the types inside it are still read for their references.

use super::Reader;
use super::functions::Surroundings;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// In `T extends U ? A : B`, the first two types make up the condition.
const CONDITION_PARTS: usize = 2;

impl Reader<'_> {
    /// Reads a type, and returns a value of it.
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_annotation"
            | "parenthesized_type"
            | "readonly_type"
            | "constraint"
            | "default_type"
            | "optional_type"
            | "opting_type_annotation"
            | "omitting_type_annotation" => self.optional_annotation(node.first()),
            // JSDoc's `Object` says no more than `object` does.
            "type_identifier" if node.text() == "Object" => UNKNOWN,
            // The last is `import("…").Name`.
            "type_identifier" | "nested_type_identifier" | "generic_type" | "member_expression" => {
                self.named_type(node, None, EdgeKind::Type)
            }
            "predefined_type" => match node.text() {
                "any" | "unknown" | "object" | "never" => UNKNOWN,
                "void" => self.out.add(Expr::Null),
                primitive => self.out.library(primitive, Vec::new()),
            },
            // Both `"on"` and `typeof value` hold an expression.
            "literal_type" | "type_query" => self.visit_optional(node.first()),
            "this_type" => self.this.value,
            "type_predicate_annotation" | "type_predicate" => self.type_predicate(node),
            "array_type" => {
                let item = self.annotations(Some(node));
                self.out.library("Array", item)
            }
            "tuple_type" => {
                let items = self.annotations(Some(node));
                self.out.tuple(items)
            }
            // This is an item of a tuple that has a label, as in `[cart: Cart]`.
            "required_parameter" | "optional_parameter" => self.optional_annotation(node.field("type")),
            "union_type" | "intersection_type" => {
                let options = self.annotations(Some(node));
                self.out.union(options)
            }
            "conditional_type" => self.conditional_type(node),
            "infer_type" => {
                self.out.type_param(node.first().map_or("", Node::text), UNKNOWN, None);
                UNKNOWN
            }
            "function_type" | "constructor_type" => self.lambda(node, Surroundings::NONE),
            "object_type" => self.object_type(node),
            "lookup_type" => self.lookup_type(node),
            _ => {
                self.annotations(Some(node));
                UNKNOWN
            }
        }
    }

    /// Reads a type that may be absent, in which case the value is unknown.
    pub fn optional_annotation(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.annotation(node))
    }

    /// Reads each child of `list` as a type.
    pub fn annotations(&mut self, list: Option<Node>) -> Vec<ExprId> {
        children(list).map(|node| self.annotation(node)).collect()
    }

    /// Reads `value is T` as the library's `Guard<T>`, from which a test that calls the function gets the `T`.
    fn type_predicate(&mut self, node: Node) -> ExprId {
        let written = node.descendants().find(|part| part.field_name() == "type");
        let tested = self.optional_annotation(written);
        self.out.library("Guard", vec![tested])
    }

    /// Reads `T extends U ? A : B` as either branch. It has a scope of its own for the names that `infer` binds.
    fn conditional_type(&mut self, node: Node) -> ExprId {
        let branches = self.scoped(|reader| {
            for tested in node.children().take(CONDITION_PARTS) {
                reader.naming_fields(false, |reader| reader.annotation(tested));
            }
            node.children().skip(CONDITION_PARTS).map(|branch| reader.annotation(branch)).collect()
        });
        self.out.union(branches)
    }

    /// Reads a type's name or the expression after `extends`, and refers to it with an `edge`. `arguments` are type
    /// arguments that the grammar puts beside `node` instead of inside it.
    pub fn named_type(&mut self, node: Node, arguments: Option<Node>, edge: EdgeKind) -> ExprId {
        let name = if node.kind() == "generic_type" { node.field("name").unwrap_or(node) } else { node };
        let class = self.type_path(name);
        self.out.refer(edge, class, name);
        let inner_arguments = if name == node { None } else { node.field("type_arguments") };
        let written = arguments.or(inner_arguments);
        let arguments = self.type_arguments(name.text(), written);
        if let Some(result) = self.operator_result(name, &arguments) {
            return result;
        }
        let applied = self.out.apply(class, arguments);
        self.out.instance(applied)
    }

    /// Like [`Self::path`], but it looks for types.
    fn type_path(&mut self, node: Node) -> ExprId {
        match (node.kind(), node.first(), node.children().last()) {
            ("type_identifier", ..) => self.out.lookup(node.text(), Space::TYPE),
            ("identifier", ..) => self.name(node, Space::ANY),
            ("nested_type_identifier" | "nested_identifier", Some(base), Some(name)) => {
                let base = self.type_path(base);
                self.out.member(base, name.text(), Space::TYPE)
            }
            ("member_expression", Some(base), Some(name)) if base.text().starts_with("import(") => {
                let base = self.type_path(base);
                self.out.member(base, name.text(), Space::TYPE)
            }
            _ => self.path(node),
        }
    }
}
