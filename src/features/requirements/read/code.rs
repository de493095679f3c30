//! Finds the IDs that one file of code names, each with the symbol that it belongs to.
//!
//! Invariant: an ID counts only in a remark, which is a comment, docstring, decorator or test title. One in any other
//! string is data, and is no evidence.

use super::conventions::Conventions;
use super::facts::{FileFacts, Owner};
use crate::base::kinds::Kind;
use crate::base::paths;
use crate::semantics::extract::Definition;
use crate::semantics::lang::Language;

/// Whether the file holds tests. This is wider than [`paths::is_test`], because any folder called `test` counts.
pub fn is_test_path(path: &str) -> bool {
    let name = paths::file_name(path);
    paths::parent(path).split('/').any(|folder| matches!(folder, "test" | "tests" | "__tests__"))
        || name.starts_with("test_")
        || ["_test.", ".test.", ".spec."].iter().any(|mark| name.contains(mark))
        || paths::is_runnable_test(path)
}

pub fn read_code(conventions: &Conventions, path: &str, language: &'static Language, text: &str) -> FileFacts {
    let ids = conventions.in_file(path);
    if !ids.may_be_in(text) && !has_test_only_code(language, text) {
        return FileFacts::default();
    }
    let Ok(extraction) = language.extract_with_remarks(text) else { return FileFacts::default() };
    let mut facts = FileFacts { test_lines: extraction.remarks.test_lines, ..FileFacts::default() };
    let is_test_file = is_test_path(path);
    for remark in extraction.remarks.all {
        if !ids.may_be_in(&remark.text) {
            continue;
        }
        let symbol = speaker_for(&extraction.definitions[remark.symbol], &extraction.definitions);
        // A comment above a test-only symbol can lie outside its lines, so the symbol's last line counts as well.
        // The top level is no test merely because its file ends with one.
        let is_top_level = remark.symbol == 0;
        let is_test = is_test_file
            || symbol.kind == Kind::Test
            || facts.is_test_line(remark.line)
            || (!is_top_level && facts.is_test_line(symbol.end.0));
        if remark.is_title && !is_test {
            continue;
        }
        let owner = Owner::Symbol { key: symbol.key.clone(), is_test };
        for (line_text, line) in remark.text.lines().zip(remark.line..) {
            for found in ids.find_all(line_text) {
                facts.add_uses(found.mentions(), line, &owner);
            }
        }
    }
    facts.uses.sort_by_key(|used| used.line);
    facts
}

/// The symbol that a remark on `symbol` is evidence for. That is the method, for a field that a method assigns.
fn speaker_for<'d>(symbol: &'d Definition, definitions: &'d [Definition]) -> &'d Definition {
    if !symbol.kind.is_field_or_variant() {
        return symbol;
    }
    let others = definitions.iter().filter(|other| !other.kind.is_field_or_variant());
    let around = others.filter(|other| other.start <= symbol.start && symbol.end <= other.end);
    match around.max_by_key(|other| other.start) {
        Some(method) if method.kind.is_callable() => method,
        _ => symbol,
    }
}

/// Such a file is read even if it names no item, so that its tests are not taken for callers.
fn has_test_only_code(language: &Language, text: &str) -> bool {
    language.api.inline_tests_marker.is_some_and(|marker| text.contains(marker))
}
