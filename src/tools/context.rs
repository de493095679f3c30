//! `sdl_context` climbs the ladder for a task in one call, by calling the tools for cards, skeletons and hot paths.
//!
//! Invariant: a rung counts as climbed only if its part is in the reply. Each step runs in a trial of the session,
//! which is accepted once the part is known to fit.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{self, MAX_TOKENS, within};
use super::reply::fits_budget;
use super::slice::{Prepared, Start, best_line};
use super::subject::{MAX_IDENTIFIER_BYTES, MAX_IDENTIFIERS};
use super::{Gateway, JsonObject, Reply, Session, Tool, cards, code, memories};
use crate::base::error::Result;
use crate::base::{text, words};
use crate::features::embed::nearest;
use crate::query::locate::title_of;
use crate::query::walk::slice::{Member, grow, text_seeds};
use crate::store::index::Index;

pub const TOOL: Tool = Tool {
    action: "context",
    gateway: Gateway::Agent,
    description: "Start here for a task: the cards of the symbols that matter most, with skeletons and hot paths of the first.",
    example: r#"{"taskText": "why does the session expire early"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

/// How many symbols get a card, and how many of the first also get their code.
const SYMBOLS: usize = 6;
const SYMBOLS_WITH_CODE: usize = 2;
/// The budget of each skeleton and hot path.
const CODE_TOKENS: usize = 500;
const DEFAULT_TOKENS: usize = 2000;
const MIN_TOKENS: usize = 150;
/// The room kept for the line that says what was left out, and for the commit.
const ENDING_TOKENS: usize = 35;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    task_text: String,
    /// `debug` adds hot paths.
    task_type: Option<TaskType>,
    #[serde(default)]
    stack_trace: String,
    options: Option<Focus>,
    budget: Option<Budget>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum TaskType {
    Debug,
    Review,
    Implement,
    Explain,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
struct Focus {
    focus_symbols: Vec<String>,
    focus_paths: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Budget {
    /// Default 2000.
    max_tokens: Option<usize>,
}

/// A call of another tool that adds one part to the reply.
struct Step {
    tool: &'static Tool,
    arguments: JsonObject,
    /// What the text gets after the tool's reply.
    remark: String,
}

impl Step {
    fn new(tool: &'static Tool, arguments: Value) -> Self {
        Self { tool, arguments: arguments::from_literal(arguments), remark: String::new() }
    }
}

/// The reply so far.
struct Evidence {
    text: String,
    /// The JSON of each step that is in `text`.
    results: Vec<Value>,
    /// The most that `text` may cost.
    max_tokens: usize,
}

fn run(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let Arguments { task_text, task_type, stack_trace, options, budget } = arguments::parse(arguments)?;
    let max_tokens = budget.and_then(|budget| budget.max_tokens).unwrap_or(DEFAULT_TOKENS);
    within("maxTokens", max_tokens, MIN_TOKENS..=MAX_TOKENS)?;
    let Focus { focus_symbols, focus_paths } = options.unwrap_or_default();
    let wants_hot_paths = task_type == Some(TaskType::Debug) || !focus_symbols.is_empty() || !stack_trace.is_empty();
    let start =
        Start { task_text, stack_trace, entry_symbols: focus_symbols, edited_files: focus_paths, ..Start::default() };
    let Prepared { request, notes } = start.prepare(index)?;

    let members = grow(index, &request, &text_seeds(index, &request, nearest::ranked)?, SYMBOLS)?;
    let identifiers = if wants_hot_paths { identifiers_in(&request.task_text) } else { Vec::new() };
    let title = title_of(&request.task_text);
    let memories = memories::for_slice(index, &members, title, memories::DEFAULT_IN_SLICE, max_tokens)?;

    let mut evidence =
        Evidence { text: notes + &memories.text, results: Vec::new(), max_tokens: max_tokens - ENDING_TOKENS };
    let left_out = evidence.gather(session, index, plan(session, index, &members, &identifiers))?;
    evidence.add_ending(&members, left_out);
    let result = json!({"finalEvidence": evidence.results, "memories": memories.json, "truncated": left_out > 0});
    Ok(Reply::new(index, evidence.text.trim_start().into(), result))
}

/// The words of a task that are worth looking for in code. Names of several words, such as `add_item`, go first.
fn identifiers_in(task_text: &str) -> Vec<&str> {
    let is_telling = |word: &&str| word.len() <= MAX_IDENTIFIER_BYTES && words::stem(&word.to_lowercase()).is_some();
    let mut seen = FxHashSet::default();
    let mut identifiers: Vec<&str> =
        text::words_of(task_text).filter(|word| seen.insert(*word) && is_telling(word)).collect();
    identifiers.sort_by_key(|word| words::pieces(word).nth(1).is_none());
    identifiers.truncate(MAX_IDENTIFIERS);
    identifiers
}

/// A card for each member, and code for the first few. Hot paths are planned only if there are `identifiers`.
fn plan(session: &Session, index: &Index, members: &[Member], identifiers: &[&str]) -> Vec<Step> {
    let mut steps = Vec::new();
    for (position, member) in members.iter().enumerate() {
        let id = &member.symbol_id;
        steps.push(Step {
            remark: best_line(session, index, member),
            ..Step::new(&cards::GET_CARD, json!({"symbolId": id}))
        });
        if position >= SYMBOLS_WITH_CODE {
            continue;
        }
        steps.push(Step::new(&code::SKELETON, json!({"symbolId": id, "maxTokens": CODE_TOKENS})));
        if !identifiers.is_empty() {
            let arguments = json!({"symbolId": id, "identifiersToFind": identifiers, "maxTokens": CODE_TOKENS});
            steps.push(Step::new(&code::HOT_PATH, arguments));
        }
    }
    steps
}

impl Evidence {
    /// Runs `steps` until the part of one does not fit, and returns how many are left out.
    fn gather(&mut self, session: &Session, index: &Index, steps: Vec<Step>) -> Result<usize> {
        let step_count = steps.len();
        for (position, Step { tool, arguments, remark }) in steps.into_iter().enumerate() {
            let trial = session.trial();
            let reply = tool.call(&trial, index, arguments)?;
            let Some(part) = text_of_step(tool, &reply) else { continue };
            let part = part + &remark;
            if !fits_budget(&self.text, &part, self.max_tokens) {
                return Ok(step_count - position);
            }
            session.accept(trial);
            self.text += &part;
            self.results.push(json!({"action": tool.action, "result": reply.result}));
        }
        Ok(0)
    }

    /// Says that nothing was found, or what did not fit.
    fn add_ending(&mut self, members: &[Member], left_out: usize) {
        if left_out == 0 {
            if self.results.is_empty() {
                self.text += "No code has these words. Try others, or options.focusSymbols.";
            }
        } else if self.results.is_empty() {
            self.add_ids(members);
            self.text += "their cards are over the budget";
        } else {
            self.text += &format!("{left_out} more parts are over the budget; slice.build pages cards");
        }
    }

    /// Names each member that there is room to name.
    fn add_ids(&mut self, members: &[Member]) {
        for member in members {
            let line = format!("{}\n", text::printable(&member.symbol_id));
            if text::tokens(&self.text) + text::tokens(&line) <= self.max_tokens {
                self.text += &line;
            }
        }
    }
}

/// What the reply of a step adds to the text, if it adds anything. Code goes under its card, without a heading.
fn text_of_step(tool: &Tool, reply: &Reply) -> Option<String> {
    let Some(code) = reply.result["skeleton"].as_str().or(reply.result["excerpt"].as_str()) else {
        return Some(format!("\n{}\n", reply.body));
    };
    // The first line of a skeleton is the signature, which the card has already.
    let known_lines = if tool.action == code::SKELETON.action { 1 } else { 0 };
    if code.lines().count() <= known_lines {
        return None;
    }
    let cut_mark = if reply.result["truncated"] == true { "(cut)\n" } else { "" };
    Some(format!("{}:\n{code}{cut_mark}", tool.action))
}
