//! Tells a delta what TypeScript's declarations require: the exact type of each, and which members are abstract.
//!
//! Invariant: a JavaScript file is not checked by types, so it requires nothing and is held to nothing.

use super::jsdoc::is_in_javascript;
use super::shapes::{bare, is_function};
use super::written::{component, exact_type, signature, type_of_constant};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Conformance, Mark, Shape, Written, WrittenId};
use crate::semantics::lang::last_segment;

/// Starts to describe the declarations of the file at `root`.
pub fn describe_file(out: &mut Collector, root: Node) {
    if out.is_checking() && !is_in_javascript(root) {
        out.describe_with(describe);
        out.mark_if(Mark::Rewritten, root.text().contains("defaultProps"));
    }
}

fn describe(out: &mut Collector, declaration: &Declaration) {
    let node = declaration.node;
    match (declaration.kind, node.kind()) {
        (Kind::Class, "class_declaration" | "abstract_class_declaration" | "class") => describe_class(out, node),
        (Kind::Method | Kind::Field, _) => describe_member(out, node),
        _ => {}
    }
    out.details().written = declared_type(out, declaration);
}

fn describe_class(out: &mut Collector, class: Node) {
    let heritage = class.child("class_heritage");
    let is_abstract = class.kind() == "abstract_class_declaration";
    out.mark_if(Mark::Abstract, is_abstract);
    out.mark_if(Mark::Extends, heritage.is_some_and(|heritage| heritage.child("extends_clause").is_some()));
    if heritage.is_some() && !is_abstract {
        out.demand_shape(Shape::Implements(Conformance::Prefix), class.field("name").unwrap_or(class));
    }
}

fn describe_member(out: &mut Collector, member: Node) {
    let Some(body) = member.parent() else { return };
    let is_in_type = matches!(body.kind(), "interface_body" | "object_type");
    let is_abstract = member.has_token("abstract") || is_in_type;
    let is_universal = matches!(member.text_of("name"), "toString" | "valueOf");
    out.mark_if(Mark::Abstract, is_abstract && !member.has_token("?") && !is_universal);
    out.mark_if(Mark::Overrides, member.child("override_modifier").is_some() && !is_universal);
    if body.kind() == "class_body" && !member.has_token("static") {
        out.demand_shape(Shape::Overrides(Conformance::Prefix), member.field("name").unwrap_or(member));
    }
}

fn declared_type(out: &mut Collector, declaration: &Declaration) -> Option<WrittenId> {
    // This is the declarator of a variable, and otherwise the declaration itself.
    let node = declaration.name_node?.parent()?;
    let value = node.field("value");
    let written = match node.kind() {
        "type_alias_declaration" => exact_type(out, value),
        "interface_declaration" => {
            let parts = node.field("body").into_iter().chain(children(node.child("extends_type_clause")));
            let parts = parts.map(|part| exact_type(out, Some(part))).collect();
            out.write(Written::Intersection(parts))
        }
        "class_declaration" => {
            let base = node.child("class_heritage")?.child("extends_clause")?;
            if !matches!(last_segment(base.text_of("value")), "Component" | "PureComponent") {
                return None;
            }
            let props = exact_type(out, base.field("type_arguments").and_then(Node::first));
            component(out, props)
        }
        _ if node.has_token("get") => exact_type(out, node.field("return_type")),
        _ if node.field("parameters").is_some() => signature(out, node),
        _ if node.field("type").is_some() => exact_type(out, node.field("type")),
        _ if matches!(declaration.kind, Kind::Constant | Kind::Variant) || value.map(bare).is_some_and(is_function) => {
            type_of_constant(out, value?, false)
        }
        _ => return None,
    };
    Some(written)
}
