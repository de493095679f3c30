//! Reads C#'s fields, enum members, record parameters and local variables.
//!
//! Invariant: a field that is `const`, or `static` and `readonly`, is a constant. Any other is a field.

use super::members::parameters_in;
use super::{Reader, attributes_of, declaration, has_modifier, initializer, space_of};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

fn declarators(list: Node) -> impl Iterator<Item = Node> {
    list.children().filter(|part| part.kind() == "variable_declarator")
}

/// The statement around a list of variables, which holds its modifiers.
fn statement_of(list: Node) -> Node {
    list.parent().unwrap_or(list)
}

/// The name and the type of each field and property in the body of a type.
pub fn typed_members<'t>(class: Node<'t>) -> impl Iterator<Item = (&'t str, &'t str)> {
    children(class.field("body")).filter_map(|member| match member.kind() {
        "property_declaration" => Some((member.text_of("name"), member.text_of("type"))),
        "field_declaration" => {
            let list = member.child("variable_declaration")?;
            Some((declarators(list).next()?.text_of("name"), list.text_of("type")))
        }
        _ => None,
    })
}

impl Reader<'_> {
    /// Reads a list of variables such as `int low = 0, high`.
    pub fn variables(&mut self, list: Node) {
        let is_field = statement_of(list).kind().ends_with("field_declaration");
        for declarator in declarators(list) {
            let Some(name) = declarator.field("name") else { continue };
            if is_field {
                self.field(list, declarator, name);
            } else {
                let value = self.variable_value(list, declarator);
                self.out.bind(name.text(), Space::TERM, value);
            }
        }
    }

    fn field(&mut self, list: Node, declarator: Node, name: Node) {
        let statement = statement_of(list);
        let annotation = list.field("type");
        let is_static = has_modifier(statement, "static");
        let is_constant = has_modifier(statement, "const") || (is_static && has_modifier(statement, "readonly"));
        let kind = if is_constant { Kind::Constant } else { Kind::Field };
        let form = if is_static { Form::Static } else { Form::Plain };
        let mut field = Declaration { form, body: initializer(declarator), ..declaration(kind, statement).named(name) };
        let shares_statement = declarators(list).nth(1).is_some();
        if shares_statement {
            field = Declaration { node: declarator, outer: declarator, shared: annotation, ..field };
        }

        // The MVVM Toolkit generates a property `Total` for such a field `_total`.
        if attributes_of(statement).any(|attribute| attribute.text_of("name") == "ObservableProperty")
            && let Some((initial, rest)) =
                name.text().trim_start_matches("m_").trim_start_matches('_').split_at_checked(1)
        {
            let generated = initial.to_uppercase() + rest;
            self.out.define_symbol(&generated, space_of(annotation), self.out.next_symbol(), Reach::Both);
        }
        let open = if is_constant {
            self.out.define_symbol(name.text(), space_of(annotation), self.out.next_symbol(), Reach::Both);
            self.out.open(field)
        } else {
            self.out.open_field(field, space_of(annotation), annotation)
        };
        self.attributes(statement);
        let value = self.variable_value(list, declarator);
        self.out.yields(value, annotation);
        self.out.definition().required = has_modifier(statement, "required");
        self.out.close(open);
    }

    pub fn enum_members(&mut self, list: Node) {
        // A member without a value counts on from the last one that has one.
        let mut last_value = None;
        let mut steps = 0;
        for node in list.children().filter(|part| part.kind() == "enum_member_declaration") {
            let written = node.field("value");
            let variant =
                Declaration { visibility: Visibility::Public, body: written, ..declaration(Kind::Variant, node) };
            let open = self.out.open_field(variant, Space::VALUE, None);
            self.attributes(node);
            self.visit_optional(written);
            let value = self.out.instance_of(self.class);
            self.out.yields(value, None);
            if written.is_some() {
                last_value = written;
                steps = 0;
            } else {
                self.out.counts_from(last_value, steps);
                steps += 1;
            }
            self.out.close(open);
        }
    }

    /// Declares a property for each parameter of a record, unless its body declares one of that name.
    pub fn record_properties(&mut self, record: Node) {
        for (position, param) in parameters_in(record.child("parameter_list")).enumerate() {
            let Some(name) = param.field("name") else { continue };
            if typed_members(record).any(|(member, _)| member == name.text()) {
                continue;
            }
            let annotation = param.field("type");
            // The parts of a `params` parameter have no node of their own.
            let is_variadic = param.kind() != "parameter";
            let node = if is_variadic { name } else { param };
            let property = Declaration { visibility: Visibility::Public, ..declaration(Kind::Field, node).named(name) };
            let open = self.out.open_field(property, space_of(annotation).and(Space::LABEL), annotation);
            self.attributes(param);
            let value = self.optional_annotation(annotation);
            self.out.yields(value, annotation);
            self.out.definition().required = !is_variadic && initializer(param).is_none();
            self.out.close(open);
            // This is what deconstructing the record gives.
            self.out.add_member(self.class, &position.to_string(), Space::VALUE, value, Reach::Both);
        }
    }

    /// Reads a variable's type and initializer. Gives the written type, or for `var` the initializer's.
    fn variable_value(&mut self, list: Node, declarator: Node) -> ExprId {
        let annotation = list.field("type");
        if annotation.is_some_and(|annotation| annotation.kind() == "implicit_type") {
            return self.visit_optional(initializer(declarator));
        }
        let declared = self.optional_annotation(annotation);
        self.typed_value(initializer(declarator), annotation, declared);
        declared
    }

    /// Reads a value whose type is written beside it as `annotation`, and has been read as `declared`.
    pub fn typed_value(&mut self, value: Option<Node>, annotation: Option<Node>, declared: ExprId) -> ExprId {
        let Some(value) = value else { return UNKNOWN };
        // A call that names its class can be held against a changed constructor by a delta.
        if value.kind() == "implicit_object_creation_expression"
            && let Some(class) = annotation.filter(|written| written.kind() == "identifier")
        {
            return self.construct(class, value);
        }
        self.visit_as(value, declared)
    }
}
