//! Gives a Python variable a more exact type in the code that runs only if `isinstance` has accepted it.
//!
//! Invariant: only locals and attributes inside a function are narrowed, and never a method's receiver. A branch has no
//! scope of its own, so its narrowed bindings are ended one by one when it is over.

use super::Reader;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// A longer chain of attributes is not narrowed, so that reading one takes linear time.
const MAX_PATH_BYTES: usize = 100;

/// A variable, with a value of the type that a test has shown it to have.
struct Narrowed<'t> {
    name: &'t str,
    value: ExprId,
}

impl Reader<'_> {
    /// Reads an `if` statement or an `elif` clause.
    pub fn branch(&mut self, node: Node) {
        let Some(test) = node.field("condition") else { return };
        let consequence = node.field("consequence");
        self.visit(test);
        let narrowed = self.narrow(test);
        self.visit_optional(consequence);
        self.widen(narrowed);
        for alternative in node.fields("alternative") {
            self.visit(alternative);
        }
        // After `if not isinstance(x, T): return`, `x` is a `T`.
        if test.kind() == "not_operator"
            && consequence.is_some_and(ends_with_jump)
            && let Some(negated) = test.first()
        {
            self.narrow(negated);
        }
    }

    /// Reads an `assert`, or the `if` of a comprehension. Its test holds in the rest of the scope.
    pub fn guard(&mut self, node: Node) {
        self.visit_children(node);
        if let Some(test) = node.first() {
            self.narrow(test);
        }
    }

    /// Reads an expression that is evaluated only if `test` holds. The caller has already visited `test`.
    pub fn visit_where(&mut self, test: Node, node: Node) -> ExprId {
        // In a long chain of `and`, narrowing by all that came before would take quadratic time.
        let last_test = test.field("right").unwrap_or(test);
        let narrowed = self.narrow(last_test);
        let value = self.visit(node);
        self.widen(narrowed);
        value
    }

    /// Binds variables to the types that they have when `test` holds, and returns those bindings.
    fn narrow<'t>(&mut self, test: Node<'t>) -> Vec<Narrowed<'t>> {
        if test.kind() == "parenthesized_expression" || test.text_of("operator") == "and" {
            return test.children().flat_map(|part| self.narrow(part)).collect();
        }
        if test.text_of("function") != "isinstance" {
            return Vec::new();
        }
        let arguments: Vec<Node> = children(test.field("arguments")).collect();
        let [subject, class] = arguments[..] else { return Vec::new() };
        if subject.kind() == "attribute" && subject.text().len() <= MAX_PATH_BYTES && self.out.namespace().is_none() {
            // Such a subject is bound as if `self.shape` were one name.
            self.narrowed_attributes.insert(subject.text().to_owned());
        } else if !self.can_narrow(subject) {
            return Vec::new();
        }
        let value = self.annotation(class);
        self.out.bind(subject.text(), Space::ANY, value);
        vec![Narrowed { name: subject.text(), value }]
    }

    /// What `attribute` is where it stands, given the value that it is `declared` to have.
    pub fn narrowed_attribute(&mut self, attribute: Node, declared: ExprId) -> ExprId {
        if !self.was_narrowed(attribute) {
            return declared;
        }
        let tested = self.out.lookup(attribute.text(), Space::ANY);
        self.out.add(Expr::Narrowed { declared, tested })
    }

    /// An attribute that is assigned again is no longer what a test has shown.
    pub fn forget_narrowing(&mut self, attribute: Node) {
        if self.was_narrowed(attribute) && self.out.namespace().is_none() {
            self.out.bind(attribute.text(), Space::ANY, UNKNOWN);
        }
    }

    fn was_narrowed(&self, attribute: Node) -> bool {
        attribute.text().len() <= MAX_PATH_BYTES && self.narrowed_attributes.contains(attribute.text())
    }

    fn can_narrow(&mut self, subject: Node) -> bool {
        let is_local = subject.kind() == "identifier" && self.out.local(subject.text()).is_some();
        let is_receiver = self.receiver.as_ref().is_some_and(|receiver| receiver.name == subject.text());
        is_local && !is_receiver
    }

    /// Ends the bindings that [`Self::narrow`] made.
    fn widen(&mut self, narrowed: Vec<Narrowed>) {
        for variable in narrowed {
            self.out.expire(variable.name, variable.value);
        }
    }
}

/// Whether the last statement of `block` keeps the code after the block from running.
fn ends_with_jump(block: Node) -> bool {
    let Some(last) = block.children().last() else { return false };
    matches!(last.kind(), "return_statement" | "raise_statement" | "continue_statement")
}
