//! Completes a card with what the features know of its symbol.
//!
//! Invariant: the ETag is computed last, so that it changes exactly when the served card does.

use xxhash_rust::xxh3::xxh3_64;

use crate::base::error::Result;
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::features::memories::{self, Memory};
use crate::features::summarize::summaries;
use crate::query::cards::card::{Card, List, Options, card};
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

/// The options of a card in a slice, and of one that is asked for without any.
pub const DEFAULT_OPTIONS: Options<'static> =
    Options { min_confidence: DEFAULT_MIN_CONFIDENCE, max_items: 4, architecture: None };

/// A language model's summary is trusted less than the author's documentation, which has 1.
const WRITTEN_SUMMARY_QUALITY: f64 = 0.8;
const CARD_ETAG_DIGITS: usize = 10;

/// The card as a client gets it: with a language model's summary, its memories and its ETag.
pub fn served_card(index: &Index, symbol: SymbolRow, options: Options) -> Result<Card> {
    let mut card = card(index, symbol, options)?;
    add_memories(index, &mut card, options.max_items.div_ceil(2))?;
    if card.summary.is_none() {
        add_written_summary(index, &mut card)?;
    }
    let served = serde_json::to_vec(&card).expect("a card is plain data");
    card.etag = short_hash(&served, CARD_ETAG_DIGITS);
    Ok(card)
}

/// The first hex digits of a hash of `bytes`, for an ETag.
pub fn short_hash(bytes: &[u8], digits: usize) -> String {
    let mut hash = format!("{:016x}", xxh3_64(bytes));
    hash.truncate(digits);
    hash
}

fn add_memories(index: &Index, card: &mut Card, limit: usize) -> Result<()> {
    // The card of a file's top level also has the memories about the file.
    let is_top_level = card.name.is_empty();
    let targets: &[&str] = if is_top_level { &[&card.file, &card.symbol_id] } else { &[&card.symbol_id] };
    let remembered = memories::about(index, targets)?;
    if !remembered.is_empty() {
        let items = remembered.iter().take(limit).map(Memory::mention).collect();
        card.memories = Some(List { items, total: remembered.len() });
    }
    Ok(())
}

/// Adds the summary that a language model wrote, if there is one that still holds.
fn add_written_summary(index: &Index, card: &mut Card) -> Result<()> {
    if let Some(written) = summaries::holding(index, &card.symbol_id, &card.member_rows)? {
        card.summary = Some(written.summary);
        card.summary_source = "llm";
        card.summary_quality = WRITTEN_SUMMARY_QUALITY;
        card.summary_model = Some(written.model);
    }
    Ok(())
}
