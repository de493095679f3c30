//! Applies schemas and migrations in order, to find which tables and columns are left.
//!
//! Invariant: only a migration can drop a table. Elsewhere that is how a program resets or cleans up its database.

use std::collections::BTreeSet;
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::schema::{Declarer, Named, Schema, Table};
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::query::services::holder;
use crate::semantics::frameworks::tables::{CREATE, DROP, MODEL, RENAME, REVISION, is_migration};
use crate::store::tables::WiringRow;

/// The rows of one file, which are never none.
type File<'r> = &'r [WiringRow];

pub fn replay(rows: &[WiringRow], schema: &mut Schema) {
    let (dumps, others): (Vec<File>, Vec<File>) = in_order(rows).into_iter().partition(|file| is_dump(&file[0].path));
    for row in dumps.into_iter().flatten() {
        // A schema whose models are no classes, as Prisma's, is all that there is.
        if is_change(row) || row.verb == MODEL {
            apply(row, if row.verb == MODEL { CREATE } else { &row.verb }, schema);
        }
    }
    // A dump already has the effect of the last migration that made something in it, and of all before that.
    let mut first_pending: FxHashMap<&str, usize> = FxHashMap::default();
    for (position, file) in others.iter().enumerate() {
        if is_migration(&file[0].path) && file.iter().any(|row| named_by(row, schema).is_some()) {
            first_pending.insert(series(&file[0].path), position + 1);
        }
    }
    let mut changes: Vec<&WiringRow> = Vec::new();
    for (position, file) in others.iter().enumerate() {
        if first_pending.get(series(&file[0].path)).is_none_or(|first| position >= *first) {
            changes.extend(file.iter().filter(|row| is_change(row)));
        }
    }
    let mut made_earlier = FxHashSet::default();
    for of_series in changes.chunk_by(|left, right| series(&left.path) == series(&right.path)) {
        apply_series(of_series, &mut made_earlier, schema);
    }
    let mut dropped = mem::take(&mut schema.dropped);
    dropped.retain(|(table, column)| schema.named(table, column).is_none());
    schema.dropped = dropped;
    for row in others.into_iter().flatten().filter(|row| row.verb == RENAME) {
        let old = match row.kind {
            Wire::Table => (schema.table_key(&row.name), String::new()),
            _ => (schema.table_key(&row.owner), row.name.to_lowercase()),
        };
        schema.renames.insert(old, row.target.to_lowercase());
    }
}

/// Two series that make the same table are for different databases, such as MySQL and SQLite. What one drops from that
/// table then stays in the other's. `made_earlier` has the keys of the tables that the series before this one made.
fn apply_series(changes: &[&WiringRow], made_earlier: &mut FxHashSet<String>, schema: &mut Schema) {
    let creations =
        changes.iter().filter(|row| row.kind == Wire::Table && row.verb == CREATE && is_migration(&row.path));
    let made: BTreeSet<String> = creations.map(|row| schema.table_key(&row.name)).collect();
    let of_others: Vec<Table> =
        made.iter().filter(|key| made_earlier.contains(*key)).filter_map(|key| schema.tables.remove(key)).collect();
    for row in changes {
        apply(row, &row.verb, schema);
    }
    for table in of_others {
        schema.table(&table.named.name).columns.extend(table.columns);
    }
    made_earlier.extend(made);
}

/// Adds each schema and migration to the declarers of what it made, if that is still there.
pub fn add_declarers(rows: &[WiringRow], schema: &mut Schema) {
    for row in in_order(rows).into_iter().flatten() {
        let declarer = || Declarer { id: holder(row), line: row.line, is_model: false };
        if let Some(named) = named_by(row, schema) {
            named.declarers.push(declarer());
        }
        // A renamed table keeps its columns, which no row may have made under its new name.
        if row.kind == Wire::Table && row.verb == RENAME {
            let key = schema.table_key(&row.target);
            let columns = schema.tables.get_mut(&key).into_iter().flat_map(|table| table.columns.values_mut());
            for column in columns.filter(|column| column.declarers.is_empty()) {
                column.declarers.push(declarer());
            }
        }
    }
}

fn is_change(row: &WiringRow) -> bool {
    row.kind != Wire::Query && [CREATE, DROP, RENAME].contains(&row.verb.as_str())
}

/// Whether the file is a whole schema, as tools write one out after they have run the migrations.
fn is_dump(path: &str) -> bool {
    let name = paths::file_name(path).to_lowercase();
    let stem = paths::without_extension(&name);
    match paths::extension(&name) {
        "prisma" => true,
        "sql" | "rb" => !is_versioned(stem) && ["schema", "structure", "latest"].iter().any(|end| stem.ends_with(end)),
        _ => false,
    }
}

fn is_versioned(name: &str) -> bool {
    name.trim_start_matches(['v', 'V']).starts_with(|first: char| first.is_ascii_digit())
}

