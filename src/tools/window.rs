//! `sdl_code_needWindow` gives raw code, the top rung of the ladder. `get_code_snippet` fills in its arguments.
//!
//! Invariant: every request that is judged is in the audit log before it is answered, whether it is approved or not.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{self, MAX_LIMIT, MAX_TOKENS, within};
use super::code::{HOT_PATH, SKELETON};
use super::subject::{self, Advice, MIN_TOKENS, Subject};
use super::{Gateway, JsonObject, Reply, Session, Tool, audit, read};
use crate::base::error::Result;
use crate::base::redact::redact;
use crate::base::text;
use crate::query::code::excerpt::{Budget, Excerpt, Line};
use crate::query::code::hot_path;
use crate::query::code::policy::{LadderMode, Rung};
use crate::query::code::window::{MIN_UTILITY, Request, Verdict, judge};
use crate::store::index::Index;

pub const TOOL: Tool = Tool {
    action: "code.needWindow",
    gateway: Gateway::Code,
    description: "A symbol's raw lines, when its skeleton and hot path are not enough. Each request is logged.",
    example: r#"{"symbolId": "Type.method", "reason": "see how the cache is filled", "expectedLines": 40, "identifiersToFind": ["cache"]}"#,
    schema: arguments::schema::<Arguments>,
    run: |session, index, arguments| window(session, index, arguments::parse(arguments)?),
};

pub const SNIPPET: Tool = Tool {
    action: "get_code_snippet",
    gateway: Gateway::Code,
    description: "A symbol's raw lines from its start, under the limits, ladder and log of sdl_code_needWindow.",
    example: r#"{"qualifiedName": "Type.method"}"#,
    schema: arguments::schema::<SnippetArguments>,
    run: snippet,
};

/// The warning, or the objection, for a request that skips too many rungs.
pub const SKIPPED: &str = "the skeleton or hot path comes first";
pub const MAX_REASON_CHARS: usize = 10_000;
/// How much of a denied request's reason and identifiers the advised call repeats.
const ADVISED_REASON_CHARS: usize = 100;
const ADVISED_IDENTIFIERS: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// An id, an unambiguous name, or a file's path.
    symbol_id: String,
    reason: String,
    /// Of a longer symbol, you get this many lines around the identifiers.
    expected_lines: usize,
    /// At least one must be in the symbol.
    #[serde(default)]
    identifiers_to_find: Vec<String>,
    max_tokens: Option<usize>,
    /// Where the window starts.
    start_line: Option<u32>,
    /// The etag of this symbol's skeleton or hot path.
    proof: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SnippetArguments {
    /// An id or an unambiguous name.
    qualified_name: String,
    /// Where the previous reply was cut.
    start_line: Option<u32>,
    /// The etag of this symbol's skeleton or hot path.
    proof: Option<String>,
}

/// Asks for a window from the symbol's first line, with its own name as the identifier to find.
fn snippet(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let SnippetArguments { qualified_name, start_line, proof } = arguments::parse(arguments)?;
    let symbol = match arguments::symbol(index, &qualified_name) {
        Ok(symbol) => symbol,
        // A file without symbols has nothing but its lines to show.
        Err(_) if index.file(&qualified_name).is_ok() => {
            let arguments = arguments::from_literal(json!({"file": qualified_name, "startLine": start_line}));
            return (read::TOOL.run)(session, index, arguments);
        }
        Err(error) => return Err(error),
    };
    let line_count = symbol.end_line.saturating_sub(symbol.start_line) as usize + 1;
    let asked = Arguments {
        reason: format!("get_code_snippet of {}", symbol.qualified),
        expected_lines: line_count.min(session.policy.max_window_lines),
        identifiers_to_find: text::words_of(&symbol.name).take(1).map(str::to_owned).collect(),
        max_tokens: None,
        start_line: Some(start_line.unwrap_or(symbol.start_line)),
        symbol_id: symbol.id.into(),
        proof,
    };
    window(session, index, asked)
}

