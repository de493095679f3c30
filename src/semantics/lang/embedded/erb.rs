//! Reads Ruby's templates: ERB, whose tags hold the code, and Jbuilder and Builder, which are code throughout.
//!
//! Invariant: the code has the same length and line breaks as the file, so an offset or a line number holds for both.

use super::{Format, Host};
use crate::semantics::lang::{Language, Syntax, ruby};

pub static ERB: Language = Language {
    name: "erb",
    extensions: &["erb"],
    rules: &ruby::RULES,
    api: &ruby::api::API,
    syntax: Syntax::Embedded(Host::Template(&TAGS)),
};

pub static JBUILDER: Language = Language {
    name: "jbuilder",
    extensions: &["jbuilder", "builder"],
    rules: &ruby::RULES,
    api: &ruby::api::API,
    syntax: Syntax::Embedded(Host::Template(&ALL_CODE)),
};

static TAGS: Format = Format { language: &ruby::RUBY, translate: code_of_tags };
static ALL_CODE: Format = Format { language: &ruby::RUBY, translate: str::to_owned };

/// Blanks all but the code between `<%` and `%>`, and ends each tag with a semicolon.
fn code_of_tags(file: &str) -> String {
    let mut code = String::with_capacity(file.len());
    let mut at = 0;
    while let Some(found) = file[at..].find("<%") {
        let start = at + found + 2;
        if file[start..].starts_with('%') {
            at = start;
            continue;
        }
        let Some(length) = file[start..].find("%>") else { break };
        at = start + length + 2;
        let tag = &file[start..start + length];
        if tag.starts_with('#') {
            continue;
        }
        let inside = tag.trim_start_matches(['=', '-']);
        push_blanked(&mut code, file, start + tag.len() - inside.len());
        code.push_str(without_final_comment(inside.trim_end_matches('-')));
        push_blanked(&mut code, file, at - 1);
        code.push(';');
    }
    push_blanked(&mut code, file, file.len());
    code
}

/// A comment on the last line of a tag would hide the tags after it on that line.
fn without_final_comment(code: &str) -> &str {
    let last_line = code.rfind('\n').map_or(0, |newline| newline + 1);
    let mut open_quote = None;
    for (offset, letter) in code[last_line..].char_indices() {
        let at = last_line + offset;
        match (open_quote, letter) {
            (None, '"' | '\'') => open_quote = Some(letter),
            (Some(quote), _) if quote == letter => open_quote = None,
            (None, '#') if code[at + 1..].starts_with(' ') || code[last_line..at].trim_end().is_empty() => {
                return &code[..at];
            }
            _ => {}
        }
    }
    code
}

/// Fills `code` up to the offset `end` with spaces, and with line breaks where `file` has them.
fn push_blanked(code: &mut String, file: &str, end: usize) {
    let skipped = &file.as_bytes()[code.len()..end];
    code.extend(skipped.iter().map(|&byte| if byte == b'\n' { '\n' } else { ' ' }));
}

#[test]
fn only_the_code_of_tags_is_left() {
    assert_eq!(
        code_of_tags("é<%= a -%>\n<%# b %><%% c %><% d # e %><% f"),
        "      a   ;\n                   d      ;    "
    );
}
