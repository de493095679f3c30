//! One document → its candidates, and each ID in it with its owner.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::outline::{Outline, title};
use super::{Conventions, FileFacts, Owner, gherkin, markdown};
use crate::base::paths;

pub fn is_document(path: &str) -> bool {
    let has_extension = |known: &&str| paths::extension(path).eq_ignore_ascii_case(known);
    ["md", "markdown", "feature"].iter().any(has_extension) && !paths::is_memory(path)
}

pub fn read_document(conventions: &Conventions, path: &str, text: &str) -> FileFacts {
    let ids = conventions.in_file(path);
    // A Markdown editor may write `REQ\-001`.
    if !ids.has_patterns() && !ids.may_be_in(text) && !ids.may_be_in(paths::file_name(path)) && !text.contains("\\-") {
        return FileFacts::default();
    }
    let mut outline = Outline::new(ids, text);
    if paths::extension(path).eq_ignore_ascii_case("feature") {
        gherkin::read(&mut outline, &gherkin::lines(0, text).collect::<Vec<_>>(), false);
    } else {
        markdown::read(&mut outline, path, text);
    }
    facts(outline)
}

fn facts(Outline { ids, mut scopes, mut passages, fields, unreadable, .. }: Outline) -> FileFacts {
    scopes.sort_by_key(|(span, _)| span.start);
    passages.sort_by_key(|passage| passage.offset);
    let (spans, candidates): (Vec<_>, Vec<_>) = scopes.into_iter().unzip();
    let mut facts = FileFacts { candidates, unreadable, ..FileFacts::default() };
    let mut parents: Vec<Option<usize>> = Vec::new();
    let innermost = |parents: &[Option<usize>], offset: usize| {
        let last = spans[..parents.len()].partition_point(|span| span.start <= offset).checked_sub(1);
        std::iter::successors(last, |&scope| parents[scope]).find(|&scope| spans[scope].contains(&offset))
    };
    for span in &spans {
        parents.push(innermost(&parents, span.start));
    }
    // A file and its first heading are often two scopes of one artifact.
    let owners = |facts: &FileFacts, offset: usize| {
        let same_outer =
            |&scope: &usize| parents[scope].filter(|&outer| facts.candidates[outer].id == facts.candidates[scope].id);
        std::iter::successors(innermost(&parents, offset), same_outer).take(4).collect::<Vec<_>>()
    };
    for (offset, field, value) in fields {
        for scope in owners(&facts, offset) {
            if facts.candidates[scope].field(field).is_none() {
                facts.candidates[scope].fields.push((field, value.clone()));
            }
        }
    }
    for passage in passages {
        let scopes = owners(&facts, passage.offset);
        for &scope in &scopes {
            let candidate = &mut facts.candidates[scope];
            let add = |hash, word: &str| xxh3_64_with_seed(word.as_bytes(), hash);
            candidate.text_hash = passage.text.split_whitespace().fold(candidate.text_hash, add);
            // A pattern's heading can be just "Requirement 2".
            if candidate.title.is_empty() && passage.line > candidate.line && candidate.id.contains('/') {
                candidate.title = title(&passage.text);
            }
        }
        let owner = scopes.first().map_or(Owner::Nobody, |&scope| Owner::Scope(scope));
        for found in ids.find_all(&(passage.text + &passage.links)) {
            found.mentions().for_each(|mention| facts.add_use(mention, passage.line, &owner));
        }
    }
    facts
}
