//! Renders a declaration, or a piece of one, as text for a card.
//!
//! Invariant: the result is one line of bounded length, without the comments and decorators that were inside it.

use super::grammar::Role;
use super::node::Node;
use crate::base::text;

const SIGNATURE_CHARS: usize = 600;
/// Keeps a variable's card small when its value is a large table.
const VALUE_CHARS: usize = 60;
const FRAGMENT_CHARS: usize = 200;
/// Of a large node, only this many bytes are read for each character that may be shown.
const BYTES_READ_PER_CHAR: usize = 4;

/// What a formatter leaves at the brackets of a list that it wraps, and how the same is written on one line.
const UNWRAPPINGS: [(&str, &str); 7] =
    [("( ", "("), (", )", ")"), (" )", ")"), ("[ ", "["), (", ]", "]"), ("< ", "<"), (", >", ">")];

/// A declaration up to its body, less the punctuation that leads there: `def total(self) -> int`.
pub fn header(node: Node, body: Option<Node>) -> String {
    let end = body.map_or(node.end(), Node::start);
    let mut line = text::clip(one_line(node, end), SIGNATURE_CHARS);
    line.truncate(line.trim_end_matches([':', ';', ',', '=', ' ']).len());
    line
}

/// A declaration with the start of its value: `const LIMIT = 10`.
pub fn header_with_value(node: Node, value: Node) -> String {
    let header = text::clip(one_line(node, value.start()), SIGNATURE_CHARS);
    format!("{header} {}", start_of(value, VALUE_CHARS))
}

/// A type, default value or decorator as a card shows it: on one line, without comments, and cut if it is long.
pub fn fragment(node: Node) -> String {
    start_of(node, FRAGMENT_CHARS)
}

fn start_of(node: Node, max_chars: usize) -> String {
    let end = node.end().min(node.start() + BYTES_READ_PER_CHAR * max_chars);
    text::clip(one_line(node, end), max_chars)
}

/// The text of `node` up to the offset `end`.
fn one_line(node: Node, end: usize) -> String {
    let end = node.source_between(0, node.end()).floor_char_boundary(end);
    let code = without_comments_and_decorators(node, end);
    let mut line = text::collapse(&code);
    let was_wrapped = code.trim().contains('\n');
    if was_wrapped {
        for (wrapped, flat) in UNWRAPPINGS {
            if line.contains(wrapped) {
                line = line.replace(wrapped, flat);
            }
        }
    }
    line
}

fn without_comments_and_decorators(node: Node, end: usize) -> String {
    let mut code = String::new();
    let mut read_up_to = node.start();
    for inner in node.descendants().take_while(|inner| inner.start() < end) {
        if matches!(inner.role(), Role::Comment | Role::Decorator) && inner.start() >= read_up_to {
            code.push_str(node.source_between(read_up_to, inner.start()));
            code.push(' ');
            read_up_to = inner.end().min(end);
        }
    }
    code.push_str(node.source_between(read_up_to, end));
    code
}
