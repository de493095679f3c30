//! Finds symbols by name, and then by the words of their summaries and paths.

use memchr::memmem::Finder;
use serde::Serialize;

use super::words;
use super::{Ranker, rank_by_words};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::Kind;
use crate::base::paths::is_secondary;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, NameRow, SymbolRow};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub symbol_id: SymbolId,
    pub name: String,
    pub file: FilePath,
    pub kind: Kind,
    pub line: u32,
    pub relevance: f64,
    /// The query is the name of one of its fields.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_field: bool,
}

pub struct Matches {
    pub hits: Vec<Hit>,
    pub total: usize,
    pub has_exact: bool,
    /// Names that hold the query further in were not looked for.
    pub by_start_only: bool,
    /// If the words of summaries and paths were looked at: whether meaning was, too.
    pub is_hybrid: Option<bool>,
}

struct Query {
    /// What the id must hold before the name: `flask` in `Flask.run`.
    qualifier: String,
    name: String,
    words: Vec<String>,
}

/// An empty field lets everything through.
#[derive(Default)]
pub struct Filter {
    pub kinds: Vec<Kind>,
    pub language: Option<&'static str>,
    /// A folder, a file, or a pattern with wildcards.
    pub path: String,
}

impl Filter {
    pub fn takes(&self, kind: Kind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    pub fn takes_path(&self, path: &str) -> bool {
        let place = self.path.trim_start_matches("./").trim_end_matches('/');
        matches!(place, "" | ".")
            || path.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            || place.contains(['*', '?'])
                && [place, &format!("{place}/*")].iter().any(|pattern| matches_wildcards(pattern, path))
    }

    pub fn retain<R>(&self, index: &Index, rows: &mut Vec<R>, path_of: impl Fn(&R) -> &str) -> Result<()> {
        rows.retain(|row| self.takes_path(path_of(row)));
        if self.language.is_some() {
            let mut paths: Vec<&str> = rows.iter().map(&path_of).collect();
            paths.sort_unstable();
            let files = index.rows::<FileRow>(Keys::AnyOf(&paths))?;
            let language_of = |row: &R| crate::store::index::find(&files, path_of(row))?.language.as_deref();
            rows.retain(|row| {
                language_of(row) == self.language
                    || (language_of(row), self.language) == (Some("tsx"), Some("typescript"))
            });
        }
        Ok(())
    }
}

/// `*` is any text and `?` any one character.
fn matches_wildcards(pattern: &str, text: &str) -> bool {
    let (pattern, text): (Vec<char>, Vec<char>) = (pattern.chars().collect(), text.chars().collect());
    let (mut p, mut t, mut retry) = (0, 0, None);
    while t < text.len() {
        match (pattern.get(p), retry) {
            (Some('*'), _) => (p, retry) = (p + 1, Some((p + 1, t))),
            (Some(&letter), _) if letter == '?' || letter == text[t] => (p, t) = (p + 1, t + 1),
            (_, Some((after_star, start))) => (p, t, retry) = (after_star, start + 1, Some((after_star, start + 1))),
            _ => return false,
        }
    }
    pattern[p..].iter().all(|&letter| letter == '*')
}

impl Query {
    fn new(text: &str) -> Self {
        let text = text.trim().replace("::", ".");
        let split = text.rsplit_once(['.', ':']).filter(|(_, name)| !name.is_empty() && !text.contains(' '));
        let (qualifier, name) = split.unwrap_or(("", &text));
        Self { qualifier: qualifier.to_lowercase(), name: name.to_lowercase(), words: crate::base::words::split(name) }
    }

    fn relevance(&self, term: &str) -> Option<f64> {
        let name = self.name.as_str();
        Some(match () {
            _ if term == name => 1.0,
            _ if name.contains(['*', '?']) => matches_wildcards(name, term).then_some(0.9)?,
            _ if term.starts_with(name) => 0.85,
            _ if self.words.len() > 1 && self.words.iter().all(|word| term.contains(word)) => 0.8,
            _ => term.contains(name).then_some(0.7)?,
        })
    }

    /// Text that every matching name holds.
    fn needed_part(&self) -> &str {
        let words = self.words.iter().map(String::as_str).filter(|word| self.name.contains(word));
        words.max_by_key(|word| word.len()).unwrap_or("")
    }

