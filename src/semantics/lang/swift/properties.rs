//! Reads Swift's `let` and `var` declarations, whether they are globals, properties or locals.
//!
//! Invariant: a property of a type is a field, whether it is stored or computed, unless it is a
//! `static let`, which is a constant. A local is only bound.

use super::types::written_type;
use super::{Reader, has_modifier, is_static};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Form, Space, UNKNOWN};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::Walk;

/// The attributes that leave it to the memberwise initializer to give a value. Others, such as `@Environment(…)`, can
/// give one themselves.
const PASSIVE_ATTRIBUTES: [&str; 6] =
    ["@Binding", "@Bindable", "@ObservedObject", "@State", "@StateObject", "@ViewBuilder"];

/// One of the properties of a statement such as `var low: Int = 0, high = 9`.
#[derive(Clone, Copy)]
struct Property<'t> {
    statement: Node<'t>,
    /// A name, or a pattern such as `(x, y)`.
    pattern: Node<'t>,
    annotation: Option<Node<'t>>,
    initializer: Option<Node<'t>>,
    /// The block of a computed property.
    computed: Option<Node<'t>>,
}

impl<'t> Property<'t> {
    /// The grammar lists all of a statement's parts side by side, so a pattern's own run up to the next pattern.
    fn new(statement: Node<'t>, pattern: Node<'t>) -> Self {
        let parts = || pattern.following().take_while(|part| part.field_name() != "name");
        Self {
            statement,
            pattern,
            annotation: parts().find(|part| part.kind() == "type_annotation").and_then(written_type),
            initializer: parts().find(|part| part.field_name() == "value"),
            computed: statement.field("computed_value"),
        }
    }

    fn name(self) -> Option<Node<'t>> {
        self.pattern.field("bound_identifier")
    }

    fn is_let(self) -> bool {
        self.statement.child("value_binding_pattern").is_some_and(|keyword| keyword.text() == "let")
    }

    fn attributes(self) -> impl Iterator<Item = Node<'t>> {
        children(self.statement.child("modifiers")).filter(|modifier| modifier.kind() == "attribute")
    }

    /// Whether a memberwise initializer would have no default for it. That of an optional `var` is `nil`.
    fn lacks_default(self) -> bool {
        let is_optional = self.annotation.is_some_and(|written| {
            written.kind() == "optional_type" || written.following().any(|mark| mark.text() == "!")
        });
        let starts_as_nil = is_optional && !self.is_let() && !has_modifier(self.statement, "@Binding");
        self.initializer.is_none()
            && !starts_as_nil
            && self.attributes().all(|attribute| PASSIVE_ATTRIBUTES.contains(&attribute.text()))
    }

    /// Whether it evidently holds a function, and so may be called.
    fn holds_function(self) -> bool {
        let evidence = self.annotation.or(self.initializer);
        evidence.is_some_and(|part| part.kind() == "lambda_literal" || part.text().contains("->"))
    }
}

impl Reader<'_> {
    pub fn properties(&mut self, statement: Node) {
        let is_alone = statement.fields("name").nth(1).is_none();
        for pattern in statement.fields("name") {
            let property = Property::new(statement, pattern);
            let is_member = self.out.namespace().is_some() && !self.out.in_module();
            let is_constant = is_static(statement) && property.is_let();
            match property.name() {
                Some(name) if is_alone && (self.out.in_module() || (is_member && is_constant)) => {
                    self.property_symbol(property, name);
                }
                Some(name) if is_member => self.field(property, name, is_alone),
                _ => self.bind_property(property),
            }
        }
    }

    /// Reads a property of a type. `is_alone` says whether it has its statement to itself.
    fn field(&mut self, property: Property, name: Node, is_alone: bool) {
        let Property { statement, annotation, computed, .. } = property;
        let has_label = self.enclosing.is_memberwise && computed.is_none() && !is_static(statement);
        let mut space = if property.holds_function() { Space::TERM } else { Space::VALUE };
        // The labels of any other initializer name its parameters, and no fields.
        if has_label {
            space = space.and(Space::LABEL);
        }
        let form = if is_static(statement) {
            Form::Static
        } else if computed.is_some() {
            Form::Property
        } else {
            Form::Plain
        };
        let declaration = Declaration { form, ..self.declaration(Kind::Field, statement).named(name) };

        let field = if is_alone {
            let body = computed.or(statement.child("willset_didset_block")).or(property.initializer);
            let open = self.out.open_field(Declaration { body, ..declaration }, space, annotation);
            let field = open.id;
            self.out.definition().has_accessors = computed.is_some();
            let value = self.property_value(property);
            self.out.yields(value, annotation);
            self.out.close(open);
            field
        } else {
            let value = self.property_value(property);
            let declaration = Declaration { node: property.pattern, outer: property.pattern, ..declaration };
            self.out.add_field(self.enclosing.class, declaration, space, annotation, value)
        };
        if has_label && property.lacks_default() {
            self.out.require_field(field);
        }
        if property.attributes().next().is_some() {
            self.wrapped_fields.insert(field);
        }
    }

    fn property_symbol(&mut self, property: Property, name: Node) {
        let kind = self.property_kind(property);
        let form = if property.computed.is_some() { Form::Property } else { Form::Plain };
        let body = property.computed.or(property.initializer);
        let declaration = Declaration { form, body, ..self.declaration(kind, property.statement).named(name) };
        self.define(name.text(), Space::VALUE, declaration.visibility);
        let open = self.out.open(declaration);
        let value = self.property_value(property);
        self.out.yields(value, property.annotation);
        self.out.close(open);
    }

    fn property_kind(&self, property: Property) -> Kind {
        if property.computed.is_some() {
            Kind::Function
        } else if property.is_let() {
            Kind::Constant
        } else {
            Kind::Variable
        }
    }

    fn bind_property(&mut self, property: Property) {
        let value = self.property_value(property);
        let space = if property.holds_function() { Space::TERM } else { Space::VALUE };
        self.declare_pattern(property.pattern, value, space);
        if self.out.namespace().is_some() {
            let name = property.name().unwrap_or(property.pattern);
            self.out.field(name.text(), property.annotation);
        }
    }

    /// Reads a property's type, initializer and code. Gives the written type if that is known, else the initializer's.
    fn property_value(&mut self, property: Property) -> ExprId {
        self.attributes(property.statement);
        let declared = self.optional_annotation(property.annotation);
        let initial = self.visit_expecting(property.initializer, declared);
        let provided = reading::field(self, property.statement).unwrap_or(initial);
        let value = self.out.first(&[declared, provided]);
        self.scoped(|reader| {
            // Setters and observers get the property's values under these names.
            reader.out.bind("newValue", Space::VALUE, value);
            reader.out.bind("oldValue", Space::VALUE, value);
            reader.returning(property.computed, value);
            reader.returning(property.statement.child("willset_didset_block"), UNKNOWN);
        });
        value
    }
}
