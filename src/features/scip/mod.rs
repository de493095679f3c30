//! Corrects the edges of an index from the SCIP file that a compiler's indexer wrote.
//!
//! `documents` reads the file, `freshness` refuses the documents that do not fit the tree, `sites` ties the names in
//! the others to symbols, and `correct` changes the edges. In this folder a "SCIP symbol" is SCIP's own name for a
//! thing, such as `rust-analyzer cargo shop 0.1.0 cart/total().`, and a plain "symbol" is one of the index.
//!
//! Invariant: the result is a layer, so the index itself stays a function of the tree.

mod correct;
mod documents;
mod freshness;
mod sites;

use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use documents::{Document, load};

use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, SymbolRow, UnresolvedRow};
use freshness::{SpelledDocument, Spellings};

/// The name under which a ref lists the layer.
pub const LAYER: &str = "scip";

/// What the SCIP files changed, as `sdl build` reports it.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub documents: usize,
    /// How many of the documents were used.
    pub applied: usize,
    pub refused: Vec<Refusal>,
    pub edges_confirmed: usize,
    /// This includes the candidates that the compiler confirmed, since they are new to default answers.
    pub edges_added: usize,
    /// This leaves out candidates, which default answers never had.
    pub edges_removed: usize,
}

/// A document that was not used.
#[derive(Serialize)]
pub struct Refusal {
    pub path: String,
    pub reason: String,
}

/// The whole tables of edges and of unresolved calls, to stand in for those of the index.
pub struct Corrected {
    pub edges: Vec<EdgeRow>,
    pub unresolved: Vec<UnresolvedRow>,
    pub report: Report,
}

/// `files` are the SCIP files that `documents` were loaded from. `texts` holds, by path, the text of each document
/// that is a parsed file of the index. It is an error if all the documents are refused.
pub fn correct(
    index: &Index,
    files: &[PathBuf],
    documents: &[Document],
    texts: &FxHashMap<String, String>,
) -> Result<Corrected> {
    let _phase = tracing::info_span!("correct", documents = documents.len()).entered();
    let mut report = Report { documents: documents.len(), ..Report::default() };
    let fresh = fresh_documents(documents, texts, &mut report.refused);
    report.applied = fresh.len();
    if fresh.is_empty()
        && let Some(refusal) = report.refused.first()
    {
        return Err(nothing_fits(index, files, refusal));
    }

    let symbols = index.rows::<SymbolRow>(Keys::All)?;
    let is_refused = |document: &&Document| report.refused.iter().any(|refusal| refusal.path == document.path);
    let refused: Vec<&Document> = documents.iter().filter(is_refused).collect();
    let sites = sites::find(&symbols, &fresh, &refused);
    let edges = correct::edges(index.rows(Keys::All)?, &symbols, &sites, &mut report);
    let mut unresolved = index.rows::<UnresolvedRow>(Keys::All)?;
    correct::drop_resolved(&mut unresolved, &sites);
    Ok(Corrected { edges, unresolved, report })
}

/// Gives the documents that fit their files, and adds a refusal for each of the others.
fn fresh_documents<'a>(
    documents: &'a [Document],
    texts: &'a FxHashMap<String, String>,
    refusals: &mut Vec<Refusal>,
) -> Vec<SpelledDocument<'a>> {
    let spell = |document: &'a Document| freshness::spell(document, texts.get(&document.path).map(String::as_str));
    let attempts: Vec<Result<SpelledDocument, String>> = documents.par_iter().map(spell).collect();
    let spellings = Spellings::count(attempts.iter().filter_map(|attempt| attempt.as_ref().ok()));
    let mut fresh = Vec::new();
    for (document, attempt) in documents.iter().zip(attempts) {
        match attempt.and_then(|spelled| freshness::check_names(spelled, &spellings)) {
            Ok(spelled) => fresh.push(spelled),
            Err(reason) => refusals.push(Refusal { path: document.path.clone(), reason }),
        }
    }
    fresh
}

fn nothing_fits(index: &Index, files: &[PathBuf], example: &Refusal) -> Error {
    let file_names: Vec<String> = files.iter().map(|file| file.display().to_string()).collect();
    let message = format!(
        "no document of {} fits {}; {}: {}",
        file_names.join(", "),
        index.at.label(),
        printable(&example.path),
        example.reason
    );
    Error::input(message).hint("run the indexer again on this very commit")
}
