//! Reads Swift's patterns, which bind names and take the cases of enums apart.
//!
//! Invariant: a name in a pattern is bound only under a `let` or `var`, or in a declaration. Any
//! other is a value to compare with, and the name of a case, as in `.failure(let error)`, is neither.

use super::calls::last_name;
use super::types::{is_type, written_type};
use super::{Reader, payload_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, Role};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads the pattern of a declaration or a loop, and binds each name in it to its part of `value`.
    pub fn declare_pattern(&mut self, pattern: Node, value: ExprId, space: Space) {
        self.pattern(&[pattern], value, Some(space));
    }

    /// Reads a pattern that `value` is tested against. In a condition, the grammar leaves its `parts` side by side.
    pub fn match_pattern(&mut self, parts: &[Node], value: ExprId) {
        self.pattern(parts, value, None);
    }

    /// Binds a local. Using it is no use of the field that its value was read from.
    pub fn bind_variable(&mut self, name: &str, space: Space, value: ExprId) {
        let held = self.out.held(value);
        self.out.bind(name, space, held);
    }

    /// `binds` is the space in which names are bound, or `None` until a `let` or `var` says that they are.
    fn pattern(&mut self, parts: &[Node], matched: ExprId, mut binds: Option<Space>) {
        let mut value = self.stated_type(parts).unwrap_or(matched);
        // This is the name of the case whose associated values the brackets hold.
        let mut case = None;
        let mut in_brackets = false;
        let mut position = 0;
        for (index, &part) in parts.iter().enumerate() {
            let follows_dot = index > 0 && parts[index - 1].text() == ".";
            let precedes_dot = parts.get(index + 1).is_some_and(|next| next.text() == ".");
            match part.kind() {
                "" if part.text() == "(" => in_brackets = true,
                "" if part.text() == "," => position += 1,
                "" | "type_annotation" => {}
                "value_binding_pattern" => binds = binds.or(Some(Space::VALUE)),
                "user_type" if precedes_dot => value = self.annotation(part),
                "simple_identifier" if follows_dot => {
                    self.out.refer_member(EdgeKind::Destructure, value, part);
                    case = Some(part.text());
                }
                // This is the label of an associated value or of a tuple's item.
                "simple_identifier" if in_brackets => {}
                "simple_identifier" if let Some(space) = binds => self.bind_variable(part.text(), space, value),
                "pattern" => {
                    let inner_value = match case {
                        // An optional is read as the value that it wraps.
                        Some("some") => value,
                        Some(case) => self.out.member(value, &payload_name(case, position), Space::VALUE),
                        None if in_brackets => self.out.item(value, position),
                        None => value,
                    };
                    let inner: Vec<Node> = part.tokens().filter(|token| token.role() != Role::Comment).collect();
                    self.pattern(&inner, inner_value, binds);
                }
                // The grammar takes `State.open` for an expression.
                "navigation_expression" => {
                    let member = self.path(part, Space::VALUE, UNKNOWN);
                    self.out.refer(EdgeKind::Destructure, member, last_name(part));
                }
                _ if is_type(&part) => {}
                _ => {
                    self.visit(part);
                }
            }
        }
    }

    /// The type that a pattern gives its value, as `let error as Failure` and `let cart: Cart` do.
    fn stated_type(&mut self, parts: &[Node]) -> Option<ExprId> {
        let last = *parts.last()?;
        let written = if last.kind() == "type_annotation" { written_type(last) } else { Some(last).filter(is_type) };
        Some(self.annotation(written?))
    }
}
