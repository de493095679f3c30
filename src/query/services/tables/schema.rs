//! Holds the tables and columns that there are now, and finds them by the names that code uses.
//!
//! Invariant: every key is in lower case. An empty column key stands for the table itself.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::models::Models;
use crate::base::ids::SymbolId;

#[derive(Default)]
pub struct Schema {
    pub tables: BTreeMap<String, Table>,
    /// The keys of the tables and columns that a migration has dropped or renamed, and that none has made again.
    pub dropped: BTreeSet<(String, String)>,
    /// The table that each other name of a model stands for.
    table_aliases: FxHashMap<String, String>,
    /// Likewise for the fields of each table.
    column_aliases: FxHashMap<(String, String), String>,
}

#[derive(Default)]
pub struct Table {
    pub named: Named,
    pub columns: BTreeMap<String, Named>,
}

/// What tables and columns have in common.
#[derive(Default)]
pub struct Named {
    pub name: String,
    /// Models come first, then schemas, and then migrations.
    pub declarers: Vec<Declarer>,
}

pub struct Declarer {
    pub id: SymbolId,
    pub line: u32,
}

impl Named {
    pub(super) fn new(name: &str) -> Self {
        Self { name: name.into(), declarers: Vec::new() }
    }
}

impl Table {
    pub fn id(&self) -> SymbolId {
        SymbolId::new("table", &self.named.name)
    }

    pub fn column_id(&self, column: &Named) -> SymbolId {
        SymbolId::new("column", &format!("{}.{}", self.named.name, column.name))
    }

    /// Adds the column unless it is there.
    pub(super) fn column(&mut self, name: &str) -> &mut Named {
        self.columns.entry(name.to_lowercase()).or_insert_with(|| Named::new(name))
    }
}

impl Schema {
    /// Adds the table unless it is there.
    pub(super) fn table(&mut self, name: &str) -> &mut Table {
        let new_table = || Table { named: Named::new(name), ..Table::default() };
        self.tables.entry(name.to_lowercase()).or_insert_with(new_table)
    }

    pub fn id_of(&self, table: &str, column: &str) -> Option<SymbolId> {
        let table = self.tables.get(table)?;
        if column.is_empty() { Some(table.id()) } else { Some(table.column_id(table.columns.get(column)?)) }
    }

    /// The name of the table that `written` means.
    pub fn table_name<'a>(&'a self, written: &'a str) -> &'a str {
        self.table_aliases.get(&written.to_lowercase()).map_or(written, String::as_str)
    }

    pub fn table_key(&self, written: &str) -> String {
        self.table_name(written).to_lowercase()
    }

    /// The key of the column that `written` means, which is its own name or that of its field.
    pub fn column_key(&self, table: &str, written: &str) -> String {
        let key = written.to_lowercase();
        if self.tables.get(table).is_some_and(|table| table.columns.contains_key(&key)) {
            return key;
        }
        self.column_aliases.get(&(table.to_owned(), key.clone())).cloned().unwrap_or(key)
    }

    pub(super) fn take_aliases(&mut self, models: &Models) {
        let names: BTreeSet<String> = models.tables.iter().map(|row| row.name.to_lowercase()).collect();
        for row in &models.tables {
            let alias = row.target.to_lowercase();
            if !alias.is_empty() && row.target_line == 0 && !names.contains(&alias) {
                self.table_aliases.entry(alias).or_insert_with(|| row.name.clone());
            }
        }
        for (table, row) in models.columns.iter().filter(|(_, row)| !row.target.is_empty()) {
            let alias = (table.to_lowercase(), row.target.to_lowercase());
            self.column_aliases.entry(alias).or_insert_with(|| row.name.to_lowercase());
        }
    }

    pub(super) fn add_models(&mut self, models: &Models) {
        for row in &models.tables {
            let declarer = Declarer { id: models.class_declared_by(row), line: row.line };
            self.table(&row.name).named.declarers.push(declarer);
        }
        for (table, row) in &models.columns {
            let declarer = Declarer { id: SymbolId::new(&row.path, &row.symbol), line: row.line };
            self.table(table).column(&row.name).declarers.push(declarer);
        }
    }
}
