//! Packs the terms of each file of code, by which a task's text finds it.
//!
//! Invariant: the terms come from a file's text alone, so a file from the cache needs no second parse.

use crate::base::terms::{self, Lexicon, Packed};
use crate::store::Binary;
use crate::store::index::find;
use crate::store::tables::{FileRow, SourceRow, TermsRow};

/// `files` and `sources` are those of one range, both sorted by path.
pub fn rows(files: &[FileRow], sources: &[SourceRow]) -> Vec<TermsRow> {
    let mut lexicon = Lexicon::default();
    let mut rows = Vec::new();
    for source in sources {
        if find(files, &source.path).is_some_and(FileRow::has_facts) {
            let Packed { length, bytes } = terms::pack(&source.text, &mut lexicon);
            rows.push(TermsRow { path: source.path.clone(), length, terms: Binary(bytes) });
        }
    }
    rows
}
