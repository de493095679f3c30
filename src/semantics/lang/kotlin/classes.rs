//! Reads classes, interfaces, objects and enum entries, with their supertypes.
//!
//! Invariant: a companion object is no symbol. Its members belong to its class, and its name means that class.

use std::mem;

use super::declarations::{declaration, has_modifier, plain_name};
use super::types::written_type;
use super::{Label, Reader};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, SymbolIndex, special};
use crate::semantics::lang::{Walk, jvm};

impl Reader<'_> {
    pub fn class(&mut self, node: Node, name: Node) {
        let kind = if node.has_token("interface") {
            Kind::Interface
        } else if node.has_token("enum") {
            Kind::Enum
        } else {
            Kind::Class
        };
        self.out.define_symbol(plain_name(name), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(kind, node, name, class_body(node)));
        self.visit_optional(node.child("modifiers"));
        self.type_parameters(node);
        let this = self.out.instance_of(open.id);
        self.labels.push(Label { name: plain_name(name).to_owned(), this });
        self.class_contents(node);
        self.labels.pop();
        if kind == Kind::Enum {
            let base = self.out.library("Enum", vec![this]);
            self.out.base(base);
        } else if kind == Kind::Class {
            self.implicit_members(open.id, node);
        }
        self.out.close(open);
    }

    /// Adds what the compiler gives to a class: its default constructor, the instance of an object, and `copy`.
    fn implicit_members(&mut self, class: SymbolIndex, node: Node) {
        let instance = self.out.instance_of(class);
        if node.kind() == "object_declaration" {
            self.out.add_member(class, special::OBJECT, Space::VALUE, instance, Reach::Both);
            self.out.add_member(class, "INSTANCE", Space::VALUE, instance, Reach::Both);
            // This is no symbol, and only keeps the constructors of a base from being taken for the object's.
            let creation = self.out.function(Vec::new(), instance);
            self.out.add_member(class, special::CONSTRUCTOR, Space::CALL, creation, Reach::Both);
        } else if self.out.bound_here(special::CONSTRUCTOR).is_none() {
            // Constructors are not inherited, so the class stands for its default one.
            let itself = self.out.add(Expr::Symbol(class));
            self.out.add_member(class, special::CONSTRUCTOR, Space::CALL, itself, Reach::Both);
        } else if has_modifier(node, "data") {
            let original = self.out.receiver(class);
            let copy = self.out.function(Vec::new(), original);
            self.out.add_member(class, "copy", Space::CALL, copy, Reach::Both);
        }
    }

    pub fn companion(&mut self, node: Node, name: Option<Node>) {
        let class = self.out.add(Expr::Symbol(self.class));
        self.out.bind(name.map_or("Companion", Node::text), Space::ANY, class);
        // As a value, the companion has supertypes that its class does not have.
        let open = self.out.open(Declaration::new(Kind::Class, node));
        let companion = open.id;
        for supertype in supertypes(node) {
            self.base(supertype, EdgeKind::Type);
            self.supertype_arguments(supertype);
        }
        self.out.close(open);
        let object = self.out.instance_of(companion);
        self.out.add_member(self.class, special::OBJECT, Space::VALUE, object, Reach::Both);

        let outer_companion = self.companion.replace(companion);
        let class_parameters = mem::take(&mut self.class_parameters);
        self.visit_optional(class_body(node));
        self.class_parameters = class_parameters;
        self.companion = outer_companion;
    }

    /// Reads `RED(255) { … }`, which calls the enum's constructor and may have a body of its own.
    pub fn enum_entry(&mut self, node: Node) {
        let Some(name) = node.child("simple_identifier") else { return };
        let enum_instance = self.this;
        let open = self.out.open_field(declaration(Kind::Variant, node, name, class_body(node)), Space::VALUE, None);
        self.out.yields(enum_instance, None);
        jvm::name_inner_symbols_after_class(self.out);
        self.visit_optional(node.child("modifiers"));
        if node.child("value_arguments").is_some() {
            let constructor = self.out.member(enum_instance, special::CONSTRUCTOR, Space::CALL);
            self.constructor_call(constructor, enum_instance, node);
        }
        if class_body(node).is_some() {
            self.anonymous_class(node, enum_instance);
        }
        self.out.close(open);
    }

    /// Reads an object expression, or the body of an enum entry, and returns an instance of it.
    pub fn anonymous_class(&mut self, node: Node, base: ExprId) -> ExprId {
        let open = self.out.open(Declaration::new(Kind::Class, node));
        self.out.base(base);
        let instance = self.class_contents(node);
        self.out.close(open);
        instance
    }

    /// Reads the supertypes and members of the open class, and returns an instance of it.
    fn class_contents(&mut self, node: Node) -> ExprId {
        let class = self.out.current();
        let instance = self.out.instance_of(class);
        for supertype in supertypes(node) {
            // Only a superclass has its constructor called. An interface extends other interfaces.
            let is_extended = supertype.kind() == "constructor_invocation" || node.has_token("interface");
            self.base(supertype, if is_extended { EdgeKind::Extends } else { EdgeKind::Implements });
        }

        self.out.enter_members(Members::Seen);
        let outer_class = mem::replace(&mut self.class, class);
        let outer_this = mem::replace(&mut self.this, instance);
        let outer_companion = self.companion.take();
        let outer_parameters = mem::take(&mut self.class_parameters);
        if let Some(constructor) = node.child("primary_constructor") {
            self.primary_constructor(constructor, node);
        }
        for supertype in supertypes(node) {
            self.initializing(|reader| reader.supertype_arguments(supertype));
        }
        if let Some(method_name) = functional_method(node) {
            let method = self.out.member(instance, method_name.text(), Space::CALL);
            self.out.bind(special::CALL, Space::CALL, method);
        }
        self.visit_optional(class_body(node));
        self.class = outer_class;
        self.this = outer_this;
        self.companion = outer_companion;
        self.class_parameters = outer_parameters;
        instance
    }

    /// Runs `read` for code that runs as a part of the primary constructor, and so sees its parameters.
    pub fn initializing<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.class_parameters.is_empty() {
            return read(self);
        }
        let outer_parameters = mem::replace(&mut self.seen_parameters, self.class_parameters.clone());
        let result = read(self);
        self.seen_parameters = outer_parameters;
        result
    }

    /// The value of the primary constructor's parameter that `name` spells, if the code here sees it.
    pub fn constructor_parameter(&mut self, name: Node) -> Option<ExprId> {
        if self.seen_parameters.is_empty() || name.kind() == "navigation_expression" {
            return None;
        }
        let value = *self.seen_parameters.get(plain_name(name))?;
        if self.out.local(plain_name(name)).is_some() { None } else { Some(value) }
    }

    /// Adds a supertype to the bases of the open symbol, and records it as a use of the kind `edge`.
    fn base(&mut self, supertype: Node, edge: EdgeKind) {
        let is_bare_type = supertype.kind().ends_with("_type");
        let written = if is_bare_type { supertype } else { written_type(supertype).unwrap_or(supertype) };
        let base =
            if written.kind() == "user_type" { self.named_type(written, edge) } else { self.annotation(written) };
        self.out.base(base);
    }

    /// Reads the code in `Base(size)` or `List<T> by items`, which can use the primary constructor's parameters.
    fn supertype_arguments(&mut self, supertype: Node) {
        match (supertype.kind(), supertype.first()) {
            ("constructor_invocation", Some(name)) => {
                let class = self.class_named(name);
                let constructor = self.with_type_arguments(class, name);
                let instance = self.out.instance(class);
                self.constructor_call(constructor, instance, supertype);
            }
            ("explicit_delegation", _) => {
                self.visit_optional(supertype.children().last());
            }
            _ => {}
        }
    }
}

fn class_body(node: Node) -> Option<Node> {
    node.child("class_body").or(node.child("enum_class_body"))
}

/// The entries after a class's colon. Each is a type, a call of a constructor, or a delegation with `by`.
fn supertypes(class: Node) -> impl Iterator<Item = Node> {
    class.children().filter(|part| part.kind() == "delegation_specifier").filter_map(Node::first)
}

/// The name of the first method of a `fun interface`, which is what calling a value of that type runs.
fn functional_method(class: Node) -> Option<Node> {
    if !class.has_token("fun") {
        return None;
    }
    let method = children(class_body(class)).find(|member| member.kind() == "function_declaration")?;
    method.child("simple_identifier")
}
