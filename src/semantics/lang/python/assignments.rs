//! Reads what gives Python's variables their values: assignments, loop targets and `as` clauses.
//!
//! Invariant: as in Python itself, a name that is assigned anywhere in a scope belongs to all of that scope, unless
//! `global` or `nonlocal` says otherwise.

use super::keys::may_have_keys;
use super::{Reader, last_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Need, Space, UNKNOWN};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads `left = right` or `left: Type = right`, and returns the value that is assigned.
    pub fn assignment(&mut self, node: Node) -> ExprId {
        if let Some(symbol) = self.module_variable(node).or_else(|| self.class_attribute(node)) {
            return symbol;
        }
        let value = self.assigned_value(node);
        let Some(left) = node.field("left") else { return value };
        if left.kind() == "identifier" && node.field("type").is_some() {
            self.declared_types.insert(self.variable_here(left.text()), value);
        }
        self.assign(left, value);
        value
    }

    /// Returns a value of the declared type, or else the value of the right side.
    pub fn assigned_value(&mut self, assignment: Node) -> ExprId {
        let annotation = assignment.field("type");
        let declared = annotation.map(|annotation| self.annotation(annotation));
        let value = self.right_side(assignment, declared);
        let Some(annotation) = annotation else { return value };
        let declared = declared.unwrap_or(UNKNOWN);
        self.out.demand(Need::Fits { value, wanted: declared }, assignment);
        // `limit: Final = 3` names no type.
        let is_bare_qualifier =
            !annotation.text().contains('[') && matches!(last_name(annotation), "Final" | "ClassVar");
        if is_bare_qualifier { value } else { self.out.first(&[declared, value]) }
    }

    fn right_side(&mut self, assignment: Node, declared: Option<ExprId>) -> ExprId {
        let Some(right) = assignment.field("right") else { return UNKNOWN };
        let Some(left) = assignment.field("left") else { return UNKNOWN };
        if left.text() == "__all__" {
            self.exported_names(right);
        }
        self.note_unknown_module(left, right);
        if self.out.in_module() {
            reading::variable(self, assignment);
        }
        if !may_have_keys(right) {
            return self.visit(right);
        }
        let expected = match declared {
            Some(declared) => declared,
            None if left.kind() == "attribute" && left.first().is_some_and(Node::is_leaf) => self.path(left),
            None => self.declared_types.get(&self.variable_here(left.text())).copied().unwrap_or(UNKNOWN),
        };
        self.visit_as(right, expected)
    }

    /// Reads `left += right`, after which `left` is taken to keep its type.
    pub fn augmented_assignment(&mut self, node: Node) {
        self.right_side(node, None);
        if let Some(left) = node.field("left") {
            self.refer_write(left);
        }
    }

    /// Records that `target` is changed or deleted.
    pub fn refer_write(&mut self, target: Node) {
        match target.kind() {
            "identifier" | "attribute" => {
                self.refer_path(EdgeKind::Write, target);
            }
            "subscript" => {
                self.subscript(EdgeKind::Write, target);
            }
            "delete_statement" | "expression_list" | "tuple" | "list" | "parenthesized_expression" => {
                for part in target.children() {
                    self.refer_write(part);
                }
            }
            _ => {
                self.visit(target);
            }
        }
    }

    /// Gives `value` to `target`, which is a name, a pattern that unpacks the value, an attribute or a subscript.
    pub fn assign(&mut self, target: Node, value: ExprId) {
        match target.kind() {
            "identifier" => self.assign_name(target, value),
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
                self.assign_attribute(target, value);
                self.forget_narrowing(target);
                self.refer_write(target);
            }
        }
    }

    fn assign_name(&mut self, target: Node, assigned: ExprId) {
        let name = target.text();
        if let Some(class) = self.class_of_body()
            && self.assign_in_class(class, target, assigned)
        {
            return;
        }
        let variable = self.variable_here(name);
        let is_outer = self.not_local.contains(&variable);
        if is_outer || (self.out.in_module() && self.module_variables.contains(name)) {
            self.refer_write(target);
        }
        if is_outer {
            return;
        }
        // The declared type stands in when the linker cannot tell what was assigned.
        let value = match self.declared_types.get(&variable) {
            Some(&declared) if declared != assigned => self.out.first(&[assigned, declared]),
            _ if self.out.in_module() => assigned,
            _ => self.out.held(assigned),
        };
        self.out.hoist(variable.scope, name, Space::ANY, value);
    }

    /// Reads the `for left in right` of a loop or a comprehension.
    pub fn loop_header(&mut self, node: Node) {
        let iterable = self.visit_field(node, "right");
        let item = self.item_of(iterable);
        if let Some(target) = node.field("left") {
            self.assign(target, item);
        }
    }

    /// What a loop over `iterable` gets.
    pub fn item_of(&mut self, iterable: ExprId) -> ExprId {
        let iterator = self.out.implicit_call(iterable, "__iter__");
        self.out.implicit_call(iterator, "__next__")
    }

    /// Reads the `source as target` of a `with` or an `except`.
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
}
