//! Reads patterns, and binds their variables to the parts of the value that is matched.
//!
//! Invariant: a bare name is a new variable in a declaration, and a constant in a `case`.

use super::types::type_in;
use super::{Reader, after, after_token};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

fn is_pattern(node: &Node) -> bool {
    node.kind().ends_with("_pattern")
}

impl Reader<'_> {
    /// Reads the pattern among the children of `final (a, b) = pair`.
    pub fn declaring_pattern(&mut self, declaration: Node, value: ExprId) {
        for pattern in declaration.children().filter(is_pattern) {
            self.pattern(pattern, value, true);
        }
    }

    /// Reads the patterns and the guard of a case, which start at `first`. The expression that is `tested` has the
    /// value `subject`.
    pub fn guarded_pattern(&mut self, first: Node, tested: Option<Node>, subject: ExprId) {
        let mut types = Vec::new();
        let mut depth = 0;
        for part in [first].into_iter().chain(after(first)) {
            match part.text() {
                "(" => depth += 1,
                ")" if depth > 0 => depth -= 1,
                ")" | ":" | "=>" => break,
                "when" => {
                    self.narrow_by_patterns(tested, &types);
                    self.visit_optional(after(part).next());
                    self.promote(after(part).next(), true);
                    return;
                }
                _ if is_pattern(&part) => types.push(self.pattern(part, subject, false)),
                _ => _ = self.visit(part),
            }
        }
        self.narrow_by_patterns(tested, &types);
    }

    /// A variable is promoted only if one pattern decides its type.
    fn narrow_by_patterns(&mut self, tested: Option<Node>, types: &[ExprId]) {
        if let [only] = *types {
            self.narrow(tested, only);
        }
    }

    /// Matches `value` against a pattern, and gives a value of the type that the pattern tests for, if any.
    fn pattern(&mut self, node: Node, value: ExprId, declares: bool) -> ExprId {
        let tested = self.annotation(type_in(node));
        let value = self.out.first(&[tested, value]);
        match node.kind() {
            "variable_pattern" => self.bind_variable(node.child("identifier").map_or("", Node::text), value),
            "constant_pattern" if declares || node.text() == "_" => self.bind_variable(node.text(), value),
            "constant_pattern" => return self.constant(node),
            "object_pattern" | "record_pattern" => self.pattern_fields(node, value, declares),
            kind => {
                let part = match kind {
                    "list_pattern" => self.out.implicit_call(value, "_item"),
                    "map_pattern" => self.out.implicit_call(value, "[]"),
                    "rest_pattern" => self.out.library("List", vec![value]),
                    _ => value,
                };
                for child in node.children() {
                    _ = if is_pattern(&child) { self.pattern(child, part, declares) } else { self.visit(child) };
                }
            }
        }
        tested
    }

    /// Reads `Color.red`, or the `Loading` that the parser is shown for `Loading()`.
    fn constant(&mut self, node: Node) -> ExprId {
        let Some(path) = node.child("qualified") else {
            let value = self.visit_optional(node.first());
            let is_class = node.source_between(node.end(), node.end() + 2) == "()";
            return if is_class { self.out.instance(value) } else { UNKNOWN };
        };
        let mut value = None;
        for name in path.children() {
            value = Some(match value {
                Some(base) => self.out.refer_member(EdgeKind::Reference, base, name),
                None => self.out.refer_name(EdgeKind::Reference, name, Space::VALUE),
            });
        }
        UNKNOWN
    }

    /// Reads the `(total: > 0, :final items)` of a pattern, whose fields are the members of `whole`.
    fn pattern_fields(&mut self, node: Node, whole: ExprId, declares: bool) {
        let first = after_token(node, "(");
        let mut position = 0;
        let mut label = None;
        let mut is_labelled = false;
        for part in first.into_iter().chain(first.into_iter().flat_map(after)) {
            if part.text() == "," {
                position += usize::from(!is_labelled);
                (label, is_labelled) = (None, false);
            } else if part.text() == ":" {
                is_labelled = true;
            } else if part.kind() == "identifier" && !is_labelled {
                label = Some(part);
            } else if is_pattern(&part) {
                let variable = part.descendants().filter(|inner| inner.kind() == "identifier").last();
                let value = match label.or(variable) {
                    Some(name) if is_labelled => self.out.refer_member(EdgeKind::Destructure, whole, name),
                    _ => self.out.item(whole, position),
                };
                self.pattern(part, value, declares);
            } else if let Some(name) = label
                && part.kind().ends_with("_operator")
            {
                self.out.refer_member(EdgeKind::Destructure, whole, name);
            } else {
                self.visit(part);
            }
        }
    }
}
