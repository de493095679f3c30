//! Makes a route of each `rpc`, and ties its handlers and the calls of its clients to it.
//!
//! Invariant: code reaches a service by the service's name. Of several services with one name, it reaches the one whose
//! package its file mentions most, or else the nearest, and none if that is a tie too.

mod calls;
mod handlers;

use std::collections::BTreeMap;

use super::{Found, Thing, holder, of_kind};
use crate::base::error::Result;
use crate::base::generated::is_generated;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::base::ranking::keep_best;
use crate::base::{paths, text};
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::grpc::OVER_HTTP;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{SourceRow, SymbolRow, WiringRow};

/// What generators for TypeScript add to a service's name.
const NAME_ENDINGS: [&str; 4] = ["", "Service", "Definition", "_SERVICE_NAME"];

struct Service<'r> {
    file: &'r str,
    /// Its name with its package.
    full_name: &'r str,
    /// The routes of each method, by its [`plain_name`]. gRPC's own route comes first.
    methods: BTreeMap<String, Vec<SymbolId>>,
}

/// A row of code that names a service.
#[derive(Clone, Copy)]
struct End<'a> {
    row: &'a WiringRow,
    service: &'a Service<'a>,
}

pub(super) fn add(index: &Index, rows: &[WiringRow], found: &mut Found) -> Result<()> {
    let services = add_routes(rows, found);
    if services.is_empty() {
        return Ok(());
    }
    let of_code =
        rows.iter().filter(|row| matches!(row.kind, Wire::RpcServer | Wire::RpcClient) && !is_generated(&row.path, ""));
    let candidates: Vec<(&WiringRow, &[Service])> =
        of_code.filter_map(|row| Some((row, namesakes(&services, &row.name)?))).collect();
    let in_doubt = candidates.iter().filter(|(_, namesakes)| namesakes.len() > 1);
    let sources = read_sources(index, in_doubt.map(|(row, _)| row.path.as_str()).collect())?;

    let mut ends = Vec::new();
    for (row, namesakes) in candidates {
        let source = find(&sources, &row.path).map_or("", |source| &source.text);
        ends.extend(meant_service(namesakes, &row.path, source).map(|service| End { row, service }));
    }
    let (servers, clients): (Vec<End>, Vec<End>) = ends.into_iter().partition(|end| end.row.kind == Wire::RpcServer);
    handlers::add(index, &servers, found)?;
    calls::add(index, &clients, found)
}

/// Adds the routes, and gives the services by their last names. Of several copies of a `.proto` file, the one nearest
/// to the root has the routes.
fn add_routes<'r>(rows: &'r [WiringRow], found: &mut Found) -> BTreeMap<&'r str, Vec<Service<'r>>> {
    let mut rpcs: Vec<&WiringRow> = of_kind(rows, Wire::Rpc).collect();
    rpcs.sort_by_key(|rpc| (paths::is_test(&rpc.path), rpc.path.matches('/').count()));
    let mut services: BTreeMap<&str, Vec<Service>> = BTreeMap::new();
    for rpc in rpcs {
        let Some((name, method)) = rpc.symbol.split_once('.') else { continue };
        let namesakes = services.entry(name).or_default();
        let position = namesakes.iter().position(|service| service.full_name == rpc.owner).unwrap_or_else(|| {
            namesakes.push(Service { file: &rpc.path, full_name: &rpc.owner, methods: BTreeMap::new() });
            namesakes.len() - 1
        });
        let routes = namesakes[position].methods.entry(plain_name(method)).or_default();
        if routes.first().is_some_and(|first| first.path() != rpc.path.as_str()) {
            continue;
        }
        let id = SymbolId::new(&rpc.path, &format!("{} {}", rpc.verb, rpc.name));
        let realm = if rpc.target == OVER_HTTP { "grpc-gateway" } else { "grpc" };
        found
            .things
            .push(Thing { realm: realm.into(), ..Thing::declared_by(rpc, Label::Route, id.clone(), &rpc.name) });
        found.ties.push(Tie { line: rpc.line, ..Tie::new(holder(rpc), LinkKind::Declares, id.clone()) });
        routes.push(id);
    }
    services
}

fn namesakes<'a>(services: &'a BTreeMap<&'a str, Vec<Service<'a>>>, written: &'a str) -> Option<&'a [Service<'a>]> {
    let mut names =
        NAME_ENDINGS.iter().filter_map(|ending| written.strip_suffix(ending)).chain(written.strip_prefix('I'));
    names.find_map(|name| services.get(name)).map(Vec::as_slice)
}

fn meant_service<'a>(namesakes: &'a [Service<'a>], file: &str, source: &str) -> Option<&'a Service<'a>> {
    let fit = |service: &Service| {
        let mentioned = service.full_name.split('.').filter(|part| text::whole_words(source, part).next().is_some());
        (mentioned.count(), paths::shared_depth(service.file, file))
    };
    let mut fitting = Vec::from_iter(namesakes);
    keep_best(&mut fitting, |service| fit(service));
    if let [only] = fitting[..] { Some(only) } else { None }
}

/// What `SayHello`, `sayHello` and `say_hello` have in common.
pub fn plain_name(method: &str) -> String {
    method.replace('_', "").to_lowercase()
}

fn read_sources(index: &Index, mut files: Vec<&str>) -> Result<Vec<SourceRow>> {
    files.sort_unstable();
    files.dedup();
    index.rows(Keys::AnyOf(&files))
}

fn read_symbols<'f>(index: &Index, files: impl Iterator<Item = &'f str>) -> Result<Vec<SymbolRow>> {
    index.rows_in_files(files)
}

/// The symbols whose ids start with `prefix`, among some that are sorted by id.
fn starting_with<'s>(symbols: &'s [SymbolRow], prefix: &str) -> &'s [SymbolRow] {
    let rest = &symbols[symbols.partition_point(|symbol| symbol.id.as_str() < prefix)..];
    &rest[..rest.partition_point(|symbol| symbol.id.as_str().starts_with(prefix))]
}
