//! Tells a delta how many fields Go's structs have, and how many values its literals without keys give.
//!
//! Invariant: a literal with keys, or with no values at all, can leave out any field.

use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{ExprId, Mark, Shape};

pub fn describe(out: &mut Collector, declaration: &Declaration) {
    let spec = declaration.name_node.and_then(Node::parent).filter(|spec| spec.kind() == "type_spec");
    let underlying = spec.and_then(|spec| spec.field("type")).unwrap_or(declaration.node);
    // What a struct or an interface embeds gives it methods, and so does an interface that a type is defined as.
    out.mark_if(Mark::Mixes, matches!(underlying.kind(), "struct_type" | "interface_type" | "qualified_type"));
    if underlying.kind() == "struct_type" {
        let fields = children(underlying.child("field_declaration_list"));
        out.details().positions = Some(fields.map(|field| field.fields("name").count().max(1)).sum());
    }
}

/// Demands that the braces which make `value` have a value for each field.
pub fn demand_fields(out: &mut Collector, braces: Node, value: ExprId) {
    if out.is_checking() && braces.first().is_some_and(|element| element.kind() == "literal_element") {
        let class = out.type_of(value);
        out.demand_shape(Shape::Lists { class, count: braces.children().count() }, braces);
    }
}
