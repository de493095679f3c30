//! Grows a slice: the symbols that matter most for a task, found best first from its starting points.
//!
//! Invariant: a longer slice starts with the same symbols as a shorter one, so the next page of a slice can be made
//! from its request alone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::EdgeKind;
use crate::base::paths::{self, is_secondary};
use crate::query::locate::locate;
use crate::query::lookup::Wanted;
use crate::query::search::Ranker;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, ReverseEdgeRow, SymbolRow};

/// No slice is longer than this, even with its spillover.
pub const MAX_SYMBOLS: usize = 200;
/// A neighbour that would score less does not join.
const MIN_SCORE: f64 = 0.2;
/// The most symbols that are located by the task's text.
const LOCATED_SEEDS: usize = 60;
/// A text of at most this length is a question rather than a report, and what it names as code is its very subject.
pub const SHORT_TEXT_BYTES: usize = 200;
const NAMED_SEEDS: usize = 8;
/// A name in the task's text that more symbols have says too little to start the slice.
const MAX_NAMESAKES: usize = 3;

// The scores of seeds. One above 1 puts its symbol ahead, but passes no more than 1 on to the neighbours.
const FIRST_ENTRY_SCORE: f64 = 1.4;
/// Each entry scores a little less than the one before, and this many of them lose a whole point.
const ENTRIES_PER_POINT: f64 = 500.0;
const NAMED_IN_TEXT_SCORE: f64 = 1.15;
/// A located symbol scores this root of its likelihood. What the first one calls then joins where the others have
/// become 300 times less likely.
const LOCATED_ROOT: f64 = 20.0;
/// Each located symbol scores at least this much less than the one before, so that rounding keeps their order.
const LOCATED_STEP: f64 = 0.005;
/// The best line of a less likely symbol mostly has some word of the text by chance.
const LEAST_SHARE_FOR_A_LINE: f64 = 0.05;
const TOP_LEVEL_SCORE: f64 = 1.1;
const IN_SMALL_FILE_SCORE: f64 = 0.9;
/// The many symbols of a large file must leave room for what the first of them reach.
const IN_LARGE_FILE_SCORE: f64 = 0.4;
const SMALL_FILE_SYMBOLS: usize = 10;

/// Matches by words count for less when the request also names symbols or files.
const SUPPORTING_TEXT_WEIGHT: f64 = 0.6;
/// The weight of a neighbour that is a test or vendored code.
const SECONDARY_WEIGHT: f64 = 0.55;
/// The weight of a symbol's only caller or override. Several have less each.
const SOLE_INCOMING_WEIGHT: f64 = 0.65;

#[derive(Default, Serialize, Deserialize)]
pub struct Request {
    /// The symbols that start the slice, the most telling first.
    pub entries: Vec<SymbolId>,
    pub task_text: String,
    /// Files of the index, whose symbols all start the slice.
    pub files: Vec<FilePath>,
    /// Where the task's words are looked for. If it is empty, they are looked for everywhere.
    pub folder: String,
    pub min_confidence: f64,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub symbol_id: SymbolId,
    pub score: f64,
    /// The symbol that led here. A starting point has none.
    pub via: Option<SymbolId>,
    /// The line that fits the task's text best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_line: Option<u32>,
}

/// A starting point of a slice.
#[derive(Clone)]
pub struct Seed {
    pub id: SymbolId,
    pub score: f64,
    pub best_line: Option<u32>,
}

impl Seed {
    pub fn new(id: SymbolId, score: f64) -> Self {
        Self { id, score, best_line: None }
    }
}

struct Neighbour {
    id: SymbolId,
    /// The share of a member's score that passes to this neighbour.
    weight: f64,
}

/// A symbol that waits to join. The greatest is next: the one with the highest score, and then the lowest id.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    score_thousandths: u32,
    id: Reverse<SymbolId>,
    via: Option<SymbolId>,
}

impl Waiting {
    fn new(id: SymbolId, score: f64, via: Option<SymbolId>) -> Self {
        Self { score_thousandths: (score * 1000.0) as u32, id: Reverse(id), via }
    }

    fn into_member(self, by_text: &[Seed]) -> Member {
        let best_line = by_text.iter().find(|seed| seed.id == self.id.0).and_then(|seed| seed.best_line);
        Member { symbol_id: self.id.0, score: f64::from(self.score_thousandths) / 1000.0, via: self.via, best_line }
    }
}

