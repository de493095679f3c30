//! Finds the comments that document a symbol, and makes a one-sentence summary of them.
//!
//! Invariant: any comment directly above a symbol can give its summary, but only formal documentation is hashed, so
//! editing a plain comment is no change to the symbol.

use super::grammar::Role;
use super::node::Node;
use crate::base::text;

const SUMMARY_CHARS: usize = 200;
/// How the lines start that are meant for a tool, or that open a block of code.
const NOT_PROSE: [&str; 5] = ["go:", "eslint-", "noqa", "SPDX-", "```"];
/// A full stop after one of these does not end a sentence.
const ABBREVIATIONS: [&str; 5] = ["e.g", "i.e", "etc", " vs", ".."];
/// The HTML and XML tags that are dropped from a summary.
const MARKUP_TAGS: [&str; 9] = ["summary", "c", "p", "b", "i", "em", "code", "tt", "strong"];

/// The documentation of one symbol. The default is none.
#[derive(Default)]
pub struct Doc {
    /// The text without its comment markers.
    pub text: String,
    /// Whether it is written in the language's form for documentation, as `/** */` or a docstring is.
    pub formal: bool,
}

impl Doc {
    /// Formal documentation whose text the reader has found by itself, such as a docstring.
    pub fn formal(text: &str) -> Self {
        Self { text: text.to_owned(), formal: true }
    }

    /// The comments that are siblings directly above `node`, looking past its decorators.
    ///
    /// `markers` are the openings of formal documentation, such as `["///", "/**"]`.
    pub fn above(node: Node, markers: &[&str]) -> Self {
        let mut comments = Vec::new();
        let mut below = node;
        for sibling in node.preceding() {
            match sibling.role() {
                Role::Decorator => {}
                Role::Comment if is_about_something_else(sibling) => break,
                Role::Comment if !has_blank_line_between(sibling, below) => comments.push(sibling),
                Role::Comment if comments.is_empty() && attaches_across_blank_lines(sibling, markers) => {
                    comments.push(sibling);
                }
                _ => break,
            }
            below = sibling;
        }
        comments.reverse();
        Self::from_comments(&comments, markers)
    }

    /// Joins comments that are in source order. If some start with one of `markers`, only those are kept, and the
    /// result is formal.
    pub fn from_comments(comments: &[Node], markers: &[&str]) -> Self {
        let is_formal = |comment: &Node| markers.iter().any(|marker| comment.text().starts_with(marker));
        let formal = comments.iter().any(is_formal);
        let mut text = String::new();
        for comment in comments {
            if !formal || is_formal(comment) {
                push_without_markers(&mut text, comment.text());
            }
        }
        Self { text, formal }
    }

    /// The first sentence of prose, on one line and without markup.
    pub fn summary(&self) -> Option<String> {
        let paragraph = without_markup(&first_paragraph(&self.text));
        let sentence = text::collapse(first_sentence(&paragraph));
        if sentence.is_empty() {
            return None;
        }
        Some(text::clip(sentence, SUMMARY_CHARS))
    }
}

/// A comment after code is about that code, and Rust's `//!` is about what is around it.
fn is_about_something_else(comment: Node) -> bool {
    let (_, column) = comment.start_position();
    let before_on_its_line = comment.source_between(comment.start() - column as usize, comment.start());
    !before_on_its_line.trim().is_empty() || comment.field("inner").is_some()
}

fn has_blank_line_between(comment: Node, below: Node) -> bool {
    // Some grammars count the line break as part of the comment.
    let end_of_comment = comment.start() + comment.text().trim_end().len();
    comment.source_between(end_of_comment, below.start()).matches('\n').count() > 1
}

/// Compilers attach documentation across blank lines, but a file's header is not documentation. Neither is a comment
/// whose marker is as short as `//`, since every comment has that.
fn attaches_across_blank_lines(comment: Node, markers: &[&str]) -> bool {
    let is_file_header = comment.start() == 0;
    !is_file_header && markers.iter().any(|marker| marker.len() > "//".len() && comment.text().starts_with(marker))
}

fn push_without_markers(text: &mut String, comment: &str) {
    let inside = if comment.starts_with("/*") { comment.trim_end_matches(['*', '/']) } else { comment };
    for (number, line) in inside.lines().enumerate() {
        let marks: &[char] = if number == 0 { &['/', '*', '!', '#', ':'] } else { &['*'] };
        text.push_str(line.trim_start().trim_start_matches(marks));
        text.push('\n');
    }
}

/// The first run of lines of prose, joined by spaces. In C#, it ends with the `<summary>`.
fn first_paragraph(text: &str) -> String {
    let is_opening = |line: &&str| !line.contains(char::is_alphanumeric) || matches!(*line, "<p>" | "<summary>");
    let lines = text.lines().map(str::trim).skip_while(is_opening);
    let mut paragraph = lines.take_while(|line| is_prose(line)).collect::<Vec<_>>().join(" ");
    if let Some(end) = paragraph.find("</summary>") {
        paragraph.truncate(end);
    }
    paragraph
}

fn is_prose(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
        && !line.starts_with('@')
        && !is_sphinx_field(line)
        && !NOT_PROSE.iter().any(|start| line.starts_with(start))
}

/// Sphinx starts a field with `:param x:`, but a link, which is prose, with ``:meth:`x` ``.
fn is_sphinx_field(line: &str) -> bool {
    if !line.starts_with(':') {
        return false;
    }
    let first_word = line.split(' ').next().unwrap_or(line);
    !first_word.contains(":`")
}

fn first_sentence(paragraph: &str) -> &str {
    for (full_stop, _) in paragraph.match_indices(". ") {
        let before = &paragraph[..full_stop];
        if !ABBREVIATIONS.iter().any(|abbreviation| before.ends_with(abbreviation)) {
            return &paragraph[..=full_stop];
        }
    }
    paragraph
}

/// Drops the Javadoc, JSDoc and XML markup that costs tokens and says nothing.
fn without_markup(paragraph: &str) -> String {
    let mut text = without_inline_tags(paragraph);
    if !text.contains('<') {
        return text;
    }
    text = text.replace("<see cref=\"", "").replace("\"/>", "").replace("\" />", "");
    for tag in MARKUP_TAGS {
        let gap = if tag == "p" { " " } else { "" };
        text = text.replace(&format!("<{tag}>"), gap).replace(&format!("</{tag}>"), gap);
    }
    text
}

/// Turns `{@code char}` into `char`.
fn without_inline_tags(paragraph: &str) -> String {
    let mut text = String::new();
    let mut rest = paragraph;
    while let Some((before, opened)) = rest.split_once("{@")
        && let Some((tag, after)) = opened.split_once('}')
    {
        text.push_str(before);
        if let Some((_name, content)) = tag.split_once(' ') {
            text.push_str(content);
        }
        rest = after;
    }
    text.push_str(rest);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(text: &str) -> Option<String> {
        Doc::formal(text).summary()
    }

    #[test]
    fn the_summary_is_the_first_sentence_of_prose() {
        assert_eq!(summary("\n Adds two, e.g. one\n and one. Then stops.").unwrap(), "Adds two, e.g. one and one.");
        assert_eq!(summary("<p>Checks a {@code char} array.</p>\n@param x y").unwrap(), "Checks a char array.");
        assert_eq!(
            summary("Set by the\n:envvar:`DEBUG` flag\n:param x: y").unwrap(),
            "Set by the :envvar:`DEBUG` flag"
        );
        assert_eq!(summary("@deprecated use another"), None);
    }
}
