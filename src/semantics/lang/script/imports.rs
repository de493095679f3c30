//! Reads imports, both those of ES modules and CommonJS's `require`.
//!
//! Invariant: an imported name is seen only inside its file. Importing it does not export it again.

use super::Reader;
use super::shapes::{has_one_declarator, loaded_specifier, unquoted};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Reach, Space};
use crate::semantics::frameworks::{self, Framework};

/// What a default import or a namespace import is noted as.
const WHOLE_PACKAGE: &str = "default";

impl Reader<'_> {
    /// Reads an `import` statement, including TypeScript's `import name = require("…")`.
    pub fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let clause = node.child("import_clause").or(node.child("import_require_clause"));
        let source_after_from = node.field("source");
        let Some(source) = source_after_from.or_else(|| clause?.field("source")) else { return };
        let module = self.out.import(unquoted(source));
        let binds_name = |clause: &Node| clause.descendants().any(|part| part.kind() == "identifier");
        let Some(clause) = clause.filter(binds_name) else {
            // `import "./setup"` and `import {} from "./setup"` bind nothing.
            self.out.refer(EdgeKind::Import, module, node);
            return;
        };

        self.note_framework_import(unquoted(source), clause);
        for part in clause.children() {
            match part.kind() {
                "identifier" if source_after_from.is_none() => self.bind_import(part, module),
                "identifier" => {
                    let default = self.out.member(module, "default", Space::ANY);
                    self.bind_import(part, default);
                }
                "namespace_import" => {
                    for name in part.children() {
                        self.bind_import(name, module);
                    }
                }
                _ => self.named_imports(part, module),
            }
        }
    }

    /// Notes the names that the `clause` of an import binds, if `specifier` leads to a framework with a stub.
    fn note_framework_import(&mut self, specifier: &str, clause: Node) {
        let has_stub = |framework: &&Framework| framework.stub.is_some() && framework.has_module(specifier);
        if specifier.starts_with('.') || !frameworks::script::ALL.all.iter().any(has_stub) {
            return;
        }
        for name in clause.descendants().filter(|part| part.kind() == "identifier") {
            let export = name.parent().and_then(|entry| entry.field("name")).map_or(WHOLE_PACKAGE, Node::text);
            let is_renamed = name.following().any(|next| next.field_name() == "alias");
            if !is_renamed {
                self.framework_names.insert(name.text().to_owned(), export.to_owned());
            }
        }
    }

    /// The export of such a framework that `node` names, as both `memo` and `React.memo` do.
    pub fn framework_export<'a>(&'a self, node: Node<'a>) -> Option<&'a str> {
        match node.kind() {
            "identifier" | "type_identifier" => self.framework_names.get(node.text()).map(String::as_str),
            "member_expression" | "nested_type_identifier" => {
                let package = node.first().filter(|package| package.is_leaf())?;
                if self.framework_names.get(package.text())? != WHOLE_PACKAGE {
                    return None;
                }
                node.children().last().map(Node::text)
            }
            _ => None,
        }
    }

    /// Reads `{ a, b as c }`.
    fn named_imports(&mut self, list: Node, module: ExprId) {
        for entry in list.children() {
            let Some(name) = entry.field("name") else { continue };
            let member = self.out.member(module, unquoted(name), Space::ANY);
            self.bind_import(entry.field("alias").unwrap_or(name), member);
        }
    }

    /// Reads a declarator as an import if its value is `require("…")` or `require("…").member`, and returns whether
    /// it was. `pattern` is a name, or takes the module apart as `{ a, b: c }` does.
    pub fn try_require(&mut self, pattern: Node, value: Node, statement: Node) -> bool {
        let call = value.field("object").unwrap_or(value);
        let Some(source) = loaded_specifier(call) else { return false };
        if has_one_declarator(statement) {
            self.out.import_statement(statement);
        }
        let mut imported = self.out.import(unquoted(source));
        if let Some(property) = value.field("property") {
            imported = self.out.member(imported, property.text(), Space::ANY);
        }

        if pattern.kind() == "identifier" {
            self.bind_import(pattern, imported);
        }
        for part in pattern.children() {
            let key = part.field("key").unwrap_or(part);
            let member = self.out.member(imported, key.text(), Space::ANY);
            self.bind_import(part.field("value").unwrap_or(part), member);
        }
        true
    }

    fn bind_import(&mut self, name: Node, value: ExprId) {
        self.out.refer(EdgeKind::Import, value, name);
        self.out.define(name.text(), Space::ANY, value, Reach::Inside);
    }
}
