//! `sdl_code_getSkeleton` and `sdl_code_getHotPath` are the two rungs of the ladder between a card and raw code.
//!
//! Invariant: the ETag of a reply starts with [`Subject::proof`], so any page of either rung opens the next rung.
//! The rest of it changes with the page.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{self, MAX_LIMIT, MAX_TOKENS, within};
use super::lines::not_modified;
use super::served_card::short_hash;
use super::subject::{self, MIN_TOKENS, Subject};
use super::{Gateway, JsonObject, Reply, Session, Tool, cards};
use crate::base::error::Result;
use crate::query::code::excerpt::{Budget, Line};
use crate::query::code::policy::{LadderMode, Rung};
use crate::query::code::{hot_path, skeleton};
use crate::store::index::Index;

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

const SKELETON_BUDGET: Budget = Budget { lines: 180, tokens: 1400 };
const HOT_PATH_BUDGET: Budget = Budget { lines: 50, tokens: 1000 };
const DEFAULT_CONTEXT_LINES: u32 = 2;
const MAX_CONTEXT_LINES: u32 = 5;
/// The digits of an ETag that follow the proof.
const PAGE_HASH_DIGITS: usize = 7;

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

/// A whole skeleton or hot path, before a page is cut from it.
struct View {
    lines: Vec<Line>,
    /// The lines of text that follow the code on every page.
    notes: String,
    /// The size of a page, unless the client asks for another.
    default_budget: Budget,
    /// The field of the JSON that gets the code.
    field: &'static str,
    /// The fields of the JSON that come before it.
    result: Value,
}

fn run_skeleton(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: SkeletonArguments = arguments::parse(arguments)?;
    let subject = Subject::find(session, index, &asked.symbol_id)?;
    let skeleton = skeleton::skeleton(index, &subject.source, &subject.symbol, asked.exported_only)?;
    let view = View {
        lines: skeleton.lines,
        notes: if skeleton.has_control_flow { String::new() } else { "members' skeletons show more\n".into() },
        default_budget: SKELETON_BUDGET,
        field: "skeleton",
        result: json!({"hasControlFlow": skeleton.has_control_flow, "originalLines": subject.line_count()}),
    };
    let reply = reply_with_page(&subject, view, &asked.page)?;
    subject.climb(Rung::Skeleton)?;
    Ok(reply)
}

fn run_hot_path(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: HotPathArguments = arguments::parse(arguments)?;
    subject::check_identifiers(&asked.identifiers_to_find, 1)?;
    let context_lines = asked.context_lines.unwrap_or(DEFAULT_CONTEXT_LINES);
    within("contextLines", context_lines, 0..=MAX_CONTEXT_LINES)?;
    let subject = Subject::find(session, index, &asked.symbol_id)?;

    let mut warnings = Vec::new();
    if subject.skips_too_far(Rung::HotPath, asked.proof.as_deref())? {
        warnings.push("the card comes first".to_owned());
        if session.policy.ladder == LadderMode::Enforce {
            let advice = subject.advise(&cards::GET_CARD, json!({}), "then pass its etag as proof");
            return Ok(subject.deny(&warnings, advice));
        }
    }

    let uses = hot_path::uses(&subject.source, &subject.span, &asked.identifiers_to_find);
    let view = View {
        lines: hot_path::around(&subject.source, &subject.span, &uses, context_lines),
        notes: subject::notes(&uses.missed, &warnings),
        default_budget: HOT_PATH_BUDGET,
        field: "excerpt",
        result: json!({
            "matchedIdentifiers": uses.matched,
            "missedIdentifiers": uses.missed,
            "matchedLineNumbers": uses.lines,
            "warnings": warnings,
        }),
    };
    let reply = reply_with_page(&subject, view, &asked.page)?;
    subject.climb(Rung::HotPath)?;
    Ok(reply)
}

/// Replies with one page of `view`, or says that the client holds that page already.
fn reply_with_page(subject: &Subject, view: View, page: &Page) -> Result<Reply> {
    let View { mut lines, notes, default_budget, field, mut result } = view;
    let budget = Budget {
        lines: within("maxLines", page.max_lines.unwrap_or(default_budget.lines), 1..=MAX_LIMIT)?,
        tokens: within("maxTokens", page.max_tokens.unwrap_or(default_budget.tokens), MIN_TOKENS..=MAX_TOKENS)?,
    };
    subject.check_start_line(page.start_line)?;
    if let Some(start_line) = page.start_line {
        lines.retain(|line| line.number >= start_line);
    }

    let excerpt = subject.cut(&lines, budget, &notes);
    let mut body = format!("{}{notes}", excerpt.text);
    if let Some(next) = excerpt.next {
        let left_out = lines.iter().filter(|line| line.number >= next).count();
        body += &format!("{left_out} more lines; repeat with startLine {next}");
    }

    let heading = subject.heading();
    let etag = subject.proof() + &short_hash(format!("{heading}{body}").as_bytes(), PAGE_HASH_DIGITS);
    if page.if_none_match.as_ref() == Some(&etag) {
        let result = json!({"notModified": true, "etag": etag});
        return Ok(Reply::new(subject.index, not_modified(&subject.symbol.id), result));
    }
    result[field] = excerpt.text.as_str().into();
    result["etag"] = etag.as_str().into();
    Ok(subject.reply(format!("{heading} etag {etag}\n{body}"), &excerpt, result))
}
