//! Works out the whole paths of a route, from the prefixes of the routers above it.

use std::collections::BTreeSet;

use super::{Address, MAX_NESTING, Mounted, Router, RouterKey, Routers, handed_on};
use crate::base::paths;
use crate::query::services::spelling::join;
use crate::semantics::frameworks::rust::{axum, utoipa};
use crate::semantics::frameworks::{UNKNOWN_PART, script};
use crate::store::tables::WiringRow;

/// Routers that are mounted twice, on routers that are mounted twice, multiply.
const MAX_PREFIXES: usize = 64;

impl<'r> Routers<'r> {
    pub fn mounted(&mut self, route: &'r WiringRow) -> Mounted<'r> {
        let owner = self.find_or_assume_owner(route);
        let framework = self.framework_of(owner);
        let mut paths = Vec::new();
        // A handler that was found to be a router has routes of its own.
        let is_mount = self.mounted_targets.contains(&(route.path.as_str(), route.target_line, route.target.as_str()));
        if framework.is_empty() || is_mount {
            return Mounted { framework, paths };
        }
        for Address { test, path: prefix } in self.prefixes(owner, 0) {
            let path = join(framework, &prefix, &route.name);
            let whole = if framework == script::nest::NAME { self.nest.paths(route, &path) } else { vec![path] };
            for path in whole {
                paths.push(Address { test, path: if path.starts_with('/') { path } else { format!("/{path}") } });
            }
        }
        Mounted { framework, paths }
    }

    /// It is empty for a router that turns out to be none, as a description that no router of axum takes is.
    fn framework_of(&self, key: RouterKey<'r>) -> &'r str {
        let router = &self.routers[&key];
        if router.framework != utoipa::NAME {
            return router.framework;
        }
        let is_taken = router.mounts.iter().any(|mount| self.routers[&mount.outer].framework == axum::NAME);
        if is_taken { axum::NAME } else { "" }
    }

    /// The whole prefixes of a router, one for each chain of mounts above it. `depth` counts the mounts climbed so far.
    fn prefixes(&mut self, key: RouterKey<'r>, depth: usize) -> Vec<Address<'r>> {
        if let Some(known) = self.known_prefixes.get(&key) {
            return known.clone();
        }
        // A circle that was too long for `mount` to see ends at this entry.
        self.known_prefixes.insert(key, Vec::new());

        let mut prefixes = if depth < MAX_NESTING { self.prefixes_from_mounts(key, depth) } else { Vec::new() };
        // An address that is only known at run time adds nothing to one that is known.
        if prefixes.iter().any(|prefix| prefix.test.is_none() && !prefix.path.contains(UNKNOWN_PART)) {
            prefixes.retain(|prefix| !prefix.path.contains(UNKNOWN_PART));
        }
        if prefixes.iter().all(|prefix| prefix.test.is_some()) {
            prefixes.push(Address { test: None, path: self.routers[&key].prefix.to_owned() });
        }
        // Nor does a test add anything by mounting a router where the product does.
        let of_product: BTreeSet<String> =
            prefixes.iter().filter(|prefix| prefix.test.is_none()).map(|prefix| prefix.path.clone()).collect();
        prefixes.retain(|prefix| prefix.test.is_none() || !of_product.contains(&prefix.path));
        prefixes.sort_unstable();
        prefixes.dedup();
        prefixes.truncate(MAX_PREFIXES);
        self.known_prefixes.insert(key, prefixes.clone());
        prefixes
    }

    fn prefixes_from_mounts(&mut self, key: RouterKey<'r>, depth: usize) -> Vec<Address<'r>> {
        let Router { framework, prefix, .. } = self.routers[&key];
        let mut prefixes = Vec::new();
        for mount in self.routers[&key].mounts.clone() {
            // Flask's `register_blueprint(shop, url_prefix="/a")` replaces the prefix that `shop` was made with.
            let inner_prefix = if matches!(&*mount.row.verb, "replace" | "file") { "" } else { prefix };
            let is_for_test = paths::is_test(&mount.row.path) && !paths::is_test(key.file);
            for outer in self.prefixes(mount.outer, depth + 1) {
                let mut mount_point = join(framework, &outer.path, &mount.row.name);
                if mount.row.verb == "folder" {
                    mount_point.extend(handed_on::folders_below(mount.row, key.file));
                }
                let test = if is_for_test { Some(mount.row.path.as_str()) } else { outer.test };
                prefixes.push(Address { test, path: join(framework, &mount_point, inner_prefix) });
            }
        }
        prefixes
    }
}
