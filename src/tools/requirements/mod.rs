//! The five tools for specifications.

mod sheet;
mod wording;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use strum::VariantNames;

use super::arguments::{self, within};
use super::{Gateway, Reply, Session, Tool};
use crate::base::error::{Error, Result};
use crate::base::kinds::ItemType;
use crate::base::text::{self, count};
use crate::features::requirements::ask::coverage::{self, Status, Totals};
use crate::features::requirements::ask::impact::{self, Stream};
use crate::features::requirements::ask::{Requirements, context, levels, query};
use crate::store::index::Index;
use sheet::{Advice, Paging};
pub use wording::NO_SPECS;

pub(super) const QUERY: Tool = Tool {
    action: "sdd_query",
    gateway: Gateway::Query,
    description: "Find requirements, use cases and other artifacts of the specifications by ID, title, file or code.",
    example: r#"{"query": "sign in"}"#,
    schema: arguments::schema::<QueryArguments>,
    run: find,
};

pub(super) const TRACE: Tool = Tool {
    action: "sdd_trace",
    description: "An artifact's chain from requirement to code and tests, and where it breaks.",
    example: r#"{"artifact_id": "REQ-001"}"#,
    schema: arguments::schema::<Named>,
    run: trace,
    ..QUERY
};

pub(super) const IMPACT: Tool = Tool {
    action: "sdd_impact",
    description: "What depends on an artifact (downstream) or what it depends on (upstream), with the code and its callers.",
    example: r#"{"artifact_id": "REQ-001", "direction": "downstream"}"#,
    schema: arguments::schema::<ImpactArguments>,
    run: affected,
    ..QUERY
};

pub(super) const COVERAGE: Tool = Tool {
    action: "sdd_coverage",
    description: "Which requirements lack use cases, scenarios, code or tests, by domain and layer.",
    example: "{}",
    schema: arguments::schema::<CoverageArguments>,
    run: covered,
    ..QUERY
};

pub(super) const CONTEXT: Tool = Tool {
    action: "sdd_context",
    description: "All about one artifact: gaps, links, code, tests, commits, callers and processes.",
    run: describe,
    ..TRACE
};

