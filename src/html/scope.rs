//! The part of an index that a page shows, and whether it fits.

use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{Row, SymbolRow};

/// A browser holds every card in memory, and unpacks them all before it shows any.
const MAX_SYMBOLS: usize = 200_000;

pub struct Scope<'a> {
    pub(super) index: &'a Index,
    /// Empty, or a folder with its `/`.
    pub(super) prefix: String,
    /// Sorted by id.
    pub(super) symbols: Vec<SymbolRow>,
}

impl<'a> Scope<'a> {
    /// `folder` is relative to the root of the tree.
    pub fn new(index: &'a Index, folder: &str) -> Result<Self> {
        let no_code = || {
            Error::new(format!("no parsed files under `{}` in {}", printable(folder), index.at.label()))
                .hint("`--path` takes a folder from the root of the tree; `sdl dump files` lists what is indexed")
        };
        let mut prefix = crate::base::paths::join("", folder).ok_or_else(no_code)?;
        prefix.extend((!prefix.is_empty()).then_some('/'));
        // The manifest alone shows that a huge tree is too large, so that is refused before any of it is read.
        let shards = index.manifest.shards(SymbolRow::TABLE).iter();
        let inside = shards.filter(|shard| shard.min.starts_with(&prefix) && shard.max.starts_with(&prefix));
        check_size(inside.map(|shard| shard.rows).sum(), &prefix)?;
        let symbols = index.rows::<SymbolRow>(Keys::Prefix(&prefix))?;
        check_size(symbols.len(), &prefix)?;
        match (symbols.is_empty(), prefix.is_empty()) {
            (false, _) => Ok(Self { index, prefix, symbols }),
            (true, false) => Err(no_code()),
            (true, true) => Err(Error::new(format!("no parsed files in {}", index.at.label()))
                .hint("`sdl languages` lists what sdl parses, and `sdl dump files` what it skipped")),
        }
    }
}

fn check_size(symbols: usize, prefix: &str) -> Result<()> {
    if symbols <= MAX_SYMBOLS {
        return Ok(());
    }
    let (what, part) = match prefix {
        "" => ("the index".to_owned(), "one folder"),
        _ => (format!("`{}`", printable(prefix)), "a folder inside it"),
    };
    Err(Error::new(format!("{what} is too large for a page: it has at least {symbols} symbols, and {MAX_SYMBOLS} fit"))
        .hint(format!("show {part} with `--path FOLDER`")))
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
