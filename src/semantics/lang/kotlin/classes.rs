//! Imports, classes and objects.

use super::{Reader, declaration, written_type};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Expr, ExprId, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::{Walk, last_segment, without_spaces};

fn body(node: Node) -> Option<Node> {
    node.child("class_body").or(node.child("enum_class_body"))
}

impl Reader<'_> {
    /// Returns whether `node` is a declaration.
    pub fn declare(&mut self, node: Node) -> bool {
        match (node.kind(), node.child("type_identifier")) {
            ("package_header", _) => {
                self.out.set_package(&without_spaces(node.first().map_or("", Node::text)));
                self.out.import_statement(node);
            }
            ("import_header", _) => self.import(node),
            ("class_declaration" | "object_declaration", Some(name)) => self.class(node, name),
            // A companion's members belong to its class.
            ("companion_object", name) => {
                let class = self.out.add(Expr::Symbol(self.class));
                self.out.bind(name.map_or("Companion", Node::text), Space::ANY, class);
                self.visit_optional(body(node));
            }
            ("enum_entry", _) => {
                let (name, value) = (node.child("simple_identifier").map_or("", Node::text), self.this);
                self.out.bind(name, Space::VALUE, value);
                self.out.field(name, None);
                self.visit_optional(node.child("value_arguments"));
                body(node).map(|_| self.anonymous(node, name, value));
            }
            ("type_alias", Some(name)) => {
                self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
                let open = self.out.open(declaration(Kind::Type, node, name, written_type(node)));
                self.type_parameters(node);
                let value = self.annotation_of(node);
                self.out.yields(value, None);
                self.out.close(open);
            }
            ("function_declaration" | "secondary_constructor", _) => self.function(node),
            ("property_declaration", _) => self.property(node),
            // Each is read with the property before it.
            ("getter" | "setter", _) => {}
            _ => return false,
        }
        true
    }

    fn import(&mut self, node: Node) {
        self.out.import_statement(node);
        let path = without_spaces(node.first().map_or("", Node::text));
        let imported = self.out.absolute(&path, Space::ANY);
        if node.child("wildcard_import").is_some() {
            return self.out.wildcard(imported, Reach::Inside);
        }
        self.out.refer(EdgeKind::Import, imported, node);
        let name = node.child("import_alias").and_then(Node::first).map_or(last_segment(&path), Node::text);
        self.out.define(name, Space::ANY, imported, Reach::Inside);
    }

    fn class(&mut self, node: Node, name: Node) {
        let kind = match () {
            _ if node.has_token("interface") => Kind::Interface,
            _ if node.has_token("enum") => Kind::Enum,
            _ => Kind::Class,
        };
        self.out.define_symbol(name.text(), Space::ANY, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(kind, node, name, body(node)));
        self.visit_optional(node.child("modifiers"));
        self.type_parameters(node);
        self.members(node);
        self.out.close(open);
    }

    /// An object expression, or the enum entry `name` with a body.
    pub fn anonymous(&mut self, node: Node, name: &str, base: ExprId) -> ExprId {
        let open = self.out.open(Declaration { name, form: Form::Anonymous, ..Declaration::new(Kind::Class, node) });
        self.out.base(base);
        let instance = self.members(node);
        self.out.close(open);
        instance
    }

    /// Reads the bases and members of the open class, and gives an instance of it.
    fn members(&mut self, node: Node) -> ExprId {
        let (class, around) = (self.out.current(), (self.class, self.this));
        let this = self.out.instance_of(class);
        let specifiers =
            || node.children().filter(|part| part.kind() == "delegation_specifier").filter_map(Node::first);
        for specifier in specifiers() {
            let is_class = specifier.kind() == "constructor_invocation" || node.has_token("interface");
            let base =
                match written_type(specifier).filter(|_| !specifier.kind().ends_with("_type")).unwrap_or(specifier) {
                    name if name.kind() == "user_type" => {
                        self.named_type(name, if is_class { EdgeKind::Extends } else { EdgeKind::Implements })
                    }
                    other => self.annotation(other),
                };
            self.out.base(base);
        }
        self.out.enter_members(Members::Seen);
        (self.class, self.this) = (class, this);
        if let Some(constructor) = node.child("primary_constructor") {
            self.primary_constructor(constructor, node.child("type_identifier").map_or("", Node::text));
        }
        for specifier in specifiers() {
            match (specifier.kind(), specifier.first()) {
                ("constructor_invocation", Some(name)) => {
                    let base = self.class_named(name).1;
                    self.call(base, specifier, name);
                }
                ("explicit_delegation", _) => _ = self.visit_optional(specifier.children().last()),
                _ => {}
            }
        }
        let only = children(body(node))
            .find(|member| member.kind() == "function_declaration")
            .filter(|_| node.has_token("fun"));
        if let Some(name) = only.and_then(|method| method.child("simple_identifier")) {
            let method = self.out.member(this, name.text(), Space::CALL);
            self.out.bind(special::CALL, Space::CALL, method);
        }
        self.visit_optional(body(node));
        (self.class, self.this) = around;
        if self.out.symbol(class).form == Form::Anonymous { this } else { UNKNOWN }
    }
}
