//! Routes, environment variables and resources, joined across files from the `wiring` table.

mod deployment;
mod references;
mod requests;
mod routers;
mod routes;

use serde::Serialize;

use super::relations::{Label, LinkKind, Tie, Ties};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{EdgeKind, Wire};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ReverseEdgeRow, WiringRow};

/// A node that is no symbol.
#[derive(Serialize)]
pub struct Thing {
    /// `path:GET /users`, `path:Deployment/web`, `env:PORT` or `image:postgres`.
    pub id: SymbolId,
    pub label: Label,
    /// A route's is its whole path.
    pub name: String,
    pub file: FilePath,
    pub line: u32,
    /// A route's method, or a resource's kind.
    #[serde(skip)]
    pub verb: String,
    /// A route's framework, or a resource's namespace.
    #[serde(skip)]
    pub realm: String,
    /// A route's handler as written, or a resource's hash.
    #[serde(skip)]
    pub detail: String,
}

impl Thing {
    fn new(label: Label, id: SymbolId, name: &str) -> Self {
        let (file, verb, realm, detail) = Default::default();
        Self { id, label, name: name.into(), file, line: 0, verb, realm, detail }
    }

    fn at(self, row: &WiringRow) -> Self {
        Self { file: row.path.clone(), line: row.line, verb: row.verb.clone(), detail: row.target.clone(), ..self }
    }
}

#[derive(Default)]
pub struct Services {
    /// Sorted by id.
    things: Vec<Thing>,
    pub ties: Ties,
    /// The path and line of each manifest that could not be read.
    pub unreadable: Vec<(FilePath, u32)>,
}

#[derive(Default)]
struct Found {
    things: Vec<Thing>,
    ties: Vec<Tie>,
}

fn of_kind(rows: &[WiringRow], kind: Wire) -> impl Iterator<Item = &WiringRow> + Clone {
    rows.iter().filter(move |row| row.kind == kind)
}

/// The symbol or resource that the row is in.
fn holder(row: &WiringRow) -> SymbolId {
    SymbolId::new(&row.path, &row.symbol)
}

impl Services {
    pub fn of(index: &Index) -> Result<Self> {
        Self::from_rows(index, &index.rows(Keys::All)?)
    }

    /// Of some kinds of rows only, it has only what those state.
    pub fn from_rows(index: &Index, rows: &[WiringRow]) -> Result<Self> {
        let mut found = Found::default();
        routes::add(index, rows, &mut found)?;
        requests::add(rows, &mut found);
        deployment::add(index, rows, &mut found)?;
        for (kind, link) in [(Wire::ReadsVariable, LinkKind::Configures), (Wire::DeclaresVariable, LinkKind::Declares)]
        {
            for row in of_kind(rows, kind) {
                let variable = Thing::new(Label::EnvVar, SymbolId::new("env", &row.name), &row.name);
                found.ties.push(Tie { line: row.line, ..Tie::new(holder(row), link, variable.id.clone()) });
                found.things.push(variable);
            }
        }
        found.things.sort_by(|a, b| a.id.cmp(&b.id));
        found.things.dedup_by(|a, b| a.id == b.id);
        let unreadable = of_kind(rows, Wire::Unreadable).map(|row| (row.path.clone(), row.line)).collect();
        Ok(Self { things: found.things, ties: Ties::new(found.ties), unreadable })
    }

    pub fn things(&self) -> &[Thing] {
        &self.things
    }

    pub fn labelled(&self, label: Label) -> impl Iterator<Item = &Thing> {
        self.things.iter().filter(move |thing| thing.label == label)
    }

    pub fn thing(&self, id: &str) -> Option<&Thing> {
        self.things.binary_search_by(|thing| thing.id.as_str().cmp(id)).ok().map(|at| &self.things[at])
    }

    pub fn sources(&self, id: &str, kind: LinkKind) -> Vec<&SymbolId> {
        self.ties.to(id).filter(|tie| tie.kind == kind).map(|tie| &tie.from).collect()
    }

    /// Who is exposed to a change of `id`: the clients of a route or of its handler, the readers of a variable,
    /// and the resources that need a resource or file.
    pub fn dependents(&self, id: &SymbolId) -> Vec<ReverseEdgeRow> {
        let routes = self.ties.from(id).filter(|tie| tie.kind == LinkKind::Handles).map(|tie| tie.to.as_str());
        let ties = routes.chain([id.as_str()]).flat_map(|target| self.ties.to(target));
        let edge = |tie: &Tie| {
            let kind = match tie.kind {
                LinkKind::HttpCalls => EdgeKind::Call,
                LinkKind::Configures | LinkKind::DependsOn => EdgeKind::Reference,
                _ => return None,
            };
            Some(ReverseEdgeRow { dst: id.clone(), src: tie.from.clone(), kind, confidence: tie.confidence })
        };
        ties.filter_map(edge).collect()
    }
}
