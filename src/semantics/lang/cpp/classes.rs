//! Classes, enums, aliases and variables.

use super::Reader;
use super::names::{bare, segments};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;
use crate::semantics::lang::c::{function_layer, layers};

const CALLABLE_TYPE: Space = Space::TYPE.and(Space::CALL);

impl Reader<'_> {
    /// Gives an instance.
    pub fn class(&mut self, node: Node) -> ExprId {
        let Some(body) = node.field("body") else {
            let is_forward = node.parent().is_some_and(|parent| parent.field("declarator").is_none());
            let name = node.field("name").filter(|_| !is_forward);
            return name.map_or(UNKNOWN, |name| self.named_type(name, EdgeKind::Type));
        };
        let typedef = node.parent().filter(|parent| parent.kind() == "type_definition");
        let path = node.field("name").or(typedef.and_then(|t| t.field("declarator"))).map_or(Vec::new(), segments);
        let is_enum = node.kind() == "enum_specifier";
        let kind = if is_enum { Kind::Enum } else { Kind::Class };
        let outer = path.split_last().and_then(|(_, outer)| self.open_owner(outer, node, true));
        let declaration = match path.last() {
            Some(&name) => self.declaration(kind, node, bare(name)),
            None => Declaration::new(kind, node),
        };
        let symbol = self.out.define_symbol(declaration.name, CALLABLE_TYPE, self.out.next_symbol(), Reach::Both);
        let instance = self.out.instance(symbol);
        if is_enum && !node.has_token("class") {
            body.children()
                .for_each(|variant| self.out.define(variant.text_of("name"), Space::VALUE, symbol, Reach::Both));
        }
        let open = self.out.open(Declaration { form: Form::Plain, ..declaration });
        self.template_parameters(node, true);
        for base in children(node.child("base_class_clause")).filter(|base| base.kind() != "access_specifier") {
            let base = self.named_type(base, EdgeKind::Extends);
            self.out.base(base);
        }
        self.out.enter_members(Members::Seen);
        let around = (self.class, self.visibility);
        self.class = open.id;
        self.visibility = if node.kind() == "class_specifier" { Visibility::Private } else { Visibility::Public };
        for member in body.children() {
            match (member.kind(), member.text()) {
                ("access_specifier", access) => self.visibility = access.parse().unwrap_or(self.visibility),
                ("enumerator", _) => {
                    self.out.bind(member.text_of("name"), Space::VALUE, instance);
                    self.out.field(member.text_of("name"), None);
                    self.visit_field(member, "value");
                }
                _ => _ = self.visit(member),
            }
        }
        (self.class, self.visibility) = around;
        self.out.close(open);
        outer.into_iter().for_each(|outer| self.out.close(outer));
        instance
    }

    pub fn alias(&mut self, node: Node) {
        let annotation = node.field("type");
        let name = node.field("name").or(node.field("declarator").and_then(|declarator| layers(declarator).last()));
        let is_own =
            |name: &Node| annotation.is_none_or(|a| a.field("body").is_none() && a.text_of("name") != name.text());
        let Some(name) = name.filter(is_own) else {
            let instance = self.annotation_of(node);
            let class = self.out.type_of(instance);
            return self.out.bind(name.map_or("", Node::text), CALLABLE_TYPE, class);
        };
        self.out.define_symbol(name.text(), CALLABLE_TYPE, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(self.declaration(Kind::Type, node, name));
        self.template_parameters(node, true);
        let value = self.annotation_of(node);
        self.out.yields(value, None);
        self.out.close(open);
    }

    /// Variables, fields and prototypes.
    pub fn variables(&mut self, node: Node) {
        let (in_block, declared) = (self.out.namespace().is_none(), self.annotation_of(node));
        let is_extern = node.children().any(|part| part.text() == "extern");
        for declarator in node.fields("declarator") {
            let Some(name) = layers(declarator).last() else { continue };
            if let Some(function) = function_layer(declarator).filter(|_| !in_block) {
                self.prototype(node, function, name, declared);
            } else if !self.out.in_module() {
                let value = self.initial_value(node, declarator, declared);
                self.bind_declared(name, value);
                if !in_block {
                    self.out.field(name.text(), node.field("type").filter(|a| a.field("body").is_none()));
                }
            } else if is_extern || name.kind() != "identifier" {
                self.initial_value(node, declarator, declared);
            } else {
                let is_const = node.children().any(|part| matches!(part.text(), "const" | "constexpr"));
                let is_alone = node.fields("declarator").nth(1).is_none();
                let mut whole = self.declaration(if is_const { Kind::Constant } else { Kind::Variable }, node, name);
                if !is_alone || node.field("type").is_some_and(|annotation| annotation.field("body").is_some()) {
                    (whole.node, whole.outer) = (declarator, declarator);
                }
                self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
                let open = self.out.open(Declaration { body: declarator.field("value"), ..whole });
                let value = self.initial_value(node, declarator, declared);
                self.out.yields(value, node.field("type"));
                self.out.close(open);
            }
        }
    }

    pub fn bind_declared(&mut self, name: Node, value: ExprId) {
        if name.kind() != "structured_binding_declarator" {
            return self.out.bind(name.text(), Space::TERM, value);
        }
        for (part, member) in name.children().zip(["first", "second"].into_iter().chain(std::iter::repeat("_"))) {
            let member = self.out.member(value, member, Space::VALUE);
            self.out.bind(part.text(), Space::TERM, member);
        }
    }

    fn initial_value(&mut self, node: Node, declarator: Node, declared: ExprId) -> ExprId {
        // In a block, the grammar reads `Lock guard(mutex)` as a prototype.
        let value = declarator.field("value").or(node.field("default_value")).or(node.field("value"));
        let arguments = value.filter(|list| list.kind().ends_with("_list")).or(declarator.field("parameters"));
        let is_object = layers(declarator)
            .all(|layer| !matches!(layer.kind(), "pointer_declarator" | "array_declarator" | "reference_declarator"));
        let initial = match (arguments, node.field("type")) {
            (Some(arguments), Some(class)) if is_object => self.construct(class, Some(arguments)),
            _ => self.visit_optional(value),
        };
        self.out.first(&[declared, initial])
    }
}
