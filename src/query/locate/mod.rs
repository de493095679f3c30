//! Finds the code that a task's text is about, such as the text of an issue, with no model.
//!
//! The [`question`] is the text as weighted terms, and [`mentions`] are the symbols, files and stack frames that it
//! names. The table `terms` gives a [`shortlist`] of files. Only those are read, and each of their symbols gets some
//! signals: from its text ([`bodies`]), the graph ([`reach`]) and past commits ([`history`]). [`weights`] adds them up.
//!
//! Invariant: the result follows from the index and the text alone, whatever the number of threads.

mod bodies;
pub mod frames;
mod history;
mod mentions;
mod question;
mod reach;
mod shortlist;
mod signals;
mod weights;

pub use question::title_of;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::query::search::Ranker;
use crate::query::search::names::Filter;
use crate::store::index::Index;
use mentions::Mentions;
use question::Question;

/// An embedding model reads no more than about this much of a text.
const MEANING_BYTES: usize = 1000;

/// A symbol that the text may be about.
#[derive(Clone)]
pub struct Located {
    pub id: SymbolId,
    /// How likely that is, as a share of the first one's likelihood.
    pub share: f64,
    /// The line that has most of the text's rare words, if any has some.
    pub best_line: Option<u32>,
}

/// The first `limit` symbols that `text` may be about, among those in `folder`. The likeliest come first.
pub fn locate(index: &Index, text: &str, folder: &str, ranker: Ranker, limit: usize) -> Result<Vec<Located>> {
    let _phase = tracing::info_span!("locate").entered();
    let question = Question::read(text);
    if question.terms.is_empty() {
        return Ok(Vec::new());
    }
    let filter = Filter { path: folder.to_owned(), ..Filter::default() };
    let files = shortlist::all_files(index, &question)?;
    let mentions = Mentions::find(index, text, &files)?;

    // An index of format 1 has no terms of bodies, so the words of its cards help to choose the files.
    let mut by_cards = Vec::new();
    if index.manifest.model.is_some() || !shortlist::has_terms(index) {
        by_cards = ranker(index, &text[..text.floor_char_boundary(MEANING_BYTES)], &filter)?.symbols;
    }
    let chosen = shortlist::choose(files, &question, &mentions, &by_cards, &filter);
    let bodies = bodies::read(index, &chosen, &question)?;
    let candidates = signals::gather(index, &question, &mentions, &by_cards, &chosen, bodies)?;
    Ok(weights::rank(candidates, limit))
}
