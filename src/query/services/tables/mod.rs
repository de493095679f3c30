//! Joins what models, schemas and migrations declare into tables and columns, and ties to them the code that reads or
//! writes them.
//!
//! Invariant: names are compared without regard to case, as SQL compares them, and keep their first spelling.

mod history;
mod models;
mod schema;
mod uses;

use std::collections::BTreeSet;

use super::{Found, Thing};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::tables::{APP_LABEL, CREATE, OR};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, WiringRow};
use models::Models;
pub use schema::{Named, Schema};
pub use uses::{Certainty, Use};

pub fn is_of_tables(row: &WiringRow) -> bool {
    matches!(row.kind, Wire::Table | Wire::Column | Wire::Query)
}

/// The tables of an index, and every use of one.
#[derive(Default)]
pub struct Database {
    pub schema: Schema,
    /// Some are of tables and columns that the schema lacks.
    pub uses: Vec<Use>,
}

impl Database {
    pub fn of(index: &Index) -> Result<Self> {
        Self::from_rows(index, &index.rows(Keys::All)?)
    }

    fn from_rows(index: &Index, rows: &[WiringRow]) -> Result<Self> {
        let mut rows: Vec<WiringRow> = rows.iter().filter(|row| is_of_tables(row)).map(with_app_label).collect();
        if rows.is_empty() {
            return Ok(Self::default());
        }
        choose_names(&mut rows);
        rows.sort_by(|left, right| (&left.path, left.line).cmp(&(&right.path, right.line)));
        let models = Models::find(index, &rows)?;
        let mut schema = Schema::default();
        schema.take_aliases(&models, &rows);
        history::replay(&rows, &mut schema);
        schema.add_models(&models);
        history::add_declarers(&rows, &mut schema);
        let uses = uses::find(index, &rows, &models, &mut schema)?;
        Ok(Self { schema, uses })
    }
}

/// Gives each model whose table may have several names the one that is made, or else the first.
fn choose_names(rows: &mut [WiringRow]) {
    let made = rows.iter().filter(|row| row.kind == Wire::Table && row.verb == CREATE);
    let made: BTreeSet<String> = made.map(|row| row.name.clone()).collect();
    for row in rows.iter_mut().filter(|row| row.kind == Wire::Table) {
        if let Some((first, _)) = row.name.split_once(OR) {
            row.name = row.name.split(OR).find(|name| made.contains(*name)).unwrap_or(first).to_owned();
        }
    }
}

pub(super) fn add(index: &Index, rows: &[WiringRow], found: &mut Found) -> Result<()> {
    let Database { schema, uses } = Database::from_rows(index, rows)?;
    let first_tie = found.ties.len();
    for table in schema.tables.values() {
        add_thing(Label::Table, table.id(), &table.named, "", found);
        for column in table.columns.values() {
            add_thing(Label::Column, table.column_id(column), column, &table.named.name, found);
        }
    }
    for used in uses {
        let Some(id) = schema.id_of(&used.table, &used.column) else { continue };
        found.ties.push(Tie { line: used.line, ..Tie::new(used.user, used.kind, id) });
    }
    add_plain_files(index, first_tie, found)
}

fn add_thing(label: Label, id: SymbolId, named: &Named, table: &str, found: &mut Found) {
    let mut thing = Thing { realm: table.into(), ..Thing::new(label, id.clone(), &named.name) };
    if let Some(first) = named.declarers.first() {
        thing.file = first.id.path().into();
        thing.line = first.line;
    }
    found.things.push(thing);
    for declarer in &named.declarers {
        found.ties.push(Tie { line: declarer.line, ..Tie::new(declarer.id.clone(), LinkKind::Declares, id.clone()) });
    }
}

/// A file that was not parsed has no symbol for its top level, so a thing stands for it where a tie starts there.
fn add_plain_files(index: &Index, first_tie: usize, found: &mut Found) -> Result<()> {
    let sources = found.ties[first_tie..].iter().map(|tie| &tie.from);
    let files: BTreeSet<&str> = sources.filter(|id| id.is_top_level()).map(SymbolId::path).collect();
    for file in index.rows::<FileRow>(Keys::AnyOf(&Vec::from_iter(files)))? {
        if !file.has_facts() {
            let thing = Thing::new(Label::File, file.path.top_level(), paths::file_name(&file.path));
            found.things.push(Thing { file: file.path, line: 1, ..thing });
        }
    }
    Ok(())
}

fn with_app_label(row: &WiringRow) -> WiringRow {
    let mut row = row.clone();
    for text in [&mut row.name, &mut row.owner, &mut row.target] {
        if text.contains(APP_LABEL) {
            *text = text.replace(APP_LABEL, app_label(&row.path));
        }
    }
    row
}

/// `shop` for `shop/models.py`, `shop/models/cart.py` and `shop/migrations/0001_initial.py`.
fn app_label(path: &str) -> &str {
    let package = paths::folders_above(path).find(|folder| matches!(paths::file_name(folder), "models" | "migrations"));
    paths::file_name(paths::parent(package.unwrap_or(path)))
}
