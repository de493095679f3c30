//! Turns items into symbols: functions, structs, enums, aliases, constants and inline modules. Traits and `impl`
//! blocks are in `traits`.
//!
//! Invariant: an item's name is bound before its symbol opens, so the name belongs to the scope around the item.

use super::{Context, OpenModule, Reader, attributes, inner_doc};
use crate::base::kinds::{Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Doc, Members, Node, children, fragment};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads `node` if it is an item, and returns whether it is one.
    pub fn item(&mut self, node: Node) -> bool {
        match node.kind() {
            "function_item" | "function_signature_item" => self.function(node),
            "struct_item" | "union_item" | "enum_item" => self.data_type(node),
            "trait_item" => self.trait_item(node),
            "impl_item" => self.impl_item(node),
            "mod_item" => self.module(node),
            "use_declaration" | "extern_crate_declaration" => self.import(node),
            "macro_definition" => self.macro_definition(node),
            "type_item" if self.context.in_trait => self.associated_type_value(node),
            "type_item" => self.type_alias(node),
            "const_item" | "static_item" => self.constant(node),
            "attribute_item" | "inner_attribute_item" | "associated_type" => {}
            _ => return false,
        }
        true
    }

    /// Describes an item with its visibility, its documentation and the suffix of its key.
    pub fn declaration<'t>(&self, kind: Kind, node: Node<'t>) -> Declaration<'t> {
        Declaration {
            visibility: self.visibility(node),
            doc: Doc::above(node, &["///", "/**"]),
            suffix: self.context.suffix.clone(),
            ..Declaration::new(kind, node)
        }
    }

    fn visibility(&self, item: Node) -> Visibility {
        if self.context.in_trait {
            return Visibility::Public;
        }
        match item.child("visibility_modifier").map(Node::text) {
            Some("pub") => Visibility::Public,
            Some(_) => Visibility::Internal,
            None => Visibility::Private,
        }
    }

    /// Binds an item's name to the symbol that the caller opens next, and describes that symbol.
    pub fn declare<'t>(&mut self, kind: Kind, node: Node<'t>, space: Space) -> Declaration<'t> {
        self.out.define_symbol(node.text_of("name"), space, self.out.next_symbol(), Reach::Both);
        self.declaration(kind, node)
    }

    fn type_alias(&mut self, node: Node) {
        let declaration = self.declare(Kind::Type, node, Space::TYPE);
        let open = self.out.open(Declaration { body: node.field("type"), ..declaration });
        self.type_parameters(node);
        let aliased = self.annotation_of(node, "type");
        self.out.yields(aliased, None);
        self.out.close(open);
    }

    /// Reads a `const` or a `static`. Only a `static mut` is a variable.
    fn constant(&mut self, node: Node) {
        let kind = if node.child("mutable_specifier").is_some() { Kind::Variable } else { Kind::Constant };
        let declaration = self.declare(kind, node, Space::TERM);
        let open = self.out.open(Declaration { body: node.field("value"), ..declaration });
        let value = self.annotation_of(node, "type");
        self.visit_field(node, "value");
        self.out.yields(value, node.field("type"));
        self.out.close(open);
    }

    fn function(&mut self, node: Node) {
        let is_member = self.out.namespace().is_some() && !self.out.in_module();
        let kind = if is_member {
            Kind::Method
        } else if is_test(node) {
            Kind::Test
        } else {
            Kind::Function
        };
        let is_static = is_member && !children(node.field("parameters")).any(is_receiver);
        let form = if is_static { Form::Static } else { Form::Plain };

        let declaration = self.declare(kind, node, Space::TERM);
        let open = self.out.open(Declaration { form, ..declaration });
        self.within(Context::plain(self.context.this), |reader| {
            reader.type_parameters(node);
            reader.parameters(node);
            let returns = reader.annotation_of(node, "return_type");
            reader.out.yields(returns, node.field("return_type"));
            reader.visit_field(node, "body");
        });
        self.out.close(open);
    }

    /// Adds the parameters other than `self` to the open function, and binds their names.
    fn parameters(&mut self, function: Node) {
        for param in children(function.field("parameters")) {
            if param.kind() != "parameter" || is_receiver(param) {
                continue;
            }
            let value = self.annotation_of(param, "type");
            let annotation = param.field("type").map(fragment);
            self.out.param(param.text_of("pattern"), ParamKind::Positional, annotation, None, value);
            self.bind_pattern_of(param, value);
        }
    }

    /// Reads a struct, a union or an enum.
    fn data_type(&mut self, node: Node) {
        let is_enum = node.kind() == "enum_item";
        let kind = if is_enum { Kind::Enum } else { Kind::Class };
        // The name of a tuple struct or a unit struct is also a value: `Meters(3)`.
        let is_also_value = !is_enum && node.child("field_declaration_list").is_none();
        let space = if is_also_value { Space::TYPE.and(Space::TERM) } else { Space::TYPE };

        let declaration = self.declare(kind, node, space);
        let open = self.out.open(declaration);
        let this = self.out.instance_of(open.id);
        self.type_parameters(node);
        self.out.enter_members(Members::Hidden);
        self.within(Context::plain(this), |reader| {
            if is_enum {
                reader.variants(node);
            } else {
                reader.fields(node);
            }
        });
        self.out.close(open);
    }

    /// Binds each variant as a value of the enum, or as a function that makes one if it has positional fields.
    fn variants(&mut self, enum_item: Node) {
        let this = self.context.this;
        for variant in children(enum_item.field("body")).filter(|child| child.kind() == "enum_variant") {
            let name = variant.text_of("name");
            self.out.field(name, None);
            self.visit_field(variant, "value");
            let payload = self.fields(variant);
            let value = if payload.is_empty() { this } else { self.out.function(payload, this) };
            self.out.bind(name, Space::ANY, value);
        }
    }

    /// Binds the fields of a struct, a union or a variant, and returns the values of the positional ones.
    ///
    /// A struct's fields are bound under their own names. Patterns look for positional fields and for a variant's
    /// fields under the name of the constructor, so those are bound as `Meters.0` or `Circle.radius`.
    fn fields(&mut self, owner: Node) -> Vec<ExprId> {
        let is_variant = owner.kind() == "enum_variant";
        let mut positional = Vec::new();
        for field in children(owner.field("body")) {
            let is_named = field.kind() == "field_declaration";
            if !is_named && field.field_name() != "type" {
                continue;
            }
            let name = if is_named { field.text_of("name").to_owned() } else { positional.len().to_string() };
            let annotation = if is_named { field.field("type") } else { Some(field) };
            let value = annotation.map_or(UNKNOWN, |annotation| self.annotation(annotation));
            if !is_variant {
                self.out.bind(&name, Space::VALUE, value);
                self.out.field(&name, annotation);
            }
            if is_variant || !is_named {
                self.out.bind(&format!("{}.{name}", owner.text_of("name")), Space::VALUE, value);
            }
            if !is_named {
                positional.push(value);
            }
        }
        positional
    }

    fn module(&mut self, node: Node) {
        let Some(body) = node.field("body") else { return self.module_in_file(node) };
        let mut declaration = self.declare(Kind::Module, node, Space::TYPE);
        if !declaration.doc.formal {
            declaration.doc = inner_doc(body);
        }
        let open = self.out.open(declaration);
        self.out.enter_members(Members::Module);
        self.modules.push(OpenModule { symbol: open.id, name: node.text_of("name").to_owned() });
        self.visit_children(body);
        self.modules.pop();
        self.out.close(open);
    }
}

/// Whether a function has an attribute such as `#[test]` or `#[tokio::test]`.
fn is_test(function: Node) -> bool {
    attributes(function).filter_map(Node::first).any(|name| name.text().ends_with("test"))
}

/// Whether a parameter is `self`, with or without a written type.
fn is_receiver(param: Node) -> bool {
    param.kind() == "self_parameter" || param.text_of("pattern") == "self"
}
