//! Reads exports, both those of ES modules and CommonJS's `exports`, when they are not a part of a declaration.
//!
//! Invariant: the names that these exports add are seen only from outside the file, so none can hide a local name.

use super::declarations::{assigned, doc_above};
use super::shapes::{bare, defined_kind, loaded_specifier, unquoted};
use super::{Reader, This};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, TOP_LEVEL, special};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads an `export` statement.
    pub fn export(&mut self, node: Node) {
        if let Some(declaration) = node.field("declaration") {
            // The declaration finds the `export` around it by itself.
            self.visit(declaration);
            self.export_pattern_names(declaration);
        } else if let Some(value) = node.field("value") {
            self.export_value("default", node, None, value);
        } else if node.has_token("=")
            && let Some(value) = node.first()
        {
            self.export_whole(node, value);
        } else {
            self.export_names(node);
        }
    }

    /// Exports the names in `export const { a, b: [c] } = …`, which are no symbols.
    fn export_pattern_names(&mut self, declaration: Node) {
        let names = declaration.children().filter_map(|declarator| declarator.field("name"));
        for part in names.filter(|name| name.kind().ends_with("_pattern")).flat_map(Node::descendants) {
            let is_name = matches!(part.kind(), "identifier" | "shorthand_property_identifier_pattern");
            let is_bound = part.parent().is_some_and(|parent| parent.kind().ends_with("_pattern"));
            if is_name && is_bound && part.field_name() != "right" {
                let value = self.out.lookup(part.text(), Space::ANY);
                self.out.export(part.text(), value);
            }
        }
    }

    /// Reads `export { a, b as c }`, with or without a `from`, and `export * from "…"`, with or without an `as`.
    fn export_names(&mut self, node: Node) {
        let from = node.field("source").map(|source| self.out.import(unquoted(source)));
        let list = node.child("export_clause");
        if let Some(module) = from
            && children(list).next().is_none()
        {
            self.out.refer(EdgeKind::Import, module, node);
        }
        if let Some(module) = from
            && list.is_none()
        {
            match node.child("namespace_export").and_then(Node::first) {
                Some(name) => self.add_export(unquoted(name), module),
                None => self.out.wildcard(module, Reach::Outside),
            }
        }
        for entry in children(list) {
            let name = entry.field("name").map_or("", unquoted);
            let value = match from {
                Some(module) => self.out.member(module, name, Space::ANY),
                None => self.publish_local(name),
            };
            self.out.refer(EdgeKind::Import, value, entry);
            self.add_export(entry.field("alias").map_or(name, unquoted), value);
        }
    }

    /// Exports `value` as `name`. A value that only names something else is an alias, and any other becomes a symbol.
    /// `name_node` is where `statement` spells the name, if it does.
    pub fn export_value(&mut self, name: &str, statement: Node, name_node: Option<Node>, value: Node) {
        if matches!(value.kind(), "identifier" | "shorthand_property_identifier") {
            let local = self.publish_local(value.text());
            self.out.refer(EdgeKind::Reference, local, value);
            self.add_export(name, local);
        } else if value.kind() == "member_expression" || loaded_specifier(value).is_some() {
            let alias = self.visit(value);
            self.add_export(name, alias);
        } else {
            self.export_new_symbol(name, statement, name_node, value);
        }
    }

    fn export_new_symbol(&mut self, name: &str, statement: Node, name_node: Option<Node>, value: Node) {
        let symbol = self.out.add(Expr::Symbol(self.out.next_symbol()));
        self.add_export(name, symbol);

        // The symbol of `module.exports = function parse() {}` is called `parse`.
        let symbol_name = match bare(value).field("name") {
            Some(written) if name == "default" => written.text(),
            _ => name,
        };
        let kind = defined_kind(value).unwrap_or(Kind::Constant);
        let declaration = Declaration {
            name: symbol_name,
            name_node,
            doc: doc_above(statement),
            ..assigned(kind, statement, value, Some(value))
        };
        if value.kind() == "method_definition" {
            // A method of the exported object is a function of the module.
            let declaration = Declaration { kind: Kind::Function, body: value.field("body"), ..declaration };
            self.function_symbol(declaration, value, This::UNKNOWN);
        } else {
            self.value_symbol(declaration, Some(value), None);
        }
    }

    /// Reads `module.exports = value`, or TypeScript's `export = value`.
    pub fn export_whole(&mut self, statement: Node, value: Node) {
        let module = self.out.add(Expr::Symbol(TOP_LEVEL));
        if value.kind() == "object" {
            self.add_export("default", module);
            self.export_members(value);
            return;
        }
        // In `module.exports = exports = value`, only the last part matters.
        let value = if value.kind() == "assignment_expression" { value.field("right").unwrap_or(value) } else { value };
        self.export_value("default", statement, None, value);
        // Those who require the module get the value itself, so a name that the module lacks is looked up there.
        let default = self.out.member(module, "default", Space::ANY);
        self.add_export(special::DELEGATE, default);
    }

    /// Exports each member of the object literal in `module.exports = { … }`.
    fn export_members(&mut self, object: Node) {
        for member in object.children() {
            if member.kind() == "spread_element"
                && let Some(source) = member.first()
            {
                let source = self.visit(source);
                self.out.wildcard(source, Reach::Outside);
            } else {
                let name = member.field("key").or(member.field("name"));
                let value = member.field("value").unwrap_or(member);
                self.export_value(unquoted(name.unwrap_or(member)), member, name, value);
            }
        }
    }

    fn add_export(&mut self, name: &str, value: ExprId) {
        let module = self.out.namespace().unwrap_or(TOP_LEVEL);
        self.out.add_member(module, name, Space::ANY, value, Reach::Outside);
    }

    /// Notes that the file's own `name` is public, and returns its value.
    fn publish_local(&mut self, name: &str) -> ExprId {
        self.exported_names.insert(name.to_owned());
        self.out.lookup(name, Space::ANY)
    }
}
