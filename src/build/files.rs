//! One range of files → the shards that depend on those files alone.

use rayon::prelude::*;

use super::Progress;
use super::cache::Cache;
use super::shards::{Inputs, Shards};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{FileStatus, Reason};
use crate::semantics::extract::Extraction;
use crate::semantics::facts::Facts;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::deployment;
use crate::semantics::lang::{self, Tier};
use crate::semantics::link::Unit;
use crate::source::{Entry, Snapshot, screen};
use crate::store::Binary;
use crate::store::tables::{CardHashRow, CardRow, FactsRow, FileRow, Row, SourceRow, SymbolRow, WiringRow, WordRow};

pub struct Stage<'a> {
    pub snapshot: &'a Snapshot,
    pub cache: &'a Cache,
    pub shards: &'a Shards<'a>,
    pub with_sources: bool,
    pub progress: &'a dyn Progress,
}

/// What the later stages need of a range.
pub struct Indexed {
    /// The digest that its shards have in the manifest.
    pub inputs: String,
    pub files: Vec<FileRow>,
    /// By path, for the files that have facts.
    pub facts: Vec<(FilePath, Facts)>,
    pub parsed_now: usize,
}

impl Indexed {
    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        let parsed = self.files.iter().filter(|file| file.has_facts());
        parsed.zip(&self.facts).map(|(file, (path, facts))| Unit {
            path,
            facts,
            rules: file.language.as_deref().and_then(lang::named).expect("it was parsed").rules,
        })
    }
}

pub struct Parsed {
    pub symbols: Vec<SymbolRow>,
    pub cards: Vec<CardRow>,
    pub hashes: Vec<CardHashRow>,
    pub wiring: Vec<WiringRow>,
    facts: Facts,
    encoded_facts: Vec<u8>,
    shortfall: Option<Reason>,
}

impl Parsed {
    fn without_rows(facts: Facts, encoded_facts: Vec<u8>, shortfall: Option<Reason>) -> Self {
        let (symbols, cards, hashes, wiring) = Default::default();
        Self { symbols, cards, hashes, wiring, facts, encoded_facts, shortfall }
    }

    pub fn from_facts(encoded: Vec<u8>, shortfall: Option<Reason>) -> Option<Self> {
        Some(Self::without_rows(Facts::unpack(&encoded)?, encoded, shortfall))
    }

    fn new(path: &str, Extraction { definitions, mut facts, wiring, shortfall, .. }: Extraction) -> Self {
        let encoded = facts.pack();
        debug_assert!(Facts::unpack(&encoded).is_some(), "the facts of {path} must come back");
        let wiring = wiring.into_iter().map(wiring_row).collect();
        let mut parsed = Self { wiring, ..Self::without_rows(facts, encoded, shortfall) };
        for definition in definitions {
            let (id, visibility) = (SymbolId::new(path, &definition.key), definition.visibility);
            parsed.hashes.push(CardHashRow {
                id: id.clone(),
                visibility,
                interface: shortened(definition.interface),
                body: shortened(definition.body),
                doc: shortened(definition.doc),
            });
            parsed.cards.push(CardRow {
                id: id.clone(),
                visibility,
                exported: definition.exported,
                signature: definition.signature,
                params: definition.params,
                returns: definition.returns,
                generics: definition.generics,
                overloads: definition.overloads,
                decorators: definition.decorators,
                fields: definition.fields,
                summary: definition.summary,
                invariants: definition.invariants,
                side_effects: definition.side_effects,
            });
            parsed.symbols.push(SymbolRow {
                id,
                path: path.into(),
                qualified: definition.qualified,
                name: definition.name,
                kind: definition.kind,
                start_line: definition.start.0,
                start_column: definition.start.1,
                end_line: definition.end.0,
                end_column: definition.end.1,
            });
        }
        parsed
    }
}

