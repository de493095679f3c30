//! What a symbol was like when a memory was written: enough to tell that it changed, and to find it under another name.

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

/// Each is four bits of a MinHash of the symbol's pairs of tokens.
const SKETCH_DIGITS: u32 = 32;
const LEAST_LIKENESS: u32 = SKETCH_DIGITS / 2;
/// With more namesakes or copies in other files than this, none is a candidate.
const MAX_ELSEWHERE: usize = 50;

#[derive(Clone, Copy)]
pub struct Anchor {
    kind: Kind,
    /// The interface and body of `card_hashes`, which formatting leaves alone.
    pub hashes: (u32, u32),
    /// Of its lines. Unlike `hashes`, it is the same in every version of sdl.
    text: u32,
    sketch: u128,
    /// The likeness of its nearest neighbour. Whatever is no more alike than that may be that neighbour.
    rival: u32,
}

impl Anchor {
    pub fn parse(written: &str) -> Option<Self> {
        let [kind, interface, body, text, sketch, rival] = written.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let hex = |digits| u32::from_str_radix(digits, 16).ok();
        Some(Self {
            kind: kind.parse().ok()?,
            hashes: (hex(interface)?, hex(body)?),
            text: hex(text)?,
            sketch: u128::from_str_radix(sketch, 16).ok()?,
            rival: rival.parse().ok()?,
        })
    }

    pub fn is_same_code(&self, other: &Self) -> bool {
        self.hashes == other.hashes || self.text == other.text
    }

    fn likeness(&self, other: &Self) -> u32 {
        let family = |kind: Kind| (kind.is_callable(), kind.is_variable());
        let agrees = |digit: &u32| (self.sketch ^ other.sketch) >> (4 * digit) & 0xF == 0;
        if family(self.kind) == family(other.kind) { (0..SKETCH_DIGITS).filter(agrees).count() as u32 } else { 0 }
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, hashes: (interface, body), text, sketch, rival } = self;
        write!(f, "{kind} {interface:08x} {body:08x} {text:08x} {sketch:032x} {rival}")
    }
}

/// Gives the text of an indexed file.
pub type Texts<'a> = &'a dyn Fn(&str) -> Result<String>;

pub struct Surveyor<'a> {
    index: &'a Index,
    texts: Texts<'a>,
    lines: RefCell<FxHashMap<String, Rc<Vec<String>>>>,
    /// The ids of the symbols with some hashes.
    copies: FxHashMap<(u32, u32), Vec<SymbolId>>,
}

impl<'a> Surveyor<'a> {
    pub fn new(index: &'a Index, texts: Texts<'a>) -> Self {
        Self { index, texts, lines: RefCell::default(), copies: FxHashMap::default() }
    }

    /// Call it first for the hashes of all that will be anchored or followed: it reads a whole table.
    pub fn look_for(&mut self, hashes: FxHashSet<(u32, u32)>) -> Result<()> {
        if hashes.is_empty() {
            return Ok(());
        }
        let wanted = |mut rows: Vec<CardHashRow>| {
            rows.retain(|row| hashes.contains(&(row.interface, row.body)));
            rows
        };
        for row in self.index.map_shards(Keys::All, wanted)?.into_iter().flatten() {
            self.copies.entry((row.interface, row.body)).or_default().push(row.id);
        }
        Ok(())
    }

    /// Without its rival.
    pub fn describe(&self, symbol: &SymbolRow) -> Result<Anchor> {
        Ok(self.describe_all(std::slice::from_ref(symbol))?.remove(0))
    }

