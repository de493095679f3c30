//! Anchors. An anchor records what a symbol was like when a memory was written. That is enough to tell that the symbol
//! has changed, and to find it again under another name or in another file.
//!
//! Invariant: no link is better than a wrong one. A lost symbol is followed only to a single best match, which must be
//! more like it than any of its neighbours was.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::semantics::extract::lexemes;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardHashRow, NameRow, SymbolRow};

/// Each hex digit of a sketch is four bits of one MinHash of the symbol's pairs of tokens.
const SKETCH_DIGITS: u32 = 32;
const LEAST_LIKENESS: u32 = SKETCH_DIGITS / 2;
/// If a symbol has more namesakes than this, or more copies, none of those in other files is a candidate.
const MAX_ELSEWHERE: usize = 50;

/// A symbol's hashes in the table `card_hashes`. Formatting does not change them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CodeHashes {
    interface: u32,
    body: u32,
}

impl CodeHashes {
    fn of(row: &CardHashRow) -> Self {
        Self { interface: row.interface, body: row.whole_body() }
    }
}

#[derive(Clone, Copy)]
pub struct Anchor {
    kind: Kind,
    pub hashes: CodeHashes,
    /// The hash of the symbol's lines without its name. Unlike `hashes`, it is the same in every version of sdl.
    text_hash: u32,
    sketch: u128,
    /// The likeness of the symbol's nearest neighbour. Whatever is no more alike than that may be that neighbour.
    rival_likeness: u32,
}

impl Anchor {
    /// Reads what `Display` writes.
    pub fn parse(written: &str) -> Option<Self> {
        let parts: Vec<&str> = written.split(' ').collect();
        let [kind, interface, body, text_hash, sketch, rival_likeness] = parts[..] else { return None };
        let hex = |digits| u32::from_str_radix(digits, 16).ok();
        Some(Self {
            kind: kind.parse().ok()?,
            hashes: CodeHashes { interface: hex(interface)?, body: hex(body)? },
            text_hash: hex(text_hash)?,
            sketch: u128::from_str_radix(sketch, 16).ok()?,
            rival_likeness: rival_likeness.parse().ok()?,
        })
    }

    pub fn is_same_code(&self, other: &Self) -> bool {
        self.hashes == other.hashes || self.text_hash == other.text_hash
    }

    /// The number of digits in which the sketches agree. A function, a variable and a type are never alike.
    fn likeness(&self, other: &Self) -> u32 {
        // A field often looks like a variable of the same file, but never is what became of one.
        if self.kind.is_field_or_variant() != other.kind.is_field_or_variant() {
            return 0;
        }
        if self.kind.is_callable() != other.kind.is_callable() || self.kind.is_variable() != other.kind.is_variable() {
            return 0;
        }
        let differences = self.sketch ^ other.sketch;
        (0..SKETCH_DIGITS).filter(|digit| (differences >> (4 * digit)) & 0xF == 0).count() as u32
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, hashes: CodeHashes { interface, body }, text_hash, sketch, rival_likeness } = self;
        write!(f, "{kind} {interface:08x} {body:08x} {text_hash:08x} {sketch:032x} {rival_likeness}")
    }
}

/// Gives the text of an indexed file, by its path.
pub type ReadText<'a> = &'a dyn Fn(&str) -> Result<String>;

/// A symbol of the index, and what it is like now.
pub struct Described {
    pub symbol: SymbolRow,
    pub anchor: Anchor,
}

/// Makes anchors for the symbols of an index, and follows earlier anchors to them.
pub struct Surveyor<'a> {
    index: &'a Index,
    read_text: ReadText<'a>,
    lines_by_path: RefCell<FxHashMap<String, Rc<Vec<String>>>>,
    /// The symbols that have each of the hashes that [`Self::find_copies`] was given.
    copies: FxHashMap<CodeHashes, Vec<SymbolId>>,
}

impl<'a> Surveyor<'a> {
    pub fn new(index: &'a Index, read_text: ReadText<'a>) -> Self {
        Self { index, read_text, lines_by_path: RefCell::default(), copies: FxHashMap::default() }
    }

    /// Must precede [`Self::with_rival`] and [`Self::follow`]. It reads a whole table, so call it once, with the hashes
    /// of all the anchors that those will be given.
    pub fn find_copies(&mut self, wanted: &FxHashSet<CodeHashes>) -> Result<()> {
        if wanted.is_empty() {
            return Ok(());
        }
        let keep_wanted = |mut rows: Vec<CardHashRow>| {
            rows.retain(|row| wanted.contains(&CodeHashes::of(row)));
            rows
        };
        for row in self.index.map_shards(Keys::All, keep_wanted)?.into_iter().flatten() {
            self.copies.entry(CodeHashes::of(&row)).or_default().push(row.id);
        }
        Ok(())
    }

    /// The symbol's anchor, as yet without a rival.
    pub fn describe(&self, symbol: &SymbolRow) -> Result<Anchor> {
        let hash_rows = self.index.rows::<CardHashRow>(Keys::AnyOf(&[symbol.id.as_str()]))?;
        self.anchor_of(symbol, &hash_rows)
    }

