//! Declares the fields of classes, interfaces and named object types, however JavaScript and TypeScript write them.
//!
//! Invariant: a field is a symbol only if its type has a name, or is the props of a component that has one. That of
//! any other type is only bound as a member.

use std::mem;

use super::Reader;
use super::declarations::doc_above;
use super::jsdoc::is_in_javascript;
use super::literals::Wanted;
use super::shapes::{bare, declares_symbols, is_object_with_methods, unquoted};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Declaration, Node};
use crate::semantics::facts::{ExprId, Form, Reach, Space, SymbolIndex, UNKNOWN};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::Walk;

/// A value that `this.name = value` gives to a field of `class`.
pub struct Assignment {
    class: SymbolIndex,
    name: String,
    value: ExprId,
}

/// The visibility of the member or parameter `node`, whose name is `name`.
pub fn visibility(node: Node, name: Node) -> Visibility {
    match node.child("accessibility_modifier").map(Node::text) {
        Some("private") => Visibility::Private,
        Some("protected") => Visibility::Protected,
        _ if name.kind() == "private_property_identifier" => Visibility::Private,
        _ => Visibility::Public,
    }
}

/// Describes the field that `node` declares under `name`.
fn declaration<'t>(node: Node<'t>, name: Node<'t>) -> Declaration<'t> {
    Declaration {
        name: unquoted(name),
        form: if node.has_token("static") { Form::Static } else { Form::Plain },
        body: node.field("value"),
        visibility: visibility(node, name),
        doc: doc_above(node),
        ..Declaration::new(Kind::Field, node).named(name)
    }
}

impl Reader<'_> {
    /// Runs `read` in or outside a named type, which decides whether the fields of type literals are symbols.
    pub fn naming_fields<T>(&mut self, in_named_type: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.in_named_type, in_named_type);
        let result = read(self);
        self.in_named_type = outer;
        result
    }

    /// Reads a member of a class, interface or type literal that is no method.
    pub fn field(&mut self, node: Node, name: Node) {
        let annotation = node.field("type").and_then(Node::first);
        if !self.in_named_type || name.kind() == "computed_property_name" {
            // A computed name, such as `[key]`, holds references.
            self.visit(name);
            let value = self.naming_fields(false, |reader| reader.field_contents(node, name, annotation));
            let held = self.out.held(value);
            self.out.bind(unquoted(name), Space::TERM, held);
            self.out.field(unquoted(name), annotation);
            return;
        }

        let open = self.out.open_field(declaration(node, name), Space::TERM, annotation);
        let field = open.id;
        self.out.definition().required = node.kind() == "property_signature" && !node.has_token("?");
        if declares_symbols(node) {
            // Such symbols belong to the type around the field, so they are read after the field is closed.
            self.out.yields(UNKNOWN, annotation);
            self.out.close(open);
            let value = self.naming_fields(false, |reader| reader.field_contents(node, name, annotation));
            self.out.symbol(field).value = value;
        } else {
            let value = self.field_contents(node, name, annotation);
            self.out.yields(value, annotation);
            self.out.close(open);
        }
    }

    /// Reads a field's decorators, type and initial value, and returns what it holds.
    fn field_contents(&mut self, node: Node, name: Node, annotation: Option<Node>) -> ExprId {
        let declared = self.declared_type(node, annotation);
        let initial = self.naming_fields(false, |reader| {
            reader.decorators(node);
            match node.field("value") {
                Some(value) if is_object_with_methods(bare(value)) => reader.nested_object(name, value, declared),
                value => reader.visit_optional_wanted(value, Wanted::passed(declared)),
            }
        });
        if let Some(held) = reading::field(self, node) {
            return held;
        }
        if annotation.is_some() { declared } else { self.out.first(&[declared, initial]) }
    }

    /// Declares the field that a parameter also is, as in `constructor(private store: Store)`.
    pub fn parameter_field(&mut self, class: SymbolIndex, param: Node, value: ExprId, is_required: bool) {
        let Some(name) = param.field("pattern") else { return };
        if !self.out.symbol(class).has_row() {
            self.out.add_member(class, name.text(), Space::TERM, value, Reach::Both);
            return;
        }
        let annotation = param.field("type").and_then(Node::first);
        let field = self.out.add_field(class, declaration(param, name), Space::TERM, annotation, value);
        if is_required {
            self.out.require_field(field);
        }
    }

    /// Notes the names in the body of the open class, so that an assignment above one does not declare it again.
    pub fn note_declared_members(&mut self, body: Node) {
        if !is_in_javascript(body) {
            return;
        }
        for name in body.children().filter_map(|member| member.field("name").or(member.field("property"))) {
            let name = self.out.name(unquoted(name));
            self.declared_members.insert((self.out.current(), name));
        }
    }

    /// Notes that `assignment`, which is `this.name = …` in `class`, assigns `value`. In JavaScript, the first such
    /// assignment declares the field. TypeScript wants a declaration, so there the field is declared or inherited.
    pub fn assign_to_this(&mut self, class: SymbolIndex, assignment: Node, value: ExprId) {
        let Some(target) = assignment.field("left") else { return };
        let Some(name) = target.field("property") else { return };
        // `this.save = this.save.bind(this)` leaves the name with its method.
        let callee = assignment.field("right").map_or("", |right| right.text_of("function"));
        if callee.strip_suffix(".bind") == Some(target.text()) {
            return;
        }
        if !self.out.symbol(class).has_row() {
            let held = self.out.held(value);
            self.out.add_member(class, name.text(), Space::TERM, held, Reach::Both);
            return;
        }

        let may_be_first = matches!(assignment.text_of("operator"), "" | "??=" | "||=");
        let interned = self.out.name(name.text());
        if may_be_first && is_in_javascript(assignment) && self.declared_members.insert((class, interned)) {
            let doc = doc_above(assignment.parent().unwrap_or(assignment));
            self.out.add_field(class, Declaration { doc, ..declaration(target, name) }, Space::TERM, None, value);
        } else if value != UNKNOWN {
            self.assignments.push(Assignment { class, name: name.text().to_owned(), value });
        }
    }

    /// Gives the fields the values that were assigned to them. It runs once all fields are declared.
    pub fn assign_fields(&mut self) {
        for Assignment { class, name, value } in mem::take(&mut self.assignments) {
            if let Some(field) = self.out.field_of(class, &name) {
                self.out.assign_field(field, value);
            }
        }
    }
}
