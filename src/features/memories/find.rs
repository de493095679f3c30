//! Decides which memories matter to some symbols or to a task, and in what order.
//!
//! Invariant: staleness and low confidence move a memory down the list, but never off it.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::Memory;
use crate::base::ids::SymbolId;
use crate::base::words;

// A link to a symbol itself weighs 1. These are the weights of a link to something that holds the symbol.
const OWNER_WEIGHT: f64 = 0.6;
const FILE_WEIGHT: f64 = 0.5;
const FOLDER_WEIGHT: f64 = 0.3;

const STALE_WEIGHT: f64 = 0.7;
/// A lower confidence counts as this one, so that such memories are still ordered by relevance.
const LEAST_CONFIDENCE: f64 = 0.01;
/// A memory that has this share of a task's words is relevant without any link.
const LEAST_SHARE: f64 = 0.5;

/// Puts the newest first.
pub fn by_recency(a: &Memory, b: &Memory) -> Ordering {
    b.row.created.cmp(&a.row.created)
}

/// Puts the most confident first, and among equals the newest.
pub fn by_confidence(a: &Memory, b: &Memory) -> Ordering {
    b.row.confidence.total_cmp(&a.row.confidence).then(by_recency(a, b))
}

/// The share of `stems` that occur in the memory's title, content or tags, or in the keys of its symbols.
pub fn share_of_words(memory: &Memory, stems: &[String]) -> f64 {
    let mut own_stems = FxHashSet::<String>::default();
    own_stems.extend(words::stems(&memory.row.title));
    own_stems.extend(words::stems(&memory.row.content));
    for tag in &memory.row.tags {
        own_stems.extend(words::stems(tag));
    }
    for link in &memory.links {
        own_stems.extend(words::stems(SymbolId::parse(&link.target).key()));
    }
    let shared = stems.iter().filter(|stem| own_stems.contains(*stem)).count();
    shared as f64 / stems.len().max(1) as f64
}

/// Gives 1 if the memory is linked to the symbol `id`, less if it is linked to what holds the symbol, and otherwise 0.
pub fn nearness(memory: &Memory, id: &str) -> f64 {
    memory.links.iter().map(|link| weight_of_link(&link.target, id)).fold(0.0, f64::max)
}

/// A target is a folder, a file or a symbol. Whichever it is, it holds `id` only if it is the start of `id`.
fn weight_of_link(target: &str, id: &str) -> f64 {
    let Some(rest) = id.strip_prefix(target) else { return 0.0 };
    if rest.is_empty() || rest == ":" {
        // A file counts as the same thing as its top level.
        1.0
    } else if target.ends_with('/') {
        FOLDER_WEIGHT
    } else if rest.starts_with(':') || target.ends_with(':') {
        FILE_WEIGHT
    } else if rest.starts_with('.') && target.contains(':') {
        OWNER_WEIGHT
    } else {
        0.0
    }
}

/// The memories that are about any of the symbols `ids`, or have the words of `task`. The most relevant come first.
pub fn relevant(memories: Vec<Memory>, ids: &[&str], task: &str) -> Vec<Memory> {
    struct Scored {
        memory: Memory,
        score: f64,
    }

    let stems = words::stems(task);
    let mut scored = Vec::new();
    for memory in memories {
        let relevance = relevance_by_links(&memory, ids) + relevance_by_words(&memory, &stems);
        if relevance > 0.0 {
            scored.push(Scored { score: relevance * trust(&memory), memory });
        }
    }
    scored.sort_by(|a, b| b.score.total_cmp(&a.score).then(by_recency(&a.memory, &b.memory)));
    scored.into_iter().map(|scored| scored.memory).collect()
}

/// The memory's nearness to the nearest of the symbols, plus its average nearness to them all.
fn relevance_by_links(memory: &Memory, ids: &[&str]) -> f64 {
    let mut highest: f64 = 0.0;
    let mut sum = 0.0;
    for id in ids {
        let nearness = nearness(memory, id);
        highest = highest.max(nearness);
        sum += nearness;
    }
    highest + sum / ids.len().max(1) as f64
}

fn relevance_by_words(memory: &Memory, stems: &[String]) -> f64 {
    if stems.is_empty() {
        return 0.0;
    }
    let share = share_of_words(memory, stems);
    if share >= LEAST_SHARE { share } else { 0.0 }
}

fn trust(memory: &Memory) -> f64 {
    let confidence = memory.row.confidence.max(LEAST_CONFIDENCE);
    if memory.is_stale() { confidence * STALE_WEIGHT } else { confidence }
}
