//! Hides from the parser the newer syntax that the grammar lacks.
//!
//! Invariant: only marks and keywords are hidden, never a name.

use std::ops::Range;

use crate::semantics::extract::{Masked, Node};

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
    for (at, _) in source.match_indices('_') {
        let is_in_number = source[..at].bytes().rev().take(4).take_while(u8::is_ascii_digit).count();
        let before = source.as_bytes()[..at - is_in_number].last();
        let starts_word = before.is_some_and(|&byte| b" ([:".contains(&byte));
        if is_in_number > 0 && starts_word {
            let digits = masked.text.to_mut()[at..].iter_mut();
            digits.take_while(|byte| byte.is_ascii_digit() || **byte == b'_').for_each(|byte| *byte = b'0');
        }
    }
}

/// What a line starts with, if that is a library without a name, or the modifier of a field without storage.
fn unknown_start(code: &str) -> &'static str {
    let is_field = code.trim_end().ends_with(';') && !code.contains(['(', '=']) && !code.contains(" get ");
    match ["library;", "abstract ", "external "].into_iter().find(|start| code.starts_with(start)) {
        Some(start) if is_field || start == "library;" => start,
        _ => "",
    }
}
