//! Reads C++. It shares C's rules, macros and headers, and adds the types of values, so that
//! calls of methods can be resolved.
//!
//! Invariant: a value says whether it is a pointer and whether it is constant, since overloads
//! differ by both. A reference has the same value as the object that it refers to.

pub(super) mod api;
mod builtins;
mod calls;
mod classes;
mod completeness;
mod expressions;
mod functions;
mod names;
mod namespaces;
mod variables;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Language, Syntax, Walk, c};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Node};
use crate::semantics::facts::{ExprId, Facts, SymbolIndex, TOP_LEVEL, UNKNOWN};

pub static CPP: Language = Language {
    name: "cpp",
    extensions: &["cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "ipp", "inl", "tcc"],
    rules: &c::RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

pub fn library() -> Facts {
    CPP.library(include_str!("library.stub"))
}

struct Reader<'c> {
    out: &'c mut Collector,
    /// The class, or the block of an out-of-line method, that `this` belongs to.
    class: SymbolIndex,
    /// Whether the method that is being read sees `this` as constant.
    is_read_only: bool,
    /// A value of the type that the function that is being read returns.
    returns: ExprId,
    /// What the fields of `class` go by if it has no name, as `size` in `Shape.size.width`. Without it they get no rows.
    field_holder: Option<String>,
    /// The position of the next field, if `class` is a struct.
    next_position: Option<usize>,
    /// The visibility of what is declared next. It follows `private:` and anonymous namespaces.
    visibility: Visibility,
    /// Names that this file shows to be namespaces.
    namespaces: FxHashSet<String>,
}

fn grammar() -> Grammar {
    Grammar::new(tree_sitter_cpp::LANGUAGE.into(), &c::ROLES).with_mask(c::mask)
}

fn read(out: &mut Collector, root: Node) {
    out.describe_with(completeness::describe);
    c::macros::check_number_of_constants(out, root);
    let mut reader = Reader {
        out,
        class: TOP_LEVEL,
        is_read_only: false,
        returns: UNKNOWN,
        field_holder: Some(String::new()),
        next_position: None,
        visibility: Visibility::Public,
        namespaces: FxHashSet::default(),
    };
    reader.visit(root);
    c::typing::SYNTAX.read(out, root);
}

/// The `template <…>` declarations around `node`, innermost first.
fn templates_around(node: Node) -> impl Iterator<Item = Node> {
    let ancestors = node.ancestors();
    ancestors.take_while(|ancestor| ancestor.kind() == "template_declaration")
}

/// What a node's first declarator declares: `count` in `int *count[2]`.
fn declared_name(node: Node) -> Option<Node> {
    c::layers(node.field("declarator")?).last()
}

impl Reader<'_> {
    /// Describes a symbol, which spans its `template <…>` lines too.
    fn declaration<'t>(&self, kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration<'t> {
        let whole = templates_around(node).last().unwrap_or(node);
        // Inside a class, `static` says nothing about visibility.
        let is_private_to_file = self.out.in_module() && c::is_static(node);
        Declaration {
            body: node.field("body"),
            visibility: if is_private_to_file { Visibility::Private } else { self.visibility },
            doc: Doc::above(whole, c::DOC_MARKERS),
            ..Declaration::new(kind, whole).named(name)
        }
    }
}
