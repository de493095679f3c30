//! Rewrites an expression of Angular's as TypeScript, which differs from it in having no pipes.
//!
//! Invariant: every name stays on its line.

use crate::semantics::frameworks::markup::outside_strings;

/// What stands before the name of a pipe once it is a function.
pub const PIPE_MARK: &str = "$$";

/// Gives `price && $$money(0, "EUR")` for `price | money: "EUR"`, and lists the names of the pipes.
pub fn without_pipes(code: &str) -> (String, Vec<&str>) {
    let bytes = code.as_bytes();
    let mut text = String::with_capacity(code.len());
    let mut pipes = Vec::new();
    let mut copied_to = 0;
    // For each bracket that is open, and for the whole, whether the arguments of a pipe are being read in it.
    let mut in_pipe = vec![false];
    for (offset, byte) in outside_strings(code) {
        let is_bar = |offset: usize| bytes.get(offset) == Some(&b'|');
        let is_pipe = byte == b'|' && !is_bar(offset + 1) && !is_bar(offset.wrapping_sub(1));
        if offset < copied_to || !(is_pipe || b"()[]{}:,;".contains(&byte)) {
            continue;
        }
        text.push_str(&code[copied_to..offset]);
        copied_to = offset + 1;
        let innermost = in_pipe.len() - 1;
        if in_pipe[innermost] && byte == b':' {
            text.push(',');
            continue;
        }
        if in_pipe[innermost] && !b"([{".contains(&byte) {
            text.push(')');
            in_pipe[innermost] = false;
        }
        if is_pipe {
            let rest = code[copied_to..].trim_start();
            let name = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default();
            let name_start = code.len() - rest.len();
            text.push_str(&code[copied_to..name_start]);
            text.push_str(&match name {
                "async" => "._result(0".to_owned(),
                "slice" => ".slice(0".to_owned(),
                _ => format!("&& {PIPE_MARK}{name}(0"),
            });
            pipes.push(name);
            copied_to = name_start + name.len();
            in_pipe[innermost] = true;
            continue;
        }
        text.push(char::from(byte));
        if b"([{".contains(&byte) {
            in_pipe.push(false);
        } else if b")]}".contains(&byte) && innermost > 0 {
            in_pipe.pop();
        }
    }
    text.push_str(&code[copied_to..]);
    if in_pipe[0] {
        text.push(')');
    }
    (text, pipes)
}
