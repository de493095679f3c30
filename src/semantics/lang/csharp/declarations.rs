//! Reads C#'s namespaces, `using` lines and types, and hands their members to the modules that read them.
//!
//! Invariant: each part of a `partial` type is a symbol of its own. Only the linker, which sees
//! every file, joins them.

use super::types::with_arity;
use super::{Reader, attributes_of, declaration, has_modifier};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Form, Reach, Space};
use crate::semantics::lang::{Walk, starts_upper, without_spaces};

/// Only the convention for names, as in `IDisposable`, tells an interface from a base class within one file.
fn is_named_like_interface(base: Node) -> bool {
    base.text().strip_prefix('I').is_some_and(starts_upper)
}

impl Reader<'_> {
    /// Reads `node` if it is a declaration, and returns whether it is.
    pub fn declare(&mut self, node: Node) -> bool {
        match node.kind() {
            "using_directive" => self.using(node),
            "namespace_declaration" | "file_scoped_namespace_declaration" => self.namespace(node),
            "class_declaration" | "struct_declaration" | "record_declaration" => self.class(Kind::Class, node),
            "interface_declaration" => self.class(Kind::Interface, node),
            "enum_declaration" => self.class(Kind::Enum, node),
            "enum_member_declaration" => self.enum_member(node),
            "delegate_declaration" => self.delegate(node),
            "method_declaration"
            | "operator_declaration"
            | "conversion_operator_declaration"
            | "destructor_declaration" => self.method(Kind::Method, node),
            "constructor_declaration" => self.method(Kind::Constructor, node),
            "local_function_statement" => self.method(Kind::Function, node),
            "property_declaration" | "event_declaration" => self.property(node),
            "indexer_declaration" => self.indexer(node),
            "variable_declaration" => self.variables(node),
            _ => return false,
        }
        true
    }

    /// Reads `using Alias = Target;`, or a `using` that imports all of a namespace or type.
    fn using(&mut self, node: Node) {
        self.out.import_statement(node);
        let Some(path) = node.children().last() else { return };
        let target = self.path(path, Space::TYPE).applied;
        if let Some(alias) = node.field("name") {
            self.out.define(alias.text(), Space::TYPE, target, Reach::Inside);
        } else {
            let reach = if node.has_token("global") { Reach::Both } else { Reach::Inside };
            self.out.wildcard(target, reach);
        }
    }

    fn namespace(&mut self, node: Node) {
        let open = self.out.open_namespace(&without_spaces(node.text_of("name")), node);
        for part in node.children().filter(|part| part.field_name() != "name") {
            self.visit(part);
        }
        self.out.close(open);
    }

    fn class(&mut self, kind: Kind, node: Node) {
        let bound_as = with_arity(node.text_of("name"), node.child("type_parameter_list"));
        self.out.define_symbol(&bound_as, Space::TYPE, self.out.next_symbol(), Reach::Both);
        let form = if has_modifier(node, "partial") { Form::Partial } else { Form::Plain };
        let open = self.out.open(Declaration { form, ..declaration(kind, node) });
        self.attributes(node);
        self.type_parameters(node);
        // What follows an enum's colon is the integer type that holds it.
        if kind != Kind::Enum {
            self.bases(kind, node);
        }

        self.out.enter_members(Members::Seen);
        let outer_class = std::mem::replace(&mut self.class, open.id);
        self.primary_constructor(node);
        self.visit_field(node, "body");
        self.class = outer_class;
        self.out.close(open);
    }

    fn bases(&mut self, kind: Kind, class: Node) {
        for written in children(class.child("base_list")).filter(|part| part.kind() != "argument_list") {
            let is_implemented = kind != Kind::Interface && is_named_like_interface(written);
            let edge = if is_implemented { EdgeKind::Implements } else { EdgeKind::Extends };
            let base = self.named_type(written.field("type").unwrap_or(written), edge);
            self.out.base(base);
        }
    }

    /// Reads the brackets of `class Dog(string name) : Animal(name)`. The parameters become members.
    fn primary_constructor(&mut self, class: Node) {
        self.parameters(class.child("parameter_list"));
        if let Some(bases) = class.child("base_list")
            && let Some(arguments) = bases.descendants().find(|part| part.kind() == "argument_list")
        {
            self.call_constructor("base", Some(arguments), arguments);
        }
    }

    fn enum_member(&mut self, node: Node) {
        let name = node.text_of("name");
        let value = self.out.instance_of(self.class);
        self.out.bind(name, Space::VALUE, value);
        self.out.field(name, None);
    }

    /// A delegate is read as an alias of a function type.
    fn delegate(&mut self, node: Node) {
        let bound_as = with_arity(node.text_of("name"), node.field("type_parameters"));
        self.out.define_symbol(&bound_as, Space::TYPE, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(Kind::Type, node));
        self.type_parameters(node);
        let params = self.parameters(node.field("parameters"));
        let returns = self.annotation_of(node);
        let signature = self.out.function(params, returns);
        self.out.yields(signature, node.field("type"));
        self.out.close(open);
    }

    /// Refers to the class of each attribute, which for `[Route(…)]` is `RouteAttribute`.
    pub fn attributes(&mut self, node: Node) {
        for attribute in attributes_of(node) {
            let class = self.out.lookup(&format!("{}Attribute", attribute.text_of("name")), Space::TYPE);
            self.out.refer(EdgeKind::Type, class, attribute);
            self.visit_optional(attribute.child("attribute_argument_list"));
        }
    }
}
