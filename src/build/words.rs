//! The words by which text search finds a file.

use crate::base::words::Vocabulary;
use crate::store::tables::{CardRow, SymbolRow, WordRow};

/// `cards` are those of `symbols`, in the same order, file after file.
pub fn rows(symbols: &[SymbolRow], cards: &[CardRow]) -> Vec<WordRow> {
    let (mut vocabulary, mut cards) = (Vocabulary::default(), cards.iter());
    // By the number of a stem, its count in each file.
    let mut postings: Vec<Vec<(&str, u32)>> = Vec::new();
    for in_file in symbols.chunk_by(|a, b| a.path == b.path) {
        let path = in_file[0].path.as_str();
        let prose = cards
            .by_ref()
            .take(in_file.len())
            .flat_map(|card| card.summary.as_deref().into_iter().chain(card.field_names()));
        for text in in_file.iter().map(|symbol| symbol.name.as_str()).chain(prose).chain([path]) {
            for stem in vocabulary.numbers(text) {
                postings.resize(postings.len().max(stem + 1), Vec::new());
                match postings[stem].last_mut().filter(|(last, _)| std::ptr::eq(*last, path)) {
                    Some((_, count)) => *count += 1,
                    None => postings[stem].push((path, 1)),
                }
            }
        }
    }
    let rows_of = |(word, stem): (String, usize)| {
        postings[stem].iter().map(move |&(path, count)| WordRow { word: word.clone(), path: path.into(), count })
    };
    vocabulary.into_stems().into_iter().flat_map(rows_of).collect()
}
