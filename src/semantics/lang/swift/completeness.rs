//! Tells a delta what Swift's protocols, structs and functions require, and what its types, calls and switches supply.
//!
//! Invariant: a requirement that the compiler or a global function can meet, such as an initializer or an operator, is
//! never demanded.

use super::{has_modifier, is_static};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Conformance, ExprId, Mark, Pattern, Shape, Space};
use crate::semantics::lang::last_segment;

/// The standard protocols and raw types that give a type members have one of these words in their names.
const GIVING_BASES: [&str; 12] = [
    "CaseIterable",
    "Collection",
    "Error",
    "Hashable",
    "Identifiable",
    "Int",
    "Observable",
    "OptionSet",
    "Representable",
    "Sequence",
    "String",
    "View",
];

/// A call that starts further than this into its statement is taken to be marked with `try`.
const MAX_BYTES_BEFORE_CALL: usize = 2000;

pub fn describe(out: &mut Collector, declaration: &Declaration) {
    let node = declaration.node;
    let place = declaration.name_node.unwrap_or(node);
    out.mark_if(Mark::Final, has_modifier(node, "final"));
    out.mark_if(
        Mark::Throws,
        node.children().any(|part| part.kind().starts_with("throws") && part.text().starts_with("throws")),
    );
    match (declaration.kind, node.kind()) {
        (_, "class_declaration") => describe_type(out, node, place),
        (Kind::Method | Kind::Field, "protocol_function_declaration" | "protocol_property_declaration") => {
            let is_named = declaration.name.starts_with(|first: char| first.is_alphabetic() || first == '_');
            out.mark_if(Mark::Abstract, is_named && !node.text().contains("optional "));
        }
        (Kind::Method | Kind::Field, _) => {
            let is_stored = declaration.kind == Kind::Field && node.field("computed_value").is_none();
            out.mark_if(Mark::Parameter, is_stored && !is_static(node));
            out.mark_if(Mark::KeywordOnly, true);
            if has_modifier(node, "override") {
                out.mark_if(Mark::Overrides, true);
                out.demand_shape(Shape::Overrides(Conformance::Overload), place);
            }
        }
        _ => {}
    }
}

fn describe_type(out: &mut Collector, node: Node, place: Node) {
    let keyword = node.text_of("declaration_kind");
    let mut bases = node.children().filter_map(|part| part.field("inherits_from"));
    out.mark_if(Mark::Extends, keyword == "class");
    out.mark_if(Mark::Record, keyword == "struct");
    out.mark_if(Mark::Mixes, bases.any(|base| GIVING_BASES.iter().any(|word| base.text().contains(word))));
    // An attribute may be a macro that adds members.
    let mut attributes = children(node.child("modifiers")).filter(|modifier| modifier.kind() == "attribute");
    out.mark_if(
        Mark::Rewritten,
        attributes.any(|name| name.text() != "@MainActor" && !name.text()[1..].starts_with(char::is_lowercase)),
    );
    out.demand_shape(Shape::Implements(Conformance::Overload), place);
    out.demand_shape(Shape::Extends, place);
}

/// Makes the demands of a `call`, whose callee's name is at `name` and whose arguments are in `suffix`.
pub fn demand_of_call(out: &mut Collector, call: ExprId, name: Node, suffix: Node) {
    if !out.is_checking() {
        return;
    }
    // A memberwise initializer takes no argument without a label.
    if children(suffix.child("value_arguments")).all(|argument| argument.field("name").is_some()) {
        out.demand_shape(Shape::Makes { call }, name);
    }
    let is_statement = |node: &Node| {
        node.parent().is_none_or(|parent| {
            parent.kind() == "statements" || parent.kind().ends_with("_body") || parent.parent().is_none()
        })
    };
    let start = name.and_ancestors().find(is_statement).map_or(0, Node::start);
    if name.start() - start <= MAX_BYTES_BEFORE_CALL {
        let before = name.source_between(start, name.start());
        if !before.split(|letter: char| !letter.is_alphanumeric()).any(|word| matches!(word, "try" | "async")) {
            out.demand_shape(Shape::CannotFail { call }, name);
        }
    }
}

/// Demands that a `switch` without a default covers its subject. What a case holds is taken to be covered.
pub fn demand_coverage(out: &mut Collector, switch: Node, subject: ExprId) {
    if !out.is_checking() {
        return;
    }
    let mut arms = Vec::new();
    for entry in switch.children().filter(|part| part.kind() == "switch_entry") {
        if entry.child("default_keyword").is_some() {
            return;
        }
        // A `where` belongs only to the pattern before it.
        let is_guarded =
            |pattern: &Node| pattern.following().next().is_some_and(|next| next.text().starts_with("where"));
        for pattern in entry.children().filter(|part| part.kind() == "switch_pattern" && !is_guarded(part)) {
            let written = pattern.text().trim_start_matches("let ").trim_start_matches("var ");
            let path = written.split(['(', '?']).next().unwrap_or(written).trim();
            arms.push(match path.strip_prefix('.') {
                Some(name) => Pattern::whole(name, out.member(subject, name, Space::VALUE)),
                None if path.contains('.') => Pattern::whole(last_segment(path), out.dotted(path, Space::VALUE)),
                None if path == "nil" => continue,
                None => Pattern::Any,
            });
        }
    }
    out.demand_shape(Shape::Covers { subject, arms, is_certain: true }, switch);
}
