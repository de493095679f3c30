//! Reads the calls that are declarations in all but syntax, such as `require`, `include`, `attr_reader` and `it`.
//!
//! Invariant: nothing is recorded for a call that turns out to be no directive, so it can still be read as a call.

use super::Reader;
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::Space;
use crate::semantics::lang::Walk;

const MAX_TITLE_CHARS: usize = 200;

impl Reader<'_> {
    /// Reads a call of the method `name` if it is a directive, and returns whether it is one.
    pub fn directive(&mut self, call: Node, name: &str) -> bool {
        let arguments: Vec<Node> = children(call.field("arguments")).collect();
        let is_outside_methods = self.out.namespace().is_some();
        match (name, &arguments[..]) {
            ("require" | "require_relative", &[path]) => {
                let Some(path) = literal(path) else { return false };
                let prefix = if name == "require_relative" { "./" } else { "" };
                self.require(call, &format!("{prefix}{path}"));
            }
            ("include" | "extend" | "prepend", modules) if is_outside_methods => self.mix_in(modules),
            ("attr_reader" | "attr_accessor", attributes) if is_outside_methods => self.attribute_readers(attributes),
            ("alias_method", &[new_name, old_name]) if is_outside_methods => {
                let Some(new_name) = literal(new_name) else { return false };
                let Some(old_name) = literal(old_name) else { return false };
                self.alias(new_name, old_name);
            }
            ("public", methods) if is_outside_methods => self.set_visibility(Visibility::Public, methods),
            ("protected", methods) if is_outside_methods => self.set_visibility(Visibility::Protected, methods),
            ("private", methods) if is_outside_methods => self.set_visibility(Visibility::Private, methods),
            ("describe" | "context", &[title, ..]) => {
                let Some(block) = call.field("block") else { return false };
                self.suite(title, block);
            }
            ("it" | "specify" | "test", &[title, ..]) => {
                let Some(block) = call.field("block") else { return false };
                self.test(call, title, block);
            }
            _ => return false,
        }
        true
    }

    fn require(&mut self, call: Node, specifier: &str) {
        let file = self.out.import(specifier);
        self.out.import_statement(call);
        self.out.refer(EdgeKind::Import, file, call);
    }

    /// Makes each module a base of the open class. `extend self` adds none.
    fn mix_in(&mut self, modules: &[Node]) {
        for &name in modules.iter().filter(|name| name.kind() != "self") {
            let module = self.constant(name);
            self.inherit(module, name);
        }
    }

    /// Reads `attr_reader :size` as a method `size` that returns `@size`.
    fn attribute_readers(&mut self, attributes: &[Node]) {
        for name in attributes.iter().copied().filter_map(literal) {
            let this = self.out.receiver(self.place.class);
            let variable = self.out.member(this, &format!("@{name}"), Space::VALUE);
            let method = self.out.function(Vec::new(), variable);
            self.out.bind(name, Space::CALL, method);
            self.out.field(name, None);
        }
    }

    /// A bare `private` holds for the methods after it. `private :name` and `private def name` hold for one method.
    fn set_visibility(&mut self, visibility: Visibility, methods: &[Node]) {
        let previous = std::mem::replace(&mut self.place.visibility, visibility);
        for &argument in methods {
            if let Some(name) = literal(argument)
                && let Some(method) = self.out.symbol_bound_here(name)
            {
                self.out.symbol(method).visibility = self.place.visibility;
            }
            self.visit(argument);
        }
        if !methods.is_empty() {
            self.place.visibility = previous;
        }
    }

    /// Reads `describe "Cart" do … end`, which is no symbol but qualifies the names of the tests in it.
    fn suite(&mut self, title: Node, block: Node) {
        self.visit(title);
        self.suites.push(title_text(title));
        self.visit(block);
        self.suites.pop();
    }

    /// Reads `it "adds a line" do … end`.
    fn test(&mut self, call: Node, title: Node, block: Node) {
        let name = title_text(title);
        let owner = self.suites.join(".");
        let open = self.out.open(Declaration {
            name: &name,
            owner: &owner,
            body: Some(block),
            ..Declaration::new(Kind::Test, call).named(title)
        });
        self.visit(block);
        self.out.close(open);
    }
}

/// The title of a suite or a test as one short line. A title that is no literal, such as a class, stays as written.
fn title_text(title: Node) -> String {
    text::clip(text::collapse(literal(title).unwrap_or(title.text())), MAX_TITLE_CHARS)
}

/// The `size` of `:size` or `"size"`.
fn literal<'t>(node: Node<'t>) -> Option<&'t str> {
    match node.kind() {
        "simple_symbol" => Some(&node.text()[1..]),
        "string" => Some(node.source_between(node.start() + 1, node.end() - 1)),
        _ => None,
    }
}
