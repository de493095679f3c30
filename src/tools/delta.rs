//! `sdl_delta_get`, `sdl_pr_risk_analyze` and `detect_changes` give the delta pack of two indexes.
//!
//! Invariant: both indexes must be in the store already, since a tool builds nothing. The text is the report of
//! `sdl delta`, a page at a time, whereas the JSON always holds the whole pack.

use std::env;

use anstream::adapter::strip_str;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{self, MAX_TOKENS, within};
use super::lines::LINE_CHARS;
use super::reply::fits;
use super::{Gateway, Reply, Tool, cursor};
use crate::base::error::Result;
use crate::base::text;
use crate::delta::{Budget, compare, report};
use crate::source::Project;
use crate::store::index::Index;

pub const GET: Tool = Tool {
    action: "delta.get",
    description: "What changed between two indexed commits: broken references, breaking changes, changed symbols, \
                  their dependents, and the tests that reach them.",
    gateway: Gateway::Query,
    example: r#"{"fromVersion": "main"}"#,
    schema: arguments::schema::<Arguments>,
    run: |_, index, arguments| run(index, arguments::parse(arguments)?, Extent::Whole),
};

pub const RISK: Tool = Tool {
    action: "pr.risk.analyze",
    description: "The risk of a change with its reasons, broken references, breaking changes and the tests to run.",
    run: |_, index, arguments| run(index, arguments::parse(arguments)?, Extent::OnlyRisk),
    ..GET
};

pub const DETECT: Tool = Tool {
    action: "detect_changes",
    description: "Like sdl_delta_get, from where the served index's commit branched off a base branch.",
    example: "{}",
    schema: arguments::schema::<DetectArguments>,
    run: |_, index, arguments| detect(index, arguments::parse(arguments)?),
    ..GET
};

const MAX_CARDS: usize = 500;
const MAX_DEPTH: usize = 10;
/// Without a base, `detect_changes` takes the first of these that exists, or else the very first.
const TRUNKS: [&str; 4] = ["main", "master", "origin/main", "origin/master"];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// An indexed revision, commit or index id.
    from_version: String,
    /// Default: the index being served.
    to_version: Option<String>,
    budget: Option<Limits>,
    /// From the previous page.
    cursor: Option<String>,
}

/// For the list of dependents.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Limits {
    max_cards: Option<usize>,
    max_estimated_tokens: Option<usize>,
    max_depth: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DetectArguments {
    /// Default main, or else master.
    base_branch: Option<String>,
    /// Any revision, in place of baseBranch.
    since: Option<String>,
    /// Of the blast radius. Default 3.
    depth: Option<usize>,
    /// The most dependents. Default 30.
    limit: Option<usize>,
    /// From the previous page.
    cursor: Option<String>,
}

/// How much of the report the text holds.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Whole,
    /// The changes and the blast radius are left out.
    OnlyRisk,
}

impl Limits {
    fn to_budget(&self) -> Result<Budget> {
        let Budget { max_cards, max_tokens, max_depth } = Budget::DEFAULT;
        Ok(Budget {
            max_cards: within("maxCards", self.max_cards.unwrap_or(max_cards), 0..=MAX_CARDS)?,
            max_tokens: within("maxEstimatedTokens", self.max_estimated_tokens.unwrap_or(max_tokens), 0..=MAX_TOKENS)?,
            max_depth: within("maxDepth", self.max_depth.unwrap_or(max_depth), 0..=MAX_DEPTH)?,
        })
    }
}

fn run(served: &Index, asked: Arguments, extent: Extent) -> Result<Reply> {
    let budget = asked.budget.unwrap_or_default().to_budget()?;
    let head = match &asked.to_version {
        Some(name) => &Index::named(&served.store, name)?,
        None => served,
    };
    let base = Index::named(&served.store, &asked.from_version)?;
    let pack = compare(&base, head, budget)?;

    // The report is written for a terminal: it has colours, and names the limits by their flags.
    let report = strip_str(&report::terminal::render(&pack, extent == Extent::OnlyRisk))
        .to_string()
        .replace("--max-cards", "budget.maxCards")
        .replace("--max-tokens", "budget.maxEstimatedTokens")
        .replace("--max-depth", "budget.maxDepth");

    let start = cursor::position(head, asked.cursor.as_deref())?;
    let mut text = String::new();
    let mut next = None;
    for (position, line) in report.lines().enumerate().skip(start) {
        let line = text::clip(line.to_owned(), LINE_CHARS) + "\n";
        if !fits(&text, &line) {
            let cursor = cursor::at(head, position);
            let left_out = report.lines().count() - position;
            text += &format!("{left_out} more lines; repeat the call with cursor \"{cursor}\"");
            next = Some(cursor);
            break;
        }
        text += &line;
    }
    let mut reply = Reply::new(head, text, &pack);
    reply.result["cursor"] = next.into();
    Ok(reply)
}

/// Turns the arguments into those of `sdl_delta_get`, and the names of the limits in its reply back again.
fn detect(served: &Index, asked: DetectArguments) -> Result<Reply> {
    let from_version = branch_point(served, asked.since.or(asked.base_branch))?;
    let mut limits = Limits { max_depth: asked.depth, ..Limits::default() };
    if let Some(limit) = asked.limit {
        limits.max_cards = Some(limit.min(MAX_CARDS));
        // This tool has no argument for tokens, so they must not cut the list short of `limit`.
        limits.max_estimated_tokens = Some(MAX_TOKENS);
    }
    let arguments = Arguments { from_version, to_version: None, budget: Some(limits), cursor: asked.cursor };
    let mut reply = run(served, arguments, Extent::Whole)?;
    reply.body = reply
        .body
        .replace("budget.maxCards", "limit")
        .replace("budget.maxEstimatedTokens", "limit")
        .replace("budget.maxDepth", "depth");
    Ok(reply)
}

/// The commit at which the served one branched off `base`. If git cannot say, it is `base` itself, which the store
/// may know all the same.
fn branch_point(served: &Index, base: Option<String>) -> Result<String> {
    let project = Project::discover(&env::current_dir().unwrap_or_default())?;
    let base = base.unwrap_or_else(|| trunk(&project).to_owned());
    if let Some(git) = &project.repository
        && let Some(head) = &served.at.commit
        && git.commit(&base).is_ok()
    {
        let (merge_base, _) = git.merge_base(&base, head)?;
        return Ok(merge_base);
    }
    Ok(base)
}

fn trunk(project: &Project) -> &'static str {
    let exists = |branch: &&str| project.repository.as_ref().is_some_and(|git| git.commit(branch).is_ok());
    TRUNKS.into_iter().find(exists).unwrap_or(TRUNKS[0])
}
