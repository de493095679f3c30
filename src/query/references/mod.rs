//! Lists every use of a symbol: first those that are known to mean it, and then the candidates.
//!
//! Invariant: the list is called complete only if there is no candidate, and no file that could hold a use went unread.

mod by_name;
mod in_text;
mod labels;
mod tally;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::lookup::innermost_at;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Doubt, EdgeKind, FileStatus, Kind, Reason};
use crate::base::paths;
use crate::base::text::count;
use crate::semantics::lang;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, FileRow, ReverseEdgeRow, Row, SymbolRow, UnresolvedUseRow};
pub use by_name::ByName;
use in_text::{InText, Listed, Target};
pub use labels::{UseKind, Why};
pub use tally::Tally;

/// A search along overrides ends once it has met this many symbols.
const MAX_RELATIVES: usize = 256;
/// A file that is skipped for one of these reasons may well be code that someone edits.
const UNREAD_REASONS: [Reason; 3] = [Reason::Oversized, Reason::TooDeep, Reason::TooComplex];

/// A file and a line of it.
type Place = (FilePath, u32);

/// A use that is known to mean the symbol.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub file: FilePath,
    pub line: u32,
    /// The symbol whose code holds the use.
    pub symbol: SymbolId,
    pub kind: UseKind,
}

/// A use that may mean the symbol.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    pub file: FilePath,
    pub line: u32,
    /// The symbol whose code holds the use, or the top level of a file that has no symbols.
    pub symbol: SymbolId,
    pub why: Why,
}

/// A line that speaks of the symbol without using it.
#[derive(Serialize)]
pub struct Mention {
    pub file: FilePath,
    pub line: u32,
}

/// The lists are in the order of files and lines, with tests last.
pub struct Uses {
    /// The line on which the symbol itself is named.
    pub line: u32,
    pub references: Vec<Reference>,
    pub candidates: Vec<Candidate>,
    pub mentions: Vec<Mention>,
    /// Why there may be uses that neither list has.
    pub caveats: Vec<String>,
}

impl Uses {
    pub fn of(index: &Index, symbol: &SymbolRow) -> Result<Self> {
        let _phase = tracing::info_span!("references").entered();
        let references = references_to(index, &same_symbols(index, symbol)?, |_| true)?;
        let mut candidates = candidates_by_name(index, symbol)?;
        candidates.extend(candidates_through_bases(index, symbol)?);
        let caveats = caveats(index, symbol)?;
        let mut uses = Self { line: symbol.start_line, references, candidates, mentions: Vec::new(), caveats };
        if !symbol.name.is_empty() && symbol.kind != Kind::Test {
            uses.add_from_text(index, symbol)?;
        }

        uses.references.sort();
        uses.references.dedup();
        uses.references.sort_by_cached_key(|reference| paths::is_test(&reference.file));
        uses.candidates.sort();
        // A line is listed once, and as a reference if it is both.
        let mut listed: FxHashSet<Place> = uses.references.iter().map(|it| (it.file.clone(), it.line)).collect();
        uses.candidates.retain(|candidate| listed.insert((candidate.file.clone(), candidate.line)));
        uses.candidates.sort_by_cached_key(|candidate| paths::is_test(&candidate.file));
        Ok(uses)
    }

    /// Adds what only the text of the files shows.
    fn add_from_text(&mut self, index: &Index, symbol: &SymbolRow) -> Result<()> {
        let Some(target) = Target::of(index, symbol)? else {
            self.caveats.push("the index has no source text in which to look for strings and prototypes".to_owned());
            return Ok(());
        };
        for reference in &mut self.references {
            // The edge is a `reference`, so that cards and slices follow it as they do one to any method.
            if target.is_property && reference.kind == UseKind::Edge(EdgeKind::Reference) {
                reference.kind = UseKind::Edge(EdgeKind::Read);
            }
        }
        let mut listed: Listed = self.candidates.iter().map(|it| ((it.file.clone(), it.line), false)).collect();
        listed.extend(self.references.iter().map(|it| ((it.file.clone(), it.line), true)));
        let InText { sightings, mentions, caveats } = InText::of(index, &target, &listed)?;
        self.caveats.extend(caveats);
        self.line = target.line;
        self.mentions = mentions.into_iter().map(|(file, line)| Mention { file, line }).collect();
        self.mentions.sort_by_cached_key(|mention| paths::is_test(&mention.file));

        for in_file in sightings.chunk_by(|left, right| left.place.0 == right.place.0) {
            let holders = Holders::of(index, &in_file[0].place.0)?;
            for sighting in in_file {
                let (file, line) = sighting.place.clone();
                let symbol = holders.at(line);
                if sighting.is_sure {
                    self.references.push(Reference { file, line, symbol, kind: UseKind::InText(sighting.sign) });
                } else {
                    self.candidates.push(Candidate { file, line, symbol, why: Why::InText(sighting.sign) });
                }
            }
        }
        Ok(())
    }

    pub fn is_complete(&self) -> bool {
        self.candidates.is_empty() && self.caveats.is_empty()
    }
}

/// The symbols whose uses are those of `symbol`. A subclass that declares or assigns a field again still has the same
/// field.
fn same_symbols(index: &Index, symbol: &SymbolRow) -> Result<BTreeSet<SymbolId>> {
    let mut symbols = BTreeSet::from([symbol.id.clone()]);
    if symbol.kind == Kind::Field {
        symbols.extend(relatives(&symbol.id, |id| overriding(index, id))?);
    }
    Ok(symbols)
}

