//! Finds the tables and columns that came, went or were renamed, and the code that still uses those that are gone.
//!
//! Invariant: a use is broken only if the base's schema has what it names and the head's has not. Both schemas are
//! joined only if a changed file declares something of one.

use std::collections::{BTreeMap, BTreeSet};

use super::broken::{Breaks, BrokenReference};
use super::changes::ChangeKind;
use super::files::FileChange;
use super::services::{Seed, ServiceChange, ServiceDiff};
use super::wiring::Wiring;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Wire};
use crate::base::paths;
use crate::base::rules::UseRule;
use crate::query::services::tables::{Certainty, Database, Named, Schema, Use};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ReverseEdgeRow, WiringRow};

/// Adds the changes and their seeds to `diff`, and gives the uses that they break.
pub fn compare(base: &Index, head: &Wiring, files: &[FileChange], diff: &mut ServiceDiff) -> Result<Breaks> {
    let declares = |row: &WiringRow| matches!(row.kind, Wire::Table | Wire::Column);
    let changed_paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let is_touched = changed_paths.iter().flat_map(|path| head.rows_in(path)).any(declares)
        || base.rows::<WiringRow>(Keys::AnyOf(&changed_paths))?.iter().any(declares);
    if !is_touched {
        return Ok(Breaks::default());
    }
    let _phase = tracing::info_span!("tables").entered();
    let (old, new) = rayon::join(|| Database::of(base), || Database::of(head.index));
    let (old, new) = (old?, new?);
    let schemas = Schemas { old: &old.schema, new: &new.schema };
    schemas.list_changes(diff);

    let mut breaks = Breaks::default();
    schemas.check_uses(&new.uses, &mut breaks);
    schemas.check_models(&mut breaks);
    let mut users: BTreeMap<&SymbolId, Vec<ReverseEdgeRow>> = BTreeMap::new();
    for BrokenReference { symbol, target, .. } in breaks.certain.iter().chain(&breaks.possible) {
        let edge =
            ReverseEdgeRow { dst: target.clone(), src: symbol.clone(), kind: EdgeKind::Reference, confidence: 1.0 };
        users.entry(target).or_default().push(edge);
    }
    diff.seeds.extend(users.into_iter().map(|(id, users)| Seed { id: id.clone(), users }));
    Ok(breaks)
}

struct Schemas<'a> {
    old: &'a Schema,
    new: &'a Schema,
}

