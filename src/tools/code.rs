//! `sdl_code_getSkeleton` and `sdl_code_getHotPath`, and what they share with windows.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::arguments::{self, within};
use super::served_card::served_card;
use super::{Gateway, MAX_REPLY_BYTES, MAX_REPLY_LINES, Reply, Session, Tool, cards};
use crate::base::error::Result;
use crate::base::text;
use crate::query::code::excerpt::{self, Budget, Excerpt, Line};
use crate::query::code::policy::{LadderMode, Rung};
use crate::query::code::source::Source;
use crate::query::code::{hot_path, skeleton};
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

pub const SKELETON: Tool = Tool {
    action: "code.getSkeleton",
    gateway: Gateway::Code,
    description: "The signatures and control flow of a symbol or file, with line numbers and without the rest.",
    example: r#"{"symbolId": "Type.method"}"#,
    schema: arguments::schema::<SkeletonArguments>,
    run: run_skeleton,
};

pub const HOT_PATH: Tool = Tool {
    action: "code.getHotPath",
    gateway: Gateway::Code,
    description: "The lines of a symbol or file that use the given identifiers, with context.",
    example: r#"{"symbolId": "Type.method", "identifiersToFind": ["this.cache"]}"#,
    schema: arguments::schema::<HotPathArguments>,
    run: run_hot_path,
};

