//! Works out what the name of a class, function or constant means, and reads the `use` lines that decide it.
//!
//! Invariant: all but the last part of a qualified name is a namespace, even if a class has the same name. So
//! `Query\Filter` is found beside a class `Query`, and never inside it.

use super::{Reader, dotted};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId, Reach, Space};
use crate::semantics::lang::last_segment;

/// PHP has no macros, so only a namespace is found in their space.
const NAMESPACE: Space = Space::MACRO;

/// Whether a node spells a name, with or without backslashes.
pub fn is_name(node: Node) -> bool {
    matches!(node.kind(), "name" | "qualified_name" | "relative_name" | "relative_scope")
}

impl Reader<'_> {
    /// Reads `use App\User as Person;`, `use function App\helper;` or the group `use App\{User, Post};`.
    pub fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let prefix = node.child("namespace_name").map_or(String::new(), |prefix| format!("{}\\", prefix.text()));
        let group = node.field("body").unwrap_or(node);
        // The keyword of `use function a, b;` holds for both, though the grammar puts it in the first clause.
        let shared_keyword = node.field("type").or(node.first().and_then(|first| first.field("type")));
        for clause in group.children().filter(|part| part.kind() == "namespace_use_clause") {
            let space = match clause.field("type").or(shared_keyword).map(Node::text) {
                Some("function") => Space::CALL,
                Some(_) => Space::VALUE,
                None => Space::TYPE,
            };
            let written = format!("{prefix}{}", clause.first().map_or("", Node::text));
            let path = dotted(written.trim_start_matches('\\'));
            let imported = self.absolute(&path, space);
            self.out.note_import(&path);
            self.out.refer(EdgeKind::Import, imported, clause);
            let bound_as = clause.field("alias").map_or(last_segment(&path), Node::text);
            self.out.define(bound_as, space, imported, Reach::Inside);
            if space == Space::TYPE {
                self.prefixes.insert(bound_as.to_lowercase(), path.clone());
            }
        }
    }

    /// The class, function or constant that a name means, which may be qualified with backslashes.
    pub fn named(&mut self, name: &str, space: Space) -> ExprId {
        match name {
            "self" => self.out.add(Expr::Symbol(self.class.id)),
            "parent" => self.class.parent,
            "static" | "$this" => {
                let this = self.out.receiver(self.class.id);
                self.out.type_of(this)
            }
            _ => self.qualified_name(name, space),
        }
    }

    /// Looks up `User`, the relative `Models\User` or the absolute `\App\Models\User`.
    fn qualified_name(&mut self, name: &str, space: Space) -> ExprId {
        let Some((first, rest)) = name.split_once('\\') else { return self.out.lookup(name, space) };
        let start = match self.prefixes.get(&first.to_lowercase()) {
            Some(imported) => imported.clone(),
            None if first.is_empty() => String::new(),
            None if first == "namespace" => self.namespace.clone(),
            None => format!("{}.{first}", self.namespace),
        };
        self.absolute(format!("{start}.{}", dotted(rest)).trim_start_matches('.'), space)
    }

    /// What a dotted path names, starting from the global namespace.
    pub fn absolute(&mut self, path: &str, space: Space) -> ExprId {
        let (namespaces, name) = path.rsplit_once('.').unwrap_or(("", path));
        let mut base = self.out.import("");
        for namespace in namespaces.split_terminator('.') {
            base = self.out.member(base, namespace, NAMESPACE);
        }
        self.out.member(base, name, space)
    }
}
