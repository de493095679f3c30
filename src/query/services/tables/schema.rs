//! Holds the tables and columns that there are now, and finds them by the names that code uses.
//!
//! Invariant: every key is in lower case. An empty column key stands for the table itself.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::models::Models;
use crate::base::ids::SymbolId;
use crate::semantics::frameworks::tables::RELATION;
use crate::store::tables::WiringRow;

#[derive(Default)]
pub struct Schema {
    pub tables: BTreeMap<String, Table>,
    /// The keys of the tables and columns that a migration has dropped or renamed, and that none has made again.
    pub dropped: BTreeSet<(String, String)>,
    /// The key that a migration last renamed each table or column to.
    pub renames: BTreeMap<(String, String), String>,
    /// The other names of models, as they are spelled.
    model_names: FxHashSet<String>,
    /// The other name of the model that a field of a table leads to.
    relations: FxHashMap<(String, String), String>,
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
    pub is_model: bool,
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

    pub fn named(&self, table: &str, column: &str) -> Option<&Named> {
        let table = self.tables.get(table)?;
        if column.is_empty() { Some(&table.named) } else { table.columns.get(column) }
    }

    /// Like [`Self::named`], without what only queries name, and what only a model maps after a migration dropped it.
    pub fn declared(&self, table: &str, column: &str) -> Option<&Named> {
        let named = self.named(table, column)?;
        let is_dropped = !column.is_empty() && self.dropped.contains(&(table.to_owned(), column.to_owned()));
        if named.declarers.is_empty() || is_dropped { None } else { Some(named) }
    }

    /// Whether it is the name of a model, by which a query such as JPQL's names fields in place of columns.
    pub fn is_model_name(&self, written: &str) -> bool {
        self.model_names.contains(written)
    }

    /// The name of the table that `written` means.
    pub fn table_name<'a>(&'a self, written: &'a str) -> &'a str {
        self.table_aliases.get(&written.to_lowercase()).map_or(written, String::as_str)
    }

    /// The key of the table that a name means, or a path along relations. One that leads nowhere stays as it is.
    pub fn table_key(&self, written: &str) -> String {
        let mut steps = written.split('.');
        let mut key = self.table_name(steps.next().unwrap_or(written)).to_lowercase();
        for field in steps {
            let Some(model) = self.relations.get(&(key, field.to_lowercase())) else { return written.to_lowercase() };
            key = self.table_name(model).to_lowercase();
        }
        key
    }

    /// The key of the column that `written` means, which can be the name of its field if `is_by_model`.
    pub fn column_key(&self, table: &str, written: &str, is_by_model: bool) -> String {
        let key = written.to_lowercase();
        if !is_by_model {
            return key;
        }
        self.column_aliases.get(&(table.to_owned(), key.clone())).cloned().unwrap_or(key)
    }

    pub(super) fn take_aliases(&mut self, models: &Models, rows: &[WiringRow]) {
        for row in rows.iter().filter(|row| row.verb == RELATION) {
            self.relations.insert((row.owner.to_lowercase(), row.name.to_lowercase()), row.target.clone());
        }
        let names: BTreeSet<String> = models.tables.iter().map(|row| row.name.to_lowercase()).collect();
        let shared = models.sharing.iter().copied();
        for (table, row) in models.tables.iter().map(|&row| (row.name.as_str(), row)).chain(shared) {
            self.model_names.insert(row.target.clone());
            let alias = row.target.to_lowercase();
            if !alias.is_empty() && row.target_line == 0 && !names.contains(&alias) {
                self.table_aliases.entry(alias).or_insert_with(|| table.into());
            }
        }
        for (table, row) in models.columns.iter().filter(|(_, row)| !row.target.is_empty()) {
            let alias = (table.to_lowercase(), row.target.to_lowercase());
            self.column_aliases.entry(alias).or_insert_with(|| row.name.to_lowercase());
        }
    }

    pub(super) fn add_models(&mut self, models: &Models) {
        for row in &models.tables {
            let declarer = Declarer { id: models.class_declared_by(row), line: row.line, is_model: true };
            self.table(&row.name).named.declarers.push(declarer);
        }
        for (table, row) in &models.columns {
            let declarer = Declarer { id: SymbolId::new(&row.path, &row.symbol), line: row.line, is_model: true };
            self.table(table).column(&row.name).declarers.push(declarer);
        }
    }
}
