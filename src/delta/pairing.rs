//! Finds, among the ids that went and came, those that are one symbol.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::changes::{ChangeKind, Version};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::semantics::extract::lexemes;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{SourceRow, SymbolRow};

/// The share of pairs of neighbouring tokens that two versions must have in common.
const MOVED_SIMILARITY: f64 = 0.5;
const RENAMED_SIMILARITY: f64 = 0.7;
/// Shorter symbols look alike by chance.
const DISTINCTIVE_TOKENS: usize = 16;
/// In a larger group of candidates, only equal hashes make a pair.
const MAX_COMPARISONS: usize = 40_000;

pub type Pair = (ChangeKind, Option<Version>, Option<Version>);

struct Candidate {
    version: Version,
    /// Sorted hashes of its pairs of tokens, with its own name left out. Empty without sources.
    shingles: Vec<u64>,
}

struct Pairing {
    removed: Vec<Option<Candidate>>,
    added: Vec<Option<Candidate>>,
    /// For each of those, by id, a candidate's position.
    ids: [BTreeMap<SymbolId, usize>; 2],
    pairs: Vec<Pair>,
}

impl Candidate {
    fn owner(&self) -> &str {
        let symbol = &self.version.symbol;
        &symbol.qualified[..symbol.qualified.len() - symbol.name.len()]
    }

    /// A function can become a method, and a constant a variable.
    fn family(&self) -> Kind {
        match self.version.symbol.kind {
            Kind::Method | Kind::Test => Kind::Function,
            Kind::Variable => Kind::Constant,
            kind => kind,
        }
    }

    fn is_distinctive(&self) -> bool {
        self.shingles.len() >= DISTINCTIVE_TOKENS
    }

    fn similarity(&self, other: &Self) -> f64 {
        let (a, b) = (&self.version.hashes, &other.version.hashes);
        // A type's hashes leave out its methods, so they do not tell two types apart.
        let hashes_tell = !self.version.symbol.kind.is_class_like() || self.shingles.is_empty();
        if (a.interface, a.body) == (b.interface, b.body) && hashes_tell {
            return 1.0;
        }
        let (mut theirs, mut shared) = (other.shingles.iter().peekable(), 0);
        for own in &self.shingles {
            while theirs.next_if(|their| *their < own).is_some() {}
            shared += usize::from(theirs.next_if_eq(&own).is_some());
        }
        2.0 * shared as f64 / (self.shingles.len() + other.shingles.len()).max(1) as f64
    }
}

fn candidates(index: &Index, mut versions: Vec<Version>, with_text: bool) -> Result<Vec<Option<Candidate>>> {
    versions.sort_by(|a, b| {
        (&a.symbol.path, a.symbol.start_line, &a.symbol.id).cmp(&(&b.symbol.path, b.symbol.start_line, &b.symbol.id))
    });
    let paths: Vec<&str> = versions.iter().filter(|_| with_text).map(|version| version.symbol.path.as_str()).collect();
    let sources = index.rows::<SourceRow>(Keys::AnyOf(&paths))?;
    let mut candidates = Vec::new();
    for in_file in versions.chunk_by(|a, b| a.symbol.path == b.symbol.path) {
        let lines: Vec<&str> =
            find(&sources, &in_file[0].symbol.path).map_or(Vec::new(), |source| source.text.lines().collect());
        for version in in_file {
            let symbol = &version.symbol;
            let own = lines.get(symbol.start_line as usize - 1..symbol.end_line as usize).unwrap_or_default();
            // Line by line, so that an apostrophe in a comment cannot swallow the code after it.
            let tokens: Vec<&str> =
                own.iter().flat_map(|line| lexemes::split(line)).filter(|token| *token != symbol.name).collect();
            let mut shingles: Vec<u64> = tokens.windows(2).map(|pair| FxBuildHasher.hash_one(pair)).collect();
            shingles.sort_unstable();
            candidates.push(Some(Candidate { version: version.clone(), shingles }));
        }
    }
    Ok(candidates)
}

