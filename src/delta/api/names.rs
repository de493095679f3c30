//! Reads the names that one side publishes: those of a symbol, and the symbols behind one.
//!
//! An *address* is what outsiders write: a module, and a name in it.
//!
//! Invariant: every row that is given out has passed the settings of `[api]`. The whole table is read only once some
//! address is looked up.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::overrides::Overrides;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Ecosystem;
use crate::base::paths;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{PackageRow, PublicNameRow, Row};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address {
    pub module: String,
    pub name: String,
}

impl Address {
    pub fn of(row: &PublicNameRow) -> Self {
        Self { module: row.module.clone(), name: row.name.clone() }
    }

    /// The modules around the name, the outermost first: `shop` and `shop.carts` for `Cart` in `shop.carts`.
    pub fn containers(&self) -> Vec<String> {
        let whole = format!("{}.{}", self.module, self.name);
        whole.match_indices(['.', '/']).map(|(end, _)| whole[..end].to_owned()).collect()
    }
}

pub struct Names<'i> {
    index: &'i Index,
    overrides: &'i Overrides,
    /// Whether the index has the table at all, which one of format 1 does not.
    pub are_stored: bool,
    /// Sorted by manifest.
    pub packages: Vec<PackageRow>,
    /// Whether the tree has packages and publishes none, which makes it an application.
    pub are_all_unpublished: bool,
    /// The names that only `[api]` makes public, sorted by symbol.
    included: Vec<PublicNameRow>,
    whole: OnceCell<Whole>,
}

/// The whole table.
#[derive(Default)]
struct Whole {
    by_address: FxHashMap<Address, Vec<SymbolId>>,
    /// For each module, a file that offers its names.
    files: FxHashMap<String, String>,
}

impl<'i> Names<'i> {
    pub fn new(index: &'i Index, overrides: &'i Overrides) -> Result<Self> {
        let packages: Vec<PackageRow> = index.rows(Keys::All)?;
        // The manifest of a documentation site or of some tools says nothing of the library beside it.
        let has_package_at_top = packages.iter().any(|package| paths::parent(&package.manifest).is_empty());
        Ok(Self {
            index,
            overrides,
            are_stored: index.manifest.tables.contains_key(PublicNameRow::TABLE),
            are_all_unpublished: has_package_at_top && packages.iter().all(|package| !package.published),
            packages,
            included: overrides.included_names(index)?,
            whole: OnceCell::new(),
        })
    }

    /// The names of the symbols of one file.
    pub fn in_file(&self, path: &str) -> Result<Vec<PublicNameRow>> {
        let top_level = SymbolId::new(path, "");
        let mut rows = self.kept(self.index.rows(Keys::Prefix(&top_level))?);
        let start = self.included.partition_point(|row| row.symbol.as_str() < top_level.as_str());
        let included = self.included[start..].iter().take_while(|row| row.symbol.starts_with(top_level.as_str()));
        rows.extend(included.cloned());
        rows.retain(|row| row.symbol.path() == path);
        Ok(rows)
    }

    /// The rows that the other side does not have, sorted by symbol.
    pub fn not_in(&self, other: &Self) -> Result<Vec<PublicNameRow>> {
        let theirs = other.unshared_with(self)?;
        let theirs: FxHashSet<_> = theirs.iter().map(|row| (&row.symbol, &row.module, &row.name)).collect();
        let mut ours = self.unshared_with(other)?;
        ours.retain(|row| !theirs.contains(&(&row.symbol, &row.module, &row.name)));
        ours.sort_by(|a, b| a.symbol.cmp(&b.symbol));
        Ok(ours)
    }

    /// The symbols that an address leads to.
    pub fn at(&self, address: &Address) -> Result<&[SymbolId]> {
        Ok(self.whole()?.by_address.get(address).map_or(&[], Vec::as_slice))
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.whole()?.by_address.is_empty())
    }

    /// The file behind a module, in a language whose modules are files.
    pub fn file_of(&self, module: &str) -> Result<Option<&str>> {
        Ok(self.whole()?.files.get(module).map(String::as_str))
    }

    /// Every module that holds some name.
    pub fn containers(&self) -> Result<FxHashSet<String>> {
        Ok(self.whole()?.by_address.keys().flat_map(Address::containers).collect())
    }

    /// The nearest package of an ecosystem around a file.
    pub fn package_around(&self, path: &str, ecosystem: Ecosystem) -> Option<&PackageRow> {
        paths::folders_above(path).find_map(|folder| {
            let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
            let start = self.packages.partition_point(|package| package.manifest.as_str() < prefix.as_str());
            let mut below = self.packages[start..].iter().take_while(|package| package.manifest.starts_with(&prefix));
            below.find(|package| package.ecosystem == ecosystem && paths::parent(&package.manifest) == folder)
        })
    }

    fn whole(&self) -> Result<&Whole> {
        if let Some(whole) = self.whole.get() {
            return Ok(whole);
        }
        let mut whole = Whole::default();
        for row in self.kept(self.index.rows(Keys::All)?).into_iter().chain(self.included.iter().cloned()) {
            if !whole.files.contains_key(&row.module) {
                whole.files.insert(row.module.clone(), row.via.unwrap_or_else(|| row.symbol.path().to_owned()));
            }
            whole.by_address.entry(Address { module: row.module, name: row.name }).or_default().push(row.symbol);
        }
        Ok(self.whole.get_or_init(|| whole))
    }

    fn unshared_with(&self, other: &Self) -> Result<Vec<PublicNameRow>> {
        let mut rows = self.kept(self.index.rows_not_shared(other.index)?);
        rows.extend(self.included.iter().cloned());
        Ok(rows)
    }

    fn kept(&self, mut rows: Vec<PublicNameRow>) -> Vec<PublicNameRow> {
        rows.retain(|row| self.overrides.keeps(row));
        rows
    }
}
