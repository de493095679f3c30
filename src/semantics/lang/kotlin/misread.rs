//! Reads again the top-level declarations that the grammar takes for expressions.
//!
//! To the grammar, `public interface Box<T> { … }` can also be the infix call of a function `interface`, and at times it
//! prefers that. A class's body holds no expressions, so the same text is parsed once more inside one.
//!
//! Invariant: the second parse keeps every line and column, so its symbols have their true places.

use super::Reader;
use crate::semantics::extract::{Claim, Node, Role, Tree, children};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads one statement of a file.
    pub fn top_level(&mut self, node: Node) {
        if !is_misread_declaration(node) || !self.read_again(node) {
            self.visit(node);
        }
    }

    /// Returns whether `node` could be read as declarations.
    fn read_again(&mut self, node: Node) -> bool {
        let first = node.preceding().take_while(|before| before.role() == Role::Comment).last().unwrap_or(node);
        let (line, column) = first.start_position();
        let indentation = " ".repeat(column as usize);
        let text = format!("class Wrapper {{\n{indentation}{}\n}}\n", node.source_between(first.start(), node.end()));
        let Ok(tree) = Tree::parse(node.grammar(), &text, line - 1) else { return false };
        if tree.has_errors {
            return false;
        }
        for declaration in children(tree.root().first().and_then(|wrapper| wrapper.child("class_body"))) {
            self.visit(declaration);
        }
        node.claim(Claim::Symbol);
        true
    }
}

/// Whether an expression has a keyword of a declaration among the names before its first lambda.
fn is_misread_declaration(node: Node) -> bool {
    let mut header = node.descendants().take_while(|part| part.kind() != "lambda_literal");
    let is_keyword = |word: &str| matches!(word, "class" | "interface" | "object" | "fun" | "val" | "var");
    node.kind().ends_with("_expression")
        && header.any(|part| part.kind() == "simple_identifier" && is_keyword(part.text()))
}
