//! Puts before a NestJS route what its application adds: the global prefix, the version, and the path of its module.
//!
//! Invariant: a setting holds for the routes in the same `src` folder, or else in the setting's own folder.

use rustc_hash::FxHashMap;

use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::query::services::of_kind;
use crate::query::services::references::References;
use crate::query::services::spelling::join;
use crate::semantics::frameworks::ANY_METHOD;
use crate::semantics::frameworks::script::nest::{NAME, NEUTRAL_VERSION, setting};
use crate::store::tables::WiringRow;

#[derive(Default)]
pub struct Applications<'r> {
    /// The global prefixes, their exclusions, and the ways of versioning.
    settings: Vec<&'r WiringRow>,
    /// The path of each controller's module.
    module_paths: FxHashMap<&'r SymbolId, &'r str>,
}

impl<'r> Applications<'r> {
    pub fn new(rows: &'r [WiringRow], references: &References<'r>) -> Self {
        let of_nest = of_kind(rows, Wire::Application).filter(|row| row.verb == NAME && !paths::is_test(&row.path));
        let named_by = |row: &'r WiringRow| references.named(&row.path, row.line, &row.owner);
        let mut applications = Self::default();
        let mut modules = FxHashMap::default();
        let mut controllers = Vec::new();
        for row in of_nest {
            match row.target.as_str() {
                setting::MODULE => modules.extend(named_by(row).map(|module| (module, row.name.as_str()))),
                setting::CONTROLLER => controllers.push(row),
                _ => applications.settings.push(row),
            }
        }
        for row in controllers {
            if let Some(path) = modules.get(&SymbolId::new(&row.path, &row.symbol))
                && let Some(controller) = named_by(row)
            {
                applications.module_paths.insert(controller, path);
            }
        }
        applications
    }

    /// The whole paths of a route whose controller and method together give it `own_path`.
    pub fn paths(&self, route: &WiringRow, own_path: &str) -> Vec<String> {
        let class = route.symbol.rsplit_once('.').map_or("", |(class, _)| class);
        let module_path = self.module_paths.get(&SymbolId::new(&route.path, class)).copied().unwrap_or_default();
        let path = join(NAME, module_path, own_path);
        let is_excluded = self.settings_for(route, setting::EXCLUDED).any(|excluded| excludes(excluded, route, &path));
        let prefix = match self.settings_for(route, setting::PREFIX).last() {
            Some(prefix) if !is_excluded => &prefix.name,
            _ => "",
        };
        let whole = |version: &str| join(NAME, &join(NAME, prefix, version), &path).trim_end_matches('/').to_owned();
        let Some(versioning) = self.settings_for(route, setting::VERSIONS).last() else { return vec![whole("")] };
        let versions = if route.target.is_empty() { &versioning.owner } else { &route.target };
        let with_version = |version: &str| match version {
            "" | NEUTRAL_VERSION => whole(""),
            _ => whole(&format!("{}{version}", versioning.name)),
        };
        versions.split(',').map(with_version).collect()
    }

    fn settings_for(&self, route: &WiringRow, setting: &str) -> impl Iterator<Item = &'r WiringRow> {
        self.settings
            .iter()
            .copied()
            .filter(move |row| row.target == setting && is_in_application(&route.path, &row.path))
    }
}

fn is_in_application(route_file: &str, setting_file: &str) -> bool {
    let source_folder = paths::folders_above(setting_file).find(|folder| paths::file_name(folder) == "src");
    let folder = source_folder.unwrap_or(paths::parent(setting_file));
    paths::folders_above(route_file).any(|above| above == folder)
}

/// An exclusion can end in a wildcard, as `docs/(.*)` and `docs/{*rest}` do.
fn excludes(excluded: &WiringRow, route: &WiringRow, path: &str) -> bool {
    let (pattern, path) = (excluded.name.trim_matches('/'), path.trim_matches('/'));
    let is_same_path = match pattern.split_once(['*', '(', '{']) {
        // One that is not known from its start may be anything, but is hardly everything.
        Some((start, _)) => !start.is_empty() && path.starts_with(start),
        None => path == pattern,
    };
    is_same_path && (excluded.owner == ANY_METHOD || excluded.owner == route.verb)
}
