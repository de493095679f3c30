//! Numbered lines of code, cut to a budget.

use crate::base::text;

/// Below a window, longer lines are cut: one long literal would use up a budget alone.
pub const LINE_CHARS: usize = 300;

pub struct Line {
    pub number: u32,
    pub text: String,
}

#[derive(Clone, Copy)]
pub struct Budget {
    pub lines: usize,
    pub tokens: usize,
}

pub struct Excerpt {
    pub text: String,
    /// The numbers of the lines in `text`.
    pub shown: Vec<u32>,
    /// The first line that did not fit.
    pub next: Option<u32>,
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Drops blank lines and the indentation that all lines share; the numbers show the gaps.
pub fn render(lines: &[Line], budget: Budget) -> Excerpt {
    let lines = || lines.iter().filter(|line| !line.text.trim().is_empty());
    let margin = lines().map(|line| indentation(&line.text).len()).min().unwrap_or(0);
    let mut excerpt = Excerpt { text: String::new(), shown: Vec::new(), next: None };
    let mut spent = 0;
    for line in lines() {
        let code = text::printable(&line.text[margin..].trim_end().replace('\t', "  ")).into_owned();
        let mut row = format!("{} {code}\n", line.number);
        // The first line is always shown, so that paging ends.
        while excerpt.shown.is_empty() && text::tokens(&row) > budget.tokens.max(10) {
            row = text::clip(row.trim_end().to_owned(), row.chars().count() * 3 / 4) + "\n";
        }
        spent += text::tokens(&row);
        if !excerpt.shown.is_empty() && (spent > budget.tokens || excerpt.shown.len() >= budget.lines) {
            excerpt.next = Some(line.number);
            break;
        }
        excerpt.text += &row;
        excerpt.shown.push(line.number);
    }
    excerpt
}
