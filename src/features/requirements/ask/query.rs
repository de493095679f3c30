//! Finds artifacts by a piece of text.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Item, Requirements, passes};
use crate::base::kinds::{ItemType, Level};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Matches {
    pub total_candidates: usize,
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

pub fn search(
    specs: &Requirements,
    query: &str,
    kind: Option<ItemType>,
    domain: Option<&str>,
    limit: usize,
) -> Matches {
    let query = query.to_lowercase();
    let holds = |text: &str| text.to_lowercase().contains(&query);
    let in_domain = |at: usize| passes(specs.artifacts[at].domain.as_deref(), domain);
    let is_candidate = |&at: &usize| {
        kind.is_none_or(|kind| kind == specs.artifacts[at].kind)
            && (in_domain(at) || specs.links.supported(at).into_iter().any(in_domain))
    };
    let candidates: Vec<usize> = (0..specs.artifacts.len()).filter(is_candidate).collect();
    let signals = |at: usize| {
        let artifact = &specs.artifacts[at];
        let is_exact = artifact.id.to_lowercase() == query;
        let cites = |is_test| {
            specs.naming[at]
                .0
                .iter()
                .map(|&row| &specs.refs[row])
                .any(|row| row.is_test == is_test && holds(&row.symbol))
        };
        let all = [
            ("exact_id", 100, is_exact),
            ("partial_id", 60, !is_exact && holds(&artifact.id)),
            ("title", 40, holds(&artifact.title)),
            ("code_ref", 30, cites(false)),
            ("test_ref", 25, cites(true)),
            ("file", 20, holds(&artifact.path)),
        ];
        let (_, score, _) = all.into_iter().find(|(.., holds)| *holds)?;
        Some((at, score, all.into_iter().filter(|(.., holds)| *holds).map(|(name, ..)| name).collect::<Vec<_>>()))
    };
    let mut found: Vec<_> = candidates.iter().copied().filter_map(signals).collect();
    found.sort_by_key(|(_, score, reasons)| Reverse((*score, reasons.len())));
    let describe = |(at, score, match_reasons)| {
        let chain = specs.chain(at);
        let [has_code, has_tests, has_commits] =
            [Level::Code, Level::Test, Level::Commit].map(|level| chain.has(level));
        Match { artifact: specs.artifact(at), score, match_reasons, has_code, has_tests, has_commits }
    };
    Matches {
        total_candidates: candidates.len(),
        matches: found.len(),
        results: found.into_iter().take(limit).map(describe).collect(),
    }
}
