//! The five `sdd_*` tools, which answer questions about requirements and the other items that documents define.
//!
//! Invariant: every reply ends with advice on what to do next, and so does the error for an ID that is not defined.

mod sheet;
mod wording;

use std::collections::BTreeMap;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use strum::VariantNames;

pub use wording::NO_SPECS;

use super::arguments::{self, within};
use super::{Gateway, JsonObject, Reply, Session, Tool};
use crate::base::error::{Error, Result};
use crate::base::kinds::ItemType;
use crate::base::text::{count, printable};
use crate::features::requirements::ask::coverage::{self, Requirement, Status, Totals};
use crate::features::requirements::ask::impact::{self, Stream};
use crate::features::requirements::ask::{Requirements, context, levels, query};
use crate::store::index::Index;
use sheet::{Advice, Paging};
use wording::Coverage;

pub(super) const QUERY: Tool = Tool {
    action: "sdd_query",
    gateway: Gateway::Query,
    description: "Find requirements, use cases and other artifacts of the specifications by ID, title, file or code.",
    example: r#"{"query": "sign in"}"#,
    schema: arguments::schema::<QueryArguments>,
    run: run_query,
};

pub(super) const TRACE: Tool = Tool {
    action: "sdd_trace",
    description: "An artifact's chain from requirement to code and tests, and where it breaks.",
    example: r#"{"artifact_id": "REQ-001"}"#,
    schema: arguments::schema::<ItemArguments>,
    run: run_trace,
    ..QUERY
};

pub(super) const IMPACT: Tool = Tool {
    action: "sdd_impact",
    description: "What depends on an artifact (downstream) or what it depends on (upstream), with the code and its callers.",
    example: r#"{"artifact_id": "REQ-001", "direction": "downstream"}"#,
    schema: arguments::schema::<ImpactArguments>,
    run: run_impact,
    ..QUERY
};

pub(super) const COVERAGE: Tool = Tool {
    action: "sdd_coverage",
    description: "Which requirements lack use cases, scenarios, code or tests, by domain and layer.",
    example: "{}",
    schema: arguments::schema::<CoverageArguments>,
    run: run_coverage,
    ..QUERY
};

pub(super) const CONTEXT: Tool = Tool {
    action: "sdd_context",
    description: "All about one artifact: gaps, links, code, tests, commits, callers and processes.",
    run: run_context,
    ..TRACE
};

const DEFAULT_DEPTH: usize = 3;
const MAX_DEPTH: usize = 1000;
/// The longest query or ID.
const MAX_TEXT_BYTES: usize = 500;
/// How many uses of an undefined ID the details of an error list.
const MAX_LISTED_USES: usize = 50;

// The length of each kind of list, unless the client gives a limit.
const DEFAULT_MATCHES: usize = 20;
const DEFAULT_PER_LEVEL: usize = 20;
const DEFAULT_AFFECTED: usize = 50;
const DEFAULT_IN_CONTEXT: usize = 50;
const DEFAULT_PARTIAL: usize = 15;
const DEFAULT_UNCOVERED: usize = 20;
const DEFAULT_DANGLING: usize = 50;

