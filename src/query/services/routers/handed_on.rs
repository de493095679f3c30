//! Follows routers into the functions, fields and folders that they are handed to, and settles what a router is whose
//! own file does not show it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{MAX_NESTING, RouterKey, Routers, likely_framework};
use crate::base::casing::ends_with_in_any_case;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::query::services::of_kind;
use crate::semantics::frameworks::origin;
use crate::semantics::lang;
use crate::store::tables::WiringRow;

/// The assumed routers that are each field.
pub type Fields<'r> = BTreeMap<&'r SymbolId, Vec<RouterKey<'r>>>;

impl<'r> Routers<'r> {
    /// Notes that `key` is a field, if the row that uses it reads one: `s.api` in `s.api.GET("/", home)`.
    pub(super) fn note_field(&mut self, key: RouterKey<'r>, row: &'r WiringRow) {
        if let Some((_, name)) = row.owner.rsplit_once('.')
            && let Some(field) = self.references.field(&row.path, row.line, name)
        {
            self.fields.entry(field).or_default().push(key);
        }
    }

    pub(super) fn routers_in_field(&self, mount: &'r WiringRow) -> Vec<RouterKey<'r>> {
        let field = self.references.field(&mount.path, mount.target_line, &mount.target);
        field.and_then(|field| self.fields.get(field)).cloned().unwrap_or_default()
    }

    /// For a mount of `users.router`, the outermost routers that the field's class makes or adds to.
    pub(super) fn routers_behind_field(&self, mount: &'r WiringRow) -> Option<Vec<RouterKey<'r>>> {
        let (_, name) = mount.target.rsplit_once('.')?;
        if !mount.verb.is_empty() || mount.target.starts_with("require(") || !ends_with_in_any_case(name, "router") {
            return None;
        }
        let field = self.references.field(&mount.path, mount.target_line, name)?;
        let (class, _) = field.qualified().rsplit_once('.')?;
        let is_inside =
            |key: &RouterKey<'r>| key.file == field.path() && self.routers[key].symbol.split('.').next() == Some(class);
        let in_file =
            self.routers.range(RouterKey::declared(field.path(), "")..).take_while(|(key, _)| key.file == field.path());
        let outermost = in_file
            .filter(|(key, router)| is_inside(key) && !router.mounts.iter().any(|inner| is_inside(&inner.outer)));
        Some(outermost.map(|(key, _)| *key).collect())
    }

    /// Whether a function gets this router as its argument at `position`. An assumed router may be any parameter.
    pub(super) fn is_parameter(&self, key: &RouterKey<'r>, position: &str) -> bool {
        !key.is_declared() || self.routers[key].origin.strip_prefix(origin::PARAMETER) == Some(position)
    }

    /// The outermost routers of the files that a mount loads from a folder.
    pub(super) fn routers_in_folder(&self, mount: &'r WiringRow) -> Vec<RouterKey<'r>> {
        let is_outermost =
            |key: &RouterKey<'r>| self.routers[key].mounts.iter().all(|inner| inner.outer.file != key.file);
        let loaded = self
            .routers
            .keys()
            .filter(|key| key.file != mount.path.as_str() && folders_below(mount, key.file).is_some());
        loaded.copied().filter(is_outermost).collect()
    }

    /// Gives each router without a framework that of the router above it, or else of one in its folder. A doubtful
    /// router that gets none in either way is no router.
    pub(super) fn settle_frameworks(&mut self, rows: &'r [WiringRow]) {
        let mut in_folder: FxHashMap<(&str, &str), &str> = FxHashMap::default();
        for row in of_kind(rows, Wire::Router).filter(|row| !row.verb.is_empty()) {
            let known = in_folder.entry(neighbourhood(&row.path)).or_insert(&row.verb);
            // Every other framework of Go is used together with this one.
            if *known == "net/http" {
                *known = &row.verb;
            }
        }
        let manifests: Vec<&WiringRow> = of_kind(rows, Wire::Framework).collect();
        let mut settled = Vec::new();
        for (key, router) in self.routers.iter().filter(|(_, router)| router.framework.is_empty()) {
            let framework = self.framework_above(*key).or(in_folder.get(&neighbourhood(key.file)).copied());
            let likely = if router.origin == origin::DOUBTFUL {
                ""
            } else {
                depended_on(&manifests, key.file).unwrap_or(likely_framework(key.file, key.label))
            };
            settled.push((*key, framework.unwrap_or(likely)));
        }
        for (key, framework) in settled {
            self.routers.entry(key).and_modify(|router| router.framework = framework);
        }
    }

    fn framework_above(&self, start: RouterKey<'r>) -> Option<&'r str> {
        let outwards = std::iter::successors(Some(start), |key| Some(self.routers[key].mounts.first()?.outer));
        outwards.take(MAX_NESTING).map(|key| self.routers[&key].framework).find(|framework| !framework.is_empty())
    }
}

/// The framework with routers that the nearest manifest above a file depends on.
fn depended_on<'r>(manifests: &[&'r WiringRow], file: &str) -> Option<&'r str> {
    let frameworks = lang::of_path(file)?.rules.frameworks.all;
    let has_routers =
        |name: &str| frameworks.iter().any(|framework| framework.name == name && !framework.router_types.is_empty());
    let fitting = manifests.iter().filter(|row| file.starts_with(paths::parent(&row.path)) && has_routers(&row.verb));
    fitting.copied().max_by_key(|row| row.path.len()).map(|row| row.verb.as_str())
}

/// The folder and the language of a file.
fn neighbourhood(path: &str) -> (&str, &str) {
    (paths::parent(path), paths::extension(path))
}

/// The folders between the one that a mount loads and a file in it, as a path. A folder `_id` is the parameter `:id`.
pub(super) fn folders_below(mount: &WiringRow, file: &str) -> Option<String> {
    let folder = paths::join(paths::parent(&mount.path), &mount.target)?;
    let below = file.strip_prefix(&folder)?.strip_prefix('/')?;
    Some(format!("/{}", paths::parent(below)).replace("/_", "/:").trim_end_matches('/').to_owned())
}
