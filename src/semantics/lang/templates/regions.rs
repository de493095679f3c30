//! Tells the parts of a template that are code from its prose and markup.
//!
//! Invariant: the regions are in order and do not overlap, and the text is read once from start to end.

use std::ops::Range;

/// How a kind of template marks its code.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// Code stands between marks such as `{{ }}` and `<% %>`, and in attributes such as `:value`.
    Marked,
    /// As above, and also between plain braces.
    Braces,
    /// Code and prose are too closely mixed to tell apart, so all of it counts.
    Unmarked,
    /// Only what a browser runs counts: scripts, and attributes such as `@click`.
    Browser,
}

pub struct Region {
    pub range: Range<usize>,
    /// Whether it is the name of a tag that stands for a component, such as `CartRow` or `cart-row`.
    pub is_tag: bool,
}

const COMMENTS: [(&str, &str); 4] = [("{# ", "#}"), ("{{!", "}}"), ("<%#", "%>"), ("<style", "</style")];
const CODE_MARKS: [(&str, &str); 6] = [("{{", "}}"), ("{%", "%}"), ("<%", "%>"), ("${", "}"), ("#{", "}"), ("*{", "}")];
/// The value of an attribute is code if its name starts so, as in Vue, Angular, Alpine, Thymeleaf and plain HTML.
const CODE_ATTRIBUTES: [&str; 11] = [":", "@", "#", "v-", "x-", "ng-", "th:", "(", "[", "*", "on"];
/// The blocks of Angular, whose code runs up to their opening brace.
const BLOCKS: [&str; 5] = ["@if (", "@else if (", "@for (", "@switch (", "@case ("];
const MAX_ATTRIBUTE_BYTES: usize = 64;

/// The code in `text`. With `reads_scripts`, that includes what stands between `<script>` tags.
pub fn of(text: &str, syntax: Syntax, reads_scripts: bool) -> Vec<Region> {
    let mut scanner = Scanner { text, at: 0, regions: Vec::new() };
    if syntax == Syntax::Unmarked {
        scanner.take_code_up_to(text.len());
        return scanner.regions;
    }
    // Astro's code stands between two lines of dashes at the start.
    if syntax == Syntax::Braces && text.starts_with("---\n") {
        scanner.at = "---".len();
        scanner.take_code_up_to(scanner.find("\n---"));
    }
    while let Some(distance) = scanner.rest().find(['{', '<', '$', '#', '*', '=', '@']) {
        scanner.at += distance;
        scanner.step(syntax, reads_scripts);
    }
    scanner.regions
}

struct Scanner<'t> {
    text: &'t str,
    at: usize,
    regions: Vec<Region>,
}

impl<'t> Scanner<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// The offset of the next `mark`, or the end of the text if there is none.
    fn find(&self, mark: &str) -> usize {
        self.rest().find(mark).map_or(self.text.len(), |distance| self.at + distance)
    }

    fn take_code_up_to(&mut self, end: usize) {
        self.regions.push(Region { range: self.at..end, is_tag: false });
        self.at = end;
    }

    /// Moves past whatever starts at the current offset, which is at least its first character.
    fn step(&mut self, syntax: Syntax, reads_scripts: bool) {
        let rest = self.rest();
        if let Some((_, close)) = COMMENTS.iter().find(|(open, _)| rest.starts_with(open)) {
            self.at += 1;
            self.at = self.find(close);
        } else if rest.starts_with("<script") {
            self.at = self.find(">");
            let end = self.find("</script");
            if reads_scripts {
                self.take_code_up_to(end);
            }
            self.at = end;
        } else if syntax == Syntax::Marked && BLOCKS.iter().any(|block| rest.starts_with(block)) {
            self.take_code_up_to(self.find("{"));
        } else if syntax == Syntax::Braces && rest.starts_with('{') {
            self.take_code_up_to(self.at + length_of_braces(rest));
        } else if let Some((open, close)) = CODE_MARKS.iter().find(|(open, _)| rest.starts_with(open)) {
            self.at += open.len();
            if syntax == Syntax::Browser {
                self.at = self.find(close);
            } else {
                self.take_code_up_to(self.find(close));
            }
        } else {
            self.at += 1;
            if rest.starts_with('<') {
                self.take_component_tag();
            } else if rest.starts_with('=') {
                self.take_attribute_value();
            }
        }
    }

    /// HTML's own tags are in lower case and have no dash.
    fn take_component_tag(&mut self) {
        let rest = self.rest();
        let is_in_tag = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '.');
        let tag = &rest[..rest.find(|letter| !is_in_tag(letter)).unwrap_or(rest.len())];
        if tag.starts_with(char::is_uppercase) || (tag.starts_with(char::is_lowercase) && tag.contains('-')) {
            self.regions.push(Region { range: self.at..self.at + tag.len(), is_tag: true });
        }
        self.at += tag.len();
    }

    /// Takes the quoted value after an `=`, if the name before it is that of an attribute whose value is code.
    fn take_attribute_value(&mut self) {
        let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.rest().starts_with(quote)) else { return };
        let before = &self.text.as_bytes()[self.at.saturating_sub(MAX_ATTRIBUTE_BYTES)..self.at];
        let name = before.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
        if CODE_ATTRIBUTES.iter().any(|start| name.starts_with(start.as_bytes())) {
            self.at += quote.len();
            self.take_code_up_to(self.find(quote));
        }
    }
}

/// The length of `{ … }` at the start of `text`, with the braces inside it.
fn length_of_braces(text: &str) -> usize {
    let mut depth = 0;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => depth += 1,
            b'}' if depth == 1 => return offset + 1,
            b'}' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
