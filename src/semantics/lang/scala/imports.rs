//! Reads packages, package objects, imports and exports.
//!
//! Invariant: an import starts with a name that is looked up like any other, since Scala's imports are relative.

use std::mem;

use super::modules::{IMPORT_HEAD, OPENED};
use super::types::erased;
use super::{Reader, TERMS, name_of, plain_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, TOP_LEVEL, special};
use crate::semantics::lang::{starts_upper, without_spaces};

impl Reader<'_> {
    /// Reads `package a.b`, with or without a body, or a package object.
    pub fn package(&mut self, node: Node) {
        let name = without_spaces(name_of(node)).replace('`', "");
        let full_name = if self.package.is_empty() { name.clone() } else { format!("{}.{name}", self.package) };
        self.note(OPENED, &full_name);
        let outer = mem::replace(&mut self.package, full_name.clone());
        if node.kind() == "package_clause" && node.field("body").is_none() {
            // After `package a` and `package b`, the file is in `a.b` and sees the members of `a` too.
            if !outer.is_empty() {
                let members = self.out.absolute(&outer, Space::TYPE);
                self.out.wildcard(members, Reach::Inside);
            }
            self.out.set_package(&full_name);
            self.out.import_statement(node);
            return;
        }
        let is_outermost = self.out.current() == TOP_LEVEL;
        let open = self.out.open_namespace(if is_outermost { &full_name } else { &name }, node);
        for base in self.supertypes(node) {
            self.out.wildcard(base, Reach::Both);
        }
        for base in children(node.field("extend")) {
            self.note(special::LENDER, erased(base));
        }
        self.statements(node.field("body"));
        self.out.close(open);
        self.package = outer;
    }

    /// Leaves a name for the linker and the module rules to read.
    pub fn note(&mut self, role: &str, text: &str) {
        let name = self.out.name(text);
        let value = self.out.add(Expr::Mention(name));
        self.out.add_member(TOP_LEVEL, role, Space::LABEL, value, Reach::Inside);
    }

    /// Reads `import a.b.C, d.{E => F, _}`, or the same after `export`.
    pub fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let reach = if node.kind() == "export_declaration" { Reach::Both } else { Reach::Inside };
        let tokens: Vec<Node> = node.tokens().skip(1).collect();
        for clause in tokens.split(|token| token.text() == ",") {
            let is_name = |part: &Node| matches!(part.kind(), "identifier" | "operator_identifier");
            let names: Vec<Node> = clause.iter().copied().filter(is_name).collect();
            let Some(&last) = clause.iter().rfind(|part| !part.kind().is_empty() && !part.kind().ends_with("comment"))
            else {
                continue;
            };
            let path = if is_name(&last) { &names[..names.len() - 1] } else { &names[..] };
            let base = self.import_path(path);
            let selectors = if last.kind() == "namespace_selectors" { Some(last) } else { None };
            for selector in children(selectors).chain(if selectors.is_none() { Some(last) } else { None }) {
                self.selector(selector, base, path, reach);
            }
        }
    }

    /// The package or value that an import takes its names from.
    fn import_path(&mut self, path: &[Node]) -> Option<ExprId> {
        let (head, rest) = path.split_first()?;
        let mut value = match plain_name(*head) {
            "_root_" => self.out.import(""),
            "this" => self.enclosing.this,
            name if starts_upper(name) => self.out.lookup(name, TERMS),
            name => {
                self.note(IMPORT_HEAD, name);
                self.out.lookup(name, Space::IMPORT.and(Space::VALUE))
            }
        };
        for name in rest {
            value = self.out.member(value, plain_name(*name), TERMS);
        }
        Some(value)
    }

    fn selector(&mut self, selector: Node, base: Option<ExprId>, path: &[Node], reach: Reach) {
        let Some(base) = base else { return };
        let (name, alias) = match selector.kind() {
            "identifier" | "operator_identifier" => (plain_name(selector), plain_name(selector)),
            "arrow_renamed_identifier" | "as_renamed_identifier" => {
                (name_of(selector), selector.field("alias").map_or("_", plain_name))
            }
            _ => {
                self.out.refer(EdgeKind::Import, base, selector);
                // `given` brings in only what the compiler finds by its type.
                if selector.kind() == "namespace_wildcard" && selector.text() != "given" {
                    self.note(OPENED, &path.iter().map(|name| plain_name(*name)).collect::<Vec<_>>().join("."));
                    self.out.wildcard(base, reach);
                }
                return;
            }
        };
        let imported = self.out.member(base, name, Space::ANY);
        self.out.refer(EdgeKind::Import, imported, selector);
        if alias != name {
            let left_out = self.out.labelled(name, base);
            let importer = self.out.namespace().unwrap_or(self.out.current());
            self.out.add_member(importer, special::LEFT_OUT, Space::ANY, left_out, Reach::Inside);
        }
        if alias == "_" {
            return;
        }
        // What a class imports is no member of it.
        let scope = self.out.scope();
        if reach == Reach::Inside && self.out.namespace().is_some() && !self.out.in_module() {
            self.out.leave(self.enclosing.block);
        }
        self.out.define(alias, Space::ANY, imported, reach);
        self.out.leave(scope);
    }
}
