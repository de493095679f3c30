//! Prints numbered lines of code, cut to a budget.
//!
//! Invariant: the first line is always shown, shortened if it must be, so that paging always comes to an end.

use crate::base::text;

/// On the rungs below a window, longer lines are cut, because one long literal would use up a budget alone.
pub const LINE_CHARS: usize = 300;
/// The first line is never cut to fewer tokens than this, however small the budget.
const MIN_FIRST_LINE_TOKENS: usize = 10;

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

/// The spaces and tabs that a line starts with.
pub fn indentation(line: &str) -> &str {
    let code = line.trim_start_matches([' ', '\t']);
    &line[..line.len() - code.len()]
}

/// Prints as many lines as fit. It drops the indentation that all lines share, and blank lines, since the numbers
/// show the gaps.
pub fn render(lines: &[Line], budget: Budget) -> Excerpt {
    let filled_lines = lines.iter().filter(|line| !line.text.trim().is_empty());
    let margin = filled_lines.clone().map(|line| indentation(&line.text).len()).min().unwrap_or(0);

    let mut excerpt = Excerpt { text: String::new(), shown: Vec::new(), next: None };
    let mut spent_tokens = 0;
    for line in filled_lines {
        let is_first = excerpt.shown.is_empty();
        let mut row = numbered_row(line, margin);
        if is_first {
            row = shortened_to(row, budget.tokens.max(MIN_FIRST_LINE_TOKENS));
        }
        spent_tokens += text::tokens(&row);
        let is_over_budget = spent_tokens > budget.tokens || excerpt.shown.len() >= budget.lines;
        if is_over_budget && !is_first {
            excerpt.next = Some(line.number);
            break;
        }
        excerpt.text += &row;
        excerpt.shown.push(line.number);
    }
    excerpt
}

fn numbered_row(line: &Line, margin: usize) -> String {
    let code = line.text[margin..].trim_end().replace('\t', "  ");
    format!("{} {}\n", line.number, text::printable(&code))
}

/// Cuts a quarter off the row until it fits.
fn shortened_to(mut row: String, max_tokens: usize) -> String {
    while text::tokens(&row) > max_tokens {
        let kept_chars = row.chars().count() * 3 / 4;
        row = text::clip(row.trim_end().to_owned(), kept_chars) + "\n";
    }
    row
}
