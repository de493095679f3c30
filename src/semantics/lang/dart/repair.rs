//! Hides from the parser the newer syntax that the grammar lacks.
//!
//! Invariant: only marks and keywords are hidden, never a name.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::semantics::extract::{Masked, Node};

static DIGIT_SEPARATORS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u:\b)[0-9]+(_+[0-9]+)+").expect("the pattern is valid"));

pub fn repair(root: Node, masked: &mut Masked) {
    let source = root.source_between(0, root.end());
    let mut hide = |range: Range<usize>| masked.text.to_mut()[range].fill(b' ');
    let mut start = 0;
    for line in source.split_inclusive('\n') {
        let code = line.trim_start();
        let at = start + line.len() - code.len();
        hide(at..at + unknown_start(code).len());
        start += line.len();
    }
    for node in root.descendants() {
        match node.kind() {
            // This is the dot of the shorthand `.red`, or the mark of the element `?item`.
            "ERROR" if matches!(node.text(), "." | "?") => hide(node.start()..node.end()),
            // The grammar wants a field in `case Loading():`, and takes `case Loading:`.
            "object_pattern" if node.text().ends_with("()") => hide(node.end() - 2..node.end()),
            _ => {}
        }
    }
    for (at, mark) in source.match_indices(['.', '?']) {
        if is_prefix_mark(&source[..at], mark) && source[at + 1..].starts_with(char::is_alphabetic) {
            hide(at..at + 1);
        }
    }
    for separators in DIGIT_SEPARATORS.find_iter(source) {
        masked.text.to_mut()[separators.range()].fill(b'1');
    }
}

/// Whether a dot or a question mark stands where an expression starts.
fn is_prefix_mark(before: &str, mark: &str) -> bool {
    let starts_line = mark == "?" && before.trim_end_matches(' ').ends_with('\n');
    starts_line || ["(", "[", ", ", ": ", "= ", "=> ", "? ", "return ", "case "].iter().any(|end| before.ends_with(end))
}

/// What a line starts with, if that is a library without a name, or the modifier of a field without storage.
fn unknown_start(code: &str) -> &'static str {
    let is_field = code.trim_end().ends_with(';') && !code.contains(['(', '=']) && !code.contains(" get ");
    match ["library;", "abstract ", "external "].into_iter().find(|start| code.starts_with(start)) {
        Some(start) if is_field || start == "library;" => start,
        _ => "",
    }
}
