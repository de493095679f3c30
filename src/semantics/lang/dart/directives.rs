//! Reads `import`, `export`, `part` and `part of`.
//!
//! Invariant: a library's parts are its first wildcards and Dart's own libraries its last, since that is the order in
//! which a name is looked for.

use super::{Reader, unquoted};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId, Reach, Space, TOP_LEVEL, special};

/// The members under which a file keeps the imports of its parts, of what it imports, and of what it exports.
pub const PART: &str = "<part>";
pub const IMPORTED: &str = "<imported>";
pub const PASSED_ON: &str = "<passed on>";

impl Reader<'_> {
    pub fn directives(&mut self, root: Node) {
        let mut directives = Vec::new();
        for node in root.children() {
            match node.kind() {
                "import_or_export" => directives.extend(node.first()),
                "part_directive" | "part_of_directive" => directives.push(node),
                _ => {}
            }
        }
        let is_standard = |directive: Node| uris(directive).next().is_some_and(|uri| uri.starts_with("dart:"));
        directives.sort_by_cached_key(|&directive| (directive.kind() != "part_directive", is_standard(directive)));
        for directive in directives {
            self.out.import_statement(directive.parent().filter(|&around| around != root).unwrap_or(directive));
            // Each library of `import 'a.dart' if (dart.library.io) 'b.dart'` has the same names, and the first counts.
            for uri in uris(directive) {
                let module = self.out.import(uri);
                self.out.refer(EdgeKind::Import, module, directive);
                self.directive(directive, module);
            }
        }
    }

    fn directive(&mut self, directive: Node, module: ExprId) {
        match directive.kind() {
            "part_directive" => {
                self.note(PART, module);
                self.out.wildcard(module, Reach::Both);
                self.out.export(special::WILDCARD, module);
            }
            "library_export" => {
                self.note(PASSED_ON, module);
                self.bring_names(directive, module, Reach::Outside);
            }
            "library_import" => {
                let Some(import) = directive.child("import_specification") else { return };
                self.note(IMPORTED, module);
                match import.child("identifier") {
                    Some(prefix) => self.out.define(prefix.text(), Space::ANY, module, Reach::Inside),
                    None => self.bring_names(import, module, Reach::Inside),
                }
            }
            _ => {}
        }
    }

    fn note(&mut self, role: &str, module: ExprId) {
        self.out.add_member(TOP_LEVEL, role, Space::ANY, module, Reach::Inside);
    }

    /// Brings in, or passes on, the names that the directive shows, or else all that it does not hide.
    fn bring_names(&mut self, directive: Node, module: ExprId, reach: Reach) {
        let listed = |word: &'static str| {
            let combinators = directive.children().filter(|part| part.kind() == "combinator");
            combinators.filter(move |combinator| combinator.has_token(word)).flat_map(Node::children)
        };
        for name in listed("show") {
            let member = self.out.member(module, name.text(), Space::ANY);
            self.out.refer(EdgeKind::Import, member, name);
            self.out.add_member(TOP_LEVEL, name.text(), Space::ANY, member, reach);
        }
        if listed("show").next().is_some() {
            return;
        }
        for name in listed("hide") {
            let name = self.out.name(name.text());
            let hidden = self.out.add(Expr::Keyword(name, module));
            self.out.add_member(TOP_LEVEL, special::LEFT_OUT, Space::ANY, hidden, Reach::Inside);
        }
        self.out.wildcard(module, reach);
        if reach == Reach::Outside {
            self.out.export(special::WILDCARD, module);
        }
    }
}

fn uris<'t>(directive: Node<'t>) -> impl Iterator<Item = &'t str> {
    directive.descendants().filter(|part| part.kind() == "uri").map(unquoted)
}
