//! Reads PHP files. Their namespaces follow the rules that all languages with declared packages share.
//!
//! Invariant: a namespace is spelled with dots in the facts, as the linker expects of any package, so `App\Models`
//! is `App.Models`.

pub(super) mod api;
mod declarations;
mod expressions;
mod functions;
mod types;

use std::sync::LazyLock;

use super::{Language, Syntax, Walk, packages};
use crate::semantics::extract::{Collector, Doc, Grammar, Node, Role};
use crate::semantics::facts::{SymbolIndex, TOP_LEVEL};
use crate::semantics::link::Rules;

pub static PHP: Language = Language {
    name: "php",
    extensions: &["php"],
    rules: &RULES,
    api: &api::API,
    frameworks: None,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

static RULES: Rules = Rules {
    is_dynamic: true,
    modules_nest: true,
    packages_nest: true,
    ..Rules::new(packages::find, || PHP.library(""))
};

fn grammar() -> Grammar {
    let roles = [(Role::Decorator, "attribute_list"), (Role::Visibility, "visibility_modifier")];
    Grammar::new(tree_sitter_php::LANGUAGE_PHP.into(), &roles)
}

struct Reader<'c> {
    out: &'c mut Collector,
    /// The innermost class, trait, interface or enum around this point, or the top level outside any.
    class: SymbolIndex,
}

fn read(out: &mut Collector, root: Node) {
    let mut reader = Reader { out, class: TOP_LEVEL };
    // `namespace Name;` has no body, and lasts until the next such line.
    let mut open_namespace = None;
    for statement in root.children() {
        if statement.kind() != "namespace_definition" {
            reader.visit(statement);
            continue;
        }
        if let Some(previous) = open_namespace.take() {
            reader.out.close(previous);
        }
        let name = dotted(statement.text_of("name"));
        if !name.is_empty() {
            open_namespace = Some(reader.out.open_namespace(&name, statement));
        }
        reader.visit_field(statement, "body");
    }
    if let Some(last) = open_namespace {
        reader.out.close(last);
    }
}

/// Respells `App\Models\User` as `App.Models.User`.
fn dotted(name: &str) -> String {
    name.replace('\\', ".")
}

fn doc_above(node: Node) -> Doc {
    Doc::above(node, &["/**"])
}
