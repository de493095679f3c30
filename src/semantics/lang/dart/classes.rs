//! Reads classes, mixins, enums, extension types and extensions.
//!
//! Invariant: the bases of a class are listed in the order in which Dart looks for a member: its mixins from the last
//! to the first, its superclass, and then its interfaces.

use std::mem;

use super::types::{starts_type, type_in};
use super::{Enclosing, Reader, VARIABLE, after_token, declaration};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, UNKNOWN, special};
use crate::semantics::frameworks::reading;

impl Reader<'_> {
    pub fn class(&mut self, node: Node) {
        let header = node.child("mixin_application_class").unwrap_or(node);
        let Some(name) = header.child("identifier") else { return };
        let kind = match node.kind() {
            "enum_declaration" => Kind::Enum,
            "mixin_declaration" => Kind::Interface,
            _ => Kind::Class,
        };
        let body = node.child("class_body").or(node.child("enum_body"));
        self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration { body, ..declaration(kind, node, name) });
        self.annotations(node);
        let generics = self.type_parameters(header, true);
        let class = self.out.add(Expr::Symbol(open.id));
        let applied = self.out.apply(class, generics);
        let this = self.out.instance(applied);
        let superclass = self.supertypes(header.child("mixin_application").unwrap_or(header));
        if kind == Kind::Enum {
            let base = self.out.library("Enum", vec![this]);
            self.out.base(base);
        }

        self.out.enter_members(Members::Seen);
        let outer =
            mem::replace(&mut self.enclosing, Enclosing { class: open.id, this, superclass, is_extension: false });
        if let Some(representation) = node.field("representation") {
            self.representation(representation);
        }
        self.members(body);
        if self.out.bound_here(special::CONSTRUCTOR).is_none() {
            // Constructors are not inherited, so the class stands for its default one.
            self.out.define(special::CONSTRUCTOR, Space::CALL, class, Reach::Both);
        }
        reading::class(self, node);
        self.enclosing = outer;
        self.out.close(open);
    }

    /// Adds the bases of the open type, and gives an instance of its superclass.
    fn supertypes(&mut self, header: Node) -> ExprId {
        let extended = header.child("superclass").unwrap_or(header);
        let mut mixins: Vec<Node> = children(extended.child("mixins")).collect();
        mixins.reverse();
        self.bases(mixins.into_iter(), EdgeKind::Implements);
        let superclass = self.bases(extended.children(), EdgeKind::Extends);
        self.bases(children(header.child("interfaces")), EdgeKind::Implements);
        superclass
    }

    /// Adds each type among `parts` as a base, and gives the last.
    fn bases<'t>(&mut self, parts: impl Iterator<Item = Node<'t>>, edge: EdgeKind) -> ExprId {
        let mut base = UNKNOWN;
        for first in parts.filter(starts_type) {
            base = self.named_type(first, edge);
            self.out.base(base);
        }
        base
    }

    /// Declares the field in `extension type Cents(int value)`.
    fn representation(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let value = self.annotation(type_in(node));
        self.out.add_field(self.enclosing.class, declaration(Kind::Field, node, name), VARIABLE, None, value);
    }

    /// The members of an extension are functions with a receiver. Those of one without a name go by the extended type.
    pub fn extension(&mut self, node: Node) {
        let extended = after_token(node, "on");
        let open = match node.field("name") {
            Some(name) => {
                self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
                self.out.open(declaration(Kind::Class, node, name))
            }
            None => {
                let open = self.out.open(Declaration::new(Kind::Class, node));
                self.out.definition().name = extended.map_or("", Node::text).to_owned();
                open
            }
        };
        self.type_parameters(node, true);
        let this = self.annotation(extended);
        self.out.enter_members(Members::Seen);
        let inner = Enclosing { class: open.id, this, superclass: UNKNOWN, is_extension: true };
        let outer = mem::replace(&mut self.enclosing, inner);
        self.members(node.field("body"));
        self.enclosing = outer;
        self.out.close(open);
    }

    fn members(&mut self, body: Option<Node>) {
        for member in children(body) {
            match member.kind() {
                "enum_constant" => self.enum_constant(member),
                "method_signature" | "declaration" => self.member(member),
                _ => {}
            }
        }
    }

    fn member(&mut self, member: Node) {
        for part in member.children() {
            match part.kind() {
                kind if kind.ends_with("constructor_signature") => self.constructor(member, part),
                kind if kind.ends_with("_signature") => self.function(member, part),
                "static_final_declaration_list" | "initialized_identifier_list" | "identifier_list" => {
                    self.variables(part);
                }
                _ => {}
            }
        }
    }

    /// Reads `red`, or `red(255)` and `red.dark(128)`, which call a constructor of the enum.
    fn enum_constant(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let this = self.enclosing.this;
        let open = self.out.open_field(declaration(Kind::Variant, node, name), Space::VALUE, None);
        self.out.yields(this, None);
        self.annotations(node);
        self.constructor_call(this, after_token(node, "."), node.child("argument_part").unwrap_or(node));
        self.out.close(open);
    }
}
