//! Fills one reply with the cards of a slice.
//!
//! Invariant: cards are taken in the slice's order up to the first that does not fit, so a count alone says where
//! the next page starts. Only a card that is written in full counts as a rung climbed.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::query::cards::card::Card;
use crate::query::code::policy::{LadderMode, Rung};
use crate::query::code::verbatim;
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

/// So many of a page's members show the line that fits the task's text.
const MEMBERS_WITH_A_LINE: usize = 5;
const LINE_CHARS: usize = 120;

pub struct CardPage {
    /// The most that `text` may cost.
    max_tokens: usize,
    /// What the full cards may cost. If it is set, the members after them get one line each.
    full_card_tokens: Option<usize>,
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
            full_card_tokens: None,
            known_etags: BTreeMap::new(),
            text: String::new(),
            cards: Vec::new(),
            known_cards: Vec::new(),
        })
    }

    pub fn with_known_etags(self, known_etags: BTreeMap<String, String>) -> Self {
        Self { known_etags, ..self }
    }

    /// Writes cards in full only until they cost `tokens`, or until the other members need the room.
    pub fn name_the_rest_after(&mut self, tokens: usize) {
        self.full_card_tokens = Some(tokens);
    }

    /// Adds the cards of `members` until one does not fit, and returns how many the page holds.
    pub fn fill(&mut self, session: &Session, index: &Index, members: &[Member]) -> Result<usize> {
        let entries =
            members.par_iter().enumerate().map(|(position, member)| Entry::of(session, index, member, position));
        let entries: Vec<Entry> = entries.collect::<Result<_>>()?;
        let mut tokens_to_name_the_rest: usize = entries.iter().map(|entry| text::tokens(&entry.named)).sum();
        let mut is_full = true;
        for Entry { card, full, named } in entries {
            tokens_to_name_the_rest -= text::tokens(&named);
            if let Some(most) = self.full_card_tokens {
                let leaves_room =
                    fits_budget(&self.text, &full, self.max_tokens.saturating_sub(tokens_to_name_the_rest));
                is_full &= leaves_room && (self.text.is_empty() || fits_budget(&self.text, &full, most));
            }
            let is_known = self.known_etags.get(card.symbol_id.as_str()) == Some(&card.etag);
            let part = match (is_known, is_full) {
                (true, _) => lines::not_modified(&card.symbol_id) + "\n",
                (false, true) => full,
                (false, false) => named,
            };
            if !fits_budget(&self.text, &part, self.max_tokens) {
                break;
            }
            if is_known || is_full {
                session.climb(index, &card.symbol_id, Rung::Card)?;
            }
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

/// A member's card, and the two ways to write it.
struct Entry {
    card: Card,
    full: String,
    named: String,
}

impl Entry {
    fn of(session: &Session, index: &Index, member: &Member, position: usize) -> Result<Self> {
        let card = served_card(index, index.symbol(&Wanted::named(&member.symbol_id))?, DEFAULT_OPTIONS)?;
        let line = if position < MEMBERS_WITH_A_LINE { best_line(session, index, member) } else { String::new() };
        let place = format!("{} L{}-{}", text::printable(&card.symbol_id), card.range.start_line, card.range.end_line);
        Ok(Self { full: format!("{}{line}\n", card_text::render(&card)), named: format!("{place}\n{line}"), card })
    }
}

/// The line of a member that fits the task's text best, with its number. It is empty if there is none to show.
pub fn best_line(session: &Session, index: &Index, member: &Member) -> String {
    let Some(number) = member.best_line else { return String::new() };
    // Where the ladder is enforced, code is shown only on its rungs.
    if session.policy.ladder == LadderMode::Enforce {
        return format!(" see line {number}\n");
    }
    match verbatim::one_line(index, member.symbol_id.path(), number) {
        Some(line) => format!(" {number}: {}\n", lines::clipped(line.trim(), LINE_CHARS)),
        None => String::new(),
    }
}
