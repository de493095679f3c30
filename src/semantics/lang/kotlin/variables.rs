//! Reads properties and local variables, which the grammar does not tell apart, and binds their names.
//!
//! Invariant: a `val` or `var` is a symbol if it is at the top level, is a member of a named class, or has an accessor
//! with a body. Any other is only a name with a value.

use super::Reader;
use super::declarations::{ONLY_IMPORTED, after_equals, declaration, has_modifier, plain_name, simple_name};
use super::types::{erased, written_type};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node, Role};
use crate::semantics::facts::{ExprId, Form, Space, UNKNOWN};
use crate::semantics::lang::{Walk, jvm};

/// The parts of a `val` or `var` that declares one name.
struct Property<'t> {
    node: Node<'t>,
    /// The name together with its written type.
    variable: Node<'t>,
    name: Node<'t>,
    /// The value after `=`, or the delegate with its `by`.
    initializer: Option<Node<'t>>,
    /// The getter and the setter, if they have bodies.
    accessors: Vec<Node<'t>>,
}

impl Property<'_> {
    /// `name(…)` means the property, and no function of that name further out, if it plainly holds a function.
    fn space(&self) -> Space {
        let is_lambda = self.initializer.is_some_and(|initializer| initializer.kind() == "lambda_literal");
        if is_lambda { Space::TERM } else { space_of(self.variable) }
    }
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
        let property = Property { node, variable, name, initializer, accessors: accessors(node) };
        let is_member = self.out.namespace().is_some() && self.out.symbol(self.class).has_row();
        if self.out.in_module() || is_member || !property.accessors.is_empty() {
            self.property_symbol(&property);
        } else {
            let value = self.property_value(&property);
            self.out.bind(plain_name(name), property.space(), value);
        }
    }

    fn property_symbol(&mut self, property: &Property) {
        let node = property.node;
        let annotation = written_type(property.variable);
        let declaration = self.property_declaration(property);
        let open = if node.field("receiver").is_some() && !self.out.in_module() {
            self.define_next_symbol(declaration.name, ONLY_IMPORTED, declaration.visibility);
            self.out.open(declaration)
        } else if declaration.kind == Kind::Field {
            self.out.open_field(declaration, property.space(), annotation)
        } else {
            self.define_next_symbol(declaration.name, Space::VALUE, declaration.visibility);
            self.out.open(declaration)
        };
        for &annotated in property.accessors.iter().chain([&node]) {
            self.jvm_names(open.id, annotated);
        }
        let value = if self.out.symbol(open.id).kind == Kind::Field {
            if property.accessors.is_empty() {
                jvm::name_inner_symbols_after_class(self.out);
            }
            self.initializing(|reader| reader.property_value(property))
        } else {
            self.property_value(property)
        };
        self.out.yields(value, annotation);

        let last_sibling = all_accessors(node).last().filter(|accessor| accessor.end() > node.end());
        self.out.close_after(open, last_sibling);
    }

    /// At the top level, a property with accessors is a function, since it runs code when it is read.
    fn property_declaration<'t>(&self, property: &Property<'t>) -> Declaration<'t> {
        let node = property.node;
        let has_accessors = !property.accessors.is_empty();
        let kind = if !self.out.in_module() && !has_modifier(node, "const") {
            Kind::Field
        } else if has_accessors {
            Kind::Function
        } else if node.child("binding_pattern_kind").is_some_and(|keyword| keyword.text() == "val") {
            Kind::Constant
        } else {
            Kind::Variable
        };
        let form = if has_accessors { Form::Property } else { Form::Plain };
        let first_body = property.accessors.first().and_then(|accessor| accessor.child("function_body"));
        let inner_accessor = first_body.filter(|body| body.end() <= node.end());
        Declaration { form, ..declaration(kind, node, property.name, property.initializer.or(inner_accessor)) }
    }

    /// Reads the written type, the initializer and the accessors. The first that is known gives the value.
    fn property_value(&mut self, property: &Property) -> ExprId {
        let outer_this = self.this;
        self.visit_optional(property.node.child("modifiers"));
        self.type_parameters(property.node);
        self.extension_receiver(property.node);
        let declared = self.annotation_of(property.variable);
        let initial = self.visit_as(property.initializer, declared);
        let mut value = self.out.first(&[declared, initial]);
        // An accessor runs after the constructor, and does not see its parameters.
        for &accessor in &property.accessors {
            let seen_parameters = std::mem::take(&mut self.seen_parameters);
            let returned = self.scoped(|reader| reader.accessor(accessor, value));
            self.seen_parameters = seen_parameters;
            value = self.out.first(&[value, returned]);
        }
        self.this = outer_this;
        value
    }

    /// Reads a getter or a setter of a property that holds `stored`, and gives what a getter returns.
    fn accessor(&mut self, accessor: Node, stored: ExprId) -> ExprId {
        self.visit_optional(accessor.child("modifiers"));
        self.out.bind("field", Space::VALUE, stored);
        if let Some(parameter) = accessor.child("parameter_with_optional_type") {
            self.bind_pattern(parameter, stored);
        }
        let declared = self.annotation_of(accessor);
        let returned = self.visit_optional(accessor.child("function_body"));
        if accessor.kind() == "getter" { self.out.first(&[declared, returned]) } else { UNKNOWN }
    }

    /// Binds one variable, or each of a destructuring such as `(key, value)`. A written type wins over `value`.
    pub fn bind_pattern(&mut self, pattern: Node, value: ExprId) {
        if pattern.kind() == "multi_variable_declaration" {
            for (position, part) in pattern.children().enumerate().filter(|(_, part)| simple_name(*part) != "_") {
                let component = self.component(value, part, position);
                self.bind_pattern(part, component);
            }
            return;
        }
        let declared = self.annotation_of(pattern);
        let value = self.out.first(&[declared, value]);
        self.bind_variable(simple_name(pattern), value, pattern);
    }

    /// The value that one `part` of a destructuring takes out of `whole`.
    fn component(&mut self, whole: ExprId, part: Node, position: usize) -> ExprId {
        // In `(val total, val first = owner) = cart`, the parts go by name.
        let is_by_name = part.child("binding_pattern_kind").is_some() || part.has_token("=");
        if is_by_name
            && part.parent().is_some_and(|pattern| pattern.has_token("("))
            && let Some(name) = part.children().filter(|name| name.kind() == "simple_identifier").last()
        {
            return self.out.refer_member(EdgeKind::Destructure, whole, name);
        }
        let written = self.out.implicit_call(whole, &format!("component{}", position + 1));
        let property = self.out.item(whole, position);
        self.out.refer(EdgeKind::Destructure, property, part);
        self.out.first(&[written, property])
    }

    pub fn bind_variable(&mut self, name: &str, value: ExprId, declaration: Node) {
        self.out.bind(name, space_of(declaration), value);
    }
}

/// The uses that a variable answers to. `name(…)` still calls a function of that name, unless the variable has a
/// function type.
pub fn space_of(declaration: Node) -> Space {
    if erased(declaration) == "Function" { Space::TERM } else { Space::VALUE }
}

/// The grammar puts an accessor either inside its property or after it.
fn accessors(property: Node) -> Vec<Node> {
    all_accessors(property).filter(|accessor| accessor.child("function_body").is_some()).collect()
}

/// The accessors, with those that have no code, such as `private set`.
fn all_accessors(property: Node) -> impl Iterator<Item = Node> {
    let is_accessor = |part: &Node| matches!(part.kind(), "getter" | "setter");
    let after = property.following().filter(|next| next.role() != Role::Comment).take_while(is_accessor);
    property.children().filter(is_accessor).chain(after)
}
