//! Which memories matter, and in what order.

use std::cmp::Ordering;

use super::Memory;
use crate::base::ids::SymbolId;
use crate::base::words;

/// Against a link to the symbol itself.
const OWNER_WEIGHT: f64 = 0.6;
const FILE_WEIGHT: f64 = 0.5;
const FOLDER_WEIGHT: f64 = 0.3;
const STALE_WEIGHT: f64 = 0.7;
/// Of a task's words, the share that makes a memory relevant without any link.
const LEAST_SHARE: f64 = 0.5;

pub fn by_recency(a: &Memory, b: &Memory) -> Ordering {
    b.row.created.cmp(&a.row.created)
}

pub fn by_confidence(a: &Memory, b: &Memory) -> Ordering {
    b.row.confidence.total_cmp(&a.row.confidence).then(by_recency(a, b))
}

/// Which of `stems` it has, as a share of them.
pub fn share_of_words(memory: &Memory, stems: &[String]) -> f64 {
    let row = &memory.row;
    let targets: Vec<SymbolId> = memory.links.iter().map(|link| SymbolId::parse(&link.target)).collect();
    let names = targets.iter().map(SymbolId::key);
    let texts = [&*row.title, &row.content].into_iter().chain(row.tags.iter().map(String::as_str)).chain(names);
    let own: rustc_hash::FxHashSet<String> = texts.flat_map(words::stems).collect();
    stems.iter().filter(|stem| own.contains(*stem)).count() as f64 / stems.len().max(1) as f64
}

/// 1 if it is linked to the symbol, less for what holds the symbol, and otherwise 0.
pub fn nearness(memory: &Memory, id: &str) -> f64 {
    let of_link = |target: &str| match id.strip_prefix(target) {
        Some("" | ":") => 1.0,
        Some(_) if target.ends_with('/') => FOLDER_WEIGHT,
        Some(rest) if rest.starts_with(':') || target.ends_with(':') => FILE_WEIGHT,
        Some(rest) if rest.starts_with('.') && target.contains(':') => OWNER_WEIGHT,
        _ => 0.0,
    };
    memory.links.iter().map(|link| of_link(&link.target)).fold(0.0, f64::max)
}

/// Those about any of the symbols `ids`, or with the words of `task`, the most relevant first.
pub fn relevant(memories: Vec<Memory>, ids: &[&str], task: &str) -> Vec<Memory> {
    let stems = words::stems(task);
    let score = |memory: Memory| {
        let by_words = if stems.is_empty() { 0.0 } else { share_of_words(&memory, &stems) };
        let by_links = ids.iter().map(|id| nearness(&memory, id));
        let (nearest, sum) = by_links.fold((0.0, 0.0), |(nearest, sum), near| (near.max(nearest), sum + near));
        let relevance = nearest + sum / ids.len().max(1) as f64 + if by_words >= LEAST_SHARE { by_words } else { 0.0 };
        let standing = memory.row.confidence.max(0.01) * if memory.is_stale() { STALE_WEIGHT } else { 1.0 };
        (relevance > 0.0).then_some((relevance * standing, memory))
    };
    let mut scored: Vec<(f64, Memory)> = memories.into_iter().filter_map(score).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(by_recency(&a.1, &b.1)));
    scored.into_iter().map(|(_, memory)| memory).collect()
}
