//! Namespaces, `using` lines and types.

use super::types::with_arity;
use super::{Reader, declaration, has_modifier};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Form, Reach, Space, special};
use crate::semantics::lang::{Walk, starts_upper, without_spaces};

impl Reader<'_> {
    /// Returns whether `node` is a declaration.
    pub fn declare(&mut self, node: Node) -> bool {
        match node.kind() {
            "using_directive" => self.using(node),
            "namespace_declaration" | "file_scoped_namespace_declaration" => {
                let open = self.out.open_namespace(&without_spaces(node.text_of("name")), node);
                node.children().filter(|part| part.field_name() != "name").for_each(|part| _ = self.visit(part));
                self.out.close(open);
            }
            "class_declaration" | "struct_declaration" | "record_declaration" => self.class(Kind::Class, node),
            "interface_declaration" => self.class(Kind::Interface, node),
            "enum_declaration" => self.class(Kind::Enum, node),
            "enum_member_declaration" => {
                let value = self.out.instance_of(self.class);
                self.out.bind(node.text_of("name"), Space::VALUE, value);
                self.out.field(node.text_of("name"), None);
            }
            "delegate_declaration" => {
                let name = with_arity(node.text_of("name"), node.field("type_parameters"));
                self.out.define_symbol(&name, Space::TYPE, self.out.next_symbol(), Reach::Both);
                let open = self.out.open(declaration(Kind::Type, node));
                self.type_parameters(node);
                let (params, returns) =
                    (self.parameters(node.field("parameters"), true), self.annotation_of(node, "type"));
                let signature = self.out.function(params, returns);
                self.out.yields(signature, node.field("type"));
                self.out.close(open);
            }
            "method_declaration"
            | "operator_declaration"
            | "conversion_operator_declaration"
            | "destructor_declaration" => {
                self.method(Kind::Method, node);
            }
            "constructor_declaration" => self.method(Kind::Constructor, node),
            "local_function_statement" => self.method(Kind::Function, node),
            "property_declaration" | "indexer_declaration" | "event_declaration" => self.property(node),
            "variable_declaration" => self.variables(node),
            _ => return false,
        }
        true
    }

    fn using(&mut self, node: Node) {
        self.out.import_statement(node);
        let Some(target) = node.children().last() else { return };
        let reach = if node.has_token("global") { Reach::Both } else { Reach::Inside };
        let value = self.path(target, Space::TYPE).1;
        match node.field("name") {
            Some(alias) => self.out.define(alias.text(), Space::TYPE, value, Reach::Inside),
            None => self.out.wildcard(value, reach),
        }
    }

    fn class(&mut self, kind: Kind, node: Node) {
        let name = with_arity(node.text_of("name"), node.child("type_parameter_list"));
        self.out.define_symbol(&name, Space::TYPE, self.out.next_symbol(), Reach::Both);
        let form = if has_modifier(node, "partial") { Form::Partial } else { Form::Plain };
        let open = self.out.open(Declaration { form, ..declaration(kind, node) });
        self.attributes(node);
        self.type_parameters(node);
        for base in
            children(node.child("base_list")).filter(|base| base.kind() != "argument_list" && kind != Kind::Enum)
        {
            // Only the convention for names tells an interface from a base class here.
            let is_interface = kind != Kind::Interface && base.text().strip_prefix('I').is_some_and(starts_upper);
            let edge = if is_interface { EdgeKind::Implements } else { EdgeKind::Extends };
            let base = self.named_type(base.field("type").unwrap_or(base), edge);
            self.out.base(base);
        }
        self.out.enter_members(Members::Seen);
        let outer = std::mem::replace(&mut self.class, open.id);
        self.parameters(node.child("parameter_list"), true);
        let passed =
            node.child("base_list").and_then(|list| list.descendants().find(|part| part.kind() == "argument_list"));
        if let Some(arguments) = passed {
            let base = self.this("base");
            let constructor = self.out.member(base, special::CONSTRUCTOR, Space::CALL);
            self.call(constructor, Some(arguments), arguments);
        }
        self.visit_field(node, "body");
        self.class = outer;
        self.out.close(open);
    }

    pub fn attributes(&mut self, node: Node) {
        for attribute in node.children().filter(|part| part.kind() == "attribute_list").flat_map(Node::children) {
            let class = self.out.lookup(&format!("{}Attribute", attribute.text_of("name")), Space::TYPE);
            self.out.refer(EdgeKind::Type, class, attribute);
            self.visit_optional(attribute.child("attribute_argument_list"));
        }
    }
}
