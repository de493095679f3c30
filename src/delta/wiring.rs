//! Gives the services of one index on demand, and says what depends on a symbol through them.
//!
//! Invariant: joining routes takes many reads, so it is done only once a search comes to something that may handle
//! a request, or the routes themselves may have changed.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::query::services::Services;
use crate::query::services::grpc::plain_name;
use crate::query::services::tables::is_of_tables;
use crate::semantics::frameworks::http_method;
use crate::semantics::lang::Api;
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::tables::{ReverseEdgeRow, WiringRow};

/// How much of the wiring is joined into services.
#[derive(Clone, Copy)]
pub enum Extent {
    /// Only variables and resources are, which is cheap.
    WithoutRoutes,
    WithRoutes,
}

pub struct Wiring<'i> {
    pub index: &'i Index,
    rows: Vec<WiringRow>,
    /// Whether any code sends an HTTP request. If none does, nothing depends on a route.
    has_requests: bool,
    /// The plain names of the methods that answer a route by implementing an `rpc` or a method with an annotation.
    handler_names: FxHashSet<String>,
    without_routes: OnceLock<Result<Services>>,
    with_routes: OnceLock<Result<Services>>,
}

impl<'i> Wiring<'i> {
    pub fn open(index: &'i Index) -> Result<Self> {
        let rows = index.rows::<WiringRow>(Keys::All)?;
        let has_requests = rows.iter().any(is_of_requests);
        let declared =
            rows.iter().filter(|row| matches!(row.kind, Wire::Rpc | Wire::RpcServer) || row.owner.starts_with('@'));
        let handler_names = declared.map(|row| plain_name(SymbolId::new(&row.path, &row.symbol).name())).collect();
        Ok(Self {
            index,
            rows,
            has_requests,
            handler_names,
            without_routes: OnceLock::new(),
            with_routes: OnceLock::new(),
        })
    }

    pub fn rows_in(&self, path: &str) -> &[WiringRow] {
        run_of(&self.rows, path)
    }

    pub fn services(&self, extent: Extent) -> Result<&Services> {
        let cell = match extent {
            Extent::WithoutRoutes => &self.without_routes,
            Extent::WithRoutes => &self.with_routes,
        };
        // `get_or_init` could deadlock: a thread that waits for rayon inside it may take up the other search, and ask
        // for the same cell again.
        if cell.get().is_none() {
            _ = cell.set(self.join(extent));
        }
        cell.wait().as_ref().map_err(Clone::clone)
    }

    fn join(&self, extent: Extent) -> Result<Services> {
        let is_wanted = |row: &&WiringRow| match extent {
            Extent::WithRoutes => true,
            Extent::WithoutRoutes => !is_of_routes(row) && !is_of_requests(row),
        };
        let wanted = self.rows.iter().filter(|row| !is_of_tables(row)).filter(is_wanted);
        Services::from_rows(self.index, &wanted.cloned().collect::<Vec<_>>())
    }

    /// What depends on `id` other than by an edge. `users` are the edges to it.
    pub fn dependents(&self, id: &SymbolId, users: &[ReverseEdgeRow]) -> Result<Vec<ReverseEdgeRow>> {
        let needs_routes = self.has_requests && self.may_handle_requests(id, users);
        let extent = if needs_routes { Extent::WithRoutes } else { Extent::WithoutRoutes };
        Ok(self.services(extent)?.dependents(id))
    }

    fn may_handle_requests(&self, id: &SymbolId, users: &[ReverseEdgeRow]) -> bool {
        let is_own_handler = self.routes_declared_by(id).any(|route| !names_its_handler(route));
        is_own_handler
            || may_be_view_method(id)
            || self.is_in_file_route(id)
            || users.iter().any(|edge| self.is_in_file_route(&edge.src))
            || self.handler_names.contains(&plain_name(id.name()))
            || users.iter().any(|edge| self.rows_in(edge.src.path()).iter().any(|row| row.kind == Wire::RpcServer))
            || users.iter().any(|edge| self.routes_declared_by(&edge.src).any(names_its_handler))
    }

    /// Whether its file is a route by its path. Any export of such a file may be a handler.
    fn is_in_file_route(&self, id: &SymbolId) -> bool {
        self.rows_in(id.path()).iter().any(|row| row.kind == Wire::FileRoute)
    }

    fn routes_declared_by(&self, id: &SymbolId) -> impl Iterator<Item = &WiringRow> {
        self.rows_in(id.path()).iter().filter(|row| row.kind == Wire::Route && row.symbol == id.key())
    }
}

pub fn is_of_requests(row: &WiringRow) -> bool {
    matches!(row.kind, Wire::Request | Wire::Wrapper | Wire::PassesUrl | Wire::RpcClient)
}

pub fn is_of_routes(row: &WiringRow) -> bool {
    matches!(row.kind, Wire::Router | Wire::Route | Wire::Mount | Wire::RouteName | Wire::Action)
        || matches!(row.kind, Wire::Constant | Wire::FileRoute | Wire::Application | Wire::Framework)
        || matches!(row.kind, Wire::Rpc | Wire::RpcServer)
}

/// Whether a route refers to its handler, as `app.get("/", list)` does. Otherwise the symbol that declares the route
/// is the handler.
fn names_its_handler(route: &WiringRow) -> bool {
    route.target_line != 0
}

/// Whether it is a method such as `Books.get`, in a language whose frameworks would send it requests.
fn may_be_view_method(id: &SymbolId) -> bool {
    let is_member = id.name() != id.qualified();
    is_member && http_method(id.name()).is_some() && Api::of_path(id.path()).has_view_classes
}
