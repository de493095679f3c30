//! Finds, among the symbols that went and those that came, the pairs that are one renamed or moved symbol.
//!
//! Pairs are made in rounds, from the surest evidence to the weakest, and within a round from the most alike.
//!
//! Invariant: a symbol is in at most one pair, and the pairs do not depend on the order of any hash map.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};
use std::ops::Bound;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::changes::{ChangeKind, Version};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::Kind;
use crate::base::paths;
use crate::semantics::extract::lexemes;
use crate::semantics::lang::Address;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{SourceRow, SymbolRow};

/// The similarity that a symbol needs to count as moved, and the one that it needs to count as renamed.
const MOVED_SIMILARITY: f64 = 0.5;
const RENAMED_SIMILARITY: f64 = 0.7;
const IDENTICAL: f64 = 1.0;
/// Symbols with fewer shingles than this look alike by chance.
const DISTINCTIVE_SHINGLES: usize = 16;
/// A round skips a group that takes more comparisons than this, so that only equal hashes can pair its members.
const MAX_COMPARISONS: usize = 40_000;

pub struct Pair {
    pub kind: ChangeKind,
    pub before: Version,
    pub after: Version,
}

/// The pairs, and the symbols that are in none.
pub struct Outcome {
    pub pairs: Vec<Pair>,
    pub removed: Vec<Version>,
    pub added: Vec<Version>,
}

/// `new_paths` has the path at head of each file that moved.
pub fn pair(
    base: &Index,
    head: &Index,
    new_paths: &FxHashMap<&FilePath, &FilePath>,
    removed: Vec<Version>,
    added: Vec<Version>,
) -> Result<Outcome> {
    if removed.is_empty() || added.is_empty() {
        return Ok(Outcome { pairs: Vec::new(), removed, added });
    }
    let (removed, added) = rayon::join(|| Pool::read(base, removed), || Pool::read(head, added));
    let mut pairing = Pairing { removed: removed?, added: added?, pairs: Vec::new() };
    pairing.pair_with_their_files(new_paths);
    pairing.pair_overloads();
    for stage in [Stage::Types, Stage::TopLevel, Stage::Everything] {
        pairing.pair_moved(stage);
        pairing.pair_renamed(stage);
        pairing.pair_same_code(stage);
    }
    Ok(Outcome { pairs: pairing.pairs, removed: pairing.removed.into_unpaired(), added: pairing.added.into_unpaired() })
}

/// Which symbols take part in a round. Outer symbols go first, so that their members follow them.
#[derive(Clone, Copy)]
enum Stage {
    Types,
    TopLevel,
    Everything,
}

impl Stage {
    fn includes(self, candidate: &Candidate) -> bool {
        match self {
            Self::Types => candidate.symbol().kind.is_class_like(),
            Self::TopLevel => !candidate.owner().contains('.'),
            Self::Everything => true,
        }
    }
}

struct Candidate {
    version: Version,
    /// The sorted hashes of each two neighbouring tokens of its code. There are none if the index has no sources.
    shingles: Vec<u64>,
    /// Only a field or variant has one.
    seat: Option<Seat>,
}

/// Where a field or variant stands among those of its type.
#[derive(Clone)]
struct Seat {
    position: usize,
    previous: Option<String>,
    next: Option<String>,
}

impl Seat {
    /// The seat of each field and variant among the symbols of some files.
    fn of_all(mut symbols: Vec<SymbolRow>) -> FxHashMap<SymbolId, Self> {
        fn place(field: &SymbolRow) -> (&str, &str, u32, u32) {
            (&field.path, field.owner_name(), field.start_line, field.start_column)
        }

        symbols.retain(|symbol| symbol.kind.is_field_or_variant());
        symbols.sort_by(|left, right| place(left).cmp(&place(right)));
        let mut seats = FxHashMap::default();
        for of_type in
            symbols.chunk_by(|left, right| left.path == right.path && left.owner_name() == right.owner_name())
        {
            for (position, field) in of_type.iter().enumerate() {
                let previous = of_type[..position].last().map(|other| other.name.clone());
                let next = of_type.get(position + 1).map(|other| other.name.clone());
                seats.insert(field.id.clone(), Self { position, previous, next });
            }
        }
        seats
    }

    fn is_same(&self, other: &Self) -> bool {
        let follows_the_same = self.previous.is_some() && self.previous == other.previous;
        let precedes_the_same = self.next.is_some() && self.next == other.next;
        self.position == other.position || follows_the_same || precedes_the_same
    }
}

