//! Reads properties and local variables, which the grammar does not tell apart, and binds their names.
//!
//! Invariant: a `val` or `var` is a symbol only if it is at the top level, is `const`, or has an accessor with a body.
//! Any other is only a name with a value.

use super::Reader;
use super::declarations::{after_equals, declaration, has_modifier, simple_name};
use super::types::{erased, written_type};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Node, Role};
use crate::semantics::facts::{ExprId, Form, Space};
use crate::semantics::lang::Walk;

/// The parts of a `val` or `var` that declares one name.
struct Property<'t> {
    node: Node<'t>,
    /// The name together with its written type.
    variable: Node<'t>,
    name: Node<'t>,
    /// The value after `=`, or the delegate with its `by`.
    initializer: Option<Node<'t>>,
    /// The bodies of the getter and the setter.
    accessor_bodies: Vec<Node<'t>>,
}

impl Reader<'_> {
    pub fn property(&mut self, node: Node) {
        let initializer = after_equals(node.tokens()).or(node.child("property_delegate"));
        let Some(variable) = node.child("variable_declaration") else {
            // This is the destructuring `val (key, value) = entry`.
            let whole = self.visit_optional(initializer);
            if let Some(pattern) = node.child("multi_variable_declaration") {
                self.bind_pattern(pattern, whole);
            }
            return;
        };
        let Some(name) = variable.child("simple_identifier") else { return };
        let property = Property { node, variable, name, initializer, accessor_bodies: accessor_bodies(node) };
        if self.out.in_module() || has_modifier(node, "const") || !property.accessor_bodies.is_empty() {
            self.property_symbol(&property);
        } else {
            self.field_or_local(&property);
        }
    }

    fn property_symbol(&mut self, property: &Property) {
        let node = property.node;
        let declaration = self.property_declaration(property);
        // A member extension is no member of the class that declares it.
        if node.field("receiver").is_none() || self.out.in_module() {
            self.define_next_symbol(property.name.text(), Space::VALUE, declaration.visibility);
        }
        let open = self.out.open(declaration);
        let value = self.property_value(property);
        self.out.yields(value, written_type(property.variable));

        let last_accessor = property.accessor_bodies.last().and_then(|body| body.parent());
        let last_sibling = last_accessor.filter(|accessor| accessor.end() > node.end());
        self.out.close_after(open, last_sibling);
    }

    /// A property with accessors runs code when it is read, so it is a function or a method.
    fn property_declaration<'t>(&self, property: &Property<'t>) -> Declaration<'t> {
        let node = property.node;
        let has_accessors = !property.accessor_bodies.is_empty();
        let kind = if has_accessors {
            if self.out.in_module() { Kind::Function } else { Kind::Method }
        } else if node.child("binding_pattern_kind").is_some_and(|keyword| keyword.text() == "val") {
            Kind::Constant
        } else {
            Kind::Variable
        };
        let form = if has_accessors { Form::Property } else { Form::Plain };
        let inner_accessor = property.accessor_bodies.first().copied().filter(|body| body.end() <= node.end());
        Declaration { form, ..declaration(kind, node, property.name, property.initializer.or(inner_accessor)) }
    }

    fn field_or_local(&mut self, property: &Property) {
        let name = property.name.text();
        let value = self.property_value(property);
        let is_lambda = property.initializer.is_some_and(|initializer| initializer.kind() == "lambda_literal");
        if is_lambda {
            self.out.bind(name, Space::TERM, value);
        } else {
            self.bind_variable(name, value, property.variable);
        }
        if self.out.namespace().is_some() {
            self.out.field(name, written_type(property.variable));
        }
    }

    /// Reads the written type, the initializer and the accessors. The first that is known gives the value.
    fn property_value(&mut self, property: &Property) -> ExprId {
        let outer_this = self.this;
        self.type_parameters(property.node);
        self.extension_receiver(property.node);
        let mut options = vec![self.annotation_of(property.variable), self.visit_optional(property.initializer)];
        for &body in &property.accessor_bodies {
            options.push(self.visit(body));
        }
        self.this = outer_this;
        self.out.first(&options)
    }

    /// Binds one variable, or each of a destructuring such as `(key, value)`. A written type wins over `value`.
    pub fn bind_pattern(&mut self, pattern: Node, value: ExprId) {
        if pattern.kind() == "multi_variable_declaration" {
            for (position, part) in pattern.children().enumerate() {
                let component = self.out.implicit_call(value, &format!("component{}", position + 1));
                self.bind_pattern(part, component);
            }
            return;
        }
        let declared = self.annotation_of(pattern);
        let value = self.out.first(&[declared, value]);
        self.bind_variable(simple_name(pattern), value, pattern);
    }

    /// Binds a variable. `name(…)` still calls a function of that name, unless the variable has a function type.
    pub fn bind_variable(&mut self, name: &str, value: ExprId, declaration: Node) {
        let space = if erased(declaration) == "Function" { Space::TERM } else { Space::VALUE };
        self.out.bind(name, space, value);
    }
}

/// The grammar puts an accessor either inside its property or after it.
fn accessor_bodies(property: Node) -> Vec<Node> {
    let siblings = property.following().filter(|next| next.role() != Role::Comment);
    let accessors_after = siblings.take_while(|next| matches!(next.kind(), "getter" | "setter"));
    property.children().chain(accessors_after).filter_map(|part| part.child("function_body")).collect()
}
