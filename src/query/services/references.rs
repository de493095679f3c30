//! Finds what a name in a `wiring` row means, from the edges that the linker made on its line.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::of_kind;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Wire};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, WiringRow};

/// The targets of edges.
#[derive(Default)]
pub struct References<'e> {
    by_line: FxHashMap<(&'e str, u32), Vec<&'e SymbolId>>,
    /// By file and bare name; `None` if there are several. An edge does not have every line of a name that is repeated.
    by_name: FxHashMap<(&'e str, &'e str), Option<&'e SymbolId>>,
    /// By caller; `None` if there are several.
    callees: FxHashMap<&'e str, Option<&'e SymbolId>>,
}

/// Those of the files with routes or mounts, and of what the mounts call.
pub fn edges_of(index: &Index, rows: &[WiringRow]) -> Result<Vec<EdgeRow>> {
    let mounts: FxHashSet<(&str, u32)> = of_kind(rows, Wire::Mount).map(|row| (&*row.path, row.target_line)).collect();
    let paths = of_kind(rows, Wire::Route).chain(of_kind(rows, Wire::Mount)).map(|row| &*row.path);
    let top_levels: BTreeSet<String> =
        paths.collect::<BTreeSet<_>>().into_iter().map(|path| format!("{path}:")).collect();
    let mut edges = index.rows::<EdgeRow>(Keys::InFiles(&top_levels.iter().map(String::as_str).collect::<Vec<_>>()))?;
    let is_mounted = |edge: &&EdgeRow| {
        edge.kind == EdgeKind::Call && edge.lines.iter().any(|line| mounts.contains(&(edge.src.path(), *line)))
    };
    let is_unread = |id: &&SymbolId| !top_levels.contains(&format!("{}:", id.path()));
    let called: BTreeSet<&str> =
        edges.iter().filter(is_mounted).map(|edge| &edge.dst).filter(is_unread).map(SymbolId::as_str).collect();
    edges.extend(index.rows::<EdgeRow>(Keys::AnyOf(&Vec::from_iter(called)))?);
    Ok(edges)
}

impl<'e> References<'e> {
    pub fn new(edges: &'e [EdgeRow]) -> Self {
        let mut found = Self::default();
        for edge in edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE) {
            let (path, target) = (edge.src.path(), &edge.dst);
            edge.lines.iter().for_each(|line| found.by_line.entry((path, *line)).or_default().push(target));
            let named = found.by_name.entry((path, target.name())).or_insert(Some(target));
            *named = named.filter(|known| *known == target);
            if edge.kind == EdgeKind::Call {
                found.callees.entry(&edge.src).and_modify(|known| *known = None).or_insert(Some(target));
            }
        }
        found
    }

    /// Of a function that may only hand on what another returns.
    pub fn only_callee(&self, id: &str) -> Option<&'e SymbolId> {
        *self.callees.get(id)?
    }

    pub fn on_line(&self, path: &'e str, line: u32) -> &[&'e SymbolId] {
        self.by_line.get(&(path, line)).map_or(&[], Vec::as_slice)
    }

    /// What the last name of `a.b` means; of `wrap(a.b)`, that or else `wrap`.
    pub fn named(&self, path: &'e str, line: u32, written: &'e str) -> Option<&'e SymbolId> {
        let names = written.rsplit(['(', ')', ',']).filter_map(|part| part.rsplit(['.', ':']).next());
        let on_line = self.on_line(path, line);
        names.filter(|name| !name.is_empty()).find_map(|name| {
            on_line.iter().copied().find(|id| id.name() == name).or_else(|| *self.by_name.get(&(path, name))?)
        })
    }
}
