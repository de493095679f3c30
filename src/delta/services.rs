//! Routes, environment variables and resources that came, went or changed, and who depends on them.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::ChangeKind;
use super::files::FileChange;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::query::relations::{Label, LinkKind};
use crate::query::services::Services;
use crate::semantics::frameworks::http_method;
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::tables::{ReverseEdgeRow, WiringRow};

#[derive(Serialize, JsonSchema)]
pub struct ServiceChange {
    /// What stands for it at the end of a `via`.
    pub id: SymbolId,
    /// `GET /users`, `PORT` or `Deployment/web`.
    pub name: String,
    /// `added`, `removed` or `modified`. A variable is modified when the places that declare it change.
    pub change: ChangeKind,
    /// At base, for one that is removed.
    pub file: FilePath,
    pub line: u32,
}

/// Outside tests.
#[derive(Default, Serialize, JsonSchema)]
pub struct ServiceChanges {
    /// HTTP routes that were added or removed.
    pub routes: Vec<ServiceChange>,
    /// Environment variables, by name only.
    pub variables: Vec<ServiceChange>,
    /// Dockerfiles, Compose services, Kubernetes objects and kustomizations.
    pub resources: Vec<ServiceChange>,
}

/// The services of one index. Joining routes takes many reads, so it waits until a search comes to a handler.
pub struct Side<'i> {
    pub index: &'i Index,
    rows: Vec<WiringRow>,
    has_requests: bool,
    /// Without routes.
    deployed: OnceLock<Result<Services>>,
    whole: OnceLock<Result<Services>>,
}

fn is_of_routes(row: &WiringRow) -> bool {
    matches!(row.kind, Wire::Router | Wire::Route | Wire::Mount)
}

impl<'i> Side<'i> {
    pub fn open(index: &'i Index) -> Result<Self> {
        let rows = index.rows::<WiringRow>(Keys::All)?;
        let has_requests = rows.iter().any(|row| row.kind == Wire::Request);
        Ok(Self { index, rows, has_requests, deployed: OnceLock::new(), whole: OnceLock::new() })
    }

    fn services(&self, with_routes: bool) -> Result<&Services> {
        let cell = if with_routes { &self.whole } else { &self.deployed };
        // Not inside `get_or_init`: a thread that waits for rayon there may take up the other search, and ask again.
        if cell.get().is_none() {
            let wanted = self.rows.iter().filter(|row| with_routes || !is_of_routes(row) && row.kind != Wire::Request);
            _ = cell.set(Services::from_rows(self.index, &wanted.cloned().collect::<Vec<_>>()));
        }
        cell.wait().as_ref().map_err(Clone::clone)
    }

    /// What depends on `id` other than by an edge. `users` are the edges to it.
    pub fn dependents(&self, id: &SymbolId, users: &[ReverseEdgeRow]) -> Result<Vec<ReverseEdgeRow>> {
        let declares_route = |id: &SymbolId, is_own: bool| {
            let path = id.path();
            let key = id.key();
            run_of(&self.rows, path)
                .iter()
                .any(|row| row.kind == Wire::Route && row.symbol == key && (row.target_line == 0) == is_own)
        };
        let is_view_method =
            id.rsplit_once('.').is_some_and(|(_, name)| http_method(name).is_some()) && id.path().ends_with(".py");
        let may_handle = self.has_requests
            && (declares_route(id, true)
                || is_view_method
                || users.iter().any(|edge| declares_route(&edge.src, false)));
        Ok(self.services(may_handle)?.dependents(id))
    }
}

/// A change, and what depends on it.
pub type Seed = (SymbolId, Vec<ReverseEdgeRow>);

/// By name: a change of it, and what must be equal on both sides.
type Listing = BTreeMap<String, (ServiceChange, String)>;