impl Schemas<'_> {
    /// The columns of a table that came or went are not listed.
    fn list_changes(&self, diff: &mut ServiceDiff) {
        let tables: BTreeSet<&String> = self.old.tables.keys().chain(self.new.tables.keys()).collect();
        let new_tables: BTreeSet<String> =
            tables.iter().filter_map(|table| self.new_name(table, "")).map(str::to_lowercase).collect();
        for table in tables {
            diff.changes.tables.extend(self.change(table, "", new_tables.contains(table)));
            if self.old.declared(table, "").is_none() || self.new.declared(table, "").is_none() {
                continue;
            }
            let columns: BTreeSet<&String> =
                [self.old, self.new].iter().flat_map(|schema| schema.tables[table].columns.keys()).collect();
            let new_columns: BTreeSet<String> =
                columns.iter().filter_map(|column| self.new_name(table, column)).map(str::to_lowercase).collect();
            for column in columns {
                diff.changes.columns.extend(self.change(table, column, new_columns.contains(column)));
            }
        }
    }

    /// `is_new_name` says whether something else was renamed to it, which is then listed in its place.
    fn change(&self, table: &str, column: &str, is_new_name: bool) -> Option<ServiceChange> {
        let (schema, named, mut change) = match (self.old.declared(table, column), self.new.declared(table, column)) {
            (Some(old), None) => (self.old, old, ChangeKind::Removed),
            (None, Some(new)) if !is_new_name => (self.new, new, ChangeKind::Added),
            _ => return None,
        };
        let id = schema.id_of(table, column)?;
        let mut name = id.key().to_owned();
        if let Some(new_name) = self.new_name(table, column) {
            change = ChangeKind::Renamed;
            name = format!("{name} to {new_name}");
        }
        let declarer = named.declarers.iter().find(|declarer| !paths::is_test(declarer.id.path()))?;
        Some(ServiceChange { id, name, change, file: declarer.id.path().into(), line: declarer.line })
    }

    /// What a migration has renamed something of the base to.
    fn new_name(&self, table: &str, column: &str) -> Option<&str> {
        if self.old.declared(table, column).is_none() || self.new.declared(table, column).is_some() {
            return None;
        }
        let key = self.new.renames.get(&(table.to_owned(), column.to_owned()))?;
        let renamed = if column.is_empty() { self.new.declared(key, "") } else { self.new.declared(table, key) };
        renamed.map(|named| named.name.as_str())
    }

    fn check_uses(&self, uses: &[Use], breaks: &mut Breaks) {
        let is_there = |used: &Use| self.new.declared(&used.table, &used.column).is_some();
        let found: BTreeSet<(&SymbolId, u32, &str)> = uses
            .iter()
            .filter(|used| is_there(used))
            .map(|used| (&used.user, used.line, used.column.as_str()))
            .collect();
        for used in uses.iter().filter(|used| !is_there(used) && used.certainty != Certainty::Indirect) {
            // A use of a table that is gone is reported once, and not for each column. A table whose columns are not
            // known, as after `CREATE TABLE … AS SELECT`, may have any.
            let has_columns = self.new.tables.get(&used.table).is_some_and(|table| !table.columns.is_empty());
            let is_of_known_table = has_columns && self.new.declared(&used.table, "").is_some();
            let is_of_another_table =
                used.certainty != Certainty::Sure && found.contains(&(&used.user, used.line, used.column.as_str()));
            if !used.column.is_empty() && (!is_of_known_table || is_of_another_table) {
                continue;
            }
            let table = self.old.table_key(&used.table);
            let column = self.old.column_key(&table, &used.column, used.is_by_model);
            let Some(reference) = self.reference(&used.user, used.line, &table, &column) else { continue };
            match self.doubt(used, &table) {
                Some(doubt) => breaks.add_possible(reference, doubt),
                None => breaks.certain.push(reference),
            }
        }
    }

    fn doubt(&self, used: &Use, table: &str) -> Option<&'static str> {
        let is_dropped = self.new.dropped.contains(&(table.to_owned(), String::new()));
        if used.certainty == Certainty::Perhaps {
            Some("the name may belong to another table of the query")
        } else if paths::is_test(used.user.path()) && !used.is_by_model {
            Some("the test may have a schema of its own")
        } else if !is_dropped && self.new.tables.values().all(|table| table.named.declarers.is_empty()) {
            Some("the schema may now be kept elsewhere")
        } else {
            None
        }
    }

    /// Finds the models that still map what a migration has dropped.
    fn check_models(&self, breaks: &mut Breaks) {
        for (table, column) in &self.new.dropped {
            let Some(Named { declarers, .. }) = self.new.named(table, column) else { continue };
            for model in declarers.iter().filter(|declarer| declarer.is_model) {
                let Some(reference) = self.reference(&model.id, model.line, table, column) else { continue };
                if column.is_empty() {
                    breaks.add_possible(reference, "the migration may only have moved its model");
                } else {
                    breaks.certain.push(reference);
                }
            }
        }
    }

    /// The break of a use, if the base had what it names.
    fn reference(&self, user: &SymbolId, line: u32, table: &str, column: &str) -> Option<BrokenReference> {
        self.old.declared(table, column)?;
        let target = self.old.id_of(table, column)?;
        let (rule, noun) =
            if column.is_empty() { (UseRule::MissingTable, "table") } else { (UseRule::MissingColumn, "column") };
        let fate = match self.new_name(table, column) {
            Some(new_name) => format!("was renamed to {new_name}"),
            None if self.new.declared(table, column).is_some() => "has another name in its model".into(),
            None => "was dropped".into(),
        };
        let reason = format!("the {noun} {} {fate}", target.key());
        Some(BrokenReference { file: user.path().into(), line, symbol: user.clone(), target, rule, reason })
    }
}