/// The wanted edges into any of `targets`, with one entry for each of their lines, in order.
fn references_to(
    index: &Index,
    targets: &BTreeSet<SymbolId>,
    is_wanted: impl Fn(&ReverseEdgeRow) -> bool,
) -> Result<Vec<Reference>> {
    let target_keys: Vec<&str> = targets.iter().map(SymbolId::as_str).collect();
    let incoming = index.rows::<ReverseEdgeRow>(Keys::AnyOf(&target_keys))?;
    let sure = incoming.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE && is_wanted(edge));
    let mut users: Vec<&str> = sure.map(|edge| edge.src.as_str()).collect();
    users.sort_unstable();

    let mut references = Vec::new();
    for mut edge in index.rows::<EdgeRow>(Keys::AnyOf(&users))? {
        // Where a callback is named, another edge has that line too.
        if !targets.contains(&edge.dst) || edge.confidence < DEFAULT_MIN_CONFIDENCE || edge.kind == EdgeKind::Callback {
            continue;
        }
        // An override has no line of its own, and is to be found where the overriding symbol starts.
        if edge.lines.is_empty()
            && let Some(user) = index.row::<SymbolRow>(&edge.src)?
        {
            edge.lines.push(user.start_line);
        }
        for &line in &edge.lines {
            references.push(Reference {
                file: edge.src.path().into(),
                line,
                symbol: edge.src.clone(),
                kind: UseKind::Edge(edge.kind),
            });
        }
    }
    references.sort();
    references.dedup();
    Ok(references)
}

/// The symbols of one file whose code can hold a use.
struct Holders {
    top_level: SymbolId,
    symbols: Vec<SymbolRow>,
}

impl Holders {
    fn of(index: &Index, file: &FilePath) -> Result<Self> {
        let top_level = file.top_level();
        let mut symbols = index.rows::<SymbolRow>(Keys::Prefix(&top_level))?;
        // The line `self.total = cart.total()` is its method's code, though it also declares a field.
        symbols.retain(|symbol| symbol.path == *file && !symbol.kind.is_field_or_variant());
        Ok(Self { top_level, symbols })
    }

    fn at(&self, line: u32) -> SymbolId {
        innermost_at(&self.symbols, line).map_or(&self.top_level, |holder| &holder.id).clone()
    }
}

fn candidates_by_name(index: &Index, symbol: &SymbolRow) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    for doubted in ByName::of(index, symbol)?.lines(index)? {
        let holders = Holders::of(index, &doubted.file)?;
        for line in doubted.lines {
            let why = Why::Stored(doubted.why);
            candidates.push(Candidate { file: doubted.file.clone(), line, symbol: holders.at(line), why });
        }
    }
    Ok(candidates)
}

/// The uses of what `symbol` overrides, which reach it whenever their value is of its type.
fn candidates_through_bases(index: &Index, symbol: &SymbolRow) -> Result<Vec<Candidate>> {
    let bases = relatives(&symbol.id, |id| overridden(index, id))?;
    let mut candidates = Vec::new();
    // A base such as `__str__` has hundreds of overrides, whose own edges need not be read.
    let is_use = |edge: &ReverseEdgeRow| edge.kind != EdgeKind::Overrides;
    for Reference { file, line, symbol, kind } in references_to(index, &bases, is_use)? {
        if kind != UseKind::Edge(EdgeKind::Overrides) {
            candidates.push(Candidate { file, line, symbol, why: Why::Stored(Doubt::Overridden) });
        }
    }
    Ok(candidates)
}

/// Everything that repeated steps lead to from `start`.
fn relatives(start: &SymbolId, step: impl Fn(&SymbolId) -> Result<Vec<SymbolId>>) -> Result<BTreeSet<SymbolId>> {
    let mut found = BTreeSet::new();
    let mut pending = vec![start.clone()];
    while found.len() < MAX_RELATIVES
        && let Some(id) = pending.pop()
    {
        for next in step(&id)? {
            if next != *start && found.insert(next.clone()) {
                pending.push(next);
            }
        }
    }
    Ok(found)
}

fn overridden(index: &Index, id: &SymbolId) -> Result<Vec<SymbolId>> {
    let edges = index.rows::<EdgeRow>(Keys::Exact(id))?;
    Ok(edges.into_iter().filter(|edge| edge.kind == EdgeKind::Overrides).map(|edge| edge.dst).collect())
}

fn overriding(index: &Index, id: &SymbolId) -> Result<Vec<SymbolId>> {
    let edges = index.rows::<ReverseEdgeRow>(Keys::Exact(id))?;
    Ok(edges.into_iter().filter(|edge| edge.kind == EdgeKind::Overrides).map(|edge| edge.src).collect())
}

fn caveats(index: &Index, symbol: &SymbolRow) -> Result<Vec<String>> {
    let mut caveats = Vec::new();
    if index.manifest.shards(UnresolvedUseRow::TABLE).is_empty() {
        caveats.push("an earlier sdl made this index, without candidates or repeated uses; run `sdl build`".to_owned());
    }
    let skipped = &index.manifest.totals.skipped;
    if !UNREAD_REASONS.iter().any(|reason| skipped.contains_key(<&str>::from(reason))) {
        return Ok(caveats);
    }
    let mut unread = index.rows::<FileRow>(Keys::All)?;
    unread.retain(|file| {
        let is_unread =
            file.status == FileStatus::Skipped && file.reason.is_some_and(|why| UNREAD_REASONS.contains(&why));
        is_unread && file.language.is_some() && lang::may_use(&file.path, &symbol.path)
    });
    if let Some(first) = unread.first() {
        caveats.push(format!("{} too large or complex to read, such as {}", count(unread.len(), "file"), first.path));
    }
    Ok(caveats)
}
