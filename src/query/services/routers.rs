//! Which routers are mounted on which, and so the prefixes that each answers under.

use std::collections::{BTreeMap, BTreeSet};

use super::of_kind;
use super::references::References;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::semantics::frameworks::UNKNOWN_PART;
use crate::store::tables::WiringRow;

/// Routers that are mounted twice, on routers that are mounted twice, multiply.
const MAX_PREFIXES: usize = 64;
const MAX_NESTING: usize = 64;

/// A file and a label. One that nothing declares, such as a parameter, is also of one function.
type Key<'r> = (&'r str, &'r str, &'r str);

#[derive(Default)]
struct Router<'r> {
    /// The symbol that it is made or used in.
    symbol: &'r str,
    framework: &'r str,
    prefix: &'r str,
    mounts: Vec<(Key<'r>, &'r WiringRow)>,
}

pub struct Routers<'r> {
    routers: BTreeMap<Key<'r>, Router<'r>>,
    references: &'r References<'r>,
    prefixes: BTreeMap<Key<'r>, Vec<String>>,
}

pub fn join(framework: &str, prefix: &str, rest: &str) -> String {
    let joined = match framework {
        "django" | "fastapi" => [prefix, rest].concat(),
        _ if rest.is_empty() => prefix.into(),
        "flask" | "gin" | "net/http" | "actix" => {
            [prefix.trim_end_matches('/'), rest.trim_start_matches('/')].join("/")
        }
        _ if rest == "/" => prefix.trim_end_matches('/').into(),
        _ => [prefix.trim_end_matches('/'), rest.trim_start_matches('/')].join("/"),
    };
    crate::base::text::clip(joined, 1000)
}

impl<'r> Routers<'r> {
    pub fn new(rows: &'r [WiringRow], references: &'r References<'r>) -> Self {
        let declared = of_kind(rows, Wire::Router).map(|row| {
            let router = Router { symbol: &row.symbol, framework: &row.verb, prefix: &row.name, mounts: Vec::new() };
            ((&*row.path, &*row.owner, ""), router)
        });
        let mut routers = Self { routers: BTreeMap::new(), references, prefixes: BTreeMap::new() };
        declared.for_each(|(key, router)| _ = routers.routers.entry(key).or_insert(router));
        let is_local =
            |row: &&WiringRow| row.target.starts_with('#') || row.verb.is_empty() && row.path.ends_with(".py");
        for row in of_kind(rows, Wire::Mount).filter(is_local) {
            routers.mount(row, &[(&row.path, &row.target, "")]);
        }
        of_kind(rows, Wire::Route).chain(of_kind(rows, Wire::Mount)).for_each(|row| _ = routers.owner(row));
        let elsewhere =
            of_kind(rows, Wire::Mount).filter(|row| !routers.routers.contains_key(&(&row.path, &row.target, "")));
        let found: Vec<_> = elsewhere.map(|row| (row, routers.targets(row))).collect();
        found.iter().for_each(|(row, targets)| routers.mount(row, targets));
        for row in of_kind(rows, Wire::Mount).filter(|row| !is_local(row)) {
            routers.mount(row, &[(&row.path, &row.target, "")]);
        }
        routers
    }

