//! Drops the symbols whose name occurs outside their own declaration. Templates, settings and reflection use names
//! without an edge.
//!
//! Invariant: a name also counts as mentioned if code builds names from a part of it, as `"visit_" + kind` does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Unused;
use crate::base::error::Result;
use crate::base::kinds::EdgeKind;
use crate::base::paths;
use crate::base::text::is_in_word;
use crate::semantics::lang;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{ReverseEdgeRow, SourceRow, UnresolvedRow};

/// A shorter part of a name, such as `_s`, says nothing.
const MIN_PART_BYTES: usize = 3;

/// Marks a word that ends a string to which something is then joined, as `filter` does in `"filter" + kind`.
const CONTINUED: &str = "…";
/// What follows such a word, in one language or another.
const JOINS: [&str; 7] = ["\" +", "' +", "\" .", "' .", "${", "#{", "{$"];

/// The positions of the unused symbols that go by each word.
type Wanted = FxHashMap<String, Vec<usize>>;

pub(super) fn drop_mentioned(index: &Index, unused: &mut Vec<Unused>) -> Result<()> {
    let mut wanted = Wanted::default();
    for (position, symbol) in unused.iter().enumerate() {
        for word in words_for(symbol) {
            wanted.entry(word).or_default().push(position);
        }
    }
    let by_shard = index.map_shards(Keys::All, |sources: Vec<SourceRow>| mentioned_in(&sources, &wanted, unused))?;
    let mentioned: FxHashSet<usize> = by_shard.into_iter().flatten().collect();

    let mut names: Vec<&str> = unused.iter().map(|unused| unused.declared.name).collect();
    names.sort_unstable();
    names.dedup();
    let unresolved = index.rows::<UnresolvedRow>(Keys::AnyOf(&names))?;

    let mut kept = Vec::new();
    for (position, symbol) in unused.drain(..).enumerate() {
        let is_mentioned = mentioned.contains(&position) || find(&unresolved, symbol.declared.name).is_some();
        let is_imported = is_default_export(&symbol) && is_file_imported(index, &symbol)?;
        if !is_mentioned && !is_imported {
            kept.push(symbol);
        }
    }
    *unused = kept;
    Ok(())
}

/// The words whose occurrence may be a use. Those with a `_` at either end are parts from which the name may be built.
fn words_for(unused: &Unused) -> Vec<String> {
    // Ruby's `late?` and `total=` occur in text as `late` and `total`.
    let name = unused.declared.name.trim_matches(|letter| !is_in_word(letter));
    let mut words = lang::derived_names(&unused.declared);
    words.push(name.to_owned());
    for (at, _) in name.match_indices('_') {
        let parts = [&name[..=at], &name[at..]];
        words.extend(parts.into_iter().filter(|part| part.len() >= MIN_PART_BYTES).map(str::to_owned));
    }
    for (at, _) in name.match_indices(char::is_uppercase).filter(|(at, _)| *at >= MIN_PART_BYTES) {
        words.push(format!("{}{CONTINUED}", &name[..at]));
    }
    // What a file exports by default is named by its path.
    if is_default_export(unused) {
        let path = unused.declared.path;
        let stem = match paths::without_extension(paths::file_name(path)) {
            "index" => paths::file_name(paths::parent(path)),
            stem => stem,
        };
        words.extend(stem.rsplit(|letter| !is_in_word(letter)).next().map(str::to_owned));
    }
    words
}

fn is_default_export(unused: &Unused) -> bool {
    unused.declared.name == "default" || unused.declared.code.trim_start().starts_with("export default")
}

fn is_file_imported(index: &Index, unused: &Unused) -> Result<bool> {
    let edges = index.rows::<ReverseEdgeRow>(Keys::AnyOf(&[&unused.symbol.id.top_level()]))?;
    Ok(edges.iter().any(|edge| edge.kind == EdgeKind::Import))
}

fn mentioned_in(sources: &[SourceRow], wanted: &Wanted, unused: &[Unused]) -> FxHashSet<usize> {
    let mut mentioned = FxHashSet::default();
    // Once a word has been seen outside every declaration that goes by it, it need not be looked at again.
    let mut settled: FxHashSet<&str> = FxHashSet::default();
    for source in sources {
        for (number, line) in (1..).zip(source.text.lines()) {
            let continued = continued_words(line);
            for word in line.split(|letter| !is_in_word(letter)).chain(continued.iter().map(String::as_str)) {
                let Some((word, positions)) = wanted.get_key_value(word) else { continue };
                let declares_here = |position: &usize| {
                    let Unused { symbol, first_line, .. } = unused[*position];
                    symbol.path == source.path && (first_line..=symbol.end_line).contains(&number)
                };
                if !settled.contains(word.as_str()) && !positions.iter().any(declares_here) {
                    mentioned.extend(positions);
                    settled.insert(word);
                }
            }
        }
    }
    mentioned
}

fn continued_words(line: &str) -> Vec<String> {
    let marks = line.match_indices(['"', '\'', '$', '#', '{']).map(|(at, _)| at);
    let joins = marks.filter(|&at| JOINS.iter().any(|join| line[at..].starts_with(join)));
    joins
        .filter_map(|at| line[..at].rsplit(|letter| !is_in_word(letter)).next())
        .map(|word| format!("{word}{CONTINUED}"))
        .collect()
}
