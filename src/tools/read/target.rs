//! Works out which lines of which file `code.read` is asked for.
//!
//! Invariant: line numbers are always those of the file. A symbol only supplies the ones that the call leaves out.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::error::{Error, Result};
use crate::base::text::{count, printable};
use crate::query::lookup::Wanted;
use crate::store::index::Index;
use crate::store::tables::{FileRow, SymbolRow};
use crate::tools::arguments::{MAX_SYMBOL_CHARS, within};

/// Matches a name with lines after it: `a.py:10-20`, `a.py#L10-L20`, `a.py:10:4`, or `a.py L10-20` as replies have it.
static NAME_WITH_LINES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.+?)(?::L?|:?[# ]L)([0-9]{1,9})(?:-L?([0-9]{1,9})|:[0-9]+)?$").expect("the pattern is tested")
});

/// The first and the last line that a call gives, if it does.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub start: Option<u32>,
    pub end: Option<u32>,
}

pub struct Target {
    pub file: FileRow,
    /// It is absent if the file itself was asked for.
    pub symbol: Option<SymbolRow>,
    /// The lines that were written after the name.
    bounds: Bounds,
}

impl Target {
    /// The file at `path`, which may have lines after it.
    pub fn in_file(index: &Index, path: &str) -> Result<Self> {
        within("the length of file", path.chars().count(), 1..=MAX_SYMBOL_CHARS)?;
        let (path, bounds) = split_off_lines(index, path)?;
        Ok(Self { file: index.file(path)?, symbol: None, bounds })
    }

    /// The symbol or file that `name` means, which may have lines after it. A symbol is looked for only in `file`, if
    /// that is given.
    pub fn named(index: &Index, name: &str, file: Option<&str>) -> Result<Self> {
        within("the length of symbolId", name.trim().chars().count(), 1..=MAX_SYMBOL_CHARS)?;
        let (bare_name, bounds) = split_off_lines(index, name.trim())?;
        // As in every other tool, `path:LINE` is the symbol at that line.
        if bounds.start.is_some()
            && bounds.end.is_none()
            && let Ok(symbol) = index.symbol(&Wanted::named(name))
            && !symbol.name.is_empty()
        {
            return Self::of_symbol(index, symbol, Bounds::default());
        }
        match index.symbol(&Wanted { text: bare_name, file, kind: None }) {
            Ok(symbol) => Self::of_symbol(index, symbol, bounds),
            Err(no_symbol) => {
                let path = bare_name.trim_end_matches(':');
                let is_path = path.contains('/') && !path.contains(':');
                if !is_path && index.files_at(path)?.is_empty() {
                    return Err(no_symbol);
                }
                Ok(Self { file: index.file(path)?, symbol: None, bounds })
            }
        }
    }

    fn of_symbol(index: &Index, symbol: SymbolRow, bounds: Bounds) -> Result<Self> {
        let file = index.file(&symbol.path)?;
        let is_top_level = symbol.name.is_empty();
        Ok(Self { file, symbol: if is_top_level { None } else { Some(symbol) }, bounds })
    }

    /// The symbol's id, or the file's path.
    pub fn name(&self) -> &str {
        match &self.symbol {
            Some(symbol) => &symbol.id,
            None => &self.file.path,
        }
    }

    /// The lines to read, which are none only in an empty file. `asked` wins over the lines after the name.
    pub fn lines(&self, asked: Bounds) -> Result<RangeInclusive<u32>> {
        let (first, last) = match &self.symbol {
            Some(symbol) => (symbol.start_line, symbol.end_line),
            None => (1, self.file.lines),
        };
        let start = asked.start.or(self.bounds.start).unwrap_or(first).max(1);
        let end = asked.end.or(self.bounds.end).unwrap_or(last);
        if start > self.file.lines.max(1) {
            let hint = format!("{} has {}", printable(&self.file.path), count(self.file.lines as usize, "line"));
            return Err(Error::usage(format!("startLine is {start}")).hint(hint));
        }
        if start > end && self.file.lines > 0 {
            let hint = format!("lines count from the top of the file; {} is L{first}-{last}", printable(self.name()));
            return Err(Error::usage(format!("the first line, {start}, is after the last, {end}")).hint(hint));
        }
        Ok(start..=end.min(self.file.lines))
    }
}

/// Divides `a.py:10-20`, unless all of it is the path of a file or the id of a symbol.
fn split_off_lines<'t>(index: &Index, text: &'t str) -> Result<(&'t str, Bounds)> {
    let Some(parts) = NAME_WITH_LINES.captures(text) else { return Ok((text, Bounds::default())) };
    if index.row::<FileRow>(text)?.is_some() || index.row::<SymbolRow>(text)?.is_some() {
        return Ok((text, Bounds::default()));
    }
    let number = |group: usize| parts.get(group)?.as_str().parse().ok();
    let name = parts.get(1).map_or(text, |name| name.as_str());
    Ok((name, Bounds { start: number(2), end: number(3) }))
}
