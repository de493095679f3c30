//! Gives a variable a more exact type in the code that runs only if `instanceof` or a type guard has accepted it.
//!
//! Invariant: only locals are narrowed, and the narrowed binding lives in a scope that ends with the guarded code.

use super::Reader;
use super::literals::Wanted;
use super::shapes::bare;
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId, Space};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads `test`, and then the `guarded` code that runs only if the test holds. Returns the value of that code,
    /// which should have the type `expected`.
    pub fn visit_where(&mut self, test: Node, guarded: Option<Node>, expected: ExprId) -> ExprId {
        self.scoped(|reader| {
            reader.narrow(bare(test));
            reader.visit_optional_wanted(guarded, Wanted::passed(expected))
        })
    }

    /// Reads a test, and binds variables to the types that they have when it holds.
    fn narrow(&mut self, test: Node) {
        let operator = test.text_of("operator");
        if operator == "&&" {
            for part in test.children() {
                self.narrow(bare(part));
            }
            return;
        }
        let result = self.visit(test);
        if operator == "instanceof"
            && let Some(class) = test.field("right")
        {
            let class = self.path(class);
            let tested = self.out.instance(class);
            self.bind_tested(test, test.field("left"), tested);
        } else {
            // A guard such as `isUser(x): x is User` returns the library's `Guard<User>`, whose `_tested` is the type.
            let tested = self.out.implicit_call(result, "_tested");
            let first_argument = test.field("arguments").and_then(Node::first);
            self.bind_tested(test, first_argument, tested);
        }
    }

    /// Binds the `subject` of a test to the `tested` type, if the subject is a local variable.
    fn bind_tested(&mut self, test: Node, subject: Option<Node>, tested: ExprId) {
        let Some(subject) = subject else { return };
        if subject.kind() != "identifier" || self.out.local(subject.text()).is_none() {
            return;
        }
        let value = if test.kind() == "call_expression" {
            // Most calls are not guards, and only the linker can tell, so the variable's own type stays as a fallback.
            let declared = self.out.lookup(subject.text(), Space::TERM);
            self.out.add(Expr::Narrowed { declared, tested })
        } else {
            tested
        };
        self.out.bind(subject.text(), Space::TERM, value);
    }
}
