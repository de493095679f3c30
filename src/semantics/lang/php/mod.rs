//! PHP.

pub(super) mod api;
mod declarations;
mod expressions;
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
    syntax: Syntax::Deep(
        LazyLock::new(|| {
            let roles = [(Role::Decorator, "attribute_list"), (Role::Visibility, "visibility_modifier")];
            Grammar::new(tree_sitter_php::LANGUAGE_PHP.into(), &roles)
        }),
        read,
    ),
};

static RULES: Rules =
    Rules { modules_nest: true, packages_nest: true, ..Rules::new(packages::find, || PHP.library("")) };

struct Reader<'c> {
    out: &'c mut Collector,
    class: SymbolIndex,
}

fn read(out: &mut Collector, root: Node) {
    let mut reader = Reader { out, class: TOP_LEVEL };
    // `namespace Name;` lasts until the next one.
    let mut namespace = None;
    for statement in root.children() {
        if statement.kind() == "namespace_definition" {
            namespace.take().into_iter().for_each(|open| reader.out.close(open));
            let name = statement.text_of("name").replace('\\', ".");
            namespace = (!name.is_empty()).then(|| reader.out.open_namespace(&name, statement));
            reader.visit_field(statement, "body");
        } else {
            reader.visit(statement);
        }
    }
    namespace.into_iter().for_each(|open| reader.out.close(open));
}

fn doc(node: Node) -> Doc {
    Doc::above(node, &["/**"])
}
