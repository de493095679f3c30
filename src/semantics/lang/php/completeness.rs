//! Tells a delta what PHP's interfaces and abstract classes require, and what its classes and matches supply.
//!
//! Invariant: a method that a trait has code for asks nothing of the class that replaces it.

use super::Reader;
use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Conformance, Mark, Pattern, Shape, Space, UNKNOWN};
use crate::semantics::lang::exhaustion::follows_test_of;

pub fn describe(out: &mut Collector, declaration: &Declaration) {
    let node = declaration.node;
    let place = declaration.name_node.unwrap_or(node);
    out.mark_if(Mark::Final, node.child("final_modifier").is_some());
    match declaration.kind {
        Kind::Class | Kind::Interface | Kind::Enum => {
            let is_abstract = node.child("abstract_modifier").is_some()
                || matches!(node.kind(), "interface_declaration" | "trait_declaration");
            out.mark_if(Mark::Abstract, is_abstract);
            out.mark_if(Mark::Extends, node.child("base_clause").is_some());
            out.mark_if(Mark::Mixes, node.field("body").is_some_and(|body| body.child("use_declaration").is_some()));
            if !is_abstract {
                out.demand_shape(Shape::Implements(Conformance::Substitute), place);
            }
            out.demand_shape(Shape::Extends, place);
        }
        Kind::Method => {
            let is_in_trait =
                node.parent().and_then(Node::parent).is_some_and(|owner| owner.kind() == "trait_declaration");
            out.mark_if(Mark::Abstract, declaration.body.is_none());
            out.mark_if(Mark::Rewritten, is_in_trait && declaration.body.is_some());
            let attributes = node.text_of("attributes");
            out.mark_if(Mark::Overrides, attributes.contains("[Override]") || attributes.contains("[\\Override]"));
            out.demand_shape(Shape::Overrides(Conformance::Substitute), place);
        }
        _ => {}
    }
}

impl Reader<'_> {
    /// Demands that a `match` without a default covers the enum whose cases it lists. It throws on any other.
    pub fn demand_coverage(&mut self, node: Node) {
        if !self.out.is_checking() {
            return;
        }
        let mut arms = Vec::new();
        for arm in children(node.field("body")) {
            let Some(conditions) = arm.field("conditional_expressions") else { return };
            for case in conditions.children().filter(|case| case.kind() != "null") {
                let Some((class, name)) = case.text().split_once("::") else { return };
                let class = self.named(class, Space::TYPE);
                arms.push(Pattern::whole(name, self.out.member(class, name, Space::VALUE)));
            }
        }
        let subject = node.field("condition").and_then(Node::first).map_or("", Node::text);
        self.out
            .demand_shape(Shape::Covers { subject: UNKNOWN, arms, is_certain: !follows_test_of(node, subject) }, node);
    }
}
