//! Tells a delta what Rust's declarations require, and what its literals, patterns and `impl` blocks supply.
//!
//! Invariant: an item under a `cfg` requires nothing, and a block that a macro can add to lacks nothing.

use super::Reader;
use super::attributes::attributes;
use super::paths::last_name;
use super::patterns::takes_position;
use crate::semantics::extract::{Collector, Declaration, Node, Role, children};
use crate::semantics::facts::{Conformance, ExprId, Mark, Pattern, Shape, Space, UNKNOWN};
use crate::semantics::lang::starts_upper;

/// The attributes that add no members or fields to an item.
const PLAIN_ATTRIBUTES: &str = "allow async_trait automatically_derived cfg cfg_attr deny deprecated derive doc expect \
    inline must_use non_exhaustive repr serde warn";

pub fn describe(out: &mut Collector, declaration: &Declaration) {
    let node = declaration.node;
    out.mark_if(Mark::Conditional, is_conditional(node));
    match node.kind() {
        "struct_item" | "enum_variant" => {
            // A match need not cover a variant that can have no value.
            let is_empty = |part: Node| part.kind() == "never_type" || part.text().ends_with("Infallible");
            out.mark_if(Mark::Conditional, children(node.field("body")).any(is_empty));
            if let Some(list) = node.child("ordered_field_declaration_list")
                && !list.children().any(is_conditional)
            {
                out.details().positions = Some(list.fields("type").count());
            }
        }
        "trait_item" => {
            let items = children(node.field("body")).filter(|&item| !is_conditional(item));
            let associated = items.filter(|item| item.kind() == "associated_type");
            out.details().associated_types = associated.map(|item| item.text_of("name").to_owned()).collect();
            out.mark_if(Mark::Rewritten, may_be_added_to(node));
        }
        "impl_item" if node.field("trait").is_some() && !node.has_token("!") && !may_be_added_to(node) => {
            out.demand_shape(Shape::Implements(Conformance::Exact), node);
        }
        "function_item" | "function_signature_item" | "const_item" => describe_member(out, node),
        _ => {}
    }
}

fn describe_member(out: &mut Collector, member: Node) {
    let Some(block) = member.parent().and_then(Node::parent) else { return };
    let has_code = member.field("body").is_some() || member.field("value").is_some();
    out.mark_if(Mark::Abstract, block.kind() == "trait_item" && !has_code);
    out.mark_if(Mark::Async, member.child("function_modifiers").is_some_and(|words| words.has_token("async")));
    if let Some(parameters) = member.field("parameters") {
        out.details().receiver = receiver(parameters);
    }
    if block.kind() == "impl_item" && block.field("trait").is_some() && !has_attribute_macro(block) {
        out.mark_if(Mark::Overrides, true);
        out.demand_shape(Shape::Overrides(Conformance::Exact), member);
    }
}

/// It is empty for a `self` with a written type, which can be another spelling of any of these.
fn receiver(parameters: Node) -> &'static str {
    match parameters.child("self_parameter") {
        Some(receiver) if !receiver.has_token("&") => "self",
        Some(receiver) if receiver.child("mutable_specifier").is_some() => "&mut self",
        Some(_) => "&self",
        None if parameters.children().any(|param| param.text_of("pattern") == "self") => "",
        None => "no self",
    }
}

fn is_conditional(item: Node) -> bool {
    attributes(item).any(|attribute| attribute.first().is_some_and(|name| name.text() == "cfg"))
}

fn has_attribute_macro(item: Node) -> bool {
    let is_plain = |name: Node| PLAIN_ATTRIBUTES.split(' ').any(|plain| plain == last_name(name));
    !attributes(item).filter_map(Node::first).all(is_plain)
}

fn may_be_added_to(block: Node) -> bool {
    let is_macro = |item: Node| matches!(item.kind(), "macro_invocation" | "expression_statement" | "ERROR");
    has_attribute_macro(block) || children(block.field("body")).any(is_macro)
}

/// The parts of a pattern after the path that it may start with.
fn parts_of(pattern: Node) -> impl Iterator<Item = Node> {
    pattern.tokens().filter(|part| takes_position(part) && part.field_name() != "type" && part.role() != Role::Comment)
}

/// Whether a part of a pattern or literal stands for any number of fields.
fn is_rest(part: Node) -> bool {
    part.text().starts_with("..") || part.kind() == "ERROR"
}

impl Reader<'_> {
    /// Demands that a literal or a pattern of `class` has every field.
    pub fn demand_fields(&mut self, node: Node, class: ExprId) {
        let list = node.field("body").unwrap_or(node);
        if !self.out.is_checking() || list.tokens().any(is_rest) {
            return;
        }
        if node.kind() == "tuple_struct_pattern" {
            return self.out.demand_shape(Shape::Lists { class, count: parts_of(node).count() }, node);
        }
        let fields = parts_of(list).filter_map(|part| match part.kind() {
            "shorthand_field_initializer" => part.child("identifier"),
            _ => part.field("field").or(part.field("name")),
        });
        let names = fields.map(|name| name.text().to_owned()).collect();
        self.out.demand_shape(Shape::Gives { class, names }, node);
    }

    pub fn demand_coverage(&mut self, node: Node) {
        // The arguments of `matches!` are read as a match with this one arm, which need not cover anything.
        let is_test = self.macro_depth > 0 && node.text().ends_with("=> () }");
        if !self.out.is_checking() || is_test {
            return;
        }
        let mut arms = Vec::new();
        for arm in children(node.field("body")).filter(|part| part.kind() != "attribute_item") {
            let Some(guarded) = arm.field("pattern") else { return };
            if guarded.field("condition").is_none() {
                arms.push(guarded.first().map_or(Pattern::Any, |pattern| self.coverage(pattern)));
            }
        }
        self.out.demand_shape(Shape::Covers { subject: UNKNOWN, arms, is_certain: true }, node);
    }

    fn coverage(&mut self, pattern: Node) -> Pattern {
        match pattern.kind() {
            "identifier" | "scoped_identifier" if starts_upper(last_name(pattern)) => {
                Pattern::whole(last_name(pattern), self.path(pattern, Space::TERM))
            }
            "boolean_literal" => Pattern::whole(pattern.text(), UNKNOWN),
            "or_pattern" => Pattern::Either(parts_of(pattern).map(|option| self.coverage(option)).collect()),
            "ref_pattern" | "mut_pattern" | "reference_pattern" | "captured_pattern" => {
                parts_of(pattern).last().map_or(Pattern::Any, |inner| self.coverage(inner))
            }
            "tuple_pattern" | "tuple_struct_pattern" => {
                let known = parts_of(pattern).take_while(|&part| !is_rest(part));
                let mut parts: Vec<Pattern> = known.map(|part| self.coverage(part)).collect();
                match pattern.field("type") {
                    Some(path) => Pattern::positional(last_name(path), self.path(path, Space::CALL), parts),
                    None if parts.len() == 1 && !pattern.has_token(",") => parts.remove(0),
                    None => Pattern::positional("", UNKNOWN, parts),
                }
            }
            "struct_pattern" => {
                let Some(path) = pattern.field("type") else { return Pattern::Any };
                let mut parts = Vec::new();
                for field in pattern.children() {
                    if let Some(inner) = field.field("pattern") {
                        parts.push((field.text_of("name").to_owned(), self.coverage(inner)));
                    }
                }
                Pattern::Case { name: last_name(path).to_owned(), head: self.path(path, Space::TYPE), parts }
            }
            _ => Pattern::Any,
        }
    }
}
