//! `sdl_symbol_getCard` and `sdl_symbol_getCards` give the cards of the symbols that a client names.
//!
//! Invariant: the two are one tool under two names. The shape of the reply follows from the arguments alone, and
//! among several symbols, one that is not found does not fail the others.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{self, MAX_SYMBOL_CHARS, SHOW_EXAMPLE, within};
use super::reply::{Part, fits};
use super::served_card::{DEFAULT_OPTIONS, served_card};
use super::{Gateway, JsonObject, Reply, Session, Tool, card_text, cursor, lines};
use crate::base::error::{Error, Result};
use crate::base::kinds::Kind;
use crate::query::cards::card::{Card, Options};
use crate::query::cards::place::Clustered;
use crate::query::code::policy::Rung;
use crate::query::lookup::Wanted;
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

pub const GET_CARD: Tool = Tool {
    action: "symbol.getCard",
    description: "A symbol's card: signature, summary, lines, what it calls and what calls it, in about 100 tokens. \
                  Use it before reading a file. A file's path gives the file's card.",
    gateway: Gateway::Query,
    example: r#"{"symbolId": "Type.method"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

pub const GET_CARDS: Tool = Tool {
    action: "symbol.getCards",
    description: "The cards of up to 100 symbols in one call: pass symbolIds or symbolRefs.",
    example: r#"{"symbolIds": ["Type.method", "src/app.py:main"]}"#,
    ..GET_CARD
};

const MAX_SYMBOLS: usize = 100;
const MAX_ITEMS: usize = 1000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// An id (path:Type.name) or an unambiguous name.
    symbol_id: Option<String>,
    symbol_ref: Option<SymbolRef>,
    symbol_ids: Option<Vec<String>>,
    symbol_refs: Option<Vec<SymbolRef>>,
    /// An etag that you hold; an unchanged card is not sent again.
    if_none_match: Option<String>,
    /// Id to etag.
    known_etags: Option<BTreeMap<String, String>>,
    /// Default 0.5. Lower it to see guesses by name.
    min_call_confidence: Option<f64>,
    /// Entries in each list. Default 4.
    max_items: Option<usize>,
    /// Also its cluster, and the entry points that reach it.
    #[serde(default)]
    architecture: bool,
    /// From the previous page.
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct SymbolRef {
    name: String,
    file: Option<String>,
    kind: Option<Kind>,
}

impl SymbolRef {
    fn wanted(&self) -> Wanted<'_> {
        Wanted { text: &self.name, file: self.file.as_deref(), kind: self.kind }
    }
}

impl Arguments {
    /// Every symbol that is named, in whichever of the four arguments.
    fn wanted(&self) -> Vec<Wanted<'_>> {
        let names = self.symbol_id.iter().chain(self.symbol_ids.as_deref().unwrap_or_default());
        let refs = self.symbol_ref.iter().chain(self.symbol_refs.as_deref().unwrap_or_default());
        names.map(|name| Wanted::named(name)).chain(refs.map(SymbolRef::wanted)).collect()
    }

    /// Whether the client holds `card` already. It may know the ETag by the id, or by the name that it asked for.
    fn holds(&self, card: &Card, asked_name: &str) -> bool {
        let known_etag =
            self.known_etags.as_ref().and_then(|etags| etags.get(card.symbol_id.as_str()).or(etags.get(asked_name)));
        known_etag.or(self.if_none_match.as_ref()) == Some(&card.etag)
    }
}

