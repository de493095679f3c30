//! Reads the stored text for the uses that an index has no rows for: prototypes, keys, strings, the tokens of macros,
//! the attributes of markup, and the names that a framework derives from a symbol's.
//!
//! Invariant: the work is bounded, and a caveat says what was left unread. A line is passed over if it is known to mean
//! another symbol of the same name.

mod markup;
mod mentions;
mod target;

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Place;
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::base::paths;
use crate::base::text::{count, line_ends, whole_words};
use crate::semantics::extract::occurrences::{Occurrence, Shape};
use crate::semantics::lang::{self, Schema, templates};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{EdgeRow, FileRow, OutsideUseRow, Row, SourceRow};
pub use target::Target;

/// So much of the stored text is searched, in compressed bytes. It is about two million lines.
const MAX_SEARCHED_BYTES: u64 = 16 << 20;
/// So much of the text that has the name is parsed.
const MAX_PARSED_BYTES: usize = 4 << 20;

/// The lines that the index lists, each with whether it is a reference and no mere candidate.
pub type Listed = FxHashMap<Place, bool>;

/// How the text of a line may use a symbol.
#[derive(Clone, Copy, Serialize, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Sign {
    /// It is a prototype or a doc tag.
    Declaration,
    /// It closes an element whose opening tag uses the symbol.
    ClosingTag,
    /// It has a name that a framework makes from the symbol's.
    DerivedName,
    /// The name is in code that is expanded or generated, or that the language's reader does not follow.
    Text,
    /// The name is a key of a literal.
    Key,
    /// The name is a string, or a part of a path in a string or in markup.
    String,
}

/// A line whose text may use the symbol.
pub struct Sighting {
    pub place: Place,
    pub sign: Sign,
    /// Whether it is a prototype or a closing tag that can mean nothing else.
    pub is_sure: bool,
}

#[derive(Default)]
pub struct InText {
    pub sightings: Vec<Sighting>,
    /// The other lines that speak of the symbol.
    pub mentions: Vec<Place>,
    pub caveats: Vec<String>,
}

impl InText {
    /// Finds the uses on all lines but those that are `listed`.
    pub fn of(index: &Index, target: &Target, listed: &Listed) -> Result<Self> {
        let _phase = tracing::info_span!("references in text").entered();
        let mut found = Self::default();
        let mut sources = found.sources_with_name(index, target, listed)?;
        found.keep_nearest(&mut sources, &target.symbol.path);

        let paths: Vec<&str> = sources.iter().map(|source| source.path.as_str()).collect();
        let files = index.rows::<FileRow>(Keys::AnyOf(&paths))?;
        let in_file = |source: &SourceRow| sightings_in(source, find(&files, &source.path), target, listed);
        found.sightings = sources.par_iter().flat_map_iter(in_file).collect();
        found.sightings.retain(|sighting| !listed.contains_key(&sighting.place));

        found.mentions.par_extend(sources.par_iter().flat_map_iter(|source| mentions_in(source, target, listed)));
        found.mentions.sort();

        let mut files: Vec<&FilePath> = found.sightings.iter().map(|sighting| &sighting.place.0).collect();
        files.extend(found.mentions.iter().map(|(file, _)| file));
        let of_others = lines_of_namesakes(index, target, files)?;
        found.sightings.retain(|sighting| sighting.is_sure || !of_others.contains(&sighting.place));
        let sighted: FxHashSet<&Place> = found.sightings.iter().map(|sighting| &sighting.place).collect();
        let own = (target.symbol.path.clone(), target.line);
        found.mentions.retain(|place| *place != own && !of_others.contains(place) && !sighted.contains(place));
        Ok(found)
    }

    /// The files that can use the symbol, and have one of its names on a line that is not listed. The other files can
    /// only mention it, and their mentions are added here.
    fn sources_with_name(&mut self, index: &Index, target: &Target, listed: &Listed) -> Result<Vec<SourceRow>> {
        let home = target.symbol.path.as_str();
        let mut shards: Vec<_> = index.manifest.shards(SourceRow::TABLE).iter().collect();
        shards.sort_by_key(|shard| {
            let holds_home = (shard.min.as_str()..=shard.max.as_str()).contains(&home);
            Reverse((holds_home, paths::shared_depth(&shard.min, home)))
        });
        let searched = count_within(shards.iter().map(|shard| shard.bytes), MAX_SEARCHED_BYTES);
        let unsearched: usize = shards[searched..].iter().map(|shard| shard.rows).sum();
        if unsearched > 0 {
            self.caveats.push(unread_caveat(&format!("the {} farthest from it", count(unsearched, "file"))));
        }

        let search_shard = |&shard: &_| {
            let mut sources = index.rows_of::<SourceRow>(vec![shard], Keys::All)?;
            sources.retain(|source| {
                let property = target.property.as_deref();
                target.names().any(|name| has_unlisted(source, name, listed))
                    || (templates::is_template(&source.path) && property.is_some_and(|name| source.text.contains(name)))
            });
            let (code, others): (Vec<_>, Vec<_>) =
                sources.into_iter().partition(|source| target.may_be_used_in(&source.path, &source.text));
            Ok((code, others.iter().flat_map(|source| mentions_in(source, target, listed)).collect()))
        };
        let by_shard: Vec<(Vec<SourceRow>, Vec<Place>)> =
            shards[..searched].par_iter().map(search_shard).collect::<Result<_>>()?;
        let mut sources = Vec::new();
        for (code, mentions) in by_shard {
            sources.extend(code);
            self.mentions.extend(mentions);
        }
        Ok(sources)
    }

