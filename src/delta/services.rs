//! Finds the routes, environment variables and resources that came, went or changed, and who depends on them.
//!
//! Invariant: only what a client or a deployment could notice is a change. A shifted line is none, nor is a renamed
//! parameter of a route, nor anything in tests.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::ChangeKind;
use super::files::FileChange;
use super::unanswered::{self, Unanswered};
use super::wiring::{Extent, Wiring, is_of_requests, is_of_routes};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::query::relations::{Label, LinkKind};
use crate::query::services::{Services, Thing};
use crate::semantics::frameworks::placeholders;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{ReverseEdgeRow, SymbolRow, WiringRow};

#[derive(Serialize, JsonSchema)]
pub struct ServiceChange {
    /// What stands for it at the end of a `via`.
    pub id: SymbolId,
    /// `GET /users`, `PORT` or `Deployment/web`.
    pub name: String,
    /// `added`, `removed`, `modified` or, for a table or column, `renamed`. A variable is modified when the places that declare it change.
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
    /// Tables of the database. The name of a renamed one has the form `carts to baskets`.
    pub tables: Vec<ServiceChange>,
    /// The columns of the tables that both sides have, as `carts.total`.
    pub columns: Vec<ServiceChange>,
}

/// A changed route, variable, resource or file, from which the searches for dependents and tests start.
pub struct Seed {
    pub id: SymbolId,
    /// What depends on it, in the form of edges.
    pub users: Vec<ReverseEdgeRow>,
}

#[derive(Default)]
pub struct ServiceDiff {
    pub changes: ServiceChanges,
    pub seeds: Vec<Seed>,
    pub unanswered: Vec<Unanswered>,
}

pub fn compare(base: &Index, head: &Wiring, files: &[FileChange]) -> Result<ServiceDiff> {
    let _phase = tracing::info_span!("services").entered();
    let mut diff = match extent_to_compare(base, head, files)? {
        Some(extent) => compare_services(&Wiring::open(base)?, head, extent)?,
        None => ServiceDiff::default(),
    };
    // A resource can depend on a whole file.
    for file in files {
        let top_level = file.path.top_level();
        let users = head.services(Extent::WithoutRoutes)?.dependents(&top_level);
        if !users.is_empty() {
            diff.seeds.push(Seed { id: top_level, users });
        }
    }
    Ok(diff)
}

/// How much of the services can differ, to judge by the wiring of the changed files. `None` means that nothing can.
fn extent_to_compare(base: &Index, head: &Wiring, files: &[FileChange]) -> Result<Option<Extent>> {
    let changed_paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let old_rows = base.rows::<WiringRow>(Keys::AnyOf(&changed_paths))?;
    let new_rows: Vec<&WiringRow> = changed_paths.iter().flat_map(|path| head.rows_in(path)).collect();
    let differ_in = |counts: fn(&WiringRow) -> bool| {
        let before = old_rows.iter().filter(|row| counts(row)).map(without_lines);
        let after = new_rows.iter().copied().filter(|row| counts(row)).map(without_lines);
        before.ne(after)
    };
    // A changed import can make the same line mount another router or mean another constant, and the methods of a route
    // that is a file are its exports.
    let says_more_than_its_row = |row: &WiringRow| match row.kind {
        Wire::Mount | Wire::FileRoute => true,
        _ => is_of_routes(row) && placeholders::is_in(&row.name),
    };
    let may_change_routes = new_rows.iter().any(|row| says_more_than_its_row(row) && !paths::is_test(&row.path));

    if may_change_routes || differ_in(is_of_routes) {
        Ok(Some(Extent::WithRoutes))
    } else if differ_in(|row| !is_of_requests(row)) {
        Ok(Some(Extent::WithoutRoutes))
    } else {
        Ok(None)
    }
}

fn without_lines(row: &WiringRow) -> WiringRow {
    WiringRow { line: 0, target_line: 0, ..row.clone() }
}

fn compare_services(base: &Wiring, head: &Wiring, extent: Extent) -> Result<ServiceDiff> {
    let (old, new) = rayon::join(|| base.services(extent), || head.services(extent));
    let old = old?;
    let new = new?;
    let changes = ServiceChanges {
        routes: differences(routes(old), routes(new)),
        variables: differences(variables(old), variables(new)),
        resources: differences(resources(old), resources(new)),
        ..ServiceChanges::default()
    };

    let seed_in = |services: &Services, id: &SymbolId| Seed { id: id.clone(), users: services.dependents(id) };
    // Only the base knows what used a removed route or resource.
    let side_of = |change: &ServiceChange| if change.change == ChangeKind::Removed { old } else { new };
    let mut seeds = Vec::new();
    seeds.extend(changes.routes.iter().map(|route| seed_in(side_of(route), &route.id)));
    seeds.extend(changes.variables.iter().map(|variable| seed_in(new, &variable.id)));
    seeds.extend(changes.resources.iter().map(|resource| seed_in(side_of(resource), &resource.id)));
    drop_users_gone_at_head(&mut seeds, head.index, new)?;
    Ok(ServiceDiff { changes, seeds, unanswered: unanswered::find(old, new) })
}

