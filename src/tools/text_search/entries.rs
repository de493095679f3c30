//! Words the hits of a text search, in as few characters as say where each line is.
//!
//! Invariant: a page says each path once and each symbol once. A line that starts with `:` goes on with another
//! symbol of the file above it.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::json;

use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::query::code::excerpt::indentation;
use crate::query::code::source::text_of;
use crate::query::code::verbatim;
use crate::query::search::code::{Hit, Pattern};
use crate::store::index::Index;
use crate::tools::lines::{clipped, line};
use crate::tools::reply::Part;

/// Of a longer line, only the part around its first match is shown.
const LINE_BYTES: usize = 160;
const BYTES_BEFORE_A_MATCH: usize = 50;

/// Makes the entries of one page, in order.
pub struct Entries<'a> {
    index: &'a Index,
    pattern: &'a Pattern,
    shows_code: bool,
    context_lines: u32,
    /// The file and the symbol of the entry before.
    previous: Option<(FilePath, SymbolId)>,
    file: OpenFile,
}

#[derive(Default)]
struct OpenFile {
    text: String,
    /// Where each line is in `text`.
    lines: Vec<Range<usize>>,
    /// The lines with their secrets hidden, once a secret has come up.
    hidden_lines: Option<Vec<String>>,
}

impl<'a> Entries<'a> {
    pub fn new(index: &'a Index, pattern: &'a Pattern, shows_code: bool, context_lines: usize) -> Self {
        let context_lines = context_lines as u32;
        Self { index, pattern, shows_code, context_lines, previous: None, file: OpenFile::default() }
    }

    pub fn next(&mut self, hit: &Hit) -> Result<Part> {
        let previous = self.previous.replace((hit.file.clone(), hit.symbol_id.clone()));
        let key = hit.symbol_id.strip_prefix(hit.file.as_str()).unwrap_or_default().trim_start_matches(':');
        let is_new_file = previous.as_ref().is_none_or(|(file, _)| *file != hit.file);
        let mut text = match (is_new_file, key) {
            (true, "") => line(hit.file.as_str()),
            (true, _) => line(hit.symbol_id.as_str()),
            _ if previous.is_some_and(|(_, symbol)| symbol == hit.symbol_id) => String::new(),
            (false, "") => line(":(top level)"),
            (false, _) => line(format!(":{key}")),
        };
        let mut json = json!(hit);
        json["code"] = json!([]);
        if !self.shows_code {
            let numbers: Vec<String> = hit.lines.iter().map(u32::to_string).collect();
            return Ok(Part { text: text + &line(format!("L{}", numbers.join(","))), json });
        }

        if is_new_file {
            self.file = OpenFile::new(text_of(self.index, &hit.file)?);
        }
        let mut code = Vec::new();
        let mut context = Vec::new();
        for (number, shown) in self.shown_lines(hit) {
            let is_match = hit.lines.contains(&number);
            let mark = if is_match { ' ' } else { '-' };
            text += &format!("{number}{mark}{}\n", clipped(&shown.replace('\t', " "), 2 * LINE_BYTES));
            if is_match {
                code.push(shown);
            } else {
                context.push(json!({"line": number, "code": shown}));
            }
        }
        json["code"] = code.into();
        if self.context_lines > 0 {
            json["context"] = context.into();
        }
        Ok(Part { text, json })
    }

    /// The lines of a hit and those around them. Only with context does their indentation say anything.
    fn shown_lines(&mut self, hit: &Hit) -> Vec<(u32, String)> {
        let last_line = self.file.lines.len() as u32;
        let around =
            |&line: &u32| line.saturating_sub(self.context_lines).max(1)..=last_line.min(line + self.context_lines);
        let numbers: BTreeSet<u32> = hit.lines.iter().flat_map(around).collect();
        self.file.hide_secrets(&hit.file, &numbers);

        let mut lines: Vec<(u32, &str)> =
            numbers.iter().map(|&number| (number, self.file.line(number).trim_end())).collect();
        lines.retain(|(number, text)| !text.is_empty() || hit.lines.contains(number));
        let filled = lines.iter().filter(|(_, text)| !text.is_empty());
        let margin = filled.map(|(_, text)| indentation(text).len()).min().unwrap_or(0);
        let shorten = |(number, text): (u32, &str)| {
            let text = if self.context_lines == 0 { text.trim_start() } else { text.get(margin..).unwrap_or_default() };
            (number, around_match(self.pattern, text))
        };
        lines.into_iter().map(shorten).collect()
    }
}

impl OpenFile {
    fn new(text: String) -> Self {
        let mut lines = Vec::new();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
            if start < text.len() {
                lines.push(start..end);
            }
            start = end + 1;
        }
        Self { text, lines, hidden_lines: None }
    }

    /// Must come before [`Self::line`] is asked for any of `numbers`.
    fn hide_secrets(&mut self, path: &str, numbers: &BTreeSet<u32>) {
        let spans = numbers.iter().map(|&number| self.lines[number as usize - 1].clone());
        if self.hidden_lines.is_none()
            && let Some(hidden) = verbatim::hidden(path, &self.text, spans)
        {
            self.hidden_lines = Some(hidden.split('\n').map(str::to_owned).collect());
        }
    }

    fn line(&self, number: u32) -> &str {
        let position = number as usize - 1;
        match &self.hidden_lines {
            Some(lines) => lines.get(position).map_or("", String::as_str),
            None => &self.text[self.lines[position].clone()],
        }
    }
}

fn around_match(pattern: &Pattern, line: &str) -> String {
    if line.len() <= LINE_BYTES {
        return line.to_owned();
    }
    let match_start = pattern.find_in(line, 0..line.len()).map_or(0, |found| found.start);
    let start = line.floor_char_boundary(match_start.saturating_sub(BYTES_BEFORE_A_MATCH).min(line.len() - LINE_BYTES));
    let end = line.ceil_char_boundary(line.len().min(start + LINE_BYTES));
    let before = if start > 0 { "…" } else { "" };
    let after = if end < line.len() { "…" } else { "" };
    format!("{before}{}{after}", &line[start..end])
}
