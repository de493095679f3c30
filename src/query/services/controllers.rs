//! Makes the routes of ASP.NET's controllers, from their own attributes, their bases, and the conventions of their
//! application. `frameworks/dotnet/aspnet/controllers.rs` explains the rows.
//!
//! Invariant: an action with no template, in a controller with no prefix, has a route only if a convention gives it.

use std::collections::BTreeMap;

use super::{Found, Thing, holder, of_kind, route_attributes};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Wire};
use crate::base::paths;
use crate::base::ranking::keep_best;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::ANY_METHOD;
use crate::semantics::frameworks::dotnet::aspnet::controllers::{
    ACTION, BARE_ACTION, BASE, CONTROLLER, CONVENTION, HIDDEN, PREFIX,
};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, WiringRow};

/// How many bases above a controller are looked at.
const MAX_BASES: usize = 8;
/// No more conventions of one application are tried on each action.
const MAX_CONVENTIONS: usize = 32;

#[derive(Default)]
struct Class<'r> {
    /// The row of one of its parts, if it answers requests itself.
    concrete: Option<&'r WiringRow>,
    area: &'r str,
    prefixes: Vec<String>,
    actions: Vec<WiringRow>,
    base: Option<SymbolId>,
}

/// What the tokens of a template stand for.
struct Names<'a> {
    area: &'a str,
    controller: &'a str,
    action: &'a str,
}

pub(super) fn is_action(row: &WiringRow) -> bool {
    row.owner == ACTION || row.owner == BARE_ACTION
}

pub(super) fn add(index: &Index, rows: &[WiringRow], found: &mut Found) -> Result<()> {
    let classes = classes(index, rows)?;
    let conventions: Vec<&WiringRow> = of_kind(rows, Wire::Router).filter(|row| row.owner == CONVENTION).collect();
    for (id, class) in &classes {
        let Some(declaration) = class.concrete else { continue };
        let lineage = std::iter::successors(Some(class), |class| classes.get(class.base.as_ref()?)).take(MAX_BASES);
        let prefixes = lineage.clone().map(|class| &class.prefixes[..]).find(|own| !own.is_empty()).unwrap_or_default();
        let area = lineage.clone().map(|class| class.area).find(|area| !area.is_empty()).unwrap_or_default();
        let conventions = nearest(&conventions, declaration);

        for action in actions_of(lineage) {
            let names = Names { area, controller: id.name().trim_end_matches("Controller"), action: &action.target };
            for path in paths_of(&action, prefixes, &conventions, &names) {
                add_route(&action, declaration, &path, found);
            }
        }
    }
    Ok(())
}

/// The nearest class that has an action of some name decides. One with no attributes takes those of its base's.
fn actions_of<'c>(lineage: impl Iterator<Item = &'c Class<'c>>) -> Vec<WiringRow> {
    let is_plain = |action: &WiringRow| action.owner == BARE_ACTION && action.verb == ANY_METHOD;
    let mut by_name: BTreeMap<(&str, usize), Vec<WiringRow>> = BTreeMap::new();
    for class in lineage {
        let mut own: BTreeMap<(&str, usize), Vec<WiringRow>> = BTreeMap::new();
        for action in &class.actions {
            own.entry((&action.target, parameter_count(&action.symbol))).or_default().push(action.clone());
        }
        for (name, actions) in own {
            match by_name.get(&name).map(Vec::as_slice) {
                None => _ = by_name.insert(name, actions),
                Some([nearer]) if is_plain(nearer) && actions[0].owner != HIDDEN => {
                    let inherit =
                        |WiringRow { verb, name, owner, .. }| WiringRow { verb, name, owner, ..nearer.clone() };
                    let inherited = actions.into_iter().map(inherit).collect();
                    by_name.insert(name, inherited);
                }
                Some(_) => {}
            }
        }
    }
    by_name.into_values().flatten().filter(|action| action.owner != HIDDEN).collect()
}

/// Tells overloads apart. Their types cannot, since those of a generic base have other names.
fn parameter_count(key: &str) -> usize {
    if key.ends_with("()") { 0 } else { key.matches(',').count() + 1 }
}

