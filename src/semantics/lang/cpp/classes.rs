//! Reads C++'s classes, structs, unions, enums and aliases.
//!
//! Invariant: only a type with a body is a class symbol. A forward declaration binds nothing, so a
//! use of its name leads to the definition.

use super::names::{segments, without_arguments};
use super::namespaces::Defined;
use super::{Reader, declared_name};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;
use crate::semantics::lang::c::has_body;

/// A type's name can be called too, which constructs it.
const CALLABLE_TYPE: Space = Space::TYPE.and(Space::CALL);

/// A class's own name, or else the one that `typedef struct { … } Name` gives it.
fn class_name(specifier: Node) -> Option<Node> {
    if let Some(name) = specifier.field("name") {
        return Some(name);
    }
    let typedef = specifier.parent().filter(|parent| parent.kind() == "type_definition")?;
    typedef.field("declarator")
}

/// Whether an alias only names a class, as `typedef struct { … } Name` and `typedef struct Tag Tag` do.
fn only_names_class(alias: Node, name: Node) -> bool {
    alias.field("type").is_some_and(|annotation| has_body(annotation) || annotation.text_of("name") == name.text())
}

impl Reader<'_> {
    /// Reads what starts with `class`, `struct`, `union` or `enum`, and gives an instance of the type.
    pub fn class_specifier(&mut self, node: Node) -> ExprId {
        if let Some(body) = node.field("body") {
            return self.class_definition(node, body);
        }
        // `struct Tag *next;` uses the type, while `struct Tag;` only announces it.
        let is_forward = node.parent().is_some_and(|parent| parent.field("declarator").is_none());
        match node.field("name") {
            Some(name) if !is_forward => self.named_type(name, EdgeKind::Type),
            _ => UNKNOWN,
        }
    }

    fn class_definition(&mut self, node: Node, body: Node) -> ExprId {
        let kind = if node.kind() == "enum_specifier" { Kind::Enum } else { Kind::Class };
        let path = class_name(node).map(segments).unwrap_or_default();
        let Some((&name, qualifiers)) = path.split_last() else {
            return self.class(node, body, Declaration::new(kind, node));
        };
        let owner = self.open_owner(qualifiers, node, Defined::Class);
        let instance = self.class(node, body, self.declaration(kind, node, without_arguments(name)));
        if let Some(owner) = owner {
            self.out.close(owner);
        }
        instance
    }

    fn class(&mut self, node: Node, body: Node, declaration: Declaration) -> ExprId {
        let symbol = self.out.define_symbol(declaration.name, CALLABLE_TYPE, self.out.next_symbol(), Reach::Both);
        let instance = self.out.instance(symbol);
        // The enumerators of a plain `enum` are also seen outside it, where each counts as a use of the enum.
        if declaration.kind == Kind::Enum && !node.has_token("class") {
            for enumerator in body.children() {
                self.out.define(enumerator.text_of("name"), Space::VALUE, symbol, Reach::Both);
            }
        }

        let open = self.out.open(declaration);
        self.declare_template_parameters(node);
        self.bases(node);
        self.out.enter_members(Members::Seen);
        let default_access = if node.kind() == "class_specifier" { Visibility::Private } else { Visibility::Public };
        let outer_class = std::mem::replace(&mut self.class, open.id);
        let outer_visibility = std::mem::replace(&mut self.visibility, default_access);
        for member in body.children() {
            self.member(member, instance);
        }
        self.class = outer_class;
        self.visibility = outer_visibility;
        self.out.close(open);
        instance
    }

    fn bases(&mut self, class: Node) {
        for name in children(class.child("base_class_clause")).filter(|part| part.kind() != "access_specifier") {
            let base = self.named_type(name, EdgeKind::Extends);
            self.out.base(base);
        }
    }

    /// Reads one part of a body. `instance` is a value of the type, which is what an enumerator is.
    fn member(&mut self, member: Node, instance: ExprId) {
        match member.kind() {
            "access_specifier" => {
                if let Ok(visibility) = member.text().parse() {
                    self.visibility = visibility;
                }
            }
            "enumerator" => {
                let name = member.text_of("name");
                self.out.bind(name, Space::VALUE, instance);
                self.out.field(name, None);
                self.visit_field(member, "value");
            }
            _ => {
                self.visit(member);
            }
        }
    }

    /// Reads `using Name = Type;` or `typedef Type Name;`. One that only names a class is no symbol of its own.
    pub fn alias(&mut self, node: Node) {
        match node.field("name").or_else(|| declared_name(node)) {
            Some(name) if !only_names_class(node, name) => self.alias_symbol(node, name),
            name => {
                let instance = self.annotation_of(node);
                let class = self.out.type_of(instance);
                self.out.bind(name.map_or("", Node::text), CALLABLE_TYPE, class);
            }
        }
    }

    fn alias_symbol(&mut self, node: Node, name: Node) {
        self.out.define_symbol(name.text(), CALLABLE_TYPE, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(self.declaration(Kind::Type, node, name));
        self.declare_template_parameters(node);
        let value = self.annotation_of(node);
        self.out.yields(value, None);
        self.out.close(open);
    }
}
