//! Tells a delta what Java's types and methods require, and what its classes, lambdas and switches supply.
//!
//! Invariant: the methods that `Object` or `Enum` has are never required, and never said to override nothing.

use super::{Reader, has_modifier, in_interface};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Conformance, ExprId, Mark, Pattern, Shape, Space};
use crate::semantics::lang::last_segment;

const INHERITED_METHODS: [&str; 8] =
    ["clone", "compareTo", "equals", "finalize", "hashCode", "name", "ordinal", "toString"];

pub fn has_annotation(node: Node, name: &str) -> bool {
    children(node.child("modifiers")).any(|annotation| last_segment(annotation.text_of("name")) == name)
}

pub fn describe(out: &mut Collector, declaration: &Declaration) {
    let node = declaration.node;
    let place = declaration.name_node.unwrap_or(node);
    out.mark_if(Mark::Final, has_modifier(node, "final"));
    match declaration.kind {
        Kind::Class | Kind::Interface | Kind::Enum => describe_type(out, node, place),
        Kind::Method | Kind::Constructor => {
            for thrown in children(node.child("throws")) {
                let class = out.dotted(thrown.text(), Space::TYPE);
                out.details().throws.push((class, thrown.text().to_owned()));
            }
            if node.kind() == "method_declaration" && !has_modifier(node, "static") {
                describe_method(out, node, place);
            }
        }
        _ => {}
    }
}

fn describe_type(out: &mut Collector, node: Node, place: Node) {
    let is_interface = matches!(node.kind(), "interface_declaration" | "annotation_type_declaration");
    let is_abstract = is_interface || has_modifier(node, "abstract");
    out.mark_if(Mark::Abstract, is_abstract);
    out.mark_if(Mark::Final, node.kind() == "record_declaration");
    out.mark_if(Mark::Sealed, has_modifier(node, "sealed"));
    out.mark_if(Mark::Extends, node.field("superclass").is_some() || node.kind() == "class_body");
    let permitted = children(node.child("permits").and_then(Node::first));
    out.details().permitted = permitted.map(|name| last_segment(name.text()).to_owned()).collect();

    let members = children(node.field("body"));
    let generates = |part: Node| ["Delegate", "With", "Accessors"].iter().any(|name| has_annotation(part, name));
    out.mark_if(Mark::Rewritten, generates(node) || members.clone().any(generates));
    // The constants of an enum can implement what the enum leaves abstract.
    let has_subclasses =
        members.clone().any(|member| member.kind() == "enum_constant" && member.field("body").is_some());
    if !is_abstract && !has_subclasses {
        out.demand_shape(Shape::Implements(Conformance::Overload), place);
    }
    if node.parent().is_none_or(|parent| parent.kind() != "enum_constant") {
        out.demand_shape(Shape::Extends, place);
    }
}

fn describe_method(out: &mut Collector, node: Node, place: Node) {
    let is_inherited = INHERITED_METHODS.contains(&place.text());
    let may_be_supplied = is_inherited && in_interface(node) && !matches!(place.text(), "name" | "compareTo");
    let has_no_code = node.field("body").is_none() && !has_modifier(node, "native");
    out.mark_if(Mark::Abstract, has_no_code && !may_be_supplied);
    out.mark_if(Mark::Overrides, has_annotation(node, "Override") && !is_inherited);
    out.demand_shape(Shape::Overrides(Conformance::Overload), place);
}

/// Whether a switch is a statement, and not a value.
fn is_statement(switch: Node) -> bool {
    switch.parent().is_some_and(|parent| match parent.kind() {
        "block" | "constructor_body" | "switch_block_statement_group" | "labeled_statement" => true,
        kind => kind.ends_with("_statement") && matches!(switch.field_name(), "body" | "consequence" | "alternative"),
    })
}

impl Reader<'_> {
    /// Demands that a switch covers its subject, unless it is a statement of the old sort, which need not.
    pub fn demand_coverage(&mut self, switch: Node, subject: ExprId) {
        if !self.out.is_checking() {
            return;
        }
        let mut must_cover = !is_statement(switch);
        let mut arms = Vec::new();
        for label in
            children(switch.field("body")).flat_map(Node::children).filter(|part| part.kind() == "switch_label")
        {
            if label.has_token("default") || label.children().any(|part| part.text() == "default") {
                return;
            }
            for case in label.children() {
                must_cover |= matches!(case.kind(), "pattern" | "null_literal");
                if label.child("guard").is_none() && case.kind() != "null_literal" {
                    arms.push(self.coverage(case, subject));
                }
            }
        }
        if must_cover {
            self.out.demand_shape(Shape::Covers { subject, arms, is_certain: true }, switch);
        }
    }

    fn coverage(&mut self, case: Node, subject: ExprId) -> Pattern {
        let name = match case.kind() {
            "identifier" => return Pattern::whole(case.text(), self.out.member(subject, case.text(), Space::VALUE)),
            "field_access" => return Pattern::whole(case.text_of("field"), self.out.dotted(case.text(), Space::VALUE)),
            "pattern" => case.first().and_then(Node::first),
            _ => None,
        };
        name.map_or(Pattern::Any, |name| Pattern::whole(name.text(), self.out.dotted(name.text(), Space::TYPE)))
    }

    /// Demands that a use of an annotation gives each element that has no default.
    pub fn demand_elements(&mut self, node: Node, annotation: ExprId) {
        if self.out.is_checking() {
            let names = children(node.field("arguments")).map(|pair| pair.field("key").map_or("value", Node::text));
            let class = self.out.type_of(annotation);
            self.out.demand_shape(Shape::Gives { class, names: names.map(str::to_owned).collect() }, node);
        }
    }

    /// Makes the demand of a lambda that a statement directly in a method returns.
    pub fn demand_returned_lambda(&mut self, lambda: Node) {
        let statement = lambda.parent().filter(|statement| statement.kind() == "return_statement");
        if statement
            .and_then(|statement| statement.parent()?.parent())
            .is_some_and(|owner| owner.kind() == "method_declaration")
        {
            let wanted = self.out.symbol(self.out.current()).value;
            self.demand_lambda(Some(lambda), wanted);
        }
    }

    /// Demands that `node`, if it is a lambda, can implement the interface that `wanted` is an instance of.
    pub fn demand_lambda(&mut self, node: Option<Node>, wanted: ExprId) {
        if let Some(lambda) = node.filter(|node| node.kind() == "lambda_expression")
            && let Some(list) = lambda.field("parameters")
        {
            let params = if list.kind() == "identifier" { 1 } else { list.children().count() };
            self.out.demand_shape(Shape::Lambda { wanted, params }, lambda);
        }
    }
}