impl Pairing {
    /// Pairs candidates of equal `key`, the most similar first, where `accept` agrees.
    fn round<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&Candidate) -> Option<K>,
        accept: impl Fn(&Candidate, &Candidate, f64) -> bool,
    ) {
        let mut groups = FxHashMap::<K, [Vec<usize>; 2]>::default();
        for (side, candidates) in [&self.removed, &self.added].into_iter().enumerate() {
            let keyed =
                candidates.iter().enumerate().filter_map(|(at, candidate)| Some((at, key(candidate.as_ref()?)?)));
            keyed.for_each(|(at, key)| groups.entry(key).or_default()[side].push(at));
        }
        let mut matches = Vec::new();
        for [removed, added] in
            groups.values().filter(|[removed, added]| removed.len() * added.len() <= MAX_COMPARISONS)
        {
            for (&old, &new) in removed.iter().flat_map(|old| added.iter().map(move |new| (old, new))) {
                let Some((before, after)) = self.removed[old].as_ref().zip(self.added[new].as_ref()) else { continue };
                let (similarity, (a, b)) = (before.similarity(after), (&before.version.symbol, &after.version.symbol));
                let nearness = (
                    before.owner() == after.owner(),
                    crate::base::paths::file_name(&a.path) == crate::base::paths::file_name(&b.path),
                );
                let rank =
                    (std::cmp::Reverse(((similarity * 1000.0) as u32, nearness)), a.start_line.abs_diff(b.start_line));
                matches.extend(accept(before, after, similarity).then_some((rank, old, new)));
            }
        }
        matches.sort_unstable();
        matches.into_iter().for_each(|(_, old, new)| self.join(old, new, None));
    }

    fn join(&mut self, old: usize, new: usize, kind: Option<ChangeKind>) {
        if self.removed[old].is_none() || self.added[new].is_none() {
            return;
        }
        let Some((before, after)) = self.removed[old].take().zip(self.added[new].take()) else { return };
        let (a, b) = (before.version.symbol.clone(), after.version.symbol.clone());
        let kind = kind.unwrap_or(match () {
            _ if a.name != b.name => ChangeKind::Renamed,
            _ if (&a.path, &a.qualified) != (&b.path, &b.qualified) => ChangeKind::Moved,
            _ => ChangeKind::Modified,
        });
        self.pairs.push((kind, Some(before.version), Some(after.version)));

        // What is inside a symbol goes along with it, which is no change of its own.
        let theirs: FxHashMap<String, usize> = members(&self.added, &self.ids[1], &b).collect();
        for (rest, old) in members(&self.removed, &self.ids[0], &a).collect::<Vec<_>>() {
            theirs.get(&rest).inspect(|&&new| self.join(old, new, Some(ChangeKind::Modified)));
        }
    }
}

/// The unpaired candidates inside `outer`, each with what its id adds to that symbol's name.
fn members<'c>(
    candidates: &'c [Option<Candidate>],
    ids: &'c BTreeMap<SymbolId, usize>,
    outer: &'c SymbolRow,
) -> impl Iterator<Item = (String, usize)> {
    let prefix = format!("{}:{}.", outer.path, outer.qualified);
    let inside = ids
        .range::<str, _>((std::ops::Bound::Included(prefix.as_str()), std::ops::Bound::Unbounded))
        .map_while(move |(id, &at)| Some((id.strip_prefix(&prefix)?, at)));
    inside.filter_map(|(rest, at)| {
        let is_constructor = candidates[at].as_ref()?.version.symbol.kind == Kind::Constructor;
        Some((rest.strip_prefix(&outer.name).filter(|_| is_constructor).unwrap_or(rest).to_owned(), at))
    })
}

pub fn pair(base: &Index, head: &Index, removed: Vec<Version>, added: Vec<Version>) -> Result<Vec<Pair>> {
    let with_text = !removed.is_empty() && !added.is_empty();
    let (removed, added) = rayon::join(|| candidates(base, removed, with_text), || candidates(head, added, with_text));
    let (removed, added) = (removed?, added?);
    let ids =
        [&removed, &added].map(|side| side.iter().flatten().map(|c| c.version.symbol.id.clone()).zip(0..).collect());
    let mut pairing = Pairing { removed, added, ids, pairs: Vec::new() };
    let name = |c: &Candidate| c.version.symbol.name.clone();
    let path = |c: &Candidate| c.version.symbol.path.clone();

    // An overload whose parameter types changed has another id, and nothing else new.
    pairing.round(|c| Some((path(c), c.version.symbol.qualified.clone())), |a, b, _| a.family() == b.family());
    // Outer symbols go first, so that their members follow them.
    let is_type: fn(&Candidate) -> bool = |c| c.version.symbol.kind.is_class_like();
    let rounds: [fn(&Candidate) -> bool; 3] = [is_type, |c| !c.owner().contains('.'), |_| true];
    for takes_part in rounds {
        pairing.round(
            |c| takes_part(c).then(|| (c.family(), name(c))),
            |a, b, similarity| {
                similarity >= MOVED_SIMILARITY && (a.owner() == b.owner() || a.is_distinctive() || similarity == 1.0)
            },
        );
        pairing.round(
            |c| takes_part(c).then(|| (c.family(), path(c), c.owner().to_owned())),
            |a, _, similarity| similarity == 1.0 || similarity >= RENAMED_SIMILARITY && a.is_distinctive(),
        );
        pairing.round(
            |c| {
                (takes_part(c) && c.is_distinctive())
                    .then(|| (c.family(), c.version.hashes.interface, c.version.hashes.body))
            },
            |_, _, similarity| similarity >= RENAMED_SIMILARITY,
        );
    }
    let Pairing { removed, added, mut pairs, .. } = pairing;
    pairs.extend(removed.into_iter().flatten().map(|c| (ChangeKind::Removed, Some(c.version), None)));
    pairs.extend(added.into_iter().flatten().map(|c| (ChangeKind::Added, None, Some(c.version))));
    Ok(pairs)
}
