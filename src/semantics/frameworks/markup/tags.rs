//! Finds the tags of a template, with their attributes.
//!
//! Invariant: a quote or a bracket inside a hole never starts or ends a tag or a value.

use super::Hole;

/// The elements that have no end tag.
const VOID_ELEMENTS: &str = "area base br col embed hr img input link meta source track wbr";
/// Any further attributes of a tag are left out, which keeps the work linear.
const MAX_ATTRIBUTES: usize = 256;
/// Takes the place of each byte of a hole.
const IN_HOLE: u8 = 0;

pub struct Tag<'t> {
    pub start: usize,
    pub end: usize,
    pub name: &'t str,
    /// Whether it is an end tag, as `</p>` is.
    pub is_end: bool,
    /// Whether its element ends with it, as those of `<br>` and `<Row />` do.
    pub is_empty: bool,
    pub attributes: Vec<Attribute<'t>>,
}

#[derive(Clone, Copy)]
pub struct Attribute<'t> {
    pub start: usize,
    pub name: &'t str,
    /// It has no quotes, and is empty if there is none.
    pub value: &'t str,
    pub value_start: usize,
}

impl<'t> Tag<'t> {
    pub fn attribute(&self, name: &str) -> Option<Attribute<'t>> {
        self.attributes.iter().copied().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
    }
}

/// The tags outside the `holes` of `text`, in order.
pub fn tags<'t>(text: &'t str, holes: &[Hole]) -> Vec<Tag<'t>> {
    let mut masked = text.as_bytes().to_vec();
    for hole in holes {
        masked[hole.range.clone()].fill(IN_HOLE);
    }
    let mut scanner = Scanner { text, masked, at: 0 };
    let mut tags = Vec::new();
    while let Some(distance) = memchr::memchr(b'<', &scanner.masked[scanner.at..]) {
        scanner.at += distance + 1;
        tags.extend(scanner.tag());
    }
    tags
}

struct Scanner<'t> {
    text: &'t str,
    masked: Vec<u8>,
    at: usize,
}

impl<'t> Scanner<'t> {
    /// Moves past `byte` if it comes next.
    fn skip(&mut self, byte: u8) -> bool {
        let is_next = self.masked.get(self.at) == Some(&byte);
        self.at += usize::from(is_next);
        is_next
    }

    /// Moves up to the first place at which the rest is what `is_end` looks for, and gives the text before it.
    fn take_until(&mut self, is_end: impl Fn(&[u8]) -> bool) -> &'t str {
        let start = self.at;
        while self.at < self.masked.len() && !is_end(&self.masked[self.at..]) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    fn skip_spaces(&mut self) {
        self.take_until(|rest| !rest[0].is_ascii_whitespace());
    }

    /// Reads what follows a `<`.
    fn tag(&mut self) -> Option<Tag<'t>> {
        let start = self.at - 1;
        let is_end = self.skip(b'/');
        if !self.masked.get(self.at)?.is_ascii_alphabetic() {
            return None;
        }
        let name = self.take_until(|rest| ends_word(rest) || rest[0] == IN_HOLE);
        let mut is_empty = VOID_ELEMENTS.split(' ').any(|void| void == name);
        let mut attributes = Vec::new();
        loop {
            self.skip_spaces();
            if self.at == self.masked.len() || self.skip(b'>') {
                return Some(Tag { start, end: self.at, name, is_end, is_empty, attributes });
            } else if self.skip(b'/') {
                is_empty = true;
            } else {
                let attribute = self.attribute();
                if attributes.len() < MAX_ATTRIBUTES {
                    attributes.push(attribute);
                }
            }
        }
    }

    fn attribute(&mut self) -> Attribute<'t> {
        let start = self.at;
        let name = self.take_until(|rest| ends_word(rest) || rest[0] == b'=');
        self.skip_spaces();
        if !self.skip(b'=') {
            return Attribute { start, name, value: "", value_start: start };
        }
        self.skip_spaces();
        let Some(quote) = [b'"', b'\''].into_iter().find(|&quote| self.skip(quote)) else {
            return Attribute { start, name, value_start: self.at, value: self.take_until(ends_word) };
        };
        let attribute =
            Attribute { start, name, value_start: self.at, value: self.take_until(|rest| rest[0] == quote) };
        self.skip(quote);
        attribute
    }
}

fn ends_word(rest: &[u8]) -> bool {
    rest[0].is_ascii_whitespace() || rest[0] == b'>' || rest.starts_with(b"/>")
}