fn classes<'r>(index: &Index, rows: &'r [WiringRow]) -> Result<BTreeMap<SymbolId, Class<'r>>> {
    let mut classes: BTreeMap<SymbolId, Class> = BTreeMap::new();
    for row in of_kind(rows, Wire::Router).filter(|row| [CONTROLLER, BASE, PREFIX].contains(&row.owner.as_str())) {
        let class = classes.entry(holder(row)).or_default();
        match row.owner.as_str() {
            PREFIX => class.prefixes.push(row.name.clone()),
            BASE => class.area = &row.target,
            _ => (class.area, class.concrete) = (&row.target, Some(row)),
        }
    }
    let own_attributes = route_attributes::by_symbol(rows);
    for (id, class) in &mut classes {
        class.prefixes.extend(own_attributes.get(id).into_iter().flatten().filter_map(|used| used.template.clone()));
    }
    let hidden = of_kind(rows, Wire::Router).filter(|row| row.owner == HIDDEN);
    for action in of_kind(rows, Wire::Route).filter(|row| is_action(row)).chain(hidden) {
        let method = holder(action);
        let owner = method.qualified().rsplit_once('.').map_or("", |(owner, _)| owner);
        if let Some(class) = classes.get_mut(&SymbolId::new(&action.path, owner)) {
            match own_attributes.get(&method) {
                Some(uses) => class.actions.extend(uses.iter().flat_map(|used| route_attributes::apply(used, action))),
                None => class.actions.push(action.clone()),
            }
        }
    }
    let ids: Vec<&str> = classes.keys().map(SymbolId::as_str).collect();
    for edge in index.rows::<EdgeRow>(Keys::AnyOf(&ids))? {
        if edge.kind == EdgeKind::Extends
            && let Some(class) = classes.get_mut(&edge.src)
        {
            class.base = Some(edge.dst);
        }
    }
    Ok(classes)
}

/// The conventions that are set nearest to a controller, which are taken to be those of its application.
fn nearest<'r>(conventions: &[&'r WiringRow], controller: &WiringRow) -> Vec<&'r WiringRow> {
    let mut nearest = conventions.to_vec();
    keep_best(&mut nearest, |convention| paths::shared_depth(&convention.path, &controller.path));
    nearest.truncate(MAX_CONVENTIONS);
    nearest
}

fn paths_of(action: &WiringRow, prefixes: &[String], conventions: &[&WiringRow], names: &Names) -> Vec<String> {
    let template = action.name.trim_start_matches('~');
    let templates = if template.starts_with('/') || (prefixes.is_empty() && action.owner == ACTION) {
        vec![template.to_owned()]
    } else if prefixes.is_empty() {
        return conventions.iter().filter_map(|convention| by_convention(convention, names)).collect();
    } else {
        prefixes
            .iter()
            .map(|prefix| format!("{}/{template}", prefix.trim_start_matches('~').trim_end_matches('/')))
            .collect()
    };
    let with_names = |template: &String| {
        let replaced = template.replace("[controller]", names.controller).replace("[action]", names.action);
        let replaced = replaced.replace("[Controller]", names.controller).replace("[Action]", names.action);
        format!("/{}", replaced.replace("[area]", names.area).trim_matches('/'))
    };
    templates.iter().map(with_names).collect()
}

/// The pattern with the action's names in it. A name that the pattern lacks must be its default.
fn by_convention(convention: &WiringRow, names: &Names) -> Option<String> {
    let mut path = format!("/{}", convention.name.trim_matches('/'));
    let parts = [("{area", names.area), ("{controller", names.controller), ("{action", names.action)];
    for ((opening, name), default) in parts.into_iter().zip(convention.target.split('/')) {
        match path.find(opening) {
            Some(start) if !name.is_empty() => path.replace_range(start..=start + path[start..].find('}')?, name),
            None if default.eq_ignore_ascii_case(name) => {}
            _ => return None,
        }
    }
    Some(path)
}

/// An inherited action's route is in the file of the controller that inherits it.
fn add_route(action: &WiringRow, controller: &WiringRow, path: &str, found: &mut Found) {
    let place = if action.path == controller.path { action } else { controller };
    let id = SymbolId::new(&place.path, &format!("{} {path}", action.verb));
    found.ties.push(Tie::new(holder(action), LinkKind::Handles, id.clone()));
    let thing = Thing::declared_by(place, Label::Route, id, path);
    found.things.push(Thing { verb: action.verb.clone(), realm: controller.verb.clone(), ..thing });
}
