//! Words each kind of problem that documents and comments can have.
//!
//! Invariant: a row's `detail` is written to follow its ID, as in "REQ-009 is not defined". Only the row of an
//! unreadable file has no ID.

use super::facts::{Candidate, Mention};
use super::names::Names;
use crate::base::kinds::Problem;
use crate::store::tables::ProblemRow;

/// A line of a file. Places are ordered by path and then by line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place<'f> {
    pub path: &'f str,
    pub line: u32,
}

pub fn duplicate(id: &str, place: Place, original: Place) -> ProblemRow {
    row(Problem::Duplicate, id, place, format!("is already defined at {}:{}", original.path, original.line))
}

pub fn unreadable(place: Place, cause: &str) -> ProblemRow {
    row(Problem::Unreadable, "", place, cause.into())
}

pub fn unmet(id: &str, place: Place) -> ProblemRow {
    row(Problem::Unmet, id, place, "needs a `req` that covers it".into())
}

/// The problem of a mention that names the item `named`, if it cites another revision than the item has.
pub fn outdated(mention: &Mention, named: &Candidate, place: Place) -> Option<ProblemRow> {
    let cited = mention.revision.as_ref()?;
    let current = named.revision.as_ref()?;
    if cited == current {
        return None;
    }
    Some(row(Problem::Outdated, &named.id, place, format!("is cited at revision {cited}, but is at {current}")))
}

/// The problem of a mention that names no item. A tentative one has none.
pub fn dangling(mention: &Mention, names: &Names, place: Place) -> Option<ProblemRow> {
    if mention.is_tentative {
        return None;
    }
    let detail = match names.namesakes(&mention.id) {
        [first, _, ..] => format!("is defined in several places; write it as in {}", names.items[*first].id),
        _ => "is not defined".into(),
    };
    Some(row(Problem::Dangling, &mention.id, place, detail))
}

fn row(kind: Problem, id: &str, place: Place, detail: String) -> ProblemRow {
    ProblemRow { path: place.path.into(), line: place.line, kind, id: id.into(), owner: None, detail }
}
