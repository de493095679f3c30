//! `sdl_workflow` runs several tools in one call. The arguments of each step can refer to the results before it.
//!
//! Invariant: the JSON has a report for every step, whether it ran or not. The rungs that a step climbs count only
//! if it is within the budget.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::arguments::{self, within};
use super::dispatch::{in_words_of, resolve};
use super::lines::{self, ECHO_CHARS};
use super::reply::fits_budget;
use super::{Gateway, JsonObject, Offer, Reply, Session, Tool};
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
const MIN_TOTAL_TOKENS: usize = 100;
const MAX_TOTAL_TOKENS: usize = 500_000;
/// The room kept for the line that says where the workflow stopped, and for the commit.
const ENDING_TOKENS: usize = 35;
/// How much a report repeats of a step's `fn`.
const ACTION_CHARS: usize = 40;
/// The longest that a string may grow by having its references filled in.
const MAX_FILLED_BYTES: usize = 10_000;

/// Matches a reference to an earlier result, such as `$0.results[0].symbolId` or `$1?.card`.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$[0-9]+(?:\??\.[[:alpha:]][[:word:]]*|(?:\?\.)?\[[0-9]+\])*").expect("the pattern is tested")
});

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
    args: JsonObject,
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

/// What became of a step.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Error,
    /// An earlier step failed, and the client asked to stop there.
    Skipped,
    /// This step or an earlier one was over the budget.
    BudgetExceeded,
}

/// What the JSON says of a step.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    step_index: usize,
    #[serde(rename = "fn")]
    action: String,
    status: Status,
    #[serde(skip_serializing_if = "Value::is_null")]
    result: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// A workflow that is under way.
struct Workflow<'a> {
    session: &'a Session,
    index: &'a Index,
    max_steps: usize,
    /// The most that `text` may cost.
    max_tokens: usize,
    stops_on_error: bool,
    /// The steps before this one add to `text` only if they fail.
    first_shown_step: usize,
    text: String,
    reports: Vec<Report>,
    /// Once the workflow has stopped, the status of the steps that are left.
    stopped: Option<Status>,
}

fn run(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let Arguments { steps, budget, on_error, only_final_result } = arguments::parse(arguments)?;
    within("the number of steps", steps.len(), 1..=MAX_STEPS)?;
    let budget = budget.unwrap_or_default();
    let max_tokens = budget.max_total_tokens.unwrap_or(MAX_TOTAL_TOKENS);
    within("maxTotalTokens", max_tokens, MIN_TOTAL_TOKENS..=MAX_TOTAL_TOKENS)?;

    let mut workflow = Workflow {
        session,
        index,
        max_steps: budget.max_steps.unwrap_or(MAX_STEPS),
        max_tokens: max_tokens - ENDING_TOKENS,
        stops_on_error: on_error == Some(OnError::Stop),
        first_shown_step: if only_final_result { steps.len() - 1 } else { 0 },
        text: String::new(),
        reports: Vec::new(),
        stopped: None,
    };
    for (number, step) in steps.into_iter().enumerate() {
        let report = workflow.take_step(number, step);
        workflow.reports.push(report);
    }
    let result = json!({
        "results": workflow.reports,
        "totalTokens": text::tokens(&workflow.text),
        "truncated": workflow.stopped == Some(Status::BudgetExceeded),
    });
    Ok(Reply::new(index, workflow.text, result))
}

