//! The symbols that a stack trace passes through.

use std::sync::LazyLock;

use regex::Regex;

use crate::error::Result;
use crate::index::Index;
use crate::paths;
use crate::store::Keys;
use crate::store::tables::{FileRow, SymbolRow};
use crate::text::ends_with_part;

/// `a.py", line 3`, `a.ts:3:1`, `(A.java:3)`, `A.cs:line 3` and `a.php(3)`.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([^\s"'():]+\.[[:alpha:]]+)(?:", line |:line |:|\()([0-9]{1,9})"#).expect("the pattern is tested")
});

/// The innermost frame first. Frames in other projects' files are left out.
pub fn symbols(index: &Index, trace: &str) -> Result<Vec<String>> {
    let trace = trace.replace('\\', "/");
    let mut frames: Vec<(&str, &str, u32)> = Vec::new();
    for text in trace.lines() {
        let found = FRAME.captures_iter(text).map(|found| found.extract::<2>().1);
        frames.extend(found.map(|[path, line]| (text, path.trim_start_matches("./"), line.parse().unwrap_or(0))));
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
        let mut around = Vec::new();
        for file in files.iter().filter(|file| matches(&file.path, frame)) {
            let symbols = index.rows::<SymbolRow>(Keys::Prefix(&format!("{}:", file.path)))?.into_iter();
            let holding = symbols.filter(|symbol| (symbol.start_line..=symbol.end_line).contains(&line));
            around.extend(holding.min_by_key(|symbol| (symbol.name.is_empty(), symbol.end_line - symbol.start_line)));
        }
        // A JVM frame has only the file's name, and its package in front.
        let is_in_package =
            |symbol: &SymbolRow| text.contains(&format!("{}.", paths::file_name(paths::parent(&symbol.path))));
        let fit = |symbol: &SymbolRow| {
            (symbol.path.len().min(frame.len()), text.contains(&symbol.name), is_in_package(symbol))
        };
        ids.extend(around.into_iter().max_by_key(fit).map(|symbol| symbol.id).filter(|id| !ids.contains(id)));
    }
    Ok(ids)
}
