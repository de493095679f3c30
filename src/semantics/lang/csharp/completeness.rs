//! Tells a delta what C#'s types and members require, and what its classes, initializers and switches supply.
//!
//! Invariant: the members that `object` has, or that a record is given, are never required.

use super::declarations::is_named_like_interface;
use super::{Reader, has_modifier};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Conformance, ExprId, Mark, Pattern, Shape, Space, UNKNOWN};

const INHERITED_MEMBERS: [&str; 7] =
    ["Deconstruct", "EqualityContract", "Equals", "GetHashCode", "GetType", "PrintMembers", "ToString"];

pub fn describe(out: &mut Collector, declaration: &Declaration) {
    let node = declaration.node;
    let place = declaration.name_node.unwrap_or(node);
    out.mark_if(Mark::Supplied, node.kind() == "parameter");
    match (declaration.kind, node.kind()) {
        (Kind::Class | Kind::Interface, kind) if kind.ends_with("_declaration") => describe_type(out, node, place),
        (_, "method_declaration" | "property_declaration" | "indexer_declaration") => describe_member(out, node, place),
        _ => {}
    }
}

fn describe_type(out: &mut Collector, node: Node, place: Node) {
    let is_abstract = node.kind() == "interface_declaration" || has_modifier(node, "abstract");
    out.mark_if(Mark::Abstract, is_abstract);
    out.mark_if(Mark::Final, has_modifier(node, "sealed") || has_modifier(node, "static"));
    out.mark_if(Mark::Lenient, node.has_token("struct"));
    let first_base = node.child("base_list").and_then(Node::first);
    out.mark_if(Mark::Extends, first_base.is_some_and(|base| !is_named_like_interface(base)));
    let members = children(node.field("body"));
    let sets_required =
        |member: Node| children(member.child("attribute_list")).any(|name| name.text().contains("SetsRequired"));
    out.mark_if(Mark::Rewritten, members.clone().any(|member| sets_required(member) || member.kind() == "ERROR"));
    if !is_abstract && first_base.is_some() {
        out.demand_shape(Shape::Implements(Conformance::Overload), place);
    }
    out.demand_shape(Shape::Extends, place);
}

fn describe_member(out: &mut Collector, node: Node, place: Node) {
    let is_inherited = INHERITED_MEMBERS.contains(&place.text());
    let owner = node.parent().and_then(Node::parent);
    let is_in_interface = owner.is_some_and(|owner| owner.kind() == "interface_declaration");
    let has_code = node.field("body").is_some()
        || node.child("arrow_expression_clause").is_some()
        || children(node.field("accessors")).any(|accessor| accessor.field("body").is_some());
    let is_implied = is_in_interface && !has_code && !has_modifier(node, "static");
    let is_abstract = is_implied || has_modifier(node, "abstract");
    out.mark_if(Mark::Abstract, is_abstract && !is_inherited);

    let overrides = has_modifier(node, "override");
    let is_open = is_in_interface || is_abstract || overrides || has_modifier(node, "virtual");
    out.mark_if(Mark::Final, !is_open || has_modifier(node, "sealed"));
    if (overrides || node.child("explicit_interface_specifier").is_some()) && !is_inherited {
        out.mark_if(Mark::Overrides, true);
        out.demand_shape(Shape::Overrides(Conformance::Overload), place);
    }
}

impl Reader<'_> {
    /// Demands that a `new` can make an instance of `class`, and sets its required members.
    pub fn demand_members(&mut self, creation: Node, class: ExprId, call: ExprId) {
        if !self.out.is_checking() {
            return;
        }
        self.out.demand_shape(Shape::Makes { call }, creation);
        let entries = children(creation.child("initializer_expression")).filter_map(|entry| entry.field("left"));
        let names = entries.filter(|name| name.kind() == "identifier").map(|name| name.text().to_owned()).collect();
        self.out.demand_shape(Shape::Gives { class, names }, creation);
    }

    /// The compiler only warns of a switch expression that leaves out a value.
    pub fn demand_coverage(&mut self, switch: Node) {
        if !self.out.is_checking() {
            return;
        }
        let arms =
            switch.children().filter(|arm| arm.kind() == "switch_expression_arm" && arm.child("when_clause").is_none());
        let arms = arms.filter_map(Node::first).map(|pattern| self.coverage(pattern)).collect();
        self.out.demand_shape(Shape::Covers { subject: UNKNOWN, arms, is_certain: false }, switch);
    }

    fn coverage(&mut self, pattern: Node) -> Pattern {
        match (pattern.kind(), pattern.first()) {
            ("or_pattern" | "parenthesized_pattern", _) => {
                Pattern::Either(pattern.children().map(|option| self.coverage(option)).collect())
            }
            ("constant_pattern", Some(value)) if value.kind() == "null_literal" => Pattern::Either(Vec::new()),
            ("constant_pattern", Some(value)) if value.kind() == "member_access_expression" => {
                Pattern::whole(value.text_of("name"), self.out.dotted(value.text(), Space::VALUE))
            }
            _ => Pattern::Any,
        }
    }
}