impl Workflow<'_> {
    /// Runs `step` unless the workflow has stopped, and adds its reply or its error to the text.
    fn take_step(&mut self, number: usize, step: Step) -> Report {
        let action = lines::clipped(&step.action, ACTION_CHARS);
        let report = Report { step_index: number, action, status: Status::Ok, result: Value::Null, error: None };
        if let Some(status) = self.stopped {
            return Report { status, ..report };
        }
        if number >= self.max_steps {
            return self.stop_over_budget(report);
        }

        let trial = self.session.trial();
        let outcome = self.call_tool(&trial, step);
        let part = match &outcome {
            Ok(_) if number < self.first_shown_step => String::new(),
            Ok(reply) => format!("[{number}] {}\n", reply.body),
            Err(error) => format!("[{number}] {} failed: {error}\n", report.action),
        };
        if !fits_budget(&self.text, &part, self.max_tokens) {
            return self.stop_over_budget(report);
        }
        self.text += &part;

        match outcome {
            Ok(reply) => {
                self.session.accept(trial);
                Report { result: reply.into_json(), ..report }
            }
            Err(error) => {
                if self.stops_on_error {
                    self.stopped = Some(Status::Skipped);
                }
                Report { status: Status::Error, error: Some(error.to_string()), ..report }
            }
        }
    }

    fn stop_over_budget(&mut self, report: Report) -> Report {
        let number = report.step_index;
        self.text += &format!("step {number} is over the budget; raise it, or send the rest in another call");
        self.stopped = Some(Status::BudgetExceeded);
        Report { status: Status::BudgetExceeded, ..report }
    }

    fn call_tool(&self, trial: &Session, step: Step) -> Result<Reply> {
        let (tool, mut arguments) = resolve(&step.action, step.args, Offer::of(trial, self.index))
            .map_err(|error| in_words_of(trial.listing, &step.action, error))?;
        if tool.action == ACTION {
            return Err(Error::usage("a workflow cannot hold another").hint("list its steps in this one"));
        }
        for argument in arguments.values_mut() {
            fill_in_references(argument, &self.reports)?;
        }
        tool.call(trial, self.index, arguments)
    }
}

/// Replaces the references in every string of `value`. A string that is just one reference takes the type of what
/// it refers to.
fn fill_in_references(value: &mut Value, earlier: &[Report]) -> Result<()> {
    match value {
        Value::Array(items) => {
            for item in items {
                fill_in_references(item, earlier)?;
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                fill_in_references(field, earlier)?;
            }
        }
        Value::String(text) if is_one_reference(text) => *value = follow(text, earlier)?.clone(),
        Value::String(text) => *text = with_references_as_text(text, earlier)?,
        _ => {}
    }
    Ok(())
}

fn is_one_reference(text: &str) -> bool {
    REFERENCE.find(text).is_some_and(|reference| reference.len() == text.len())
}

fn with_references_as_text(text: &str, earlier: &[Report]) -> Result<String> {
    let mut filled = String::new();
    let mut copied_up_to = 0;
    for reference in REFERENCE.find_iter(text) {
        filled += &text[copied_up_to..reference.start()];
        filled += &lines::unquoted(follow(reference.as_str(), earlier)?);
        copied_up_to = reference.end();
        within("the length of a string with references filled in", filled.len(), 0..=MAX_FILLED_BYTES)?;
    }
    Ok(filled + &text[copied_up_to..])
}

/// The part of an earlier result that `reference` names. With a `?` anywhere in it, a missing part is null.
fn follow<'r>(reference: &str, earlier: &'r [Report]) -> Result<&'r Value> {
    let mut parts = reference.split(['$', '?', '.', '[', ']']).filter(|part| !part.is_empty());
    let step_number = parts.next().and_then(|digits| digits.parse::<usize>().ok());
    let Some(step) = step_number.and_then(|number| earlier.get(number)) else {
        return Err(missing(reference).hint("steps count from 0, and can only refer back"));
    };
    let mut value = &step.result;
    for part in parts {
        let inner = match part.parse::<usize>() {
            Ok(position) => value.get(position),
            Err(_) => value.get(part),
        };
        match inner {
            Some(inner) => value = inner,
            None if reference.contains('?') => return Ok(&Value::Null),
            None => return Err(missing(reference).hint(hint_for_dead_end(value))),
        }
    }
    Ok(value)
}

fn missing(reference: &str) -> Error {
    Error::usage(format!("`{}` is in no earlier result", text::clip(reference.into(), ECHO_CHARS)))
}

/// `last_found` is the value that lacks the next part of a reference.
fn hint_for_dead_end(last_found: &Value) -> String {
    match last_found {
        Value::Object(fields) => format!("there it has {}", arguments::field_names(fields)),
        _ => "`?.` makes a missing part null".into(),
    }
}
