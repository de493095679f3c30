//! Reads Python's classes, with their bases and type parameters.
//!
//! Invariant: `object`, `ABC`, `Generic` and `Protocol` are never recorded as bases. They only say what sort of class
//! it is.

use super::definitions::declaration;
use super::records::Flavor;
use super::{Reader, last_name};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Node, children, fragment};
use crate::semantics::facts::{Reach, Space};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::{Walk, is_shouted};

impl Reader<'_> {
    /// Reads the `class` at `node`. `outer` is that node with its decorators.
    pub fn class(&mut self, node: Node, outer: Node) {
        let flavor = self.flavor(node, outer);
        self.out.define_symbol(node.text_of("name"), Space::ANY, self.out.next_symbol(), Reach::Both);
        let around = self.out.scope();
        let open = self.out.open(declaration(class_kind(node, flavor), node, outer));
        let inside = self.out.scope();

        self.begin_header(node, outer, around);
        self.bases(node);
        self.out.leave(inside);

        self.enter_class(flavor, node.field("body"));
        for base in children(node.field("superclasses")) {
            if let Some(flavor) = Flavor::of_call(base) {
                self.fields_of_call(flavor, base);
            }
        }
        let outer_class = self.class.replace(open.id);
        for statement in children(node.field("body")) {
            if !reading::directive(self, statement) {
                self.visit(statement);
            }
        }
        reading::class(self, node);
        self.class = outer_class;
        if base_names(node).any(|name| name == "NamedTuple") {
            self.bind_tuple_positions(node);
        }
        self.out.close(open);
    }

    /// Reads what stands in the brackets after a class's name.
    fn bases(&mut self, class: Node) {
        let declares_generics =
            class.field("type_parameters").is_some() || base_names(class).any(lists_type_parameters);
        for base in children(class.field("superclasses")) {
            let name = last_name(base);
            if lists_type_parameters(name) {
                for param in base.fields("subscript") {
                    self.visit(param);
                    self.out.generic(param.text(), fragment(param));
                }
            } else if matches!(name, "object" | "ABC") {
                continue;
            } else if matches!(base.kind(), "identifier" | "attribute" | "subscript") {
                if !declares_generics {
                    self.implied_generics(base);
                }
                let instance = self.named_type(base, EdgeKind::Extends);
                self.out.base(instance);
            } else {
                // This is a computed base, or an argument such as `metaclass=Meta`.
                self.visit(base);
            }
        }
    }

    /// `class Stack(list[T])` is generic in `T` without saying so.
    fn implied_generics(&mut self, base: Node) {
        for argument in base.fields("subscript") {
            if looks_like_type_variable(argument.text()) {
                self.out.generic(argument.text(), fragment(argument));
            }
        }
    }

    fn bind_tuple_positions(&mut self, class: Node) {
        let statements = children(class.field("body")).filter_map(Node::first);
        let fields = statements.filter(|statement| statement.field("type").is_some());
        for (position, field) in fields.enumerate() {
            self.bind_position(position, field.text_of("left"));
        }
    }
}

fn class_kind(class: Node, flavor: Flavor) -> Kind {
    if base_names(class).any(|name| name == "Protocol") {
        Kind::Interface
    } else if flavor == Flavor::Enum {
        Kind::Enum
    } else {
        Kind::Class
    }
}

fn base_names<'t>(class: Node<'t>) -> impl Iterator<Item = &'t str> {
    children(class.field("superclasses")).map(last_name)
}

/// Whether the subscript of this base is the class's list of type parameters, as in `Generic[K, V]`.
fn lists_type_parameters(base_name: &str) -> bool {
    matches!(base_name, "Generic" | "Protocol")
}

/// Recognises names such as `T`, `KT` and `T_co`.
fn looks_like_type_variable(name: &str) -> bool {
    is_shouted(name.split('_').next().unwrap_or(""))
}
