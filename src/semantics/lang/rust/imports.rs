//! Reads the lines that bring names into a scope: `use`, `extern crate` and `mod name;`.
//!
//! Invariant: every imported name can be reached from other modules, with or without `pub`, because child modules see
//! their parent's private imports.

use std::iter;

use super::Reader;
use super::attributes::{is_hidden, module_paths};
use super::modules::{DECLARED, EXPLICIT, OR_ELSE};
use super::paths::last_name;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, special};

/// What a path in a `use` tree leads to.
#[derive(Clone, Copy)]
struct Imported<'t> {
    value: ExprId,
    /// The last segment, which is the name that gets bound unless there is an alias.
    name: &'t str,
    /// The first segment of the whole path.
    root: &'t str,
}

impl Reader<'_> {
    /// Reads `mod name;`, whose contents are in another file.
    ///
    /// The name is bound to each file that some configuration takes. Each inline module around the line stands for a
    /// folder.
    pub fn module_in_file(&mut self, node: Node) {
        self.out.import_statement(node);
        let folders: String = self.modules[1..].iter().flat_map(|module| [&module.folder, "/"]).collect();
        let explicit = |path: &str| format!("{EXPLICIT}{folders}{path}");
        let declared = format!("{DECLARED}{folders}{}", node.text_of("name").trim_start_matches("r#"));
        let paths = module_paths(node);
        let usual = match (paths.fixed, paths.conditional.first()) {
            (Some(path), _) => explicit(path),
            // If the conditions cover every platform, the file of the usual name does not exist.
            (None, Some(path)) => format!("{declared}{OR_ELSE}{}", explicit(path)),
            (None, None) => declared,
        };
        for specifier in iter::once(usual).chain(paths.conditional.into_iter().map(explicit)) {
            let module = self.out.import(&specifier);
            self.out.refer(EdgeKind::Import, module, node);
            self.out.define(node.text_of("name"), Space::TYPE, module, Reach::Both);
            self.export_if_public(node, node.text_of("name"), module);
        }
    }

    /// Reads a `use` or an `extern crate`.
    pub fn import(&mut self, node: Node) {
        // A `pub use` is a part of what the module offers, so it is hashed with the module's contents.
        if node.child("visibility_modifier").is_none() {
            self.out.import_statement(node);
        }
        match node.field("argument") {
            Some(tree) => self.use_tree(tree, None),
            None => self.extern_crate(node),
        }
    }

    fn extern_crate(&mut self, node: Node) {
        let name = node.text_of("name");
        let library = self.out.import(if name == "self" { "crate" } else { name });
        self.out.refer(EdgeKind::Import, library, node);
        let bound_as = node.field("alias").map_or(name, Node::text);
        self.out.define(bound_as, Space::TYPE, library, Reach::Both);
        self.export_if_public(node, bound_as, library);
    }

    /// Binds every name in `tree`. In `use std::{fmt, io};`, both `fmt` and `io` have the `prefix` `std`.
    fn use_tree<'t>(&mut self, tree: Node<'t>, prefix: Option<Imported<'t>>) {
        if prefix.is_none() && tree.kind() != "use_list" {
            self.out.note_import(tree.text().trim_start_matches("::").split([':', ' ']).next().unwrap_or_default());
        }
        match tree.kind() {
            "use_list" => {
                for branch in tree.children() {
                    self.use_tree(branch, prefix);
                }
            }
            "scoped_use_list" => {
                let prefix = self.longer_prefix(prefix, tree.field("path"));
                for branch in children(tree.field("list")) {
                    self.use_tree(branch, prefix);
                }
            }
            "use_wildcard" => {
                if let Some(source) = self.longer_prefix(prefix, tree.first()) {
                    self.out.refer(EdgeKind::Import, source.value, tree);
                    self.out.wildcard(source.value, Reach::Both);
                    self.export_if_public(tree, special::WILDCARD, source.value);
                }
            }
            _ => self.use_leaf(tree, prefix),
        }
    }

    /// Adds the path before a `::{` or a `::*`, if there is one, to the prefix.
    fn longer_prefix<'t>(&mut self, prefix: Option<Imported<'t>>, path: Option<Node<'t>>) -> Option<Imported<'t>> {
        match path {
            Some(path) => Some(self.use_path(path, prefix, Space::TYPE)),
            None => prefix,
        }
    }

    /// Binds the one name of `io::Result` or of `io::Result as IoResult`.
    fn use_leaf<'t>(&mut self, leaf: Node<'t>, prefix: Option<Imported<'t>>) {
        let path = if leaf.kind() == "use_as_clause" { leaf.field("path").unwrap_or(leaf) } else { leaf };
        let imported = self.use_path(path, prefix, Space::ANY);
        self.out.refer(EdgeKind::Import, imported.value, leaf);
        let bound_as = leaf.field("alias").map_or(imported.name, Node::text);
        let has_qualifier = prefix.is_some() || path.field("path").is_some();
        let space = if path.kind() == "self" {
            // `use parse::{self}` takes the module, and not a function of the same name.
            Space::TYPE
        } else if has_qualifier && bound_as == imported.root {
            // After `use anyhow::anyhow`, a path that starts with the name still means the crate.
            Space::TERM.and(Space::MACRO)
        } else {
            Space::ANY
        };
        self.out.define(bound_as, space, imported.value, Reach::Both);
        // An import in a block cannot leave the choice between a module and a function of one name to each use.
        if space == Space::ANY && has_qualifier && self.out.namespace().is_none() {
            let as_type = self.use_path(path, prefix, Space::TYPE);
            self.out.define(bound_as, Space::TYPE, as_type.value, Reach::Both);
        }
        self.export_if_public(leaf, bound_as, imported.value);
    }

    /// Exports a name if the line that `node` is a part of starts with a plain `pub`.
    fn export_if_public(&mut self, node: Node, name: &str, value: ExprId) {
        let line = node
            .and_ancestors()
            .find(|part| matches!(part.kind(), "use_declaration" | "extern_crate_declaration" | "mod_item"));
        let visibility = line.and_then(|line| line.child("visibility_modifier"));
        let is_at_top_level = line.and_then(Node::parent).is_some_and(|around| around.kind() == "source_file");
        if self.out.is_checking() && is_at_top_level && visibility.is_none() {
            self.out.private_names.push(name.to_owned());
        }
        if visibility.is_some_and(|visibility| visibility.text() == "pub") && name != "_" {
            let marker = if line.is_some_and(is_hidden) { special::HIDDEN_EXPORT } else { special::EXPORT };
            self.out.export_as(marker, name, value);
        }
    }

    /// Follows `path` from the prefix, or from the current scope if there is none.
    fn use_path<'t>(&mut self, path: Node<'t>, prefix: Option<Imported<'t>>, space: Space) -> Imported<'t> {
        if let Some(prefix) = prefix
            && path.kind() == "self"
        {
            return prefix;
        }
        let name = last_name(path);
        let base = match (path.field("path"), prefix) {
            (Some(qualifier), _) if name != "super" => self.use_path(qualifier, prefix, Space::TYPE),
            (None, Some(prefix)) => prefix,
            // This is the first segment of the whole path, or a run of `super::super`.
            _ => return Imported { value: self.path(path, space), name, root: name },
        };
        Imported { value: self.out.member(base.value, name, space), name, root: base.root }
    }
}
