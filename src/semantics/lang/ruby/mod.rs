//! Reads Ruby files. Ruby writes no types, so a value is known only from where it was made or assigned.
//!
//! Invariant: every class and module is partial, since any file can reopen it.

pub(super) mod api;
mod blocks;
mod calls;
mod compatibility;
mod definitions;
mod directives;
mod excuses;
mod expressions;
mod fields;
mod gems;
mod host;
mod modules;
mod patterns;
mod stub;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Language, Syntax, Walk};
use crate::base::kinds::Visibility;
use crate::semantics::extract::{Collector, Grammar, Node, Role, ScopeId};
use crate::semantics::facts::{Name, SymbolIndex, TOP_LEVEL};
use crate::semantics::frameworks;
use crate::semantics::frameworks::reading::Switchboard;
use crate::semantics::link::Rules;

pub static RUBY: Language = Language {
    name: "ruby",
    extensions: &["rb", "rake"],
    rules: &RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

pub(super) static RULES: Rules = Rules {
    is_dynamic: true,
    assigns_fields: true,
    calls_read_fields: true,
    has_mixins: true,
    common_methods: "to_s to_i to_a to_h to_str to_json as_json inspect hash == <=> size length empty? include? \
                     delete first last count select each map key keys value values name path blank? present? nil?",
    separates_statics: true,
    may_return_anything: |_| true,
    is_project_file: gems::is_project_file,
    check_project_file: gems::check,
    implicit_members: true,
    frameworks: &frameworks::ruby::ALL,
    read_stub: stub::facts,
    ..Rules::new(modules::find, || RUBY.library(""))
};

fn grammar() -> Grammar {
    Grammar::new(tree_sitter_ruby::LANGUAGE.into(), &[(Role::Transparent, "parenthesized_statements")])
}

/// What holds for the definitions at some point of a class's body.
#[derive(Clone, Copy)]
struct Place {
    /// The innermost class or module, or the top level outside any.
    class: SymbolIndex,
    /// Whether this point is inside `class << self`.
    is_singleton: bool,
    /// The visibility that the last bare `public`, `protected` or `private` gave to the methods after it.
    visibility: Visibility,
}

impl Place {
    fn start_of(class: SymbolIndex) -> Self {
        Self { class, is_singleton: false, visibility: Visibility::Public }
    }
}

struct Reader<'c> {
    out: &'c mut Collector,
    place: Place,
    /// Whether `self` is an instance, and not the class.
    in_instance: bool,
    /// The name that the method being read is bound under, which is the one that `super` calls.
    method_name: String,
    /// The methods that this file defines outside any class. Code inside a class can call them too.
    top_level_methods: FxHashSet<String>,
    /// The names of the methods that each class defines in this file.
    methods: FxHashSet<(SymbolIndex, Name)>,
    /// The titles of the `describe` blocks around this point.
    suites: Vec<String>,
    /// The scope of the innermost of those blocks.
    suite_scope: Option<ScopeId>,
    switchboard: Switchboard,
}

fn read(out: &mut Collector, root: Node) {
    let methods = root.children().filter(|statement| statement.kind() == "method");
    let mut reader = Reader {
        out,
        place: Place::start_of(TOP_LEVEL),
        in_instance: false,
        method_name: String::new(),
        top_level_methods: methods.map(|method| method.text_of("name").to_owned()).collect(),
        methods: FxHashSet::default(),
        suites: Vec::new(),
        suite_scope: None,
        switchboard: Switchboard::new(&frameworks::ruby::ALL),
    };
    reader.visit_children(root);
}