fn run(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: Arguments = arguments::parse(arguments)?;
    let clustered = if asked.architecture { Some(Clustered::of(index)?) } else { None };
    let min_confidence = asked.min_call_confidence.unwrap_or(DEFAULT_OPTIONS.min_confidence);
    let options = Options {
        architecture: clustered.as_ref(),
        min_confidence: within("minCallConfidence", min_confidence, 0.0..=1.0)?,
        max_items: within("maxItems", asked.max_items.unwrap_or(DEFAULT_OPTIONS.max_items), 0..=MAX_ITEMS)?,
    };
    let request = Request { session, index, asked: &asked, options };
    let asks_for_list = asked.symbol_ids.is_some() || asked.symbol_refs.is_some();
    match &asked.wanted()[..] {
        [] => {
            Err(Error::usage("no symbol is named")
                .hint(format!("pass symbolId, or symbolIds for several; {SHOW_EXAMPLE}")))
        }
        [only] if !asks_for_list => request.reply_for_one(only),
        several => request.reply_for_several(several),
    }
}

/// A call whose options have been checked.
struct Request<'a> {
    session: &'a Session,
    index: &'a Index,
    asked: &'a Arguments,
    options: Options<'a>,
}

/// What a reply says of one symbol.
enum Answer {
    Card(Part),
    /// The note that the client's card is still the right one.
    NotModified(Part),
}

impl Answer {
    fn into_part(self) -> Part {
        match self {
            Self::Card(part) | Self::NotModified(part) => part,
        }
    }
}

impl Request<'_> {
    fn reply_for_one(&self, wanted: &Wanted) -> Result<Reply> {
        Ok(match self.answer(wanted)? {
            Answer::Card(card) => Reply::new(self.index, card.text, json!({"card": card.json})),
            Answer::NotModified(note) => Reply::new(self.index, note.text, note.json),
        })
    }

    fn reply_for_several(&self, wanted: &[Wanted]) -> Result<Reply> {
        within("the number of symbols", wanted.len(), 1..=MAX_SYMBOLS)?;
        let start = cursor::position(self.index, self.asked.cursor.as_deref())?;
        let mut text = String::new();
        let mut cards = Vec::new();
        let mut failures = Vec::new();
        let mut next = None;
        for (position, symbol) in wanted.iter().enumerate().skip(start) {
            let (part, its_list) = match self.answer(symbol) {
                Ok(answer) => (answer.into_part(), &mut cards),
                Err(error) => (failure(symbol, &self.session.listing.reword_error(error)), &mut failures),
            };
            if position > start && !fits(&text, &part.text) {
                let cursor = cursor::at(self.index, position);
                text += &format!("{} more; repeat the call with cursor \"{cursor}\"", wanted.len() - position);
                next = Some(cursor);
                break;
            }
            text += &part.text;
            text.push('\n');
            its_list.push(part.json);
        }
        let result = json!({"cards": cards, "failures": failures, "total": wanted.len(), "cursor": next});
        Ok(Reply::new(self.index, text, result))
    }

    fn answer(&self, wanted: &Wanted) -> Result<Answer> {
        within("the length of a symbol's id or name", wanted.text.trim().chars().count(), 1..=MAX_SYMBOL_CHARS)?;
        let symbol = self.index.symbol(wanted)?;
        let Part { text, json: card } = self.card_that_fits(&symbol)?;
        self.session.climb(self.index, &symbol.id, Rung::Card)?;
        if self.asked.holds(&card, wanted.text) {
            let json = json!({"symbolId": card.symbol_id, "notModified": true, "etag": card.etag});
            return Ok(Answer::NotModified(Part { text: lines::not_modified(&card.symbol_id), json }));
        }
        Ok(Answer::Card(Part { text, json: json!(card) }))
    }

    /// The symbol's card, with its lists shortened by a quarter at a time until it fits in a reply.
    fn card_that_fits(&self, symbol: &SymbolRow) -> Result<Part<Card>> {
        let mut options = self.options;
        loop {
            let card = served_card(self.index, symbol.clone(), options)?;
            let text = card_text::render(&card);
            if fits("", &text) || options.max_items == 0 {
                return Ok(Part { text, json: card });
            }
            options.max_items = options.max_items * 3 / 4;
        }
    }
}

fn failure(wanted: &Wanted, error: &Error) -> Part {
    Part {
        text: format!("{error}\n"),
        json: json!({"input": wanted.text, "message": error.message, "hint": error.hint}),
    }
}
