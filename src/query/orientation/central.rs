//! Picks the types and functions that matter most: those that many files use, and that are more than a helper.
//!
//! Invariant: edges are reduced a shard at a time. Generated, vendored and test code is never picked.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{MAX_ENTRIES, Tree};
use crate::base::error::Result;
use crate::base::generated::is_generated;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Kind, Visibility};
use crate::base::paths;
use crate::semantics::lang::{self, Tier};
use crate::store::Keys;
use crate::store::index::find;
use crate::store::tables::{CardRow, ReverseEdgeRow, SymbolRow};

/// So many of the most used symbols are looked at more closely.
const CANDIDATES: usize = 400;
const FEW_CANDIDATES: usize = 10;
/// What a file that uses a symbol counts for, if it is not another file of the product. Tests and examples show what a
/// library is for.
const WEIGHT_OF_TEST: f64 = 0.4;
const WEIGHT_OF_OWN_FILE: f64 = 0.2;
/// Code counts for more up to this many lines.
const FULL_LINES: u32 = 400;
/// The files and folders whose code serves everything and explains nothing.
const HELPER_PLACES: &str = "util utils helper helpers ui common icons test testcases testing testutil mocks errors exceptions \
    compat _compat _utils log logger logging i18n initializers";
const HELPER_FACTOR: f64 = 0.2;
const UNEXPORTED_FACTOR: f64 = 0.5;
/// Each pick lowers the others of its file, folder and language by these factors, so that the list covers the product.
const SAME_FILE_FACTOR: f64 = 0.7;
const SAME_FOLDER_FACTOR: f64 = 0.85;
const SAME_LANGUAGE_FACTOR: f64 = 0.8;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Central {
    pub symbol_id: SymbolId,
    pub line: u32,
    pub signature: String,
}

/// The most central come first.
pub(super) fn of(tree: &Tree) -> Result<Vec<Central>> {
    let mut scored = scored(tree)?;
    let mut generated = BTreeMap::new();
    let mut picked = Vec::new();
    while picked.len() < MAX_ENTRIES
        && let Some(best) = (0..scored.len()).rev().max_by(|&left, &right| scored[left].0.total_cmp(&scored[right].0))
    {
        let (_, central) = scored.remove(best);
        let path = central.symbol_id.path();
        if !generated.contains_key(path) {
            generated.insert(path.to_owned(), is_generated(path, &tree.text(path)?));
        }
        if generated[path] {
            continue;
        }
        for (score, other) in &mut scored {
            *score *= likeness_factor(path, other.symbol_id.path());
        }
        picked.push(central);
    }
    Ok(picked)
}

fn likeness_factor(picked: &str, other: &str) -> f64 {
    let family = |path| lang::of_path(path).map(|language| std::ptr::from_ref(language.rules));
    let likenesses = [
        (picked == other, SAME_FILE_FACTOR),
        (paths::parent(picked) == paths::parent(other), SAME_FOLDER_FACTOR),
        (family(picked) == family(other), SAME_LANGUAGE_FACTOR),
    ];
    likenesses.iter().filter(|(is_alike, _)| *is_alike).map(|(_, factor)| factor).product()
}

