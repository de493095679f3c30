//! Reads the types that JavaScript states in doc comments, such as `@param {User} user`.
//!
//! Such a type is written in TypeScript, so it is parsed with that grammar and read like any annotation.
//!
//! Invariant: only JavaScript files take types from their comments, and a type that does not parse is unknown.

use std::ptr;

use super::{JAVASCRIPT, Reader, TYPESCRIPT};
use crate::semantics::extract::{Node, Role, Tree};
use crate::semantics::facts::{ExprId, UNKNOWN};

/// How many nodes are checked for a comment before them, from the documented one outwards. It is enough to get from the
/// function in `export const f = () => {}` to the `export`.
const MAX_LEVELS_TO_COMMENT: usize = 4;

/// A tag of a doc comment that gives a type.
#[derive(Clone, Copy)]
pub enum Tag<'t> {
    /// `@type {T}` gives the type of a variable or an expression.
    Type,
    /// `@param {T} name` gives the type of the parameter of this name.
    Param(&'t str),
    /// `@return {T}` or `@returns {T}` gives the type of a function's result.
    Return,
}

impl Tag<'_> {
    fn keyword(self) -> &'static str {
        match self {
            Self::Type => "@type",
            Self::Param(_) => "@param",
            Self::Return => "@return",
        }
    }

    /// Whether a tag with the right keyword is the one that is wanted, given the text after its type.
    fn accepts(self, after_type: &str) -> bool {
        let Self::Param(name) = self else { return true };
        if name.is_empty() {
            return true;
        }
        // An optional parameter is written `[name]`, and `name.field` describes only a part of the parameter.
        let Some(after_name) = after_type.trim_start_matches([' ', '[']).strip_prefix(name) else { return false };
        !after_name.starts_with(|letter: char| letter.is_alphanumeric() || letter == '.')
    }
}

impl Reader<'_> {
    /// Returns a value of the type that `tag` gives in the doc comment of `node`. It is unknown without that tag.
    pub fn documented(&mut self, node: Node, tag: Tag) -> ExprId {
        if !is_in_javascript(node) {
            return UNKNOWN;
        }
        let Some(comment) = doc_comment(node) else { return UNKNOWN };
        let Some(written) = written_type(comment.text(), tag) else { return UNKNOWN };
        self.parse_and_read_type(written, node.line())
    }

    /// Reads the text of a type, and records its references on `line`.
    fn parse_and_read_type(&mut self, written: &str, line: u32) -> ExprId {
        // JSDoc also spells `Array<T>` as `Array.<T>`.
        let alias = format!("type T = {};", written.replace(".<", "<"));
        let Some(grammar) = TYPESCRIPT.grammar() else { return UNKNOWN };
        let Ok(tree) = Tree::parse(grammar, &alias, line) else { return UNKNOWN };
        if tree.has_errors {
            return UNKNOWN;
        }
        let Some(annotation) = tree.root().first().and_then(|alias| alias.field("value")) else { return UNKNOWN };
        // A method would become a symbol, which needs a place in the file's own text.
        if annotation.descendants().any(|part| part.kind() == "method_signature") {
            return UNKNOWN;
        }
        self.naming_fields(false, |reader| reader.annotation(annotation))
    }
}

pub fn is_in_javascript(node: Node) -> bool {
    JAVASCRIPT.grammar().is_some_and(|javascript| ptr::eq(node.grammar(), javascript))
}

/// Finds the doc comment before `node`, or before the statement or member around it that starts on the same line.
fn doc_comment(node: Node) -> Option<Node> {
    let outwards = node.and_ancestors().take(MAX_LEVELS_TO_COMMENT);
    let on_same_line = outwards.take_while(|outer| outer.line() == node.line());
    on_same_line
        .filter_map(|outer| outer.preceding().next())
        .find(|before| before.role() == Role::Comment && before.text().starts_with("/**"))
}

/// Finds the type that `tag` gives in `comment`, without JSDoc's marks for optional and nullable values.
fn written_type<'t>(comment: &'t str, tag: Tag) -> Option<&'t str> {
    for after_keyword in comment.split(tag.keyword()).skip(1) {
        // The `s` is that of `@returns`.
        let Some(inside) = after_keyword.trim_start_matches(['s', ' ']).strip_prefix('{') else { continue };
        let Some(end) = closing_brace(inside) else { continue };
        if tag.accepts(&inside[end + 1..]) {
            return Some(inside[..end].trim_matches(['?', '!', '=', ' ']));
        }
    }
    None
}

/// The offset of the `}` that closes a brace which was opened just before `text`.
pub fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0;
    for (at, letter) in text.char_indices() {
        match letter {
            '{' => depth += 1,
            '}' if depth == 0 => return Some(at),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}
