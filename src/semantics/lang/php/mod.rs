//! Reads PHP files. Their namespaces follow the rules that all languages with declared packages share.
//!
//! Invariant: a namespace is spelled with dots in the facts, as the linker expects of any package, so `App\Models`
//! is `App.Models`.

pub(super) mod api;
mod arrays;
pub(super) mod blade;
mod builtins;
mod calls;
mod completeness;
mod composer;
mod declarations;
mod excuses;
mod expressions;
mod functions;
mod names;
mod narrowing;
mod properties;
mod published;
mod types;
mod typing;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Language, Syntax, Walk};
use crate::semantics::extract::{Collector, Doc, Grammar, Node, Role};
use crate::semantics::facts::ExprId;
use crate::semantics::frameworks;
use crate::semantics::frameworks::reading::{self, Switchboard};
use crate::semantics::link::Rules;
use declarations::Class;
use narrowing::{Assignment, Narrowing};

pub static PHP: Language = Language {
    name: "php",
    extensions: &["php"],
    rules: &RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

static RULES: Rules = Rules {
    is_project_file: composer::is_project_file,
    check_project_file: composer::check,
    is_dynamic: true,
    modules_nest: true,
    reduces_unions: true,
    frameworks: &frameworks::php::ALL,
    read_stub: |stub| PHP.library(stub),
    ..Rules::new(composer::find, || PHP.library(""))
};

fn grammar() -> Grammar {
    let roles = [(Role::Decorator, "attribute_list"), (Role::Visibility, "visibility_modifier")];
    Grammar::new(tree_sitter_php::LANGUAGE_PHP.into(), &roles)
}

struct Reader<'c> {
    out: &'c mut Collector,
    /// The innermost class around this point.
    class: Class,
    /// The dotted name of the namespace that is open.
    namespace: String,
    /// The dotted path that each name stands for which a `use` line binds. The names are in lower case.
    prefixes: FxHashMap<String, String>,
    /// The narrowings that are in force, oldest first.
    narrowings: Vec<Narrowing>,
    /// The variables that the branches around this point have assigned, oldest first.
    assignments: Vec<Assignment>,
    switchboard: Switchboard,
}

impl reading::Host for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn switched_on(&mut self) -> Switchboard {
        self.switchboard.update(self.out)
    }

    fn value(&mut self, expression: Node) -> ExprId {
        self.visit(expression)
    }
}

fn read(out: &mut Collector, root: Node) {
    out.describe_with(completeness::describe);
    let mut reader = Reader {
        out,
        class: Class::default(),
        namespace: String::new(),
        prefixes: FxHashMap::default(),
        narrowings: Vec::new(),
        assignments: Vec::new(),
        switchboard: Switchboard::new(RULES.frameworks),
    };
    // A view's variables are its own, and hide those that it is given only from where they are set.
    if reader.out.is_template() {
        reader.out.enter();
    }
    // `namespace Name;` has no body, and lasts until the next such line.
    let mut open_namespace = None;
    for statement in root.children() {
        if statement.kind() != "namespace_definition" {
            reader.visit(statement);
            continue;
        }
        reader.widen_to(0);
        reader.prefixes.clear();
        if let Some(previous) = open_namespace.take() {
            reader.out.close(previous);
        }
        let name = dotted(statement.text_of("name"));
        if !name.is_empty() {
            open_namespace = Some(reader.out.open_namespace(&name, statement));
        }
        reader.namespace = name;
        reader.visit_field(statement, "body");
    }
    if let Some(last) = open_namespace {
        reader.out.close(last);
    }
    typing::syntax_of(root).read(out, root);
}

/// Respells `App\Models\User` as `App.Models.User`.
fn dotted(name: &str) -> String {
    name.replace('\\', ".")
}

fn doc_above(node: Node) -> Doc {
    Doc::above(node, &["/**"])
}
