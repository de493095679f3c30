//! Reads structs, unions and enums, with their fields and variants.
//!
//! Invariant: a variant and a named field are symbols. A positional field has no name to look for, so it is only a
//! member called `0` or `1`.

use super::attributes::attributes;
use super::{Context, Reader};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, SymbolIndex};
use crate::semantics::lang::Walk;

/// What the declaration of a type decides for its fields.
#[derive(Clone, Copy)]
struct DataType {
    symbol: SymbolIndex,
    is_generic: bool,
    is_union: bool,
}

impl Reader<'_> {
    /// Reads a struct, a union or an enum.
    pub fn data_type(&mut self, node: Node) {
        let is_enum = node.kind() == "enum_item";
        let kind = if is_enum { Kind::Enum } else { Kind::Class };
        // The name of a tuple struct or a unit struct is also a value: `Meters(3)`.
        let is_also_value = !is_enum && node.child("field_declaration_list").is_none();
        let space = if is_also_value { Space::TYPE.and(Space::TERM) } else { Space::TYPE };

        let declaration = self.declare(kind, node, space);
        let open = self.out.open(declaration);
        let this = self.out.instance_of(open.id);
        self.attribute_uses(node);
        self.type_parameters(node);
        self.out.enter_members(Members::Hidden);
        let data_type = DataType {
            symbol: open.id,
            is_generic: node.field("type_parameters").is_some(),
            is_union: node.kind() == "union_item",
        };
        self.within(Context::plain(this), |reader| {
            if is_enum {
                reader.variants(node, data_type);
            } else {
                reader.fields(node, data_type);
            }
        });
        self.out.close(open);
    }

    /// Reads each variant as a value of the enum, or as a function that makes one if it has positional fields.
    fn variants(&mut self, enum_item: Node, data_type: DataType) {
        let variants = children(enum_item.field("body")).filter(|child| child.kind() == "enum_variant");
        let has_representation = attributes(enum_item).any(|attribute| attribute.text().starts_with("repr"));
        let numbers_matter = has_representation || variants.clone().any(|variant| variant.field("value").is_some());
        let mut last_number = None;
        let mut steps = 0;
        for variant in variants {
            let number = variant.field("value");
            // The types of positional fields belong to the variant's interface, since nothing else answers for them.
            let body = variant.child("field_declaration_list").or(number);
            let declaration =
                Declaration { body, visibility: Visibility::Public, ..self.declaration(Kind::Variant, variant) };
            let open = self.out.open_field(declaration, Space::TYPE.and(Space::TERM), None);
            self.attribute_uses(variant);
            self.visit_optional(number);
            if number.is_some() {
                last_number = number;
                steps = 0;
            } else if numbers_matter {
                steps += 1;
                self.out.counts_from(last_number, steps);
            }

            self.out.enter_members(Members::Hidden);
            let payload = self.fields(variant, data_type);
            let this = self.context.this;
            let value = if payload.is_empty() { this } else { self.out.function(payload, this) };
            self.out.yields(value, None);
            self.out.close(open);
        }
    }

    /// Reads the fields of the open struct, union or variant, and returns the values of the positional ones.
    fn fields(&mut self, owner: Node, data_type: DataType) -> Vec<ExprId> {
        let is_variant = owner.kind() == "enum_variant";
        let mut positional = Vec::new();
        for field in children(owner.field("body")) {
            if field.kind() == "field_declaration" {
                let value = self.named_field(field, is_variant, data_type);
                self.add_for_patterns(data_type, owner, field.text_of("name"), value);
            } else if field.field_name() == "type" {
                let name = positional.len().to_string();
                let value = self.annotation(field);
                self.out.bind(&name, Space::VALUE, value);
                if !is_variant {
                    self.out.field(&name, Some(field));
                }
                self.add_for_patterns(data_type, owner, &name, value);
                positional.push(value);
            }
        }
        positional
    }

    fn named_field(&mut self, field: Node, is_in_variant: bool, data_type: DataType) -> ExprId {
        let mut declaration = self.declaration(Kind::Field, field);
        if is_in_variant {
            declaration.visibility = Visibility::Public;
        }
        let annotation = field.field("type");
        let open = self.out.open_field(declaration, Space::VALUE, annotation);
        self.attribute_uses(field);
        let value = self.annotation_of(field, "type");
        self.out.yields(value, annotation);
        // A literal of a union names just one of its fields.
        self.out.definition().required = !data_type.is_union;
        self.out.close(open);
        value
    }

    /// Gives a generic type a member such as `Some.0`, through which a pattern learns what the field holds.
    fn add_for_patterns(&mut self, data_type: DataType, owner: Node, field: &str, value: ExprId) {
        if data_type.is_generic {
            let name = format!("{}.{field}", owner.text_of("name"));
            self.out.add_member(data_type.symbol, &name, Space::VALUE, value, Reach::Both);
        }
    }
}
