//! Finds which class is the model of which table, and which columns it has of its own or from its bases.
//!
//! Invariant: a class inherits the columns of those bases only that have no table themselves.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Wire};
use crate::query::services::{holder, of_kind};
use crate::semantics::frameworks::tables::{IF_DERIVED, MAY_SHARE, MODEL, UNLESS_SHARED};
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::tables::{EdgeRow, ReverseEdgeRow, WiringRow};

/// How many levels of bases and subclasses are followed.
const MAX_DEPTH: usize = 8;

#[derive(Default)]
pub struct Models<'r> {
    /// The rows of the models that have a table of their own.
    pub tables: Vec<&'r WiringRow>,
    /// The rows of those that share the table of a base, each with its name.
    pub sharing: Vec<(&'r str, &'r WiringRow)>,
    /// The row of each column with its table's name. That of a mixin comes once for each table.
    pub columns: Vec<(&'r str, &'r WiringRow)>,
    /// The table of each model, and of each subclass that shares it.
    pub table_of: BTreeMap<SymbolId, &'r str>,
    /// Every class with a row, abstract or not.
    declared: BTreeMap<SymbolId, &'r WiringRow>,
    bases: BTreeMap<SymbolId, Vec<SymbolId>>,
    /// The edges from the symbols whose rows name a class that is defined elsewhere.
    naming_edges: Vec<EdgeRow>,
}

impl<'r> Models<'r> {
    pub fn find(index: &Index, rows: &'r [WiringRow]) -> Result<Self> {
        let model_rows: Vec<&WiringRow> = of_kind(rows, Wire::Table).filter(|row| row.verb == MODEL).collect();
        let namers = model_rows.iter().filter(|row| row.target_line != 0).map(|row| holder(row));
        let mut models = Self { naming_edges: edges_from(index, &namers.collect())?, ..Self::default() };
        for &row in &model_rows {
            let class = models.class_declared_by(row);
            if class.is_top_level() {
                models.tables.push(row);
            } else if row.target_line == 0 || holder(row).name() != row.name || !models.declared.contains_key(&class) {
                // A table that is only named after the property that holds its set gives way to any other row.
                models.declared.insert(class, row);
            }
        }
        models.read_bases(index)?;
        models.assign_tables();
        models.assign_columns(rows);
        models.add_subclasses(index)?;
        Ok(models)
    }

    /// The class that a model's row is about. It is the top level of the row's file if there is none.
    pub fn class_declared_by(&self, row: &WiringRow) -> SymbolId {
        if row.target_line == 0 {
            return holder(row);
        }
        let mut edges = run_of(&self.naming_edges, &holder(row)).iter();
        let naming = edges.find(|edge| edge.lines.contains(&row.target_line) && edge.dst.name() == row.target);
        naming.map_or_else(|| row.path.top_level(), |edge| edge.dst.clone())
    }

    fn read_bases(&mut self, index: &Index) -> Result<()> {
        let mut unread: BTreeSet<SymbolId> = self.declared.keys().cloned().collect();
        for _ in 0..MAX_DEPTH {
            let mut next = BTreeSet::new();
            for edge in edges_from(index, &unread)? {
                if matches!(edge.kind, EdgeKind::Extends | EdgeKind::Implements) {
                    next.insert(edge.dst.clone());
                    self.bases.entry(edge.src).or_default().push(edge.dst);
                }
            }
            next.retain(|base| !self.bases.contains_key(base));
            unread = next;
        }
        Ok(())
    }

    /// The bases of a class, nearest first, as far as `is_followed` lets them through.
    fn ancestors<'a>(&'a self, class: &'a SymbolId, is_followed: impl Fn(&SymbolId) -> bool) -> Vec<&'a SymbolId> {
        let mut seen = BTreeSet::from([class]);
        let mut found = vec![class];
        let mut position = 0;
        while let Some(&current) = found.get(position) {
            let bases = self.bases.get(current).into_iter().flatten();
            found.extend(bases.filter(|base| is_followed(base) && seen.insert(*base)));
            position += 1;
        }
        found.split_off(1)
    }

    fn assign_tables(&mut self) {
        let mut classes: Vec<(SymbolId, Vec<SymbolId>)> = Vec::new();
        for class in self.declared.keys() {
            classes.push((class.clone(), self.ancestors(class, |_| true).into_iter().cloned().collect()));
        }
        // A base has fewer ancestors than its subclasses, so it is settled before them.
        classes.sort_by_key(|(_, ancestors)| ancestors.len());
        for (class, ancestors) in classes {
            let row = self.declared[&class];
            let is_sure = |row: &WiringRow| row.owner.is_empty() || row.owner == MAY_SHARE;
            if !is_sure(row) && !ancestors.iter().filter_map(|base| self.declared.get(base)).any(|row| is_sure(row)) {
                continue;
            }
            let inherited = ancestors.iter().find_map(|base| self.table_of.get(base).copied());
            let has_own_table = match row.owner.as_str() {
                IF_DERIVED => true,
                UNLESS_SHARED | MAY_SHARE => inherited.is_none(),
                other => other.is_empty(),
            };
            if has_own_table && !row.name.is_empty() {
                self.tables.push(row);
                self.table_of.insert(class, &row.name);
            } else if let Some(table) = inherited {
                self.sharing.push((table, row));
                self.table_of.insert(class, table);
            }
        }
    }

    fn assign_columns(&mut self, rows: &'r [WiringRow]) {
        let mut by_class: BTreeMap<SymbolId, Vec<&WiringRow>> = BTreeMap::new();
        let mut columns = Vec::new();
        for row in of_kind(rows, Wire::Column).filter(|row| row.verb == MODEL) {
            let mut class = holder(row);
            if !self.declared.contains_key(&class) {
                class = SymbolId::new(&row.path, class.qualified().rsplit_once('.').map_or("", |(owner, _)| owner));
            }
            if row.owner.is_empty() || self.declared.get(&class).is_some_and(|model| model.name == row.owner) {
                by_class.entry(class).or_default().push(row);
            } else {
                columns.push((row.owner.as_str(), row));
            }
        }
        for (class, &table) in &self.table_of {
            let mixins = self.ancestors(class, |base| !self.table_of.contains_key(base));
            for owner in [class].into_iter().chain(mixins) {
                columns.extend(by_class.get(owner).into_iter().flatten().map(|&row| (table, row)));
            }
        }
        self.columns = columns;
    }

    /// A subclass that declares no table, such as a proxy, uses that of its base.
    fn add_subclasses(&mut self, index: &Index) -> Result<()> {
        let mut unread: BTreeSet<SymbolId> = self.table_of.keys().cloned().collect();
        for _ in 0..MAX_DEPTH {
            let ids: Vec<&str> = unread.iter().map(SymbolId::as_str).collect();
            let edges = index.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))?;
            unread.clear();
            for edge in edges {
                if edge.kind == EdgeKind::Extends && !self.table_of.contains_key(&edge.src) {
                    self.table_of.insert(edge.src.clone(), self.table_of[&edge.dst]);
                    unread.insert(edge.src);
                }
            }
        }
        Ok(())
    }
}

/// The edges that start at some symbols, without guesses.
pub fn edges_from(index: &Index, sources: &BTreeSet<SymbolId>) -> Result<Vec<EdgeRow>> {
    let ids: Vec<&str> = sources.iter().map(SymbolId::as_str).collect();
    let mut edges = index.rows::<EdgeRow>(Keys::AnyOf(&ids))?;
    edges.retain(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
    Ok(edges)
}
