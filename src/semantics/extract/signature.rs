//! A declaration as one line of text.

use super::grammar::Role;
use super::tree::Node;
use crate::base::text;

const SIGNATURE_CHARS: usize = 600;
/// Keeps a variable's card small when its value is a large table.
const VALUE_CHARS: usize = 60;
const FRAGMENT_CHARS: usize = 200;

/// `node` up to its body, without comments and decorators. A variable shows its value's start.
pub fn header(node: Node, body: Option<Node>, show_body: bool) -> String {
    let head = one_line(node, body.map_or(node.end(), Node::start));
    let mut line = text::clip(head, SIGNATURE_CHARS);
    match body {
        Some(value) if show_body => {
            let end = value.end().min(value.start() + 4 * VALUE_CHARS);
            line = format!("{line} {}", text::clip(one_line(value, end), VALUE_CHARS));
        }
        _ => line.truncate(line.trim_end_matches([':', ';', ',', '=', ' ']).len()),
    }
    line
}

/// A type, default value or decorator.
pub fn fragment(node: Node) -> String {
    let end = node.end().min(node.start() + 4 * FRAGMENT_CHARS);
    text::clip(one_line(node, end), FRAGMENT_CHARS)
}

fn one_line(node: Node, end: usize) -> String {
    let source = node.source_between(0, node.end());
    let end = source.floor_char_boundary(end);
    let (mut kept, mut at) = (String::new(), node.start());
    for inner in node.descendants().take_while(|inner| inner.start() < end) {
        if matches!(inner.role(), Role::Comment | Role::Decorator) && inner.start() >= at {
            kept.push_str(node.source_between(at, inner.start()));
            kept.push(' ');
            at = inner.end().min(end);
        }
    }
    kept.push_str(node.source_between(at, end));
    let mut line = text::collapse(&kept);
    if kept.trim().contains('\n') {
        for (wrapped, flat) in
            [("( ", "("), (", )", ")"), (" )", ")"), ("[ ", "["), (", ]", "]"), ("< ", "<"), (", >", ">")]
        {
            if line.contains(wrapped) {
                line = line.replace(wrapped, flat);
            }
        }
    }
    line
}
