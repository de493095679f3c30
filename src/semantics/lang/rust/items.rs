//! Turns items into symbols: functions, aliases, constants and inline modules. Structs and enums are in `data`, and
//! traits and `impl` blocks in `traits`.
//!
//! Invariant: an item's name is bound before its symbol opens, so the name belongs to the scope around the item.

use super::attributes::{attributes, hides_itself, is_hidden, module_paths, procedural_macro};
use super::{Context, OpenModule, Reader, inner_doc};
use crate::base::kinds::{Kind, ParamKind, Visibility};
use crate::semantics::extract::{Declaration, Doc, Members, Node, children, fragment};
use crate::semantics::facts::{Form, Reach, Space};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads `node` if it is an item, and returns whether it is one.
    pub fn item(&mut self, node: Node) -> bool {
        let symbol = self.out.next_symbol();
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
        if self.out.next_symbol() != symbol && self.out.in_module() && is_hidden(node) {
            self.out.hide(symbol);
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
        self.inherit_hiding(node);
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

        if let Some(name) = procedural_macro(node) {
            self.out.define_symbol(name, Space::MACRO, self.out.next_symbol(), Reach::Both);
        }
        // `point.x` is never the method `x`, so a method does not answer to a read.
        let declaration = self.declare(kind, node, if is_member { Space::CALL } else { Space::TERM });
        let open = self.out.open(Declaration { form, ..declaration });
        self.inherit_hiding(node);
        self.attribute_uses(node);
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

    fn module(&mut self, node: Node) {
        let Some(body) = node.field("body") else { return self.module_in_file(node) };
        let mut declaration = self.declare(Kind::Module, node, Space::TYPE);
        if !declaration.doc.formal {
            declaration.doc = inner_doc(body);
        }
        let open = self.out.open(declaration);
        self.out.enter_members(Members::Module);
        if hides_itself(body) {
            self.out.hide(open.id);
        }
        let folder = module_paths(node).fixed.unwrap_or(node.text_of("name").trim_start_matches("r#"));
        self.modules.push(OpenModule { symbol: open.id, folder: folder.to_owned() });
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
