//! Turns one document into its facts: the candidates that it holds, and each ID in it with its owner.
//!
//! Invariant: the rules of ownership are applied here, to an [`Outline`], so they are the same for Markdown and
//! Gherkin. Text belongs to the innermost scope around it.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::conventions::{Conventions, InFile};
use super::facts::{Candidate, FileFacts, Owner};
use super::gherkin::{self, Source};
use super::markdown;
use super::outline::{self, Line, Outline, Passage, StatedField};
use crate::base::paths;

const EXTENSIONS: [&str; 3] = ["md", "markdown", "feature"];
/// The most nested scopes of one item that share a piece of text. It bounds the work for each passage.
const MAX_OWNERS: usize = 4;

/// Whether a file can define items.
pub fn is_document(path: &str) -> bool {
    let extension = paths::extension(path);
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && !paths::is_memory(path)
}

pub fn read_document(conventions: &Conventions, path: &str, text: &str) -> FileFacts {
    let ids = conventions.in_file(path);
    if !is_worth_parsing(&ids, path, text) {
        return FileFacts::default();
    }
    let mut outline = Outline::new(ids, text);
    if paths::extension(path).eq_ignore_ascii_case("feature") {
        let lines: Vec<Line> = outline::lines(0, text).collect();
        gherkin::read(&mut outline, &lines, Source::File);
    } else {
        markdown::read(&mut outline, path, text);
    }
    facts_of(outline)
}

/// Whether the document may hold an ID. A pattern is written for text without Markdown's marks, so where one applies
/// only a parse can tell.
fn is_worth_parsing(ids: &InFile, path: &str, text: &str) -> bool {
    ids.has_patterns()
        || ids.may_be_in(text)
        || ids.may_be_in(paths::file_name(path))
        // A Markdown editor may write `REQ\-001`.
        || text.contains("\\-")
}

fn facts_of(outline: Outline) -> FileFacts {
    let Outline { ids, mut scopes, mut passages, fields, unreadable, .. } = outline;
    scopes.sort_by_key(|scope| scope.span.start);
    passages.sort_by_key(|passage| passage.offset);
    let (spans, candidates) = scopes.into_iter().map(|scope| (scope.span, scope.candidate)).unzip();
    let nesting = Nesting::new(spans);
    let mut facts = FileFacts { candidates, unreadable, ..FileFacts::default() };

    for StatedField { offset, field, value } in fields {
        for scope in nesting.owners(&facts.candidates, offset) {
            let candidate = &mut facts.candidates[scope];
            if candidate.field(field).is_none() {
                candidate.fields.push((field, value.clone()));
            }
        }
    }
    for passage in passages {
        let owners = nesting.owners(&facts.candidates, passage.offset);
        for &scope in &owners {
            add_words(&mut facts.candidates[scope], &passage);
        }
        let owner = owners.first().map_or(Owner::Nobody, |&scope| Owner::Scope(scope));
        let text_and_links = passage.text + &passage.links;
        for found in ids.find_all(&text_and_links) {
            facts.add_uses(found.mentions(), passage.line, &owner);
        }
    }
    facts
}

/// Makes a passage part of the text of a candidate.
fn add_words(candidate: &mut Candidate, passage: &Passage) {
    for word in passage.text.split_whitespace() {
        candidate.text_hash = xxh3_64_with_seed(word.as_bytes(), candidate.text_hash);
    }
    // Where numbering restarts, a heading can be just "Requirement 2". The text below it then serves as the title.
    if candidate.title.is_empty() && passage.line > candidate.line && candidate.id.contains('/') {
        candidate.title = outline::title(&passage.text);
    }
}

/// How the scopes of a document lie inside one another. A scope has the same position here as its candidate has.
struct Nesting {
    spans: Vec<Range<usize>>,
    /// For each scope, the scope directly around it.
    parents: Vec<Option<usize>>,
}

impl Nesting {
    /// `spans` are sorted by their starts.
    fn new(spans: Vec<Range<usize>>) -> Self {
        let mut nesting = Self { spans, parents: Vec::new() };
        for scope in 0..nesting.spans.len() {
            let parent = nesting.innermost(nesting.spans[scope].start);
            nesting.parents.push(parent);
        }
        nesting
    }

    /// The innermost scope around `offset`. It considers only the scopes whose parents are known, so that `new` can
    /// use it without finding a scope inside itself.
    fn innermost(&self, offset: usize) -> Option<usize> {
        let known = &self.spans[..self.parents.len()];
        let mut scope = known.partition_point(|span| span.start <= offset).checked_sub(1)?;
        while !self.spans[scope].contains(&offset) {
            scope = self.parents[scope]?;
        }
        Some(scope)
    }

    /// The innermost scope around `offset`, followed by those directly around it that have the same ID. A file and
    /// its first heading are often two scopes of one item.
    fn owners(&self, candidates: &[Candidate], offset: usize) -> Vec<usize> {
        let parent_with_same_id =
            |&scope: &usize| self.parents[scope].filter(|&parent| candidates[parent].id == candidates[scope].id);
        std::iter::successors(self.innermost(offset), parent_with_same_id).take(MAX_OWNERS).collect()
    }
}