impl Candidate {
    fn new(version: Version, file_lines: &[&str], seat: Option<Seat>) -> Self {
        let symbol = &version.symbol;
        let lines = file_lines.get(symbol.start_line as usize - 1..symbol.end_line as usize).unwrap_or_default();
        // Each line is split alone, so that an apostrophe in a comment cannot swallow the code after it. The symbol's
        // own name is left out, so that a rename changes nothing.
        // So is the parameter in `self._total = total`.
        let bare_name = if seat.is_some() { symbol.name.trim_start_matches(['_', '#', '@']) } else { &symbol.name };
        let is_kept = |token: &&str| *token != symbol.name && *token != bare_name;
        let tokens: Vec<&str> = lines.iter().flat_map(|line| lexemes::split(line)).filter(is_kept).collect();
        let mut shingles: Vec<u64> = tokens.windows(2).map(|pair| FxBuildHasher.hash_one(pair)).collect();
        shingles.sort_unstable();
        Self { version, shingles, seat }
    }

    fn symbol(&self) -> &SymbolRow {
        &self.version.symbol
    }

    /// What its qualified name has before its own: `Cart.` for `Cart.add`.
    fn owner(&self) -> &str {
        let symbol = self.symbol();
        &symbol.qualified[..symbol.qualified.len() - symbol.name.len()]
    }

    /// One kind that stands for all those that it can turn into. A function can become a method, and a constant a
    /// variable.
    fn family(&self) -> Kind {
        match self.symbol().kind {
            Kind::Method | Kind::Test => Kind::Function,
            Kind::Variable => Kind::Constant,
            kind => kind,
        }
    }

    fn is_distinctive(&self) -> bool {
        self.shingles.len() >= DISTINCTIVE_SHINGLES
    }

    /// The share of their shingles that two symbols have in common, from 0 to 1.
    fn similarity(&self, other: &Self) -> f64 {
        let hashes = &self.version.hashes;
        let has_same_hashes = hashes.interface == other.version.hashes.interface
            && hashes.whole_body() == other.version.hashes.whole_body();
        // A type's hashes leave out its methods, and a field that a method assigns has none. So they are trusted only
        // if there is no code to compare.
        let is_unhashed_field = self.seat.is_some() && hashes.interface == 0 && hashes.body == 0;
        let hashes_decide = !(self.symbol().kind.is_class_like() || is_unhashed_field) || self.shingles.is_empty();
        if has_same_hashes && hashes_decide {
            return IDENTICAL;
        }
        let total = self.shingles.len() + other.shingles.len();
        2.0 * count_shared(&self.shingles, &other.shingles) as f64 / total.max(1) as f64
    }
}

/// How many values two sorted lists have in common, counting repeats.
fn count_shared(left: &[u64], right: &[u64]) -> usize {
    let mut right = right.iter().peekable();
    let mut shared = 0;
    for value in left {
        while right.next_if(|other| *other < value).is_some() {}
        if right.next_if_eq(&value).is_some() {
            shared += 1;
        }
    }
    shared
}

/// The candidates of one index.
struct Pool {
    /// They are sorted by file and line. One that is paired leaves `None` behind, so that positions hold.
    candidates: Vec<Option<Candidate>>,
    positions: BTreeMap<SymbolId, usize>,
}

/// A candidate that lies inside another symbol.
struct Member {
    /// What its id adds to the name of that symbol: `add(Item)` for `Cart.add(Item)`.
    suffix: String,
    position: usize,
}

impl Pool {
    fn read(index: &Index, mut versions: Vec<Version>) -> Result<Self> {
        versions.sort_by(|Version { symbol: left, .. }, Version { symbol: right, .. }| {
            (&left.path, left.start_line, &left.id).cmp(&(&right.path, right.start_line, &right.id))
        });
        let paths: Vec<&str> = versions.iter().map(|version| version.symbol.path.as_str()).collect();
        let sources = index.rows::<SourceRow>(Keys::AnyOf(&paths))?;

        let fields = versions.iter().filter(|version| version.symbol.kind.is_field_or_variant());
        let top_levels: BTreeSet<SymbolId> = fields.map(|field| field.symbol.path.top_level()).collect();
        let top_levels: Vec<&str> = top_levels.iter().map(SymbolId::as_str).collect();
        let seats = Seat::of_all(index.rows(Keys::InFiles(&top_levels))?);

        let mut pool = Self { candidates: Vec::new(), positions: BTreeMap::new() };
        for in_file in versions.chunk_by(|left, right| left.symbol.path == right.symbol.path) {
            let text = find(&sources, &in_file[0].symbol.path).map_or("", |source| &source.text);
            let lines: Vec<&str> = text.lines().collect();
            for version in in_file {
                pool.positions.insert(version.symbol.id.clone(), pool.candidates.len());
                let seat = seats.get(&version.symbol.id).cloned();
                pool.candidates.push(Some(Candidate::new(version.clone(), &lines, seat)));
            }
        }
        Ok(pool)
    }

