//! Makes the routes that a router generates for a class of views, as that of Django REST framework does.
//!
//! Invariant: the nearest class in the lineage decides each setting, and answers each action that it defines.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::routers::{Address, Mounted};
use super::{Found, Thing, holder, of_kind};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Wire};
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::naming::{BASENAME, DETAIL, LOOKUP, METHODS, STANDARD};
use crate::semantics::frameworks::{http_method, is_among};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, SymbolRow, WiringRow};

/// No more bases of a class are read.
const MAX_LINEAGE: usize = 32;

/// One route of a class, below the prefix that the class is registered at.
struct Action<'r> {
    /// The name of the method that answers it.
    method: &'r str,
    verb: &'r str,
    path: &'r str,
    /// How the route's name ends.
    name: &'r str,
}

const USUAL_ACTIONS: [Action; 6] = [
    Action { method: "list", verb: "GET", path: "", name: "list" },
    Action { method: "create", verb: "POST", path: "", name: "list" },
    Action { method: "retrieve", verb: "GET", path: DETAIL, name: "detail" },
    Action { method: "update", verb: "PUT", path: DETAIL, name: "detail" },
    Action { method: "partial_update", verb: "PATCH", path: DETAIL, name: "detail" },
    Action { method: "destroy", verb: "DELETE", path: DETAIL, name: "detail" },
];

pub struct ViewSets<'r> {
    index: &'r Index,
    /// The rows of each class.
    rows_of: FxHashMap<SymbolId, Vec<&'r WiringRow>>,
    /// The basename that is given on each line of each file.
    basenames: FxHashMap<(&'r str, u32), &'r str>,
}

impl<'r> ViewSets<'r> {
    pub fn new(index: &'r Index, rows: &'r [WiringRow]) -> Self {
        let mut view_sets = Self { index, rows_of: FxHashMap::default(), basenames: FxHashMap::default() };
        for row in of_kind(rows, Wire::Action) {
            view_sets.rows_of.entry(holder(row)).or_default().push(row);
            if row.verb == BASENAME {
                view_sets.basenames.insert((row.path.as_str(), row.line), &row.name);
            }
        }
        view_sets
    }

    /// Adds the routes of the class that `route` registers, with their handlers and their names.
    pub(super) fn add(&self, route: &WiringRow, mounted: &Mounted, class: &SymbolId, found: &mut Found) -> Result<()> {
        let lineage = self.lineage(class)?;
        let rows: Vec<&WiringRow> =
            lineage.iter().filter_map(|class| self.rows_of.get(class)).flatten().copied().collect();
        let setting = |verb: &str| rows.iter().find(|row| row.verb == verb).map(|row| row.name.as_str());
        let lookup = format!("<{}>", setting(LOOKUP).unwrap_or("pk"));
        let basename = self.basenames.get(&(route.path.as_str(), route.line)).copied().or(setting(BASENAME));

        let extra_actions = rows.iter().filter(|row| http_method(&row.verb).is_some());
        let extra_actions =
            extra_actions.map(|row| Action { method: &row.target, verb: &row.verb, path: &row.name, name: &row.owner });
        for action in USUAL_ACTIONS.into_iter().chain(extra_actions) {
            let method = self.nearest_method(&lineage, action.method)?;
            let is_inherited = rows.iter().any(|row| row.verb == STANDARD && is_among(&row.name, action.method));
            let is_allowed = setting(METHODS).is_none_or(|allowed| is_among(allowed, action.verb));
            if !is_allowed || (method.is_none() && !is_inherited) {
                continue;
            }
            for Address { test, path: prefix } in &mounted.paths {
                let file = test.unwrap_or(route.path.as_str());
                let path = join(prefix, &action.path.replace(DETAIL, &lookup));
                let id = SymbolId::new(file, &format!("{} {path}", action.verb));
                for handler in method.iter().chain([class]) {
                    found.ties.push(Tie::new(handler.clone(), LinkKind::Handles, id.clone()));
                }
                let thing = Thing { file: file.into(), ..Thing::declared_by(route, Label::Route, id, &path) };
                found.things.push(Thing { verb: action.verb.into(), realm: mounted.framework.into(), ..thing });
                if let Some(basename) = basename {
                    let name = format!("{basename}-{}", action.name);
                    let (kind, verb, owner) = (Wire::RouteName, String::new(), String::new());
                    found.generated_names.push(WiringRow { kind, verb, name, owner, target: path, ..route.clone() });
                }
            }
        }
        Ok(())
    }

    /// The class and its bases in the repository, nearest first.
    fn lineage(&self, class: &SymbolId) -> Result<Vec<SymbolId>> {
        let mut lineage = vec![class.clone()];
        let mut seen = BTreeSet::from([class.clone()]);
        let mut next = 0;
        while next < lineage.len().min(MAX_LINEAGE) {
            for edge in self.index.rows::<EdgeRow>(Keys::Exact(&lineage[next]))? {
                if edge.kind == EdgeKind::Extends && seen.insert(edge.dst.clone()) {
                    lineage.push(edge.dst);
                }
            }
            next += 1;
        }
        Ok(lineage)
    }

    fn nearest_method(&self, lineage: &[SymbolId], name: &str) -> Result<Option<SymbolId>> {
        for class in lineage {
            let id = SymbolId::new(class.path(), &format!("{}.{name}", class.key()));
            if self.index.row::<SymbolRow>(&id)?.is_some() {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }
}

/// A path ends with a slash if its prefix does.
fn join(prefix: &str, rest: &str) -> String {
    match (rest, prefix.ends_with('/')) {
        ("", _) => prefix.to_owned(),
        (_, true) => format!("{prefix}{rest}/"),
        (_, false) => format!("{prefix}/{rest}"),
    }
}
