//! Items: functions, types, traits, `impl` blocks and modules.

use super::{Reader, attributes, inner_doc};
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Doc, Members, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::{Walk, without_spaces};

/// Associated types count as further type arguments of their trait, in the order of their names.
fn associated_types(item: Node) -> Vec<Node> {
    let mut types: Vec<Node> =
        children(item.field("body")).filter(|item| matches!(item.kind(), "associated_type" | "type_item")).collect();
    types.sort_by_key(|item| item.text_of("name"));
    types
}

/// `Buffer` for `&mut io::Buffer<T>`.
fn type_name(node: Node) -> String {
    match node.kind() {
        "generic_type" | "reference_type" | "pointer_type" => node.field("type").map_or(String::new(), type_name),
        "dynamic_type" => node.field("trait").map_or(String::new(), type_name),
        "scoped_type_identifier" => node.text_of("name").to_owned(),
        _ => without_spaces(&fragment(node)),
    }
}

impl Reader<'_> {
    /// Returns whether `node` is an item.
    pub fn item(&mut self, node: Node) -> bool {
        match node.kind() {
            "function_item" | "function_signature_item" => self.function(node),
            "struct_item" | "union_item" | "enum_item" => self.data_type(node),
            "trait_item" => self.trait_item(node),
            "impl_item" => self.impl_item(node),
            "mod_item" => self.module(node),
            "use_declaration" | "extern_crate_declaration" => self.import(node),
            "macro_definition" => self.macro_definition(node),
            "type_item" if self.in_trait => {
                let value = self.annotation_of(node, "type");
                let value = self.out.type_of(value);
                self.out.bind(node.text_of("name"), Space::TYPE, value);
            }
            "type_item" => {
                let declaration = self.declare(Kind::Type, node, Space::TYPE);
                let open = self.out.open(Declaration { body: node.field("type"), ..declaration });
                self.type_parameters(node);
                let value = self.annotation_of(node, "type");
                self.out.yields(value, None);
                self.out.close(open);
            }
            "const_item" | "static_item" => {
                let kind = if node.child("mutable_specifier").is_some() { Kind::Variable } else { Kind::Constant };
                let declaration = self.declare(kind, node, Space::TERM);
                let open = self.out.open(Declaration { body: node.field("value"), ..declaration });
                let value = self.annotation_of(node, "type");
                self.visit_field(node, "value");
                self.out.yields(value, node.field("type"));
                self.out.close(open);
            }
            "attribute_item" | "inner_attribute_item" | "associated_type" => {}
            _ => return false,
        }
        true
    }

    pub fn declaration<'t>(&self, kind: Kind, node: Node<'t>) -> Declaration<'t> {
        let visibility = match node.child("visibility_modifier").map(Node::text) {
            _ if self.in_trait => Visibility::Public,
            Some("pub") => Visibility::Public,
            Some(_) => Visibility::Internal,
            None => Visibility::Private,
        };
        let doc = Doc::above(node, &["///", "/**"]);
        Declaration { visibility, doc, suffix: self.suffix.clone(), ..Declaration::new(kind, node) }
    }

    fn declare<'t>(&mut self, kind: Kind, node: Node<'t>, space: Space) -> Declaration<'t> {
        self.out.define_symbol(node.text_of("name"), space, self.out.next_symbol(), Reach::Both);
        self.declaration(kind, node)
    }

    /// Reads what is inside an item, with `Self` and the visibility of members set for it.
    fn within(&mut self, this: ExprId, in_trait: bool, suffix: String, read: impl FnOnce(&mut Self)) {
        let around = (self.this, self.in_trait, std::mem::replace(&mut self.suffix, suffix));
        (self.this, self.in_trait) = (this, in_trait);
        read(self);
        (self.this, self.in_trait, self.suffix) = around;
    }

    fn function(&mut self, node: Node) {
        let is_test = |attribute: Node| attribute.first().is_some_and(|name| name.text().ends_with("test"));
        let is_member = self.out.namespace().is_some() && !self.out.in_module();
        let params = || children(node.field("parameters"));
        let is_receiver = |param: Node| param.kind() == "self_parameter" || param.text_of("pattern") == "self";
        let (kind, form) = match () {
            _ if !is_member && attributes(node).any(is_test) => (Kind::Test, Form::Plain),
            _ if !is_member => (Kind::Function, Form::Plain),
            _ if !params().any(is_receiver) => (Kind::Method, Form::Static),
            _ => (Kind::Method, Form::Plain),
        };
        let declaration = self.declare(kind, node, Space::TERM);
        let open = self.out.open(Declaration { form, ..declaration });
        self.within(self.this, false, String::new(), |this| {
            this.type_parameters(node);
            for param in params().filter(|&param| param.kind() == "parameter" && !is_receiver(param)) {
                let value = this.annotation_of(param, "type");
                let annotation = param.field("type").map(fragment);
                this.out.param(param.text_of("pattern"), ParamKind::Positional, annotation, None, value);
                this.bind_field(param, "pattern", value);
            }
            let returns = this.annotation_of(node, "return_type");
            this.out.yields(returns, node.field("return_type"));
            this.visit_field(node, "body");
        });
        self.out.close(open);
    }

    fn data_type(&mut self, node: Node) {
        let is_enum = node.kind() == "enum_item";
        let has_named_fields = is_enum || node.child("field_declaration_list").is_some();
        let space = if has_named_fields { Space::TYPE } else { Space::TYPE.and(Space::TERM) };
        let declaration = self.declare(if is_enum { Kind::Enum } else { Kind::Class }, node, space);
        let open = self.out.open(declaration);
        let this = self.out.instance_of(open.id);
        self.type_parameters(node);
        self.out.enter_members(Members::Hidden);
        self.within(this, false, String::new(), |reader| {
            if !is_enum {
                reader.fields(node, true);
                return;
            }
            for variant in children(node.field("body")).filter(|child| child.kind() == "enum_variant") {
                reader.out.field(variant.text_of("name"), None);
                reader.visit_field(variant, "value");
                let payload = reader.fields(variant, false);
                let value = if payload.is_empty() { this } else { reader.out.function(payload, this) };
                reader.out.bind(variant.text_of("name"), Space::ANY, value);
            }
        });
        self.out.close(open);
    }

    /// Binds each field as `Name.field` for patterns, and a struct's under its own name too.
    /// Gives the fields that have no names.
    fn fields(&mut self, node: Node, is_struct: bool) -> Vec<ExprId> {
        let mut positional = Vec::new();
        for field in children(node.field("body")) {
            let (name, annotation) = match field.kind() {
                "field_declaration" => (field.text_of("name").to_owned(), field.field("type")),
                _ if field.field_name() == "type" => (positional.len().to_string(), Some(field)),
                _ => continue,
            };
            let value = annotation.map_or(UNKNOWN, |annotation| self.annotation(annotation));
            if is_struct {
                self.out.bind(&name, Space::VALUE, value);
                self.out.field(&name, annotation);
            }
            if !is_struct || annotation == Some(field) {
                self.out.bind(&format!("{}.{name}", node.text_of("name")), Space::VALUE, value);
            }
            positional.extend(annotation.filter(|&annotation| annotation == field).map(|_| value));
        }
        positional
    }

    fn trait_item(&mut self, node: Node) {
        let declaration = self.declare(Kind::Interface, node, Space::TYPE);
        let open = self.out.open(declaration);
        let this = self.out.receiver(open.id);
        self.within(this, true, String::new(), |reader| {
            reader.type_parameters(node);
            for bound in children(node.field("bounds")) {
                let base = reader.named_type(bound, EdgeKind::Extends, Vec::new());
                reader.out.base(base);
            }
            reader.out.enter_members(Members::Hidden);
            for associated in associated_types(node) {
                let (name, bound) = (associated.text_of("name"), reader.annotation_of(associated, "bounds"));
                let variable = reader.out.type_variable(name, bound);
                let variable = reader.out.type_of(variable);
                reader.out.bind(name, Space::TYPE, variable);
                reader.out.generic(name, fragment(associated).trim_end_matches(';').to_owned());
            }
            children(node.field("body")).for_each(|item| _ = reader.visit(item));
        });
        self.out.close(open);
    }

    fn impl_item(&mut self, node: Node) {
        let name = node.field("type").map_or(String::new(), type_name);
        let implemented = node.field("trait");
        let declaration = Declaration { form: Form::Extension, name: &name, ..Declaration::new(Kind::Class, node) };
        let open = self.out.open(declaration);
        self.type_parameters(node);
        let this = self.annotation_of(node, "type");
        self.out.yields(this, None);
        let suffix = implemented.map_or(String::new(), |implemented| {
            format!("@{}{}", type_name(implemented), without_spaces(implemented.text_of("type_arguments")))
        });
        self.within(this, implemented.is_some(), suffix, |reader| {
            let associated: Vec<ExprId> =
                associated_types(node).into_iter().map(|item| reader.annotation_of(item, "type")).collect();
            if let (Some("Deref"), [target]) = (implemented.map(type_name).as_deref(), &associated[..]) {
                let target = reader.out.type_of(*target);
                reader.out.add_member(open.id, special::DELEGATE, Space::ANY, target, Reach::Both);
            }
            if let Some(implemented) = implemented {
                let base = reader.named_type(implemented, EdgeKind::Implements, associated);
                reader.out.base(base);
            }
            reader.out.enter_members(Members::Hidden);
            children(node.field("body")).for_each(|item| _ = reader.visit(item));
        });
        self.out.close(open);
    }

    fn module(&mut self, node: Node) {
        let Some(body) = node.field("body") else { return self.module_in_file(node) };
        let declaration = self.declare(Kind::Module, node, Space::TYPE);
        let doc = if declaration.doc.formal { Doc::above(node, &["///", "/**"]) } else { inner_doc(Some(body)) };
        let open = self.out.open(Declaration { doc, ..declaration });
        self.out.enter_members(Members::Module);
        self.modules.push((open.id, node.text_of("name").to_owned()));
        self.visit_children(body);
        self.modules.pop();
        self.out.close(open);
    }
}
