//! Tells Python's statements apart, and reads the imports and the other simple ones.
//!
//! Invariant: a block such as an `if` or a `for` opens no scope, since its variables live on after it.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Need, Reach, Space, UNKNOWN};
use crate::semantics::lang::{Walk, without_spaces};

impl Reader<'_> {
    /// Reads `node` if it is a statement or clause with a rule of its own, and returns whether it was one.
    pub fn statement(&mut self, node: Node) -> bool {
        match node.kind() {
            "function_definition" => self.function(node, node),
            "class_definition" => self.class(node, node),
            "decorated_definition" => match node.field("definition") {
                Some(class) if class.kind() == "class_definition" => self.class(class, node),
                Some(function) => self.function(function, node),
                None => return false,
            },
            "type_alias_statement" => self.type_alias(node),
            "import_statement" | "import_from_statement" => self.import(node),
            // `from __future__ import …` switches on a feature, and binds nothing of use.
            "future_import_statement" => {
                self.out.import_statement(node);
                let module = self.out.import("__future__");
                self.out.refer(EdgeKind::Import, module, node);
            }
            "global_statement" | "nonlocal_statement" => {
                for name in node.children() {
                    self.not_local.insert(self.variable_here(name.text()));
                }
            }
            "return_statement" => {
                let value = node.first().map_or(UNKNOWN, |value| self.visit_as(value, self.declared_result));
                self.out.demand(Need::Fits { value, wanted: self.declared_result }, node);
                self.out.returned(value);
            }
            "yield" if !node.has_token("from") => {
                // A function that yields an item returns an iterator over such items.
                let item = self.visit_last(node);
                let generator = self.out.library("Iterator", vec![item]);
                self.out.returned(generator);
            }
            "for_statement" => {
                self.loop_header(node);
                self.visit_field(node, "body");
                self.visit_field(node, "alternative");
            }
            "if_statement" | "elif_clause" => self.branch(node),
            "assert_statement" => self.guard(node),
            "as_pattern" => self.as_pattern(node),
            "match_statement" => self.match_statement(node),
            "augmented_assignment" => self.augmented_assignment(node),
            "delete_statement" => self.refer_write(node),
            "comparison_operator" => self.comparison(node),
            _ => return false,
        }
        true
    }

    /// Reads `import a.b` or `from a import b`.
    fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let from = node.field("module_name").map(|name| self.out.import(&without_spaces(name.text())));
        if let Some(module) = from
            && node.child("wildcard_import").is_some()
        {
            self.out.wildcard(module, Reach::Both);
            self.out.refer(EdgeKind::Import, module, node);
        }
        for entry in node.fields("name") {
            self.import_entry(entry, from);
        }
    }

    /// Reads one `name` or `name as alias` of an import. `from` is the module after `from`, if there is one.
    fn import_entry(&mut self, entry: Node, from: Option<ExprId>) {
        let name = without_spaces(entry.field("name").unwrap_or(entry).text());
        let imported = match from {
            Some(module) => self.out.member(module, &name, Space::ANY),
            None => self.out.import(&name),
        };
        self.out.refer(EdgeKind::Import, imported, entry);

        if let Some(alias) = entry.field("alias") {
            self.out.define(alias.text(), Space::ANY, imported, Reach::Both);
        } else if let Some((top_name, _)) = name.split_once('.') {
            // `import a.b` binds `a`.
            let top_package = self.out.import(top_name);
            self.out.define(top_name, Space::ANY, top_package, Reach::Both);
        } else {
            self.out.define(&name, Space::ANY, imported, Reach::Both);
        }
    }
}
