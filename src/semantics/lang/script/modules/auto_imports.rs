//! Finds the components and functions that Nuxt and `unplugin-vue-components` import by themselves.
//!
//! Invariant: they hold only below a folder whose manifest depends on the tool, or that has Nuxt's config file. A name
//! that two files there offer means neither.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::packages::{Packages, dependency};
use crate::base::kinds::Visibility;
use crate::base::{paths, words};
use crate::semantics::facts::{Expr, Member, Reach, TOP_LEVEL};
use crate::semantics::link::{AutoImport, FileId, Layout};

/// The folders whose files' exports need no import in Nuxt.
const FUNCTION_FOLDERS: [&str; 5] = ["composables/", "utils/", "stores/", "shared/utils/", "server/utils/"];

/// A name in a project. That of a component is in lower case and in angle brackets.
type Key<'a> = (&'a str, String);

#[derive(Default)]
pub struct AutoImports<'a> {
    offered: FxHashMap<Key<'a>, Option<AutoImport<'a>>>,
    /// The components by the names of their files alone, as a project can choose to have them.
    by_file_name: FxHashMap<Key<'a>, Option<AutoImport<'a>>>,
}

impl<'a> AutoImports<'a> {
    pub fn new(layout: &Layout<'a>, packages: &Packages) -> Self {
        let depending_on = |package: &str| -> BTreeSet<&str> {
            packages
                .all()
                .filter(|(_, manifest)| dependency(manifest, package).is_some())
                .map(|(folder, _)| folder)
                .collect()
        };
        let (mut nuxt, plugin) = (depending_on("nuxt"), depending_on("unplugin-vue-components"));
        let configs =
            layout.project_files.iter().filter(|(path, _)| paths::file_name(path).starts_with("nuxt.config."));
        nuxt.extend(configs.map(|(path, _)| paths::parent(path)));

        let mut imports = Self::default();
        if nuxt.is_empty() && plugin.is_empty() {
            return imports;
        }
        for (path, file) in layout.paths().filter(|(path, _)| !paths::is_test(path)) {
            let Some(project) =
                paths::folders_above(path).find(|folder| nuxt.contains(folder) || plugin.contains(folder))
            else {
                continue;
            };
            let inside = path[project.len()..].trim_start_matches('/');
            let inside = inside.strip_prefix("app/").or(inside.strip_prefix("src/")).unwrap_or(inside);
            if let Some(component) = inside.strip_prefix("components/") {
                imports.add_component(project, component, file);
            } else if nuxt.contains(project) && FUNCTION_FOLDERS.iter().any(|folder| inside.starts_with(folder)) {
                imports.add_exports(project, layout, file);
            }
        }
        imports
    }

    /// Nuxt calls `base/form/FormField.vue` `BaseFormField`.
    fn add_component(&mut self, project: &'a str, path: &str, file: FileId) {
        let stem = paths::file_name(path).split('.').next().unwrap_or_default();
        let own = if stem == "index" { Vec::new() } else { words::split(stem) };
        let mut prefix: Vec<String> = paths::parent(path).split('/').flat_map(words::split).collect();
        if let Some(repeated) = (0..prefix.len()).find(|&start| own.starts_with(&prefix[start..])) {
            prefix.truncate(repeated);
        }
        let import = AutoImport { file, name: "default" };
        offer(&mut self.offered, (project, format!("<{}{}>", prefix.concat(), own.concat())), import);
        offer(&mut self.by_file_name, (project, format!("<{}>", own.concat())), import);
    }

    fn add_exports(&mut self, project: &'a str, layout: &Layout<'a>, file: FileId) {
        let unit = &layout.units[file.index()];
        let is_exported = |member: &&Member| match *unit.facts.expr(member.value) {
            Expr::Symbol(symbol) => unit.facts.symbols[symbol.index()].visibility == Visibility::Public,
            _ => member.reach != Reach::Inside,
        };
        for member in unit.facts.members_of(TOP_LEVEL).iter().filter(is_exported) {
            let name = unit.facts.names.text(member.name);
            let offered_as = if name == "default" { default_name(unit.path) } else { name.to_owned() };
            offer(&mut self.offered, (project, offered_as), AutoImport { file, name });
        }
    }

    pub fn find(&self, from: &'a str, name: &str) -> Option<AutoImport<'a>> {
        if self.offered.is_empty() {
            return None;
        }
        let name = if name.starts_with('<') { name.replacen("<Lazy", "<", 1).to_lowercase() } else { name.to_owned() };
        let mut keys = paths::folders_above(from).map(|project| (project, name.clone()));
        *keys.find_map(|key| self.offered.get(&key).or_else(|| self.by_file_name.get(&key)))?
    }
}

fn offer<'a>(table: &mut FxHashMap<Key<'a>, Option<AutoImport<'a>>>, key: Key<'a>, import: AutoImport<'a>) {
    let entry = table.entry(key).or_insert(Some(import));
    entry.take_if(|earlier| earlier.file != import.file);
}

/// The default export of `use-cart.ts` is called `useCart`.
fn default_name(path: &str) -> String {
    let mut parts = paths::without_extension(paths::file_name(path)).split('-');
    let mut name = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let mut letters = part.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters);
    }
    name
}