fn listing(services: &Services, label: Label) -> Listing {
    let mut listing = Listing::new();
    for thing in services.labelled(label) {
        let is_product = |tie: &&crate::query::relations::Tie| !paths::is_test(tie.from.path());
        let first_use = || services.ties.to(&thing.id).find(is_product).map(|tie| (tie.from.path(), tie.line));
        let place = if label == Label::EnvVar { first_use() } else { Some((&*thing.file, thing.line)) };
        let Some((file, line)) = place.filter(|(file, _)| !file.is_empty() && !paths::is_test(file)) else { continue };
        let (name, state) = match label {
            Label::Route => (format!("{} {}", thing.verb, thing.name), String::new()),
            Label::EnvVar => (
                thing.name.clone(),
                services
                    .sources(&thing.id, LinkKind::Declares)
                    .iter()
                    .map(|id| id.as_str())
                    .collect::<Vec<_>>()
                    .join(" "),
            ),
            _ => (thing.id[file.len() + 1..].to_owned(), thing.detail.clone()),
        };
        let key = match label {
            Label::Resource => thing.id.to_string(),
            Label::Route => without_parameter_names(&name),
            _ => name.clone(),
        };
        let change =
            ServiceChange { id: thing.id.clone(), name, change: ChangeKind::Modified, file: file.into(), line };
        listing.entry(key).or_insert((change, state));
    }
    listing
}

/// To a client, `/books/:id` and `/books/:bookId` are one route.
fn without_parameter_names(route: &str) -> String {
    let unnamed = |part: &str| {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        match part.as_bytes() {
            [b':', ..] | [b'{', .., b'}'] => format!("{}{}", &part[..1], part[1..].trim_start_matches(is_name)),
            [b'<', .., b'>'] => part[..part.len() - 1].trim_end_matches(is_name).to_owned(),
            _ => part.to_owned(),
        }
    };
    route.split('/').map(unnamed).collect::<Vec<_>>().join("/")
}

fn differences(base: &Services, head: &Services, label: Label, seeds: &mut Vec<Seed>) -> Vec<ServiceChange> {
    let (mut old, mut found) = (listing(base, label), Vec::new());
    for (key, (change, state)) in listing(head, label) {
        match old.remove(&key) {
            None => found.push(ServiceChange { change: ChangeKind::Added, ..change }),
            Some((_, before)) => found.extend((before != state).then_some(change)),
        }
    }
    found.extend(old.into_values().map(|(change, _)| ServiceChange { change: ChangeKind::Removed, ..change }));
    for change in &found {
        // Only the base knows what used a removed route or resource.
        let side = if change.change == ChangeKind::Removed && label != Label::EnvVar { base } else { head };
        seeds.push((change.id.clone(), side.dependents(&change.id)));
    }
    found
}

pub fn compare(base: &Index, head: &Side, files: &[FileChange]) -> Result<(ServiceChanges, Vec<Seed>)> {
    let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let old = base.rows::<WiringRow>(Keys::AnyOf(&paths))?;
    let new: Vec<&WiringRow> = paths.iter().flat_map(|path| run_of(&head.rows, path)).collect();
    let differ = |counts: fn(&WiringRow) -> bool| {
        let unplaced = |row: &WiringRow| counts(row).then(|| WiringRow { line: 0, target_line: 0, ..row.clone() });
        !old.iter().filter_map(unplaced).eq(new.iter().copied().filter_map(unplaced))
    };
    // A changed import can mount another router.
    let with_routes =
        differ(is_of_routes) || new.iter().any(|row| row.kind == Wire::Mount && !paths::is_test(&row.path));
    let (mut changes, mut seeds) = (ServiceChanges::default(), Vec::new());
    if with_routes || differ(|row| row.kind != Wire::Request) {
        let before = Side::open(base)?;
        let (old, new) = rayon::join(|| before.services(with_routes), || head.services(with_routes));
        let (old, new) = (old?, new?);
        let [routes, variables, resources] =
            [Label::Route, Label::EnvVar, Label::Resource].map(|label| differences(old, new, label, &mut seeds));
        changes = ServiceChanges { routes, variables, resources };
        let mut named: Vec<&str> = seeds.iter().flat_map(|(_, users)| users).map(|user| user.src.as_str()).collect();
        named.sort_unstable();
        let alive = head.index.rows::<crate::store::tables::SymbolRow>(Keys::AnyOf(&named))?;
        let exists = |id: &str| crate::store::index::find(&alive, id).is_some() || new.thing(id).is_some();
        seeds.iter_mut().for_each(|(_, users)| users.retain(|user| exists(&user.src)));
    }
    for top_level in paths.iter().map(|path| SymbolId::new(path, "")) {
        let users = head.services(false)?.dependents(&top_level);
        seeds.extend((!users.is_empty()).then_some((top_level, users)));
    }
    Ok((changes, seeds))
}
