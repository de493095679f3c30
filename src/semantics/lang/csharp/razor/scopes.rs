//! Works out the namespace of each Razor file, and the imports that it gets from the folders above it.
//!
//! Invariant: these follow from paths, so they are no part of a file's facts.

use rustc_hash::FxHashMap;

use crate::base::paths;
use crate::semantics::facts::{Expr, ExprId, Facts, Form, NameHash, TOP_LEVEL, special};
use crate::semantics::link::{FileId, Layout, ProjectImport};

pub struct Scope {
    pub namespace: String,
    pub imports: Vec<ProjectImport>,
}

/// What the project of a file gives it.
pub struct OfProject<'p> {
    pub folder: &'p str,
    pub root_namespace: &'p str,
    pub imports: &'p [ProjectImport],
}

pub fn find<'p>(layout: &Layout, project_of: impl Fn(FileId) -> Option<OfProject<'p>>) -> FxHashMap<FileId, Scope> {
    let mut scopes = FxHashMap::default();
    let facts_at = |path: &str| {
        let position = layout.units.binary_search_by_key(&path, |unit| unit.path).ok()?;
        Some(layout.units[position].facts)
    };
    for (path, file) in layout.paths() {
        let shared_name = match paths::extension(path) {
            "razor" => "_Imports.razor",
            "cshtml" => "_ViewImports.cshtml",
            _ => continue,
        };
        let project = project_of(file);
        let mut imports = project.as_ref().map_or(Vec::new(), |project| project.imports.to_vec());
        let own = facts_at(path).and_then(namespace_in).or_else(|| namespace_in(facts_at(&format!("{path}.cs"))?));
        let mut namespace = own.map(str::to_owned);
        for folder in paths::folders_above(path) {
            let in_folder = |name: &str| facts_at(&paths::join(folder, name)?);
            let shared = in_folder(shared_name);
            imports.extend(shared.into_iter().flat_map(usings_in));
            let root = match &project {
                Some(project) if project.folder == folder => Some(project.root_namespace),
                Some(_) => None,
                None => in_folder("Program.cs").and_then(namespace_in),
            };
            if namespace.is_none()
                && let Some(start) = shared.and_then(namespace_in).or(root)
            {
                let below = paths::parent(path)[folder.len()..].split('/').filter(|part| !part.is_empty());
                namespace =
                    Some([start].into_iter().chain(below).collect::<Vec<_>>().join(".").replace(['-', ' '], "_"));
            }
            if root.is_some() {
                break;
            }
        }
        scopes.insert(file, Scope { namespace: namespace.unwrap_or_default(), imports });
    }
    scopes
}

/// The name after `@namespace`, or that of the first namespace of a C# file.
fn namespace_in(facts: &Facts) -> Option<&str> {
    let block = facts.symbols.iter().find(|symbol| symbol.form == Form::Namespace);
    Some(facts.names.text(facts.package.or(block.map(|block| block.name))?))
}

fn usings_in(facts: &Facts) -> impl Iterator<Item = ProjectImport> {
    let wildcards = facts.members_named(TOP_LEVEL, NameHash::of(special::WILDCARD)).iter();
    wildcards.map(|wildcard| ProjectImport { path: dotted(facts, wildcard.value), alias: None, is_type: false })
}

fn dotted(facts: &Facts, mut expr: ExprId) -> String {
    let mut names = Vec::new();
    while let Expr::Member { base, name, .. } = *facts.expr(expr) {
        names.push(facts.names.text(name));
        expr = base;
    }
    names.reverse();
    names.join(".")
}
