//! Finds symbols by their names or their words, and lines of code by their text.

pub mod code;
pub mod names;
pub mod words;

use crate::base::error::{Error, Result};
use crate::store::index::Index;
use crate::store::tables::SymbolRow;
use names::Filter;

const MAX_REGEX_BYTES: usize = 1 << 20;

pub fn regex(pattern: &str) -> Result<regex::Regex> {
    regex::RegexBuilder::new(pattern).size_limit(MAX_REGEX_BYTES).multi_line(true).build().map_err(|cause| {
        let cause = cause.to_string();
        Error::new(format!("the regular expression is not valid: {}", cause.lines().last().unwrap_or_default()))
            .hint("the syntax is RE2's, without look-around; `.*` matches any text")
    })
}

/// The symbols that best fit a text.
#[derive(Default)]
pub struct Ranking {
    /// The best come first. Each has its score as a share of the best one's.
    pub symbols: Vec<(SymbolRow, f64)>,
    /// Whether embeddings were compared as well as words.
    pub is_hybrid: bool,
}

/// A way to rank symbols by a text. The caller chooses it, so that queries need not know of embeddings.
pub type Ranker = fn(&Index, &str, &Filter) -> Result<Ranking>;

/// The [`Ranker`] that compares words alone.
pub fn rank_by_words(index: &Index, text: &str, filter: &Filter) -> Result<Ranking> {
    Ok(Ranking { symbols: words::ranked(index, text, filter)?, is_hybrid: false })
}
