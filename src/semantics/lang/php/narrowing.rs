//! Follows what `instanceof` tests and assertions prove about a variable or a property, and what a variable can hold
//! after a branch.
//!
//! Invariant: PHP's blocks have no scopes, so whoever starts a narrowing also ends it, with [`Reader::widen_to`].

use rustc_hash::FxHashSet;

use super::Reader;
use super::names::is_name;
use super::properties::is_property_access;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, NameHash, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// A condition is followed this deep, and this many narrowings are searched. Both keep the work linear.
const MAX_LOOKED_AT: usize = 8;
/// The type parameter that a narrowed value has, whose bounds are the tested class and the declared type.
const NARROWED: &str = "<narrowed>";

/// A binding that holds only in a part of a function.
pub struct Narrowing {
    /// The code of the variable or property, which is also the name that is bound.
    subject: String,
    value: ExprId,
    /// What the subject held before.
    earlier: ExprId,
}

/// A variable that has been assigned, with what it held before.
pub struct Assignment {
    variable: String,
    earlier: ExprId,
}

/// Whether the code after a statement is never reached from it.
fn leaves(statement: Node) -> bool {
    match statement.kind() {
        "return_statement" | "continue_statement" | "break_statement" | "exit_statement" | "throw_expression" => true,
        "compound_statement" | "colon_block" | "expression_statement" => {
            statement.children().last().is_some_and(leaves)
        }
        _ => false,
    }
}

/// Gathers the subject and the class of each test in `$a instanceof B || $a instanceof C`. Returns whether the `outcome`
/// of the condition proves that one of those holds.
fn gather_alternatives<'t>(
    depth: usize,
    condition: Option<Node<'t>>,
    outcome: bool,
    tests: &mut Vec<(Node<'t>, Node<'t>)>,
) -> bool {
    let (Some(condition), Some(depth)) = (condition, depth.checked_sub(1)) else { return false };
    if condition.kind() == "parenthesized_expression" {
        return gather_alternatives(depth, condition.first(), outcome, tests);
    }
    let (left, right) = (condition.field("left"), condition.field("right"));
    match (condition.text_of("operator"), outcome) {
        ("!", _) => gather_alternatives(depth, condition.field("argument"), !outcome, tests),
        ("||" | "or", true) | ("&&" | "and", false) => {
            gather_alternatives(depth, left, outcome, tests) && gather_alternatives(depth, right, outcome, tests)
        }
        ("instanceof", true) => {
            tests.extend(left.zip(right));
            true
        }
        _ => false,
    }
}

