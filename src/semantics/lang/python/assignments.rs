//! Reads what gives Python's variables their values: assignments, loop targets, `as` clauses and `case` patterns.
//!
//! Invariant: as in Python itself, a name that is assigned anywhere in a scope belongs to all of that scope, unless
//! `global` or `nonlocal` says otherwise.

use super::{Reader, last_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads `left = right` or `left: Type = right`, and returns the value that is assigned.
    pub fn assignment(&mut self, node: Node) -> ExprId {
        if let Some(symbol) = self.module_variable(node) {
            return symbol;
        }
        let value = self.assigned_value(node);
        let Some(left) = node.field("left") else { return value };
        if left.kind() == "identifier" {
            let annotation = node.field("type");
            if annotation.is_some() {
                self.declared_types.insert(self.variable_here(left.text()), value);
            }
            if self.class_of_body().is_some() {
                self.out.field(left.text(), annotation);
            }
        }
        self.assign(left, value);
        value
    }

    /// Returns a value of the declared type, or else the value of the right side.
    pub fn assigned_value(&mut self, assignment: Node) -> ExprId {
        let value = self.visit_field(assignment, "right");
        let Some(annotation) = assignment.field("type") else { return value };
        let declared = self.annotation(annotation);
        // `limit: Final = 3` names no type.
        let is_bare_qualifier =
            !annotation.text().contains('[') && matches!(last_name(annotation), "Final" | "ClassVar");
        if is_bare_qualifier { value } else { self.out.first(&[declared, value]) }
    }

    /// Gives `value` to `target`, which is a name, a pattern that unpacks the value, an attribute or a subscript.
    pub fn assign(&mut self, target: Node, value: ExprId) {
        match target.kind() {
            "identifier" => self.assign_name(target.text(), value),
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => {
                for (position, part) in target.children().enumerate() {
                    let item = self.out.item(value, position);
                    self.assign(part, item);
                }
            }
            "as_pattern_target" | "parenthesized_expression" => {
                for inner in target.children() {
                    self.assign(inner, value);
                }
            }
            "list_splat_pattern" => {
                for rest in target.children() {
                    self.assign(rest, UNKNOWN);
                }
            }
            _ => {
                self.visit(target);
                // `self.name = value` adds a member to the class.
                if let Some(receiver) = &self.receiver
                    && target.text_of("object") == receiver.name
                {
                    self.out.add_member(receiver.class, target.text_of("attribute"), Space::ANY, value, Reach::Both);
                }
            }
        }
    }

    fn assign_name(&mut self, name: &str, assigned: ExprId) {
        let variable = self.variable_here(name);
        if self.not_local.contains(&variable) {
            return;
        }
        // The declared type stands in when the linker cannot tell what was assigned.
        let value = match self.declared_types.get(&variable) {
            Some(&declared) if declared != assigned => self.out.first(&[assigned, declared]),
            _ => assigned,
        };
        self.out.hoist(variable.scope, name, Space::ANY, value);
    }

    /// Reads the `for left in right` of a loop or a comprehension.
    pub fn loop_header(&mut self, node: Node) {
        let iterable = self.visit_field(node, "right");
        let iterator = self.out.implicit_call(iterable, "__iter__");
        let item = self.out.implicit_call(iterator, "__next__");
        if let Some(target) = node.field("left") {
            self.assign(target, item);
        }
    }

    /// Reads the `source as target` of a `with`, an `except` or a `case`.
    pub fn as_pattern(&mut self, node: Node) {
        let Some(source) = node.first() else { return };
        let Some(target) = node.children().last() else { return };
        let catches_exception = node.parent().is_some_and(|parent| parent.kind() == "except_clause");
        let value = if catches_exception {
            self.annotation(source)
        } else {
            let manager = self.visit(source);
            let entered = self.out.implicit_call(manager, "__enter__");
            let entered_async = self.out.implicit_call(manager, "__aenter__");
            self.out.first(&[entered, entered_async])
        };
        self.assign(target, value);
    }

    /// Reads the pattern of a `case`. `Point(…)` and `Color.RED` are references, and a bare name captures a value.
    pub fn case_pattern(&mut self, pattern: Node) {
        for name in pattern.descendants().filter(|part| part.kind() == "dotted_name") {
            let Some(first) = name.first() else { continue };
            let is_class = name.parent().is_some_and(|parent| parent.kind() == "class_pattern");
            let has_dots = first.end() < name.end();
            if is_class || has_dots {
                let mut value = self.out.lookup(first.text(), Space::ANY);
                for part in name.children().skip(1) {
                    value = self.out.member(value, part.text(), Space::ANY);
                }
                self.out.refer(EdgeKind::Reference, value, name);
            } else {
                self.assign(first, UNKNOWN);
            }
        }
    }
}
