//! The symbols that a stack trace passes through.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::paths;
use crate::base::text::ends_with_part;
use crate::query::code::hot_path::words_of;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, SymbolRow};

/// `a.py", line 3`, `a.ts:3:1`, `(A.java:3)`, `A.cs:line 3` and `a.php(3)`.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([^\s"'():]+\.[[:alpha:]]+)(?:", line |:line |:|\()([0-9]{1,9})"#).expect("the pattern is tested")
});

/// The innermost frame first. Frames in other projects' files are left out.
pub fn symbols(index: &Index, trace: &str) -> Result<Vec<SymbolId>> {
    let trace = trace.replace('\\', "/");
    let mut frames: Vec<(String, &str, u32)> = Vec::new();
    for (before, text) in std::iter::once("").chain(trace.lines()).zip(trace.lines()) {
        for (_, [path, line]) in FRAME.captures_iter(text).map(|found| found.extract()) {
            // Go and Rust name the function on the line before its place.
            let is_apart = matches!(paths::extension(path), "go" | "rs");
            let words = if is_apart { before.to_owned() } else { text.replace(path, "") };
            frames.push((words, path.trim_start_matches("./"), line.parse().unwrap_or(0)));
        }
    }
    if trace.contains("\", line ") {
        frames.reverse();
    }
    let is_same = |a: &str, b: &str| ends_with_part(a, b, '/') || ends_with_part(b, a, '/');
    // An installed copy of `src/pkg/a.py` is `…/pkg/a.py`.
    let matches = |file: &str, frame: &str| {
        is_same(file, frame)
            || file.strip_prefix("src/").is_some_and(|rest| rest.contains('/') && ends_with_part(frame, rest, '/'))
    };
    let files = index.rows::<FileRow>(Keys::Where(&|file| frames.iter().any(|(_, frame, _)| matches(file, frame))))?;

    let mut ids = Vec::new();
    for (text, frame, line) in frames {
        let is_named = |symbol: &SymbolRow| words_of(&text).any(|word| word == symbol.name);
        let mut around = Vec::new();
        for file in files.iter().filter(|file| matches(&file.path, frame)) {
            let symbols = index.rows::<SymbolRow>(Keys::Prefix(&format!("{}:", file.path)))?;
            let holding = symbols.iter().filter(|symbol| (symbol.start_line..=symbol.end_line).contains(&line));
            let inner = holding.min_by_key(|symbol| (symbol.name.is_empty(), symbol.end_line - symbol.start_line));
            // The trace may be from another version, in which the lines differ.
            let namesakes = symbols.iter().filter(|symbol| symbol.kind.is_callable() && is_named(symbol));
            let named =
                inner.filter(|symbol| is_named(symbol)).or(namesakes.min_by_key(|s| s.start_line.abs_diff(line)));
            // Many projects have a file of this name; without its folder, only the function's name tells.
            let is_surely_ours = frame == file.path || frame.contains('/') && file.path.contains('/');
            around.extend(named.or(inner.filter(|_| is_surely_ours)).cloned());
        }
        // A JVM frame has only the file's name, and its package in front.
        let is_in_package =
            |symbol: &SymbolRow| text.contains(&format!("{}.", paths::file_name(paths::parent(&symbol.path))));
        let fit = |symbol: &SymbolRow| (symbol.path.len().min(frame.len()), is_named(symbol), is_in_package(symbol));
        ids.extend(around.into_iter().max_by_key(fit).map(|symbol| symbol.id).filter(|id| !ids.contains(id)));
    }
    Ok(ids)
}