    /// Keeps as many of the files as can be parsed, and leaves them sorted by path.
    fn keep_nearest(&mut self, sources: &mut Vec<SourceRow>, home: &str) {
        sources.sort_by_cached_key(|source| {
            (Reverse(paths::shared_depth(&source.path, home)), paths::is_secondary(&source.path), source.path.clone())
        });
        let kept = count_within(sources.iter().map(|source| source.text.len() as u64), MAX_PARSED_BYTES as u64);
        if kept < sources.len() {
            self.caveats.push(unread_caveat(&format!("{} with its name", count(sources.len() - kept, "more file"))));
        }
        sources.truncate(kept);
        sources.sort_by(|left, right| left.path.cmp(&right.path));
    }
}

fn unread_caveat(files: &str) -> String {
    format!("strings, keys and prototypes were not looked for in {files}; use search_code")
}

/// How many of the first sizes it takes to reach `limit`, or all of them.
fn count_within(sizes: impl Iterator<Item = u64>, limit: u64) -> usize {
    let mut total = 0;
    let mut taken = 0;
    for size in sizes {
        if total >= limit {
            break;
        }
        total += size;
        taken += 1;
    }
    taken
}

/// Each offset at which `name` stands in `text` as a whole word, with its line.
fn offsets_and_lines<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = (usize, u32)> {
    let mut line = 1;
    let mut counted_to = 0;
    whole_words(text, name).map(move |offset| {
        line += line_ends(&text[counted_to..offset]);
        counted_to = offset;
        (offset, line)
    })
}

fn has_unlisted(source: &SourceRow, name: &str, listed: &Listed) -> bool {
    offsets_and_lines(&source.text, name).any(|(_, line)| !listed.contains_key(&(source.path.clone(), line)))
}

fn mentions_in(source: &SourceRow, target: &Target, listed: &Listed) -> Vec<Place> {
    let places = mentions::lines(source, target).into_iter().map(|line| (source.path.clone(), line));
    places.filter(|place| !listed.contains_key(place)).collect()
}

fn sightings_in(source: &SourceRow, file: Option<&FileRow>, target: &Target, listed: &Listed) -> Vec<Sighting> {
    let SourceRow { path, text } = source;
    let language = file.and_then(|file| file.language.as_deref()).and_then(lang::named);
    let in_text = |line| Sighting { place: (path.clone(), line), sign: Sign::Text, is_sure: false };
    if target.schema == Some(Schema::Styles) {
        let mut lines = markup::lines_with_style(path, text, &target.symbol.name);
        lines.retain(|&line| *path != target.symbol.path || line != target.symbol.start_line);
        return lines.into_iter().map(in_text).collect();
    }
    let mut sightings = Vec::new();
    if let Some(property) = &target.property
        && templates::is_template(path)
        && lang::may_use(path, &target.symbol.path)
    {
        let lines = templates::names(path, text).remove(property.as_str()).unwrap_or_default();
        sightings.extend(lines.into_iter().map(|line| Sighting { sign: Sign::DerivedName, ..in_text(line) }));
    }
    for name in target.names() {
        if whole_words(text, name).next().is_none() {
            continue;
        }
        let mut occurrences = markup::occurrences(path, text, name, target);
        if lang::may_use_in_browser(path, &target.symbol.path) {
            let lines = templates::names_in_browser(text).remove(name).unwrap_or_default();
            sightings.extend(lines.into_iter().map(in_text));
        } else if let Some(language) = language {
            occurrences.extend(language.occurrences(text, name).unwrap_or_default());
        } else if let Some(language) = lang::of_script(text) {
            // A build does not parse such a file, so the linker has decided nothing in it.
            let in_script = language.occurrences(text, name).unwrap_or_default();
            occurrences.extend(in_script.into_iter().map(|found| Occurrence { is_linked: false, ..found }));
        }
        for occurrence in &occurrences {
            if let Shape::ClosingTag { opening_line } = occurrence.shape
                && let Some(&is_sure) = listed.get(&(path.clone(), opening_line))
            {
                sightings.push(Sighting { place: (path.clone(), occurrence.line), sign: Sign::ClosingTag, is_sure });
            } else {
                sightings.extend(target.sighting(path, name, occurrence));
            }
        }
    }
    sightings
}

/// The lines of `files` that use another symbol of the name, or import the name from a dependency.
fn lines_of_namesakes(index: &Index, target: &Target, mut files: Vec<&FilePath>) -> Result<FxHashSet<Place>> {
    files.sort_unstable();
    files.dedup();
    let paths: Vec<&str> = files.iter().map(|file| file.as_str()).collect();

    let is_wanted = |name: &str| target.names().any(|wanted| wanted == name);
    let mut places = FxHashSet::default();
    for edge in index.rows_in_files::<EdgeRow>(paths.iter().copied())? {
        if edge.confidence >= DEFAULT_MIN_CONFIDENCE && is_wanted(edge.dst.name()) {
            places.extend(edge.lines.iter().map(|&line| (FilePath::from(edge.src.path()), line)));
        }
    }
    // The code that is generated from a schema is not in the tree, and so looks like a dependency.
    if target.schema.is_some() {
        return Ok(places);
    }
    for used in index.rows::<OutsideUseRow>(Keys::AnyOf(&paths))? {
        if is_wanted(&used.name) {
            places.extend(used.lines.iter().map(|&line| (used.path.clone(), line)));
        }
    }
    Ok(places)
}