    fn mount(&mut self, row: &'r WiringRow, targets: &[Key<'r>]) {
        let owner = self.owner(row);
        // A mount that would close a circle is left out.
        let (mut above, mut pending) = (BTreeSet::new(), vec![owner]);
        while let Some(router) = pending.pop().filter(|_| above.len() < MAX_NESTING) {
            pending.extend(
                self.routers[&router].mounts.iter().map(|(outer, _)| *outer).filter(|outer| above.insert(*outer)),
            );
        }
        for target in targets.iter().filter(|target| **target != owner && !above.contains(*target)) {
            self.routers.entry(*target).and_modify(|router| router.mounts.push((owner, row)));
        }
    }

    fn owner(&mut self, row: &'r WiringRow) -> Key<'r> {
        let declared = (&*row.path, &*row.owner, "");
        if self.routers.contains_key(&declared) {
            return declared;
        }
        let named = self.references.named(&row.path, row.line, &row.owner);
        // An import may have renamed it.
        let aliases = self.references.on_line(&row.path, row.line).iter().copied();
        let aliases = aliases.filter(|_| named.is_none() && row.kind == Wire::Route);
        let is_made = |key: &Key| key.2.is_empty();
        if let Some(found) = named.into_iter().chain(aliases).flat_map(|id| self.outermost_in(id)).find(is_made) {
            return found;
        }
        let framework = match paths::extension(&row.path) {
            "py" => "flask",
            "go" if row.owner == "http" || row.owner.to_lowercase().ends_with("mux") => "net/http",
            "go" => "gin",
            "rs" => "actix",
            _ => "express",
        };
        let key = (&*row.path, &*row.owner, if row.symbol.is_empty() { ":" } else { &row.symbol });
        self.routers.entry(key).or_insert(Router { symbol: &row.symbol, framework, ..Router::default() });
        key
    }

    /// The routers of a variable, function or file, less those that it mounts on each other.
    fn outermost_in(&self, id: &'r SymbolId) -> Vec<Key<'r>> {
        let path = id.path();
        let symbol = id.key();
        let is_inside = |key: &Key| key.0 == path && (symbol.is_empty() || self.routers[key].symbol == symbol);
        let in_file = self.routers.range((path, "", "")..).take_while(|(key, _)| key.0 == path);
        let outermost =
            in_file.filter(|(key, router)| is_inside(key) && !router.mounts.iter().any(|(owner, _)| is_inside(owner)));
        outermost.map(|(key, _)| *key).collect()
    }

    fn targets(&self, mount: &'r WiringRow) -> Vec<Key<'r>> {
        if mount.verb == "module" {
            return self.url_configuration(mount).into_iter().collect();
        }
        let named = self.references.named(&mount.path, mount.target_line, &mount.target);
        let mut found: Vec<Key> = match named {
            Some(id) => {
                let own = Some(self.outermost_in(id)).filter(|own| !own.is_empty());
                own.or_else(|| self.references.only_callee(id).map(|callee| self.outermost_in(callee)))
                    .unwrap_or_default()
            }
            None if mount.target.contains('.')
                && !mount.target.starts_with("require(")
                && !mount.path.ends_with(".py") =>
            {
                Vec::new()
            }
            None => {
                let others = self.references.on_line(&mount.path, mount.target_line).iter();
                others.filter(|id| id.path() != mount.path).flat_map(|id| self.outermost_in(id)).collect()
            }
        };
        // A function that is passed a router adds to it through a parameter, which only Go declares as one.
        found.retain(|key| mount.verb != "passed" || !key.2.is_empty() || key.0.ends_with(".go"));
        found
    }

    /// Of Django's `include("shop.urls")`: the nearest module of that name.
    fn url_configuration(&self, mount: &WiringRow) -> Option<Key<'r>> {
        let module = mount.target.replace('.', "/");
        let is_it = |key: &&Key| {
            let stem = paths::without_extension(key.0).trim_end_matches("/__init__");
            key.1 == "urlpatterns" && crate::base::text::ends_with_part(stem, &module, '/')
        };
        self.routers
            .keys()
            .filter(is_it)
            .max_by_key(|key| (paths::shared_depth(key.0, &mount.path), usize::MAX - key.0.len()))
            .copied()
    }

    /// The framework of a route, and its whole paths.
    pub fn paths_of(&mut self, route: &'r WiringRow) -> (&'r str, Vec<String>) {
        let key = self.owner(route);
        let framework = self.routers[&key].framework;
        let is_global = |(other, router): &(&Key, &Router)| router.framework == "nest" && other.1.is_empty();
        let nearest = (framework == "nest").then(|| {
            self.routers.iter().filter(is_global).rfind(|(main, _)| route.path.starts_with(paths::parent(main.0)))
        });
        let global = nearest.flatten().map_or("", |(_, router)| router.prefix);
        let whole = |prefix: &String| {
            let path = join(framework, &join(framework, global, prefix), &route.name);
            if path.starts_with('/') { path } else { format!("/{path}") }
        };
        (framework, self.prefixes(key, 0).iter().map(whole).collect())
    }

    fn prefixes(&mut self, key: Key<'r>, depth: usize) -> Vec<String> {
        if let Some(known) = self.prefixes.get(&key) {
            return known.clone();
        }
        // A circle too long to have been seen ends here.
        self.prefixes.insert(key, Vec::new());
        let Router { framework, prefix, ref mounts, .. } = self.routers[&key];
        let mut found = Vec::new();
        for (owner, mount) in mounts.clone().into_iter().filter(|_| depth < MAX_NESTING) {
            let own = if mount.verb == "replace" { "" } else { prefix };
            let outer = self.prefixes(owner, depth + 1).into_iter();
            found.extend(outer.map(|outer| join(framework, &join(framework, &outer, &mount.name), own)));
        }
        // An address that is only known at run time adds nothing to one that is known.
        if !found.iter().all(|prefix| prefix.contains(UNKNOWN_PART)) {
            found.retain(|prefix| !prefix.contains(UNKNOWN_PART));
        }
        found.extend(found.is_empty().then(|| prefix.to_owned()));
        found.sort_unstable();
        found.dedup();
        found.truncate(MAX_PREFIXES);
        self.prefixes.insert(key, found.clone());
        found
    }
}
