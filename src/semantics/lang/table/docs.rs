//! Docstrings and comments, whichever marks a language puts around them.

use super::patterns::Pattern;
use super::reader::unquoted;
use crate::semantics::extract::{Doc, Node, Role};

pub fn from_string(string: Node, name: &str) -> Doc {
    let text = unquoted(string.text().trim_start_matches("~S")).trim_start();
    // Julia starts with a paragraph that repeats the signature.
    let repeats_name = text.strip_prefix(name).is_some_and(|rest| rest.starts_with(['(', '{', '\n']));
    Doc::formal(text.split_once("\n\n").filter(|_| repeats_name).map_or(text, |(_, prose)| prose))
}

pub fn comment(pattern: &Pattern, outer: Node) -> Doc {
    // A comment above the first thing in a list lies outside that list.
    let starting_here = std::iter::successors(Some(outer), |node| node.parent().filter(|p| p.start() == node.start()));
    let inside = outer.tokens().find(|token| token.role() == Role::Comment).filter(|_| pattern.has("help-inside"));
    let comment = inside
        .map(|help| Doc::from_comments(&[help], &[]))
        .into_iter()
        .chain(starting_here.map(above))
        .find(|doc| !doc.text.is_empty());
    let lines = comment.iter().flat_map(|doc| doc.text.lines()).map(without_marks);
    let lines = lines.filter(|line| !["bin/", "usr/bin/", ".SYNOPSIS"].iter().any(|start| line.starts_with(start)));
    Doc { text: lines.collect::<Vec<_>>().join("\n"), formal: false }
}

/// Some grammars put a comment at the end of the node before it, or have a node for a line's end.
fn above(node: Node) -> Doc {
    let own = Doc::above(node, &[]);
    let Some(previous) = node.preceding().next().filter(|_| own.text.is_empty()) else { return own };
    let inside = std::iter::successors(Some(previous), |node| node.tokens().last());
    match inside.into_iter().find(|last| last.role() == Role::Comment) {
        _ if previous.text().trim().is_empty() && previous.text().matches('\n').count() <= 1 => {
            Doc::above(previous, &[])
        }
        Some(comment) if comment != previous && comment.end_position().0 + 1 == node.line() => {
            let mut doc = Doc::above(comment, &[]);
            doc.text += &Doc::from_comments(&[comment], &[]).text;
            doc
        }
        _ => own,
    }
}

fn without_marks(line: &str) -> &str {
    let line = line.trim().trim_start_matches("<#").trim_start_matches(|mark| "-;%|'\"{(*!>=#[ ".contains(mark));
    let line = ["-}", "*)", "#>", "|#", "=#", "]]", " }"].iter().fold(line, |line, end| line.trim_end_matches(end));
    line.trim_start_matches("@doc ").trim_start_matches("@dev ").trim_start_matches("@notice ").trim_end()
}
