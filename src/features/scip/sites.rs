//! Ties occurrences to the index's symbols: which one holds each, and which one it means.

use rustc_hash::{FxHashMap, FxHashSet};

use super::documents::Document;
use super::freshness::Spelled;
use crate::base::kinds::Kind;
use crate::store::tables::SymbolRow;

pub enum Target<'a> {
    Symbol(&'a SymbolRow),
    /// Defined in no document, so in a dependency.
    Outside,
    /// A variable or field, a name with several definitions, or one in a refused document.
    Unclear,
}

pub struct Site<'a> {
    pub within: &'a SymbolRow,
    pub word: &'a str,
    pub target: Target<'a>,
    pub is_call: bool,
}

/// By path and line, counted from 1.
pub type Sites<'a> = FxHashMap<(&'a str, u32), Vec<Site<'a>>>;

/// A local symbol's number means something only in its own document.
fn identity<'a>(path: &'a str, symbol: &'a str) -> (&'a str, &'a str) {
    (if scip::symbol::is_local_symbol(symbol) { path } else { "" }, symbol)
}

/// `rows` are in the order of their starts, so the last that holds the place is the innermost.
fn innermost<'a>(rows: &[&'a SymbolRow], spelled: &Spelled) -> Option<&'a SymbolRow> {
    let place = (spelled.occurrence.line as u32 + 1, spelled.before.len() as u32);
    let started = &rows[..rows.partition_point(|row| (row.start_line, row.start_column) <= place)];
    started.iter().rev().find(|row| place < (row.end_line, row.end_column)).copied()
}

fn is_call(Spelled { before, after, word, .. }: &Spelled, path: &str) -> bool {
    let mut after = after.trim_start_matches([' ', '!', '?']).trim_start_matches("::");
    if after.starts_with('<') {
        let mut depth = 0;
        let is_closed = |(at, letter): &(usize, char)| {
            depth += i32::from(*letter == '<') - i32::from(*letter == '>' && !after[..*at].ends_with(['=', '-']));
            depth == 0
        };
        after = after.char_indices().take(500).find(is_closed).map_or("", |(end, _)| &after[end + 1..]);
    }
    let is_tag =
        path.ends_with("sx") && before.strip_suffix('<').is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
    let is_name = word.chars().all(|letter| letter.is_alphanumeric() || "_$#".contains(letter));
    is_name && (after.starts_with('(') || after.starts_with(".(") || is_tag || before.ends_with("new "))
}

pub fn find<'a>(
    symbols: &'a [SymbolRow],
    fresh: &'a [(&'a str, Vec<Spelled<'a>>)],
    refused: &[&Document],
) -> Sites<'a> {
    let mut by_file = FxHashMap::<&str, Vec<&SymbolRow>>::default();
    symbols.iter().for_each(|row| by_file.entry(&row.path).or_default().push(row));
    by_file.values_mut().for_each(|rows| {
        rows.sort_by_key(|row| (row.start_line, row.start_column, std::cmp::Reverse(row.end_line), row.qualified.len()))
    });
    let rows_of = |path: &str| by_file.get(path).map_or(&[][..], Vec::as_slice);

    let mut definitions = FxHashMap::<_, Vec<Option<&SymbolRow>>>::default();
    for (path, spelled) in fresh {
        for definition in spelled.iter().filter(|spelled| spelled.occurrence.is_definition) {
            let row = innermost(rows_of(path), definition).filter(|row| row.name == definition.word);
            // A parameter or local can have the name of its function.
            let is_taken = |row: &&SymbolRow| {
                definition.occurrence.symbol.ends_with(')')
                    || definition.before.ends_with("let ") && row.kind != Kind::Function
            };
            definitions
                .entry(identity(path, &definition.occurrence.symbol))
                .or_default()
                .push(row.filter(|row| !is_taken(row)));
        }
    }
    let doubtful: FxHashSet<&str> =
        refused.iter().flat_map(|d| &d.occurrences).filter(|o| o.is_definition).map(|o| o.symbol.as_str()).collect();

    let mut sites = Sites::default();
    for (path, spelled) in fresh {
        for reference in spelled.iter().filter(|spelled| !spelled.occurrence.is_definition) {
            let (Some(within), symbol) = (innermost(rows_of(path), reference), &reference.occurrence.symbol) else {
                continue;
            };
            let target = match definitions.get(&identity(path, symbol)) {
                Some(rows) if rows.iter().all(|row| *row == rows[0]) => rows[0].map_or(Target::Unclear, Target::Symbol),
                None if !doubtful.contains(symbol.as_str()) && !scip::symbol::is_local_symbol(symbol) => {
                    Target::Outside
                }
                _ => Target::Unclear,
            };
            // A method of an object literal counts as a use of the method that it implements.
            let declares = within.name == reference.word && within.start_line == reference.occurrence.line as u32 + 1;
            let site = Site { within, word: reference.word, target, is_call: is_call(reference, path) && !declares };
            sites.entry((path, reference.occurrence.line as u32 + 1)).or_default().push(site);
        }
    }
    sites
}
