//! Works out the text of a URL from the literals, constants, sums and format strings that build it.
//!
//! Invariant: whatever cannot be worked out becomes [`UNKNOWN_PART`], so the known parts keep their places. A variable
//! is followed only to its literal, so the work ends even if the variable is set from itself.

use super::UNKNOWN_PART;
use super::scan::{Meaning, Scan};
use super::syntax::{Call, is_string};
use crate::semantics::extract::Node;

/// Longer code or text counts as unknown.
const MAX_URL_BYTES: usize = 1000;
const PRINTF_PLACEHOLDERS: [&str; 3] = ["%s", "%d", "%v"];

impl<'t> Scan<'t> {
    /// The string that `node` comes to, as far as it is known: `/users/{?}` for `"/users/" + id`. It is `None` if none
    /// of it is known.
    pub fn text(&self, node: Node<'t>) -> Option<String> {
        let text = self.evaluate(node);
        let is_all_unknown = !text.is_empty() && text.split(UNKNOWN_PART).all(str::is_empty);
        if is_all_unknown { None } else { Some(text) }
    }

    /// Like [`Self::text`], for an argument that is known to be a string even if none of it can be worked out.
    pub fn text_or_unknown(&self, node: Node<'t>) -> String {
        self.text(node).unwrap_or_else(|| UNKNOWN_PART.into())
    }

    fn evaluate(&self, node: Node<'t>) -> String {
        if node.end() - node.start() <= MAX_URL_BYTES
            && let Some(text) = self.evaluate_known_form(node)
            && text.len() <= MAX_URL_BYTES
        {
            return text;
        }
        UNKNOWN_PART.into()
    }

    fn evaluate_known_form(&self, node: Node<'t>) -> Option<String> {
        if is_string(node) {
            return Some(unquoted(node, |interpolation| self.evaluate_interpolation(interpolation)));
        }
        if let Some(call) = Call::of(node) {
            return self.evaluate_call(call);
        }
        match node.kind() {
            "binary_operator" | "binary_expression" if node.has_token("%") => self.evaluate_format(node.first()?),
            "binary_operator" | "binary_expression" if node.has_token("+") => Some(self.join_children(node)),
            "concatenated_string" | "parenthesized_expression" | "reference_expression" => {
                Some(self.join_children(node))
            }
            "macro_invocation" if node.text_of("macro") == "format" => {
                self.evaluate_format(node.child("token_tree")?.first()?)
            }
            _ => match self.meaning(node)? {
                Meaning::Text(literal) => Some(unquoted(literal, |_| UNKNOWN_PART.into())),
                Meaning::Router(_) | Meaning::Result(_) => None,
            },
        }
    }

    /// The text of `${base}` in a template string, or of `{base}` in an f-string.
    fn evaluate_interpolation(&self, interpolation: Node<'t>) -> String {
        match interpolation.first() {
            Some(value) => self.evaluate(value),
            None => String::new(),
        }
    }

    fn join_children(&self, node: Node<'t>) -> String {
        node.children().map(|part| self.evaluate(part)).collect()
    }

    /// The format string is the receiver in Python's `"/{}".format(id)`, and the first argument in Java's
    /// `String.format` and Go's `fmt.Sprintf`.
    fn evaluate_call(&self, call: Call<'t>) -> Option<String> {
        match (call.name, call.receiver) {
            ("format", Some(receiver)) if is_string(receiver) => self.evaluate_format(receiver),
            ("format" | "Sprintf", _) => self.evaluate_format(call.argument(0)?),
            _ => None,
        }
    }

    fn evaluate_format(&self, format: Node<'t>) -> Option<String> {
        if !is_string(format) {
            return None;
        }
        Some(with_unknown_placeholders(&self.evaluate(format)))
    }
}

/// The text of a literal without its prefix and quotes, and with what `fill` gives for each interpolation.
fn unquoted<'t>(string: Node<'t>, fill: impl Fn(Node<'t>) -> String) -> String {
    let mut text = String::new();
    let mut read_up_to = string.start();
    for part in string.children() {
        if matches!(part.kind(), "interpolation" | "template_substitution") {
            text.push_str(string.source_between(read_up_to, part.start()));
            text.push_str(&fill(part));
            read_up_to = part.end();
        }
    }
    text.push_str(string.source_between(read_up_to, string.end()));
    text.trim_start_matches(char::is_alphabetic).trim_matches('#').trim_matches(['"', '\'', '`']).to_owned()
}

/// Marks the `%s` and `{name}` of a format string as unknown.
fn with_unknown_placeholders(format: &str) -> String {
    let mut parts = format.split('{');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let after_placeholder = part.split_once('}').map_or(part, |(_, after)| after);
        text.push_str(UNKNOWN_PART);
        text.push_str(after_placeholder);
    }
    for placeholder in PRINTF_PLACEHOLDERS {
        text = text.replace(placeholder, UNKNOWN_PART);
    }
    text
}
