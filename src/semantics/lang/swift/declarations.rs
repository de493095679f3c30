//! Types, extensions and properties.

use super::types::{is_type, written_type};
use super::{Reader, has_modifier};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{ExprId, Form, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Returns whether `node` is a declaration.
    pub fn declare(&mut self, node: Node) -> bool {
        match node.kind() {
            "import_declaration" => self.out.import_statement(node),
            "class_declaration" | "protocol_declaration" => self.class(node),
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
            "typealias_declaration" => {
                let declaration = self.declaration(Kind::Type, node);
                self.define(declaration.name, Space::ANY, declaration.visibility);
                let open = self.out.open(Declaration { body: written_type(node), ..declaration });
                self.type_parameters(node);
                let value = self.annotation_of(node);
                self.out.yields(value, None);
                self.out.close(open);
            }
            "enum_entry" => {
                for name in node.fields("name") {
                    let payload = name.following().next().filter(|next| next.kind() == "enum_type_parameters");
                    let types: Vec<ExprId> =
                        children(payload).filter(is_type).map(|part| self.annotation(part)).collect();
                    for (position, &value) in types.iter().enumerate() {
                        self.out.bind(&format!("{}.{position}", name.text()), Space::VALUE, value);
                    }
                    let value = if types.is_empty() { self.this } else { self.out.function(types, self.this) };
                    self.out.bind(name.text(), Space::TERM, value);
                    self.out.field(name.text(), None);
                }
            }
            _ => return false,
        }
        true
    }

    fn class(&mut self, node: Node) {
        let (kind, form) = match node.text_of("declaration_kind") {
            "protocol" => (Kind::Interface, Form::Plain),
            "enum" => (Kind::Enum, Form::Plain),
            "extension" => (Kind::Class, Form::Extension),
            _ => (Kind::Class, Form::Plain),
        };
        let (declaration, around) = (self.declaration(kind, node), (self.class, self.this, self.visibility));
        let (visibility, sets_visibility) =
            (declaration.visibility, form == Form::Extension || kind == Kind::Interface);
        // Evaluated out here, since inside the extension a name is first looked for in this type.
        let extended = node.field("name").filter(|_| form == Form::Extension).map(|name| self.annotation(name));
        if extended.is_none() {
            self.define(declaration.name, Space::ANY, visibility);
        }
        let open = self.out.open(Declaration { form, ..declaration });
        self.type_parameters(node);
        self.out.yields(extended.unwrap_or(UNKNOWN), None);
        let bases = node.children().filter_map(|part| part.field("inherits_from"));
        for (position, base) in bases.enumerate() {
            let may_be_class = position == 0 && node.text_of("declaration_kind") == "class" || kind == Kind::Interface;
            let base = self.named_type(base, if may_be_class { EdgeKind::Extends } else { EdgeKind::Implements });
            self.out.base(base);
        }
        let bound = extended.unwrap_or_else(|| self.out.instance_of(open.id));
        self.class = open.id;
        self.this = self.out.type_variable(crate::semantics::facts::special::SELF, bound);
        self.visibility = if sets_visibility { visibility } else { Visibility::Internal };
        self.out.enter_members(Members::Seen);
        self.visit_field(node, "body");
        (self.class, self.this, self.visibility) = around;
        self.out.close(open);
    }

    fn properties(&mut self, node: Node) {
        let is_alone = node.fields("name").nth(1).is_none();
        for pattern in node.fields("name") {
            let parts = || pattern.following().take_while(|part| part.field_name() != "name");
            let annotation = parts().find(|part| part.kind() == "type_annotation").and_then(written_type);
            let (initial, code) = (parts().find(|part| part.field_name() == "value"), node.field("computed_value"));
            let name = pattern.field("bound_identifier");
            let is_static = has_modifier(node, "static") || has_modifier(node, "class");
            let is_symbol =
                is_alone && self.out.namespace().is_some() && (self.out.in_module() || is_static || code.is_some());
            let open = name.filter(|_| is_symbol).map(|name| {
                let (kind, form) = match node.child("value_binding_pattern").map(Node::text) {
                    _ if code.is_some() => {
                        (if self.out.in_module() { Kind::Function } else { Kind::Method }, Form::Property)
                    }
                    Some("let") => (Kind::Constant, Form::Plain),
                    _ => (Kind::Variable, Form::Plain),
                };
                let declaration =
                    Declaration { form, body: code.or(initial), ..self.declaration(kind, node).named(name) };
                self.define(name.text(), Space::VALUE, declaration.visibility);
                self.out.open(declaration)
            });
            let declared = annotation.map_or(UNKNOWN, |annotation| self.annotation(annotation));
            let options = [declared, self.expected(initial, declared)];
            let value = self.out.first(&options);
            self.scoped(|this| {
                ["newValue", "oldValue"].into_iter().for_each(|name| this.out.bind(name, Space::VALUE, value));
                this.visit_optional(code.or(node.child("willset_didset_block")));
            });
            if let Some(open) = open {
                self.out.yields(value, annotation);
                self.out.close(open);
                continue;
            }
            let is_function = annotation
                .or(initial)
                .is_some_and(|part| part.kind() == "lambda_literal" || part.text().contains("->"));
            self.bind_pattern(pattern, value, if is_function { Space::TERM } else { Space::VALUE });
            if self.out.namespace().is_some() {
                self.out.field(name.unwrap_or(pattern).text(), annotation);
            }
        }
    }

    pub fn bind_pattern(&mut self, pattern: Node, value: ExprId, space: Space) {
        let value = written_type(pattern).map_or(value, |class| self.annotation(class));
        let is_case = pattern.has_token(".");
        let case = pattern.child("simple_identifier").filter(|_| is_case).map(Node::text);
        let is_tuple = pattern.has_token("(");
        for (position, part) in pattern.children().filter(|part| part.kind() == "pattern").enumerate() {
            let item = match case {
                Some(case) => self.out.member(value, &format!("{case}.{position}"), Space::VALUE),
                None if is_tuple => self.out.item(value, position),
                None => value,
            };
            self.bind_pattern(part, item, space);
        }
        if let Some(name) = pattern.child("simple_identifier").filter(|_| !is_case && !is_tuple) {
            self.out.bind(name.text(), space, value);
        }
    }
}
