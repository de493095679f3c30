//! Tells a delta which values Python's unions have, and which of them are tested for before an `assert_never`.
//!
//! Invariant: every test of the value anywhere earlier in the function counts, whichever branch it is in.

use super::annotations::type_arguments;
use super::{last_name, string_text};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Shape, Space, Written, WrittenId};
use crate::semantics::lang::exhaustion::MAX_SEARCHED_BYTES;

/// Records the exact type of an alias, a variable or a field.
pub fn describe(out: &mut Collector, declaration: &Declaration) {
    let written = if declaration.kind == Kind::Type { declaration.body } else { declaration.node.field("type") };
    if let Some(written) = written {
        out.details().written = Some(exact_type(out, written));
    }
}

/// Reads a type, or a value that stands for the type which has only that value.
fn exact_type(out: &mut Collector, node: Node) -> WrittenId {
    let parts = match (node.kind(), last_name(node)) {
        ("type" | "parenthesized_expression" | "union_type" | "binary_operator" | "tuple" | "list" | "set", _) => {
            node.children().collect()
        }
        ("subscript" | "generic_type", "Literal" | "Union" | "Optional" | "Final") => type_arguments(node),
        ("identifier" | "attribute" | "member_type" | "dotted_name", _) => {
            let name = out.dotted(node.text(), Space::ANY);
            return out.write(Written::Named { name, args: Vec::new() });
        }
        ("integer", _) => return out.write(Written::Constant(node.text().to_owned())),
        ("none", _) => return out.write(Written::Scalar),
        // Directly in an annotation, a string is a type in quotes.
        ("string", _) if !is_quoted_type(node) => {
            return out.write(string_text(node).map_or(Written::Unknown, |text| Written::Constant(text.to_owned())));
        }
        _ => return out.write(Written::Unknown),
    };
    let options = parts.into_iter().map(|part| exact_type(out, part)).collect();
    out.write(Written::Union(options))
}

fn is_quoted_type(string: Node) -> bool {
    let mut around = string.ancestors();
    let holder =
        around.find(|node| !matches!(node.kind(), "type" | "type_parameter" | "union_type" | "binary_operator"));
    holder.is_some_and(|holder| match holder.kind() {
        "subscript" | "generic_type" => last_name(holder) != "Literal",
        kind => kind.contains("parameter") || kind.ends_with("assignment") || kind == "type_alias_statement",
    })
}

/// Demands that nothing is left of the value that a `call` of `assert_never` is given.
pub fn demand_exhaustion(out: &mut Collector, call: Node) -> Option<()> {
    if !out.is_checking() || last_name(call) != "assert_never" {
        return None;
    }
    let value = call.field("arguments")?.first()?;
    let function = call.ancestors().find(|node| node.kind() == "function_definition")?;
    if function.end() - function.start() > MAX_SEARCHED_BYTES {
        return None;
    }
    let is_value = |node: Node| node.text() == value.text();
    let mut tested = Vec::new();
    let mut is_certain = true;
    for node in function.descendants().take_while(|node| node.start() < call.start()) {
        match node.kind() {
            "comparison_operator" if node.children().any(is_value) => {
                tested.extend(node.children().filter(|&operand| !is_value(operand)));
            }
            "match_statement" if node.field("subject").is_some_and(is_value) => {
                for clause in children(node.field("body")).filter(|clause| clause.field("guard").is_none()) {
                    add_tested(clause.first()?, &mut tested)?;
                }
            }
            "call" if children(node.field("arguments")).any(is_value) => {
                if last_name(node) == "isinstance" {
                    tested.extend(children(node.field("arguments")).nth(1));
                } else if node.field_name() == "condition" || node.parent()?.kind().ends_with("_operator") {
                    // The function may be a type guard.
                    is_certain = false;
                }
            }
            _ => {}
        }
    }
    tested.first()?;
    let cases = tested.into_iter().map(|case| exact_type(out, case)).collect();
    let subject = declared_type(out, function, value);
    out.demand_shape(Shape::Exhausts { subject, cases, sink: None, is_certain }, call);
    Some(())
}

/// Adds the constants and classes that a pattern tests for. It is `None` for a pattern of any other sort.
fn add_tested<'t>(pattern: Node<'t>, tested: &mut Vec<Node<'t>>) -> Option<()> {
    match pattern.kind() {
        "case_pattern" | "union_pattern" => {
            for option in pattern.children() {
                add_tested(option, tested)?;
            }
        }
        "as_pattern" => add_tested(pattern.first()?, tested)?,
        "class_pattern" => tested.push(pattern.first()?),
        // A bare name takes what is left, and passes it on.
        "dotted_name" if !pattern.text().contains('.') => {}
        "dotted_name" | "string" | "integer" | "none" => tested.push(pattern),
        _ => return None,
    }
    Some(())
}

/// The type of a parameter of `function`, or of a field.
fn declared_type(out: &mut Collector, function: Node, value: Node) -> WrittenId {
    let mut params = children(function.field("parameters"));
    if let Some(param) = params.find(|param| param.first().is_some_and(|name| name.text() == value.text()))
        && let Some(annotation) = param.field("type")
    {
        return exact_type(out, annotation);
    }
    let named = out.dotted(value.text(), Space::ANY);
    out.write(Written::TypeOf(named))
}
