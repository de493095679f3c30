//! Finds what a name in a `wiring` row means, from the edges that the linker made on its line.
//!
//! Invariant: no name is resolved here. Every answer is the target of an edge, and never of a candidate edge.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::of_kind;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Wire};
use crate::semantics::frameworks::script::nest;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, WiringRow};

/// The targets of some edges, arranged for looking them up.
#[derive(Default)]
pub struct References<'e> {
    /// The targets on each line of each file.
    by_line: FxHashMap<(&'e str, u32), Vec<&'e SymbolId>>,
    /// What each bare name means in each file, or `None` if it means several symbols. This is needed because an edge
    /// does not have every line of a name that is repeated.
    by_name: FxHashMap<(&'e str, &'e str), Option<&'e SymbolId>>,
    /// What each caller calls, or `None` if it calls several symbols.
    only_callees: FxHashMap<&'e SymbolId, Option<&'e SymbolId>>,
    /// The uses of the fields of each name in each file.
    field_uses: FxHashMap<(&'e str, &'e str), Vec<&'e EdgeRow>>,
    overriders: FxHashMap<&'e SymbolId, Vec<&'e SymbolId>>,
}

/// Reads the edges of the files with routes or mounts, and those of the functions that the mounts call.
pub fn edges_of(index: &Index, rows: &[WiringRow]) -> Result<Vec<EdgeRow>> {
    let routing_rows = of_kind(rows, Wire::Route).chain(of_kind(rows, Wire::Mount));
    let routing_rows = routing_rows.chain(of_kind(rows, Wire::Application).filter(|row| row.verb == nest::NAME));
    let files: BTreeSet<&FilePath> = routing_rows.map(|row| &row.path).collect();
    let top_levels: BTreeSet<SymbolId> = files.into_iter().map(FilePath::top_level).collect();
    let sorted_top_levels: Vec<&str> = top_levels.iter().map(SymbolId::as_str).collect();
    let mut edges = index.rows::<EdgeRow>(Keys::InFiles(&sorted_top_levels))?;

    let mount_lines: FxHashSet<(&str, u32)> =
        of_kind(rows, Wire::Mount).map(|mount| (mount.path.as_str(), mount.target_line)).collect();
    let mut unread_callees = BTreeSet::new();
    for call in edges.iter().filter(|edge| edge.kind == EdgeKind::Call) {
        let is_in_mount = call.lines.iter().any(|&line| mount_lines.contains(&(call.src.path(), line)));
        if is_in_mount && !top_levels.contains(&call.dst.top_level()) {
            unread_callees.insert(call.dst.as_str());
        }
    }
    let unread_callees: Vec<&str> = unread_callees.into_iter().collect();
    let edges_of_callees = index.rows::<EdgeRow>(Keys::AnyOf(&unread_callees))?;
    edges.extend(edges_of_callees);
    Ok(edges)
}

impl<'e> References<'e> {
    pub fn new(edges: &'e [EdgeRow]) -> Self {
        let mut references = Self::default();
        for edge in edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE) {
            // A field is never a handler, and must not make the name of one ambiguous.
            if edge.kind.is_use_of_member() {
                references.field_uses.entry((edge.src.path(), edge.dst.name())).or_default().push(edge);
            } else {
                references.add(edge);
            }
        }
        references
    }

    fn add(&mut self, edge: &'e EdgeRow) {
        let path = edge.src.path();
        let target = &edge.dst;
        for &line in &edge.lines {
            let on_line = self.by_line.entry((path, line)).or_default();
            if on_line.last() != Some(&target) {
                on_line.push(target);
            }
        }
        let meaning = self.by_name.entry((path, target.name())).or_insert(Some(target));
        if *meaning != Some(target) {
            *meaning = None;
        }
        if edge.kind == EdgeKind::Overrides {
            self.overriders.entry(target).or_default().push(&edge.src);
        }
        if edge.kind == EdgeKind::Call {
            self.only_callees.entry(&edge.src).and_modify(|callee| *callee = None).or_insert(Some(target));
        }
    }

    /// The one symbol that a function calls. Such a function may do no more than hand on what the other returns.
    pub fn only_callee(&self, caller: &SymbolId) -> Option<&'e SymbolId> {
        *self.only_callees.get(caller)?
    }

    /// The methods that implement one of an interface.
    pub fn overriders(&self, method: &SymbolId) -> &[&'e SymbolId] {
        self.overriders.get(method).map_or(&[], Vec::as_slice)
    }

    /// The field of this name that a line uses, or else the only one that the file uses.
    pub fn field(&self, path: &'e str, line: u32, name: &'e str) -> Option<&'e SymbolId> {
        let uses = self.field_uses.get(&(path, name))?;
        if uses.iter().all(|edge| edge.dst == uses[0].dst) {
            return Some(&uses[0].dst);
        }
        uses.iter().find(|edge| edge.lines.contains(&line)).map(|edge| &edge.dst)
    }

    pub fn on_line(&self, path: &'e str, line: u32) -> &[&'e SymbolId] {
        self.by_line.get(&(path, line)).map_or(&[], Vec::as_slice)
    }

    /// What `users.router` means on a line that also uses its own file's `router`.
    pub fn member_of_other_file(&self, path: &'e str, line: u32, expression: &str) -> Option<&'e SymbolId> {
        let (qualifier, name) = expression.rsplit_once(['.', ':'])?;
        let on_line = self.on_line(path, line).iter().copied();
        let mut members = on_line.filter(|target| target.name() == name && target.path() != path);
        // In `(users.router, carts.router)`, the name of the module tells which is meant.
        let module = qualifier.trim_end_matches(':').rsplit(['.', ':']).next().unwrap_or_default();
        let in_module = members.clone().find(|target| target.path().split(['/', '.']).any(|part| part == module));
        in_module.or_else(|| members.next())
    }

    /// What an expression on a line means. For `a.b` that is `b`, and for `wrap(a.b)` it is `b` or else `wrap`.
    pub fn named(&self, path: &'e str, line: u32, expression: &'e str) -> Option<&'e SymbolId> {
        let on_line = self.on_line(path, line);
        for part in expression.rsplit(['(', ')', ',']) {
            let name = part.rsplit(['.', ':']).next().unwrap_or_default();
            if name.is_empty() {
                continue;
            }
            if let Some(target) = on_line.iter().find(|target| target.name() == name) {
                return Some(target);
            }
            if let Some(Some(target)) = self.by_name.get(&(path, name)) {
                return Some(target);
            }
        }
        None
    }
}
