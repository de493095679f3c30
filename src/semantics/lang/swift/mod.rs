//! Swift. A repository counts as one module: its folders need not follow its targets.

pub(super) mod api;
mod declarations;
mod expressions;
mod functions;
mod types;

use std::sync::LazyLock;

use super::{Language, Syntax, Walk, packages};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node, Role, children};
use crate::semantics::facts::{ExprId, Reach, Space, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::link::Rules;

pub static SWIFT: Language = Language {
    name: "swift",
    extensions: &["swift"],
    rules: &RULES,
    api: &api::API,
    frameworks: None,
    syntax: Syntax::Deep(
        LazyLock::new(|| {
            let roles = [
                (Role::Decorator, "attribute"),
                (Role::Visibility, "visibility_modifier"),
                (Role::Transparent, "modifiers"),
            ];
            Grammar::new(tree_sitter_swift::LANGUAGE.into(), &roles)
        }),
        |out, root| {
            _ = Reader { out, class: TOP_LEVEL, this: UNKNOWN, visibility: Visibility::Internal }.visit_children(root)
        },
    ),
};

static RULES: Rules = Rules {
    implicit_members: true,
    overloads: true,
    root_type: "Any",
    ..Rules::new(packages::find, || SWIFT.library(include_str!("library.stub")))
};

struct Reader<'c> {
    out: &'c mut Collector,
    class: SymbolIndex,
    this: ExprId,
    /// Of a member that writes none: a protocol or an extension sets it.
    visibility: Visibility,
}

fn has_modifier(node: Node, word: &str) -> bool {
    children(node.child("modifiers")).any(|modifier| modifier.text() == word) || node.has_token(word)
}

impl Reader<'_> {
    fn declaration<'t>(&self, kind: Kind, node: Node<'t>) -> Declaration<'t> {
        let visibility = match () {
            _ if has_modifier(node, "public") || has_modifier(node, "open") => Visibility::Public,
            _ if has_modifier(node, "private") || has_modifier(node, "fileprivate") => Visibility::Private,
            _ if has_modifier(node, "internal") => Visibility::Internal,
            _ => self.visibility,
        };
        Declaration { visibility, doc: Doc::above(node, &["///", "/**"]), ..Declaration::new(kind, node) }
    }

    /// Binds the next symbol. A private top-level name is not seen from other files.
    fn define(&mut self, name: &str, space: Space, visibility: Visibility) {
        let is_hidden = visibility == Visibility::Private && self.out.in_module();
        self.out.define_symbol(
            name,
            space,
            self.out.next_symbol(),
            if is_hidden { Reach::Inside } else { Reach::Both },
        );
    }
}
