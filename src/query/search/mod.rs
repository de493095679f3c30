//! Finds symbols by their names or their words, and lines of code by their text.
//!
//! Invariant: search knows nothing of embeddings. A caller that has them passes them in as a [`Ranker`].

pub mod code;
mod filter;
mod name_query;
pub mod names;
mod wildcards;
pub mod words;

use regex::{Regex, RegexBuilder};

use crate::base::error::{Error, Result, with_causes};
use crate::store::index::Index;
use crate::store::tables::SymbolRow;
use filter::Filter;

/// The most heap that one compiled regular expression may take.
const MAX_REGEX_BYTES: usize = 1 << 20;

/// Compiles a user's regular expression, in which `^` and `$` match at every line.
pub fn regex(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(pattern).size_limit(MAX_REGEX_BYTES).multi_line(true).build().map_err(invalid_regex)
}

fn invalid_regex(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    // The lines before the last only draw the pattern and point into it.
    let explanation = with_causes(&cause);
    let reason = explanation.lines().last().unwrap_or_default();
    Error::usage(format!("the regular expression is not valid: {reason}"))
        .hint("the syntax is RE2's, without look-around; `.*` matches any text")
        .caused_by(cause)
}

/// The symbols that best fit a text.
#[derive(Default)]
pub struct Ranking {
    /// The best come first. Each has its score as a share of the best one's.
    pub symbols: Vec<(SymbolRow, f64)>,
    /// Whether embeddings were compared as well as words.
    pub is_hybrid: bool,
}

/// A way to rank symbols by a text.
pub type Ranker = fn(&Index, &str, &Filter) -> Result<Ranking>;

/// The [`Ranker`] that compares words alone.
pub fn rank_by_words(index: &Index, text: &str, filter: &Filter) -> Result<Ranking> {
    Ok(Ranking { symbols: words::ranked(index, text, filter)?, is_hybrid: false })
}