/// The row gets its path when it is written, since a cached file may have moved.
fn wiring_row(wiring: Wiring) -> WiringRow {
    let Wiring { line, kind, symbol, verb, name, owner, target, target_line } = wiring;
    WiringRow { path: FilePath::default(), line, kind, symbol, verb, name, owner, target, target_line }
}

/// A hash is only compared with another version of its symbol, so 32 bits miss one edit in four billion.
fn shortened(hash: u64) -> u32 {
    if hash == 0 { 0 } else { ((hash ^ hash >> 32) as u32).max(1) }
}

struct Outcome {
    file: FileRow,
    text: Option<String>,
    parsed: Option<Parsed>,
    parsed_now: bool,
}

impl Stage<'_> {
    pub fn index(&self, entries: &[Entry]) -> Result<Indexed> {
        let files: Vec<FileRow> = entries.iter().map(|entry| self.unread(entry)).collect();
        let mut inputs = Inputs::default();
        for file in &files {
            inputs.text(&file.path).text(&file.blob).text(file.language.as_deref().unwrap_or(""));
            inputs.text(file.reason.map_or("", Into::into));
        }
        let inputs = inputs.finish();
        if let Some(unchanged) = self.keep(&inputs) {
            self.progress.advance(entries.len());
            return Ok(unchanged);
        }

        let readable: Vec<&Entry> = entries.iter().filter(|entry| entry.skip.is_none()).collect();
        let mut contents = self.snapshot.read(&readable)?.into_iter();
        let mut cached = self.cache.parsed(&files).unwrap_or_default().into_iter();
        let work: Vec<_> = files
            .into_iter()
            .map(|file| (file.reason.is_none().then(|| contents.next()).flatten(), cached.next().flatten(), file))
            .collect();
        let outcomes =
            work.into_par_iter().with_max_len(1).map(|(bytes, cached, file)| self.process(file, bytes, cached));
        self.write(&inputs, outcomes.collect())
    }

    fn unread(&self, entry: &Entry) -> FileRow {
        FileRow {
            path: entry.path.clone(),
            blob: entry.blob.clone(),
            size: entry.size,
            language: lang::configured(&self.snapshot.config, &entry.path).map(|language| language.name.to_owned()),
            status: FileStatus::Skipped,
            reason: entry.skip,
            lines: 0,
        }
    }

    /// Takes over a whole range, if the cache has all of its shards.
    fn keep(&self, inputs: &str) -> Option<Indexed> {
        let listing = self.cache.listed(FileRow::TABLE, inputs)?;
        let files = self.cache.read::<FileRow>(listing)?;
        let has_code = files.iter().any(FileRow::has_facts);
        let has_text = self.with_sources && files.iter().any(|file| file.status != FileStatus::Skipped);
        let of_code = [SymbolRow::TABLE, CardRow::TABLE, CardHashRow::TABLE, WordRow::TABLE].into_iter();
        let tables = of_code.filter(|_| has_code).chain(has_text.then_some(SourceRow::TABLE));
        let mut kept: Vec<_> =
            tables.map(|table| Some((table, self.cache.shard(table, inputs)?))).collect::<Option<_>>()?;
        kept.push((FileRow::TABLE, listing));
        if self.cache.listed(WiringRow::TABLE, inputs).is_some() {
            kept.push((WiringRow::TABLE, self.cache.shard(WiringRow::TABLE, inputs)?));
        }
        let mut facts = Vec::new();
        if has_code {
            let shard = self.cache.listed(FactsRow::TABLE, inputs)?;
            let decode = |row: FactsRow| Some((row.path, Facts::unpack(&row.facts.0)?));
            facts = self.cache.read(shard)?.into_par_iter().map(decode).collect::<Option<_>>()?;
            kept.push((FactsRow::TABLE, shard));
        }
        kept.into_iter().for_each(|(table, shard)| self.shards.keep(table, shard.clone()));
        Some(Indexed { inputs: inputs.into(), files, facts, parsed_now: 0 })
    }

    fn process(&self, mut file: FileRow, bytes: Option<Vec<u8>>, cached: Option<(&str, Parsed)>) -> Outcome {
        let language = lang::configured(&self.snapshot.config, &file.path);
        let mut parsed_now = false;
        let read = |bytes: Vec<u8>| {
            let text = screen::text_of(&file.path, &bytes, language.is_some_and(|l| l.tier() == Tier::Deep))?;
            let language = language.and_then(|language| language.dialect(&file.path, &text));
            file.language = language.map(|language| language.name.to_owned());
            let parsed = match (
                language,
                cached.filter(|(old, _)| Some(*old) == file.language.as_deref()).map(|(_, parsed)| parsed),
            ) {
                (Some(language), None) => {
                    parsed_now = true;
                    Some(Parsed::new(&file.path, language.extract(&text)?))
                }
                (_, cached) => cached,
            };
            Ok((text, parsed))
        };
        let (text, parsed) = match bytes.map(read) {
            Some(Ok((text, parsed))) => {
                file.lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32;
                file.lines += u32::from(!text.is_empty() && !text.ends_with('\n'));
                file.reason = parsed.as_ref().and_then(|parsed| parsed.shortfall);
                file.status = match (&parsed, file.reason) {
                    (None, _) => FileStatus::Text,
                    (_, None) => FileStatus::Parsed,
                    _ => FileStatus::Partial,
                };
                (Some(text), parsed)
            }
            unread => {
                file.reason = unread.and_then(Result::err).or(file.reason);
                (None, None)
            }
        };
        self.progress.advance(1);
        Outcome { file, text, parsed, parsed_now }
    }

    fn write(&self, inputs: &str, outcomes: Vec<Outcome>) -> Result<Indexed> {
        let mut indexed = Indexed { inputs: inputs.into(), files: Vec::new(), facts: Vec::new(), parsed_now: 0 };
        let (mut symbols, mut cards, mut hashes) = (Vec::new(), Vec::new(), Vec::new());
        let (mut facts, mut sources, mut wiring) = (Vec::new(), Vec::new(), Vec::new());
        for Outcome { file, text, mut parsed, parsed_now } in outcomes {
            let of_code = parsed.iter_mut().flat_map(|parsed| parsed.wiring.drain(..));
            let deployed = text.iter().flat_map(|text| deployment::rows(&file.path, text));
            wiring.extend(
                of_code.chain(deployed.map(wiring_row)).map(|row| WiringRow { path: file.path.clone(), ..row }),
            );
            sources.extend(text.map(|text| SourceRow { path: file.path.clone(), text }));
            if let Some(parsed) = parsed {
                symbols.extend(parsed.symbols);
                cards.extend(parsed.cards);
                hashes.extend(parsed.hashes);
                facts.push(FactsRow { path: file.path.clone(), facts: Binary(parsed.encoded_facts) });
                indexed.facts.push((file.path.clone(), parsed.facts));
            }
            indexed.parsed_now += usize::from(parsed_now);
            indexed.files.push(file);
        }
        let (shards, files) = (self.shards, &indexed.files);
        let of_symbols = || {
            let words = super::words::rows(&symbols, &cards);
            let (cards, others) = rayon::join(
                || shards.put(inputs, || cards),
                || shards.put(inputs, || symbols).and_then(|()| shards.put(inputs, || words)),
            );
            cards.and(others)
        };
        let jobs: [Box<dyn FnOnce() -> Result<()> + Send>; 6] = [
            Box::new(of_symbols),
            Box::new(|| if self.with_sources { shards.put(inputs, || sources) } else { Ok(()) }),
            Box::new(|| shards.put(inputs, || facts)),
            Box::new(|| shards.put(inputs, || hashes)),
            Box::new(|| shards.put(inputs, || wiring)),
            Box::new(|| shards.put(inputs, || files.clone())),
        ];
        jobs.into_par_iter().with_max_len(1).try_for_each(|job| job())?;
        Ok(indexed)
    }
}