/// The candidates in the order of their ids, each with its score.
fn scored(tree: &Tree) -> Result<Vec<(f64, Central)>> {
    let by_shard =
        tree.index.map_shards(Keys::Prefix(tree.prefix), |edges: Vec<ReverseEdgeRow>| most_used(tree, &edges))?;
    let mut usage = BTreeMap::from_iter(keep_most_used(by_shard.into_iter().flatten().collect()));
    // In a small library, little uses anything else, and what it declares at the top is all there is to tell.
    if usage.len() < FEW_CANDIDATES {
        for path in tree.nearest(|path| lang::of_path(path).is_some() && tree.is_product(path)) {
            let symbols = tree.index.rows::<SymbolRow>(Keys::Prefix(&path.top_level()))?;
            for symbol in symbols.into_iter().filter(|symbol| symbol.qualified == symbol.name).take(FEW_CANDIDATES) {
                usage.entry(symbol.id).or_insert(Usage { files: WEIGHT_OF_OWN_FILE / 2.0, members: 0 });
            }
        }
    }
    let ids: Vec<&str> = usage.keys().map(SymbolId::as_str).collect();
    let symbols = tree.index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
    let cards = tree.index.rows::<CardRow>(Keys::AnyOf(&ids))?;

    let mut scored = Vec::new();
    for symbol in &symbols {
        let (Some(card), Some(usage)) = (find(&cards, &symbol.id), usage.get(&symbol.id)) else { continue };
        let kind_factor = match symbol.kind {
            Kind::Class | Kind::Interface | Kind::Function => 1.0,
            Kind::Method | Kind::Type | Kind::Enum => 0.5,
            _ => continue,
        };
        // The methods of a type may lie outside its lines, as in Go and Rust.
        let lines = (symbol.end_line - symbol.start_line + 1).max(usage.members * 10).min(FULL_LINES);
        let mut score = usage.files.powf(0.75) * f64::from(lines).sqrt() * kind_factor;
        let is_callback =
            symbol.kind.is_callable() && symbol.qualified != symbol.name && usage.files <= WEIGHT_OF_OWN_FILE;
        if is_helper(tree.within(&symbol.path)) || card.visibility == Visibility::Private || is_callback {
            score *= HELPER_FACTOR;
        } else if !card.exported {
            score *= UNEXPORTED_FACTOR;
        }
        let signature = card.signature.clone();
        scored.push((score, Central { symbol_id: symbol.id.clone(), line: symbol.start_line, signature }));
    }
    Ok(scored)
}

fn is_helper(path: &str) -> bool {
    let is_basic = lang::of_path(path).is_none_or(|language| language.tier() == Tier::Basic);
    let mut parts = paths::without_extension(path).split('/');
    is_basic || parts.any(|part| HELPER_PLACES.split_whitespace().any(|place| place.eq_ignore_ascii_case(part)))
}

struct Usage {
    /// The files that use the symbol or a member of it, each by its weight.
    files: f64,
    /// How many of its methods are called.
    members: u32,
}

fn most_used(tree: &Tree, edges: &[ReverseEdgeRow]) -> Vec<(SymbolId, Usage)> {
    let mut usages = Vec::new();
    // The same files use many symbols, and a path is slow to classify.
    let mut is_product = FxHashMap::default();
    for into_file in edges.chunk_by(|left, right| left.dst.path() == right.dst.path()) {
        let path = into_file[0].dst.path();
        if !tree.is_product(path) {
            continue;
        }
        let mut users = BTreeMap::<&str, BTreeSet<&str>>::new();
        let mut members = BTreeMap::<&str, BTreeSet<&str>>::new();
        for edge in into_file.iter().filter(|edge| is_sure_use(edge)) {
            users.entry(edge.dst.key()).or_default().insert(edge.src.path());
            if let Some((owner, member)) = edge.dst.qualified().rsplit_once('.') {
                users.entry(owner).or_default().insert(edge.src.path());
                if edge.kind == EdgeKind::Call {
                    members.entry(owner).or_default().insert(member);
                }
            }
        }
        for (key, files) in users {
            let mut weight = 0.0;
            for user in files {
                weight += match *is_product.entry(user).or_insert_with(|| tree.is_product(user)) {
                    _ if user == path => WEIGHT_OF_OWN_FILE,
                    true => 1.0,
                    false => WEIGHT_OF_TEST,
                };
            }
            let members = members.get(key).map_or(0, BTreeSet::len) as u32;
            usages.push((SymbolId::new(path, key), Usage { files: weight, members }));
        }
    }
    keep_most_used(usages)
}

fn is_sure_use(edge: &ReverseEdgeRow) -> bool {
    edge.confidence >= DEFAULT_MIN_CONFIDENCE && edge.kind != EdgeKind::Import && !edge.dst.is_top_level()
}

fn keep_most_used(mut usages: Vec<(SymbolId, Usage)>) -> Vec<(SymbolId, Usage)> {
    usages.sort_by(|(_, left), (_, right)| right.files.total_cmp(&left.files));
    usages.truncate(CANDIDATES);
    usages
}
