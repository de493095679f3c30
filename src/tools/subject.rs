//! The symbol whose code a call asks for, with the steps that skeletons, hot paths and windows share.
//!
//! Invariant: all three cut their code with [`Subject::cut`], so no rung returns more than the policy allows a window.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::arguments::{self, within};
use super::listing::SpelledCall;
use super::reply::{MAX_REPLY_LINES, MAX_REPLY_TOKENS, Part};
use super::served_card::{DEFAULT_OPTIONS, served_card, short_hash};
use super::{Reply, Session, Tool, lines};
use crate::base::error::Result;
use crate::base::text;
use crate::query::code::excerpt::{self, Budget, Excerpt, Line};
use crate::query::code::policy::{LadderMode, Rung};
use crate::query::code::source::Source;
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

/// The smallest budget for code that a client can ask for.
pub const MIN_TOKENS: usize = 100;

/// The room kept for the lines of a reply that are not code. The symbol's id and the notes come on top.
const FRAME_TOKENS: usize = 45;
const FRAME_LINES: usize = 6;
const PROOF_DIGITS: usize = 5;
pub const MAX_IDENTIFIERS: usize = 50;
pub const MAX_IDENTIFIER_BYTES: usize = 256;
const MISSED_NAMES_CHARS: usize = 80;

/// The symbol that a call is about, with its file.
pub struct Subject<'a> {
    pub session: &'a Session,
    pub index: &'a Index,
    pub symbol: SymbolRow,
    pub source: Source,
    /// The numbers of the symbol's lines.
    pub span: RangeInclusive<u32>,
}

/// The call to make in place of one that is denied.
pub struct Advice {
    call: SpelledCall,
    rationale: &'static str,
}

impl Advice {
    /// Says that a call is denied for `reasons`, and that this is the one to make.
    pub fn denial(self, reasons: &[String]) -> Part {
        let Self { call, rationale } = self;
        let text = format!("denied: {}\nnextBestAction: {call} ({rationale})\n", reasons.join("; "));
        let next = json!({"tool": call.tool, "args": call.arguments, "rationale": rationale});
        Part { text, json: json!({"approved": false, "whyDenied": reasons, "nextBestAction": next}) }
    }
}

impl<'a> Subject<'a> {
    pub fn find(session: &'a Session, index: &'a Index, name: &str) -> Result<Self> {
        let symbol = arguments::symbol(index, name)?;
        let source = Source::load(index, &symbol.path)?;
        Ok(Self::new(session, index, symbol, source))
    }

    pub fn new(session: &'a Session, index: &'a Index, symbol: SymbolRow, source: Source) -> Self {
        let span = source.lines_of(&symbol);
        Self { session, index, symbol, source, span }
    }

    /// Makes another symbol of the same file the subject.
    pub fn turn_to(&mut self, symbol: SymbolRow) {
        self.span = self.source.lines_of(&symbol);
        self.symbol = symbol;
    }

    /// Its id and lines, as in `shop.py:Till.total L3-5`.
    pub fn heading(&self) -> String {
        format!("{} L{}-{}", text::printable(&self.symbol.id), self.span.start(), self.span.end())
    }

    pub fn line_count(&self) -> usize {
        self.span.clone().count()
    }

    /// How the ETag of any skeleton or hot path of this version of the symbol starts. A client that shows it has
    /// seen one of them, even if that was in another session.
    pub fn proof(&self) -> String {
        let code: Vec<&str> = self.span.clone().map(|number| self.source.line(number)).collect();
        short_hash(format!("{}\n{}", self.symbol.id, code.join("\n")).as_bytes(), PROOF_DIGITS)
    }

    /// Whether `rung` is more than one skip above what the client has seen or shows proof of.
    pub fn skips_too_far(&self, rung: Rung, proof: Option<&str>) -> Result<bool> {
        let needed = rung.needs();
        if self.session.policy.ladder == LadderMode::Off || self.session.reached(&self.symbol.id) >= needed {
            return Ok(false);
        }
        match proof {
            Some(etag) => Ok(!self.proves(etag, needed)?),
            None => Ok(true),
        }
    }

