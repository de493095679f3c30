//! Works out which routers are mounted on which, and so the prefixes that each answers under.
//!
//! Invariant: a route has at least one whole path, unless its router or the route itself turns out to be none. A router
//! that nothing declares is assumed, and mounts that go round in a circle or multiply are cut off.

mod addresses;
mod handed_on;
mod nest;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::of_kind;
use super::references::References;
use crate::base::casing::ends_with_in_any_case;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::base::{paths, text};
use crate::semantics::frameworks::origin;
use crate::store::tables::WiringRow;

const MAX_NESTING: usize = 64;

/// The scope of a router that a row declares. Its label is unique in its file.
const DECLARED: &str = "";
/// The scope of an assumed router that is used outside any function.
const TOP_LEVEL: &str = ":";

/// Tells a router from all others. Keys sort by file first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RouterKey<'r> {
    file: &'r str,
    /// What the file calls the router.
    label: &'r str,
    /// For a router that nothing declares, such as a parameter, this is the function that uses it.
    scope: &'r str,
}

impl<'r> RouterKey<'r> {
    fn declared(file: &'r str, label: &'r str) -> Self {
        Self { file, label, scope: DECLARED }
    }

    /// The key that a mount's inner router has if the mount's own file declares it.
    fn local_target_of(mount: &'r WiringRow) -> Self {
        Self::declared(&mount.path, &mount.target)
    }

    fn is_declared(&self) -> bool {
        self.scope == DECLARED
    }
}

struct Router<'r> {
    /// The key of the symbol that it is made or used in.
    symbol: &'r str,
    framework: &'r str,
    /// The prefix that it was made with.
    prefix: &'r str,
    /// Where it comes from, if its file does not make it.
    origin: &'r str,
    /// The places where it is mounted.
    mounts: Vec<Mount<'r>>,
}

#[derive(Clone, Copy)]
struct Mount<'r> {
    outer: RouterKey<'r>,
    row: &'r WiringRow,
}

/// Where a route ends up, once its router is mounted.
pub struct Mounted<'r> {
    pub framework: &'r str,
    /// Its whole paths, each of which starts with `/`.
    pub paths: Vec<Address<'r>>,
}

/// A whole path or prefix.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address<'r> {
    /// The test that mounts a router of the product here, if it takes one. The address is then the test's own.
    pub test: Option<&'r str>,
    pub path: String,
}

pub struct Routers<'r> {
    routers: BTreeMap<RouterKey<'r>, Router<'r>>,
    /// The files that declare routers.
    files: BTreeSet<&'r str>,
    references: &'r References<'r>,
    /// What each file says of the routers that it assumes, by their labels.
    assumptions: BTreeMap<(&'r str, &'r str), &'r WiringRow>,
    fields: handed_on::Fields<'r>,
    /// The file, line and text of each target that was found to be a router of another file.
    mounted_targets: BTreeSet<(&'r str, u32, &'r str)>,
    nest: nest::Applications<'r>,
    /// The whole prefixes of the routers for which they have been worked out.
    known_prefixes: BTreeMap<RouterKey<'r>, Vec<Address<'r>>>,
}

impl<'r> Routers<'r> {
    /// The order of the steps matters. A name in another file means the outermost routers there, so what is mounted
    /// within a file must be known before any such name is followed.
    pub fn new(rows: &'r [WiringRow], references: &'r References<'r>) -> Self {
        let mut routers = Self {
            routers: BTreeMap::new(),
            files: BTreeSet::new(),
            references,
            assumptions: BTreeMap::new(),
            fields: BTreeMap::new(),
            mounted_targets: BTreeSet::new(),
            nest: nest::Applications::new(rows, references),
            known_prefixes: BTreeMap::new(),
        };
        for row in of_kind(rows, Wire::Router) {
            routers.declare(row);
        }
        for mount in of_kind(rows, Wire::Mount).filter(|mount| is_local_nesting(mount)) {
            routers.mount(mount, &[RouterKey::local_target_of(mount)]);
        }
        // The assumed routers must exist too, since a mount can lead to one.
        for row in of_kind(rows, Wire::Route).chain(of_kind(rows, Wire::Mount)) {
            routers.find_or_assume_owner(row);
        }
        routers.mount_from_elsewhere(rows);
        for mount in of_kind(rows, Wire::Mount).filter(|mount| !is_local_nesting(mount)) {
            routers.mount(mount, &[RouterKey::local_target_of(mount)]);
        }
        routers.settle_frameworks(rows);
        routers
    }

