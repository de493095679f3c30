//! Documentation comments, and the one-sentence summary made from them.

use super::grammar::Role;
use super::tree::Node;
use crate::base::text;

const SUMMARY_CHARS: usize = 200;

#[derive(Default)]
pub struct Doc {
    /// Without comment markers.
    pub text: String,
    /// Written in the language's form for documentation. A plain comment gives a summary too,
    /// but editing it is no change to the symbol.
    pub formal: bool,
}

impl Doc {
    pub fn formal(text: &str) -> Self {
        Self { text: text.to_owned(), formal: true }
    }

    /// The comments directly above `node`. `markers` are those that start formal documentation.
    pub fn above(node: Node, markers: &[&str]) -> Self {
        let mut comments = Vec::new();
        let mut below = node;
        for sibling in node.preceding() {
            let gap = node.source_between(sibling.start() + sibling.text().trim_end().len(), below.start());
            let is_formal = markers.iter().any(|marker| marker.len() > 2 && sibling.text().starts_with(marker));
            match sibling.role() {
                Role::Decorator => {}
                // `//!` documents what is around it.
                Role::Comment if trails_code(sibling) || sibling.field("inner").is_some() => break,
                Role::Comment if gap.matches('\n').count() <= 1 => comments.push(sibling),
                // Compilers attach documentation across blank lines, but a file's header is not that.
                Role::Comment if is_formal && comments.is_empty() && sibling.start() > 0 => comments.push(sibling),
                _ => break,
            }
            below = sibling;
        }
        comments.reverse();
        Self::from_comments(&comments, markers)
    }

    pub fn from_comments(comments: &[Node], markers: &[&str]) -> Self {
        let is_formal = |comment: &&Node| markers.iter().any(|m| comment.text().starts_with(m));
        let formal = comments.iter().any(|comment| is_formal(&comment));
        let mut text = String::new();
        for comment in comments.iter().filter(|comment| !formal || is_formal(comment)) {
            let is_block = comment.text().starts_with("/*");
            let inside = if is_block { comment.text().trim_end_matches(['*', '/']) } else { comment.text() };
            for (number, line) in inside.lines().enumerate() {
                let marks: &[char] = if number == 0 { &['/', '*', '!', '#', ':'] } else { &['*'] };
                text.push_str(line.trim_start().trim_start_matches(marks));
                text.push('\n');
            }
        }
        Self { text, formal }
    }

    pub fn summary(&self) -> Option<String> {
        let is_prose = |line: &&str| {
            line.contains(char::is_alphanumeric)
                && !line.starts_with('@')
                // Sphinx starts a field with `:param x:`, and a link with ``:meth:`x` ``.
                && (!line.starts_with(':') || line.split(' ').next().is_some_and(|word| word.contains(":`")))
                && !["go:", "eslint-", "noqa", "SPDX-", "```"].iter().any(|tool| line.starts_with(tool))
        };
        let lines = self.text.lines().map(str::trim);
        let lines =
            lines.skip_while(|line| !line.contains(char::is_alphanumeric) || matches!(*line, "<p>" | "<summary>"));
        let paragraph = lines.take_while(is_prose).collect::<Vec<_>>().join(" ");
        let paragraph = plain(paragraph.split("</summary>").next().unwrap_or(&paragraph));
        let sentence = text::collapse(first_sentence(&paragraph));
        (!sentence.is_empty()).then(|| text::clip(sentence, SUMMARY_CHARS))
    }
}

fn trails_code(comment: Node) -> bool {
    let column = comment.start_position().1 as usize;
    !comment.source_between(comment.start() - column, comment.start()).trim().is_empty()
}

fn first_sentence(paragraph: &str) -> &str {
    let is_abbreviation = |before: &str| ["e.g", "i.e", "etc", " vs", ".."].iter().any(|a| before.ends_with(a));
    let end = paragraph.match_indices(". ").map(|(at, _)| at).find(|&at| !is_abbreviation(&paragraph[..at]));
    end.map_or(paragraph, |at| &paragraph[..=at])
}

/// Drops the Javadoc and JSDoc markup that costs tokens and says nothing.
fn plain(paragraph: &str) -> String {
    let mut text = String::new();
    let mut rest = paragraph;
    while let Some((before, (tag, after))) =
        rest.split_once("{@").and_then(|(before, tail)| Some((before, tail.split_once('}')?)))
    {
        text.push_str(before);
        text.push_str(tag.split_once(' ').map_or("", |(_, content)| content));
        rest = after;
    }
    text.push_str(rest);
    if text.contains('<') {
        text = text.replace("<see cref=\"", "").replace("\"/>", "").replace("\" />", "");
        for tag in ["summary", "c", "p", "b", "i", "em", "code", "tt", "strong"] {
            let gap = if tag == "p" { " " } else { "" };
            text = text.replace(&format!("<{tag}>"), gap).replace(&format!("</{tag}>"), gap);
        }
    }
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
