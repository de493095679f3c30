//! Reads JavaScript and TypeScript files into facts, with and without JSX, and tells the linker their rules.
//!
//! One reader serves all three grammars. It starts in `expressions`, which visits every node and hands statements to
//! `statements`. That in turn passes them on to the module for each construct. `modules` finds the file behind an
//! import.

pub(super) mod api;
mod calls;
mod classes;
mod declarations;
mod exports;
mod expressions;
mod functions;
mod imports;
mod jsdoc;
mod mask;
mod modules;
mod narrowing;
mod prototypes;
mod shapes;
mod statements;
mod test_blocks;
mod types;
mod variables;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Language, Syntax, Walk};
use crate::base::kinds::Visibility;
use crate::semantics::extract::{Collector, Grammar, Node, Role, ScopeId};
use crate::semantics::facts::{ExprId, SymbolIndex, UNKNOWN};
use crate::semantics::frameworks;
use crate::semantics::link::Rules;

pub static JAVASCRIPT: Language = Language {
    name: "javascript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    rules: &RULES,
    api: &api::JAVASCRIPT,
    frameworks: Some(&frameworks::SCRIPT),
    syntax: Syntax::Deep(LazyLock::new(|| Grammar::new(tree_sitter_javascript::LANGUAGE.into(), &ROLES)), read),
};

pub static TYPESCRIPT: Language = Language {
    name: "typescript",
    extensions: &["ts", "mts", "cts"],
    rules: &RULES,
    api: &api::TYPESCRIPT,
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
    api: &api::TYPESCRIPT,
    frameworks: Some(&frameworks::SCRIPT),
    syntax: Syntax::Deep(LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX.into(), &ROLES)), read),
};

/// The rules and tokens of all three grammars that do not count as plain code in hashes and signatures.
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
    is_dynamic: true,
    shares_globals: true,

    is_project_file: modules::is_project_file,
    check_project_file: modules::check,
    named_project_files: modules::named_project_files,
    lists_exports: true,
    modules_nest: true,
    root_type: "unknown",
    builtins: "fetch structuredClone queueMicrotask setImmediate atob btoa isNaN isFinite URL URLSearchParams Map Set \
        WeakMap WeakRef Promise Symbol Request Response Headers AbortController TextEncoder TextDecoder Event \
        EventTarget Awaited Omit NoInfer Partial",
    ..Rules::new(modules::find, || TYPESCRIPT.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    this: This,
    /// The scope of the innermost function, which is where `var` binds.
    function_scope: ScopeId,
    /// The titles of the `describe` blocks around this point, outermost first.
    suites: Vec<String>,
    /// The top-level names that are exported apart from their declarations, as in `export { name }`.
    exported_names: FxHashSet<String>,
    /// The top-level symbols that were declared without `export`.
    private_symbols: Vec<PrivateSymbol>,
}

/// What `this` means at some point of a file.
#[derive(Clone, Copy)]
struct This {
    value: ExprId,
    /// The type that `this.name = value` adds a member to, and whose bases `super` means.
    class: Option<SymbolIndex>,
}

impl This {
    const UNKNOWN: Self = Self { value: UNKNOWN, class: None };
}

struct PrivateSymbol {
    name: String,
    id: SymbolIndex,
}

pub fn read(out: &mut Collector, root: Node) {
    let mut reader = Reader {
        function_scope: out.scope(),
        out,
        this: This::UNKNOWN,
        suites: Vec::new(),
        exported_names: FxHashSet::default(),
        private_symbols: Vec::new(),
    };
    reader.visit_children(root);
    // An export can come before or after its declaration, so the two are matched at the end.
    for symbol in &reader.private_symbols {
        if reader.exported_names.contains(&symbol.name) {
            reader.out.symbol(symbol.id).visibility = Visibility::Public;
        }
    }
}