    fn declare(&mut self, row: &'r WiringRow) {
        if row.target == origin::ASSUMED || row.target == origin::DOUBTFUL {
            self.assumptions.insert((&row.path, &row.owner), row);
            return;
        }
        // Laravel puts this file under a prefix, unless the code that loads it gives another.
        let is_api = row.verb == "laravel" && text::ends_with_part(&row.path, "routes/api.php", '/');
        self.files.insert(&row.path);
        let router = Router {
            symbol: &row.symbol,
            framework: &row.verb,
            prefix: if is_api { "api" } else { &row.name },
            origin: &row.target,
            mounts: Vec::new(),
        };
        self.routers.entry(RouterKey::declared(&row.path, &row.owner)).or_insert(router);
    }

    /// Applies the mounts whose inner router is not declared beside them. All their targets are found first, so that
    /// none of them changes what another one means.
    fn mount_from_elsewhere(&mut self, rows: &'r [WiringRow]) {
        let mut resolved = Vec::new();
        for mount in of_kind(rows, Wire::Mount) {
            if !self.routers.contains_key(&RouterKey::local_target_of(mount)) {
                resolved.push((mount, self.targets(mount)));
            }
        }
        for (mount, targets) in resolved {
            if !targets.is_empty() && mount.verb.is_empty() {
                self.mounted_targets.insert((&mount.path, mount.target_line, &mount.target));
            }
            self.mount(mount, &targets);
        }
    }

