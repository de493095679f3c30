//! Reads JavaScript and TypeScript files into facts, with and without JSX, and tells the linker their rules.
//!
//! One reader serves all three grammars. It starts in `expressions`, which visits every node and hands statements to
//! `statements`. That in turn passes them on to the module for each construct. `modules` finds the file behind an
//! import.

pub(super) mod api;
mod callbacks;
mod calls;
mod classes;
mod compatibility;
mod contracts;
mod declarations;
mod excuses;
mod exhaustion;
mod exports;
mod expressions;
mod fields;
mod functions;
mod imports;
mod jsdoc;
mod literals;
mod mask;
mod modules;
mod narrowing;
mod parameters;
mod patterns;
mod places;
mod prototypes;
mod repair;
mod shapes;
mod statements;
mod test_blocks;
mod type_operators;
mod typedefs;
mod types;
mod typing;
mod variables;
mod written;

use std::mem;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Language, Syntax, Walk};
use crate::base::kinds::Visibility;
use crate::semantics::extract::{Collector, Grammar, Node, Role, ScopeId};
use crate::semantics::facts::{ExprId, Name, SymbolIndex, UNKNOWN};
use crate::semantics::frameworks;
use crate::semantics::frameworks::reading::{self, Switchboard};
use crate::semantics::link::Rules;

pub static JAVASCRIPT: Language = Language {
    name: "javascript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    rules: &RULES,
    api: &api::JAVASCRIPT,
    syntax: Syntax::Deep(LazyLock::new(|| grammar(tree_sitter_javascript::LANGUAGE.into())), read_javascript),
};

pub static TYPESCRIPT: Language = Language {
    name: "typescript",
    extensions: &["ts", "mts", "cts"],
    rules: &RULES,
    api: &api::TYPESCRIPT,
    syntax: Syntax::Deep(
        LazyLock::new(|| grammar(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()).with_mask(mask::mask)),
        read_typescript,
    ),
};

pub static TSX: Language = Language {
    name: "tsx",
    extensions: &["tsx"],
    rules: &RULES,
    api: &api::TYPESCRIPT,
    syntax: Syntax::Deep(LazyLock::new(|| grammar(tree_sitter_typescript::LANGUAGE_TSX.into())), read_typescript),
};

fn grammar(language: tree_sitter::Language) -> Grammar {
    Grammar::new(language, &ROLES).with_repair(repair::repair)
}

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
    has_callbacks: true,

    is_project_file: modules::is_project_file,
    check_project_file: modules::check,
    looks_like_project_file: modules::looks_like_project_file,
    imports_by_name: false,
    named_project_files: modules::named_project_files,
    lists_exports: true,
    modules_nest: true,
    root_type: "unknown",
    builtins: "fetch structuredClone queueMicrotask setImmediate atob btoa isNaN isFinite URL URLSearchParams Map Set \
        WeakMap WeakRef Promise Symbol Request Response Headers AbortController TextEncoder TextDecoder Event \
        EventTarget Awaited Omit NoInfer Partial",
    frameworks: &frameworks::script::ALL,
    read_stub: |stub| TYPESCRIPT.library(stub),
    ..Rules::new(modules::find, || TYPESCRIPT.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    this: This,
    /// The scope of the innermost function, which is where `var` binds.
    function_scope: ScopeId,
    /// The type that the innermost function should return.
    expected_result: ExprId,
    /// Whether a type literal at this point is a part of a named type, so that its fields are symbols.
    in_named_type: bool,
    /// The type parameters of the type alias that is being read.
    alias_params: Vec<String>,
    /// The names that the body of each JavaScript class declares.
    declared_members: FxHashSet<(SymbolIndex, Name)>,
    /// What is assigned to fields that have a declaration of their own, which may come later in the file.
    assignments: Vec<fields::Assignment>,
    /// The names that are imported from a framework with a stub, each with the name that it is exported under.
    framework_names: FxHashMap<String, String>,
    /// The type of each object literal that has one, by the offset at which it starts.
    literals: FxHashMap<usize, SymbolIndex>,
    /// Whether every object literal at this point gets a type, because a framework may take it apart.
    keeps_literals: bool,
    /// The result of the call that was read last.
    last_result: ExprId,
    /// The titles of the `describe` blocks around this point, outermost first.
    suites: Vec<String>,
    /// The top-level names that are exported apart from their declarations, as in `export { name }`.
    exported_names: FxHashSet<String>,
    /// The top-level symbols that were declared without `export`.
    private_symbols: Vec<PrivateSymbol>,
    exact_types: places::ExactTypes,
    /// Whether an expression of a template is being read.
    in_template: bool,
    frameworks: Switchboard,
}

impl reading::Host for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn switched_on(&mut self) -> Switchboard {
        self.frameworks.update(self.out)
    }

    fn value(&mut self, expression: Node) -> ExprId {
        self.visit(expression)
    }

    fn snippet(&mut self, node: Node) -> ExprId {
        // These go by offsets, which mean something else in each tree.
        let of_file = (mem::take(&mut self.exact_types), mem::take(&mut self.literals));
        self.in_template = true;
        let value = self.visit(node);
        self.in_template = false;
        (self.exact_types, self.literals) = of_file;
        value
    }

    fn literal(&self, object: Node) -> Option<SymbolIndex> {
        self.literals.get(&object.start()).copied()
    }

    fn last_result(&self) -> ExprId {
        self.last_result
    }

    fn exported_name<'a>(&'a self, name: Node<'a>) -> Option<&'a str> {
        self.framework_export(name)
    }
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

fn read_javascript(out: &mut Collector, root: Node) {
    read(out, root);
    typing::JAVASCRIPT.read(out, root);
}

fn read_typescript(out: &mut Collector, root: Node) {
    read(out, root);
    typing::TYPESCRIPT.read(out, root);
}

fn read(out: &mut Collector, root: Node) {
    read_then(out, root, |_| {});
}

/// Reads a script, and then lends the reader to `read_markup`, for the template that goes with it.
pub fn read_then(out: &mut Collector, root: Node, read_markup: impl FnOnce(&mut dyn reading::Host)) {
    contracts::describe_file(out, root);
    let mut reader = Reader {
        function_scope: out.scope(),
        out,
        this: This::UNKNOWN,
        expected_result: UNKNOWN,
        in_named_type: false,
        alias_params: Vec::new(),
        declared_members: FxHashSet::default(),
        assignments: Vec::new(),
        framework_names: FxHashMap::default(),
        literals: FxHashMap::default(),
        keeps_literals: false,
        last_result: UNKNOWN,
        suites: Vec::new(),
        exported_names: FxHashSet::default(),
        private_symbols: Vec::new(),
        exact_types: places::ExactTypes::default(),
        in_template: false,
        frameworks: Switchboard::new(&frameworks::script::ALL),
    };
    for node in root.tokens() {
        if node.role() == Role::Comment {
            reader.typedefs(node);
        } else {
            reader.visit(node);
        }
    }
    reader.assign_fields();
    read_markup(&mut reader);
    // An export can come before or after its declaration, so the two are matched at the end.
    for symbol in &reader.private_symbols {
        if reader.exported_names.contains(&symbol.name) {
            reader.out.symbol(symbol.id).visibility = Visibility::Public;
        }
    }
}
