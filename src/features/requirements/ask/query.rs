//! Finds items by a piece of their ID, title, file, code or tests. This is the reply of `sdd_query`.
//!
//! Invariant: an item's score is that of its strongest reason alone. Further reasons only break ties, so weak matches
//! never add up to beat a strong one.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Item, Requirements, passes_filter};
use crate::base::kinds::{ItemType, Level};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Matches {
    /// How many items pass the filters.
    pub total_candidates: usize,
    /// How many of those match the query, before `results` is cut.
    pub matches: usize,
    pub results: Vec<Match>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Match {
    #[serde(flatten)]
    pub artifact: Item,
    score: u32,
    pub match_reasons: Vec<&'static str>,
    pub has_code: bool,
    pub has_tests: bool,
    pub has_commits: bool,
}

/// One way in which an item can match, and whether it does.
struct Reason {
    name: &'static str,
    score: u32,
    applies: bool,
}

/// An item that matches, before it is known whether the reply has room for it.
struct Hit {
    item: usize,
    score: u32,
    reasons: Vec<&'static str>,
}

/// The query is matched whole, as a substring in any letter case. `kind` and `domain` are filters.
pub fn search(
    requirements: &Requirements,
    query: &str,
    kind: Option<ItemType>,
    domain: Option<&str>,
    limit: usize,
) -> Matches {
    let query = query.to_lowercase();
    let mut total_candidates = 0;
    let mut hits = Vec::new();
    for (item, row) in requirements.artifacts.iter().enumerate() {
        if kind.is_some_and(|kind| kind != row.kind) || !is_in_domain(requirements, item, domain) {
            continue;
        }
        total_candidates += 1;
        if let Some(hit) = Hit::of(requirements, item, &query) {
            hits.push(hit);
        }
    }
    hits.sort_by_key(|hit| Reverse((hit.score, hit.reasons.len())));
    Matches {
        total_candidates,
        matches: hits.len(),
        results: hits.into_iter().take(limit).map(|hit| hit.into_match(requirements)).collect(),
    }
}

/// Only a requirement has a domain, so another item is in the domains of the requirements that it supports.
fn is_in_domain(requirements: &Requirements, item: usize, domain: Option<&str>) -> bool {
    let passes = |item: usize| passes_filter(requirements.artifacts[item].domain.as_deref(), domain);
    passes(item) || requirements.links.supported(item).into_iter().any(passes)
}

impl Hit {
    /// `query` is in lower case.
    fn of(requirements: &Requirements, item: usize, query: &str) -> Option<Self> {
        let row = &requirements.artifacts[item];
        let has_query = |text: &str| text.to_lowercase().contains(query);
        let is_exact_id = row.id.to_lowercase() == query;
        let is_in_code = requirements.refs_naming(item).any(|naming| !naming.is_test && has_query(&naming.symbol));
        let is_in_tests = requirements.refs_naming(item).any(|naming| naming.is_test && has_query(&naming.symbol));
        let strongest_first = [
            Reason { name: "exact_id", score: 100, applies: is_exact_id },
            Reason { name: "partial_id", score: 60, applies: !is_exact_id && has_query(&row.id) },
            Reason { name: "title", score: 40, applies: has_query(&row.title) },
            Reason { name: "code_ref", score: 30, applies: is_in_code },
            Reason { name: "test_ref", score: 25, applies: is_in_tests },
            Reason { name: "file", score: 20, applies: has_query(&row.path) },
        ];
        let score = strongest_first.iter().find(|reason| reason.applies)?.score;
        let reasons = strongest_first.iter().filter(|reason| reason.applies).map(|reason| reason.name).collect();
        Some(Self { item, score, reasons })
    }

    fn into_match(self, requirements: &Requirements) -> Match {
        let chain = requirements.chain(self.item);
        Match {
            artifact: requirements.artifact(self.item),
            score: self.score,
            match_reasons: self.reasons,
            has_code: chain.has(Level::Code),
            has_tests: chain.has(Level::Test),
            has_commits: chain.has(Level::Commit),
        }
    }
}