/// The starting points that the request's text gives, the likeliest first.
pub fn text_seeds(index: &Index, request: &Request, ranker: Ranker) -> Result<Vec<Seed>> {
    let mut seeds = Vec::new();
    let mut ceiling: f64 = 1.0;
    for located in locate(index, &request.task_text, &request.folder, ranker, LOCATED_SEEDS)? {
        let score = ceiling.min(located.share.powf(1.0 / LOCATED_ROOT));
        ceiling = score - LOCATED_STEP;
        let best_line = if located.share >= LEAST_SHARE_FOR_A_LINE { located.best_line } else { None };
        seeds.push(Seed { id: located.id, score, best_line });
    }
    Ok(seeds)
}

/// The first `limit` symbols of the slice. `by_text` are its [`text_seeds`].
pub fn grow(index: &Index, request: &Request, by_text: &[Seed], limit: usize) -> Result<Vec<Member>> {
    let _phase = tracing::info_span!("slice").entered();
    let seeds = seeds(index, request, by_text)?;
    let mut queue: BinaryHeap<Waiting> =
        seeds.into_iter().map(|seed| Waiting::new(seed.id, seed.score, None)).collect();
    let mut members = Vec::new();
    let mut taken = BTreeSet::new();
    while members.len() < limit.min(MAX_SYMBOLS)
        && let Some(next) = queue.pop()
    {
        let member = next.into_member(by_text);
        if !taken.insert(member.symbol_id.clone()) {
            continue;
        }
        for neighbour in neighbours(index, &member, request.min_confidence)? {
            let mut score = member.score.min(1.0) * neighbour.weight;
            if is_secondary(neighbour.id.path()) {
                score *= SECONDARY_WEIGHT;
            }
            if score >= MIN_SCORE {
                queue.push(Waiting::new(neighbour.id, score, Some(member.symbol_id.clone())));
            }
        }
        members.push(member);
    }
    Ok(members)
}

fn seeds(index: &Index, request: &Request, by_text: &[Seed]) -> Result<Vec<Seed>> {
    let mut seeds = Vec::new();
    for (position, id) in request.entries.iter().enumerate() {
        // The request may have been made for an older index. What is gone from this one starts nothing.
        if let Some(symbol) = index.row::<SymbolRow>(id)? {
            seeds.push(Seed::new(symbol.id, FIRST_ENTRY_SCORE - position as f64 / ENTRIES_PER_POINT));
        }
    }
    for path in &request.files {
        seeds.extend(file_seeds(index, path, request.min_confidence)?);
    }
    let text_weight = if seeds.is_empty() { 1.0 } else { SUPPORTING_TEXT_WEIGHT };

    let short_text = if request.task_text.len() <= SHORT_TEXT_BYTES { request.task_text.as_str() } else { "" };
    for name in code_names_in(short_text).take(NAMED_SEEDS) {
        let namesakes = index.candidates(&Wanted::named(name))?;
        if namesakes.len() <= MAX_NAMESAKES {
            seeds.extend(namesakes.into_iter().map(|symbol| Seed::new(symbol.id, NAMED_IN_TEXT_SCORE)));
        }
    }
    seeds.extend(by_text.iter().map(|seed| Seed::new(seed.id.clone(), seed.score * text_weight)));
    Ok(seeds)
}

/// The words of some prose that are written as only code is: `add_item`, `Cart.add` and `addItem`.
fn code_names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '.'))
        .map(|word| word.trim_matches('.'))
        .filter(|word| word.contains(['_', '.']) || word.chars().skip(1).any(char::is_uppercase))
}

/// The symbols of a file, and the symbols through which it is connected to other files.
fn file_seeds(index: &Index, path: &FilePath, min_confidence: f64) -> Result<Vec<Seed>> {
    let use_counts = uses_across_files(index, path, min_confidence)?;
    let mut symbols = index.rows::<SymbolRow>(Keys::Prefix(&path.top_level()))?;
    // The card of a type lists its fields.
    symbols.retain(|symbol| !symbol.kind.is_field_or_variant());
    let symbol_score = if symbols.len() <= SMALL_FILE_SYMBOLS { IN_SMALL_FILE_SCORE } else { IN_LARGE_FILE_SCORE };

    let mut seeds = Vec::new();
    for symbol in symbols {
        let score = if symbol.name.is_empty() { TOP_LEVEL_SCORE } else { symbol_score };
        seeds.push(Seed::new(symbol.id, score));
    }
    let most_uses = use_counts.values().copied().fold(1.0, f64::max);
    for (id, uses) in use_counts {
        seeds.push(Seed::new(id, flattened(uses / most_uses)));
    }
    Ok(seeds)
}