fn window(session: &Session, index: &Index, asked: Arguments) -> Result<Reply> {
    let policy = &session.policy;
    within("the length of reason", asked.reason.trim().chars().count(), 1..=MAX_REASON_CHARS)?;
    subject::check_identifiers(&asked.identifiers_to_find, 0)?;
    let budget = Budget {
        lines: within("expectedLines", asked.expected_lines, 1..=MAX_LIMIT)?,
        tokens: within("maxTokens", asked.max_tokens.unwrap_or(policy.max_window_tokens), MIN_TOKENS..=MAX_TOKENS)?,
    };
    let subject = Subject::find(session, index, &asked.symbol_id)?;
    subject.check_start_line(asked.start_line)?;

    let uses = hot_path::uses(&subject.source, &subject.span, &asked.identifiers_to_find);
    let request = Request { reason: &asked.reason, expected_lines: budget.lines, start_line: asked.start_line };
    let mut verdict = judge(policy, &subject.source, &subject.span, &uses, &request);
    let skips = subject.skips_too_far(Rung::Window, asked.proof.as_deref())?;
    let warnings = if skips { vec![SKIPPED.to_owned()] } else { Vec::new() };
    let is_blocked_by_ladder = skips && policy.ladder == LadderMode::Enforce;
    if is_blocked_by_ladder {
        verdict.objections.push(SKIPPED.into());
    }

    let notes = subject::notes(&uses.missed, &warnings);
    let mut excerpt = subject.cut(&chosen_lines(&subject, &verdict), budget, &notes);
    log_request(&subject, &asked, &verdict, &excerpt)?;
    if !verdict.objections.is_empty() {
        let advice = if is_blocked_by_ladder || uses.matched.is_empty() {
            subject.advise(&SKELETON, json!({}), "it shows what to ask for; pass its etag as proof")
        } else {
            advise_smaller_request(&subject, &asked.reason, &uses.matched, verdict.utility)
        };
        return Ok(subject.deny(&verdict.objections, advice));
    }
    subject.climb(Rung::Window)?;

    // A window that was not cut may still end before the symbol does.
    let line_after_window = verdict.lines.end() + 1;
    if excerpt.next.is_none() && subject.span.contains(&line_after_window) {
        excerpt.next = Some(line_after_window);
    }
    let mut text = format!("{}\n{}{notes}", subject.heading(), excerpt.text);
    if let Some(next) = excerpt.next {
        text += &format!("for the rest, repeat with startLine {next}");
    }
    let result = json!({"approved": true, "code": excerpt.text, "utility": verdict.utility, "warnings": warnings});
    Ok(subject.reply(text, &excerpt, result))
}

fn chosen_lines(subject: &Subject, verdict: &Verdict) -> Vec<Line> {
    verdict.lines.clone().map(|number| Line { number, text: subject.source.line(number).to_owned() }).collect()
}

fn log_request(subject: &Subject, asked: &Arguments, verdict: &Verdict, excerpt: &Excerpt) -> Result<()> {
    let is_approved = verdict.objections.is_empty();
    let served_lines = if is_approved { Some([excerpt.shown.first(), excerpt.shown.last()]) } else { None };
    let entry = json!({
        "index": subject.index.at.index,
        "commit": subject.index.at.commit,
        "symbolId": subject.symbol.id,
        "reason": redact(&asked.reason),
        "identifiers": asked.identifiers_to_find,
        "utility": verdict.utility,
        "approved": is_approved,
        "whyDenied": verdict.objections,
        "lines": served_lines,
    });
    audit::record(&subject.session.policy, entry)
}

/// The advice for a request that named identifiers of the symbol, but was too long or of too little use.
fn advise_smaller_request(subject: &Subject, reason: &str, matched: &[String], utility: f64) -> Advice {
    let identifiers = &matched[..matched.len().min(ADVISED_IDENTIFIERS)];
    if utility >= MIN_UTILITY && subject.line_count() <= subject.session.policy.max_window_lines {
        let arguments = json!({
            "reason": text::clip(reason.to_owned(), ADVISED_REASON_CHARS),
            "expectedLines": subject.line_count(),
            "identifiersToFind": identifiers,
            "proof": subject.proof(),
        });
        return subject.advise(&TOOL, arguments, "the whole symbol is within the limit");
    }
    let arguments = json!({"identifiersToFind": identifiers, "proof": subject.proof()});
    subject.advise(&HOT_PATH, arguments, "only the lines that use them")
}
