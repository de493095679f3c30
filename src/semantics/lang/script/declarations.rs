//! Describes JavaScript and TypeScript declarations to the collector, with the `export` or `declare` around them.
//!
//! Invariant: a declaration is private unless `export` or `declare` stands before it. One that a separate statement
//! exports is made public once the whole file has been read.

use super::shapes::{bare, defined_kind, function_in, unquoted};
use super::{PrivateSymbol, Reader};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Declaration, Doc, Node};
use crate::semantics::facts::{Reach, Space, TOP_LEVEL};

/// A declaration's `export` or `declare` is at most this many parents above it.
const MAX_STEPS_TO_WRAPPER: usize = 3;

impl Reader<'_> {
    /// Binds the name of the symbol that is about to be opened, and exports it if its statement says so. Returns the
    /// declaration with its visibility, its documentation, and the keywords around it.
    pub fn declare<'t>(&mut self, declaration: Declaration<'t>, space: Space) -> Declaration<'t> {
        let outer = with_wrappers(declaration.outer);
        let is_exported = is_exported(declaration.node);
        let is_default = outer.kind() == "export_statement" && outer.has_token("default");

        let id = self.out.next_symbol();
        let reach = if is_exported && !is_default { Reach::Both } else { Reach::Inside };
        let value = self.out.define_symbol(declaration.name, space, id, reach);
        if is_default {
            self.out.add_member(TOP_LEVEL, "default", space, value, Reach::Outside);
        } else if !is_exported && self.out.namespace() == Some(TOP_LEVEL) {
            self.private_symbols.push(PrivateSymbol { name: declaration.name.to_owned(), id });
        }

        Declaration {
            outer,
            visibility: if is_exported { Visibility::Public } else { Visibility::Private },
            doc: doc_above(outer),
            // Being the default export is a part of the symbol's interface.
            shared: outer.tokens().find(|token| token.text() == "default"),
            ..declaration
        }
    }
}

/// Describes a symbol that is named by one node and gets its value from another, as in `const name = value`.
pub fn assigned<'t>(kind: Kind, node: Node<'t>, name: Node<'t>, value: Option<Node<'t>>) -> Declaration<'t> {
    let body = match value {
        Some(definition) if defined_kind(definition).is_some() => {
            function_in(definition).unwrap_or(bare(definition)).field("body")
        }
        _ => value,
    };
    Declaration { name: unquoted(name), body, ..Declaration::new(kind, node).named(name) }
}

pub fn doc_above(node: Node) -> Doc {
    Doc::above(node, &["/**"])
}

/// Whether `node` is an `export …` or a `declare …`.
fn is_wrapper(node: Node) -> bool {
    matches!(node.kind(), "export_statement" | "ambient_declaration")
}

/// Returns the outermost wrapper directly around `node`, or `node` itself if it has none.
fn with_wrappers(mut node: Node) -> Node {
    while let Some(parent) = node.parent()
        && is_wrapper(parent)
    {
        node = parent;
    }
    node
}

/// Whether a wrapper stands around `node`, or around the variable statement that `node` is a part of.
fn is_exported(node: Node) -> bool {
    let mut ancestors = node.ancestors().take(MAX_STEPS_TO_WRAPPER);
    let around_statement = ancestors.find(|ancestor| {
        !matches!(ancestor.kind(), "variable_declarator" | "lexical_declaration" | "variable_declaration")
    });
    around_statement.is_some_and(is_wrapper)
}
