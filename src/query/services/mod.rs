//! Joins the rows of the `wiring` table across files, into routes, tables, environment variables and resources.
//!
//! Invariant: a row states only what its own file says. Whatever takes two files to know, such as the whole path of a
//! route, is worked out here and never stored. `docs/services.md` gives the meaning of the columns for each kind.
//!
//! | Job | Files |
//! |---|---|
//! | Routes that are declared on routers | `routes`, `routers`, `view_sets` |
//! | Routes that a convention or a schema gives | `controllers`, `route_attributes`, `file_routes`, `grpc` |
//! | How a path is written, and what fits it | `spelling`, `patterns` |
//! | Which route a request or a link means | `requests`, `wrappers`, `route_names`, `namespaces`, `own_pages` |
//! | What a name in a row stands for | `references`, `constants` |
//! | Tables and their columns | `tables` |
//! | Resources, and what they need | `deployment` |
//! | Which frameworks a tree uses | `frameworks` |

mod constants;
mod controllers;
mod deployment;
mod file_routes;
mod frameworks;
pub mod grpc;
mod namespaces;
mod own_pages;
mod patterns;
mod references;
mod requests;
mod route_attributes;
mod route_names;
mod routers;
mod routes;
mod spelling;
pub mod tables;
mod view_sets;
mod wrappers;

use std::sync::Arc;

use serde::Serialize;

pub use frameworks::frameworks_in_use;

use super::relations::{Label, LinkKind, Tie, Ties};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{EdgeKind, Wire};
use crate::semantics::frameworks::ANY_METHOD;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ReverseEdgeRow, WiringRow};

/// The `how` of a request that only leads the user to another page.
pub const LINK: &str = "link";
/// The `how` of any other that only gives a route's address, as `reverse("cart")` and `url("/")` do.
const ADDRESS: &str = "address";

/// A node that is not a symbol: a route, a table, a column, an environment variable, a resource, or a plain file.
#[derive(Serialize)]
pub struct Thing {
    /// It has the form `path:GET /users`, `path:Deployment/web`, `env:PORT`, `table:carts` or `column:carts.id`.
    pub id: SymbolId,
    pub label: Label,
    /// The name of a route is its whole path.
    pub name: String,
    /// It is empty for a variable or an image, which belong to no file.
    pub file: FilePath,
    pub line: u32,
    /// A route's method, or a resource's kind.
    #[serde(skip)]
    pub verb: String,
    /// A route's framework, a resource's namespace, or a column's table.
    #[serde(skip)]
    pub realm: String,
    /// A route's handler as written, or a resource's hash.
    #[serde(skip)]
    pub detail: String,
}

impl Thing {
    /// A thing that belongs to no file.
    fn new(label: Label, id: SymbolId, name: &str) -> Self {
        Self {
            id,
            label,
            name: name.into(),
            file: FilePath::default(),
            line: 0,
            verb: String::new(),
            realm: String::new(),
            detail: String::new(),
        }
    }

    /// A thing with the place, verb and detail of the row that declares it.
    fn declared_by(row: &WiringRow, label: Label, id: SymbolId, name: &str) -> Self {
        Self {
            file: row.path.clone(),
            line: row.line,
            verb: row.verb.clone(),
            detail: row.target.clone(),
            ..Self::new(label, id, name)
        }
    }
}

#[derive(Default)]
pub struct Services {
    /// They are sorted by id, and no id occurs twice.
    things: Vec<Thing>,
    pub ties: Ties,
    /// Every request that may be meant for the repository's own routes.
    pub requests: Vec<Request>,
    /// The path and line of each manifest that could not be read.
    pub unreadable: Vec<(FilePath, u32)>,
}

/// What has been joined so far, unsorted and with repeats.
#[derive(Default)]
struct Found {
    things: Vec<Thing>,
    ties: Vec<Tie>,
    /// The names of the routes that routers generate, as the rows that would declare them.
    generated_names: Vec<WiringRow>,
    requests: Vec<Request>,
}

/// One place that sends a request, or links to a route.
pub struct Request {
    pub from: SymbolId,
    pub line: u32,
    /// The method with the path or the route's name.
    pub written: String,
    pub answer: Answer,
}

#[derive(Clone, PartialEq)]
pub enum Answer {
    /// `is_sure` says that the whole path or the name fits, and not only the end of a path.
    Route {
        id: SymbolId,
        is_sure: bool,
    },
    /// Several routes fit equally well.
    Ambiguous,
    Nothing,
}

impl Request {
    fn new(row: &WiringRow, answer: Answer) -> Self {
        Self { from: holder(row), line: row.line, written: format!("{} {}{}", row.verb, row.name, row.target), answer }
    }
}

