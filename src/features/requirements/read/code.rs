//! One file of code → the IDs in its remarks, each with its symbol.

use super::{Conventions, FileFacts, Owner};
use crate::base::kinds::Kind;
use crate::base::paths;
use crate::semantics::lang::Language;

/// Wider than [`paths::is_test`]: any folder called `test` counts.
pub fn is_test_path(path: &str) -> bool {
    let name = paths::file_name(path);
    paths::parent(path).split('/').any(|folder| matches!(folder, "test" | "tests" | "__tests__"))
        || name.starts_with("test_")
        || ["_test.", ".test.", ".spec."].iter().any(|mark| name.contains(mark))
        || paths::is_runnable_test(path)
}

pub fn read_code(conventions: &Conventions, path: &str, language: &'static Language, text: &str) -> FileFacts {
    let (ids, mut facts) = (conventions.in_file(path), FileFacts::default());
    let is_worth_parsing = ids.may_be_in(text) || language.name == "rust" && text.contains("#[cfg(test)]");
    let Some(Ok(extraction)) = is_worth_parsing.then(|| language.extract_with_remarks(text)) else { return facts };
    let remarks = extraction.remarks;
    facts.test_lines = remarks.test_lines;
    let is_test_file = is_test_path(path);
    for remark in remarks.all.into_iter().filter(|remark| ids.may_be_in(&remark.text)) {
        let symbol = &extraction.definitions[remark.symbol];
        let is_in_test = |line| facts.test_lines.iter().any(|&(first, last)| (first..=last).contains(&line));
        let is_test = is_test_file
            || symbol.kind == Kind::Test
            || is_in_test(remark.line)
            || remark.symbol > 0 && is_in_test(symbol.end.0);
        if remark.is_title && !is_test {
            continue;
        }
        let owner = Owner::Symbol { key: symbol.key.clone(), is_test };
        for (text, line) in remark.text.lines().zip(remark.line..) {
            for found in ids.find_all(text) {
                found.mentions().for_each(|mention| facts.add_use(mention, line, &owner));
            }
        }
    }
    facts.uses.sort_by_key(|each| each.line);
    facts
}