/// The folder that the migrations of one database share.
fn series(path: &str) -> &str {
    paths::folders_above(path).find(|folder| !is_versioned(paths::file_name(folder))).unwrap_or_default()
}

/// The files outside tests. Migrations come last, by their chain of revisions or else by the numbers in their paths.
fn in_order(rows: &[WiringRow]) -> Vec<File<'_>> {
    let mut files: Vec<File> = rows.chunk_by(|left, right| left.path == right.path).collect();
    files.retain(|file| !paths::is_test(&file[0].path));
    let depths = revision_depths(rows);
    files.sort_by_cached_key(|file| {
        let path = &file[0].path;
        let revision = file.iter().find(|row| row.verb == REVISION);
        let depth = revision.and_then(|row| depths.get(row.name.as_str()).copied());
        (!is_dump(path), is_migration(path), natural_key(series(path)), depth, natural_key(path))
    });
    files
}

/// How many revisions come before each.
fn revision_depths(rows: &[WiringRow]) -> FxHashMap<&str, usize> {
    let revisions: Vec<&WiringRow> = rows.iter().filter(|row| row.verb == REVISION).collect();
    let mut waiting_for: FxHashMap<&str, usize> = revisions.iter().map(|row| (row.name.as_str(), 0)).collect();
    let mut successors: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for row in &revisions {
        for earlier in row.target.split(',') {
            if waiting_for.contains_key(earlier) {
                successors.entry(earlier).or_default().push(&row.name);
                *waiting_for.entry(&row.name).or_default() += 1;
            }
        }
    }
    let mut depths = FxHashMap::default();
    let mut ready: Vec<&str> = waiting_for.iter().filter(|(_, count)| **count == 0).map(|(name, _)| *name).collect();
    let mut depth = 0;
    while !ready.is_empty() {
        for revision in mem::take(&mut ready) {
            depths.insert(revision, depth);
            for later in successors.remove(revision).unwrap_or_default() {
                let count = waiting_for.entry(later).or_default();
                *count -= 1;
                if *count == 0 {
                    ready.push(later);
                }
            }
        }
        depth += 1;
    }
    depths
}

/// Sorts `V2__a` before `V2_1__b`, and both before `V10__c`.
fn natural_key(path: &str) -> Vec<u8> {
    let path = path.replace("__", " ");
    let mut key = Vec::new();
    for run in path.as_bytes().chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|digit| **digit == b'0').count()..];
            key.extend([b'0', u8::try_from(digits.len()).unwrap_or(u8::MAX)]);
            key.extend(digits);
        } else {
            key.extend(run);
        }
    }
    key
}

/// The table or column that the row makes, if the schema has it.
fn named_by<'s>(row: &WiringRow, schema: &'s mut Schema) -> Option<&'s mut Named> {
    let name = match row.verb.as_str() {
        CREATE => &row.name,
        RENAME => &row.target,
        _ => return None,
    };
    if row.kind == Wire::Table {
        let key = schema.table_key(name);
        return Some(&mut schema.tables.get_mut(&key)?.named);
    }
    let key = schema.table_key(&row.owner);
    schema.tables.get_mut(&key)?.columns.get_mut(&name.to_lowercase())
}

fn apply(row: &WiringRow, verb: &str, schema: &mut Schema) {
    match row.kind {
        Wire::Table => change_table(row, verb, schema),
        Wire::Column if !row.owner.is_empty() => change_column(row, verb, schema),
        _ => {}
    }
}

fn change_table(row: &WiringRow, verb: &str, schema: &mut Schema) {
    let name = schema.table_name(&row.name).to_owned();
    let key = name.to_lowercase();
    if verb == CREATE {
        schema.table(&name);
    } else if is_migration(&row.path) {
        let old = schema.tables.remove(&key);
        schema.dropped.insert((key, String::new()));
        if verb == RENAME {
            let new_name = schema.table_name(&row.target).to_owned();
            schema.table(&new_name).columns.extend(old.unwrap_or_default().columns);
        }
    }
}

fn change_column(row: &WiringRow, verb: &str, schema: &mut Schema) {
    let table_name = schema.table_name(&row.owner).to_owned();
    let table_key = table_name.to_lowercase();
    let table = schema.table(&table_name);
    if verb == CREATE {
        table.column(&row.name);
        return;
    }
    // A migration may name a relation by its field, without the `_id` of its column.
    let written = row.name.to_lowercase();
    let is_relation = !table.columns.contains_key(&written) && table.columns.contains_key(&format!("{written}_id"));
    let suffix = if is_relation && paths::extension(&row.path) != "sql" { "_id" } else { "" };
    let old_key = written + suffix;
    table.columns.remove(&old_key);
    schema.dropped.insert((table_key, old_key));
    if verb == RENAME {
        let new_name = format!("{}{suffix}", row.target);
        schema.table(&table_name).column(&new_name);
    }
}
