//! Reads conditions and the branches that they guard, and follows the smart casts that they make.
//!
//! A cast is not a new variable, since what is cast can be a property or a path such as `event.door`, whose uses must
//! still be recorded. It only changes the value that the same words give.
//!
//! Invariant: a cast holds in the code that its test guards, or to the end of the block after an early exit, and ends
//! when its subject is assigned.

use super::Reader;
use super::types::written_type;
use crate::base::kinds::Kind;
use crate::semantics::extract::{Declaration, Node, ScopeId, children};
use crate::semantics::facts::{ExprId, UNKNOWN};
use crate::semantics::lang::Walk;

/// Only so many of the latest casts count, which keeps the work linear.
const MAX_CASTS: usize = 24;
/// A longer expression is not the subject of a cast.
const MAX_SUBJECT_BYTES: usize = 100;
/// The name of the type that has the members of both the declared type and the tested one.
const BOTH_TYPES: &str = "<cast>";

/// What a test such as `shape is Circle` proves.
#[derive(Clone)]
pub struct Cast {
    /// The text of what was tested.
    subject: String,
    /// The local variable that the subject starts with, which tells it from another of that name.
    local: Option<(ScopeId, ExprId)>,
    value: ExprId,
}

/// The casts that hold if a condition is true, and those that hold if it is false.
#[derive(Default)]
struct Proof {
    if_true: Vec<Cast>,
    if_false: Vec<Cast>,
}

impl Proof {
    fn negated(self) -> Self {
        Self { if_true: self.if_false, if_false: self.if_true }
    }
}