    /// Mounts those of `targets` that exist on the row's router.
    fn mount(&mut self, row: &'r WiringRow, targets: &[RouterKey<'r>]) {
        let outer = self.find_or_assume_owner(row);
        let above = self.routers_above(outer);
        for target in targets {
            let closes_a_circle = *target == outer || above.contains(target);
            if !closes_a_circle && let Some(router) = self.routers.get_mut(target) {
                router.mounts.push(Mount { outer, row });
            }
        }
    }

    /// The routers that this one is mounted on, directly or not.
    fn routers_above(&self, start: RouterKey<'r>) -> BTreeSet<RouterKey<'r>> {
        let mut above = BTreeSet::new();
        let mut pending = vec![start];
        while above.len() < MAX_NESTING
            && let Some(key) = pending.pop()
        {
            for mount in &self.routers[&key].mounts {
                if above.insert(mount.outer) {
                    pending.push(mount.outer);
                }
            }
        }
        above
    }

    /// The router that a route or mount is added to: `app` in `app.get("/", home)`.
    fn find_or_assume_owner(&mut self, row: &'r WiringRow) -> RouterKey<'r> {
        let declared_here = RouterKey::declared(&row.path, &row.owner);
        if self.routers.contains_key(&declared_here) {
            return declared_here;
        }
        if let Some(imported) = self.imported_owner(row) {
            return imported;
        }
        let scope = if row.symbol.is_empty() { TOP_LEVEL } else { &row.symbol };
        let assumed = RouterKey { scope, ..declared_here };
        if !self.routers.contains_key(&assumed) {
            let (framework, origin) = match self.assumptions.get(&(assumed.file, assumed.label)) {
                Some(assumption) => (assumption.verb.as_str(), assumption.target.as_str()),
                None => (likely_framework(&row.path, &row.owner), origin::ASSUMED),
            };
            self.routers
                .insert(assumed, Router { symbol: &row.symbol, framework, prefix: "", origin, mounts: Vec::new() });
            self.note_field(assumed, row);
        }
        assumed
    }

    fn imported_owner(&self, row: &'r WiringRow) -> Option<RouterKey<'r>> {
        let declared_in = |id: &'r SymbolId| self.outermost_in(id).into_iter().find(RouterKey::is_declared);
        if let Some(named) = self.references.named(&row.path, row.line, &row.owner) {
            return declared_in(named);
        }
        if row.kind != Wire::Route {
            return None;
        }
        // An import may have renamed the router, so anything on the line can be it.
        self.references.on_line(&row.path, row.line).iter().copied().find_map(declared_in)
    }

    /// The routers of a variable, function or file, less those that it mounts on each other.
    fn outermost_in(&self, id: &'r SymbolId) -> Vec<RouterKey<'r>> {
        let file = id.path();
        let is_inside =
            |key: &RouterKey<'r>| key.file == file && (id.is_top_level() || self.routers[key].symbol == id.key());
        let first_in_file = RouterKey::declared(file, "");

        let mut outermost = Vec::new();
        for (key, router) in self.routers.range(first_in_file..).take_while(|(key, _)| key.file == file) {
            if is_inside(key) && !router.mounts.iter().any(|mount| is_inside(&mount.outer)) {
                outermost.push(*key);
            }
        }
        outermost
    }

    /// The inner routers of a mount that does not name a router of its own file.
    fn targets(&self, mount: &'r WiringRow) -> Vec<RouterKey<'r>> {
        match mount.verb.as_str() {
            "module" => return Vec::from_iter(self.url_configuration(mount)),
            "file" => return Vec::from_iter(self.router_of_file(mount)),
            "held" => return self.routers_in_field(mount),
            "folder" => return self.routers_in_folder(mount),
            _ => {}
        }
        let mut named = self.references.member_of_other_file(&mount.path, mount.target_line, &mount.target);
        // The member in `new Users().router` is not what another line of the file means by that name.
        if named.is_none() && !mount.target.ends_with(").router") && !mount.target.ends_with(").default") {
            named = self.references.named(&mount.path, mount.target_line, &mount.target);
        }
        let mut targets = match named {
            Some(named) => self.routers_given_by(named),
            None => self.routers_behind_field(mount).unwrap_or_else(|| self.routers_imported_on_line(mount)),
        };
        if let Some(position) = mount.verb.strip_prefix("passed") {
            targets.retain(|key| self.is_parameter(key, position.trim()));
        }
        targets
    }

    /// The routers in a symbol and its implementations, or else those in the one function that it calls.
    fn routers_given_by(&self, id: &'r SymbolId) -> Vec<RouterKey<'r>> {
        let mut routers = self.outermost_in(id);
        routers.extend(self.references.overriders(id).iter().flat_map(|method| self.outermost_in(method)));
        if routers.is_empty()
            && let Some(callee) = self.references.only_callee(id)
        {
            return self.outermost_in(callee);
        }
        routers
    }

    /// For a target whose name was not found, the routers in whatever its line uses from other files.
    fn routers_imported_on_line(&self, mount: &'r WiringRow) -> Vec<RouterKey<'r>> {
        // In `auth.check` the unknown member is mounted, and not the routers of `auth`. The dots of
        // `require("./users")` and of a Python module's path are no such members.
        let is_unknown_member =
            mount.target.contains('.') && !mount.target.starts_with("require(") && !mount.path.ends_with(".py");
        // The member may be a router that is exported under a shorter name, as in `{ api: apiRouter }`, or under that
        // of its file.
        let member = text::last_word(&mount.target).to_lowercase();
        let is_member = |id: &SymbolId| {
            let file = paths::without_extension(id.path()).trim_end_matches("/index");
            let names = [id.name(), paths::file_name(file)];
            let is_named_so = names.iter().any(|name| name.to_lowercase().starts_with(&member));
            mount.verb.is_empty() && !member.is_empty() && !id.is_top_level() && is_named_so
        };
        let on_line = self.references.on_line(&mount.path, mount.target_line);
        let meant = on_line.iter().filter(|id| id.path() != mount.path && (!is_unknown_member || is_member(id)));
        meant.flat_map(|id| self.outermost_in(id)).collect()
    }

    /// The router of the file that a path names: from the mount's own folder if it starts with a dot, and else from
    /// the nearest folder above.
    fn router_of_file(&self, mount: &'r WiringRow) -> Option<RouterKey<'r>> {
        let folders =
            paths::folders_above(&mount.path).take(if mount.target.starts_with('.') { 1 } else { MAX_NESTING });
        let mut files = folders.filter_map(|folder| paths::join(folder, &mount.target));
        files.find_map(|file| self.files.get(file.as_str()).map(|file| RouterKey::declared(file, &mount.owner)))
    }

    /// For Django's `include("shop.urls")`, the `urlpatterns` of the nearest module of that name.
    fn url_configuration(&self, mount: &WiringRow) -> Option<RouterKey<'r>> {
        let wanted_module = mount.target.replace('.', "/");
        let candidates = self.routers.keys().copied().filter(|key| {
            let module = paths::without_extension(key.file).trim_end_matches("/__init__");
            key.label == "urlpatterns" && text::ends_with_part(module, &wanted_module, '/')
        });
        candidates.max_by_key(|key| (paths::shared_depth(key.file, &mount.path), Reverse(key.file.len())))
    }
}

/// Whether a mount only builds a larger router out of those of one file. Its target is then a router that is written
/// in place, whose label starts with `#`, or is included in a plain way in Python.
fn is_local_nesting(mount: &WiringRow) -> bool {
    mount.target.starts_with('#') || (mount.verb.is_empty() && mount.path.ends_with(".py"))
}

/// The framework to assume for a router that nothing declares.
fn likely_framework(path: &str, label: &str) -> &'static str {
    match paths::extension(path) {
        "py" => "flask",
        "go" if label == "http" || ends_with_in_any_case(label, "mux") => "net/http",
        "go" => "gin",
        "rs" => "actix",
        "cs" => "aspnet",
        _ => "express",
    }
}
