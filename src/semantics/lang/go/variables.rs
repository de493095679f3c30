//! Reads what gives Go's variables and constants their values: `var`, `const` and `:=`.
//!
//! Invariant: only the names at a file's top level become symbols. Those inside a function are bound as locals.

use std::iter;

use super::Reader;
use super::declarations::declaration;
use super::indexes::is_indexed_call;
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads one entry of a `var` or `const` statement, such as `x, y int = 1, 2`.
    pub fn variables(&mut self, entry: Node) {
        if !self.out.in_module() {
            self.local_variables(entry);
            return;
        }
        let mut values = children(entry.field("value"));
        for name in entry.fields("name") {
            let value = values.next();
            if name.text() == "_" {
                // `var _ Interface = value` only checks a type.
                let declared = self.annotation_of(entry, "type");
                let initial = self.visit_optional(value);
                self.demand_fit(initial, declared, name);
            } else {
                self.package_variable(entry, name, value);
            }
        }
    }

    fn local_variables(&mut self, entry: Node) {
        let values = self.assigned_values(entry.field("value"), entry.fields("name").count());
        let declared = entry.field("type").map(|annotation| self.annotation(annotation));
        for (name, value) in entry.fields("name").zip(values) {
            self.demand_fit(value, declared.unwrap_or(UNKNOWN), name);
            self.out.bind(name.text(), Space::TERM, declared.unwrap_or(value));
        }
    }

    fn package_variable(&mut self, entry: Node, name: Node, value: Option<Node>) {
        let kind = if entry.kind() == "const_spec" { Kind::Constant } else { Kind::Variable };
        self.out.define_symbol(name.text(), Space::TERM, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration { body: value, ..declaration(kind, entry, name) });
        let initial = self.visit_optional(value);

        let explicit = last_explicit_entry(entry);
        if kind == Kind::Constant && (value.is_none() || uses_iota(entry)) {
            // Such a constant changes its value when it moves inside its group.
            let position = entry.preceding().filter(|earlier| earlier.kind() == entry.kind()).count();
            self.out.counts_from(explicit.and_then(|explicit| explicit.field("value")), position);
        }
        let declared = explicit.map_or(UNKNOWN, |explicit| self.annotation_of(explicit, "type"));
        self.demand_fit(initial, declared, name);
        let held = self.out.first(&[declared, initial]);
        self.out.yields(held, entry.field("type"));
        self.out.close(open);
    }

    /// Reads a statement or `range` clause that declares variables if it is written with `:=`.
    pub fn short_declaration(&mut self, node: Node) {
        if !node.has_token(":=") {
            self.assignment(node);
            return;
        }
        let names = children(node.field("left"));
        let values = if node.kind() == "range_clause" {
            let container = self.visit_field(node, "right");
            let key = self.out.implicit_call(container, "_key");
            let item = self.out.implicit_call(container, "_item");
            vec![key, item]
        } else {
            self.assigned_values(node.field("right"), names.clone().count())
        };
        for (name, value) in names.zip(values) {
            // `:=` reuses a variable of the same scope, which keeps its type.
            if self.out.bound_here(name.text()).is_none() {
                self.out.bind(name.text(), Space::TERM, value);
            }
        }
    }

    /// Reads the right side of an assignment to `count` names, and returns a value for each of them.
    pub fn assigned_values(&mut self, right: Option<Node>, count: usize) -> Vec<ExprId> {
        let expressions: Vec<Node> = match right {
            Some(list) if list.kind() == "expression_list" => list.children().collect(),
            Some(single) => vec![single],
            None => Vec::new(),
        };
        let mut values: Vec<ExprId> = expressions.iter().map(|&expression| self.visit(expression)).collect();
        let is_one_call =
            matches!(expressions[..], [only] if only.kind() == "call_expression" || is_indexed_call(only));
        if count > 1 && is_one_call {
            // In `file, err := open()`, each name gets one of the call's results.
            let results = values[0];
            return (0..count).map(|position| self.out.item(results, position)).collect();
        }
        values.resize(count, UNKNOWN);
        values
    }
}

/// In a group of constants, an entry with only a name repeats the type and value before it. This finds the entry
/// that spells them out, which may be `entry` itself.
fn last_explicit_entry(entry: Node) -> Option<Node> {
    let mut backwards = iter::once(entry).chain(entry.preceding());
    backwards.find(|candidate| candidate.field("value").is_some() || candidate.field("type").is_some())
}

fn uses_iota(entry: Node) -> bool {
    entry.descendants().any(|part| part.kind() == "iota")
}
