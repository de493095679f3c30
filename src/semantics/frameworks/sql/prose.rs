//! Tells SQL from prose that starts with the same word, such as "Select a file from the list".
//!
//! Invariant: the first test reads a bounded stretch of text, so it can be asked at every quote of a file.

use super::queries::Query;
use super::tokens::{HOLE, Sort, Token};
use crate::base::casing::starts_with_in_any_case;

/// How much white space and how many comments may come before a statement, in bytes.
const MAX_LEAD_BYTES: usize = 300;
/// How much of the code before a string is searched for a sign that it is a query, in bytes.
const CONTEXT_BYTES: usize = 40;
const ARTICLES: &str = "the a an your my our this that these those each";

/// Each word that starts a statement, with those that can come second. Any can if none is listed.
const OPENINGS: [(&str, &str); 14] = [
    ("select", ""),
    ("update", ""),
    ("with", ""),
    ("delete", ""),
    ("truncate", ""),
    ("insert", "into or ignore"),
    ("replace", "into"),
    ("merge", "into"),
    ("create", "table or virtual unlogged view materialized index unique extension type"),
    ("alter", "table type"),
    ("drop", "table view materialized index type"),
    ("rename", "table"),
    ("begin;", ""),
    ("do", "$$"),
];

/// Whether a string of the file may start with a statement.
pub fn may_hold_sql(source: &str) -> bool {
    let mut quotes = memchr::memchr3_iter(b'"', b'\'', b'`', source.as_bytes());
    let after_heredoc = |at: usize| {
        let rest = &source[at..source.floor_char_boundary(at + MAX_LEAD_BYTES)];
        rest.find('\n').is_some_and(|end| starts_statement(&source[at + end..]))
    };
    quotes.any(|at| starts_statement(&source[at + 1..]) || is_entity_query(&source[..at], &source[at + 1..]))
        || memchr::memmem::find_iter(source.as_bytes(), b"<<")
            .any(|at| !source[at..].starts_with("<< ") && after_heredoc(at))
}

/// JPQL can leave out its `select`, as in `createQuery("from Owner")`. `before` is the code before the string.
pub fn is_entity_query(before: &str, text: &str) -> bool {
    before.ends_with("Query(") && (text.starts_with("from ") || text.starts_with("FROM "))
}

pub fn starts_statement(text: &str) -> bool {
    let mut text = &text[..text.floor_char_boundary(MAX_LEAD_BYTES)];
    loop {
        text = text.trim_start_matches([' ', '\t', '\r', '\n', '(', '|', HOLE]);
        let after_lead = match text.as_bytes() {
            [b'-', b'-', ..] => text.split_once('\n'),
            [b'/', b'*', ..] => text.split_once("*/"),
            [b'\\', b'n' | b't' | b'\n', ..] => Some(text.split_at(2)),
            _ => break,
        };
        text = after_lead.map_or("", |(_, rest)| rest);
    }
    let Some((verb, seconds)) = OPENINGS.iter().find(|(verb, _)| starts_with_in_any_case(text, verb)) else {
        return false;
    };
    let rest = &text[verb.len()..];
    let has_second =
        seconds.is_empty() || seconds.split(' ').any(|second| starts_with_in_any_case(rest.trim_start(), second));
    rest.starts_with([' ', '\t', '\r', '\n', '\\']) && has_second
}

/// `before` is the code that comes before the string.
pub fn is_sql(tokens: &[Token], query: &Query, before: &str) -> bool {
    let Some(verb) = tokens.iter().find(|token| token.is_word()) else { return false };
    let mut tables = query.scopes.iter().flat_map(|scope| &scope.sources).filter_map(|source| source.table);
    if query.is_malformed || tables.any(|table| table.text.len() > 1 && table.is_any(ARTICLES)) {
        return false;
    }
    // `WITH` must define a table, and not merely stand before a sentence that has "from" in it.
    if verb.is("with") && !tokens.windows(2).any(|pair| pair[0].is_any("as materialized") && pair[1].is("(")) {
        return false;
    }
    if verb.text.chars().all(|letter| letter.is_ascii_uppercase()) {
        return true;
    }
    if is_sentence(tokens) {
        return false;
    }
    let is_capitalized = verb.text.starts_with(char::is_uppercase);
    let is_sign = |token: &Token| {
        let is_weak_sign = token.is_any("( , ; join limit where set") || (token.is_name() && token.text.contains('_'));
        token.sort == Sort::Parameter && token.text != "?" || token.is_any("* =") || (is_weak_sign && !is_capitalized)
    };
    tokens.iter().any(is_sign) || is_passed_as_query(before)
}

/// SQL has no three names in a row, and no full stop at its end.
pub fn is_sentence(tokens: &[Token]) -> bool {
    let is_plain = |token: &Token| token.sort == Sort::Name && !token.is_any("recursive materialized time zone new");
    let is_run = |run: &[Token]| run.iter().all(is_plain) && run[0].line == run[2].line;
    tokens.windows(3).any(is_run) || tokens.last().is_some_and(|last| last.is_any(". ! :"))
}

pub fn is_passed_as_query(before: &str) -> bool {
    let context = before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..].to_lowercase();
    let statement = context.trim_end().rsplit(['\n', ';', '{']).next().unwrap_or_default();
    ["sql", "query", "exec", "prepare", "stmt", "jdbc"].iter().any(|word| statement.contains(word))
}