impl Services {
    pub fn of(index: &Index) -> Result<Arc<Self>> {
        index.kept("", || Self::from_rows(index, &index.rows(Keys::All)?))
    }

    /// Joins rows that are sorted by path. Given only some kinds of rows, it finds only what those state.
    pub fn from_rows(index: &Index, rows: &[WiringRow]) -> Result<Self> {
        let _phase = tracing::info_span!("services", rows = rows.len()).entered();
        let mut found = Found::default();
        let rows = &*constants::fill_in(index, rows)?;
        routes::add(index, rows, &mut found)?;
        controllers::add(index, rows, &mut found)?;
        file_routes::add(index, rows, &mut found)?;
        grpc::add(index, rows, &mut found)?;
        // Requests are matched with the routes that were just found.
        requests::add(&wrappers::requests(index, rows)?, &mut found);
        route_names::add(index, rows, &mut found)?;
        own_pages::add(index, rows, &mut found)?;
        deployment::add(index, rows, &mut found)?;
        tables::add(index, rows, &mut found)?;
        add_variables(of_kind(rows, Wire::ReadsVariable), LinkKind::Configures, &mut found);
        add_variables(of_kind(rows, Wire::DeclaresVariable), LinkKind::Declares, &mut found);

        found.things.sort_by(|left, right| left.id.cmp(&right.id));
        found.things.dedup_by(|later, earlier| later.id == earlier.id);
        let unreadable = of_kind(rows, Wire::Unreadable).map(|row| (row.path.clone(), row.line)).collect();
        Ok(Self { things: found.things, ties: Ties::new(found.ties), requests: found.requests, unreadable })
    }

    pub fn things(&self) -> &[Thing] {
        &self.things
    }

    pub fn labelled(&self, label: Label) -> impl Iterator<Item = &Thing> {
        self.things.iter().filter(move |thing| thing.label == label)
    }

    pub fn thing(&self, id: &str) -> Option<&Thing> {
        let position = self.things.binary_search_by(|thing| thing.id.as_str().cmp(id)).ok()?;
        Some(&self.things[position])
    }

    /// The nodes that have a tie of this kind to `id`.
    pub fn sources(&self, id: &str, kind: LinkKind) -> Vec<&SymbolId> {
        self.ties.to(id).filter(|tie| tie.kind == kind).map(|tie| &tie.from).collect()
    }

    /// Who is exposed to a change of `id`: the clients of a route or of its handler, the readers of a variable,
    /// and the resources that need a resource or file. Each is given as if it were an edge to `id`.
    pub fn dependents(&self, id: &SymbolId) -> Vec<ReverseEdgeRow> {
        // An `rpc` declares its route, so a change of its messages reaches the clients too.
        let is_route = |id: &SymbolId| self.thing(id).is_some_and(|thing| thing.label == Label::Route);
        let answers =
            |tie: &&Tie| tie.kind == LinkKind::Handles || (tie.kind == LinkKind::Declares && is_route(&tie.to));
        let handled_routes = self.ties.from(id).filter(answers).map(|tie| &tie.to);
        let mut edges = Vec::new();
        for target in handled_routes.chain([id]) {
            for tie in self.ties.to(target) {
                let kind = match tie.kind {
                    LinkKind::HttpCalls => EdgeKind::Call,
                    LinkKind::Configures | LinkKind::DependsOn => EdgeKind::Reference,
                    _ => continue,
                };
                edges.push(ReverseEdgeRow { dst: id.clone(), src: tie.from.clone(), kind, confidence: tie.confidence });
            }
        }
        edges
    }
}

/// Adds the environment variable of each row, and ties the row's holder to it.
fn add_variables<'r>(rows: impl Iterator<Item = &'r WiringRow>, kind: LinkKind, found: &mut Found) {
    for row in rows {
        let id = SymbolId::new("env", &row.name);
        found.ties.push(Tie { line: row.line, ..Tie::new(holder(row), kind, id.clone()) });
        found.things.push(Thing::new(Label::EnvVar, id, &row.name));
    }
}

fn how_of(request: &WiringRow) -> &'static str {
    let is_by_name = !request.target.is_empty();
    // The requests in markup are those that are read from a file's text.
    if request.verb == "GET" && (is_by_name || request.by_path) {
        LINK
    } else if is_by_name || (request.verb == ANY_METHOD && request.owner.is_empty()) {
        ADDRESS
    } else {
        ""
    }
}

fn of_kind(rows: &[WiringRow], kind: Wire) -> impl Iterator<Item = &WiringRow> {
    rows.iter().filter(move |row| row.kind == kind)
}

/// The symbol or resource that the row is in.
fn holder(row: &WiringRow) -> SymbolId {
    SymbolId::new(&row.path, &row.symbol)
}
