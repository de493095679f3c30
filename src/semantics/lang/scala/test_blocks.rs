//! Reads the tests of ScalaTest, MUnit, specs2 and the like, which are declared by calls in the body of a class.
//!
//! Invariant: each test becomes a symbol. A group never does, and only adds its title to the names of its tests.

use super::Reader;
use crate::base::kinds::Kind;
use crate::base::text;
use crate::semantics::extract::{Declaration, Node};

/// A longer title is cut, since it becomes a part of a symbol id.
const MAX_TITLE_CHARS: usize = 200;

struct Block<'t> {
    is_group: bool,
    title: String,
    body: Node<'t>,
}

impl<'t> Block<'t> {
    /// Reads `test("adds") { … }` or `describe("A cart") { … }`.
    fn of_call(call: Node<'t>) -> Option<Self> {
        let head = call.field("function").filter(|head| head.kind() == "call_expression")?;
        let is_group = match head.text_of("function") {
            "describe" | "suite" | "Feature" | "feature" => true,
            "test" | "it" | "they" | "property" | "Scenario" | "scenario" => false,
            _ => return None,
        };
        let title = head.field("arguments")?.first().filter(is_string)?;
        Some(Self { is_group, title: unquoted(title), body: call.field("arguments")? })
    }

    /// Reads `"adds" in { … }`, `"A cart" should "add" in { … }` or `"A cart" should { … }`.
    fn of_infix(call: Node<'t>) -> Option<Self> {
        let is_group = match call.text_of("operator") {
            "should" | "must" | "can" | "when" | "-" => true,
            "in" | ">>" => false,
            _ => return None,
        };
        let (subject, body) = (call.field("left")?, call.field("right")?);
        if is_group && !matches!(body.kind(), "block" | "colon_argument") {
            return None;
        }
        let has_verb = matches!(subject.text_of("operator"), "should" | "must" | "can");
        let is_title = is_string(&subject) || (has_verb && subject.field("right").is_some_and(|end| is_string(&end)));
        if is_title { Some(Self { is_group, title: unquoted(subject), body }) } else { None }
    }
}

fn is_string(node: &Node) -> bool {
    matches!(node.kind(), "string" | "interpolated_string_expression")
}

fn unquoted(title: Node) -> String {
    let written = title.child("interpolated_string").unwrap_or(title);
    text::clip(text::collapse(&written.text().replace('"', "")), MAX_TITLE_CHARS)
}

impl Reader<'_> {
    /// Reads `call` if it declares a test or a group of tests.
    pub fn test_block(&mut self, call: Node) -> Option<()> {
        let is_infix = call.kind() == "infix_expression";
        let block = if is_infix { Block::of_infix(call) } else { Block::of_call(call) }?;
        let read = |reader: &mut Self| if is_infix { reader.infix_call(call) } else { reader.call(call) };
        if block.is_group {
            self.suites.push(block.title);
            read(self);
            self.suites.pop();
            return Some(());
        }
        // A test inside this one is qualified by this one's name, which already holds the groups.
        let suites = std::mem::take(&mut self.suites);
        let owner = suites.join(".");
        let declaration = Declaration::new(Kind::Test, call);
        let open =
            self.out.open(Declaration { name: &block.title, owner: &owner, body: Some(block.body), ..declaration });
        read(self);
        self.out.close(open);
        self.suites = suites;
        Some(())
    }
}
