//! Completes a card with what the features know of its symbol.
//!
//! Invariant: the ETag is computed last, so that it changes exactly when the served card does.

use xxhash_rust::xxh3::xxh3_64;

use crate::base::error::Result;
use crate::features::memories::{self, Memory};
use crate::features::summarize::summaries;
use crate::query::cards::card::{Card, List, Options, card};
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

/// A language model's summary is trusted less than the author's documentation, which has 1.
const WRITTEN_SUMMARY_QUALITY: f64 = 0.8;

/// The card as a client gets it: with a language model's summary, its memories and its ETag.
pub fn served_card(index: &Index, symbol: SymbolRow, options: Options) -> Result<Card> {
    let mut card = card(index, symbol, options)?;
    add_memories(index, &mut card, options.max_items.div_ceil(2))?;
    if card.summary.is_none()
        && let Some(written) = summaries::holding(index, &card.symbol_id, &card.member_rows)?
    {
        card.summary = Some(written.summary);
        card.summary_source = "llm";
        card.summary_quality = WRITTEN_SUMMARY_QUALITY;
        card.summary_model = Some(written.model);
    }
    let served = serde_json::to_vec(&card).expect("a card is plain data");
    card.etag = format!("{:010x}", xxh3_64(&served) >> 24);
    Ok(card)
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
