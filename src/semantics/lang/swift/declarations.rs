//! Reads Swift's types, extensions, aliases and enum cases, and hands their members to the modules
//! that read them.
//!
//! Invariant: an extension binds no name. It is a block that stands for the extended type, and the
//! linker adds its members to that type.

use super::types::{is_type, written_type};
use super::{Enclosing, Reader, payload_name};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Form, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// The word that starts a type: `class`, `struct`, `actor`, `enum`, `protocol` or `extension`.
fn keyword<'t>(node: Node<'t>) -> &'t str {
    node.text_of("declaration_kind")
}

impl Reader<'_> {
    /// Reads `node` if it is a declaration, and returns whether it is.
    pub fn declare(&mut self, node: Node) -> bool {
        match node.kind() {
            "import_declaration" => self.import(node),
            "class_declaration" | "protocol_declaration" => self.type_or_extension(node),
            "function_declaration"
            | "protocol_function_declaration"
            | "init_declaration"
            | "deinit_declaration"
            | "subscript_declaration" => self.function(node),
            "property_declaration" | "protocol_property_declaration" => self.properties(node),
            "associatedtype_declaration" => {
                let bound = self.annotation_of(node);
                self.out.type_param(node.text_of("name"), bound, None);
            }
            "typealias_declaration" => self.alias(node),
            "enum_entry" => {
                for name in node.fields("name") {
                    self.enum_case(node, name);
                }
            }
            _ => return false,
        }
        true
    }

    /// Reads `import Shop`, or `import struct Shop.Cart`, of which only the module counts.
    fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let Some(name) = node.child("identifier").and_then(Node::first) else { return };
        let module = self.out.import(name.text());
        self.out.refer(EdgeKind::Import, module, name);
    }

    fn type_or_extension(&mut self, node: Node) {
        let (kind, form) = match keyword(node) {
            "protocol" => (Kind::Interface, Form::Plain),
            "enum" => (Kind::Enum, Form::Plain),
            "extension" => (Kind::Class, Form::Extension),
            _ => (Kind::Class, Form::Plain),
        };
        let declaration = Declaration { form, ..self.declaration(kind, node) };
        let passes_on_visibility = form == Form::Extension || kind == Kind::Interface;
        let default_visibility = if passes_on_visibility { declaration.visibility } else { Visibility::Internal };

        // The extended type is read out here, since inside the extension a name is first looked for in that type.
        let extended = match node.field("name") {
            Some(name) if form == Form::Extension => Some(self.annotation(name)),
            _ => None,
        };
        if extended.is_none() {
            self.define(declaration.name, Space::ANY, declaration.visibility);
        }
        let open = self.out.open(declaration);
        self.type_parameters(node);
        self.attributes(node);
        self.out.yields(extended.unwrap_or(UNKNOWN), None);
        self.bases(node);

        let instance = extended.unwrap_or_else(|| self.out.instance_of(open.id));
        let this = self.out.type_variable(special::SELF, instance);
        let has_initializer = children(node.field("body")).any(|member| member.kind() == "init_declaration");
        let is_memberwise = keyword(node) == "struct" && !has_initializer;
        self.type_body(node, Enclosing { class: open.id, this, default_visibility, is_memberwise });
        self.out.close(open);
    }

    /// A protocol extends all its bases. A class may extend its first, and any other is a protocol to implement.
    fn bases(&mut self, node: Node) {
        let names = node.children().filter_map(|part| part.field("inherits_from"));
        for (position, name) in names.enumerate() {
            let edge = match keyword(node) {
                "protocol" => EdgeKind::Extends,
                "class" if position == 0 => EdgeKind::Extends,
                _ => EdgeKind::Implements,
            };
            let base = self.named_type(name, edge);
            self.out.base(base);
        }
    }

    fn type_body(&mut self, node: Node, enclosing: Enclosing) {
        let outer = std::mem::replace(&mut self.enclosing, enclosing);
        self.out.enter_members(Members::Seen);
        self.visit_field(node, "body");
        // The compiler declares `allCases`, unless the body just read has.
        let is_iterable = node.children().any(|part| part.text_of("inherits_from") == "CaseIterable");
        if is_iterable && self.out.bound_here("allCases").is_none() {
            let cases = self.out.library("Array", vec![self.enclosing.this]);
            self.out.bind("allCases", Space::VALUE, cases);
        }
        self.enclosing = outer;
    }

    fn alias(&mut self, node: Node) {
        let declaration = Declaration { body: written_type(node), ..self.declaration(Kind::Type, node) };
        self.define(declaration.name, Space::ANY, declaration.visibility);
        let open = self.out.open(declaration);
        self.type_parameters(node);
        let value = self.annotation_of(node);
        self.out.yields(value, None);
        self.out.close(open);
    }

    /// Reads one of the cases that `entry` declares, as `case low, failure(Error)` does two.
    fn enum_case(&mut self, entry: Node, name: Node) {
        let parts = || name.following().take_while(|part| part.field_name() != "name");
        let payload = parts().find(|part| part.kind() == "enum_type_parameters");
        let raw_value = parts().find(|part| part.field_name() == "raw_value");
        let is_alone = entry.fields("name").nth(1).is_none();
        let declaration = Declaration {
            body: if is_alone { raw_value } else { None },
            shared: if is_alone { None } else { payload },
            visibility: self.out.symbol(self.enclosing.class).visibility,
            ..self.declaration(Kind::Variant, if is_alone { entry } else { name }).named(name)
        };

        let open = self.out.open_field(declaration, Space::TERM, None);
        let mut associated = Vec::new();
        for part in children(payload) {
            if is_type(&part) {
                associated.push(self.annotation(part));
            } else if part.kind() != "simple_identifier" {
                // This is a default value. An identifier is a label.
                self.visit_expecting(Some(part), associated.last().copied().unwrap_or(UNKNOWN));
            }
        }
        if !is_alone && let Some(raw_value) = raw_value {
            self.out.add_to_body(raw_value);
        }
        self.out.yields(self.enclosing.this, None);
        self.out.close(open);
        for (position, value) in associated.into_iter().enumerate() {
            self.out.bind(&payload_name(name.text(), position), Space::VALUE, value);
        }
    }
}
