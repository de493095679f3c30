//! The phase that parses files. For each range it writes the shards that depend on that range's files alone.
//!
//! Invariant: all the shards of a range record one digest of its files' paths, contents and languages. A range with
//! the same digest as an earlier one has the same shards, and so they are kept without reading any file.

use std::ops::Range;

use rayon::prelude::*;

use super::cache::{Cache, Reusable};
use super::parsed::{Parsed, wiring_row};
use super::shards::{Inputs, KeptShard, Shards};
use super::{flaws, terms, text_filters, words};
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::{FileStatus, Reason};
use crate::base::progress::Progress;
use crate::base::text::line_ends;
use crate::semantics::facts::Facts;
use crate::semantics::frameworks;
use crate::semantics::lang::{self, Tier, templates};
use crate::semantics::link::Unit;
use crate::source::screen::{self, PrivateKeys};
use crate::source::{Entry, Snapshot};
use crate::store::Binary;
use crate::store::tables::{
    CardHashRow, CardRow, FactsRow, FileRow, Row, SourceRow, SymbolRow, TemplateNameRow, TermsRow, TextFilterRow,
    WiringRow, WordRow,
};

pub struct ParseStage<'a> {
    pub snapshot: &'a Snapshot,
    pub cache: &'a Cache,
    pub shards: &'a Shards<'a>,
    pub with_sources: bool,
    pub with_text_filters: bool,
    pub progress: &'a dyn Progress,
}

/// What the later phases need of a range.
pub struct ParsedRange {
    /// The digest that its shards have in the manifest.
    pub inputs: String,
    pub files: Vec<FileRow>,
    /// One for each of `files` that has facts, in the same order.
    pub facts: Vec<Facts>,
    /// How many of the files this build parsed, and did not take from the cache.
    pub files_parsed: usize,
}

impl ParsedRange {
    /// The files that have facts, as the linker takes them.
    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        let with_facts = self.files.iter().filter(|file| file.has_facts());
        with_facts.zip(&self.facts).map(|(file, facts)| {
            let language = file.language.as_deref().and_then(lang::named).expect("it was parsed");
            Unit { path: &file.path, facts, rules: language.rules }
        })
    }
}

/// One file on its way through the phase.
struct Job<'a> {
    file: FileRow,
    /// A file that is ruled out by its name, type or size is not read.
    bytes: Option<Vec<u8>>,
    reusable: Option<Reusable<'a>>,
}

/// What became of one file.
struct Outcome {
    file: FileRow,
    /// A skipped file has no text.
    text: Option<String>,
    parsed: Option<Parsed>,
    ran_parser: bool,
}

/// The rows of a range, apart from its `files` and `words`.
#[derive(Default)]
struct RangeRows {
    symbols: Vec<SymbolRow>,
    cards: Vec<CardRow>,
    hashes: Vec<CardHashRow>,
    facts: Vec<FactsRow>,
    sources: Vec<SourceRow>,
    wiring: Vec<WiringRow>,
    template_names: Vec<TemplateNameRow>,
}