#[derive(Deserialize, JsonSchema)]
struct QueryArguments {
    /// Matched whole, as a substring.
    query: String,
    #[serde(rename = "type")]
    #[schemars(with = "Option<ItemType>")]
    kind: Option<String>,
    /// Part of a domain's name.
    domain: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
struct ItemArguments {
    /// Such as REQ-AUTH-001.
    artifact_id: String,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ImpactArguments {
    #[serde(flatten)]
    common: ItemArguments,
    #[serde(default)]
    #[schemars(with = "Stream", !default)]
    direction: String,
    /// Default 3.
    max_depth: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct CoverageArguments {
    /// Part of a domain's name.
    domain: Option<String>,
    /// Part of a layer's name.
    layer: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

/// The whole chain of the item `id`, as text for a person and as data.
pub fn chain_text(requirements: &Requirements, session: &Session, id: &str) -> Result<(String, levels::Trace)> {
    let item = find_item(session, requirements, id)?;
    let found = levels::trace(&requirements.chain(item), usize::MAX)?;
    Ok((wording::chain(&found).whole_text(), found))
}

fn run_query(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let QueryArguments { query, kind, domain, paging } = arguments::parse(arguments)?;
    let words = query.trim();
    within("the length of query", words.len(), 1..=MAX_TEXT_BYTES)?;
    let kind = match kind {
        Some(kind) => Some(one_of::<ItemType>("type", &kind.to_uppercase())?),
        None => None,
    };
    let requirements = Requirements::of(index)?;
    let found = query::search(&requirements, words, kind, domain.as_deref(), paging.limit_or(DEFAULT_MATCHES)?);

    let advice = match found.results.first() {
        Some(best) => Advice::new("Read the best match.").then_call(session, &CONTEXT, about(&best.artifact.id)),
        None => advice_without_match(&requirements, words),
    };
    let mut result = json!(found);
    result["query"] = query.into();
    result["filters"] = json!({"type": kind, "domain": domain});
    wording::matches(&found).reply(index, result, &advice, &paging)
}

fn advice_without_match(requirements: &Requirements, words: &str) -> Advice {
    if requirements.artifacts.is_empty() {
        return Advice::new(NO_SPECS);
    }
    let near_ids = requirements.near(words);
    if near_ids.is_empty() {
        return Advice::new("Try a shorter query, or fewer filters.");
    }
    Advice::new(format!("The nearest IDs are {}.", near_ids.join(", ")))
}

fn run_trace(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let ItemArguments { artifact_id, paging } = arguments::parse(arguments)?;
    let requirements = Requirements::of(index)?;
    let item = find_item(session, &requirements, &artifact_id)?;
    let found = levels::trace(&requirements.chain(item), paging.limit_or(DEFAULT_PER_LEVEL)?)?;

    let id = &found.artifact.id;
    let advice = if found.breaks.is_empty() {
        advise_impact(session, id)
    } else {
        Advice::new("See what its gaps are.").then_call(session, &CONTEXT, about(id))
    };
    wording::chain(&found).reply(index, json!(found), &advice, &paging)
}

fn run_impact(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let ImpactArguments { common, direction, max_depth } = arguments::parse(arguments)?;
    let ItemArguments { artifact_id, paging } = common;
    let direction: Stream = one_of("direction", &direction)?;
    let max_depth = within("maxDepth", max_depth.unwrap_or(DEFAULT_DEPTH), 1..=MAX_DEPTH)?;
    let requirements = Requirements::of(index)?;
    let item = find_item(session, &requirements, &artifact_id)?;
    let found = impact::impact(&requirements.chain(item), direction, max_depth, paging.limit_or(DEFAULT_AFFECTED)?)?;

    let advice = match found.by_depth.get(&1).and_then(|ring| ring.artifacts.first()) {
        Some(nearest) => {
            Advice::new("Review the nearest first.").then_call(session, &CONTEXT, about(&nearest.artifact.id))
        }
        None => Advice::new(format!("No artifact lies {direction} of it.")),
    };
    wording::impact(&found).reply(index, json!(found), &advice, &paging)
}

fn run_context(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let ItemArguments { artifact_id, paging } = arguments::parse(arguments)?;
    let requirements = Requirements::of(index)?;
    let item = find_item(session, &requirements, &artifact_id)?;
    let found = context::context(&requirements.chain(item), paging.limit_or(DEFAULT_IN_CONTEXT)?)?;

    let advice = advise_impact(session, &found.artifact.artifact.id);
    wording::context(&found).reply(index, json!(found), &advice, &paging)
}

fn run_coverage(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let CoverageArguments { domain, layer, paging } = arguments::parse(arguments)?;
    let requirements = Requirements::of(index)?;
    let selected = coverage::requirements(&requirements, domain.as_deref(), layer.as_deref());
    let found = measure_coverage(&requirements, &selected, &paging)?;

    let advice = if let Some(gap) = found.partial.first().or(found.uncovered.first()) {
        Advice::new("Start with the most pressing gap.").then_call(session, &TRACE, about(&gap.artifact.id))
    } else if requirements.artifacts.is_empty() {
        Advice::new(NO_SPECS)
    } else if selected.is_empty() {
        Advice::new("No requirement matches; a call without filters lists the domains and layers.")
    } else {
        Advice::new("Every requirement is covered.")
    };
    let result = json!({
        "filters": {"domain": domain, "layer": layer},
        "totalReqs": selected.len(),
        "totals": found.totals,
        "byDomain": groups_json("domain", &found.by_domain),
        "byLayer": groups_json("layer", &found.by_layer),
        "uncovered": found.uncovered,
        "topGaps": found.partial,
        "brokenReferences": found.dangling,
        "brokenReferencesTotal": found.dangling_total,
        "codeIntelligence": found.annotation,
    });
    wording::coverage(&found).reply(index, result, &advice, &paging)
}

/// The coverage of the `selected` requirements. The annotation and the dangling IDs are those of the whole index.
fn measure_coverage<'r>(
    requirements: &Requirements,
    selected: &'r [Requirement],
    paging: &Paging,
) -> Result<Coverage<'r>> {
    let annotation = coverage::annotation(requirements)?;
    let mut partial = coverage::pressing(selected, Status::Partial);
    partial.truncate(paging.limit_or(DEFAULT_PARTIAL)?);
    let mut uncovered = coverage::pressing(selected, Status::Uncovered);
    uncovered.truncate(paging.limit_or(DEFAULT_UNCOVERED)?);
    let mut dangling = requirements.dangling(|_| true);
    let dangling_total = dangling.len();
    dangling.truncate(paging.limit_or(DEFAULT_DANGLING)?);
    Ok(Coverage {
        totals: Totals::of(selected),
        annotation,
        partial,
        uncovered,
        dangling,
        dangling_total,
        by_domain: coverage::grouped(selected, |requirement| &requirement.domain),
        by_layer: coverage::grouped(selected, |requirement| &requirement.layer),
    })
}

/// One object for each group, with the group's name in `name_field`.
fn groups_json(name_field: &str, groups: &BTreeMap<&str, Totals>) -> Vec<Value> {
    let mut objects = Vec::new();
    for (name, totals) in groups {
        objects.push(json!({
            name_field: name,
            "total": totals.all(),
            "covered": totals.covered,
            "partial": totals.partial,
            "uncovered": totals.uncovered,
            "coveragePercent": totals.percent(),
        }));
    }
    objects
}

/// The position among `requirements` of the item that an `artifact_id` argument names.
fn find_item(session: &Session, requirements: &Requirements, id: &str) -> Result<usize> {
    let id = id.trim();
    within("the length of artifact_id", id.len(), 1..=MAX_TEXT_BYTES)?;
    requirements.find(id).ok_or_else(|| undefined_item(session, requirements, id))
}

/// The error for an ID that no document defines. It says where the ID is used all the same, and which are like it.
fn undefined_item(session: &Session, requirements: &Requirements, id: &str) -> Error {
    let uses = requirements.dangling(|problem| problem.id.eq_ignore_ascii_case(id));
    let mut message = format!("no artifact `{id}` is defined");
    if let Some(first) = uses.first() {
        message += &format!(", but it has {}, as at {}:{}", count(uses.len(), "use"), first.referenced_in, first.line);
    }
    let message = printable(&message).into_owned();

    let near_ids = requirements.near(id);
    let hint = if requirements.artifacts.is_empty() {
        NO_SPECS.into()
    } else if near_ids.is_empty() {
        "search for it".into()
    } else {
        format!("did you mean {}?", printable(&near_ids.join(", ")))
    };
    let advice = Advice::new(hint).then_call(session, &QUERY, json!({"query": id}));
    let details = advice.added_to(json!({
        "error": message,
        "referencedIn": uses[..uses.len().min(MAX_LISTED_USES)],
        "referencedInTotal": uses.len(),
        "nearMatches": near_ids,
    }));
    Error { details: Some(Box::new(details)), ..Error::usage(message).hint(advice.to_string()) }
}

/// Reads the argument called `name`, which must be one of the words of the enum `T`.
fn one_of<T: FromStr + VariantNames>(name: &str, given: &str) -> Result<T> {
    given.trim().parse().map_err(|_| {
        Error::usage(format!("`{name}` must be one of {}", T::VARIANTS.join(", "))).hint(arguments::SHOW_EXAMPLE)
    })
}

fn advise_impact(session: &Session, id: &str) -> Advice {
    let arguments = json!({"artifact_id": id, "direction": "downstream"});
    Advice::new("See what a change to it affects.").then_call(session, &IMPACT, arguments)
}

/// The arguments of a call about the item `id`.
fn about(id: &str) -> Value {
    json!({"artifact_id": id})
}
