//! Reads the blocks of test runners such as Jest, Mocha and Playwright, which declare tests by calling functions.
//!
//! Invariant: each `it("title", …)` becomes a symbol. A `describe("title", …)` never does, and only adds its title
//! to the qualified names of the tests inside it.

use std::mem;

use super::Reader;
use super::functions::Surroundings;
use super::shapes::{bare, is_function, unquoted};
use crate::base::kinds::Kind;
use crate::base::text;
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::lang::Walk;

/// A longer title is cut, since it becomes a part of a symbol id.
const MAX_TITLE_CHARS: usize = 200;

/// A call such as `it("title", () => …)` or `describe.each(…)("title", () => …)`.
struct TestBlock<'t> {
    is_suite: bool,
    title: Node<'t>,
    function: Node<'t>,
}

impl<'t> TestBlock<'t> {
    fn parse(call: Node<'t>) -> Option<Self> {
        let callee = call.field("function")?.text();
        let first_word = callee.split(['.', '(', '`']).next()?;
        let is_suite = matches!(first_word, "describe" | "suite" | "context") || callee.starts_with("test.describe");
        if !is_suite && !matches!(first_word, "it" | "test" | "specify") {
            return None;
        }
        let mut arguments = call.field("arguments")?.children();
        let title = arguments.next().filter(|title| matches!(title.kind(), "string" | "template_string"))?;
        let function = arguments.map(bare).find(|&argument| is_function(argument))?;
        Some(Self { is_suite, title, function })
    }
}

impl Reader<'_> {
    /// Reads `call` if it declares a test or a suite, and returns whether it did.
    pub fn try_test_block(&mut self, call: Node) -> bool {
        let Some(block) = TestBlock::parse(call) else { return false };
        // The table of `it.each(table)(…)`, the title and any options are code like any other.
        self.visit_optional(call.field("function").and_then(|callee| callee.field("arguments")));
        for argument in children(call.field("arguments")).filter(|&argument| bare(argument) != block.function) {
            self.visit(argument);
        }
        let name = text::clip(text::collapse(unquoted(block.title)), MAX_TITLE_CHARS);
        if block.is_suite {
            self.suites.push(name);
            self.lambda(block.function, Surroundings::NONE);
            self.suites.pop();
        } else {
            self.test(call, &block, &name);
        }
        true
    }

    fn test(&mut self, call: Node, block: &TestBlock, name: &str) {
        // A test inside this one is qualified by this one's name, which already holds the suites.
        let suites = mem::take(&mut self.suites);
        let owner = suites.join(".");
        let declaration = Declaration {
            name,
            owner: &owner,
            body: block.function.field("body"),
            ..Declaration::new(Kind::Test, call).named(block.title)
        };
        self.function_symbol(declaration, block.function, self.this_in_lambda(block.function));
        self.suites = suites;
    }
}
