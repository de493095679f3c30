//! Chooses and orders the changed symbols, services and files that a report lists.
//!
//! Invariant: every changed file is accounted for: by its symbols, by its moved folder, by a remark of its own, as
//! a change of policy, or as documentation.

use rustc_hash::FxHashSet;

use crate::base::ids::FilePath;
use crate::base::kinds::FileStatus;
use crate::base::paths;
use crate::delta::Pack;
use crate::delta::changes::{Change, ChangeKind};
use crate::delta::files::{FileChange, Role};
use crate::delta::services::ServiceChange;

/// The changes without those that only lie inside a symbol that was added or removed whole, or that only went
/// along with their folder. Tests come last.
pub fn outermost_changes(pack: &Pack) -> Vec<&Change> {
    let mut shown: Vec<&Change> = Vec::new();
    for in_file in pack.changes.chunk_by(|left, right| left.file == right.file) {
        let mut wholes: Vec<&Change> = Vec::new();
        for change in in_file.iter().filter(|change| !change.goes_with_its_type) {
            if pack.folder_carrying(change).is_some() || wholes.iter().any(|whole| went_along_with(change, whole)) {
                continue;
            }
            shown.push(change);
            if matches!(change.change, ChangeKind::Added | ChangeKind::Removed) {
                wholes.push(change);
            }
        }
    }
    shown.sort_by_key(|change| paths::is_test(&change.file));
    shown
}

/// Whether a symbol lies inside another of the same file, and changed in the same way.
fn went_along_with(inner: &Change, outer: &Change) -> bool {
    let rest_of_key = inner.symbol.key().strip_prefix(outer.symbol.key());
    inner.change == outer.change && rest_of_key.is_some_and(|rest| rest.starts_with('.'))
}

pub struct ListedService<'p> {
    /// `route`, `table`, `column`, `variable` or `resource`.
    pub noun: &'static str,
    pub service: &'p ServiceChange,
}

pub fn title_of_services(pack: &Pack) -> &'static str {
    let has_tables = !pack.services.tables.is_empty() || !pack.services.columns.is_empty();
    if has_tables { "Routes, tables, variables and resources" } else { "Routes, variables and resources" }
}

pub fn services(pack: &Pack) -> Vec<ListedService<'_>> {
    let changes = &pack.services;
    let routes = changes.routes.iter().map(|service| ListedService { noun: "route", service });
    let variables = changes.variables.iter().map(|service| ListedService { noun: "variable", service });
    let resources = changes.resources.iter().map(|service| ListedService { noun: "resource", service });
    let tables = changes.tables.iter().map(|service| ListedService { noun: "table", service });
    let columns = changes.columns.iter().map(|service| ListedService { noun: "column", service });
    routes.chain(tables).chain(columns).chain(variables).chain(resources).collect()
}

/// The changed files that the list of symbols does not account for.
pub struct OtherFiles<'p> {
    /// Those whose impact is unknown come first.
    pub remarked: Vec<RemarkedFile<'p>>,
    pub documentation: Vec<&'p FileChange>,
}

pub struct RemarkedFile<'p> {
    pub file: &'p FileChange,
    /// Why the list of symbols does not tell all about it.
    pub remark: String,
}

impl<'p> OtherFiles<'p> {
    pub fn of(pack: &'p Pack) -> Self {
        let with_symbols: FxHashSet<&FilePath> = pack.changes.iter().flat_map(Change::files).collect();
        let with_services: FxHashSet<&FilePath> = services(pack).iter().map(|listed| &listed.service.file).collect();
        let mut remarked = Vec::new();
        let mut documentation = Vec::new();
        for file in pack.files.iter().filter(|file| file.moved_folder.is_none() && file.role != Role::Policy) {
            if file.role == Role::Documentation {
                documentation.push(file);
            } else if let Some(remark) = remark(file, &with_symbols, &with_services) {
                remarked.push(RemarkedFile { file, remark });
            }
        }
        remarked.sort_by_key(|RemarkedFile { file, .. }| (!file.has_unknown_impact(), file.role));
        Self { remarked, documentation }
    }

    pub fn count(&self) -> usize {
        self.remarked.len() + self.documentation.len()
    }
}

/// What there is to say of a file beside its changed symbols. The two sets hold the files that have changes listed.
fn remark(
    file: &FileChange,
    with_symbols: &FxHashSet<&FilePath>,
    with_services: &FxHashSet<&FilePath>,
) -> Option<String> {
    let remark = match (file.role, file.status, file.reason) {
        (Role::Manifest | Role::Lockfile, ..) => format!("{}: impact not analysed", file.role),
        (_, FileStatus::Skipped, Some(reason)) => format!("not compared: {reason}"),
        (Role::Other, ..) if paths::extension(&file.path) == "prisma" => "only tables compared".into(),
        (Role::Other, ..) if file.has_symbols() => "no code is seen to render it: impact not analysed".into(),
        (Role::Other, ..) if with_services.contains(&file.path) => "only resources and variables compared".into(),
        (Role::Other, ..) => "not parsed: impact not analysed".into(),
        (_, FileStatus::Partial, Some(reason)) => format!("only partly compared: {reason}"),
        _ if file.is_read_differently() => "only partly compared: indexed by two versions of sdl".into(),
        _ if with_symbols.contains(&file.path) => return None,
        _ if file.change == ChangeKind::Modified => "comments or formatting".into(),
        _ => "no symbols".into(),
    };
    Some(remark)
}
