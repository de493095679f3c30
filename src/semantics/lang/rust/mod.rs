//! Reads Rust files, and finds the files behind their `mod` lines and `use` paths.
//!
//! Invariant: a file is read as it is written. No macro is expanded and no `cfg` is evaluated, so the items of every
//! configuration are symbols.

pub(super) mod api;
mod attributes;
mod completeness;
mod data;
mod expressions;
mod formats;
mod imports;
mod items;
mod macro_arguments;
mod macros;
mod manifests;
mod mask;
mod modules;
mod paths;
mod patterns;
mod surface;
mod traits;
mod types;
mod typing;
mod usage;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Language, Syntax, Walk};
use crate::semantics::extract::{Collector, Doc, Grammar, Node, Role};
use crate::semantics::facts::{ExprId, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks;
use crate::semantics::link::Rules;

pub static RUST: Language = Language {
    name: "rust",
    extensions: &["rs"],
    rules: &RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

static RULES: Rules = Rules {
    traits: true,
    infers_from_later_code: true,
    links_every_twin: true,
    is_project_file: |name| name == "Cargo.toml",
    check_project_file: manifests::check,
    builtins: "Result Option Box Default drop size_of matches todo",
    lists_exports: true,
    frameworks: &frameworks::rust::ALL,
    read_stub: |stub| RUST.library(stub),
    ..Rules::new(modules::find, || RUST.library(include_str!("library.stub")))
};

fn grammar() -> Grammar {
    let roles = [
        (Role::Decorator, "attribute_item"),
        (Role::Visibility, "visibility_modifier"),
        // rustfmt adds and removes the braces around a closure's or match arm's only expression.
        (Role::Transparent, "block"),
        (Role::Chain, "expression_statement"),
        (Role::Separated, "array_expression token_tree token_tree_pattern token_repetition token_repetition_pattern"),
        (Role::Tuple, "tuple_type tuple_pattern"),
    ];
    Grammar::new(tree_sitter_rust::LANGUAGE.into(), &roles).with_mask_of_code(mask::mask)
}

struct Reader<'c> {
    out: &'c mut Collector,
    context: Context,
    /// The file's top level and the inline modules around this point, outermost first.
    modules: Vec<OpenModule>,
    /// How many macro invocations enclose this point.
    macro_depth: usize,
    /// In the arguments of a macro that did not parse as code, the offsets of the names that have been read.
    names_read: Option<FxHashSet<usize>>,
}

/// What the enclosing item decides for the code inside it.
struct Context {
    /// A value of type `Self`.
    this: ExprId,
    /// Whether this is the body of a trait or of its implementation, where items are as visible as the trait.
    in_trait: bool,
    /// What follows an item's name in its key: `@Display` inside `impl Display for Point`.
    suffix: String,
}

impl Context {
    /// The context anywhere but directly inside a trait or its implementation.
    fn plain(this: ExprId) -> Self {
        Self { this, in_trait: false, suffix: String::new() }
    }
}

struct OpenModule {
    symbol: SymbolIndex,
    /// The folder that the files of its children are in. It is empty for the top level of the file.
    folder: String,
}

impl Reader<'_> {
    /// Runs `read` in the context of an item, and then restores the context around that item.
    fn within(&mut self, context: Context, read: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context, context);
        read(self);
        self.context = outer;
    }
}

fn read(out: &mut Collector, root: Node) {
    out.describe_with(completeness::describe);
    out.document(&inner_doc(root));
    if attributes::hides_itself(root) {
        out.hide(TOP_LEVEL);
    }
    let top_level = OpenModule { symbol: TOP_LEVEL, folder: String::new() };
    let mut reader =
        Reader { out, context: Context::plain(UNKNOWN), modules: vec![top_level], macro_depth: 0, names_read: None };
    reader.visit_children(root);
    typing::SYNTAX.read(out, root);
}

/// The documentation that a file or a module's body gives itself with `//!`.
fn inner_doc(body: Node) -> Doc {
    let comments: Vec<Node> = body.tokens().filter(|token| token.field("inner").is_some()).collect();
    Doc::from_comments(&comments, &["//!", "/*!"])
}
