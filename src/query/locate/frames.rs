//! Finds the symbols that a stack trace passes through.
//!
//! Invariant: a bare file name, which many projects share, is not enough to place a frame in some folder of this
//! one. The frame must also name the function.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::paths;
use crate::base::text::{ends_with_part, words_of};
use crate::query::lookup::innermost_at;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, SymbolRow};

/// A deeper trace is an endless recursion, or many traces in one log.
const MAX_FRAMES: usize = 200;
/// A frame is written on a shorter line than this.
const MAX_LINE_BYTES: usize = 2000;

/// Captures the path and line of `a.py", line 3`, `a.ts:3:1`, `(A.java:3)`, `A.cs:line 3` and `a.php(3)`.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([^\s"'():]+\.[[:alpha:]]+)(?:", line |:line |:|\()([0-9]{1,9})"#).expect("the pattern is tested")
});

struct Frame<'t> {
    path: &'t str,
    line: u32,
    /// The text beside the path, which usually names the function.
    caption: String,
}

/// Whether what follows a path is the line of a frame, as opposed to one that a person points at.
pub fn ends_in_line_number(after_path: &str) -> bool {
    let Some(rest) = after_path.strip_prefix(':') else { return after_path.starts_with("\", line ") };
    // A runtime goes on with a column, a bracket, an offset or the function's name.
    let after_line = rest.trim_start_matches("line ").trim_start_matches(|letter: char| letter.is_ascii_digit());
    after_line.len() < rest.len() && (after_line.starts_with([':', ')']) || after_line.starts_with(" +0x"))
}

/// The first `limit` symbols of a stack trace, the innermost first. Frames in other projects' files are left out.
pub fn symbols(index: &Index, stack_trace: &str, limit: usize) -> Result<Vec<SymbolId>> {
    let stack_trace = stack_trace.replace('\\', "/");
    let frames = parse_frames(&stack_trace);
    if frames.is_empty() {
        return Ok(Vec::new());
    }
    let file_names: FxHashSet<&str> = frames.iter().map(|frame| paths::file_name(frame.path)).collect();
    let files = index.rows::<FileRow>(Keys::Where(&|file| file_names.contains(paths::file_name(file))))?;

    let mut ids = Vec::new();
    for frame in &frames {
        if ids.len() == limit {
            break;
        }
        if let Some(symbol) = frame.best_symbol(index, &files)?
            && !ids.contains(&symbol.id)
        {
            ids.push(symbol.id);
        }
    }
    Ok(ids)
}

/// The frames, the innermost first.
fn parse_frames(stack_trace: &str) -> Vec<Frame<'_>> {
    let mut frames = Vec::new();
    let mut previous_text = "";
    for text in stack_trace.lines() {
        let text = &text[..text.floor_char_boundary(MAX_LINE_BYTES)];
        for captures in FRAME.captures_iter(text) {
            let (_, [path, line]) = captures.extract();
            let caption = match paths::extension(path) {
                // Go and Rust name the function on the line before its place.
                "go" | "rs" => previous_text.to_owned(),
                _ => text.replace(path, ""),
            };
            frames.push(Frame { path: path.trim_start_matches("./"), line: line.parse().unwrap_or(0), caption });
        }
        previous_text = text;
    }
    // Python prints the innermost frame last.
    if stack_trace.contains("\", line ") {
        frames.reverse();
    }
    let mut seen = FxHashSet::default();
    frames.retain(|frame| seen.insert((frame.path, frame.line)));
    frames.truncate(MAX_FRAMES);
    frames
}

impl Frame<'_> {
    /// Whether the frame's path, which may be absolute or partial, can mean this file of the index.
    fn may_be_in(&self, file: &str) -> bool {
        if ends_with_part(file, self.path, '/') || ends_with_part(self.path, file, '/') {
            return true;
        }
        // An installed copy of `src/pkg/a.py` is `…/pkg/a.py`.
        let Some(installed) = file.strip_prefix("src/") else { return false };
        installed.contains('/') && ends_with_part(self.path, installed, '/')
    }

    /// Takes a symbol from each file that the frame may be in, and chooses the one that agrees most with the frame.
    fn best_symbol(&self, index: &Index, files: &[FileRow]) -> Result<Option<SymbolRow>> {
        let mut candidates = Vec::new();
        for file in files.iter().filter(|file| self.may_be_in(&file.path)) {
            let symbols = index.rows::<SymbolRow>(Keys::Prefix(&file.path.top_level()))?;
            if let Some(symbol) = self.symbol_in(&file.path, &symbols) {
                candidates.push(symbol.clone());
            }
        }
        Ok(candidates.into_iter().max_by_key(|symbol| {
            let shared_path_length = symbol.path.len().min(self.path.len());
            (shared_path_length, self.names(symbol), self.names_package_of(symbol))
        }))
    }

    /// Which of one file's symbols the frame is in.
    fn symbol_in<'s>(&self, file: &str, symbols: &'s [SymbolRow]) -> Option<&'s SymbolRow> {
        let at_line = innermost_at(symbols, self.line);
        if at_line.is_some_and(|symbol| self.names(symbol)) {
            return at_line;
        }
        // The stack trace may be from another version, in which the lines differ.
        let namesakes = symbols.iter().filter(|symbol| symbol.kind.is_callable() && self.names(symbol));
        if let Some(nearest) = namesakes.min_by_key(|symbol| symbol.start_line.abs_diff(self.line)) {
            return Some(nearest);
        }
        // Many projects have a file of this name, so the line alone counts only if the folders agree too.
        let is_surely_this_file = self.path == file || (self.path.contains('/') && file.contains('/'));
        if is_surely_this_file { at_line } else { None }
    }

    fn names(&self, symbol: &SymbolRow) -> bool {
        words_of(&self.caption).any(|word| word == symbol.name)
    }

    /// A JVM frame has only the file's name, but its caption has the package: `at shop.Cart.add(Cart.java:3)`.
    fn names_package_of(&self, symbol: &SymbolRow) -> bool {
        let folder = paths::file_name(paths::parent(&symbol.path));
        self.caption.contains(&format!("{folder}."))
    }
}
