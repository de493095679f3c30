//! Fills one reply with the cards of a slice.
//!
//! Invariant: cards are taken in the slice's order up to the first that does not fit, so a count alone says where
//! the next page starts. Only a card that is taken counts as a rung climbed.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::query::cards::card::Card;
use crate::query::code::policy::Rung;
use crate::query::lookup::Wanted;
use crate::query::walk::slice::Member;
use crate::store::index::Index;
use crate::tools::reply::{MAX_REPLY_TOKENS, fits_budget};
use crate::tools::served_card::{DEFAULT_OPTIONS, served_card};
use crate::tools::{Session, card_text, lines};

/// The room kept for the lines after the cards, apart from the handle.
pub const ENDING_TOKENS: usize = 45;
/// The budget of a page that is as large as a reply may be, with a margin.
pub const FULL_PAGE_TOKENS: usize = MAX_REPLY_TOKENS - 100;

pub struct CardPage {
    /// The most that `text` may cost.
    max_tokens: usize,
    /// By id, the ETags of the cards that the client holds.
    known_etags: BTreeMap<String, String>,
    pub text: String,
    pub cards: Vec<Card>,
    /// The id and ETag of each card that is only named, since the client holds it.
    pub known_cards: Vec<Value>,
}

impl CardPage {
    /// An empty page for a reply of at most `reply_tokens`, of which `reserved_tokens` go to its handle and notes.
    pub fn new(reply_tokens: usize, reserved_tokens: usize) -> Result<Self> {
        let overhead = reserved_tokens + ENDING_TOKENS;
        let Some(max_tokens) = reply_tokens.min(FULL_PAGE_TOKENS).checked_sub(overhead) else {
            return Err(Error::usage(format!("the slice's handle and ending alone take {overhead} tokens"))
                .hint("raise the budget, or start from less"));
        };
        Ok(Self {
            max_tokens,
            known_etags: BTreeMap::new(),
            text: String::new(),
            cards: Vec::new(),
            known_cards: Vec::new(),
        })
    }

    pub fn with_known_etags(self, known_etags: BTreeMap<String, String>) -> Self {
        Self { known_etags, ..self }
    }

    /// Adds the cards of `members` until one does not fit, and returns how many the page holds.
    pub fn fill<'m>(
        &mut self,
        session: &Session,
        index: &Index,
        members: impl IntoIterator<Item = &'m Member>,
    ) -> Result<usize> {
        for member in members {
            let symbol = index.symbol(&Wanted::named(&member.symbol_id))?;
            let card = served_card(index, symbol, DEFAULT_OPTIONS)?;
            let is_known = self.known_etags.get(card.symbol_id.as_str()) == Some(&card.etag);
            let mut part = if is_known { lines::not_modified(&card.symbol_id) } else { card_text::render(&card) };
            part.push('\n');
            if !fits_budget(&self.text, &part, self.max_tokens) {
                break;
            }
            session.climb(index, &card.symbol_id, Rung::Card)?;
            self.text += &part;
            if is_known {
                self.known_cards.push(json!({"symbolId": card.symbol_id, "etag": card.etag}));
            } else {
                self.cards.push(card);
            }
        }
        Ok(self.cards.len() + self.known_cards.len())
    }
}