    /// Completes the anchor of the symbol `id` with the likeness of its nearest neighbour.
    pub fn with_rival(&self, id: &SymbolId, anchor: Anchor) -> Result<Anchor> {
        let mut rival_likeness = 0;
        for candidate in self.candidates(id, &anchor)? {
            if candidate.symbol.id != *id {
                rival_likeness = rival_likeness.max(anchor.likeness(&candidate.anchor));
            }
        }
        Ok(Anchor { rival_likeness, ..anchor })
    }

    /// Finds what became of the symbol `id`, which the index no longer has.
    pub fn follow(&self, id: &SymbolId, anchor: &Anchor) -> Result<Option<Described>> {
        let least_likeness = LEAST_LIKENESS.max(anchor.rival_likeness.saturating_add(1));
        let mut candidates = self.candidates(id, anchor)?;
        candidates.retain(|candidate| anchor.likeness(&candidate.anchor) >= least_likeness);

        // Among candidates that are equally alike, one that still has the key is better.
        let rank = |candidate: &Described| (anchor.likeness(&candidate.anchor), candidate.symbol.id.key() == id.key());
        candidates.sort_by_cached_key(rank);
        let Some(best) = candidates.pop() else { return Ok(None) };
        if candidates.last().is_some_and(|second| rank(second) == rank(&best)) {
            return Ok(None);
        }
        Ok(Some(best))
    }

    /// The symbols that `id` could be taken for: those of its file, its namesakes, and its copies.
    fn candidates(&self, id: &SymbolId, anchor: &Anchor) -> Result<Vec<Described>> {
        let mut symbols = self.namesakes_and_copies(id, anchor)?;
        symbols.extend(self.index.rows::<SymbolRow>(Keys::Prefix(&id.top_level()))?);
        symbols.retain(|symbol| !symbol.name.is_empty());
        symbols.sort_by(|a, b| a.id.cmp(&b.id));
        symbols.dedup_by(|a, b| a.id == b.id);

        let ids: Vec<&str> = symbols.iter().map(|symbol| symbol.id.as_str()).collect();
        let hash_rows = self.index.rows::<CardHashRow>(Keys::AnyOf(&ids))?;
        let mut candidates = Vec::with_capacity(symbols.len());
        for symbol in symbols {
            let anchor = self.anchor_of(&symbol, &hash_rows)?;
            candidates.push(Described { symbol, anchor });
        }
        Ok(candidates)
    }

    fn namesakes_and_copies(&self, id: &SymbolId, anchor: &Anchor) -> Result<Vec<SymbolRow>> {
        let mut ids: Vec<&str> = Vec::new();
        let namesakes = self.index.rows::<NameRow>(Keys::Exact(&id.name().to_lowercase()))?;
        if namesakes.len() <= MAX_ELSEWHERE {
            ids.extend(namesakes.iter().map(|row| row.id.as_str()));
        }
        if let Some(copies) = self.copies.get(&anchor.hashes)
            && copies.len() <= MAX_ELSEWHERE
        {
            ids.extend(copies.iter().map(SymbolId::as_str));
        }
        ids.sort_unstable();
        self.index.rows(Keys::AnyOf(&ids))
    }

    fn anchor_of(&self, symbol: &SymbolRow, hash_rows: &[CardHashRow]) -> Result<Anchor> {
        let file_lines = self.lines_of(&symbol.path)?;
        let through_end = &file_lines[..file_lines.len().min(symbol.end_line as usize)];
        let lines = through_end.get(symbol.start_line.saturating_sub(1) as usize..).unwrap_or_default();
        Ok(Anchor {
            kind: symbol.kind,
            hashes: find(hash_rows, &symbol.id).map(CodeHashes::of).unwrap_or_default(),
            text_hash: text_hash(lines, &symbol.name),
            sketch: sketch(lines, &symbol.name),
            rival_likeness: 0,
        })
    }

    fn lines_of(&self, path: &str) -> Result<Rc<Vec<String>>> {
        let mut lines_by_path = self.lines_by_path.borrow_mut();
        if !lines_by_path.contains_key(path) {
            let text = (self.read_text)(path)?;
            lines_by_path.insert(path.into(), Rc::new(text.lines().map(str::to_owned).collect()));
        }
        Ok(lines_by_path[path].clone())
    }
}

/// The symbol's own name is left out, so that a rename does not change the hash.
fn text_hash(lines: &[String], name: &str) -> u32 {
    let nameless: Vec<String> = lines.iter().map(|line| line.trim_end().replace(name, "")).collect();
    xxh3_64(nameless.join("\n").as_bytes()) as u32
}

/// The more pairs of neighbouring tokens two symbols share, the more digits of their sketches agree.
fn sketch(lines: &[String], name: &str) -> u128 {
    let tokens: Vec<&str> = lines.iter().flat_map(|line| lexemes::split(line)).filter(|token| *token != name).collect();
    let pair_hashes: Vec<[u8; 8]> =
        tokens.windows(2).map(|pair| xxh3_64(pair.join(" ").as_bytes()).to_le_bytes()).collect();
    let mut sketch = 0;
    for seed in 0..SKETCH_DIGITS {
        let min_hash = pair_hashes.iter().map(|pair| xxh3_64_with_seed(pair, seed.into())).min().unwrap_or(0);
        sketch = (sketch << 4) | u128::from(min_hash & 0xF);
    }
    sketch
}
