//! `sdl_code_needWindow`, and `get_code_snippet`, which fills in its arguments.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::code::{HOT_PATH, LEAST_TOKENS, SKELETON, Subject, check_identifiers, missed_note};
use super::{Gateway, Reply, Session, Tool, audit};
use crate::base::error::Result;
use crate::base::redact::redact;
use crate::base::text;
use crate::query::code::excerpt::{Budget, Line};
use crate::query::code::hot_path;
use crate::query::code::policy::{LadderMode, Rung};
use crate::query::code::window::{MIN_UTILITY, Request, judge};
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

const SKIPPED: &str = "the skeleton or hot path comes first";
const ADVISED_REASON_CHARS: usize = 100;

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

fn snippet(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let SnippetArguments { qualified_name, start_line, proof } = arguments::parse(arguments)?;
    let symbol = arguments::symbol(index, &qualified_name)?;
    let lines = symbol.end_line.saturating_sub(symbol.start_line) as usize + 1;
    let asked = Arguments {
        reason: format!("get_code_snippet of {}", symbol.qualified),
        expected_lines: lines.min(session.policy.max_window_lines),
        identifiers_to_find: hot_path::words_of(&symbol.name).take(1).map(str::to_owned).collect(),
        max_tokens: None,
        start_line: start_line.or(Some(symbol.start_line)),
        symbol_id: symbol.id.into(),
        proof,
    };
    window(session, index, asked)
}

fn window(session: &Session, index: &Index, asked: Arguments) -> Result<Reply> {
    let policy = &session.policy;
    within("the length of reason", asked.reason.trim().chars().count(), 1..=10_000)?;
    check_identifiers(&asked.identifiers_to_find, 0)?;
    let budget = Budget {
        lines: within("expectedLines", asked.expected_lines, 1..=100_000)?,
        tokens: within("maxTokens", asked.max_tokens.unwrap_or(policy.max_window_tokens), LEAST_TOKENS..=200_000)?,
    };
    let subject = Subject::find(session, index, &asked.symbol_id)?;
    subject.check_start(asked.start_line)?;
    let uses = hot_path::uses(&subject.source, &subject.span, &asked.identifiers_to_find);
    let request = Request { reason: &asked.reason, expected_lines: budget.lines, start_line: asked.start_line };
    let mut verdict = judge(policy, &subject.source, &subject.span, &uses, &request);
    let skips = subject.skips_to(Rung::Window, asked.proof.as_deref())?;
    let is_blocked = skips && policy.ladder == LadderMode::Enforce;
    verdict.objections.extend(is_blocked.then(|| SKIPPED.into()));
    let is_approved = verdict.objections.is_empty();

    let notes = missed_note(&uses.missed) + &if skips { format!("warning: {SKIPPED}\n") } else { String::new() };
    let line = |number| Line { number, text: subject.source.line(number).to_owned() };
    let mut excerpt = subject.cut(&verdict.lines.clone().map(line).collect::<Vec<_>>(), budget, &notes);
    let entry = json!({
        "index": index.at.index,
        "commit": index.at.commit,
        "symbolId": subject.symbol.id,
        "reason": redact(&asked.reason),
        "identifiers": asked.identifiers_to_find,
        "utility": verdict.utility,
        "approved": is_approved,
        "whyDenied": verdict.objections,
        "lines": is_approved.then(|| [excerpt.shown.first(), excerpt.shown.last()]),
    });
    audit::record(policy, entry)?;

    if !is_approved {
        let advice = match is_blocked || uses.matched.is_empty() {
            true => subject.advise(&SKELETON, json!({}), "it shows what to ask for; pass its etag as proof"),
            false if verdict.utility >= MIN_UTILITY && subject.span.clone().count() <= policy.max_window_lines => {
                let arguments = json!({
                    "reason": text::clip(asked.reason.clone(), ADVISED_REASON_CHARS),
                    "expectedLines": subject.span.clone().count(),
                    "identifiersToFind": uses.matched[..uses.matched.len().min(10)],
                    "proof": subject.proof(),
                });
                subject.advise(&TOOL, arguments, "the whole symbol is within the limit")
            }
            false => {
                let arguments =
                    json!({"identifiersToFind": uses.matched[..uses.matched.len().min(10)], "proof": subject.proof()});
                subject.advise(&HOT_PATH, arguments, "only the lines that use them")
            }
        };
        return Ok(subject.deny(&verdict.objections, advice));
    }
    session.climb(index, &subject.symbol.id, Rung::Window)?;
    excerpt.next = excerpt.next.or(Some(verdict.lines.end() + 1).filter(|next| subject.span.contains(next)));
    let rest = excerpt.next.map(|next| format!("for the rest, repeat with startLine {next}")).unwrap_or_default();
    let text = format!("{}\n{}{notes}{rest}", subject.heading(), excerpt.text);
    let warnings = Vec::from_iter(skips.then_some(SKIPPED));
    let result = json!({"approved": true, "code": excerpt.text, "utility": verdict.utility, "warnings": warnings});
    Ok(Reply::new(index, text, subject.result(&excerpt, result)))
}
