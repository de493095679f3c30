//! Reads traits and `impl` blocks.
//!
//! Invariant: associated types count as further type arguments of their trait, in the order of their names. A trait,
//! its implementations and bounds such as `Iterator<Item = T>` therefore agree on the position of each.

use super::{Context, Reader};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, special};
use crate::semantics::lang::{Walk, without_spaces};

impl Reader<'_> {
    pub fn trait_item(&mut self, node: Node) {
        let declaration = self.declare(Kind::Interface, node, Space::TYPE);
        let open = self.out.open(declaration);
        let this = self.out.receiver(open.id);
        self.within(Context { this, in_trait: true, suffix: String::new() }, |reader| {
            reader.type_parameters(node);
            for supertrait in children(node.field("bounds")) {
                let base = reader.named_type(supertrait, EdgeKind::Extends, Vec::new());
                reader.out.base(base);
            }
            reader.out.enter_members(Members::Hidden);
            for associated in associated_types(node) {
                reader.associated_type_parameter(associated);
            }
            reader.members(node);
        });
        self.out.close(open);
    }

    /// Reads `type Item: Bound;` as a type parameter of the open trait.
    fn associated_type_parameter(&mut self, associated: Node) {
        let name = associated.text_of("name");
        let bound = self.annotation_of(associated, "bounds");
        let variable = self.out.type_variable(name, bound);
        let variable_type = self.out.type_of(variable);
        self.out.bind(name, Space::TYPE, variable_type);
        self.out.generic(name, fragment(associated).trim_end_matches(';').to_owned());
    }

    /// Binds the name in `type Item = u8;`, which gets no symbol of its own.
    pub fn associated_type_value(&mut self, node: Node) {
        let instance = self.annotation_of(node, "type");
        let value = self.out.type_of(instance);
        self.out.bind(node.text_of("name"), Space::TYPE, value);
    }

    /// Reads an `impl` block as an extension of its type.
    pub fn impl_item(&mut self, node: Node) {
        let name = node.field("type").map_or(String::new(), type_name);
        let declaration = Declaration { form: Form::Extension, name: &name, ..Declaration::new(Kind::Class, node) };
        let open = self.out.open(declaration);
        self.type_parameters(node);
        let this = self.annotation_of(node, "type");
        self.out.yields(this, None);

        let implemented = node.field("trait");
        let context = match implemented {
            Some(implemented) => Context { this, in_trait: true, suffix: trait_suffix(implemented) },
            None => Context::plain(this),
        };
        self.within(context, |reader| {
            let associated: Vec<ExprId> =
                associated_types(node).into_iter().map(|item| reader.annotation_of(item, "type")).collect();
            if let Some(implemented) = implemented {
                reader.implement(implemented, associated);
            }
            reader.out.enter_members(Members::Hidden);
            reader.members(node);
        });
        self.out.close(open);
    }

    /// Makes a trait, with the values of its associated types, a base of the open `impl` block.
    fn implement(&mut self, implemented: Node, associated: Vec<ExprId>) {
        // A member that the type lacks is looked for in the target of its `Deref`.
        // An `.await` is not followed, so the same goes for the `Output` of an `IntoFuture`.
        if let Some(&target) = associated.last()
            && matches!(type_name(implemented).as_str(), "Deref" | "IntoFuture")
        {
            let target_type = self.out.type_of(target);
            self.out.add_member(self.out.current(), special::DELEGATE, Space::ANY, target_type, Reach::Both);
        }
        let base = self.named_type(implemented, EdgeKind::Implements, associated);
        self.out.base(base);
    }

    fn members(&mut self, trait_or_impl: Node) {
        for item in children(trait_or_impl.field("body")) {
            self.visit(item);
        }
    }
}

/// The associated types in the body, sorted by name.
fn associated_types(trait_or_impl: Node) -> Vec<Node> {
    let items = children(trait_or_impl.field("body"));
    let mut types: Vec<Node> = items.filter(|item| matches!(item.kind(), "associated_type" | "type_item")).collect();
    types.sort_by_key(|item| item.text_of("name"));
    types
}

/// What tells the methods of two traits apart in a key: `@From<u8>` for `convert::From<u8>`.
fn trait_suffix(implemented: Node) -> String {
    format!("@{}{}", type_name(implemented), without_spaces(implemented.text_of("type_arguments")))
}

/// The bare name of a type: `Buffer` for `&mut io::Buffer<T>`.
fn type_name(node: Node) -> String {
    match node.kind() {
        "generic_type" | "reference_type" | "pointer_type" => node.field("type").map_or(String::new(), type_name),
        "dynamic_type" => node.field("trait").map_or(String::new(), type_name),
        "scoped_type_identifier" => node.text_of("name").to_owned(),
        _ => without_spaces(&fragment(node)),
    }
}
