//! Reads Swift.
//!
//! Invariant: a repository counts as one module, since its folders need not follow its targets. An
//! `import` therefore binds nothing, and every file sees each top-level name that is not private.

pub(super) mod api;
mod calls;
mod completeness;
mod declarations;
mod expressions;
mod functions;
mod modules;
mod patterns;
mod properties;
mod published;
mod statements;
mod types;
mod typing;
mod usage;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Language, Syntax, Walk};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Collector, Declaration, Doc, Grammar, Masked, Node, Role, children};
use crate::semantics::facts::{ExprId, Reach, Space, SymbolIndex, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks;
use crate::semantics::frameworks::reading::{Host, Switchboard};
use crate::semantics::link::Rules;

pub static SWIFT: Language = Language {
    name: "swift",
    extensions: &["swift"],
    rules: &RULES,
    api: &api::API,
    syntax: Syntax::Deep(LazyLock::new(grammar), read),
};

static RULES: Rules = Rules {
    is_project_file: modules::is_project_file,
    check_project_file: modules::check,
    implicit_members: true,
    overloads: true,
    root_type: "Any",
    frameworks: &frameworks::swift::ALL,
    read_stub: |stub| SWIFT.library(stub),
    ..Rules::new(modules::find, || SWIFT.library(include_str!("library.stub")))
};

/// The members that stand for the language's own operations, here and in the library stub.
mod implicit {
    /// It gives what a loop yields.
    pub const EACH: &str = "_each";
    /// It gives what a subscript yields. A `subscript` is bound under this name.
    pub const ITEM: &str = "_item";
}

struct Reader<'c> {
    out: &'c mut Collector,
    /// The type that the innermost function or getter returns.
    result: ExprId,
    enclosing: Enclosing,
    /// The fields that have an attribute, which may be a property wrapper such as `@State`.
    wrapped_fields: FxHashSet<SymbolIndex>,
    switchboard: Switchboard,
}

impl Host for Reader<'_> {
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

/// The type or extension whose body is being read, or else the file's top level.
struct Enclosing {
    class: SymbolIndex,
    /// The value of `self`.
    this: ExprId,
    /// The visibility of a member that writes none. A protocol or an extension passes on its own.
    default_visibility: Visibility,
    /// Whether it is a struct that declares no initializer, and so gets one with a label for each stored property.
    is_memberwise: bool,
}

fn grammar() -> Grammar {
    // `open` and the `(set)` of a modifier say more than a visibility does, and so count towards the interface.
    let roles = [
        (Role::Decorator, "attribute"),
        (Role::Visibility, "public package internal fileprivate private"),
        (Role::Transparent, "modifiers visibility_modifier"),
    ];
    Grammar::new(tree_sitter_swift::LANGUAGE.into(), &roles).with_repair(hide_awaits)
}

/// The grammar takes the block of `if await cart.isEmpty { … }` for a trailing closure. Without `await`, it does not.
fn hide_awaits(root: Node, masked: &mut Masked) {
    let source = root.source_between(0, root.end());
    for (at, word) in source.match_indices(" await ") {
        masked.text.to_mut()[at..at + word.len()].fill(b' ');
    }
}

fn read(out: &mut Collector, root: Node) {
    out.describe_with(completeness::describe);
    let enclosing =
        Enclosing { class: TOP_LEVEL, this: UNKNOWN, default_visibility: Visibility::Internal, is_memberwise: false };
    Reader {
        out,
        result: UNKNOWN,
        enclosing,
        wrapped_fields: FxHashSet::default(),
        switchboard: Switchboard::new(RULES.frameworks),
    }
    .visit_children(root);
    typing::SYNTAX.read(out, root);
}

fn has_modifier(node: Node, word: &str) -> bool {
    children(node.child("modifiers")).any(|modifier| modifier.text() == word) || node.has_token(word)
}

/// Whether a member belongs to its type and not to an instance, as `static var` and `class func` do.
fn is_static(member: Node) -> bool {
    has_modifier(member, "static") || has_modifier(member, "class")
}

/// The name under which an enum binds an associated value of a case, and a pattern looks for it: `failure.0`.
fn payload_name(case: &str, position: usize) -> String {
    format!("{case}.{position}")
}

impl Reader<'_> {
    fn declaration<'t>(&self, kind: Kind, node: Node<'t>) -> Declaration<'t> {
        let visibility = self.visibility(node);
        Declaration { visibility, doc: Doc::above(node, &["///", "/**"]), ..Declaration::new(kind, node) }
    }

    fn visibility(&self, node: Node) -> Visibility {
        if has_modifier(node, "public") || has_modifier(node, "open") {
            Visibility::Public
        } else if has_modifier(node, "private") || has_modifier(node, "fileprivate") {
            Visibility::Private
        } else if has_modifier(node, "internal") {
            Visibility::Internal
        } else {
            self.enclosing.default_visibility
        }
    }

    /// Reads the attributes of a declaration, such as `@Environment(\.theme)` and `@Test(arguments: …)`.
    fn attributes(&mut self, declaration: Node) {
        let attributes = children(declaration.child("modifiers")).filter(|modifier| modifier.kind() == "attribute");
        for part in attributes.flat_map(Node::children) {
            // The grammar leaves the labels of an attribute's arguments as plain names.
            let is_label = part.following().next().is_some_and(|next| next.text() == ":");
            if !is_label {
                self.visit(part);
            }
        }
    }

    /// Binds the next symbol. A private top-level name is not seen from other files.
    fn define(&mut self, name: &str, space: Space, visibility: Visibility) {
        let is_private_to_file = visibility == Visibility::Private && self.out.in_module();
        let reach = if is_private_to_file { Reach::Inside } else { Reach::Both };
        self.out.define_symbol(name, space, self.out.next_symbol(), reach);
    }
}
