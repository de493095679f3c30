//! Corrects an index's edges from a compiler's SCIP index. The result is a layer, so the index
//! itself stays a function of the tree.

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
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, SymbolRow, UnresolvedRow};

pub const LAYER: &str = "scip";

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub documents: usize,
    pub applied: usize,
    pub refused: Vec<Refusal>,
    pub edges_confirmed: usize,
    pub edges_added: usize,
    pub edges_removed: usize,
}

#[derive(Serialize)]
pub struct Refusal {
    pub path: String,
    pub reason: String,
}

pub struct Corrected {
    pub edges: Vec<EdgeRow>,
    pub unresolved: Vec<UnresolvedRow>,
    pub report: Report,
}

/// `texts` holds, by path, the text of each document that is a parsed file of the index.
pub fn correct(
    index: &Index,
    files: &[PathBuf],
    documents: &[Document],
    texts: &FxHashMap<String, String>,
) -> Result<Corrected> {
    let mut report = Report { documents: documents.len(), ..Report::default() };
    let spelled: Vec<_> =
        documents.par_iter().map(|document| freshness::spell(document, texts.get(&document.path))).collect();
    let spellings = freshness::count_spellings(spelled.iter().flatten());
    let mut fresh = Vec::new();
    for (document, spelled) in documents.iter().zip(spelled) {
        match spelled.and_then(|spelled| freshness::check_names(&spelled, &spellings).map(|()| spelled)) {
            Ok(spelled) => fresh.push((document.path.as_str(), spelled)),
            Err(reason) => report.refused.push(Refusal { path: document.path.clone(), reason }),
        }
    }
    report.applied = fresh.len();
    if let Some(Refusal { path, reason }) = report.refused.first().filter(|_| fresh.is_empty()) {
        let names: Vec<String> = files.iter().map(|file| file.display().to_string()).collect();
        let path = crate::base::text::printable(path);
        return Err(Error::new(format!(
            "no document of {} fits {}; {path}: {reason}",
            names.join(", "),
            index.at.label()
        ))
        .hint("run the indexer again on this very commit"));
    }

    let symbols = index.rows::<SymbolRow>(Keys::All)?;
    let refused: Vec<&Document> =
        documents.iter().filter(|d| report.refused.iter().any(|r| r.path == d.path)).collect();
    let sites = sites::find(&symbols, &fresh, &refused);
    let edges = correct::edges(index.rows(Keys::All)?, &symbols, &sites, &mut report);
    let mut unresolved = index.rows::<UnresolvedRow>(Keys::All)?;
    correct::unresolved(&mut unresolved, &sites);
    Ok(Corrected { edges, unresolved, report })
}
