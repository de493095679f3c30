//! Python.

mod annotations;
pub(super) mod api;
mod definitions;
mod expressions;
mod fixtures;
mod modules;
mod statements;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Language, Syntax, Walk};
use crate::semantics::extract::{Collector, Grammar, Node, Role, ScopeId};
use crate::semantics::facts::{ExprId, SymbolIndex};
use crate::semantics::frameworks;
use crate::semantics::link::Rules;

pub static PYTHON: Language = Language {
    name: "python",
    extensions: &["py", "pyi", "pyw"],
    rules: &RULES,
    api: &api::API,
    frameworks: Some(&frameworks::PYTHON),
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

pub fn grammar() -> Grammar {
    let roles = [
        (Role::Decorator, "decorator"),
        (Role::Quoted, "string_start"),
        (Role::Layout, "string_end"),
        (Role::Flat, "type"),
        (Role::Verbatim, "string_content format_specifier"),
        (Role::Tuple, "tuple expression_list tuple_pattern pattern_list subscript case_clause"),
    ];
    Grammar::new(tree_sitter_python::LANGUAGE.into(), &roles)
}

pub static RULES: Rules = Rules {
    root_type: "object",
    builtins: "abs all any ascii bin breakpoint bytes callable chr compile dir divmod enumerate filter format hash input iter \
        aiter anext len map max min next open print range repr reversed round sorted sum zip ExceptionGroup \
        NamedTuple Enum IntEnum Exception FileNotFoundError ModuleNotFoundError TimeoutError ConnectionError",
    ..Rules::new(modules::find, || PYTHON.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    /// The class of the method being read, and the name of its receiver.
    method_of: Option<(SymbolIndex, String)>,
    /// The class whose body or methods are being read.
    class: Option<SymbolIndex>,
    /// The declared types of variables.
    annotated: FxHashMap<(ScopeId, String), ExprId>,
    /// Names that `global` or `nonlocal` leave to an outer scope.
    not_local: FxHashSet<(ScopeId, String)>,
    /// A variable that is assigned again is still one symbol.
    module_variables: FxHashSet<String>,
}

pub fn read(out: &mut Collector, root: Node) {
    out.document(&definitions::docstring(Some(root)));
    let mut reader = Reader {
        out,
        method_of: None,
        class: None,
        annotated: FxHashMap::default(),
        not_local: FxHashSet::default(),
        module_variables: FxHashSet::default(),
    };
    reader.visit_children(root);
}

/// `c` for `a.b.c`, `a.b.c(…)` and `a.b.c[…]`.
fn last_name<'t>(node: Node<'t>) -> &'t str {
    match node.kind() {
        "attribute" => node.text_of("attribute"),
        "member_type" => node.children().last().map_or("", Node::text),
        "call" | "subscript" | "generic_type" | "decorator" | "type" => node.first().map_or("", last_name),
        "identifier" => node.text(),
        _ => "",
    }
}
