//! Writes `names` and `unresolved`, the tables that are sorted by name over the whole repository.
//!
//! Invariant: a shard's digest covers the text of all its rows, so an unchanged shard is kept without making them.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::shards::{Inputs, Shards};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{Doubt, Kind};
use crate::semantics::link::{FileId, Program};
use crate::store::boundaries;
use crate::store::tables::{NameRow, UnresolvedRow};

/// A row of `names` that borrows its text. The order of the fields is the order of the table.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NamedSymbol<'a> {
    /// The symbol's name in lower case.
    term: Cow<'a, str>,
    file: FileId,
    key: &'a str,
    kind: Kind,
}

/// A row of `unresolved` that has its file's number. The order of the fields is the order of the table.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnresolvedName {
    pub name: String,
    pub file: FileId,
    pub why: Doubt,
    pub calls: u32,
    pub uses: u32,
}

/// Writes the names of the symbols in `files`, and gives the number of symbols.
pub fn write_names(program: &Program, files: Range<u32>, shards: &Shards) -> Result<usize> {
    let mut symbols: Vec<NamedSymbol> =
        files.into_par_iter().flat_map_iter(|file| symbols_of(program, FileId(file))).collect();
    symbols.par_sort_unstable();
    // Overload signatures share the key of their implementation.
    symbols.dedup_by_key(|symbol| (symbol.file, symbol.key));
    let parts = boundaries::of_keys(symbols.iter().map(|symbol| symbol.term.as_ref()));
    parts.into_par_iter().try_for_each(|part| write_name_shard(program, &symbols[part], shards))?;
    Ok(symbols.len())
}

fn symbols_of<'a>(program: &'a Program, file: FileId) -> impl Iterator<Item = NamedSymbol<'a>> {
    let facts = program.facts(file);
    // The first symbol is the file's top level, which has no name.
    facts.symbols[1..].iter().filter(|symbol| symbol.has_row()).map(move |symbol| NamedSymbol {
        term: lower_case(facts.names.text(symbol.name)),
        file,
        key: facts.names.text(symbol.key),
        kind: symbol.kind,
    })
}

/// Many names are in lower case already, and need no copy.
fn lower_case(name: &str) -> Cow<'_, str> {
    let is_lower = name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if is_lower { Cow::Borrowed(name) } else { Cow::Owned(name.to_lowercase()) }
}

fn write_name_shard(program: &Program, symbols: &[NamedSymbol], shards: &Shards) -> Result<()> {
    let mut inputs = Inputs::default();
    for symbol in symbols {
        inputs.text(&symbol.term);
        inputs.text(program.path(symbol.file));
        inputs.text(symbol.key);
        inputs.number(symbol.kind as u64);
    }
    let row = |symbol: &NamedSymbol| NameRow {
        term: symbol.term.to_string(),
        id: SymbolId::new(program.path(symbol.file), symbol.key),
        kind: symbol.kind,
    };
    shards.put(&inputs.finish(), || symbols.iter().map(row).collect())
}

/// Writes the whole table, and gives the number of calls in it.
pub fn write_unresolved(program: &Program, mut unresolved: Vec<UnresolvedName>, shards: &Shards) -> Result<usize> {
    unresolved.par_sort_unstable();
    let parts = boundaries::of_keys(unresolved.iter().map(|row| row.name.as_str()));
    parts.into_par_iter().try_for_each(|part| write_unresolved_shard(program, &unresolved[part], shards))?;
    Ok(unresolved.iter().map(|row| row.calls as usize).sum())
}

fn write_unresolved_shard(program: &Program, unresolved: &[UnresolvedName], shards: &Shards) -> Result<()> {
    let mut inputs = Inputs::default();
    for row in unresolved {
        inputs.text(&row.name);
        inputs.text(program.path(row.file));
        inputs.text(row.why.into());
        inputs.number(row.calls.into());
        inputs.number(row.uses.into());
    }
    let stored = |row: &UnresolvedName| UnresolvedRow {
        name: row.name.clone(),
        path: program.path(row.file).into(),
        calls: row.calls,
        why: row.why,
        uses: row.uses,
    };
    shards.put(&inputs.finish(), || unresolved.iter().map(stored).collect())
}
