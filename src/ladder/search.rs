//! Finds symbols by name.

use serde::Serialize;

use crate::error::Result;
use crate::index::Index;
use crate::model::{Kind, split_id};
use crate::paths;
use crate::store::Keys;
use crate::store::tables::{NameRow, SymbolRow};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub symbol_id: String,
    pub name: String,
    pub file: String,
    pub kind: Kind,
    pub line: u32,
    pub relevance: f64,
}

pub struct Matches {
    pub hits: Vec<Hit>,
    pub total: usize,
    pub has_exact: bool,
}

struct Query {
    /// What the id must hold before the name: `flask` in `Flask.run`.
    qualifier: String,
    name: String,
    words: Vec<String>,
}

/// `parse`, `http` and `url` for `parseHTTP_url`.
pub fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (vec![String::new()], ' ');
    for letter in name.chars() {
        if !letter.is_alphanumeric() || letter.is_uppercase() && previous.is_lowercase() {
            words.push(String::new());
        }
        let word = words.last_mut().expect("there is one from the start");
        word.extend(letter.to_lowercase().filter(|letter| letter.is_alphanumeric()));
        previous = letter;
    }
    words.retain(|word| !word.is_empty());
    words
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
        Self { qualifier: qualifier.to_lowercase(), name: name.to_lowercase(), words: words(name) }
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

    fn is_slip_for(&self, term: &str) -> bool {
        let allowed = (self.name.len() / 4).min(2);
        term.len().abs_diff(self.name.len()) <= allowed && strsim::osa_distance(term, &self.name) <= allowed
    }
}

const SLIP_RELEVANCE: f64 = 0.5;

/// The hits at the positions `page` of the ranking. Empty `kinds` means all.
pub fn search(index: &Index, text: &str, kinds: &[Kind], page: std::ops::Range<usize>) -> Result<Matches> {
    let query = Query::new(text);
    let find = |is_match: &(dyn Fn(&str) -> bool + Sync)| -> Result<Vec<NameRow>> {
        let mut rows = index.rows::<NameRow>(Keys::Where(is_match))?;
        let qualifier = format!("*{}*", query.qualifier);
        rows.retain(|row| {
            (kinds.is_empty() || kinds.contains(&row.kind))
                && (query.qualifier.is_empty() || matches_wildcards(&qualifier, &row.id.to_lowercase()))
        });
        Ok(rows)
    };
    let mut rows = find(&|term| query.relevance(term).is_some())?;
    if rows.is_empty() {
        rows = find(&|term| query.is_slip_for(term))?;
    }
    let relevance = |row: &NameRow| query.relevance(&row.term).unwrap_or(SLIP_RELEVANCE);
    let as_typed = text.trim();
    rows.sort_by_cached_key(|row| {
        let (path, key) = split_id(&row.id);
        let is_secondary = paths::is_test(path) || paths::is_vendored(path) || row.kind == Kind::Test;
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
    let shown = &rows[page.start.min(rows.len())..page.end.min(rows.len())];
    let mut ids: Vec<&str> = shown.iter().map(|row| row.id.as_str()).collect();
    ids.sort_unstable();
    let symbols = index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
    let hit = |row: &NameRow| {
        let SymbolRow { id, name, path, kind, start_line, .. } = crate::index::find(&symbols, &row.id)?.clone();
        Some(Hit { symbol_id: id, name, file: path, kind, line: start_line, relevance: relevance(row) })
    };
    let has_exact = rows.first().is_some_and(|row| row.term == query.name);
    Ok(Matches { hits: shown.iter().filter_map(hit).collect(), total: rows.len(), has_exact })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_the_whole_name() {
        assert!(matches_wildcards("get*ur?", "get_absolute_url") && matches_wildcards("*ab*ab", "aabxabab"));
        assert!(!matches_wildcards("get*url", "get_urls") && !matches_wildcards("?", ""));
    }

    #[test]
    fn names_split_into_words() {
        assert_eq!(words("parseHTTP_url 2"), ["parse", "http", "url", "2"]);
    }
}
