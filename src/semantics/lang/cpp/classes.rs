//! Reads C++'s classes, structs, unions, enums and aliases.
//!
//! Invariant: only a type with a body is a class symbol. A forward declaration binds nothing, so a
//! use of its name leads to the definition.

use std::mem;

use super::names::{segments, without_arguments};
use super::namespaces::Defined;
use super::{Reader, declared_name, templates_around};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, ScopeId, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;
use crate::semantics::lang::c::{Counter, has_body, holder_path, is_merged_into_parent, layers, members_of};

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
        let is_forward = node.parent().is_some_and(|parent| {
            !matches!(parent.kind(), "type_descriptor" | "parameter_declaration")
                && parent.field("declarator").is_none()
        });
        match node.field("name") {
            Some(name) if !is_forward => self.named_type(name, EdgeKind::Type),
            _ => UNKNOWN,
        }
    }

    fn class_definition(&mut self, node: Node, body: Node) -> ExprId {
        let kind = if node.kind() == "enum_specifier" { Kind::Enum } else { Kind::Class };
        let path = class_name(node).map(segments).unwrap_or_default();
        let Some((&name, qualifiers)) = path.split_last() else { return self.nameless_type(node, body, kind) };
        let owner = self.open_owner(qualifiers, node, Defined::Class);
        let declaration = self.declaration(kind, node, without_arguments(name));
        let instance = self.class(node, body, declaration, Some(String::new()));
        if let Some(owner) = owner {
            self.out.close(owner.open);
        }
        instance
    }

    fn nameless_type(&mut self, node: Node, body: Node, kind: Kind) -> ExprId {
        if kind == Kind::Enum {
            let int = self.builtin("int");
            self.enumerators(node, int, None);
            return int;
        }
        if node.parent().is_some_and(is_merged_into_parent) {
            self.members(body);
            return UNKNOWN;
        }
        let outer = if self.out.namespace().is_some() { self.field_holder.as_deref() } else { None };
        let holder = outer.and_then(|outer| holder_path(outer, node));
        self.class(node, body, Declaration::new(kind, node), holder)
    }

    fn class(&mut self, node: Node, body: Node, declaration: Declaration, holder: Option<String>) -> ExprId {
        let symbol = self.out.add(Expr::Symbol(self.out.next_symbol()));
        // `template <> struct Hash<Cart>` is not what `Hash` means with any other argument.
        let is_for_fixed_types =
            templates_around(node).any(|template| children(template.field("parameters")).next().is_none());
        if !is_for_fixed_types {
            self.out.define(declaration.name, CALLABLE_TYPE, symbol, Reach::Both);
        }
        let instance = self.out.instance(symbol);
        let outer_scope = self.out.scope();
        let open = self.out.open(declaration);
        self.declare_template_parameters(node);
        self.bases(node);
        self.out.enter_members(Members::Seen);
        if node.kind() == "enum_specifier" {
            let is_scoped = node.has_token("class") || node.has_token("struct");
            self.enumerators(node, instance, if is_scoped { None } else { Some(outer_scope) });
            self.out.close(open);
            return instance;
        }

        let default_access = if node.kind() == "class_specifier" { Visibility::Private } else { Visibility::Public };
        let first_position = if node.kind() == "struct_specifier" { Some(0) } else { None };
        let outer_class = mem::replace(&mut self.class, open.id);
        let outer_visibility = mem::replace(&mut self.visibility, default_access);
        let outer_holder = mem::replace(&mut self.field_holder, holder);
        let outer_position = mem::replace(&mut self.next_position, first_position);
        self.members(body);
        self.class = outer_class;
        self.visibility = outer_visibility;
        self.field_holder = outer_holder;
        self.next_position = outer_position;
        self.out.close(open);
        instance
    }

    fn bases(&mut self, class: Node) {
        for name in children(class.child("base_class_clause")).filter(|part| part.kind() != "access_specifier") {
            let base = self.named_type(name, EdgeKind::Extends);
            self.out.base(base);
        }
    }

    fn members(&mut self, body: Node) {
        for member in body.children() {
            if member.kind() != "access_specifier" {
                self.visit(member);
            } else if let Ok(visibility) = member.text().parse() {
                self.visibility = visibility;
            }
        }
    }

    /// Each enumerator is an `instance`. Those of a plain `enum` are also seen in the scope around it.
    fn enumerators(&mut self, specifier: Node, instance: ExprId, also_seen_in: Option<ScopeId>) {
        // The enumerators of a generated table, and of a nameless enum in a function, get no rows.
        let have_rows = self.out.shortfall.is_none() && self.out.namespace().is_some();
        let scope = self.out.scope();
        let mut counter = Counter::default();
        for enumerator in members_of(specifier).into_iter().filter(|member| member.kind() == "enumerator") {
            let Some(name) = enumerator.field("name") else { continue };
            let meaning = if have_rows { self.out.add(Expr::Symbol(self.out.next_symbol())) } else { instance };
            self.out.define(name.text(), Space::VALUE, meaning, Reach::Both);
            if let Some(outer_scope) = also_seen_in {
                self.out.leave(outer_scope);
                self.out.define(name.text(), Space::VALUE, meaning, Reach::Both);
                self.out.leave(scope);
            }
            if self.out.namespace().is_some() && !self.out.in_module() {
                self.out.field(name.text(), None);
            }
            let value = enumerator.field("value");
            if !have_rows {
                self.visit_optional(value);
                continue;
            }
            let open = self.out.open(Declaration { body: value, ..self.declaration(Kind::Variant, enumerator, name) });
            self.out.yields(instance, None);
            self.visit_optional(value);
            counter.count(self.out, enumerator);
            self.out.close(open);
        }
    }

    /// Reads `using Name = Type;` or `typedef Type Name;`. One that only names a class is no symbol of its own.
    pub fn alias(&mut self, node: Node) {
        if let Some(name) = node.field("name").or_else(|| declared_name(node))
            && !only_names_class(node, name)
        {
            return self.alias_symbol(node, name);
        }
        let class = self.out.next_symbol();
        let instance = self.annotation_of(node);
        let Some(specifier) = node.field("type").filter(|&specifier| has_body(specifier)) else { return };
        for declarator in node.fields("declarator") {
            if !declarator.is_leaf() {
                let value = self.shaped(node, Some(declarator), instance);
                let alias = self.out.type_of(value);
                self.out.bind(layers(declarator).last().map_or("", Node::text), CALLABLE_TYPE, alias);
            } else if class_name(specifier).is_some_and(|name| name.text() != declarator.text()) {
                self.out.define_symbol(declarator.text(), CALLABLE_TYPE, class, Reach::Both);
            }
        }
    }

    fn alias_symbol(&mut self, node: Node, name: Node) {
        self.out.define_symbol(name.text(), CALLABLE_TYPE, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(self.declaration(Kind::Type, node, name));
        self.declare_template_parameters(node);
        let value = self.whole_type(node);
        self.out.yields(value, None);
        self.out.close(open);
    }
}
