//! Reads the types that Java code writes.
//!
//! Invariant: a written type is read as a value of that type, and `T[]` as the library's `Array<T>`.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::{last_segment, starts_upper, without_spaces};

/// What a name such as `Map.Entry<K, V>` means.
#[derive(Clone, Copy)]
pub struct Named {
    /// The class without its type arguments, which is what a reference points at.
    pub target: ExprId,
    /// The class with them, which is what values flow through.
    pub applied: ExprId,
}

/// A parameter's type as it tells overloads apart: `Entry[]` for `final Map.Entry<K, V>[] all`.
pub fn erased(node: Node) -> String {
    let mut parts =
        node.children().filter(|part| !matches!(part.kind(), "modifiers" | "annotation" | "marker_annotation"));
    match node.kind() {
        "formal_parameter" | "array_type" => {
            erased_or_empty(parts.next()) + &without_spaces(node.text_of("dimensions"))
        }
        "spread_parameter" => erased_or_empty(parts.next()) + "...",
        "generic_type" | "annotated_type" => erased_or_empty(parts.next()),
        "scoped_type_identifier" => erased_or_empty(parts.last()),
        _ => node.text().to_owned(),
    }
}

/// Whether a variable takes its type from its value. `val` is Lombok's word for that.
pub fn is_inferred(written_type: &str) -> bool {
    matches!(written_type, "var" | "val")
}

fn erased_or_empty(node: Option<Node>) -> String {
    node.map(erased).unwrap_or_default()
}

impl Reader<'_> {
    /// Reads a written type, and gives a value of it. It has nothing to do with Java's `@Annotation`s.
    pub fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_identifier" if is_inferred(node.text()) => UNKNOWN,
            "type_identifier" | "scoped_type_identifier" | "generic_type" => self.named_type(node, EdgeKind::Type),
            "integral_type" | "floating_point_type" | "boolean_type" => self.out.library(node.text(), Vec::new()),
            "array_type" => {
                let item = self.optional_annotation(node.field("element"));
                self.arrays_of(item, node)
            }
            "wildcard" | "annotated_type" | "type_bound" | "catch_type" => {
                let options = node.children().map(|part| self.annotation(part)).collect();
                self.out.union(options)
            }
            _ => UNKNOWN,
        }
    }

    pub fn optional_annotation(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.annotation(node))
    }

    /// Wraps `item` in an array once for each pair of brackets in the node's dimensions.
    fn arrays_of(&mut self, item: ExprId, node: Node) -> ExprId {
        let mut value = item;
        for token in node.fields("dimensions").flat_map(Node::tokens) {
            if token.text() == "[" {
                value = self.out.library("Array", vec![value]);
            }
        }
        value
    }

    /// Reads the type of a parameter, a method's result, a cast, or anything else that writes just one.
    pub fn annotation_of(&mut self, node: Node) -> ExprId {
        self.variable_type(node, node)
    }

    /// The type that `statement` writes, with any brackets after the name in `declarator`, as in `int row[]`.
    pub fn variable_type(&mut self, statement: Node, declarator: Node) -> ExprId {
        let declared = self.optional_annotation(statement.field("type").or(statement.child("catch_type")));
        self.arrays_of(declared, declarator)
    }

    /// Refers to the class that `node` spells, and gives an instance of it.
    pub fn named_type(&mut self, node: Node, edge: EdgeKind) -> ExprId {
        let class = self.class_named(node, edge);
        self.out.instance(class.applied)
    }

    /// Refers to the class that `node` spells, and reads its type arguments.
    pub fn class_named(&mut self, node: Node, edge: EdgeKind) -> Named {
        let target = self.type_path(node);
        self.out.refer(edge, target, node);
        let arguments = children(node.child("type_arguments")).map(|argument| self.annotation(argument)).collect();
        Named { target, applied: self.out.apply(target, arguments) }
    }

    /// Looks up a name such as `java.util.Map.Entry`, past any type arguments and `@Annotation`s.
    fn type_path(&mut self, node: Node) -> ExprId {
        if let Some(first) = node.first()
            && let Some(last) = node.children().last()
        {
            match node.kind() {
                "generic_type" => return self.type_path(first),
                "annotated_type" => return self.type_path(last),
                "scoped_type_identifier" | "scoped_identifier" => {
                    let base = self.type_path(first);
                    self.refer_to_outer_class(base, first);
                    return self.out.member(base, last.text(), Space::TYPE);
                }
                _ => {}
            }
        }
        // The parser takes the qualified name of a record pattern for one word.
        let mut names = node.text().split('.').map(str::trim);
        let mut class = self.out.lookup(names.next().unwrap_or(""), Space::TYPE);
        for name in names {
            self.out.refer(EdgeKind::Type, class, node);
            class = self.out.member(class, name, Space::TYPE);
        }
        class
    }

    /// Records the use of `Map` in `Map.Entry`. The names of packages, which are in lower case, are no uses.
    fn refer_to_outer_class(&mut self, class: ExprId, name: Node) {
        if starts_upper(last_segment(name.text())) {
            self.out.refer(EdgeKind::Type, class, name);
        }
    }

    pub fn type_parameters(&mut self, node: Node) {
        for param in children(node.field("type_parameters")) {
            let name = param.child("type_identifier").map_or("", Node::text);
            let bound = self.optional_annotation(param.child("type_bound"));
            self.out.type_param(name, bound, Some(param));
        }
    }
}
