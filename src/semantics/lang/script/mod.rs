//! JavaScript and TypeScript, with and without JSX. One reader serves all three grammars.

pub(super) mod api;
mod classes;
mod expressions;
mod functions;
mod imports;
mod jsdoc;
mod mask;
mod modules;
mod project;
mod statements;
mod types;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Language, Syntax, Walk};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node, Role, ScopeId};
use crate::semantics::facts::{ExprId, Reach, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks;
use crate::semantics::link::Rules;

pub static JAVASCRIPT: Language = Language {
    name: "javascript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    rules: &RULES,
    api: &api::API,
    frameworks: Some(&frameworks::SCRIPT),
    syntax: Syntax::Deep(LazyLock::new(|| Grammar::new(tree_sitter_javascript::LANGUAGE.into(), &ROLES)), read),
};

pub static TYPESCRIPT: Language = Language {
    name: "typescript",
    extensions: &["ts", "mts", "cts"],
    rules: &RULES,
    api: &api::API,
    frameworks: Some(&frameworks::SCRIPT),
    syntax: Syntax::Deep(
        LazyLock::new(|| {
            Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), &ROLES).with_mask(mask::mask)
        }),
        read,
    ),
};

pub static TSX: Language = Language {
    name: "tsx",
    extensions: &["tsx"],
    rules: &RULES,
    api: &api::API,
    frameworks: Some(&frameworks::SCRIPT),
    syntax: Syntax::Deep(LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX.into(), &ROLES)), read),
};

const ROLES: [(Role, &str); 8] = [
    (Role::Chain, "union_type"),
    (Role::Separated, "array array_pattern"),
    (Role::Decorator, "decorator"),
    (Role::Quoted, "string"),
    (Role::Loose, "jsx_text"),
    (Role::Layout, "empty_statement |"),
    (Role::Visibility, "accessibility_modifier export"),
    // Formatters add and remove the brackets around an arrow function's only parameter.
    (Role::Transparent, "formal_parameters required_parameter parenthesized_type"),
];

pub static RULES: Rules = Rules {
    is_project_file: project::is_project_file,
    modules_nest: true,
    root_type: "unknown",
    builtins: "fetch structuredClone queueMicrotask setImmediate atob btoa isNaN isFinite URL URLSearchParams Map Set \
        WeakMap WeakRef Promise Symbol Request Response Headers AbortController TextEncoder TextDecoder Event \
        EventTarget Awaited Omit NoInfer Partial",
    ..Rules::new(modules::find, || TYPESCRIPT.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    this: ExprId,
    /// The type that `this.name = value` adds a member to, and whose bases `super` means.
    class: Option<SymbolIndex>,
    /// Where `var` binds.
    function_scope: ScopeId,
    /// The titles of the `describe` blocks around this point.
    suites: Vec<String>,
    /// Top-level names that are exported apart from their declarations.
    exported: FxHashSet<String>,
    top_level: Vec<(String, SymbolIndex)>,
}

pub fn read(out: &mut Collector, root: Node) {
    let mut reader = Reader {
        function_scope: out.scope(),
        out,
        this: UNKNOWN,
        class: None,
        suites: Vec::new(),
        exported: FxHashSet::default(),
        top_level: Vec::new(),
    };
    reader.visit_children(root);
    for (_, symbol) in reader.top_level.iter().filter(|(name, _)| reader.exported.contains(name)) {
        reader.out.symbol(*symbol).visibility = Visibility::Public;
    }
}

fn doc(node: Node) -> Doc {
    Doc::above(node, &["/**"])
}

/// The text of a name that may be written as a string.
fn unquoted<'t>(node: Node<'t>) -> &'t str {
    match node.kind() {
        "string" | "template_string" => node.source_between(node.start() + 1, node.end().saturating_sub(1)),
        _ => node.text(),
    }
}

fn is_function(node: Node) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// An expression without the brackets and type assertions around it.
fn bare(node: Node) -> Node {
    match (node.kind(), node.first()) {
        ("parenthesized_expression" | "as_expression" | "satisfies_expression", Some(inner)) => bare(inner),
        _ => node,
    }
}

impl Reader<'_> {
    /// Binds the name of a declaration statement, with any `export` and `declare` around it.
    fn declare<'t>(&mut self, declaration: Declaration<'t>, space: crate::semantics::facts::Space) -> Declaration<'t> {
        let is_wrapper = |node: &Node| matches!(node.kind(), "export_statement" | "ambient_declaration");
        let wrappers = std::iter::successors(Some(declaration.outer), |node| node.parent().filter(is_wrapper));
        let outer = wrappers.last().unwrap_or(declaration.outer);
        let statement = std::iter::successors(Some(declaration.node), |node| node.parent()).take(4).find(|node| {
            !matches!(node.kind(), "variable_declarator" | "lexical_declaration" | "variable_declaration")
                && *node != declaration.node
        });
        let is_exported = statement.is_some_and(|statement| is_wrapper(&statement));
        let is_default = outer.kind() == "export_statement" && outer.has_token("default");
        let id = self.out.next_symbol();
        let reach = if is_exported && !is_default { Reach::Both } else { Reach::Inside };
        let value = self.out.define_symbol(declaration.name, space, id, reach);
        if is_default {
            self.out.add_member(TOP_LEVEL, "default", space, value, Reach::Outside);
        } else if !is_exported && self.out.namespace() == Some(TOP_LEVEL) {
            self.top_level.push((declaration.name.to_owned(), id));
        }
        let visibility = if is_exported { Visibility::Public } else { Visibility::Private };
        Declaration {
            outer,
            visibility,
            doc: doc(outer),
            shared: outer.tokens().find(|token| token.text() == "default"),
            ..declaration
        }
    }
}

/// A symbol that is named by one node and gets its value from another.
fn assigned<'t>(kind: Kind, node: Node<'t>, name: Node<'t>, value: Option<Node<'t>>) -> Declaration<'t> {
    let body = match value.map(bare) {
        Some(value) if is_function(value) || value.kind() == "class" => value.field("body"),
        _ => value,
    };
    Declaration { name: unquoted(name), body, ..Declaration::new(kind, node).named(name) }
}