impl Reader<'_> {
    /// The value that a cast gives to the code `subject` here.
    pub fn narrowed(&mut self, subject: &str) -> Option<ExprId> {
        let cast = self.casts.iter().rev().take(MAX_CASTS).find(|cast| cast.subject == subject)?;
        if self.out.local(first_name(subject)) == cast.local { Some(cast.value) } else { None }
    }

    pub fn forget_casts_of(&mut self, subject: &str) {
        for cast in self.casts.iter_mut().rev().take(MAX_CASTS).filter(|cast| cast.subject == subject) {
            cast.subject.clear();
        }
    }

    /// Runs `read`, and ends the casts that it has made.
    pub fn block<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer_casts = self.casts.len();
        let result = read(self);
        self.casts.truncate(outer_casts);
        result
    }

    /// Reads `shape as Circle`, after which `shape` is known to be one.
    pub fn as_expression(&mut self, node: Node) -> ExprId {
        let Some(subject) = node.first() else { return UNKNOWN };
        let declared = self.visit(subject);
        let tested = self.annotation_of(node);
        if node.has_token("as") && subject.kind() != "this_expression" {
            let cast = self.cast(subject, declared, tested);
            self.casts.extend(cast);
        }
        tested
    }

    /// Reads a condition whose casts hold nowhere outside it.
    pub fn boolean(&mut self, node: Node) -> ExprId {
        self.condition(node);
        self.out.library("Boolean", Vec::new())
    }

    /// Reads the condition in `require(shape is Circle)`, which holds from there on.
    pub fn assertion(&mut self, node: Node) -> ExprId {
        let proof = self.condition(node);
        self.casts.extend(proof.if_true);
        self.out.library("Boolean", Vec::new())
    }

    pub fn if_expression(&mut self, node: Node) -> ExprId {
        let proof = node.field("condition").map(|condition| self.condition(condition)).unwrap_or_default();
        let consequence = self.branch(node.field("consequence"), &proof.if_true);
        let alternative = self.branch(node.field("alternative"), &proof.if_false);
        if node.field("consequence").is_some_and(always_exits) {
            self.casts.extend(proof.if_false);
        } else if node.field("alternative").is_some_and(always_exits) {
            self.casts.extend(proof.if_true);
        }
        self.out.first(&[consequence, alternative])
    }

    pub fn while_statement(&mut self, node: Node) -> ExprId {
        let proof = node.first().map(|condition| self.condition(condition)).unwrap_or_default();
        self.branch(node.child("control_structure_body"), &proof.if_true);
        UNKNOWN
    }

    pub fn when_expression(&mut self, node: Node) -> ExprId {
        let header = node.child("when_subject");
        let mut subject = children(header).last();
        let value = self.visit_optional(subject);
        super::completeness::demand_coverage(self.out, node, value);
        // In `when (val shape = next())`, the entries test the new variable.
        if let Some(variable) = header.and_then(|header| header.child("variable_declaration")) {
            self.bind_pattern(variable, value);
            subject = variable.first().or(subject);
        }
        let mut results = Vec::new();
        for entry in node.children().filter(|part| part.kind() == "when_entry") {
            results.push(self.when_entry(entry, subject, value));
        }
        self.out.first(&results)
    }

    /// `value` is that of the `subject`, if the `when` has one.
    fn when_entry(&mut self, entry: Node, subject: Option<Node>, value: ExprId) -> ExprId {
        let mut proofs = Vec::new();
        for test in entry.children().filter(|part| part.kind() == "when_condition").filter_map(Node::first) {
            proofs.push(match subject {
                Some(subject) if test.kind() == "type_test" => self.type_test(test, subject, value),
                _ => self.condition(test),
            });
        }
        // An entry with several conditions proves none of them.
        let mut proof = if proofs.len() == 1 { proofs.remove(0) } else { Proof::default() };
        if let Some(guard) = entry.child("guard_condition").and_then(Node::first) {
            let of_guard = self.assuming(&proof.if_true, guard, |reader| reader.condition(guard));
            proof.if_true.extend(of_guard.if_true);
            proof.if_false.clear();
        }
        let result = self.branch(entry.child("control_structure_body"), &proof.if_true);
        self.casts.extend(proof.if_false);
        result
    }

    fn condition(&mut self, node: Node) -> Proof {
        let (Some(left), Some(right)) = (node.first(), node.children().last()) else {
            self.visit(node);
            return Proof::default();
        };
        match node.kind() {
            "parenthesized_expression" => self.condition(left),
            "prefix_expression" if node.has_token("!") => self.condition(right).negated(),
            "conjunction_expression" => {
                let first = self.condition(left).if_true;
                let second = self.assuming(&first, right, |reader| reader.condition(right)).if_true;
                Proof { if_true: latest_of(first, second), if_false: Vec::new() }
            }
            "disjunction_expression" => {
                let first = self.condition(left).if_false;
                let second = self.assuming(&first, right, |reader| reader.condition(right)).if_false;
                Proof { if_true: Vec::new(), if_false: latest_of(first, second) }
            }
            "check_expression" if node.has_token("is") => {
                let declared = self.visit(left);
                self.type_test(node, left, declared)
            }
            "check_expression" => {
                self.visit_children(node);
                Proof::default()
            }
            _ => {
                self.visit(node);
                Proof::default()
            }
        }
    }

    /// Reads the `is Circle` or `!is Circle` in `test`.
    fn type_test(&mut self, test: Node, subject: Node, declared: ExprId) -> Proof {
        let tested = written_type(test).map_or(UNKNOWN, |written| self.annotation(written));
        let proof = Proof { if_true: self.cast(subject, declared, tested).into_iter().collect(), if_false: Vec::new() };
        if test.has_token("!") { proof.negated() } else { proof }
    }

    fn cast(&mut self, subject: Node, declared: ExprId, tested: ExprId) -> Option<Cast> {
        let text = subject.text();
        let is_path = matches!(subject.kind(), "simple_identifier" | "navigation_expression" | "this_expression");
        if !is_path || text.len() > MAX_SUBJECT_BYTES || text.contains('(') {
            return None;
        }
        let bounds = self.out.union(vec![tested, declared]);
        let value = self.out.type_variable(BOTH_TYPES, bounds);
        Some(Cast { subject: text.to_owned(), local: self.out.local(first_name(text)), value })
    }

    fn branch(&mut self, body: Option<Node>, casts: &[Cast]) -> ExprId {
        let Some(body) = body else { return UNKNOWN };
        self.assuming(casts, body, |reader| reader.visit(body))
    }

    /// Runs `read`, which reads `code`, with the casts in force.
    fn assuming<T>(&mut self, casts: &[Cast], code: Node, read: impl FnOnce(&mut Self) -> T) -> T {
        self.block(|reader| {
            reader.casts.extend_from_slice(casts);
            let Some(of_this) = casts.iter().rfind(|cast| cast.subject == "this") else { return read(reader) };
            // A cast of `this` changes what bare names mean, as the receiver of a lambda does.
            let open = reader.out.open(Declaration::new(Kind::Function, code));
            reader.out.receives(of_this.value);
            let outer_this = std::mem::replace(&mut reader.this, of_this.value);
            let result = read(reader);
            reader.this = outer_this;
            reader.out.close(open);
            result
        })
    }
}

fn latest_of(mut earlier: Vec<Cast>, later: Vec<Cast>) -> Vec<Cast> {
    earlier.extend(later);
    earlier.split_off(earlier.len().saturating_sub(MAX_CASTS))
}

/// Gives `event` for `event?.door`.
fn first_name(path: &str) -> &str {
    path.split(['.', '?', '!']).next().unwrap_or(path).trim()
}

/// Whether a branch ends in `return`, `throw`, `break`, `continue` or a call of `error`.
fn always_exits(body: Node) -> bool {
    let Some(last) = body.child("statements").unwrap_or(body).children().last() else { return false };
    last.kind() == "jump_expression" || last.text().starts_with("error(")
}
