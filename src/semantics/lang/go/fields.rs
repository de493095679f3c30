//! Reads the fields of Go's structs, and the types that a struct or an interface embeds.
//!
//! Invariant: a field is a symbol if its struct is a named type or a part of one. The fields of any other struct, such
//! as the table of a test, are only members.

use super::declarations::DOC_MARKERS;
use super::{Reader, type_name};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Doc, Node, Role, fragment};
use crate::semantics::facts::{ExprId, Reach, Space};

impl Reader<'_> {
    /// Reads `X, Y int`.
    pub fn named_fields(&mut self, member: Node) {
        let Some(annotation) = member.field("type") else { return };
        let are_symbols = self.fields_are_symbols();
        // The methods of an interface that is written in place are named after the struct, and not after the field.
        let has_methods = annotation.descendants().any(|part| part.kind() == "method_elem");
        let mut value = if has_methods || !are_symbols { Some(self.annotation(annotation)) } else { None };
        let is_shared = member.fields("name").nth(1).is_some();
        for name in member.fields("name") {
            if !are_symbols || name.text() == "_" {
                let value = *value.get_or_insert_with(|| self.annotation(annotation));
                self.out.bind(name.text(), Space::TERM, value);
                continue;
            }
            let mut declaration = field_declaration(member, name);
            if is_shared {
                // The other names are no part of this field.
                declaration = Declaration { node: name, shared: Some(annotation), body: None, ..declaration };
            }
            let open = self.out.open_field(declaration, Space::TERM, Some(annotation));
            if is_shared {
                self.out.definition().signature = format!("{} {}", name.text(), fragment(annotation));
                if let Some(tag) = member.field("tag") {
                    self.out.add_to_body(tag);
                }
            }
            let value = *value.get_or_insert_with(|| self.annotation(annotation));
            self.out.yields(value, Some(annotation));
            self.out.close(open);
        }
    }

    /// Reads a type without a field name, such as `sync.Mutex`. It is a base, and in a struct also a field called
    /// `Mutex`.
    pub fn embedded_type(&mut self, member: Node) {
        let Some(embedded) = member.field("type").or(member.first()) else { return };
        let value = self.named_type(embedded, EdgeKind::Extends);
        self.out.base(value);
        self.out.field(&fragment(embedded), None);
        if member.kind() != "field_declaration" {
            // These are the further terms of a constraint such as `Circle | Square`.
            for term in member.children().skip(1) {
                self.annotation(term);
            }
        } else if let Some(name) = type_name(embedded) {
            self.embedded_field(member, name, value);
        }
    }

    fn embedded_field(&mut self, member: Node, name: Node, value: ExprId) {
        if !self.fields_are_symbols() {
            self.out.bind(name.text(), Space::VALUE, value);
            return;
        }
        self.out.define_symbol(name.text(), Space::VALUE, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(field_declaration(member, name));
        self.out.yields(value, member.field("type"));
        self.out.close(open);
    }

    fn fields_are_symbols(&mut self) -> bool {
        let current = self.out.current();
        let owner = self.out.symbol(current);
        if owner.has_row() {
            return true;
        }
        let around = owner.parent;
        matches!(self.out.symbol(around).kind, Kind::Field | Kind::Type)
    }
}

/// The tag counts as a field's body, because no use of the field depends on it.
fn field_declaration<'t>(member: Node<'t>, name: Node<'t>) -> Declaration<'t> {
    let is_exported = name.text().starts_with(char::is_uppercase);
    Declaration {
        visibility: if is_exported { Visibility::Public } else { Visibility::Internal },
        doc: field_doc(member),
        body: member.field("tag"),
        ..Declaration::new(Kind::Field, member).named(name)
    }
}

/// The comment above a field, or else the one at the end of its line.
fn field_doc(member: Node) -> Doc {
    let above = Doc::above(member, &DOC_MARKERS);
    match member.following().next() {
        Some(next) if !above.formal && next.role() == Role::Comment && next.line() == member.line() => {
            Doc::from_comments(&[next], &DOC_MARKERS)
        }
        _ => above,
    }
}