const MAX_DEPTH: usize = 1000;
const MAX_TEXT_BYTES: usize = 500;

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
struct Named {
    /// Such as REQ-AUTH-001.
    artifact_id: String,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ImpactArguments {
    #[serde(flatten)]
    named: Named,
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

fn one_of<T: std::str::FromStr + VariantNames>(name: &str, given: &str) -> Result<T> {
    given.trim().parse().map_err(|_| {
        Error::new(format!("`{name}` must be one of {}", T::VARIANTS.join(", "))).hint(arguments::SHOW_EXAMPLE)
    })
}

fn about(id: &str) -> Value {
    json!({"artifact_id": id})
}

fn downstream_of(id: &str) -> Value {
    json!({"artifact_id": id, "direction": "downstream"})
}

impl Named {
    fn artifact(&self, session: &Session, specs: &Requirements) -> Result<usize> {
        let id = self.artifact_id.trim();
        within("the length of artifact_id", id.len(), 1..=MAX_TEXT_BYTES)?;
        specs.find(id).ok_or_else(|| {
            let (near, mut uses) = (specs.near(id), specs.dangling(|problem| problem.id.eq_ignore_ascii_case(id)));
            let used = uses.first().map(|first| {
                format!(", but it has {}, as at {}:{}", count(uses.len(), "use"), first.referenced_in, first.line)
            });
            let message =
                text::printable(&format!("no artifact `{id}` is defined{}", used.unwrap_or_default())).into_owned();
            let guess = match (&near[..], specs.artifacts.is_empty()) {
                (_, true) => NO_SPECS.into(),
                ([], _) => "search for it".into(),
                _ => format!("did you mean {}?", text::printable(&near.join(", "))),
            };
            let advice = Advice::new(session, guess, Some((&QUERY, json!({"query": id}))));
            let total = uses.len();
            uses.truncate(50);
            let details =
                json!({"error": message, "referencedIn": uses, "referencedInTotal": total, "nearMatches": near});
            Error { details: Some(Box::new(advice.added_to(details))), ..Error::new(message).hint(advice.to_string()) }
        })
    }
}

/// The whole chain, for a person.
pub fn chain_text(specs: &Requirements, session: &Session, id: &str) -> Result<(String, levels::Trace)> {
    let artifact = Named { artifact_id: id.into(), paging: Paging::default() }.artifact(session, specs)?;
    let found = levels::trace(&specs.chain(artifact), usize::MAX)?;
    Ok((wording::trace(&found).whole(), found))
}

fn find(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let QueryArguments { query, kind, domain, paging } = arguments::parse(arguments)?;
    within("the length of query", query.trim().len(), 1..=MAX_TEXT_BYTES)?;
    let kind = kind.map(|kind| one_of::<ItemType>("type", &kind.to_uppercase())).transpose()?;
    let specs = Requirements::of(index)?;
    let found = query::search(&specs, query.trim(), kind, domain.as_deref(), paging.limit(20)?);
    let advice = match (found.results.first(), &specs.near(query.trim())[..]) {
        (Some(first), _) => Advice::new(session, "Read the best match.", Some((&CONTEXT, about(&first.artifact.id)))),
        _ if specs.artifacts.is_empty() => Advice::new(session, NO_SPECS, None),
        (None, []) => Advice::new(session, "Try a shorter query, or fewer filters.", None),
        (None, near) => Advice::new(session, format!("The nearest IDs are {}.", near.join(", ")), None),
    };
    let mut result = json!(found);
    (result["query"], result["filters"]) = (query.into(), json!({"type": kind, "domain": domain}));
    wording::matches(&found).reply(index, result, &advice, &paging)
}

fn trace(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let (named, specs) = (arguments::parse::<Named>(arguments)?, Requirements::of(index)?);
    let found = levels::trace(&specs.chain(named.artifact(session, &specs)?), named.paging.limit(20)?)?;
    let advice = match found.breaks.is_empty() {
        true => {
            Advice::new(session, "See what a change to it affects.", Some((&IMPACT, downstream_of(&found.artifact.id))))
        }
        false => Advice::new(session, "See what its gaps are.", Some((&CONTEXT, about(&found.artifact.id)))),
    };
    wording::trace(&found).reply(index, json!(found), &advice, &named.paging)
}

fn affected(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let ImpactArguments { named, direction, max_depth } = arguments::parse(arguments)?;
    let (direction, depth) =
        (one_of("direction", &direction)?, within("maxDepth", max_depth.unwrap_or(3), 1..=MAX_DEPTH)?);
    let specs = Requirements::of(index)?;
    let found =
        impact::impact(&specs.chain(named.artifact(session, &specs)?), direction, depth, named.paging.limit(50)?)?;
    let advice = match found.by_depth.get(&1).and_then(|ring| ring.artifacts.first()) {
        Some(first) => Advice::new(session, "Review the nearest first.", Some((&CONTEXT, about(&first.artifact.id)))),
        None => Advice::new(session, format!("No artifact lies {direction} of it."), None),
    };
    wording::impact(&found).reply(index, json!(found), &advice, &named.paging)
}

fn describe(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let (named, specs) = (arguments::parse::<Named>(arguments)?, Requirements::of(index)?);
    let found = context::context(&specs.chain(named.artifact(session, &specs)?), named.paging.limit(50)?)?;
    let next = Some((&IMPACT, downstream_of(&found.artifact.artifact.id)));
    wording::context(&found).reply(
        index,
        json!(found),
        &Advice::new(session, "See what a change to it affects.", next),
        &named.paging,
    )
}

fn covered(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let CoverageArguments { domain, layer, paging } = arguments::parse(arguments)?;
    let specs = Requirements::of(index)?;
    let all = coverage::requirements(&specs, domain.as_deref(), layer.as_deref());
    let (totals, annotation) = (Totals::of(&all), coverage::annotation(&specs)?);
    let (mut gaps, mut uncovered) =
        (coverage::pressing(&all, Status::Partial), coverage::pressing(&all, Status::Uncovered));
    let mut dangling = specs.dangling(|_| true);
    let dangling_total = dangling.len();
    gaps.truncate(paging.limit(15)?);
    uncovered.truncate(paging.limit(20)?);
    dangling.truncate(paging.limit(50)?);
    let groups = [
        ("domain", coverage::grouped(&all, |each| &each.domain)),
        ("layer", coverage::grouped(&all, |each| &each.layer)),
    ];
    let [by_domain, by_layer] = groups.each_ref().map(|(key, groups)| {
        let describe = |(name, totals): (_, &Totals)| {
            let Totals { covered, partial, uncovered } = totals;
            json!({*key: name, "total": totals.all(), "covered": covered, "partial": partial, "uncovered": uncovered, "coveragePercent": totals.percent()})
        };
        groups.iter().map(describe).collect::<Vec<_>>()
    });
    let result = json!({
        "filters": {"domain": domain, "layer": layer},
        "totalReqs": all.len(),
        "totals": totals,
        "byDomain": by_domain,
        "byLayer": by_layer,
        "uncovered": uncovered,
        "topGaps": gaps,
        "brokenReferences": dangling,
        "brokenReferencesTotal": dangling_total,
        "codeIntelligence": annotation,
    });
    let advice = match gaps.first().or(uncovered.first()) {
        Some(first) => {
            Advice::new(session, "Start with the most pressing gap.", Some((&TRACE, about(&first.artifact.id))))
        }
        None if specs.artifacts.is_empty() => Advice::new(session, NO_SPECS, None),
        None if all.is_empty() => {
            Advice::new(session, "No requirement matches; a call without filters lists the domains and layers.", None)
        }
        None => Advice::new(session, "Every requirement is covered.", None),
    };
    let mut sheet = wording::coverage(totals, &annotation, &gaps, &uncovered);
    sheet.list("dangling", dangling_total, dangling.iter().map(wording::dangling));
    for (key, groups) in groups {
        sheet.list(&format!("by {key}"), groups.len(), groups.iter().map(|(name, totals)| format!("{name}: {totals}")));
    }
    sheet.reply(index, result, &advice, &paging)
}
