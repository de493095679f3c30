//! Words a table of the database as an entry of an architecture.

use std::collections::BTreeMap;

use serde_json::json;

use super::entries::{Entry, listed};
use crate::base::ids::SymbolId;
use crate::base::text::count;
use crate::query::relations::{Label, LinkKind};
use crate::query::services::{Services, Thing};

/// A table, with the symbols of the surveyed folder that use it.
pub struct Table<'a> {
    thing: &'a Thing,
    columns: Vec<&'a str>,
    declarers: Vec<&'a SymbolId>,
    readers: Vec<&'a SymbolId>,
    writers: Vec<&'a SymbolId>,
}

/// The tables that the files which `covers` accepts declare or use, the most used first.
pub fn covered(services: &Services, covers: impl Fn(&str) -> bool) -> Vec<Table<'_>> {
    let mut columns: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for column in services.labelled(Label::Column) {
        columns.entry(&column.realm).or_default().push(&column.name);
    }
    let mut tables = Vec::new();
    for thing in services.labelled(Label::Table) {
        let [declarers, readers, writers] = [LinkKind::Declares, LinkKind::Reads, LinkKind::Writes].map(|kind| {
            let mut sources = services.sources(&thing.id, kind);
            sources.retain(|id| covers(id.path()));
            sources
        });
        if declarers.len() + readers.len() + writers.len() > 0 {
            let columns = columns.remove(thing.name.as_str()).unwrap_or_default();
            tables.push(Table { thing, columns, declarers, readers, writers });
        }
    }
    tables.sort_by_key(|table| std::cmp::Reverse(table.readers.len() + table.writers.len()));
    tables
}

pub fn entry(table: Table) -> Entry {
    let Table { thing, columns, declarers, readers, writers } = table;
    let json = json!({
        "id": thing.id,
        "name": thing.name,
        "file": thing.file,
        "line": thing.line,
        "columns": columns,
        "declaredIn": declarers,
        "readBy": readers,
        "writtenBy": writers,
    });
    let place = if thing.file.is_empty() { "(not declared)".into() } else { format!("{}:{}", thing.file, thing.line) };
    let users = format!(" {place}, {}, {}", count(readers.len(), "reader"), count(writers.len(), "writer"));
    Entry::new(thing.name.clone(), json).with_detail(&users).with_detail(&listed(": ", &columns))
}
