//! A slice: the symbols that matter most for a task, found best first from its starting points.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::EdgeKind;
use crate::base::paths::{self, is_secondary};
use crate::query::lookup::Wanted;
use crate::query::search::Ranker;
use crate::query::search::names::Filter;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, ReverseEdgeRow, SymbolRow};

/// Spillover ends here.
pub const MAX_SYMBOLS: usize = 200;
const MIN_SCORE: f64 = 0.2;
const TEXT_SEEDS: usize = 8;
const MAX_NAMESAKES: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct Request {
    /// Ids, the most telling first.
    pub entries: Vec<SymbolId>,
    pub task_text: String,
    /// Paths of the index, whose symbols all start the slice.
    pub files: Vec<FilePath>,
    /// Where the task's words are looked for; empty for everywhere.
    pub folder: String,
    pub min_confidence: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub symbol_id: SymbolId,
    pub score: f64,
    /// The symbol that led here; none for a starting point.
    pub via: Option<SymbolId>,
}

/// The first `limit` symbols. A longer slice starts with the same ones.
pub fn grow(index: &Index, request: &Request, ranker: Ranker, limit: usize) -> Result<Vec<Member>> {
    let entry = |id: SymbolId, score: f64, via: Option<SymbolId>| ((score * 1000.0) as u32, Reverse(id), via);
    let mut queue: BinaryHeap<_> =
        seeds(index, request, ranker)?.into_iter().map(|(id, score)| entry(id, score, None)).collect();
    let (mut members, mut taken) = (Vec::new(), BTreeSet::new());
    while members.len() < limit.min(MAX_SYMBOLS)
        && let Some((score, Reverse(id), via)) = queue.pop()
    {
        if !taken.insert(id.clone()) {
            continue;
        }
        let score = f64::from(score) / 1000.0;
        for (other, weight) in neighbours(index, &id, request.min_confidence, via.is_none())? {
            let score = score.min(1.0) * weight * if is_secondary(other.path()) { 0.55 } else { 1.0 };
            queue.extend((score >= MIN_SCORE).then(|| entry(other, score, Some(id.clone()))));
        }
        members.push(Member { symbol_id: id, score, via });
    }
    Ok(members)
}

/// What is gone from a newer index starts nothing.
fn seeds(index: &Index, request: &Request, ranker: Ranker) -> Result<Vec<(SymbolId, f64)>> {
    let mut seeds = Vec::new();
    for (position, id) in request.entries.iter().enumerate() {
        seeds.extend(index.row::<SymbolRow>(id)?.map(|symbol| (symbol.id, 1.4 - position as f64 / 500.0)));
    }
    for path in &request.files {
        seeds.extend(file_seeds(index, path, request.min_confidence)?);
    }
    let weight = if seeds.is_empty() { 1.0 } else { 0.6 };
    let looks_like_code = |word: &&str| word.contains(['_', '.']) || word.chars().skip(1).any(char::is_uppercase);
    let written = request.task_text.split(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter));
    for name in written.map(|word| word.trim_matches('.')).filter(looks_like_code).take(TEXT_SEEDS) {
        let named = index.candidates(&Wanted::named(name))?;
        seeds.extend(named.iter().filter(|_| named.len() <= MAX_NAMESAKES).map(|symbol| (symbol.id.clone(), 1.15)));
    }
    let filter = Filter { path: request.folder.clone(), ..Filter::default() };
    let found = ranker(index, &request.task_text, &filter)?.symbols;
    seeds.extend(found.into_iter().take(TEXT_SEEDS).map(|(symbol, share)| (symbol.id, share * weight)));
    Ok(seeds)
}

/// What matters most in a test file is what it uses, and in other files what others use.
fn file_seeds(index: &Index, path: &str, min_confidence: f64) -> Result<Vec<(SymbolId, f64)>> {
    let top = format!("{path}:");
    let ends: Vec<(SymbolId, SymbolId, f64)> = match paths::is_test(path) {
        true => index.rows::<EdgeRow>(Keys::Prefix(&top))?.into_iter().map(|e| (e.src, e.dst, e.confidence)).collect(),
        false => index
            .rows::<ReverseEdgeRow>(Keys::Prefix(&top))?
            .into_iter()
            .map(|e| (e.src, e.dst, e.confidence))
            .collect(),
    };
    let mut uses = BTreeMap::<SymbolId, f64>::new();
    for (user, used, confidence) in ends {
        let file = used.path();
        let name = used.key();
        if confidence >= min_confidence && !name.is_empty() && file != user.path() && !paths::is_test(file) {
            *uses.entry(used).or_default() += 1.0;
        }
    }
    let most = uses.values().copied().fold(1.0, f64::max);
    let symbols = index.rows::<SymbolRow>(Keys::Prefix(&top))?;
    // Many symbols must leave room for what the first of them reach.
    let score = if symbols.len() <= 10 { 0.9 } else { 0.4 };
    let own = symbols.into_iter().map(|symbol| (symbol.id, if symbol.name.is_empty() { 1.1 } else { score }));
    Ok(own.chain(uses.into_iter().map(|(id, count)| (id, (count / most).powf(0.25)))).collect())
}

/// Callers count only for a starting point, and for less the more there are.
fn neighbours(index: &Index, id: &str, min_confidence: f64, is_start: bool) -> Result<Vec<(SymbolId, f64)>> {
    let weight = |kind| match kind {
        EdgeKind::Call => 0.75,
        EdgeKind::Extends | EdgeKind::Implements | EdgeKind::Overrides => 0.65,
        EdgeKind::Type | EdgeKind::Reference => 0.5,
        EdgeKind::Import => 0.35,
    };
    let outgoing = index.rows::<EdgeRow>(Keys::Exact(id))?.into_iter().filter(|edge| edge.confidence >= min_confidence);
    let mut found: Vec<_> = outgoing.map(|edge| (edge.dst, weight(edge.kind) * edge.confidence)).collect();
    let mut incoming = index.rows::<ReverseEdgeRow>(Keys::Exact(id))?;
    incoming.retain(|edge| {
        edge.confidence >= min_confidence
            && (edge.kind == EdgeKind::Overrides || is_start && edge.kind == EdgeKind::Call)
    });
    let share = 0.65 / (incoming.len().max(1) as f64).powf(0.25);
    found.extend(incoming.into_iter().map(|edge| (edge.src, share * edge.confidence)));
    Ok(found)
}
