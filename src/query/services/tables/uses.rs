//! Finds the code that reads or writes a table or a column, from queries and from the edges to models and their fields.
//!
//! Invariant: a migration is no user. It ran against the schema of its own day.

use std::collections::{BTreeMap, BTreeSet};

use super::models::{Models, edges_from};
use super::schema::Schema;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Wire};
use crate::base::paths;
use crate::query::relations::LinkKind;
use crate::query::services::{holder, of_kind};
use crate::semantics::frameworks::tables::{INSTEAD, LITERAL_SQL, ONE_OF, PERHAPS, WRITE, is_migration};
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::tables::{EdgeRow, ReverseEdgeRow, SymbolRow, WiringRow};

#[derive(Clone)]
pub struct Use {
    pub user: SymbolId,
    /// It is 0 for an indirect use.
    pub line: u32,
    /// It is `Reads` or `Writes`.
    pub kind: LinkKind,
    pub table: String,
    /// It is empty for a use of the table itself.
    pub column: String,
    pub certainty: Certainty,
    /// Whether the code names a model and its fields, and not the table and its columns themselves.
    pub is_by_model: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    Sure,
    /// The column is of one of the tables that have a use of it on this line.
    OneOf,
    Perhaps,
    /// The user only names a constant that holds the query.
    Indirect,
}

impl Use {
    fn of_table(user: &SymbolId, line: u32, kind: LinkKind, table: String) -> Self {
        Self {
            user: user.clone(),
            line,
            kind,
            table,
            column: String::new(),
            certainty: Certainty::Sure,
            is_by_model: true,
        }
    }
}

/// A table that only literal SQL names is added to the schema, since its declaration may be kept elsewhere.
pub fn find(index: &Index, rows: &[WiringRow], models: &Models, schema: &mut Schema) -> Result<Vec<Use>> {
    let mut uses = through_models(index, models)?;
    let mut on_line: BTreeMap<(SymbolId, u32), Vec<usize>> = BTreeMap::new();
    for (position, used) in uses.iter().enumerate().filter(|(_, used)| used.column.is_empty()) {
        on_line.entry((used.user.clone(), used.line)).or_default().push(position);
    }
    let first_of_queries = uses.len();
    for query in of_kind(rows, Wire::Query).filter(|query| !is_migration(&query.path)) {
        let kind = if query.verb == WRITE { LinkKind::Writes } else { LinkKind::Reads };
        let user = holder(query);
        let table_line = if query.target_line == 0 { query.line } else { query.target_line };
        if !query.name.is_empty() {
            let is_by_model = query.owner != LITERAL_SQL || schema.is_model_name(&query.name);
            let used = Use { is_by_model, ..Use::of_table(&user, table_line, kind, schema.table_key(&query.name)) };
            let is_dropped = schema.dropped.contains(&(used.table.clone(), String::new()));
            if !is_by_model && !is_dropped && !paths::is_test(&query.path) {
                let name = schema.table_name(&query.name).to_owned();
                schema.table(&name);
            }
            add_columns(&used, query, schema, &mut uses);
            uses.push(used);
            continue;
        }
        let mut tables = Vec::new();
        for &position in on_line.get(&(user.clone(), table_line)).into_iter().flatten() {
            tables.push(uses[position].table.clone());
            if query.owner == INSTEAD {
                uses[position].kind = kind;
            }
        }
        if tables.is_empty() {
            tables.extend(table_around(&user, models));
        }
        for table in tables {
            add_columns(&Use::of_table(&user, table_line, kind, table), query, schema, &mut uses);
        }
    }
    uses.extend(through_constants(index, &uses[first_of_queries..])?);
    Ok(uses)
}

/// Whoever names a constant that holds a query is taken to run it.
fn through_constants(index: &Index, uses: &[Use]) -> Result<Vec<Use>> {
    let mut by_holder: BTreeMap<&str, Vec<&Use>> = BTreeMap::new();
    for used in uses.iter().filter(|used| !used.user.is_top_level()) {
        by_holder.entry(&used.user).or_default().push(used);
    }
    let mut holders = index.rows::<SymbolRow>(Keys::AnyOf(&Vec::from_iter(by_holder.keys().copied())))?;
    holders.retain(|symbol| symbol.kind.is_variable());
    let constants: Vec<&str> = holders.iter().map(|symbol| symbol.id.as_str()).collect();
    let mut indirect = Vec::new();
    for edge in index.rows::<ReverseEdgeRow>(Keys::AnyOf(&constants))? {
        if edge.kind != EdgeKind::Import && edge.confidence >= DEFAULT_MIN_CONFIDENCE {
            for &used in &by_holder[edge.dst.as_str()] {
                indirect.push(Use { user: edge.src.clone(), line: 0, certainty: Certainty::Indirect, ..used.clone() });
            }
        }
    }
    Ok(indirect)
}

/// The table of the model that a symbol is, or is a member of.
fn table_around(symbol: &SymbolId, models: &Models) -> Option<String> {
    let owner = symbol.qualified().rsplit_once('.').map_or("", |(owner, _)| owner);
    let table = models.table_of.get(symbol).or(models.table_of.get(&SymbolId::new(symbol.path(), owner)))?;
    Some(table.to_lowercase())
}

/// The columns after a `;` are only read, as those in the condition of an update are.
fn add_columns(of_table: &Use, query: &WiringRow, schema: &Schema, uses: &mut Vec<Use>) {
    let (own, only_read) = query.target.split_once(';').unwrap_or((&query.target, ""));
    for (names, kind) in [(own, of_table.kind), (only_read, LinkKind::Reads)] {
        for name in names.split(',').filter(|name| !name.is_empty()) {
            let (certainty, name) = match (name.strip_prefix(PERHAPS), name.strip_prefix(ONE_OF)) {
                (Some(name), _) => (Certainty::Perhaps, name),
                (_, Some(name)) => (Certainty::OneOf, name),
                _ => (Certainty::Sure, name),
            };
            let column = schema.column_key(&of_table.table, name, of_table.is_by_model);
            uses.push(Use { line: query.line, kind, column, certainty, ..of_table.clone() });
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
        uses.push(Use { column: column.to_lowercase(), ..Use::of_table(&edge.src, line, kind, table.to_lowercase()) });
    }
}
