//! Reads classes, interfaces, objects and enum entries, with their supertypes.
//!
//! Invariant: a companion object is no symbol. Its members belong to its class, and its name means that class.

use super::Reader;
use super::declarations::{declaration, simple_name};
use super::types::written_type;
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, special};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    pub fn class(&mut self, node: Node, name: Node) {
        let kind = if node.has_token("interface") {
            Kind::Interface
        } else if node.has_token("enum") {
            Kind::Enum
        } else {
            Kind::Class
        };
        self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(kind, node, name, class_body(node)));
        self.visit_optional(node.child("modifiers"));
        self.type_parameters(node);
        self.class_contents(node);
        self.out.close(open);
    }

    pub fn companion(&mut self, node: Node, name: Option<Node>) {
        let class = self.out.add(Expr::Symbol(self.class));
        self.out.bind(name.map_or("Companion", Node::text), Space::ANY, class);
        self.visit_optional(class_body(node));
    }

    pub fn enum_entry(&mut self, node: Node) {
        let name = simple_name(node);
        let enum_instance = self.this;
        self.out.bind(name, Space::VALUE, enum_instance);
        self.out.field(name, None);
        self.visit_optional(node.child("value_arguments"));
        if class_body(node).is_some() {
            self.anonymous_class(node, name, enum_instance);
        }
    }

    /// Reads an object expression, or the body of the enum entry `name`, and returns an instance of it.
    pub fn anonymous_class(&mut self, node: Node, name: &str, base: ExprId) -> ExprId {
        let open = self.out.open(Declaration { name, form: Form::Anonymous, ..Declaration::new(Kind::Class, node) });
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
            self.base(supertype, node);
        }

        self.out.enter_members(Members::Seen);
        let outer_class = std::mem::replace(&mut self.class, class);
        let outer_this = std::mem::replace(&mut self.this, instance);
        if let Some(constructor) = node.child("primary_constructor") {
            let class_name = node.child("type_identifier").map_or("", Node::text);
            self.primary_constructor(constructor, class_name);
        }
        for supertype in supertypes(node) {
            self.supertype_arguments(supertype);
        }
        if let Some(method_name) = functional_method(node) {
            let method = self.out.member(instance, method_name.text(), Space::CALL);
            self.out.bind(special::CALL, Space::CALL, method);
        }
        self.visit_optional(class_body(node));
        self.class = outer_class;
        self.this = outer_this;
        instance
    }

    /// Adds one of the supertypes of `class` to the bases of the open symbol.
    fn base(&mut self, supertype: Node, class: Node) {
        // Only a superclass has its constructor called. An interface extends other interfaces.
        let is_extended = supertype.kind() == "constructor_invocation" || class.has_token("interface");
        let edge = if is_extended { EdgeKind::Extends } else { EdgeKind::Implements };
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
                self.constructor_call(constructor, supertype, name);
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
