//! Finds the code that reads or writes a table or a column, from queries and from the edges to models and their fields.
//!
//! Invariant: a migration is no user. It ran against the schema of its own day.

use std::collections::{BTreeMap, BTreeSet};

use super::models::{Models, edges_from};
use super::schema::Schema;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Wire};
use crate::base::paths;
use crate::query::relations::LinkKind;
use crate::query::services::{holder, of_kind};
use crate::semantics::frameworks::tables::{LITERAL_SQL, PERHAPS, WRITE, is_migration};
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::tables::{EdgeRow, ReverseEdgeRow, WiringRow};

#[derive(Clone)]
pub struct Use {
    pub user: SymbolId,
    pub line: u32,
    /// It is `Reads` or `Writes`.
    pub kind: LinkKind,
    pub table: String,
    /// It is empty for a use of the table itself.
    pub column: String,
}

/// A table that only literal SQL names is added to the schema, since its declaration may be kept elsewhere.
pub fn find(index: &Index, rows: &[WiringRow], models: &Models, schema: &mut Schema) -> Result<Vec<Use>> {
    let mut uses = through_models(index, models)?;
    let mut tables_on_line: BTreeMap<(SymbolId, u32), Vec<String>> = BTreeMap::new();
    for used in uses.iter().filter(|used| used.column.is_empty()) {
        tables_on_line.entry((used.user.clone(), used.line)).or_default().push(used.table.clone());
    }
    for query in of_kind(rows, Wire::Query).filter(|query| !is_migration(&query.path)) {
        let kind = if query.verb == WRITE { LinkKind::Writes } else { LinkKind::Reads };
        let user = holder(query);
        let of_table = |table| Use { user: user.clone(), line: query.line, kind, table, column: String::new() };
        if query.name.is_empty() {
            let tables = match tables_on_line.get(&(user.clone(), query.line)) {
                Some(tables) => tables.clone(),
                None => Vec::from_iter(table_around(&user, models)),
            };
            for table in tables {
                add_columns(&of_table(table), &query.target, schema, &mut uses);
            }
            continue;
        }
        let used = of_table(schema.table_key(&query.name));
        let is_dropped = schema.dropped.contains(&(used.table.clone(), String::new()));
        if query.owner == LITERAL_SQL && !is_dropped && !paths::is_test(&query.path) {
            let name = schema.table_name(&query.name).to_owned();
            schema.table(&name);
        }
        add_columns(&used, &query.target, schema, &mut uses);
        uses.push(used);
    }
    Ok(uses)
}

/// The table of the model that a symbol is, or is a member of.
fn table_around(symbol: &SymbolId, models: &Models) -> Option<String> {
    let owner = symbol.qualified().rsplit_once('.').map_or("", |(owner, _)| owner);
    let table = models.table_of.get(symbol).or(models.table_of.get(&SymbolId::new(symbol.path(), owner)))?;
    Some(table.to_lowercase())
}

/// The columns after a `;` are only read, as those in the condition of an update are.
fn add_columns(of_table: &Use, columns: &str, schema: &Schema, uses: &mut Vec<Use>) {
    let (own, only_read) = columns.split_once(';').unwrap_or((columns, ""));
    for (names, kind) in [(own, of_table.kind), (only_read, LinkKind::Reads)] {
        for name in names.split(',').filter(|name| !name.is_empty()) {
            let column = schema.column_key(&of_table.table, name.trim_start_matches(PERHAPS));
            uses.push(Use { kind, column, ..of_table.clone() });
        }
    }
}

fn through_models(index: &Index, models: &Models) -> Result<Vec<Use>> {
    let mut columns_of: BTreeMap<SymbolId, Vec<(&str, &str)>> = BTreeMap::new();
    for &(table, row) in &models.columns {
        let field = holder(row);
        if !field.is_top_level() && !models.table_of.contains_key(&field) {
            columns_of.entry(field).or_default().push((table, &row.name));
        }
    }
    let targets: BTreeSet<&str> = models.table_of.keys().chain(columns_of.keys()).map(SymbolId::as_str).collect();
    let mut users = BTreeSet::new();
    for edge in index.rows::<ReverseEdgeRow>(Keys::AnyOf(&Vec::from_iter(targets)))? {
        let is_use = is_query(edge.kind) || columns_of.contains_key(&edge.dst);
        if is_use && !is_migration(edge.src.path()) {
            users.insert(edge.src);
        }
    }

    let edges = edges_from(index, &users)?;
    let mut uses = Vec::new();
    for edge in &edges {
        if is_query(edge.kind)
            && let Some(table) = models.table_of.get(&edge.dst)
        {
            add_on_each_line(edge, table, "", &mut uses);
        }
        let Some(columns) = columns_of.get(&edge.dst) else { continue };
        for (table, column) in columns {
            // The field of a mixin is a column of several tables. Those are meant whose models the user names.
            let names_model = |other: &EdgeRow| models.table_of.get(&other.dst) == Some(table);
            if columns.len() == 1 || run_of(&edges, &edge.src).iter().any(names_model) {
                add_on_each_line(edge, table, column, &mut uses);
            }
        }
    }
    Ok(uses)
}

fn is_query(kind: EdgeKind) -> bool {
    matches!(kind, EdgeKind::Read | EdgeKind::Write)
}

fn add_on_each_line(edge: &EdgeRow, table: &str, column: &str, uses: &mut Vec<Use>) {
    let kind = match edge.kind {
        EdgeKind::Write | EdgeKind::Construct => LinkKind::Writes,
        EdgeKind::Overrides => return,
        _ => LinkKind::Reads,
    };
    for &line in &edge.lines {
        let (table, column) = (table.to_lowercase(), column.to_lowercase());
        uses.push(Use { user: edge.src.clone(), line, kind, table, column });
    }
}