impl ParseStage<'_> {
    /// `ranges` holds runs of positions among the snapshot's entries.
    pub fn parse(&self, ranges: Vec<Range<usize>>) -> Result<Vec<ParsedRange>> {
        let entries = &self.snapshot.entries;
        let _phase = tracing::info_span!("parse", files = entries.len(), ranges = ranges.len()).entered();
        self.progress.start("parsing", entries.len());
        ranges.into_par_iter().with_max_len(1).map(|range| self.parse_range(&entries[range])).collect()
    }

    fn parse_range(&self, entries: &[Entry]) -> Result<ParsedRange> {
        self.progress.stop_if_cancelled()?;
        let files: Vec<FileRow> = entries.iter().map(|entry| self.unread_row(entry)).collect();
        let inputs = digest(&files);
        if let Some(unchanged) = self.keep_range(&inputs) {
            self.progress.advance(entries.len());
            return Ok(unchanged);
        }
        let jobs = self.jobs(entries, files)?;
        let outcomes = jobs.into_par_iter().with_max_len(1).map(|job| self.process(job)).collect();
        self.write_range(inputs, outcomes)
    }

    /// The row of a file as far as its entry tells. It counts as skipped until it has been read.
    fn unread_row(&self, entry: &Entry) -> FileRow {
        FileRow {
            path: entry.path.clone(),
            blob: entry.blob.clone(),
            size: entry.size,
            language: lang::configured(&self.snapshot.config, &entry.path).map(|language| language.name.to_owned()),
            status: FileStatus::Skipped,
            reason: entry.skip,
            lines: 0,
            detail: None,
        }
    }

    /// Takes over a whole range, if the cache has all of its shards. Otherwise it keeps none of them.
    fn keep_range(&self, inputs: &str) -> Option<ParsedRange> {
        let listing = self.cache.listed_shard(FileRow::TABLE, inputs)?;
        let files = self.cache.read::<FileRow>(listing)?;
        let mut kept = vec![KeptShard { table: FileRow::TABLE, entry: listing }];
        for table in self.tables_kept_unread(&files, inputs) {
            kept.push(KeptShard { table, entry: self.cache.intact_shard(table, inputs)? });
        }
        let mut facts = Vec::new();
        if files.iter().any(FileRow::has_facts) {
            let entry = self.cache.listed_shard(FactsRow::TABLE, inputs)?;
            let rows = self.cache.read::<FactsRow>(entry)?;
            facts = rows.into_par_iter().map(|row| Facts::unpack(&row.facts.0)).collect::<Option<_>>()?;
            kept.push(KeptShard { table: FactsRow::TABLE, entry });
        }
        self.shards.keep_all(&kept);
        Some(ParsedRange { inputs: inputs.into(), files, facts, files_parsed: 0 })
    }

    /// The tables, apart from `files` and `facts`, in which a range of these files must have a shard.
    fn tables_kept_unread(&self, files: &[FileRow], inputs: &str) -> Vec<&'static str> {
        let mut tables = Vec::new();
        if files.iter().any(FileRow::has_facts) {
            tables.extend([SymbolRow::TABLE, CardRow::TABLE, CardHashRow::TABLE, WordRow::TABLE, TermsRow::TABLE]);
        }
        if self.with_sources && files.iter().any(|file| file.status != FileStatus::Skipped) {
            tables.push(SourceRow::TABLE);
            if self.with_text_filters {
                tables.push(TextFilterRow::TABLE);
            }
        }
        // Only the manifest shows whether the files had any wiring or templates.
        for table in [WiringRow::TABLE, TemplateNameRow::TABLE] {
            if self.cache.listed_shard(table, inputs).is_some() {
                tables.push(table);
            }
        }
        tables
    }

    /// Reads the files of a range, and what the cache has of them, each in one batch.
    fn jobs(&self, entries: &[Entry], files: Vec<FileRow>) -> Result<Vec<Job<'_>>> {
        let readable: Vec<&Entry> = entries.iter().filter(|entry| entry.skip.is_none()).collect();
        let mut contents = self.snapshot.read(&readable)?.into_iter();
        let mut reusable = self.cache.reusable(&files).unwrap_or_default().into_iter();
        let mut jobs = Vec::with_capacity(files.len());
        for file in files {
            let bytes = if file.reason.is_none() { contents.next() } else { None };
            jobs.push(Job { file, bytes, reusable: reusable.next().flatten() });
        }
        Ok(jobs)
    }

    fn process(&self, job: Job) -> Outcome {
        let mut outcome = Outcome { file: job.file, text: None, parsed: None, ran_parser: false };
        if let Some(bytes) = job.bytes
            && let Err(reason) = self.read_into(&mut outcome, bytes, job.reusable)
        {
            outcome.file.reason = Some(reason);
        }
        self.progress.advance(1);
        outcome
    }

    /// Decodes a file and parses it, unless that was done before. The error says why the file stays skipped.
    fn read_into(&self, outcome: &mut Outcome, bytes: Vec<u8>, reusable: Option<Reusable>) -> Result<(), Reason> {
        let file = &mut outcome.file;
        let configured = lang::configured(&self.snapshot.config, &file.path);
        let is_deep = configured.is_some_and(|language| language.tier() == Tier::Deep);
        let private_keys = if is_deep { PrivateKeys::AreTestData } else { PrivateKeys::AreSecret };
        let text = screen::text_of(&file.path, &bytes, private_keys)?;

        let language = configured.and_then(|language| language.dialect(&file.path, &text));
        file.language = language.map(|language| language.name.to_owned());
        if let Some(language) = language {
            let parsed = match reusable {
                Some(reusable) if reusable.language == language.name => reusable.parsed,
                _ => {
                    outcome.ran_parser = true;
                    Parsed::new(&file.path, language.extract(&text)?)
                }
            };
            file.status = if parsed.shortfall.is_some() { FileStatus::Partial } else { FileStatus::Parsed };
            file.reason = parsed.shortfall;
            outcome.parsed = Some(parsed);
        } else {
            file.status = FileStatus::Text;
        }
        flaws::note(file, &bytes, &text);
        file.lines = count_lines(&text);
        outcome.text = Some(text);
        Ok(())
    }

    fn write_range(&self, inputs: String, outcomes: Vec<Outcome>) -> Result<ParsedRange> {
        let mut range = ParsedRange { inputs, files: Vec::new(), facts: Vec::new(), files_parsed: 0 };
        let mut rows = RangeRows::default();
        for Outcome { file, text, parsed, ran_parser } in outcomes {
            if let Some(parsed) = parsed {
                range.facts.push(rows.add_parsed(&file.path, parsed));
            }
            if let Some(text) = text {
                rows.add_text(&file.path, text);
            }
            range.files_parsed += usize::from(ran_parser);
            range.files.push(file);
        }
        self.write_tables(&range.inputs, &range.files, rows)?;
        Ok(range)
    }

    /// Encodes the tables of a range side by side.
    fn write_tables(&self, inputs: &str, files: &[FileRow], rows: RangeRows) -> Result<()> {
        let RangeRows { symbols, cards, hashes, facts, sources, wiring, template_names } = rows;
        let shards = self.shards;
        let writes: [Box<dyn FnOnce() -> Result<()> + Send>; 7] = [
            Box::new(|| self.write_symbols_cards_and_words(inputs, symbols, cards)),
            Box::new(|| self.write_sources_and_terms(inputs, files, sources)),
            Box::new(|| shards.put(inputs, || facts)),
            Box::new(|| shards.put(inputs, || hashes)),
            Box::new(|| shards.put(inputs, || wiring)),
            Box::new(|| shards.put(inputs, || template_names)),
            Box::new(|| shards.put(inputs, || files.to_vec())),
        ];
        writes.into_par_iter().with_max_len(1).try_for_each(|write| write())
    }

    /// These go together because the words are counted from the other two before their rows are given away.
    fn write_symbols_cards_and_words(&self, inputs: &str, symbols: Vec<SymbolRow>, cards: Vec<CardRow>) -> Result<()> {
        let words = words::rows(&symbols, &cards);
        let (cards_written, others_written) = rayon::join(
            || self.shards.put(inputs, || cards),
            || {
                self.shards.put(inputs, || symbols)?;
                self.shards.put(inputs, || words)
            },
        );
        cards_written.and(others_written)
    }

    fn write_sources_and_terms(&self, inputs: &str, files: &[FileRow], sources: Vec<SourceRow>) -> Result<()> {
        self.shards.put(inputs, || terms::rows(files, &sources))?;
        if self.with_text_filters {
            self.shards.put(inputs, || text_filters::rows(&sources))?;
        }
        if self.with_sources { self.shards.put(inputs, || sources) } else { Ok(()) }
    }
}