    fn slip_test(&self) -> impl Fn(&str) -> bool {
        let letters = |text: &str| text.bytes().fold(0u64, |set, byte| set | 1 << (byte % 64));
        let (allowed, own) = ((self.name.len() / 4).min(2), letters(&self.name));
        move |term| {
            // A slip adds one letter to the set and takes one out, at most.
            term.len().abs_diff(self.name.len()) <= allowed
                && (letters(term) ^ own).count_ones() as usize <= 2 * allowed
                && strsim::osa_distance(term, &self.name) <= allowed
        }
    }
}

/// In a larger index, all names are read only if none starts with the query.
const ALWAYS_SCANNED_SYMBOLS: usize = 100_000;
const FIELD_RELEVANCE: f64 = 0.95;
const SLIP_RELEVANCE: f64 = 0.5;
const TEXT_RELEVANCE: f64 = 0.65;

/// The hits at the positions `page` of the ranking. Unless `semantic` says otherwise, meaning counts wherever words do.
pub fn search(
    index: &Index,
    text: &str,
    filter: &Filter,
    semantic: Option<bool>,
    ranker: Ranker,
    page: std::ops::Range<usize>,
) -> Result<Matches> {
    let query = Query::new(text);
    let find = |keys: Keys| -> Result<Vec<NameRow>> {
        let mut rows = index.rows::<NameRow>(keys)?;
        let qualifier = format!("*{}*", query.qualifier);
        rows.retain(|row| {
            filter.takes(row.kind)
                && (query.qualifier.is_empty() || matches_wildcards(&qualifier, &row.id.to_lowercase()))
        });
        filter.retain(index, &mut rows, |row| row.id.path())?;
        Ok(rows)
    };
    let is_large = index.manifest.totals.symbols > ALWAYS_SCANNED_SYMBOLS;
    let start = query.name.split(['*', '?']).next().filter(|start| is_large && !start.is_empty());
    let mut rows = start.map_or(Ok(Vec::new()), |start| find(Keys::Prefix(start)))?;
    rows.retain(|row| query.relevance(&row.term).is_some());
    // In a large index, text search alone answers several words.
    let is_phrase = query.name.contains(' ');
    let is_scanned = rows.is_empty() && !(is_large && is_phrase);
    if is_scanned {
        let needed = Finder::new(query.needed_part());
        rows = find(Keys::Where(&|term| needed.find(term.as_bytes()).is_some() && query.relevance(term).is_some()))?;
    }
    if rows.is_empty() && !is_phrase {
        let is_slip = query.slip_test();
        rows = find(Keys::Where(&is_slip))?;
    }
    let relevance = |row: &NameRow| query.relevance(&row.term).unwrap_or(SLIP_RELEVANCE);
    let as_typed = text.trim();
    rows.sort_by_cached_key(|row| {
        let path = row.id.path();
        let key = row.id.key();
        let is_secondary = is_secondary(path) || row.kind == Kind::Test;
        let is_minor = row.kind.is_variable() || row.kind == Kind::Constructor;
        let is_exact = row.term == query.name;
        (
            !is_exact,
            is_secondary,
            -(relevance(row) * 100.0) as i32,
            !key.contains(as_typed),
            is_minor,
            row.term.len(),
            row.id.len(),
        )
    });
    let has_exact = rows.first().is_some_and(|row| row.term == query.name);
    let mut ranking: Vec<(SymbolId, f64)> = rows.iter().map(|row| (row.id.clone(), relevance(row))).collect();
    let mut is_hybrid = None;
    if (rows.is_empty() || as_typed.contains(' ') || semantic == Some(true)) && !as_typed.contains('*') {
        let by_text = match semantic {
            Some(false) => rank_by_words(index, text, filter)?,
            _ => ranker(index, text, filter)?,
        };
        is_hybrid = Some(by_text.is_hybrid);
        let by_text = by_text
            .symbols
            .into_iter()
            .map(|(symbol, share)| (symbol.id, (share * TEXT_RELEVANCE * 100.0).round() / 100.0));
        // Names of tests are sentences, and would crowd out the code that the words describe.
        let is_leading =
            |row: &&NameRow| row.term == query.name || row.kind != Kind::Test && !is_secondary(row.id.path());
        let at = rows.iter().take_while(is_leading).count();
        ranking.splice(at..at, by_text);
    }
    let is_defined = has_exact && !is_secondary(rows[0].id.path());
    let may_be_field = is_scanned && !is_defined && filter.takes(Kind::Class) && !as_typed.contains([' ', '*', '?']);
    let owners = if may_be_field { words::field_owners(index, &query.name, filter)? } else { Vec::new() };
    ranking.splice(0..0, owners.iter().map(|id| (id.clone(), FIELD_RELEVANCE)));
    let mut seen = rustc_hash::FxHashSet::default();
    ranking.retain(|(id, _)| seen.insert(id.clone()));
    let shown = &ranking[page.start.min(ranking.len())..page.end.min(ranking.len())];
    let mut ids: Vec<&str> = shown.iter().map(|(id, _)| id.as_str()).collect();
    ids.sort_unstable();
    let symbols = index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
    let hit = |(id, relevance): &(SymbolId, f64)| {
        let SymbolRow { id, name, path, kind, start_line, .. } = crate::store::index::find(&symbols, id)?.clone();
        let has_field = owners.contains(&id);
        Some(Hit { symbol_id: id, name, file: path, kind, line: start_line, relevance: *relevance, has_field })
    };
    Ok(Matches {
        hits: shown.iter().filter_map(hit).collect(),
        total: ranking.len(),
        has_exact,
        is_hybrid,
        by_start_only: !is_scanned && !is_phrase,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_the_whole_name() {
        assert!(matches_wildcards("get*ur?", "get_absolute_url") && matches_wildcards("*ab*ab", "aabxabab"));
        assert!(!matches_wildcards("get*url", "get_urls") && !matches_wildcards("?", ""));
    }
}