/// Counts the users of each symbol but fields. What matters most in a test file is what it uses, and in any other file
/// what others use of it.
fn uses_across_files(index: &Index, path: &FilePath, min_confidence: f64) -> Result<BTreeMap<SymbolId, f64>> {
    let mut counts = BTreeMap::new();
    let mut counted = BTreeSet::new();
    let mut count_use = |user: SymbolId, used: SymbolId, kind: EdgeKind, confidence: f64| {
        let is_product_symbol = !used.is_top_level() && !paths::is_test(used.path());
        let is_wanted = confidence >= min_confidence && !kind.is_use_of_member() && used.path() != user.path();
        if is_wanted && is_product_symbol && counted.insert((user, used.clone())) {
            *counts.entry(used).or_default() += 1.0;
        }
    };
    let top_level = path.top_level();
    if paths::is_test(path) {
        for edge in index.rows::<EdgeRow>(Keys::Prefix(&top_level))? {
            count_use(edge.src, edge.dst, edge.kind, edge.confidence);
        }
    } else {
        for edge in index.rows::<ReverseEdgeRow>(Keys::Prefix(&top_level))? {
            count_use(edge.src, edge.dst, edge.kind, edge.confidence);
        }
    }
    Ok(counts)
}

/// What a member and its fields use, and what overrides it. Its callers, the users of a field, and the fields that it
/// uses count only for a starting point.
fn neighbours(index: &Index, member: &Member, min_confidence: f64) -> Result<Vec<Neighbour>> {
    let is_starting_point = member.via.is_none();
    let mut neighbours = Vec::new();
    for edge in outgoing_edges(index, &member.symbol_id)? {
        if edge.confidence >= min_confidence && (is_starting_point || !edge.kind.is_use_of_member()) {
            neighbours.push(Neighbour { id: edge.dst, weight: outgoing_weight(edge.kind) * edge.confidence });
        }
    }

    let mut incoming = index.rows::<ReverseEdgeRow>(Keys::Exact(&member.symbol_id))?;
    incoming.retain(|edge| {
        let is_call_or_access = edge.kind == EdgeKind::Call || edge.kind.is_use_of_member();
        let is_wanted = edge.kind == EdgeKind::Overrides || (is_starting_point && is_call_or_access);
        is_wanted && edge.confidence >= min_confidence
    });
    incoming.dedup_by(|later, earlier| later.src == earlier.src);
    let incoming_weight = SOLE_INCOMING_WEIGHT / flattened(incoming.len().max(1) as f64);
    for edge in incoming {
        neighbours.push(Neighbour { id: edge.src, weight: incoming_weight * edge.confidence });
    }
    Ok(neighbours)
}

/// The edges from a symbol and, for a type, from its fields.
fn outgoing_edges(index: &Index, id: &str) -> Result<Vec<EdgeRow>> {
    let mut edges = index.rows::<EdgeRow>(Keys::Exact(id))?;
    let Some(symbol) = index.row::<SymbolRow>(id)? else { return Ok(edges) };
    let fields = index.fields_of(&symbol)?;
    let field_ids: Vec<&str> = fields.iter().map(|field| field.id.as_str()).collect();
    let of_fields = index.rows::<EdgeRow>(Keys::AnyOf(&field_ids))?;
    edges.extend(of_fields.into_iter().filter(|edge| edge.kind != EdgeKind::Overrides));
    Ok(edges)
}

fn outgoing_weight(kind: EdgeKind) -> f64 {
    match kind {
        EdgeKind::Call => 0.75,
        EdgeKind::Extends | EdgeKind::Implements | EdgeKind::Overrides => 0.65,
        EdgeKind::Type | EdgeKind::Reference | EdgeKind::Callback => 0.5,
        EdgeKind::Import | EdgeKind::Read | EdgeKind::Write | EdgeKind::Construct | EdgeKind::Destructure => 0.35,
    }
}

/// Takes the fourth root, so that sixteen times as many edges count only twice as much.
fn flattened(amount: f64) -> f64 {
    amount.powf(0.25)
}