impl Reader<'_> {
    /// Reads an `if` with its `elseif` and `else` clauses.
    pub fn if_statement(&mut self, node: Node) -> ExprId {
        let before = self.narrowings.len();
        let mut all_leave = true;
        for clause in std::iter::once(node).chain(node.fields("alternative")) {
            let condition = clause.field("condition");
            self.visit_optional(condition);
            let assigned_before = self.assignments.len();
            self.visit_assuming(clause.field("body"), condition, true);
            self.end_branch(assigned_before, clause.field("body").is_some_and(leaves));
            self.assume(condition, false);
            all_leave &= condition.is_none() || clause.field("body").is_some_and(leaves);
        }
        // After `if (!$shape instanceof Circle) return;`, the rest of the block knows that the test failed.
        if !all_leave {
            self.widen_to(before);
        }
        UNKNOWN
    }

    /// Gives a local variable a new value.
    pub fn assign_variable(&mut self, variable: &str, value: ExprId) {
        if self.out.bound_here(variable).is_some() {
            // What a test has proved does not outlast the branch.
            let recent = self.narrowings.iter().rev().take(MAX_LOOKED_AT);
            let earlier = match recent.rev().find(|narrowing| narrowing.subject == variable) {
                Some(narrowing) => narrowing.earlier,
                None => self.out.lookup(variable, Space::VALUE),
            };
            self.assignments.push(Assignment { variable: variable.to_owned(), earlier });
        }
        self.out.bind(variable, Space::VALUE, value);
    }

    /// Ends a branch that made all but the first `count` assignments. Since it may not have run, its variables can
    /// still hold what they did before it. If it `leaves`, they surely do.
    fn end_branch(&mut self, count: usize, leaves: bool) {
        let mut seen = FxHashSet::default();
        for Assignment { variable, earlier } in self.assignments.split_off(count) {
            if !seen.insert(NameHash::of(&variable)) {
                continue;
            }
            let latest = self.out.lookup(&variable, Space::VALUE);
            let value = if leaves { earlier } else { self.out.union(vec![earlier, latest]) };
            self.out.bind(&variable, Space::VALUE, value);
            self.assignments.push(Assignment { variable, earlier });
        }
    }

    /// Reads `node`, which runs only if `condition` has come out as `outcome`.
    pub fn visit_assuming(&mut self, node: Option<Node>, condition: Option<Node>, outcome: bool) -> ExprId {
        let before = self.narrowings.len();
        self.assume(condition, outcome);
        let value = self.visit_optional(node);
        self.widen_to(before);
        value
    }

    /// Narrows whatever a condition that has been read proves by its `outcome`.
    pub fn assume(&mut self, condition: Option<Node>, outcome: bool) {
        self.assume_within(MAX_LOOKED_AT, condition, outcome);
    }

    fn assume_within(&mut self, depth: usize, condition: Option<Node>, outcome: bool) {
        if depth == 0 {
            return;
        }
        let Some(condition) = condition else { return };
        if condition.kind() == "parenthesized_expression" {
            return self.assume_within(depth - 1, condition.first(), outcome);
        }
        match (condition.text_of("operator"), outcome) {
            ("!", _) => self.assume_within(depth - 1, condition.field("argument"), !outcome),
            ("&&" | "and", true) | ("||" | "or", false) => {
                self.assume_within(depth - 1, condition.field("left"), outcome);
                self.assume_within(depth - 1, condition.field("right"), outcome);
            }
            ("instanceof", true) => {
                if let Some(subject) = condition.field("left")
                    && let Some(class) = condition.field("right")
                {
                    self.narrow(subject, &[class]);
                }
            }
            ("||" | "or", true) | ("&&" | "and", false) => {
                let mut tests = Vec::new();
                if gather_alternatives(depth, Some(condition), outcome, &mut tests)
                    && let Some(&(subject, _)) = tests.first()
                    && tests.iter().all(|(other, _)| other.text() == subject.text())
                {
                    let classes: Vec<Node> = tests.into_iter().map(|(_, class)| class).collect();
                    self.narrow(subject, &classes);
                }
            }
            _ => {}
        }
    }

    /// Makes `subject` an instance of one of the `classes`. With only one, it also stays what it was.
    pub fn narrow(&mut self, subject: Node, classes: &[Node]) {
        let earlier = match subject.kind() {
            "parenthesized_expression" | "assignment_expression" => {
                if let Some(inner) = subject.first() {
                    self.narrow(inner, classes);
                }
                return;
            }
            "variable_name" if subject.text() != "$this" => self.visit(subject),
            _ if is_property_access(subject)
                && subject.first().is_some_and(|holder| holder.kind() == "variable_name") =>
            {
                self.visit(subject)
            }
            _ => return,
        };
        let mut tested = Vec::new();
        for &class in classes {
            if !is_name(class) {
                return;
            }
            let class = self.named(class.text(), Space::TYPE);
            tested.push(self.out.instance(class));
        }
        let value = if let [only] = tested[..] {
            let bounds = self.out.union(vec![only, earlier]);
            self.out.type_variable(NARROWED, bounds)
        } else {
            self.out.union(tested)
        };
        self.out.bind(subject.text(), Space::VALUE, value);
        self.narrowings.push(Narrowing { subject: subject.text().to_owned(), value, earlier });
    }

    pub fn is_narrowed(&self, code: &str) -> bool {
        self.narrowings.iter().rev().take(MAX_LOOKED_AT).any(|narrowing| narrowing.subject == code)
    }

    /// Ends all but the first `count` narrowings.
    pub fn widen_to(&mut self, count: usize) {
        for Narrowing { subject, value, .. } in self.narrowings.drain(count..) {
            self.out.expire(&subject, value);
        }
    }
}