    /// Whether a client that holds `etag` has seen the rung `needed`, or a higher one.
    fn proves(&self, etag: &str, needed: Rung) -> Result<bool> {
        if etag.starts_with(&self.proof()) {
            return Ok(true);
        }
        Ok(needed == Rung::Card && served_card(self.index, self.symbol.clone(), DEFAULT_OPTIONS)?.etag == etag)
    }

    /// Notes that the client has been served `rung` for this symbol.
    pub fn climb(&self, rung: Rung) -> Result<()> {
        self.session.climb(self.index, &self.symbol.id, rung)
    }

    pub fn check_start_line(&self, start_line: Option<u32>) -> Result<()> {
        if let Some(start_line) = start_line {
            within("startLine", start_line, 0..=*self.span.end())?;
        }
        Ok(())
    }

    /// Advises a call of `tool` about this symbol, with `arguments` beside its id.
    pub fn advise(&self, tool: &Tool, mut arguments: Value, rationale: &'static str) -> Advice {
        arguments["symbolId"] = self.symbol.id.as_str().into();
        Advice { call: self.session.listing.spell(tool, arguments::from_literal(arguments)), rationale }
    }

    /// A denial is a reply and not an error, since the call was well formed.
    pub fn deny(&self, reasons: &[String], advice: Advice) -> Reply {
        let Part { text, json } = advice.denial(reasons);
        Reply::new(self.index, text, json)
    }

    /// As many of `lines` as the client, the policy and a reply all allow, with room left for `notes`.
    pub fn cut(&self, lines: &[Line], asked: Budget, notes: &str) -> Excerpt {
        let policy = &self.session.policy;
        let frame_tokens = FRAME_TOKENS + text::tokens(&self.symbol.id) + text::tokens(notes);
        let reply_tokens = asked.tokens.min(policy.max_window_tokens).min(MAX_REPLY_TOKENS);
        let budget = Budget {
            lines: asked.lines.min(policy.max_window_lines).min(MAX_REPLY_LINES - FRAME_LINES),
            tokens: reply_tokens.saturating_sub(frame_tokens),
        };
        excerpt::render(lines, budget)
    }

    /// Replies with `text`, and with `result` followed by the fields that every rung of code has.
    pub fn reply(&self, text: String, excerpt: &Excerpt, mut result: Value) -> Reply {
        result["symbolId"] = self.symbol.id.as_str().into();
        result["file"] = self.symbol.path.as_str().into();
        result["range"] = json!({"startLine": self.span.start(), "endLine": self.span.end()});
        result["estimatedTokens"] = text::tokens(&excerpt.text).into();
        result["truncated"] = excerpt.next.is_some().into();
        result["nextStartLine"] = excerpt.next.into();
        Reply::new(self.index, text, result)
    }
}

/// Checks an `identifiersToFind` argument, which must have at least `min_count` entries.
pub fn check_identifiers(identifiers: &[String], min_count: usize) -> Result<()> {
    within("the number of identifiersToFind", identifiers.len(), min_count..=MAX_IDENTIFIERS)?;
    for identifier in identifiers {
        within("the length of an identifier", identifier.len(), 1..=MAX_IDENTIFIER_BYTES)?;
    }
    Ok(())
}

/// The lines that follow the code: the identifiers that are not in it, and any warnings.
pub fn notes(missed: &[String], warnings: &[String]) -> String {
    let mut notes = String::new();
    if !missed.is_empty() {
        notes += &format!("not used here: {}\n", lines::clipped(&missed.join(", "), MISSED_NAMES_CHARS));
    }
    for warning in warnings {
        notes += &format!("warning: {warning}\n");
    }
    notes
}
