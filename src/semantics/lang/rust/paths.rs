//! Paths, `use` trees and `mod` lines.

use super::modules::{DECLARED, EXPLICIT};
use super::{Reader, attributes};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// What a path names. Its last segment is left for the caller to refer to.
    pub fn path(&mut self, node: Node, space: Space) -> ExprId {
        match node.kind() {
            "identifier" | "type_identifier" if node.text() == "Self" => self.out.type_of(self.this),
            "identifier" | "type_identifier" => self.out.lookup(node.text(), space),
            "crate" => self.out.import("crate"),
            "self" | "super" => self.module_above(usize::from(node.kind() == "super")),
            "scoped_identifier" | "scoped_type_identifier" => {
                if node.text().split("::").all(|segment| segment == "super") {
                    return self.module_above(node.text().split("::").count());
                }
                match node.field("path") {
                    Some(path) => {
                        let base = self.qualifier(path);
                        self.out.member(base, node.text_of("name"), space)
                    }
                    None => self.out.import(node.text_of("name")),
                }
            }
            "generic_function" | "generic_type" | "generic_type_with_turbofish" => {
                let generic = node.first().map_or(UNKNOWN, |generic| self.path(generic, space));
                let arguments = self.type_arguments(node);
                self.out.apply(generic, arguments)
            }
            "field_expression" => {
                let base = self.visit_field(node, "value");
                self.out.member(base, node.text_of("field"), space)
            }
            "bracketed_type" | "primitive_type" => {
                let instance = self.annotation(node);
                self.out.type_of(instance)
            }
            _ => self.visit(node),
        }
    }

    /// The part of a path before `::`.
    fn qualifier(&mut self, path: Node) -> ExprId {
        let base = self.path(path, Space::TYPE);
        if path.text() == "Self" { base } else { self.out.refer(EdgeKind::Type, base, path) }
    }

    fn module_above(&mut self, levels: usize) -> ExprId {
        match self.modules.iter().rev().nth(levels) {
            Some(&(module, _)) => self.out.add(Expr::Symbol(module)),
            None => self.out.import(&vec!["super"; levels + 1 - self.modules.len()].join("::")),
        }
    }

    pub fn module_in_file(&mut self, node: Node) {
        self.out.import_statement(node);
        let name = node.text_of("name");
        let explicit = attributes(node).find(|attribute| attribute.first().is_some_and(|key| key.text() == "path"));
        let folders: String = self.modules[1..].iter().flat_map(|(_, name)| [name, "/"]).collect();
        let module = self.out.import(&match explicit {
            Some(attribute) => format!("{EXPLICIT}{folders}{}", attribute.text_of("value").trim_matches('"')),
            None => format!("{DECLARED}{folders}{}", name.trim_start_matches("r#")),
        });
        self.out.refer(EdgeKind::Import, module, node);
        self.out.define(name, Space::TYPE, module, Reach::Both);
    }

    pub fn import(&mut self, node: Node) {
        // A `pub use` is a part of what the module offers.
        if node.child("visibility_modifier").is_none() {
            self.out.import_statement(node);
        }
        match node.field("argument") {
            Some(tree) => self.use_tree(tree, None),
            None => {
                let name = node.text_of("name");
                let library = self.out.import(if name == "self" { "crate" } else { name });
                self.out.define(node.field("alias").map_or(name, Node::text), Space::TYPE, library, Reach::Both);
            }
        }
    }

    /// `prefix` is the module that the braces around `tree` follow, with its last name.
    fn use_tree(&mut self, tree: Node, prefix: Option<(ExprId, &str)>) {
        match tree.kind() {
            "use_list" => tree.children().for_each(|item| self.use_tree(item, prefix)),
            "scoped_use_list" => {
                let prefix = tree.field("path").map(|path| self.use_path(path, prefix, Space::TYPE)).or(prefix);
                children(tree.field("list")).for_each(|item| self.use_tree(item, prefix));
            }
            "use_wildcard" => {
                let source = tree.first().map(|path| self.use_path(path, prefix, Space::TYPE)).or(prefix);
                if let Some((source, _)) = source {
                    self.out.refer(EdgeKind::Import, source, tree);
                    self.out.wildcard(source, Reach::Both);
                }
            }
            _ => {
                let path = tree.field("path").filter(|_| tree.kind() == "use_as_clause").unwrap_or(tree);
                let (value, name) = self.use_path(path, prefix, Space::ANY);
                let space = if path.kind() == "self" { Space::TYPE } else { Space::ANY };
                self.out.refer(EdgeKind::Import, value, tree);
                self.out.define(tree.field("alias").map_or(name, Node::text), space, value, Reach::Both);
            }
        }
    }

    fn use_path<'t>(&mut self, path: Node<'t>, prefix: Option<(ExprId, &'t str)>, space: Space) -> (ExprId, &'t str) {
        let name = path.field("name").unwrap_or(path).text();
        let base = match (path.field("path"), prefix) {
            (_, Some(prefix)) if path.kind() == "self" => return prefix,
            (Some(outer), _) if name != "super" => self.use_path(outer, prefix, Space::TYPE).0,
            (None, Some((base, _))) => base,
            _ => return (self.path(path, space), name),
        };
        (self.out.member(base, name, space), name)
    }
}
