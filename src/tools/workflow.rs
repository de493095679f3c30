//! `sdl_workflow`: several actions in one call, each able to use the results before it.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::gateway::action_named;
use super::{Gateway, Reply, Session, Tool, fits};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::store::index::Index;

pub const TOOL: Tool = Tool {
    action: ACTION,
    gateway: Gateway::Agent,
    description: "Runs up to 20 actions in order. In a step's args, $0.results[0].symbolId is that part of step 0's result.",
    example: r#"{"steps": [{"fn": "symbol.search", "args": {"query": "parse"}}, {"fn": "symbol.getCard", "args": {"symbolId": "$0.results[0].symbolId"}}]}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const ACTION: &str = "workflow";
const MAX_STEPS: usize = 20;
/// For the line that says where the workflow stopped, and the commit.
const ENDING_TOKENS: usize = 35;
const MAX_INSERTED_BYTES: usize = 10_000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    steps: Vec<Step>,
    budget: Option<Budget>,
    /// `continue` (the default) or `stop`.
    on_error: Option<OnError>,
    /// Show only the last step's reply, and errors.
    #[serde(default)]
    only_final_result: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Step {
    #[serde(rename = "fn")]
    action: String,
    #[serde(default)]
    args: Map<String, Value>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Budget {
    max_total_tokens: Option<usize>,
    max_steps: Option<usize>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum OnError {
    Continue,
    Stop,
}

fn run(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let Arguments { steps, budget, on_error, only_final_result } = arguments::parse(arguments)?;
    let count = within("the number of steps", steps.len(), 1..=MAX_STEPS)?;
    let budget = budget.unwrap_or_default();
    let max_tokens = within("maxTotalTokens", budget.max_total_tokens.unwrap_or(500_000), 100..=500_000)?;
    let (mut text, mut results, mut reports) = (String::new(), Vec::new(), Vec::new());
    let mut stopped = None;
    for (number, step) in steps.into_iter().enumerate() {
        let action = text::clip(text::printable(&step.action).into_owned(), 40);
        let mut report = json!({"stepIndex": number, "fn": action, "status": stopped});
        if stopped.is_none() {
            let trial = session.trial();
            let outcome =
                (number < budget.max_steps.unwrap_or(MAX_STEPS)).then(|| run_step(&trial, index, step, &results));
            let part = match &outcome {
                Some(Ok(_)) if only_final_result && number + 1 < count => String::new(),
                Some(Ok(reply)) => format!("[{number}] {}\n", reply.body),
                Some(Err(error)) => format!("[{number}] {action} failed: {error}\n"),
                None => String::new(),
            };
            let is_affordable =
                fits(&text, &part) && text::tokens(&text) + text::tokens(&part) + ENDING_TOKENS <= max_tokens;
            match outcome.filter(|_| is_affordable) {
                Some(Ok(reply)) => {
                    session.accept(trial);
                    (report["status"], report["result"]) = ("ok".into(), reply.into_json());
                }
                Some(Err(error)) => {
                    (report["status"], report["error"]) = ("error".into(), error.to_string().into());
                    stopped = (on_error == Some(OnError::Stop)).then_some("skipped");
                }
                None => {
                    stopped = Some("budget_exceeded");
                    report["status"] = stopped.into();
                }
            }
            match stopped {
                Some("budget_exceeded") => {
                    text += &format!("step {number} is over the budget; raise it, or send the rest in another call")
                }
                _ => text += &part,
            }
        }
        results.push(report["result"].clone());
        reports.push(report);
    }
    let result = json!({"results": reports, "totalTokens": text::tokens(&text), "truncated": stopped == Some("budget_exceeded")});
    Ok(Reply::new(index, text, result))
}

fn run_step(session: &Session, index: &Index, mut step: Step, results: &[Value]) -> Result<Reply> {
    let tool = action_named(&step.action)?;
    if tool.action == ACTION {
        return Err(Error::new("a workflow cannot hold another").hint("list its steps in this one"));
    }
    step.args.values_mut().try_for_each(|value| substitute(value, results))?;
    tool.call(session, index, step.args)
}

/// A string that is one reference takes the value's type; in a longer string the value is text.
fn substitute(value: &mut Value, results: &[Value]) -> Result<()> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$[0-9]+(?:\??\.[[:alpha:]][[:word:]]*|(?:\?\.)?\[[0-9]+\])*").expect("the pattern is tested")
    });
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(|item| substitute(item, results))?,
        Value::Object(fields) => fields.values_mut().try_for_each(|field| substitute(field, results))?,
        Value::String(text) if REFERENCE.find(text).is_some_and(|found| found.len() == text.len()) => {
            *value = follow(text, results)?.clone();
        }
        Value::String(text) => {
            let (mut filled, mut end) = (String::new(), 0);
            for found in REFERENCE.find_iter(text) {
                let part = follow(found.as_str(), results)?;
                filled += &text[end..found.start()];
                filled += &part.as_str().map_or_else(|| part.to_string(), str::to_owned);
                end = found.end();
                within("the length of a string with references filled in", filled.len(), 0..=MAX_INSERTED_BYTES)?;
            }
            *text = filled + &text[end..];
        }
        _ => {}
    }
    Ok(())
}

fn follow<'v>(reference: &str, results: &'v [Value]) -> Result<&'v Value> {
    let missing = || Error::new(format!("`{}` is in no earlier result", text::clip(reference.into(), 100)));
    let mut parts = reference.split(['$', '?', '.', '[', ']']).filter(|part| !part.is_empty());
    let step = parts.next().and_then(|step| results.get(step.parse::<usize>().ok()?));
    let step = step.ok_or_else(|| missing().hint("steps count from 0, and can only refer back"))?;
    let found = parts
        .try_fold(step, |value, part| part.parse::<usize>().map_or(value.get(part), |at| value.get(at)).ok_or(value));
    match found {
        Ok(value) => Ok(value),
        Err(_) if reference.contains('?') => Ok(&Value::Null),
        Err(Value::Object(fields)) => {
            Err(missing().hint(format!("there it has {}", fields.keys().cloned().collect::<Vec<_>>().join(", "))))
        }
        Err(_) => Err(missing().hint("`?.` makes a missing part null")),
    }
}
