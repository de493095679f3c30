//! Ties the methods that answer a service to its routes.
//!
//! Invariant: neither generated code nor a test's stand-in is a handler.

use std::collections::BTreeMap;

use super::{End, Service, plain_name, read_symbols};
use crate::base::error::Result;
use crate::base::generated::is_generated;
use crate::base::ids::SymbolId;
use crate::base::kinds::EdgeKind;
use crate::base::paths;
use crate::query::relations::{LinkKind, Tie};
use crate::query::services::references::References;
use crate::query::services::{Found, holder};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, SymbolRow};

pub(super) fn add(index: &Index, servers: &[End], found: &mut Found) -> Result<()> {
    let servers: Vec<&End> = servers.iter().filter(|end| !paths::is_test(&end.row.path)).collect();
    let files = servers.iter().filter(|end| end.row.target_line != 0).map(|end| end.row.path.as_str());
    let edges = index.rows_in_files::<EdgeRow>(files)?;
    let references = References::new(&edges);

    let mut constructed: BTreeMap<(&str, u32), Vec<&SymbolId>> = BTreeMap::new();
    for edge in edges.iter().filter(|edge| edge.kind == EdgeKind::Construct) {
        for &line in &edge.lines {
            constructed.entry((edge.src.path(), line)).or_default().push(&edge.dst);
        }
    }

    // The services that each type may answer. Something that is no type has no methods, and so does no harm.
    let mut types: BTreeMap<SymbolId, Vec<&Service>> = BTreeMap::new();
    for End { row, service } in servers {
        let named = references.named(&row.path, row.target_line, &row.target);
        if !row.owner.is_empty() {
            let handler = if row.target_line == 0 { Some(holder(row)) } else { named.cloned() };
            tie(handler.as_ref(), service, &row.owner, found);
        } else if row.target_line == 0 {
            types.entry(holder(row)).or_default().push(service);
        } else {
            let made = constructed.get(&(row.path.as_str(), row.target_line)).into_iter().flatten();
            for id in references.on_line(&row.path, row.target_line).iter().chain(made).copied().chain(named) {
                types.entry(id.clone()).or_default().push(service);
            }
        }
    }
    types.retain(|id, _| !id.is_top_level() && !is_generated(id.path(), ""));
    add_made_types(index, &mut types)?;
    tie_methods(index, &types, found)
}

/// Adds the types that a function such as `NewServer()` makes. They lie in its own file.
fn add_made_types(index: &Index, types: &mut BTreeMap<SymbolId, Vec<&Service>>) -> Result<()> {
    let makers: Vec<&str> = types.keys().filter(|id| is_maker(id.name())).map(SymbolId::as_str).collect();
    for edge in index.rows::<EdgeRow>(Keys::AnyOf(&makers))? {
        if edge.dst.path() == edge.src.path() {
            let services = types[&edge.src].clone();
            types.entry(edge.dst).or_default().extend(services);
        }
    }
    Ok(())
}

fn is_maker(name: &str) -> bool {
    ["New", "new", "create", "make"].iter().any(|start| name.starts_with(start))
}

fn tie_methods(index: &Index, types: &BTreeMap<SymbolId, Vec<&Service>>, found: &mut Found) -> Result<()> {
    let mut services_of: BTreeMap<(&str, &str), Vec<&Service>> = BTreeMap::new();
    for (id, services) in types {
        services_of.entry((home(id.path()), id.qualified())).or_default().extend(services);
    }
    let mut symbols = read_symbols(index, types.keys().map(SymbolId::path))?;
    let mut folders: Vec<&str> =
        types.keys().map(SymbolId::path).filter(|path| home(path) != *path).map(home).collect();
    folders.sort_unstable();
    folders.dedup();
    for folder in folders {
        symbols.extend(index.rows::<SymbolRow>(Keys::Prefix(folder))?);
    }
    for method in symbols.iter().filter(|symbol| !symbol.kind.is_field_or_variant() || is_script(&symbol.path)) {
        let owner = method.owner_name();
        if owner.starts_with("Unimplemented") || paths::is_test(&method.path) || is_generated(&method.path, "") {
            continue;
        }
        for service in services_of.get(&(home(&method.path), owner)).into_iter().flatten() {
            tie(Some(&method.id), service, &method.name, found);
        }
    }
    Ok(())
}

/// A field of a script's class can hold a function.
fn is_script(path: &str) -> bool {
    matches!(paths::extension(path), "ts" | "js")
}

/// Where the methods of a type lie: in its file, or anywhere in its folder for Go and for C#'s partial classes.
fn home(path: &str) -> &str {
    if matches!(paths::extension(path), "go" | "cs") { paths::parent(path) } else { path }
}

fn tie(handler: Option<&SymbolId>, service: &Service, method: &str, found: &mut Found) {
    let Some(handler) = handler else { return };
    for route in service.methods.get(&plain_name(method)).into_iter().flatten() {
        found.ties.push(Tie::new(handler.clone(), LinkKind::Handles, route.clone()));
    }
}
