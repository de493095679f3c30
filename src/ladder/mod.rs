//! What agents ask of an index, cheapest first: search, then cards.

pub mod card;
pub mod search;