    /// The positions of the unpaired candidates of a stage, grouped by `key`.
    fn groups<K: Hash + Eq>(&self, stage: Stage, key: impl Fn(&Candidate) -> Option<K>) -> FxHashMap<K, Vec<usize>> {
        let mut groups = FxHashMap::<K, Vec<usize>>::default();
        for (position, candidate) in self.candidates.iter().enumerate() {
            if let Some(candidate) = candidate
                && stage.includes(candidate)
                && let Some(key) = key(candidate)
            {
                groups.entry(key).or_default().push(position);
            }
        }
        groups
    }

    /// The unpaired candidates inside `outer`.
    fn members_of(&self, outer: &SymbolRow) -> Vec<Member> {
        let prefix = SymbolId::new(&outer.path, &format!("{}.", outer.qualified));
        let mut members = Vec::new();
        for (id, &position) in self.positions.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded)) {
            let Some(mut suffix) = id.strip_prefix(prefix.as_str()) else { break };
            let Some(candidate) = &self.candidates[position] else { continue };
            // A constructor that is named for its type is renamed along with it.
            if candidate.symbol().kind == Kind::Constructor {
                suffix = suffix.strip_prefix(&outer.name).unwrap_or(suffix);
            }
            members.push(Member { suffix: suffix.to_owned(), position });
        }
        members
    }

    fn into_unpaired(self) -> Vec<Version> {
        self.candidates.into_iter().flatten().map(|candidate| candidate.version).collect()
    }
}

/// Two candidates that may be paired. The fields are in the order that ranks them, and the least goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    similarity_in_thousandths: Reverse<u32>,
    has_another_owner: bool,
    has_another_file_name: bool,
    lines_apart: u32,
    old_position: usize,
    new_position: usize,
}

struct Pairing {
    removed: Pool,
    added: Pool,
    pairs: Vec<Pair>,
}

impl Pairing {
    /// A symbol that has the same key in a file that moved went along with that file, however many namesakes it has.
    fn pair_with_their_files(&mut self, new_paths: &FxHashMap<&FilePath, &FilePath>) {
        for old_position in 0..self.removed.candidates.len() {
            if let Some(old) = &self.removed.candidates[old_position]
                && let Some(new_path) = new_paths.get(&old.symbol().path)
                && let Some(&new_position) = self.added.positions.get(&SymbolId::new(new_path, old.symbol().id.key()))
            {
                self.join(old_position, new_position, kind_of_change);
            }
        }
    }

    /// An overload whose parameter types changed has another id, and nothing else new.
    fn pair_overloads(&mut self) {
        self.round(
            Stage::Everything,
            |candidate| Some((candidate.symbol().path.clone(), candidate.symbol().qualified.clone())),
            |old, new, _| old.family() == new.family(),
        );
    }

    /// Pairs symbols of the same name, wherever they are.
    fn pair_moved(&mut self, stage: Stage) {
        self.round(
            stage,
            |candidate| Some((candidate.family(), candidate.symbol().name.clone())),
            |old, new, similarity| {
                // Unrelated types often have a field of the same name and type.
                if old.seat.is_some() && old.owner() != new.owner() {
                    return false;
                }
                // They often have the same short method too, and two packages can each have a type of one name.
                let is_in_another_folder = paths::parent(&old.symbol().path) != paths::parent(&new.symbol().path);
                let is_in_another_type = old.owner() != new.owner() || old.version.api.address == Address::Folder;
                if !old.owner().is_empty() && is_in_another_folder && is_in_another_type && !old.is_distinctive() {
                    return false;
                }
                let is_no_accident = old.owner() == new.owner() || old.is_distinctive() || similarity == IDENTICAL;
                similarity >= MOVED_SIMILARITY && is_no_accident
            },
        );
    }

