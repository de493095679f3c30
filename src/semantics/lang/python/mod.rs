//! Reads Python files into facts, and tells the linker Python's rules.
//!
//! The reader starts in `expressions`, which visits every node and hands statements to `statements`. That in turn
//! passes them on to the module for each construct. `modules` finds the file behind an import, from the files of
//! the tree (`module_files`) and what its `manifests` say (`projects`, `installed`, `distributions`).

mod annotations;
pub(super) mod api;
mod assignments;
mod calls;
mod classes;
mod compatibility;
mod completeness;
mod definitions;
mod distributions;
mod excuses;
mod exports;
mod expressions;
mod fields;
mod fixtures;
mod functions;
mod installed;
mod keys;
mod manifests;
mod mask;
mod module_files;
mod modules;
mod narrowing;
mod patterns;
mod projects;
mod published;
mod records;
mod reflection;
mod statements;
mod surface;
mod typing;
mod unions;
mod variables;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Language, Syntax, Walk};
use crate::base::kinds::Provenance;
use crate::semantics::extract::{Collector, Grammar, Node, Role, ScopeId};
use crate::semantics::facts::{ExprId, SymbolIndex, UNKNOWN};
use crate::semantics::frameworks;
use crate::semantics::frameworks::python::syntax::{keyword_value, last_name, string_text};
use crate::semantics::frameworks::reading::{Host, Switchboard};
use crate::semantics::link::Rules;

pub static PYTHON: Language = Language {
    name: "python",
    extensions: &["py", "pyi", "pyw"],
    rules: &RULES,
    api: &api::API,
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
    Grammar::new(tree_sitter_python::LANGUAGE.into(), &roles).with_mask(mask::mask)
}

pub static RULES: Rules = Rules {
    module_separator: '.',
    lists_exports: true,
    root_type: "object",
    is_dynamic: true,
    assigns_fields: true,
    mixes_bases: true,
    is_project_file: manifests::is_project_file,
    check_project_file: manifests::check,
    may_return_anything: |provenance| provenance == Some(Provenance::Dependency),
    builtins: "abs all any ascii bin breakpoint bytes callable chr compile dir divmod enumerate filter format hash input iter \
        aiter anext len map max min next open print range repr reversed round sorted sum zip ExceptionGroup \
        NamedTuple Enum IntEnum Exception FileNotFoundError ModuleNotFoundError TimeoutError ConnectionError",
    frameworks: &frameworks::python::ALL,
    read_stub: |stub| PYTHON.library(stub),
    ..Rules::new(modules::find, || PYTHON.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    /// The receiver of the method that is being read.
    receiver: Option<Receiver>,
    /// The class whose body or methods are being read.
    class: Option<SymbolIndex>,
    /// What is known of the members of each class so far.
    classes: FxHashMap<SymbolIndex, fields::Class>,
    /// What the function that is being read says that it returns.
    declared_result: ExprId,
    /// The types that annotations and signatures give to variables.
    declared_types: FxHashMap<Variable, ExprId>,
    /// The attributes that `isinstance` has tested anywhere so far, as they are written.
    narrowed_attributes: FxHashSet<String>,
    /// The variables that have been given a module whose name is computed.
    unknown_modules: FxHashSet<String>,
    /// The variables that `global` or `nonlocal` leave to an outer scope.
    not_local: FxHashSet<Variable>,
    /// The top-level variables that already have a symbol. One that is assigned again is still one symbol.
    module_variables: FxHashSet<String>,
    frameworks: Switchboard,
}

impl Host for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn switched_on(&mut self) -> Switchboard {
        self.frameworks.update(self.out)
    }

    fn value(&mut self, expression: Node) -> ExprId {
        self.visit(expression)
    }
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
    out.describe_with(completeness::describe);
    if let Some(doc) = definitions::docstring(root) {
        out.document(&doc);
    }
    let mut reader = Reader {
        out,
        receiver: None,
        class: None,
        classes: FxHashMap::default(),
        declared_result: UNKNOWN,
        declared_types: FxHashMap::default(),
        narrowed_attributes: FxHashSet::default(),
        unknown_modules: FxHashSet::default(),
        not_local: FxHashSet::default(),
        module_variables: FxHashSet::default(),
        frameworks: Switchboard::new(&frameworks::python::ALL),
    };
    reader.visit_children(root);
    frameworks::reading::file(&mut reader, root);
    exports::read(reader.out, root);
    typing::SYNTAX.read(out, root);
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
