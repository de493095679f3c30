//! Reads C++'s namespaces and `using` lines, and the qualifiers of a definition that is written
//! outside its class or namespace, as `void Cache::clear() { … }` is.
//!
//! Invariant: a key names the classes around a symbol, and leaves out every qualifier that this
//! file shows to be a namespace.

use super::Reader;
use super::names::{bound_name, segments, without_arguments};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, Open, ScopeId};
use crate::semantics::facts::{ExprId, Form, Reach, Space, special};
use crate::semantics::lang::{Walk, is_shouted, starts_upper, without_spaces};

/// What is defined under a qualified name.
#[derive(Clone, Copy, PartialEq)]
pub enum Defined {
    Class,
    Function,
}

/// The open block of a definition under a qualified name.
pub struct Owner<'t> {
    pub open: Open<'t>,
    /// The scope of what is written before the name. A return type there does not see the class's members.
    pub before_name: ScopeId,
}

impl Reader<'_> {
    pub fn namespace(&mut self, node: Node) {
        // Facts spell the namespace `a::b` as the package `a.b`.
        let name = without_spaces(node.text_of("name")).replace("::", ".");
        self.namespaces.extend(name.split('.').map(str::to_owned));
        let outer_visibility = self.visibility;
        if name.is_empty() {
            self.visibility = Visibility::Private;
        }
        // The members of an anonymous or inline namespace are seen in the one around it.
        if name.is_empty() || node.has_token("inline") {
            self.visit_field(node, "body");
        } else {
            let open = self.out.open_namespace(&name, node);
            self.visit_field(node, "body");
            self.out.close(open);
        }
        self.visibility = outer_visibility;
    }

    /// Reads `namespace fs = std::filesystem;`.
    pub fn namespace_alias(&mut self, node: Node) {
        let Some(path) = node.children().last() else { return };
        let target = self.named_namespace(path);
        self.out.define(node.text_of("name"), Space::TYPE, target, Reach::Both);
    }

    /// The first name has a space of its own. Otherwise a use of that name elsewhere would lead to the `using` line,
    /// and from there back to itself.
    fn named_namespace(&mut self, path: Node) -> ExprId {
        let written = without_spaces(path.text());
        let mut names = written.split("::");
        let mut target = match names.next() {
            Some("") | None => self.out.import(""),
            Some(first) => self.out.lookup(first, Space::IMPORT),
        };
        for name in names {
            target = self.out.member(target, name, Space::TYPE);
        }
        target
    }

    /// Reads `using namespace a::b;` or `using a::name;`.
    pub fn using(&mut self, node: Node) {
        let Some(path) = node.children().last() else { return };
        let name = segments(path).last().map_or("", |last| last.text());
        if node.has_token("namespace") {
            self.namespaces.insert(name.to_owned());
            let namespace = self.named_namespace(path);
            self.out.wildcard(namespace, Reach::Both);
            return;
        }
        if node.has_token("enum") {
            let enumeration = self.path(path, Space::TYPE).target;
            self.out.wildcard(enumeration, Reach::Both);
            return;
        }
        // `using Base::Base;` takes the constructors of the base.
        let parts = segments(path);
        if let [.., base, _] = parts[..]
            && without_arguments(base).text() == name
            && !self.out.in_module()
        {
            let base = self.follow(None, &parts[..parts.len() - 1], Space::TYPE).applied;
            let constructors = self.out.member(base, special::CONSTRUCTOR, Space::CALL);
            self.out.define(special::CONSTRUCTOR, Space::CALL, constructors, Reach::Both);
            return;
        }
        let target = self.path(path, Space::ANY).target;
        self.out.refer(EdgeKind::Reference, target, path);
        self.out.define(bound_name(name), Space::ANY, target, Reach::Both);
    }

    /// Opens a block that adds the definition `node` to what its `qualifiers` name, if it has any.
    pub fn open_owner<'t>(&mut self, qualifiers: &[Node<'t>], node: Node<'t>, defined: Defined) -> Option<Owner<'t>> {
        let &last = qualifiers.last()?;
        let classes = self.classes_among(qualifiers, defined);
        let (kind, name) = if classes.is_empty() {
            (Kind::Module, without_arguments(last).text().to_owned())
        } else {
            (Kind::Class, classes.join("."))
        };
        let open = self.out.open(Declaration { form: Form::Extension, name: &name, ..Declaration::new(kind, last) });
        let open = open.for_node(last);
        self.bind_template_parameters(node);

        // The block stands for an instance if the owner turns out to be a class, and else for the namespace.
        let owner = self.follow(None, qualifiers, Space::TYPE).applied;
        let instance = self.out.instance(owner);
        let value = self.out.first(&[instance, owner]);
        self.out.yields(value, None);
        let before_name = self.out.enter_members(Members::Seen);
        Some(Owner { open, before_name })
    }

    /// Guesses which qualifiers are classes, since nothing in this file may say which are namespaces.
    fn classes_among<'t>(&self, qualifiers: &[Node<'t>], defined: Defined) -> Vec<&'t str> {
        let mut classes = Vec::new();
        for (position, &qualifier) in qualifiers.iter().enumerate() {
            let name = without_arguments(qualifier).text();
            if self.namespaces.contains(name) {
                continue;
            }
            let owns_function = defined == Defined::Function && position + 1 == qualifiers.len();
            let is_spelled_like_class = starts_upper(name) && !is_shouted(name);
            if owns_function || is_spelled_like_class {
                classes.push(name);
            }
        }
        classes
    }
}
