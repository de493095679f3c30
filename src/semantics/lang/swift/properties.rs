//! Reads Swift's `let` and `var` declarations, whether they are globals, properties or locals.
//!
//! Invariant: one is a symbol only if it has its statement to itself, is outside any function, and
//! is top-level, static or computed. Any other is only bound, and a card lists it unless it is a local.

use super::types::written_type;
use super::{Reader, is_static};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Node};
use crate::semantics::facts::{ExprId, Form, Space};
use crate::semantics::lang::Walk;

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
            match property.name() {
                Some(name) if is_alone && self.deserves_symbol(property) => self.property_symbol(property, name),
                _ => self.bind_property(property),
            }
        }
    }

    fn deserves_symbol(&self, property: Property) -> bool {
        if self.out.in_module() {
            return true;
        }
        let is_member = self.out.namespace().is_some();
        is_member && (is_static(property.statement) || property.computed.is_some())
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
            if self.out.in_module() { Kind::Function } else { Kind::Method }
        } else if property.is_let() {
            Kind::Constant
        } else {
            Kind::Variable
        }
    }

    fn bind_property(&mut self, property: Property) {
        let value = self.property_value(property);
        let space = if property.holds_function() { Space::TERM } else { Space::VALUE };
        self.bind_pattern(property.pattern, value, space);
        if self.out.namespace().is_some() {
            let name = property.name().unwrap_or(property.pattern);
            self.out.field(name.text(), property.annotation);
        }
    }

    /// Reads a property's type, initializer and code. Gives the written type if that is known, else the initializer's.
    fn property_value(&mut self, property: Property) -> ExprId {
        let declared = self.optional_annotation(property.annotation);
        let initial = self.visit_expecting(property.initializer, declared);
        let value = self.out.first(&[declared, initial]);
        self.scoped(|reader| {
            // Setters and observers get the property's values under these names.
            reader.out.bind("newValue", Space::VALUE, value);
            reader.out.bind("oldValue", Space::VALUE, value);
            reader.visit_optional(property.computed.or(property.statement.child("willset_didset_block")));
        });
        value
    }
}
