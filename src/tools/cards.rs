//! `sdl_symbol_getCard` and `sdl_symbol_getCards`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::served_card::served_card;
use super::{Gateway, Reply, Session, Tool, card_text, fits};
use crate::base::error::{Error, Result};
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Kind};
use crate::query::cards::card::Options;
use crate::query::cards::place::Clustered;
use crate::query::code::policy::Rung;
use crate::query::lookup::Wanted;
use crate::store::index::Index;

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

pub const USUAL: Options<'static> =
    Options { min_confidence: DEFAULT_MIN_CONFIDENCE, max_items: 4, architecture: None };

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

impl Arguments {
    fn wanted(&self) -> Vec<Wanted<'_>> {
        let ids = self.symbol_id.iter().chain(self.symbol_ids.iter().flatten());
        let refs = self.symbol_ref.iter().chain(self.symbol_refs.iter().flatten());
        let ids = ids.map(|id| Wanted::named(id));
        ids.chain(refs.map(|r| Wanted { text: &r.name, file: r.file.as_deref(), kind: r.kind })).collect()
    }

    /// The text and the JSON of one card, or of the note that the client has it.
    fn answer(
        &self,
        session: &Session,
        index: &Index,
        wanted: &Wanted,
        mut options: Options,
    ) -> Result<(String, Value)> {
        within("the length of a symbol's id or name", wanted.text.trim().chars().count(), 1..=2000)?;
        let symbol = index.symbol(wanted)?;
        let (card, text) = loop {
            let card = served_card(index, symbol.clone(), options)?;
            let text = card_text::render(&card);
            if fits("", &text) || options.max_items == 0 {
                break (card, text);
            }
            options.max_items = options.max_items * 3 / 4;
        };
        session.climb(index, &symbol.id, Rung::Card)?;
        let known =
            self.known_etags.as_ref().and_then(|etags| etags.get(card.symbol_id.as_str()).or(etags.get(wanted.text)));
        if known.or(self.if_none_match.as_ref()) == Some(&card.etag) {
            let text = format!("{} not modified\n", crate::base::text::printable(&card.symbol_id));
            return Ok((text, json!({"symbolId": card.symbol_id, "notModified": true, "etag": card.etag})));
        }
        Ok((text, json!(card)))
    }
}

fn run(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let arguments: Arguments = arguments::parse(arguments)?;
    let min_confidence = arguments.min_call_confidence.unwrap_or(USUAL.min_confidence);
    let clustered = arguments.architecture.then(|| Clustered::of(index)).transpose()?;
    let options = Options {
        architecture: clustered.as_ref(),
        min_confidence: within("minCallConfidence", min_confidence, 0.0..=1.0)?,
        max_items: within("maxItems", arguments.max_items.unwrap_or(USUAL.max_items), 0..=1000)?,
    };
    let wanted = arguments.wanted();
    match (&wanted[..], &arguments.symbol_ids, &arguments.symbol_refs) {
        ([], ..) => Err(Error::new("no symbol is named")
            .hint(format!("pass symbolId, or symbolIds for several; {}", arguments::SHOW_EXAMPLE))),
        ([only], None, None) => {
            let (text, card) = arguments.answer(session, index, only, options)?;
            Ok(Reply::new(index, text, if card["notModified"] == true { card } else { json!({"card": card}) }))
        }
        _ => several(session, index, &arguments, &wanted, options),
    }
}

fn several(
    session: &Session,
    index: &Index,
    arguments: &Arguments,
    wanted: &[Wanted],
    options: Options,
) -> Result<Reply> {
    within("the number of symbols", wanted.len(), 1..=100)?;
    let start = arguments::offset(index, arguments.cursor.as_deref())?;
    let (mut text, mut cards, mut failures, mut next) = (String::new(), Vec::new(), Vec::new(), None);
    for (position, symbol) in wanted.iter().enumerate().skip(start) {
        let answer = arguments.answer(session, index, symbol, options);
        let part = answer.as_ref().map_or_else(|error| format!("{error}\n"), |(text, _)| text.clone());
        if position > start && !fits(&text, &part) {
            let cursor = next.insert(arguments::cursor(index, position));
            text += &format!("{} more; repeat the call with cursor \"{cursor}\"", wanted.len() - position);
            break;
        }
        text = text + &part + "\n";
        match answer {
            Ok((_, card)) => cards.push(card),
            Err(error) => failures.push(json!({"input": symbol.text, "message": error.message, "hint": error.hint})),
        }
    }
    Ok(Reply::new(index, text, json!({"cards": cards, "failures": failures, "total": wanted.len(), "cursor": next})))
}