    /// Pairs symbols in the same file and owner, whatever their names.
    fn pair_renamed(&mut self, stage: Stage) {
        self.round(
            stage,
            |candidate| Some((candidate.family(), candidate.symbol().path.clone(), candidate.owner().to_owned())),
            |old, new, similarity| match (&old.seat, &new.seat) {
                // Many fields differ in nothing but their names, so one must have taken the other's place.
                (Some(old_seat), Some(new_seat)) => similarity >= RENAMED_SIMILARITY && old_seat.is_same(new_seat),
                _ => similarity == IDENTICAL || (similarity >= RENAMED_SIMILARITY && old.is_distinctive()),
            },
        );
    }

    /// Pairs distinctive symbols with equal hashes, whatever their names and places.
    fn pair_same_code(&mut self, stage: Stage) {
        self.round(
            stage,
            |candidate| {
                let hashes = &candidate.version.hashes;
                if candidate.is_distinctive() && candidate.seat.is_none() {
                    Some((candidate.family(), hashes.interface, hashes.whole_body()))
                } else {
                    None
                }
            },
            |_, _, similarity| similarity >= RENAMED_SIMILARITY,
        );
    }

    /// Pairs candidates of equal `key`, the most similar first, where `accepts` agrees. It is given the two
    /// candidates and their similarity.
    fn round<K: Hash + Eq>(
        &mut self,
        stage: Stage,
        key: impl Fn(&Candidate) -> Option<K>,
        accepts: impl Fn(&Candidate, &Candidate, f64) -> bool,
    ) {
        let added_groups = self.added.groups(stage, &key);
        let mut matches = Vec::new();
        for (group_key, old_positions) in self.removed.groups(stage, &key) {
            let Some(new_positions) = added_groups.get(&group_key) else { continue };
            if old_positions.len() * new_positions.len() > MAX_COMPARISONS {
                continue;
            }
            for old in old_positions {
                matches.extend(new_positions.iter().filter_map(|&new| self.compare(old, new, &accepts)));
            }
        }
        matches.sort_unstable();
        for found in matches {
            self.join(found.old_position, found.new_position, kind_of_change);
        }
    }

    fn compare(
        &self,
        old_position: usize,
        new_position: usize,
        accepts: impl Fn(&Candidate, &Candidate, f64) -> bool,
    ) -> Option<Match> {
        let old = self.removed.candidates[old_position].as_ref()?;
        let new = self.added.candidates[new_position].as_ref()?;
        let similarity = old.similarity(new);
        if !accepts(old, new, similarity) {
            return None;
        }
        Some(Match {
            similarity_in_thousandths: Reverse((similarity * 1000.0) as u32),
            has_another_owner: old.owner() != new.owner(),
            has_another_file_name: paths::file_name(&old.symbol().path) != paths::file_name(&new.symbol().path),
            lines_apart: old.symbol().start_line.abs_diff(new.symbol().start_line),
            old_position,
            new_position,
        })
    }

    /// Pairs two candidates and then their members, unless one of the two is in a pair already.
    fn join(&mut self, old_position: usize, new_position: usize, kind_of: fn(&SymbolRow, &SymbolRow) -> ChangeKind) {
        let old_slot = &mut self.removed.candidates[old_position];
        let new_slot = &mut self.added.candidates[new_position];
        if old_slot.is_none() || new_slot.is_none() {
            return;
        }
        let (Some(old), Some(new)) = (old_slot.take(), new_slot.take()) else { return };
        let old_members = self.removed.members_of(old.symbol());
        let new_members: FxHashMap<String, usize> =
            self.added.members_of(new.symbol()).into_iter().map(|member| (member.suffix, member.position)).collect();
        self.pairs.push(Pair { kind: kind_of(old.symbol(), new.symbol()), before: old.version, after: new.version });

        // What is inside a symbol goes along with it, which is no move of its own.
        for member in old_members {
            if let Some(&counterpart) = new_members.get(&member.suffix) {
                self.join(member.position, counterpart, |_, _| ChangeKind::Modified);
            }
        }
    }
}

fn kind_of_change(old: &SymbolRow, new: &SymbolRow) -> ChangeKind {
    if old.name != new.name {
        ChangeKind::Renamed
    } else if old.path != new.path || old.qualified != new.qualified {
        ChangeKind::Moved
    } else {
        ChangeKind::Modified
    }
}
