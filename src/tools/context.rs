//! `sdl_context`: climbs the ladder for a task in one call.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::slice::Start;
use super::{Gateway, Reply, Session, Tool, cards, code, fits, memories};
use crate::base::error::Result;
use crate::base::{text, words};
use crate::features::embed::nearest;
use crate::query::code::hot_path::words_of;
use crate::query::walk::slice::grow;
use crate::store::index::Index;

pub const TOOL: Tool = Tool {
    action: "context",
    gateway: Gateway::Agent,
    description: "Start here for a task: the cards of the symbols that matter most, with skeletons and hot paths of the first.",
    example: r#"{"taskText": "why does the session expire early"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const SYMBOLS: usize = 6;
const SYMBOLS_WITH_CODE: usize = 2;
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

fn run(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let Arguments { task_text, task_type, stack_trace, options, budget } = arguments::parse(arguments)?;
    let tokens = within("maxTokens", budget.and_then(|budget| budget.max_tokens).unwrap_or(2000), 150..=200_000)?;
    let Focus { focus_symbols, focus_paths } = options.unwrap_or_default();
    let wants_hot_paths = task_type == Some(TaskType::Debug) || !focus_symbols.is_empty() || !stack_trace.is_empty();
    let start =
        Start { task_text, stack_trace, entry_symbols: focus_symbols, edited_files: focus_paths, ..Start::default() };
    let (request, note) = start.request(index)?;
    let is_telling = |word: &&str| word.len() <= 256 && words::stem(&word.to_lowercase()).is_some();
    let identifiers: Vec<&str> = words_of(&request.task_text).filter(is_telling).take(50).collect();

    let mut steps = Vec::new();
    let members = grow(index, &request, nearest::ranked, SYMBOLS)?;
    for (position, member) in members.iter().enumerate() {
        let id = &member.symbol_id;
        steps.push((&cards::GET_CARD, json!({"symbolId": id})));
        if position < SYMBOLS_WITH_CODE {
            steps.push((&code::SKELETON, json!({"symbolId": id, "maxTokens": 500})));
        }
        if position < SYMBOLS_WITH_CODE && wants_hot_paths && !identifiers.is_empty() {
            steps.push((&code::HOT_PATH, json!({"symbolId": id, "identifiersToFind": identifiers, "maxTokens": 500})));
        }
    }
    let (remembered, memories) =
        memories::for_slice(index, &members, &request.task_text, memories::USUAL_IN_SLICE, tokens)?;
    let (mut text, mut evidence, mut left_out) = (note + &remembered, Vec::new(), 0);
    let mut steps = steps.into_iter();
    while let Some((tool, arguments)) = steps.next() {
        let trial = session.trial();
        let reply = tool.call(&trial, index, arguments.as_object().cloned().unwrap_or_default())?;
        let part = match reply.result["skeleton"].as_str().or(reply.result["excerpt"].as_str()) {
            // The card has the signature already.
            Some(code) if code.lines().count() <= usize::from(tool.action == code::SKELETON.action) => continue,
            Some(code) => {
                format!("{}:\n{code}{}", tool.action, if reply.result["truncated"] == true { "(cut)\n" } else { "" })
            }
            None => format!("\n{}\n", reply.body),
        };
        if !fits(&text, &part) || text::tokens(&text) + text::tokens(&part) + ENDING_TOKENS > tokens {
            left_out = 1 + steps.len();
            break;
        }
        text += &part;
        session.accept(trial);
        evidence.push(json!({"action": tool.action, "result": reply.result}));
    }
    match (evidence.len(), left_out) {
        (0, 0) => text += "No name or summary has these words. Try others, or options.focusSymbols.",
        (_, 0) => {}
        (0, _) => {
            for line in members.iter().map(|member| format!("{}\n", text::printable(&member.symbol_id))) {
                text.extend((text::tokens(&text) + text::tokens(&line) + ENDING_TOKENS <= tokens).then_some(line));
            }
            text += "their cards are over the budget";
        }
        _ => text += &format!("{left_out} more parts are over the budget; slice.build pages cards"),
    }
    Ok(Reply::new(
        index,
        text.trim_start().into(),
        json!({"finalEvidence": evidence, "memories": memories, "truncated": left_out > 0}),
    ))
}
