//! Finds the routes that a name means, where names can have a namespace: `shop:cart` in Django, `shop.cart` in Flask.
//!
//! Invariant: a name in a namespace that the repository does not declare, such as `admin:index`, means no route.

use rustc_hash::{FxHashMap, FxHashSet};

use super::references::{References, edges_of};
use super::{Thing, holder, of_kind};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::query::relations::Label;
use crate::semantics::frameworks::naming::{NAMESPACE, OTHER_NAMESPACE};
use crate::store::index::Index;
use crate::store::tables::WiringRow;

#[derive(Default)]
pub struct NamedRoutes<'r> {
    /// The routes of each namespace and name. A name that has no namespace has an empty one.
    by_full_name: FxHashMap<(&'r str, &'r str), Vec<&'r Thing>>,
    by_last_name: FxHashMap<&'r str, Vec<&'r Thing>>,
    namespaces: FxHashSet<&'r str>,
    other_namespaces: FxHashSet<&'r str>,
}

impl<'r> NamedRoutes<'r> {
    pub fn new(index: &Index, rows: &'r [WiringRow], generated: &'r [WiringRow], things: &'r [Thing]) -> Result<Self> {
        let mut named = Self::default();
        let mut namespace_of: FxHashMap<SymbolId, &str> = FxHashMap::default();
        let mut namings = Vec::new();
        for row in of_kind(rows, Wire::RouteName).chain(generated) {
            match row.verb.as_str() {
                NAMESPACE => {
                    named.namespaces.insert(&row.name);
                    namespace_of.insert(holder(row), &row.name);
                }
                OTHER_NAMESPACE => _ = named.other_namespaces.insert(&row.name),
                _ => namings.push(row),
            }
        }
        let has_named_routers = namespace_of.keys().any(|holder| !holder.is_top_level());
        let edges = if has_named_routers { edges_of(index, rows)? } else { Vec::new() };
        let references = References::new(&edges);

        let mut routes_on_line: FxHashMap<(&str, u32), Vec<&Thing>> = FxHashMap::default();
        for route in things.iter().filter(|thing| thing.label == Label::Route) {
            routes_on_line.entry((route.file.as_str(), route.line)).or_default().push(route);
        }
        for naming in namings {
            let of_router =
                references.named(&naming.path, naming.line, &naming.owner).and_then(|id| namespace_of.get(id));
            let namespace = of_router.or(namespace_of.get(&naming.path.top_level())).copied().unwrap_or_default();
            let on_line = routes_on_line.get(&(naming.path.as_str(), naming.line)).into_iter().flatten();
            // One line of Rails's `resources` declares several routes, so a row can say which path it names.
            let routes = on_line.filter(|route| route.name.ends_with(&naming.target));
            let routes = routes.filter(|route| naming.verb.is_empty() || naming.verb.contains(&route.verb));
            named.by_full_name.entry((namespace, &naming.name)).or_default().extend(routes.clone());
            named.by_last_name.entry(&naming.name).or_default().extend(routes);
        }
        Ok(named)
    }

    pub fn all(&self) -> impl Iterator<Item = &'r Thing> {
        self.by_last_name.values().flatten().copied()
    }

    pub fn get(&self, written: &'r str) -> Option<&Vec<&'r Thing>> {
        if let Some(routes) = self.by_full_name.get(&("", written)) {
            return Some(routes);
        }
        // Laravel puts the name of a group before those in a file that it loads, and both can have dots.
        let mut splits = written.match_indices('.').map(|(dot, _)| (&written[..dot], &written[dot + 1..]));
        if let Some((_, name)) = splits.find(|(start, _)| self.other_namespaces.contains(start))
            && let Some(routes) = self.by_full_name.get(&("", name))
        {
            return Some(routes);
        }
        let (outer, name) = written.rsplit_once(':').or(written.rsplit_once('.'))?;
        // Namespaces can nest, and only the innermost is known where a route is named.
        let namespace = outer.rsplit([':', '.']).next().unwrap_or(outer);
        if let Some(routes) = self.by_full_name.get(&(namespace, name)) {
            Some(routes)
        } else if namespace.is_empty() || self.other_namespaces.contains(namespace) {
            // Flask's `.cart` is in the namespace of whichever route is being answered.
            self.by_last_name.get(name)
        } else if self.namespaces.contains(namespace) {
            // The route may be in a file or on a router that the namespace only includes.
            self.by_full_name.get(&("", name))
        } else {
            None
        }
    }
}