/// For a reply's lines that are not code, apart from the symbol's id.
const FRAME_TOKENS: usize = 45;
pub const LEAST_TOKENS: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SkeletonArguments {
    /// An id, an unambiguous name, or a file's path.
    symbol_id: String,
    #[serde(default)]
    exported_only: bool,
    #[serde(flatten)]
    page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct HotPathArguments {
    /// An id, an unambiguous name, or a file's path.
    symbol_id: String,
    identifiers_to_find: Vec<String>,
    /// Default 2, at most 5.
    context_lines: Option<u32>,
    /// The etag of this symbol's card or skeleton.
    proof: Option<String>,
    #[serde(flatten)]
    page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Page {
    max_lines: Option<usize>,
    max_tokens: Option<usize>,
    /// Where the previous reply was cut.
    start_line: Option<u32>,
    /// An etag that you hold; an unchanged reply is not sent again.
    if_none_match: Option<String>,
}

/// The symbol that a call is about, with its file.
pub struct Subject<'a> {
    pub session: &'a Session,
    pub index: &'a Index,
    pub symbol: SymbolRow,
    pub source: Source,
    pub span: RangeInclusive<u32>,
}

/// The call to make instead, as the client must spell it.
pub struct Advice {
    pub text: String,
    pub json: Value,
}

impl<'a> Subject<'a> {
    pub fn find(session: &'a Session, index: &'a Index, name: &str) -> Result<Self> {
        let symbol = arguments::symbol(index, name)?;
        let source = Source::load(index, &symbol.path)?;
        Ok(Self { session, index, span: source.lines_of(&symbol), symbol, source })
    }

    pub fn heading(&self) -> String {
        format!("{} L{}-{}", text::printable(&self.symbol.id), self.span.start(), self.span.end())
    }

    /// How the etag of any skeleton or hot path of this version of the symbol starts.
    pub fn proof(&self) -> String {
        let code: Vec<&str> = self.span.clone().map(|line| self.source.line(line)).collect();
        format!("{:05x}", xxh3_64(format!("{}\n{}", self.symbol.id, code.join("\n")).as_bytes()) >> 44)
    }

    /// Whether `rung` is more than one skip above what the client has seen or shows proof of.
    pub fn skips_to(&self, rung: Rung, proof: Option<&str>) -> Result<bool> {
        let needed = rung.needs();
        if self.session.policy.ladder == LadderMode::Off || self.session.reached(&self.symbol.id) >= needed {
            return Ok(false);
        }
        let Some(proof) = proof else { return Ok(true) };
        let is_card = || Ok(served_card(self.index, self.symbol.clone(), cards::USUAL)?.etag == proof);
        Ok(!(proof.starts_with(&self.proof()) || needed == Rung::Card && is_card()?))
    }

    pub fn check_start(&self, line: Option<u32>) -> Result<()> {
        line.map_or(Ok(()), |line| within("startLine", line, 0..=*self.span.end()).map(drop))
    }

    pub fn advise(&self, tool: &Tool, mut arguments: Value, rationale: &str) -> Advice {
        arguments["symbolId"] = self.symbol.id.as_str().into();
        let (name, arguments) = self.session.listing.spell(tool, arguments.as_object().cloned().unwrap_or_default());
        let json = json!({"tool": name, "args": arguments, "rationale": rationale});
        Advice { text: format!("nextBestAction: {name} {} ({rationale})", json["args"]), json }
    }

    pub fn deny(&self, reasons: &[String], advice: Advice) -> Reply {
        let text = format!("denied: {}\n{}", reasons.join("; "), advice.text);
        Reply::new(self.index, text, json!({"approved": false, "whyDenied": reasons, "nextBestAction": advice.json}))
    }

    /// No rung returns more than a window may. `notes` go in the same reply.
    pub fn cut(&self, lines: &[Line], asked: Budget, notes: &str) -> Excerpt {
        let policy = &self.session.policy;
        let frame = FRAME_TOKENS + text::tokens(&self.symbol.id) + text::tokens(notes);
        let tokens = asked
            .tokens
            .min(policy.max_window_tokens)
            .min(MAX_REPLY_BYTES / text::BYTES_PER_TOKEN)
            .saturating_sub(frame);
        excerpt::render(
            lines,
            Budget { lines: asked.lines.min(policy.max_window_lines).min(MAX_REPLY_LINES - 6), tokens },
        )
    }

    pub fn result(&self, excerpt: &Excerpt, mut result: Value) -> Value {
        result["symbolId"] = self.symbol.id.as_str().into();
        result["file"] = self.symbol.path.as_str().into();
        result["range"] = json!({"startLine": self.span.start(), "endLine": self.span.end()});
        result["estimatedTokens"] = text::tokens(&excerpt.text).into();
        result["truncated"] = excerpt.next.is_some().into();
        result["nextStartLine"] = excerpt.next.into();
        result
    }

    /// One page of `lines`, in the JSON as `field`.
    fn reply(
        &self,
        mut lines: Vec<Line>,
        page: &Page,
        usual: Budget,
        notes: &str,
        field: &str,
        mut result: Value,
    ) -> Result<Reply> {
        let asked = Budget {
            lines: within("maxLines", page.max_lines.unwrap_or(usual.lines), 1..=100_000)?,
            tokens: within("maxTokens", page.max_tokens.unwrap_or(usual.tokens), LEAST_TOKENS..=200_000)?,
        };
        self.check_start(page.start_line)?;
        lines.retain(|line| page.start_line.is_none_or(|start| line.number >= start));
        let excerpt = self.cut(&lines, asked, notes);
        let mut body = format!("{}{notes}", excerpt.text);
        if let Some(next) = excerpt.next {
            let left = lines.iter().filter(|line| line.number >= next).count();
            body += &format!("{left} more lines; repeat with startLine {next}");
        }
        let etag = format!("{}{:07x}", self.proof(), xxh3_64(format!("{}{body}", self.heading()).as_bytes()) >> 36);
        if page.if_none_match.as_ref() == Some(&etag) {
            let text = format!("{} not modified", text::printable(&self.symbol.id));
            return Ok(Reply::new(self.index, text, json!({"notModified": true, "etag": etag})));
        }
        result[field] = excerpt.text.clone().into();
        result["etag"] = etag.clone().into();
        Ok(Reply::new(self.index, format!("{} etag {etag}\n{body}", self.heading()), self.result(&excerpt, result)))
    }
}

pub fn check_identifiers(identifiers: &[String], least: usize) -> Result<()> {
    within("the number of identifiersToFind", identifiers.len(), least..=50)?;
    identifiers.iter().try_for_each(|name| within("the length of an identifier", name.len(), 1..=256).map(drop))
}

pub fn missed_note(missed: &[String]) -> String {
    let names = text::clip(text::printable(&missed.join(", ")).into_owned(), 80);
    if missed.is_empty() { String::new() } else { format!("not used here: {names}\n") }
}

fn run_skeleton(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let SkeletonArguments { symbol_id, exported_only, page } = arguments::parse(arguments)?;
    let subject = Subject::find(session, index, &symbol_id)?;
    let found = skeleton::skeleton(index, &subject.source, &subject.symbol, exported_only)?;
    let notes = if found.has_control_flow { "" } else { "members' skeletons show more\n" };
    let result = json!({"hasControlFlow": found.has_control_flow, "originalLines": subject.span.clone().count()});
    let reply = subject.reply(found.lines, &page, Budget { lines: 180, tokens: 1400 }, notes, "skeleton", result)?;
    session.climb(index, &subject.symbol.id, Rung::Skeleton)?;
    Ok(reply)
}

fn run_hot_path(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let HotPathArguments { symbol_id, identifiers_to_find, context_lines, proof, page } = arguments::parse(arguments)?;
    check_identifiers(&identifiers_to_find, 1)?;
    let context = within("contextLines", context_lines.unwrap_or(2), 0..=5)?;
    let subject = Subject::find(session, index, &symbol_id)?;
    let warnings =
        Vec::from_iter(subject.skips_to(Rung::HotPath, proof.as_deref())?.then(|| "the card comes first".to_owned()));
    if !warnings.is_empty() && session.policy.ladder == LadderMode::Enforce {
        return Ok(subject.deny(&warnings, subject.advise(&cards::GET_CARD, json!({}), "then pass its etag as proof")));
    }
    let uses = hot_path::uses(&subject.source, &subject.span, &identifiers_to_find);
    let notes =
        missed_note(&uses.missed) + &warnings.iter().map(|text| format!("warning: {text}\n")).collect::<String>();
    let result = json!({
        "matchedIdentifiers": uses.matched,
        "missedIdentifiers": uses.missed,
        "matchedLineNumbers": uses.lines,
        "warnings": warnings,
    });
    let lines = hot_path::around(&subject.source, &subject.span, &uses, context);
    let reply = subject.reply(lines, &page, Budget { lines: 50, tokens: 1000 }, &notes, "excerpt", result)?;
    session.climb(index, &subject.symbol.id, Rung::HotPath)?;
    Ok(reply)
}
