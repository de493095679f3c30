//! Finds a symbol's documentation in a docstring or a comment, whichever marks the language puts around it.
//!
//! Invariant: only a docstring is formal documentation. A comment gives a summary too, but editing it is no change to
//! the symbol.

use super::names::unquoted;
use super::patterns::{Flag, Match};
use crate::semantics::extract::{Doc, Node, Role};

/// The characters that start or decorate a line of a comment in any of the languages.
const OPENING_MARKS: &str = "-;%|'\"{(*!>=#[ ";
/// The marks that end a block comment in any of the languages.
const CLOSING_MARKS: [&str; 7] = ["-}", "*)", "#>", "|#", "=#", "]]", " }"];
/// The tags that Erlang and Solidity put before the prose.
const PROSE_TAGS: [&str; 3] = ["@doc ", "@dev ", "@notice "];
/// Lines that start so are no prose. They are what is left of a `#!` line, and a heading of PowerShell's help.
const IGNORED_LINE_STARTS: [&str; 3] = ["bin/", "usr/bin/", ".SYNOPSIS"];

/// Reads the docstring of the symbol `name`.
pub fn from_docstring(docstring: Node, name: &str) -> Doc {
    // Elixir can write a docstring with the sigil `~S`.
    let text = unquoted(docstring.text().trim_start_matches("~S")).trim_start();
    // Julia starts with a paragraph that repeats the signature.
    let starts_with_signature = text.strip_prefix(name).is_some_and(|rest| rest.starts_with(['(', '{', '\n']));
    if starts_with_signature && let Some((_, prose)) = text.split_once("\n\n") {
        return Doc::formal(prose);
    }
    Doc::formal(text)
}

/// Reads the comments that document a symbol, whose node with any wrapper is `outer`.
pub fn from_comments(found: &Match, outer: Node) -> Doc {
    let comments = nearest_comments(found, outer);
    let lines: Vec<&str> = comments.text.lines().map(without_marks).filter(|line| !is_ignored(line)).collect();
    Doc { text: lines.join("\n"), formal: false }
}

fn nearest_comments(found: &Match, outer: Node) -> Doc {
    if found.has(Flag::HelpInside)
        && let Some(comment) = outer.tokens().find(|token| token.role() == Role::Comment)
    {
        let help = Doc::from_comments(&[comment], &[]);
        if !help.text.is_empty() {
            return help;
        }
    }
    // A comment above the first thing in a list lies outside that list, so each ancestor that starts here is tried.
    let ancestors = outer.and_ancestors();
    let starting_here = ancestors.take_while(|node| node.start() == outer.start());
    starting_here.map(comments_above).find(|doc| !doc.text.is_empty()).unwrap_or_default()
}

/// The comments directly above a node, even where the grammar does not make them its previous siblings.
fn comments_above(node: Node) -> Doc {
    let siblings_doc = Doc::above(node, &[]);
    if !siblings_doc.text.is_empty() {
        return siblings_doc;
    }
    let Some(previous) = node.preceding().next() else { return siblings_doc };

    // Some grammars have a node for the end of a line.
    let is_line_end = previous.text().trim().is_empty() && previous.text().matches('\n').count() <= 1;
    if is_line_end {
        return Doc::above(previous, &[]);
    }

    // Others put a comment at the end of the node before it.
    let mut last_descendants = std::iter::successors(Some(previous), |inner| inner.tokens().last());
    if let Some(comment) = last_descendants.find(|inner| inner.role() == Role::Comment)
        && comment != previous
        && comment.end_position().0 + 1 == node.line()
    {
        let mut doc = Doc::above(comment, &[]);
        doc.text += &Doc::from_comments(&[comment], &[]).text;
        return doc;
    }
    siblings_doc
}

fn without_marks(line: &str) -> &str {
    let mut line = line.trim().trim_start_matches("<#").trim_start_matches(|mark| OPENING_MARKS.contains(mark));
    for mark in CLOSING_MARKS {
        line = line.trim_end_matches(mark);
    }
    for tag in PROSE_TAGS {
        line = line.trim_start_matches(tag);
    }
    line.trim_end()
}

fn is_ignored(line: &str) -> bool {
    IGNORED_LINE_STARTS.iter().any(|start| line.starts_with(start))
}
