//! The symbols that differ. Shards that both sides share are never opened.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::files::{self, FileChange};
use super::{breaking, pairing};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{FileStatus, Kind};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardHashRow, CardRow, FileRow, Row, SymbolRow};

#[derive(Clone, Copy, PartialEq, Display, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Modified,
    /// It has another name, and may have moved as well.
    Renamed,
    /// It has its name still, in another file or type.
    Moved,
}

#[derive(Clone, Copy, PartialEq, Display, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Aspect {
    Signature,
    Body,
    Doc,
    Visibility,
}

/// A symbol on one side.
#[derive(Clone)]
pub struct Version {
    pub symbol: SymbolRow,
    pub card: CardRow,
    pub hashes: CardHashRow,
    pub language: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// The id at head; for a removed symbol, at base.
    pub symbol: SymbolId,
    pub change: ChangeKind,
    /// The id at base, where that is another.
    pub from: Option<SymbolId>,
    /// What differs between the two sides, apart from the name and place.
    pub aspects: Vec<Aspect>,
    /// Whether code outside the repository that uses it can stop working.
    pub breaking: bool,
    pub breaking_reasons: Vec<String>,
    pub kind: Kind,
    pub file: FilePath,
    /// Where it starts at head; for a removed symbol, at base.
    pub line: u32,
    /// Null for an added symbol.
    pub signature_before: Option<String>,
    /// Null for a removed symbol.
    pub signature_after: Option<String>,
    pub invariants: ListChange,
    pub side_effects: ListChange,
    #[serde(skip)]
    pub before: Option<Version>,
    #[serde(skip)]
    pub after: Option<Version>,
}

#[derive(Serialize, JsonSchema)]
pub struct ListChange {
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

pub struct Diff {
    pub changes: Vec<Change>,
    /// By id at base, the id at head where it is another. It includes members that only went along with their type.
    pub new_ids: FxHashMap<SymbolId, SymbolId>,
}

impl ChangeKind {
    pub fn between(at_base: bool, at_head: bool) -> Self {
        match (at_base, at_head) {
            (false, _) => Self::Added,
            (_, false) => Self::Removed,
            _ => Self::Modified,
        }
    }
}

impl Change {
    fn new(change: ChangeKind, before: Option<Version>, after: Option<Version>) -> Option<Self> {
        let shown = after.as_ref().or(before.as_ref())?.symbol.clone();
        let (old, new) = (before.as_ref(), after.as_ref());
        let aspects = old.zip(new).map_or(Vec::new(), |(old, new)| aspects(old, new));
        // Quotes and spacing show in these lists, so they are compared only if the code differs.
        let list = |of: fn(&CardRow) -> &Vec<String>| {
            let only_in = |side: Option<&Version>, other: Option<&Version>| {
                let others: Vec<String> =
                    other.into_iter().flat_map(|v| of(&v.card)).map(|entry| breaking::plain(entry)).collect();
                let is_news = |entry: &&String| {
                    (aspects.contains(&Aspect::Body) || old.is_none()) && !others.contains(&breaking::plain(entry))
                };
                side.into_iter().flat_map(|v| of(&v.card)).filter(is_news).cloned().collect()
            };
            ListChange { added: only_in(new, old), removed: only_in(old, new) }
        };
        Some(Self {
            from: old.map(|old| old.symbol.id.clone()).filter(|id| *id != shown.id),
            invariants: list(|card| &card.invariants),
            side_effects: list(|card| &card.side_effects),
            signature_before: old.map(|old| old.card.signature.clone()),
            signature_after: new.map(|new| new.card.signature.clone()),
            symbol: shown.id,
            change,
            aspects,
            breaking: false,
            breaking_reasons: Vec::new(),
            kind: shown.kind,
            file: shown.path,
            line: shown.start_line,
            before,
            after,
        })
    }

    pub fn has(&self, aspect: Aspect) -> bool {
        self.aspects.contains(&aspect)
    }

    /// Whether more than its documentation changed.
    pub fn affects_users(&self) -> bool {
        self.change != ChangeKind::Modified || self.aspects != [Aspect::Doc]
    }

