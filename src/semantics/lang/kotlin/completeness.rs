//! Tells a delta what Kotlin's classes and members require, and what its classes and `when` expressions supply.
//!
//! Invariant: an annotated class is never taken for a final one, since a compiler plugin can open it.

use super::declarations::has_modifier;
use super::types::written_type;
use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Conformance, ExprId, Mark, Pattern, Shape, Space};
use crate::semantics::lang::exhaustion::follows_test_of;
use crate::semantics::lang::last_segment;

const INHERITED_MEMBERS: [&str; 3] = ["equals", "hashCode", "toString"];

pub fn describe(out: &mut Collector, declaration: &Declaration) {
    let node = declaration.node;
    let place = declaration.name_node.unwrap_or(node);
    match (declaration.kind, node.kind()) {
        (_, "class_declaration" | "object_declaration" | "object_literal") => describe_class(out, node, place),
        (Kind::Method | Kind::Field, _) => describe_member(out, declaration, place),
        _ => {}
    }
}

fn is_open(class: Node) -> bool {
    let is_annotated = children(class.child("modifiers")).any(|modifier| modifier.kind() == "annotation");
    is_annotated
        || class.has_token("interface")
        || class.has_token("enum")
        || ["open", "abstract", "sealed", "expect"].iter().any(|word| has_modifier(class, word))
}

fn describe_class(out: &mut Collector, class: Node, place: Node) {
    let is_sealed = has_modifier(class, "sealed");
    let is_abstract = class.has_token("interface") || has_modifier(class, "abstract") || is_sealed;
    out.mark_if(Mark::Abstract, is_abstract);
    out.mark_if(Mark::Sealed, is_sealed);
    out.mark_if(Mark::Final, !is_open(class));

    let has_supertype =
        |kind: &str| class.children().any(|part| part.kind() == "delegation_specifier" && part.child(kind).is_some());
    // Without a primary constructor, nothing shows which supertype is a class.
    let has_other_constructors =
        class.child("class_body").is_some_and(|body| body.child("secondary_constructor").is_some());
    out.mark_if(Mark::Mixes, has_supertype("constructor_invocation") || has_other_constructors);
    out.mark_if(Mark::Rewritten, has_supertype("explicit_delegation") || has_modifier(class, "expect"));
    if !is_abstract && !class.has_token("enum") {
        out.demand_shape(Shape::Implements(Conformance::Overload), place);
    }
    out.demand_shape(Shape::Extends, place);
}

fn describe_member(out: &mut Collector, declaration: &Declaration, place: Node) {
    let member = declaration.node;
    let Some(owner) = member.parent().and_then(Node::parent) else { return };
    if owner.kind() == "companion_object" {
        return;
    }
    let has_getter =
        member.child("getter").is_some() || member.following().next().is_some_and(|next| next.kind() == "getter");
    let is_implied = owner.has_token("interface") && declaration.body.is_none() && !has_getter;
    let is_abstract = is_implied || has_modifier(member, "abstract");
    let is_inherited = INHERITED_MEMBERS.contains(&declaration.name);
    out.mark_if(Mark::Abstract, is_abstract && !is_inherited);

    let overrides = has_modifier(member, "override");
    let may_be_opened =
        owner.has_token("interface") || children(owner.child("modifiers")).any(|word| word.kind() == "annotation");
    let is_open = is_abstract || overrides || may_be_opened || has_modifier(member, "open");
    out.mark_if(Mark::Final, !is_open || has_modifier(member, "final"));
    out.mark_if(Mark::Async, has_modifier(member, "suspend"));
    if overrides && !is_inherited {
        out.mark_if(Mark::Overrides, true);
        out.demand_shape(Shape::Overrides(Conformance::Overload), place);
    }
}

/// Demands that a `when` with a subject and no `else` covers it.
pub fn demand_coverage(out: &mut Collector, when: Node, subject: ExprId) {
    if !out.is_checking() || when.child("when_subject").is_none() {
        return;
    }
    let mut arms = Vec::new();
    for entry in
        when.children().filter(|entry| entry.kind() == "when_entry" && entry.child("guard_condition").is_none())
    {
        if entry.has_token("else") {
            return;
        }
        let tests = entry.children().filter(|part| part.kind() == "when_condition");
        for test in tests.filter(|test| test.text() != "null") {
            arms.push(coverage(out, test.first().unwrap_or(test)));
        }
    }
    // The compiler leaves out what an earlier test has excluded.
    let tested = when.child("when_subject").and_then(Node::first).map_or("", Node::text);
    let is_certain = !follows_test_of(when, tested);
    out.demand_shape(Shape::Covers { subject, arms, is_certain }, when);
}

fn coverage(out: &mut Collector, test: Node) -> Pattern {
    let (name, space) = match test.kind() {
        "simple_identifier" | "navigation_expression" => (Some(test), Space::VALUE.and(Space::TYPE)),
        "type_test" if !test.text().starts_with('!') => (written_type(test), Space::TYPE),
        _ => (None, Space::TYPE),
    };
    name.map_or(Pattern::Any, |name| Pattern::whole(last_segment(name.text()), out.dotted(name.text(), space)))
}
