//! `sdl_delta_get`, `sdl_pr_risk_analyze` and `detect_changes`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{self, within};
use super::{Gateway, Reply, Tool, fits};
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
    run: |_, index, arguments| run(index, arguments::parse(arguments)?, false),
};

pub const RISK: Tool = Tool {
    action: "pr.risk.analyze",
    description: "The risk of a change with its reasons, broken references, breaking changes and the tests to run.",
    run: |_, index, arguments| run(index, arguments::parse(arguments)?, true),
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

const LINE_CHARS: usize = 1000;
const MAX_CARDS: usize = 500;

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

fn detect(
    served: &Index,
    DetectArguments { base_branch, since, depth, limit, cursor }: DetectArguments,
) -> Result<Reply> {
    let repository = Project::discover(&std::env::current_dir().unwrap_or_default())?.repository;
    let has = |name: &&str| repository.as_ref().is_some_and(|git| git.commit(name).is_ok());
    let trunk =
        || ["main", "master", "origin/main", "origin/master"].into_iter().find(has).unwrap_or("main").to_owned();
    let mut from_version = since.or(base_branch).unwrap_or_else(trunk);
    if let Some((git, head)) = repository.as_ref().zip(served.at.commit.as_ref()).filter(|_| has(&&*from_version)) {
        from_version = git.merge_base(&from_version, head)?.0;
    }
    let limits = Limits {
        max_cards: limit.map(|limit| limit.min(MAX_CARDS)),
        max_depth: depth,
        max_estimated_tokens: limit.map(|_| 200_000),
    };
    let mut reply = run(served, Arguments { from_version, to_version: None, budget: Some(limits), cursor }, false)?;
    reply.body = reply
        .body
        .replace("budget.maxCards", "limit")
        .replace("budget.maxEstimatedTokens", "limit")
        .replace("budget.maxDepth", "depth");
    Ok(reply)
}

fn run(
    served: &Index,
    Arguments { from_version, to_version, budget, cursor }: Arguments,
    only_risk: bool,
) -> Result<Reply> {
    let (limits, usual) = (budget.unwrap_or_default(), Budget::DEFAULT);
    let budget = Budget {
        max_cards: within("maxCards", limits.max_cards.unwrap_or(usual.max_cards), 0..=MAX_CARDS)?,
        max_tokens: within("maxEstimatedTokens", limits.max_estimated_tokens.unwrap_or(usual.max_tokens), 0..=200_000)?,
        max_depth: within("maxDepth", limits.max_depth.unwrap_or(usual.max_depth), 0..=10)?,
    };
    let other = to_version.map(|name| Index::named(&served.store, &name)).transpose()?;
    let head = other.as_ref().unwrap_or(served);
    let pack = compare(&Index::named(&served.store, &from_version)?, head, budget)?;

    let whole = anstream::adapter::strip_str(&report::terminal::render(&pack, only_risk)).to_string();
    let whole = whole
        .replace("--max-cards", "budget.maxCards")
        .replace("--max-tokens", "budget.maxEstimatedTokens")
        .replace("--max-depth", "budget.maxDepth");
    let (mut page, mut next) = (String::new(), None);
    for (number, line) in whole.lines().enumerate().skip(arguments::offset(head, cursor.as_deref())?) {
        let line = text::clip(line.to_owned(), LINE_CHARS) + "\n";
        if !fits(&page, &line) {
            let cursor = next.insert(arguments::cursor(head, number));
            page += &format!("{} more lines; repeat the call with cursor \"{cursor}\"", whole.lines().count() - number);
            break;
        }
        page += &line;
    }
    let mut reply = Reply::new(head, page, &pack);
    reply.result["cursor"] = next.into();
    Ok(reply)
}
