//! The words by which text search finds a file.

use rustc_hash::FxHashMap;

use crate::store::tables::{CardRow, SymbolRow, WordRow};
use crate::words;

/// `cards` are those of `symbols`, in the same order, file after file.
pub fn rows(symbols: &[SymbolRow], cards: &[CardRow]) -> Vec<WordRow> {
    let (mut rows, mut cards) = (Vec::new(), cards.iter());
    let mut stems = FxHashMap::<String, Option<String>>::default();
    for in_file in symbols.chunk_by(|a, b| a.path == b.path) {
        let path = &in_file[0].path;
        let summaries = cards.by_ref().take(in_file.len()).filter_map(|card| card.summary.as_ref());
        let mut counts = FxHashMap::<String, u32>::default();
        for word in
            in_file.iter().map(|symbol| &symbol.name).chain(summaries).chain([path]).flat_map(|text| words::split(text))
        {
            if let Some(stem) = stems.entry(word).or_insert_with_key(|word| words::stem(word)) {
                *counts.entry(stem.clone()).or_default() += 1;
            }
        }
        rows.extend(counts.into_iter().map(|(word, count)| WordRow { word, path: path.clone(), count }));
    }
    rows.sort_unstable_by(|a, b| (&a.word, &a.path).cmp(&(&b.word, &b.path)));
    rows
}
