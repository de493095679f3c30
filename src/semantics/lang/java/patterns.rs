//! Reads Java's patterns, and the labels of a `switch`.
//!
//! Invariant: a record pattern uses each component that it does not skip with `_`, although it names none of them.

use super::Reader;
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// The labels of a `switch` that are one bare name, as in `case RED`.
fn bare_labels(switch: Node) -> impl Iterator<Item = Node> {
    let labels = children(switch.field("body")).flat_map(Node::children).filter(|part| part.kind() == "switch_label");
    labels.flat_map(Node::children).filter(|label| label.kind() == "identifier")
}

impl Reader<'_> {
    pub fn switch(&mut self, node: Node) -> ExprId {
        let subject = self.visit_field(node, "condition");
        self.demand_coverage(node, subject);
        if bare_labels(node).next().is_some() {
            // Such a name is a constant of the subject's enum before it is anything in scope.
            let open = self.out.open(Declaration::new(Kind::Function, node));
            self.out.receives(subject);
            for label in bare_labels(node) {
                self.visit(label);
            }
            self.out.close(open);
        }
        self.visit_field(node, "body");
        UNKNOWN
    }

    /// Reads all of a label but its bare names, which [`Self::switch`] has read.
    pub fn switch_label(&mut self, node: Node) -> ExprId {
        for part in node.children().filter(|part| part.kind() != "identifier") {
            self.visit(part);
        }
        UNKNOWN
    }

    /// Reads `Circle circle`. With `var` for its type, the variable holds `matched`.
    pub fn type_pattern(&mut self, node: Node, matched: ExprId) -> ExprId {
        let tested = self.optional_annotation(node.first());
        let value = self.out.first(&[tested, matched]);
        if let Some(name) = node.child("identifier") {
            self.out.bind(name.text(), Space::VALUE, value);
        }
        UNKNOWN
    }

    /// Reads `Point(var x, _)`.
    pub fn record_pattern(&mut self, node: Node) -> ExprId {
        let Some(name) = node.first() else { return UNKNOWN };
        let record = self.named_type(name, EdgeKind::Type);
        for (position, part) in children(node.child("record_pattern_body")).enumerate() {
            if part.text() == "_" {
                continue;
            }
            let component = self.out.item(record, position);
            self.out.refer(EdgeKind::Destructure, component, part);
            if part.kind() == "record_pattern" {
                self.record_pattern(part);
            } else {
                self.type_pattern(part, component);
            }
        }
        UNKNOWN
    }
}