fn drop_users_gone_at_head(seeds: &mut [Seed], head: &Index, services: &Services) -> Result<()> {
    let mut users: Vec<&str> = seeds.iter().flat_map(|seed| &seed.users).map(|edge| edge.src.as_str()).collect();
    users.sort_unstable();
    let symbols = head.rows::<SymbolRow>(Keys::AnyOf(&users))?;
    for seed in seeds {
        seed.users.retain(|edge| find(&symbols, &edge.src).is_some() || services.thing(&edge.src).is_some());
    }
    Ok(())
}

/// The routes, the variables or the resources of one index, each under what makes it the same one in both.
type Listing = BTreeMap<String, Listed>;

struct Listed {
    id: SymbolId,
    name: String,
    file: FilePath,
    line: u32,
    /// It is modified if this differs between the two indexes.
    state: String,
}

impl Listed {
    fn new(thing: &Thing, name: String, state: String) -> Self {
        Self { id: thing.id.clone(), name, file: thing.file.clone(), line: thing.line, state }
    }

    fn into_change(self, change: ChangeKind) -> ServiceChange {
        ServiceChange { id: self.id, name: self.name, change, file: self.file, line: self.line }
    }
}

fn is_product_file(path: &str) -> bool {
    !path.is_empty() && !paths::is_test(path)
}

fn routes(services: &Services) -> Listing {
    let mut listing = Listing::new();
    for route in services.labelled(Label::Route).filter(|route| is_product_file(&route.file)) {
        let name = format!("{} {}", route.verb, route.name);
        listing.entry(without_parameter_names(&name)).or_insert_with(|| Listed::new(route, name, String::new()));
    }
    listing
}

/// A variable has no place of its own, so it is listed at its first use outside tests.
fn variables(services: &Services) -> Listing {
    let mut listing = Listing::new();
    for variable in services.labelled(Label::EnvVar) {
        let first_use = services.ties.to(&variable.id).find(|tie| !paths::is_test(tie.from.path()));
        let Some(first_use) = first_use.filter(|tie| is_product_file(tie.from.path())) else { continue };
        let declarers: Vec<&str> =
            services.sources(&variable.id, LinkKind::Declares).into_iter().map(SymbolId::as_str).collect();
        listing.entry(variable.name.clone()).or_insert_with(|| Listed {
            id: variable.id.clone(),
            name: variable.name.clone(),
            file: first_use.from.path().into(),
            line: first_use.line,
            state: declarers.join(" "),
        });
    }
    listing
}

fn resources(services: &Services) -> Listing {
    let mut listing = Listing::new();
    for resource in services.labelled(Label::Resource).filter(|resource| is_product_file(&resource.file)) {
        let listed = Listed::new(resource, resource.id.key().to_owned(), resource.detail.clone());
        listing.entry(resource.id.to_string()).or_insert(listed);
    }
    listing
}

/// What was added or modified, and then what was removed.
fn differences(mut at_base: Listing, at_head: Listing) -> Vec<ServiceChange> {
    let mut changes = Vec::new();
    for (identity, after) in at_head {
        match at_base.remove(&identity) {
            None => changes.push(after.into_change(ChangeKind::Added)),
            Some(before) if before.state != after.state => changes.push(after.into_change(ChangeKind::Modified)),
            Some(_) => {}
        }
    }
    changes.extend(at_base.into_values().map(|before| before.into_change(ChangeKind::Removed)));
    changes
}

/// To a client, `/books/:id` and `/books/:bookId` are one route.
fn without_parameter_names(route: &str) -> String {
    route.split('/').map(without_parameter_name).collect::<Vec<_>>().join("/")
}

/// Takes `id` out of `:id`, `{id:int}`, `<int:id>` or `[...id]`.
fn without_parameter_name(segment: &str) -> String {
    let is_of_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    match segment.as_bytes() {
        [b':', ..] | [b'{', .., b'}'] => {
            let (opening, rest) = segment.split_at(1);
            format!("{opening}{}", rest.trim_start_matches(is_of_name))
        }
        [b'[', .., b']'] => {
            let (name, matcher) = segment.split_once('=').unwrap_or((segment, ""));
            name.replace(is_of_name, "") + matcher
        }
        [b'<', .., b'>'] => segment[..segment.len() - 1].trim_end_matches(is_of_name).to_owned(),
        _ => segment.to_owned(),
    }
}