    pub fn old_name(&self) -> &str {
        self.before.as_ref().map_or("", |before| &before.symbol.name)
    }
}

fn aspects(old: &Version, new: &Version) -> Vec<Aspect> {
    let (was, is) = (&old.hashes, &new.hashes);
    // A method's interface hash covers the header of its `impl` block, which a renamed type changes.
    let is_same_text = old.symbol.id != new.symbol.id
        && old.card.signature == new.card.signature
        && old.card.decorators == new.card.decorators;
    let differences = [
        // A module's interface hash covers its imports.
        (Aspect::Signature, was.interface != is.interface && new.symbol.kind != Kind::Module && !is_same_text),
        (Aspect::Body, was.body != is.body),
        (Aspect::Doc, was.doc != is.doc),
        (Aspect::Visibility, was.visibility != is.visibility),
    ];
    differences.into_iter().filter(|(_, differs)| *differs).map(|(aspect, _)| aspect).collect()
}

/// Each row that differs, as it is at base and at head, sorted by key.
pub fn differing<R: Row + Clone + PartialEq>(base: &Index, head: &Index) -> Result<Vec<(Option<R>, Option<R>)>> {
    let (old, new) = rayon::join(|| base.rows_not_shared::<R>(head), || head.rows_not_shared::<R>(base));
    let (old, new) = (old?, new?);
    let (mut old, mut new, mut pairs) = (old.into_iter().peekable(), new.into_iter().peekable(), Vec::new());
    while let Some(key) = old.peek().into_iter().chain(new.peek()).map(|row| row.key().to_owned()).min() {
        let pair = (old.next_if(|row| row.key() == key), new.next_if(|row| row.key() == key));
        pairs.extend((pair.0 != pair.1).then_some(pair));
    }
    Ok(pairs)
}

fn versions(index: &Index, hashes: Vec<CardHashRow>, files: &[FileChange]) -> Result<FxHashMap<SymbolId, Version>> {
    let ids: Vec<&str> = hashes.iter().map(Row::key).collect();
    let (symbols, cards) = (index.rows::<SymbolRow>(Keys::AnyOf(&ids))?, index.rows::<CardRow>(Keys::AnyOf(&ids))?);
    let mut paths: Vec<&str> = symbols.iter().map(|symbol| symbol.path.as_str()).collect();
    paths.sort_unstable();
    let file_rows = index.rows::<FileRow>(Keys::AnyOf(&paths))?;
    let version = |hashes: CardHashRow| {
        let (symbol, card) = (find(&symbols, &hashes.id)?.clone(), find(&cards, &hashes.id)?.clone());
        let is_compared = files::find(files, &symbol.path).is_none_or(|file| file.status != FileStatus::Skipped);
        let language = find(&file_rows, &symbol.path)?.language.clone()?;
        is_compared.then(|| (hashes.id.clone(), Version { symbol, card, hashes, language }))
    };
    Ok(hashes.into_iter().filter_map(version).collect())
}

pub fn diff(base: &Index, head: &Index, files: &[FileChange]) -> Result<Diff> {
    let (old, new): (Vec<_>, Vec<_>) = differing::<CardHashRow>(base, head)?.into_iter().unzip();
    let side = |index, rows: Vec<Option<CardHashRow>>| versions(index, rows.into_iter().flatten().collect(), files);
    let (old, new) = rayon::join(|| side(base, old), || side(head, new));
    let (old, mut new) = (old?, new?);
    let (mut changes, mut removed) = (Vec::new(), Vec::new());
    // When a twin comes or goes, the others are numbered anew, so they are paired by their likeness.
    let unnumbered = SymbolId::first_twin;
    let one_sided = old.keys().chain(new.keys()).filter(|id| old.contains_key(*id) != new.contains_key(*id));
    let renumbered: FxHashSet<SymbolId> = one_sided.map(|id| unnumbered(id)).collect();
    for (id, before) in old {
        match (!renumbered.contains(&unnumbered(&id))).then(|| new.remove(&id)).flatten() {
            Some(after) => changes.extend(Change::new(ChangeKind::Modified, Some(before), Some(after))),
            None => removed.push(before),
        }
    }
    // That a file came or went is in the list of files.
    let unpaired =
        |versions: Vec<Version>| versions.into_iter().filter(|version| !version.symbol.qualified.is_empty()).collect();
    let mut new_ids = FxHashMap::default();
    for (kind, before, after) in pairing::pair(base, head, unpaired(removed), unpaired(new.into_values().collect()))? {
        new_ids.extend(
            before.as_ref().zip(after.as_ref()).map(|(old, new)| (old.symbol.id.clone(), new.symbol.id.clone())),
        );
        changes.extend(
            Change::new(kind, before, after)
                .filter(|change| kind != ChangeKind::Modified || !change.aspects.is_empty()),
        );
    }

    // Imports change along with the code that needs them, and are news only on their own.
    let only_imports = |change: &Change| change.change == ChangeKind::Modified && change.aspects.is_empty();
    let sides = changes.iter().filter(|change| !only_imports(change)).flat_map(|c| c.before.iter().chain(&c.after));
    let explained: FxHashSet<FilePath> = sides.map(|version| version.symbol.path.clone()).collect();
    changes.retain(|change| !only_imports(change) || !explained.contains(&change.file));
    changes.iter_mut().filter(|change| only_imports(change)).for_each(|change| change.aspects.push(Aspect::Body));

    changes.sort_by(|a, b| (&a.file, a.line, &a.symbol).cmp(&(&b.file, b.line, &b.symbol)));
    breaking::mark(base, head, &mut changes)?;
    Ok(Diff { changes, new_ids })
}
