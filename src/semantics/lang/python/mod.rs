//! Reads Python files into facts, and tells the linker Python's rules.
//!
//! The reader starts in `expressions`, which visits every node and hands statements to `statements`. That in turn
//! passes them on to the module for each construct. `modules` finds the file behind an import.

mod annotations;
pub(super) mod api;
mod assignments;
mod classes;
mod definitions;
mod exports;
mod expressions;
mod fixtures;
mod functions;
mod modules;
mod narrowing;
mod statements;
mod variables;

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
    module_separator: '.',
    lists_exports: true,
    root_type: "object",
    is_dynamic: true,
    builtins: "abs all any ascii bin breakpoint bytes callable chr compile dir divmod enumerate filter format hash input iter \
        aiter anext len map max min next open print range repr reversed round sorted sum zip ExceptionGroup \
        NamedTuple Enum IntEnum Exception FileNotFoundError ModuleNotFoundError TimeoutError ConnectionError",
    ..Rules::new(modules::find, || PYTHON.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    /// The receiver of the method that is being read.
    receiver: Option<Receiver>,
    /// The class whose body or methods are being read.
    class: Option<SymbolIndex>,
    /// The types that annotations and signatures give to variables.
    declared_types: FxHashMap<Variable, ExprId>,
    /// The variables that `global` or `nonlocal` leave to an outer scope.
    not_local: FxHashSet<Variable>,
    /// The top-level variables that already have a symbol. One that is assigned again is still one symbol.
    module_variables: FxHashSet<String>,
}

/// The first parameter of a method.
#[derive(Clone)]
struct Receiver {
    class: SymbolIndex,
    /// This is usually `self` or `cls`.
    name: String,
}

/// A name in one particular scope.
#[derive(PartialEq, Eq, Hash)]
struct Variable {
    scope: ScopeId,
    name: String,
}

pub fn read(out: &mut Collector, root: Node) {
    if let Some(doc) = definitions::docstring(root) {
        out.document(&doc);
    }
    let mut reader = Reader {
        out,
        receiver: None,
        class: None,
        declared_types: FxHashMap::default(),
        not_local: FxHashSet::default(),
        module_variables: FxHashSet::default(),
    };
    reader.visit_children(root);
    exports::read(reader.out, root);
}

impl Reader<'_> {
    /// The variable that `name` would be if it were assigned in the current scope.
    fn variable_here(&self, name: &str) -> Variable {
        Variable { scope: self.out.scope(), name: name.to_owned() }
    }

    /// The class in whose body the reader is directly, outside any method.
    fn class_of_body(&self) -> Option<SymbolIndex> {
        if self.out.in_module() { None } else { self.out.namespace() }
    }
}

/// Finds the last name of an expression: `c` in `a.b.c`, `a.b.c(…)` and `a.b.c[…]`. It is empty if there is none.
fn last_name<'t>(node: Node<'t>) -> &'t str {
    match node.kind() {
        "attribute" => node.text_of("attribute"),
        "member_type" => node.children().last().map_or("", Node::text),
        "call" | "subscript" | "generic_type" | "decorator" | "type" => node.first().map_or("", last_name),
        "identifier" => node.text(),
        _ => "",
    }
}
