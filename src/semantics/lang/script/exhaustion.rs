//! Tells a delta where TypeScript needs every member of a union to have been dealt with: where a value is used as
//! `never`, and at the end of a `switch` that its function must not run past.
//!
//! Invariant: every test of the value anywhere earlier in the function counts, whichever branch it is in.

use super::Reader;
use super::places::function_around;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Shape, Written, WrittenId};
use crate::semantics::lang::exhaustion::MAX_SEARCHED_BYTES;

/// A function whose type has one of these words in it can end without a `return`.
const OPTIONAL_RESULTS: [&str; 5] = ["any", "unknown", "undefined", "void", "asserts"];

/// By convention, a function that has one of these in its name takes `never`.
const SINK_NAMES: [&str; 4] = ["assertnever", "assertunreachable", "exhaustive", "unreachablecase"];

impl Reader<'_> {
    /// Makes the demand of a declarator, a `satisfies`, a call or a `switch`, if it needs a union to be exhausted.
    pub fn demand_exhaustion(&mut self, node: Node) -> Option<()> {
        if !self.checks_types(node) {
            return None;
        }
        match node.kind() {
            "variable_declarator" if node.field("type")?.first()?.text() == "never" => {
                self.demand_tests(node.field("value")?, node, node.start(), None)
            }
            "satisfies_expression" if node.children().nth(1)?.text() == "never" => {
                self.demand_tests(node.first()?, node, node.start(), None)
            }
            "call_expression" | "new_expression" => {
                let callee = node.field("function").or(node.field("constructor"))?;
                let value = node.field("arguments")?.first()?;
                let name = callee.field("property").unwrap_or(callee);
                let name = if name.is_leaf() { name.text().to_lowercase() } else { String::new() };
                let is_named_so = SINK_NAMES.iter().any(|word| name.contains(word));
                if !is_named_so && !is_in_default(node) {
                    return None;
                }
                let of = self.type_of_value(Some(callee));
                let mut sink = self.out.write(Written::Input { of, position: 0 });
                if is_named_so {
                    // The file that declares the function may not have been read for the check.
                    let never = self.out.write(Written::Never);
                    sink = self.out.write(Written::First(sink, never));
                }
                self.demand_tests(value, node, node.start(), Some(sink))
            }
            "switch_body" if must_return(node) == Some(true) => {
                let switch = node.parent()?;
                self.demand_tests(switch.field("value")?.first()?, switch, switch.end(), None)
            }
            _ => None,
        }
    }

    /// Demands at `place` that the tests before the offset `end` leave nothing of `value`.
    fn demand_tests(&mut self, value: Node, place: Node, end: usize, sink: Option<WrittenId>) -> Option<()> {
        let function = function_around(place)?;
        if function.end() - function.start() > MAX_SEARCHED_BYTES {
            return None;
        }
        // Testing `shape.kind` narrows `shape` too.
        let is_subject = |node: Node| node.text() == value.text() || node.text_of("object") == value.text();
        let mut tests: Vec<(Node, Node)> = Vec::new();
        let mut is_certain = true;
        for node in function.descendants().take_while(|node| node.start() < end) {
            match (node.kind(), node.text_of("operator")) {
                ("switch_statement", _) => {
                    let subject = node.field("value")?.first()?;
                    let labels = children(node.field("body")).filter_map(|case| case.field("value"));
                    tests.extend(labels.map(|label| (subject, label)));
                }
                ("binary_expression", "===" | "!==" | "==" | "!=") => {
                    let (left, right) = (node.field("left")?, node.field("right")?);
                    tests.extend([(left, right), (right, left)]);
                }
                ("if_statement", _) => is_certain &= !may_narrow(node.field("condition")?, value),
                _ => {}
            }
        }
        let &(subject, _) = tests.iter().rev().find(|(subject, _)| is_subject(*subject))?;
        let labels = tests.iter().filter(|(tested, _)| tested.text() == subject.text());
        let cases = labels.map(|&(_, label)| self.type_of_value(Some(label))).collect();
        let subject = self.type_of_value(Some(subject));
        self.out.demand_shape(Shape::Exhausts { subject, cases, sink, is_certain }, place);
        Some(())
    }
}

/// Whether a call is a statement of the default branch of a `switch`.
fn is_in_default(call: Node) -> bool {
    let holder = call.parent().and_then(Node::parent);
    let is_default = |node: Node| node.kind() == "switch_default";
    holder.is_some_and(|holder| is_default(holder) || holder.parent().is_some_and(is_default))
}

/// Whether a condition tests `value`, or what has it as a member, by a type guard or an operator that works like one.
fn may_narrow(condition: Node, value: Node) -> bool {
    let owner = value.text_of("object");
    let is_tested =
        |part: Node| part.text() == value.text() || part.text() == owner || part.text_of("object") == value.text();
    condition.descendants().any(|test| {
        let is_guard = test.kind() == "arguments" || matches!(test.text_of("operator"), "in" | "instanceof" | "typeof");
        is_guard && test.children().any(is_tested)
    })
}

/// Whether the `switch` with this body has no default, and ends a function that must return a value.
fn must_return(body: Node) -> Option<bool> {
    let switch = body.parent()?;
    let is_last = switch.following().all(|next| matches!(next.kind(), "" | "comment"));
    let result = switch.parent()?.parent()?.field("return_type")?;
    let is_optional = result.descendants().any(|part| part.is_leaf() && OPTIONAL_RESULTS.contains(&part.text()));
    // An alias such as `ReactNode` may allow `undefined`.
    let may_be_optional = result.text().ends_with("Node") || result.text().contains("Generator");
    Some(is_last && !is_optional && !may_be_optional && body.child("switch_default").is_none())
}