impl RangeRows {
    /// Takes the rows of a parsed file, and gives back its facts, which the linker needs.
    fn add_parsed(&mut self, path: &FilePath, parsed: Parsed) -> Facts {
        self.add_wiring(path, parsed.wiring.into_iter());
        self.symbols.extend(parsed.symbols);
        self.cards.extend(parsed.cards);
        self.hashes.extend(parsed.hashes);
        self.facts.push(FactsRow { path: path.clone(), facts: Binary(parsed.packed_facts) });
        parsed.facts
    }

    /// Takes a file's text, what it says of deployment and frameworks, and the names that it uses as a template.
    fn add_text(&mut self, path: &FilePath, text: String) {
        let mut of_text = frameworks::rows_of_text(path, &text);
        if templates::is_template(path) {
            of_text.extend(frameworks::markup::requests(&text));
        }
        let of_text = of_text.into_iter().map(wiring_row);
        self.add_wiring(path, of_text.map(|row| WiringRow { by_path: true, ..row }));
        for (name, lines) in templates::names(path, &text) {
            self.template_names.push(TemplateNameRow { name, path: path.clone(), lines });
        }
        self.sources.push(SourceRow { path: path.clone(), text });
    }

    fn add_wiring(&mut self, path: &FilePath, rows: impl Iterator<Item = WiringRow>) {
        self.wiring.extend(rows.map(|row| WiringRow { path: path.clone(), ..row }));
    }
}

/// The digest of everything that the shards of a range depend on. `files` have not been read yet.
fn digest(files: &[FileRow]) -> String {
    let mut inputs = Inputs::default();
    for file in files {
        inputs.text(&file.path);
        inputs.text(&file.blob);
        inputs.text(file.language.as_deref().unwrap_or(""));
        inputs.text(file.reason.map_or("", Into::into));
    }
    inputs.finish()
}

fn count_lines(text: &str) -> u32 {
    let has_unended_line = !text.is_empty() && !text.ends_with('\n');
    line_ends(text) + u32::from(has_unended_line)
}
