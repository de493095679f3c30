//! Chooses the part of an index that a page shows, and checks that it fits.
//!
//! Invariant: a scope has at least one symbol, and at most [`MAX_SYMBOLS`].

use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::text::printable;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{Row, SymbolRow};

/// A browser holds every card in memory, and unpacks them all before it shows any.
const MAX_SYMBOLS: usize = 200_000;

pub struct Scope<'a> {
    pub(super) index: &'a Index,
    /// It is a folder with its `/`, or empty for the whole tree.
    pub(super) prefix: String,
    /// They are sorted by id.
    pub(super) symbols: Vec<SymbolRow>,
}

impl<'a> Scope<'a> {
    /// `folder` is relative to the root of the tree.
    pub fn new(index: &'a Index, folder: &str) -> Result<Self> {
        let Some(mut prefix) = paths::join("", folder) else { return Err(no_code_under(folder, index)) };
        if !prefix.is_empty() {
            prefix.push('/');
        }
        // The manifest alone shows that a huge tree is too large, so it is refused before any of it is read.
        check_size(least_symbol_count(index, &prefix), &prefix)?;
        let symbols = index.rows::<SymbolRow>(Keys::Prefix(&prefix))?;
        check_size(symbols.len(), &prefix)?;
        if symbols.is_empty() {
            return Err(if prefix.is_empty() { no_code_in(index) } else { no_code_under(folder, index) });
        }
        Ok(Self { index, prefix, symbols })
    }
}

/// The number of symbols in the shards that lie wholly under `prefix`.
fn least_symbol_count(index: &Index, prefix: &str) -> usize {
    let shards = index.manifest.shards(SymbolRow::TABLE).iter();
    let inside = shards.filter(|shard| shard.min.starts_with(prefix) && shard.max.starts_with(prefix));
    inside.map(|shard| shard.rows).sum()
}

fn check_size(symbols: usize, prefix: &str) -> Result<()> {
    if symbols <= MAX_SYMBOLS {
        return Ok(());
    }
    let whole = if prefix.is_empty() { "the index".to_owned() } else { format!("`{}`", printable(prefix)) };
    let part = if prefix.is_empty() { "one folder" } else { "a folder inside it" };
    let message = format!("{whole} is too large for a page: it has at least {symbols} symbols, and {MAX_SYMBOLS} fit");
    Err(Error::usage(message).hint(format!("show {part} with `--path FOLDER`")))
}

fn no_code_in(index: &Index) -> Error {
    Error::usage(format!("no parsed files in {}", index.at.label()))
        .hint("`sdl languages` lists what sdl parses, and `sdl dump files` what it skipped")
}

fn no_code_under(folder: &str, index: &Index) -> Error {
    Error::usage(format!("no parsed files under `{}` in {}", printable(folder), index.at.label()))
        .hint("`--path` takes a folder from the root of the tree; `sdl dump files` lists what is indexed")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_symbols_are_refused_with_a_way_out() {
        assert!(check_size(MAX_SYMBOLS, "").is_ok());
        let message = check_size(MAX_SYMBOLS + 1, "drivers/").unwrap_err().to_string();
        assert!(message.contains("`drivers/` is too large") && message.contains("--path"), "{message}");
    }
}
