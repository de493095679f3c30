//! Reads the calls that are declarations in all but syntax, such as `require`, `include`, `attr_reader` and `it`.
//!
//! Invariant: nothing is recorded for a call that turns out to be no directive, so it can still be read as a call.

use super::Reader;
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{Space, TOP_LEVEL};
use crate::semantics::frameworks::ruby::syntax::{ACCESSOR, READER, WRITER, bind_helper, literal, unquoted};
use crate::semantics::lang::Walk;

const MAX_TITLE_CHARS: usize = 200;

impl Reader<'_> {
    /// Reads a call of the method `name` if it is a directive, and returns whether it is one.
    pub fn directive(&mut self, call: Node, name: &str) -> bool {
        let arguments: Vec<Node> = children(call.field("arguments")).collect();
        let is_outside_methods = self.out.namespace().is_some();
        let is_in_class = is_outside_methods && self.place.class != TOP_LEVEL;
        match (name, &arguments[..]) {
            ("require" | "require_relative", &[path]) => {
                let Some(path) = literal(path) else { return false };
                let prefix = if name == "require_relative" { "./" } else { "" };
                self.require(call, &format!("{prefix}{path}"));
            }
            ("include" | "extend" | "prepend", modules) if is_outside_methods => self.mix_in(modules),
            ("attr_reader" | "attr", _) if is_in_class => self.attributes(call, READER),
            ("attr_writer", _) if is_in_class => self.attributes(call, WRITER),
            ("attr_accessor", _) if is_in_class => self.attributes(call, ACCESSOR),
            ("alias_method", &[new_name, old]) if is_outside_methods => {
                let Some(new_name) = literal(new_name) else { return false };
                let Some(old_name) = literal(old) else { return false };
                self.alias(new_name, old_name, old);
            }
            ("public", methods) if is_outside_methods => self.set_visibility(Visibility::Public, methods),
            ("protected", methods) if is_outside_methods => self.set_visibility(Visibility::Protected, methods),
            ("private", methods) if is_outside_methods => self.set_visibility(Visibility::Private, methods),
            ("describe" | "context", &[title, ..]) => {
                let Some(block) = call.field("block") else { return false };
                self.describe(title, block);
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
            // A concern's methods run in the classes that include it, and this gives those nothing.
            if name.text().ends_with("ActiveSupport::Concern") {
                self.visit(name);
                continue;
            }
            let module = self.constant(name);
            self.inherit(module, name);
        }
    }

    /// Refers to the method of the current class that a symbol names, as in `private :total`.
    fn refer_own_method(&mut self, symbol: Node) {
        if symbol.kind() != "simple_symbol" || self.place.class == TOP_LEVEL {
            return;
        }
        let instance = self.out.receiver(self.place.class);
        let method = self.out.member(instance, &symbol.text()[1..], Space::CALL);
        self.out.refer(EdgeKind::Reference, method, symbol);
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
            self.refer_own_method(argument);
            self.visit(argument);
        }
        if !methods.is_empty() {
            self.place.visibility = previous;
        }
    }

    /// Reads `describe "Cart" do … end`, which is no symbol but qualifies the names of the tests in it.
    fn describe(&mut self, title: Node, block: Node) {
        let described = self.visit(title);
        self.suites.push(title_text(title));
        let outer = self.out.enter();
        let outer_suite = self.suite_scope.replace(self.out.scope());
        if matches!(title.kind(), "constant" | "scope_resolution") {
            let instance = self.out.instance(described);
            bind_helper(self.out, "described_class", described);
            bind_helper(self.out, "subject", instance);
        }
        self.visit(block);
        self.suite_scope = outer_suite;
        self.out.leave(outer);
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
    text::clip(text::collapse(unquoted(title)), MAX_TITLE_CHARS)
}
