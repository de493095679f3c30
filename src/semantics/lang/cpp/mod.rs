//! C++. It shares C's rules, macros and headers.

pub(super) mod api;
mod classes;
mod expressions;
mod functions;
mod names;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Language, Syntax, Walk, c};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node};
use crate::semantics::facts::{Facts, SymbolIndex, TOP_LEVEL};

pub static CPP: Language = Language {
    name: "cpp",
    extensions: &["cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "ipp", "inl", "tcc"],
    rules: &c::RULES,
    api: &api::API,
    frameworks: None,
    syntax: Syntax::Deep(
        LazyLock::new(|| Grammar::new(tree_sitter_cpp::LANGUAGE.into(), &c::ROLES).with_mask(c::mask)),
        read,
    ),
};

pub fn library() -> Facts {
    CPP.library(include_str!("library.stub"))
}

struct Reader<'c> {
    out: &'c mut Collector,
    /// The class, or the block of an out-of-line method, that `this` belongs to.
    class: SymbolIndex,
    /// Of what is declared next: it follows `private:` and anonymous namespaces.
    visibility: Visibility,
    /// Names that this file shows to be namespaces.
    namespaces: FxHashSet<String>,
}

fn read(out: &mut Collector, root: Node) {
    c::macros::check_number_of_constants(out, root);
    Reader { out, class: TOP_LEVEL, visibility: Visibility::Public, namespaces: FxHashSet::default() }.visit(root);
}

/// `node` and the `template <…>` lines around it, innermost first.
fn with_templates(node: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(node), |node| node.parent().filter(|parent| parent.kind() == "template_declaration"))
}

impl Reader<'_> {
    fn declaration<'t>(&self, kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration<'t> {
        let whole = with_templates(node).last().unwrap_or(node);
        let is_local = self.out.in_module() && c::is_static(node);
        Declaration {
            body: node.field("body"),
            visibility: if is_local { Visibility::Private } else { self.visibility },
            doc: Doc::above(whole, &["/*", "//"]),
            ..Declaration::new(kind, whole).named(name)
        }
    }
}
