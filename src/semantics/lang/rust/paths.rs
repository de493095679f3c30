//! Works out what a path such as `super::shapes::Circle::<f32>::new` names.
//!
//! Invariant: the segments before the last are recorded as references here. The last is left to the caller, which
//! alone knows whether it is called, named as a type or imported.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::{Walk, starts_upper};

impl Reader<'_> {
    /// What a path names, with its last segment looked up in `space`. Any other expression is simply visited.
    pub fn path(&mut self, node: Node, space: Space) -> ExprId {
        if let Some(names_read) = &mut self.names_read {
            names_read.insert(name_node(node).start());
        }
        match node.kind() {
            "identifier" | "type_identifier" if node.text() == "Self" => self.out.type_of(self.context.this),
            "identifier" | "type_identifier" => self.out.lookup(node.text(), space),
            "crate" => self.out.import("crate"),
            "self" => self.module_above(0),
            "super" => self.module_above(1),
            "scoped_identifier" | "scoped_type_identifier" => self.scoped_path(node, space),
            "generic_function" | "generic_type" | "generic_type_with_turbofish" => {
                let generic = node.first().map_or(UNKNOWN, |generic| self.path(generic, space));
                if node.kind() != "generic_function" {
                    self.out.refer(EdgeKind::Type, generic, name_node(node));
                }
                let arguments = self.type_arguments(node);
                self.out.apply(generic, arguments)
            }
            "field_expression" => {
                let base = node.field("value").map_or(UNKNOWN, |receiver| self.receiver(receiver));
                self.out.member(base, node.text_of("field"), space)
            }
            "bracketed_type" | "primitive_type" => {
                let instance = self.annotation(node);
                self.out.type_of(instance)
            }
            _ => self.visit(node),
        }
    }

    /// Reads what stands before a dot. A macro can bind a variable in a way of its own, as `select!` does.
    fn receiver(&mut self, node: Node) -> ExprId {
        let value = self.visit(node);
        let may_be_bound_by_macro = self.macro_depth > 0 && node.kind() == "identifier" && !starts_upper(node.text());
        if may_be_bound_by_macro && !self.out.means_variable(node.text(), Space::TERM) { UNKNOWN } else { value }
    }

    /// Reads a path that has a `::` in it.
    fn scoped_path(&mut self, node: Node, space: Space) -> ExprId {
        if node.text().split("::").all(|segment| segment == "super") {
            return self.module_above(node.text().split("::").count());
        }
        let name = node.text_of("name");
        // `::name` is a crate.
        let Some(qualifier) = node.field("path") else { return self.out.import(name) };
        let base = self.path(qualifier, Space::TYPE);
        if qualifier.text() != "Self" {
            self.out.refer(EdgeKind::Type, base, name_node(qualifier));
        }
        self.out.member(base, name, space)
    }

    /// The module that is `levels` above the current one. One outside this file becomes an import of `super::…`.
    fn module_above(&mut self, levels: usize) -> ExprId {
        if let Some(module) = self.modules.iter().rev().nth(levels) {
            return self.out.add(Expr::Symbol(module.symbol));
        }
        let levels_above_file = levels + 1 - self.modules.len();
        self.out.import(&vec!["super"; levels_above_file].join("::"))
    }
}

/// The last segment of a path: `Circle` for `shapes::Circle`, and for `Circle` itself.
pub fn last_name<'t>(path: Node<'t>) -> &'t str {
    path.field("name").unwrap_or(path).text()
}

/// The node that gives a use its line: `parse` in `text.trim().parse::<u8>`, which may span several.
pub fn name_node(path: Node) -> Node {
    let without_type_arguments = if path.kind().starts_with("generic_") { path.first().unwrap_or(path) } else { path };
    match without_type_arguments.kind() {
        "field_expression" => without_type_arguments.field("field").unwrap_or(path),
        "scoped_identifier" | "scoped_type_identifier" => without_type_arguments.field("name").unwrap_or(path),
        _ => without_type_arguments,
    }
}