    /// `symbols` are sorted.
    fn describe_all(&self, symbols: &[SymbolRow]) -> Result<Vec<Anchor>> {
        let ids: Vec<&str> = symbols.iter().map(|symbol| symbol.id.as_str()).collect();
        let hashes = self.index.rows::<CardHashRow>(Keys::AnyOf(&ids))?;
        let describe = |symbol: &SymbolRow| {
            let lines = self.lines_of(&symbol.path)?;
            let own = lines.iter().take(symbol.end_line as usize).skip(symbol.start_line.saturating_sub(1) as usize);
            let nameless: Vec<String> = own.clone().map(|line| line.trim_end().replace(&symbol.name, "")).collect();
            let tokens: Vec<&str> = own.flat_map(|line| lexemes::split(line)).filter(|t| *t != symbol.name).collect();
            let pairs: Vec<[u8; 8]> =
                tokens.windows(2).map(|pair| xxh3_64(pair.join(" ").as_bytes()).to_le_bytes()).collect();
            let least = |seed: u32| pairs.iter().map(|pair| xxh3_64_with_seed(pair, seed.into())).min().unwrap_or(0);
            Ok(Anchor {
                kind: symbol.kind,
                hashes: find(&hashes, &symbol.id).map_or((0, 0), |row| (row.interface, row.body)),
                text: xxh3_64(nameless.join("\n").as_bytes()) as u32,
                sketch: (0..SKETCH_DIGITS).fold(0, |sketch, seed| sketch << 4 | u128::from(least(seed) & 0xF)),
                rival: 0,
            })
        };
        symbols.iter().map(describe).collect()
    }

    fn lines_of(&self, path: &str) -> Result<Rc<Vec<String>>> {
        let mut known = self.lines.borrow_mut();
        if !known.contains_key(path) {
            known.insert(path.into(), Rc::new((self.texts)(path)?.lines().map(str::to_owned).collect()));
        }
        Ok(known[path].clone())
    }

    pub fn with_rival(&self, id: &SymbolId, anchor: Anchor) -> Result<Anchor> {
        let others = self.candidates(id, &anchor)?.into_iter().filter(|(other, _)| other.id != *id);
        Ok(Anchor { rival: others.map(|(_, other)| anchor.likeness(&other)).max().unwrap_or(0), ..anchor })
    }

    /// What became of the symbol `id`, which the index lacks. No link is better than a wrong one.
    pub fn follow(&self, id: &SymbolId, anchor: &Anchor) -> Result<Option<(SymbolRow, Anchor)>> {
        let rank = |(symbol, now): &(SymbolRow, Anchor)| (anchor.likeness(now), symbol.id.key() == id.key());
        let mut found = self.candidates(id, anchor)?;
        found.retain(|(_, now)| anchor.likeness(now) >= LEAST_LIKENESS.max(anchor.rival + 1));
        found.sort_by_cached_key(rank);
        Ok(found.pop().filter(|best| found.last().is_none_or(|second| rank(second) < rank(best))))
    }

    /// The symbols of its file, its namesakes, and its copies.
    fn candidates(&self, id: &SymbolId, anchor: &Anchor) -> Result<Vec<(SymbolRow, Anchor)>> {
        let path = id.path();

        let name = id.name();
        let namesakes: Vec<SymbolId> =
            self.index.rows::<NameRow>(Keys::Exact(&name.to_lowercase()))?.into_iter().map(|row| row.id).collect();
        let groups = [Some(&namesakes), self.copies.get(&anchor.hashes)].into_iter().flatten();
        let mut ids: Vec<&str> =
            groups.filter(|ids| ids.len() <= MAX_ELSEWHERE).flatten().map(SymbolId::as_str).collect();
        ids.sort_unstable();
        let mut symbols = self.index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
        symbols.extend(self.index.rows::<SymbolRow>(Keys::Prefix(&format!("{path}:")))?);
        symbols.retain(|symbol| !symbol.name.is_empty());
        symbols.sort_by(|a, b| a.id.cmp(&b.id));
        symbols.dedup_by(|a, b| a.id == b.id);
        let anchors = self.describe_all(&symbols)?;
        Ok(symbols.into_iter().zip(anchors).collect())
    }
}
