//! Splits a template into its tags and the code between its marks, for the readers of all kinds of templates.
//!
//! A "hole" is a piece of a template that is no HTML, such as `{{ cart.total }}` or a comment.
//!
//! Invariant: the text is read once from start to end, and whatever never closes ends with the file.

mod pages;
mod requests;
mod tags;

use std::ops::Range;

pub use pages::{page_pattern, read_page};
pub use requests::{OWN_PAGE, requests};
pub use tags::{Attribute, Tag, tags};

/// What opens a hole, and what closes it. A single brace closes only once those inside it have.
pub type Marks = (&'static str, &'static str);

pub const COMMENT: Marks = ("<!--", "-->");
pub const SCRIPT: Marks = ("<script", "</script>");
pub const STYLE: Marks = ("<style", "</style>");

#[derive(Clone)]
pub struct Hole<'t> {
    /// The offsets of the hole with its marks.
    pub range: Range<usize>,
    pub open: &'static str,
    /// What stands between the marks.
    pub code: &'t str,
}

impl Hole<'_> {
    pub fn code_start(&self) -> usize {
        self.range.start + self.open.len()
    }
}

/// The holes of `text`, in order. Where several marks fit, the first in the list counts.
pub fn holes<'t>(text: &'t str, marks: &[Marks]) -> Vec<Hole<'t>> {
    let mut holes = Vec::new();
    let mut at = 0;
    while let Some(distance) = text[at..].find(['{', '<', '$']) {
        let start = at + distance;
        let Some(&(open, close)) = marks.iter().find(|(open, _)| opens(&text[start..], open)) else {
            at = start + 1;
            continue;
        };
        let rest = &text[start + open.len()..];
        let length = if close == "}" { closing_bracket(rest) } else { rest.find(close) };
        at = length.map_or(text.len(), |length| start + open.len() + length + close.len());
        holes.push(Hole { range: start..at, open, code: &rest[..length.unwrap_or(rest.len())] });
    }
    holes
}

/// A part of a template.
pub enum Piece<'t> {
    Tag(Tag<'t>),
    /// A hole outside any tag.
    Hole(Hole<'t>),
    Text(Range<usize>),
}

/// All the parts of `text`, in order.
pub fn pieces<'t>(text: &'t str, marks: &[Marks]) -> Vec<Piece<'t>> {
    let holes = holes(text, marks);
    let tags = tags(text, &holes).into_iter().map(|tag| (tag.start..tag.end, Piece::Tag(tag)));
    let mut placed: Vec<_> =
        tags.chain(holes.into_iter().map(|hole| (hole.range.clone(), Piece::Hole(hole)))).collect();
    placed.sort_by_key(|(range, _)| range.start);
    let mut pieces = Vec::new();
    let mut at = 0;
    for (range, piece) in placed {
        if range.start >= at {
            pieces.extend([Piece::Text(at..range.start), piece]);
            at = range.end;
        }
    }
    pieces.push(Piece::Text(at..text.len()));
    pieces
}

/// `<style` does not open `<styled-box>`.
fn opens(text: &str, mark: &str) -> bool {
    let Some(rest) = text.strip_prefix(mark) else { return false };
    !matches!(mark, "<script" | "<style") || rest.starts_with(|next: char| next == '>' || next.is_whitespace())
}

/// The offset of the first closing bracket that nothing in `code` has opened.
pub fn closing_bracket(code: &str) -> Option<usize> {
    outer_marks(code).find(|&(_, mark)| matches!(mark, b')' | b']' | b'}')).map(|(offset, _)| offset)
}

/// Each byte of `code` that is in no brackets and no string, with its offset.
pub fn outer_marks(code: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut depth = 0_usize;
    outside_strings(code).filter(move |&(_, byte)| {
        let was_outer = depth == 0;
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outer
    })
}

/// Each byte of `code` that is in no string, with its offset. Only a string in backticks outlasts its line, so that an
/// apostrophe in a comment does little harm.
pub fn outside_strings(code: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut quote = None;
    let mut is_escaped = false;
    code.bytes().enumerate().filter(move |&(_, byte)| {
        let Some(open) = quote else {
            if matches!(byte, b'"' | b'\'' | b'`') {
                quote = Some(byte);
            }
            return quote.is_none();
        };
        if (byte == open && !is_escaped) || (byte == b'\n' && open != b'`') {
            quote = None;
        }
        is_escaped = byte == b'\\' && !is_escaped;
        false
    })
}

/// Finds the line of an offset.
pub struct Lines {
    breaks: Vec<usize>,
    first: u32,
}

impl Lines {
    /// `first` is the line of the file that `text` starts on.
    pub fn of(text: &str, first: u32) -> Self {
        Self { breaks: memchr::memchr_iter(b'\n', text.as_bytes()).collect(), first }
    }

    pub fn at(&self, offset: usize) -> u32 {
        self.first + self.breaks.partition_point(|&line_break| line_break < offset) as u32
    }
}
