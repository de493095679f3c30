//! Names the frameworks and libraries that a product is built on, and the runners that its tests import.
//!
//! Invariant: a name comes from an import or from a manifest's dependency, never from a word in some text.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{MAX_ENTRIES, Package, Tree, add_new, testing};
use crate::base::error::Result;
use crate::base::kinds::{Provenance, Wire};
use crate::query::cards::overview::highest_first;
use crate::query::relations::Label;
use crate::query::services::Services;
use crate::semantics::frameworks::{Framework, every_framework, is_among, is_unread, with_unread};
use crate::semantics::lang;
use crate::store::Keys;
use crate::store::tables::{ImportRow, WiringRow};

/// Entries of the catalog that are a part of another, or that serve tests. They are no answer to what a product uses.
const MINOR_FRAMEWORKS: [&str; 12] = [
    "spring-data",
    "dotnet-injection",
    "Symfony's YAML files",
    "eloquent",
    "next/dynamic",
    "html/template",
    "Storybook",
    "Gunicorn",
    "pytest",
    "junit",
    "rspec",
    "factory_bot",
];

#[derive(Serialize)]
pub struct Stack {
    /// Those that declare routes come first, and then those that the most files import.
    pub frameworks: Vec<String>,
    /// The other dependencies, by the files that import them.
    pub libraries: Vec<String>,
    /// The frameworks whose routes are not read, and so are missing from the count.
    #[serde(rename = "unreadFrameworks")]
    pub unread: Vec<String>,
}

/// What an import is a sign of.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Framework(&'static str),
    /// A library that stands in for a framework, as Preact does for React.
    Substitute {
        name: String,
        framework: &'static str,
    },
    /// A framework that a test or an example imports.
    OutsideProduct(&'static str),
    Library(String),
    Runner(&'static str),
}

/// The stack, and the test runners in the order of how many files import them.
pub(super) fn of(tree: &Tree, services: &Services, packages: &[Package]) -> Result<(Stack, Vec<String>)> {
    let by_shard = tree.index.map_shards(Keys::Prefix(tree.prefix), |imports: Vec<ImportRow>| {
        let mut files = BTreeMap::<Sign, usize>::new();
        for of_file in imports.chunk_by(|left, right| left.path == right.path) {
            for sign in signs_in(tree, of_file) {
                *files.entry(sign).or_default() += 1;
            }
        }
        files
    })?;
    let mut frameworks = BTreeMap::<&str, usize>::new();
    let mut libraries = frameworks.clone();
    let mut runners = frameworks.clone();
    let mut passed_over = BTreeSet::new();
    for (sign, files) in by_shard.iter().flatten() {
        let count = match sign {
            Sign::Framework(name) => frameworks.entry(name),
            Sign::Substitute { name, framework } => {
                passed_over.insert(*framework);
                frameworks.entry(name)
            }
            Sign::OutsideProduct(framework) => {
                passed_over.insert(*framework);
                continue;
            }
            Sign::Library(name) => libraries.entry(name),
            Sign::Runner(name) => runners.entry(name),
        };
        *count.or_default() += files;
    }

    // A web framework shapes a product, though few files may import it.
    let mut routes = BTreeMap::<&str, usize>::new();
    for route in services.labelled(Label::Route).filter(|route| !route.realm.is_empty() && tree.holds(&route.file)) {
        *routes.entry(&route.realm).or_default() += 1;
    }
    let mut names = most_first(routes);
    names.extend(most_first(frameworks));
    // Code may use a framework such as Rails without importing it. A dependency that only tests import is theirs.
    for framework in declared_frameworks(tree)? {
        if !passed_over.contains(framework.name) {
            names.push(framework.name.to_owned());
        }
    }

    let own_names: BTreeSet<String> = packages.iter().map(Package::short_name).collect();
    let mut stack = Stack { frameworks: Vec::new(), libraries: most_first(libraries), unread: Vec::new() };
    stack.libraries.retain(|name| !own_names.contains(&name.to_lowercase()));
    for name in names {
        if every_framework().any(|framework| framework.name == name && is_unread(framework)) {
            add_new(&mut stack.unread, name.clone());
        }
        if !has_name(&stack.frameworks, &name) {
            stack.frameworks.push(name);
        }
    }
    stack.libraries.retain(|name| !has_name(&stack.frameworks, name));
    Ok((stack, most_first(runners)))
}

/// A package may spell its framework's name in another case, as `redux` does.
fn has_name(names: &[String], name: &str) -> bool {
    names.iter().any(|other| other.eq_ignore_ascii_case(name))
}

fn most_first(counts: BTreeMap<&str, usize>) -> Vec<String> {
    highest_first(counts).into_iter().take(MAX_ENTRIES).map(|counted| counted.name).collect()
}

fn declared_frameworks(tree: &Tree) -> Result<Vec<&'static Framework>> {
    let mut rows = tree.index.rows::<WiringRow>(Keys::Prefix(tree.prefix))?;
    rows.retain(|row| row.kind == Wire::Framework && tree.is_product(&row.path));
    let names: BTreeSet<&str> = rows.iter().map(|row| row.verb.as_str()).collect();
    Ok(every_framework().filter(|it| names.contains(it.name) && !MINOR_FRAMEWORKS.contains(&it.name)).collect())
}

fn signs_in(tree: &Tree, imports: &[ImportRow]) -> BTreeSet<Sign> {
    let path = &imports[0].path;
    let outside = imports.iter().filter(|import| import.provenance != Provenance::Repository);
    let mut signs = BTreeSet::new();
    let Some(language) = lang::of_path(path) else { return signs };
    if testing::is_test(tree.within(path)) {
        let runners = outside.clone().filter_map(|import| testing::runner_of_module(bare(&import.module)));
        signs.extend(runners.map(Sign::Runner));
    }
    if !tree.is_product(path) {
        for import in outside {
            let known = with_unread(language.rules.frameworks).filter(|it| it.has_module(&import.module));
            signs.extend(known.filter(|it| !it.is_ambient).map(|it| Sign::OutsideProduct(it.name)));
        }
        return signs;
    }
    for import in outside.filter(|import| import.provenance != Provenance::Standard) {
        let module = bare(&import.module);
        let known = with_unread(language.rules.frameworks).filter(|it| !MINOR_FRAMEWORKS.contains(&it.name));
        let known: Vec<&Framework> = known.filter(|framework| framework.has_module(module)).collect();
        let name = library_name(module);
        // The first of a framework's modules is its own.
        let is_own = |it: &&&Framework| it.imports.split_whitespace().next().is_some_and(|own| module.starts_with(own));
        if let Some(framework) = known.iter().find(is_own) {
            signs.insert(Sign::Framework(framework.name));
        } else if let Some(framework) = known.iter().find(|it| is_among(it.dependencies, name)) {
            signs.insert(Sign::Substitute { name: name.to_owned(), framework: framework.name });
        } else if let Some(framework) = known.first() {
            signs.insert(Sign::Framework(framework.name));
        } else if import.provenance == Provenance::Dependency && is_library(module) {
            signs.insert(Sign::Library(name.to_owned()));
        }
    }
    signs
}

/// An include of C keeps the mark that it was written with.
fn bare(module: &str) -> &str {
    module.trim_matches(['"', '<', '>'])
}

/// A framework may generate a module beside the file, and the platform's namespace is extended by many packages.
fn is_library(module: &str) -> bool {
    !module.starts_with('.') && !module.starts_with("System.") && testing::runner_of_module(module).is_none()
}

/// The part of a module's path that names its library: `@scope/name`, `owner/name`, `org.maker.name` or `name`.
fn library_name(module: &str) -> &str {
    let module = module.strip_prefix("package:").unwrap_or(module);
    if let Some((start, rest)) = module.split_once('/') {
        return match start {
            "github.com" | "gitlab.com" => first_parts(rest, '/', 2),
            "golang.org" => first_parts(module, '/', 3),
            _ if start.starts_with('@') || start.contains('.') => first_parts(module, '/', 2),
            _ => start,
        };
    }
    match module.split(['.', ':', '\\']).next().unwrap_or(module) {
        "com" | "org" | "io" | "net" | "dev" => first_parts(module, '.', 3),
        "Microsoft" | "jakarta" | "javax" | "kotlinx" | "Symfony" => first_parts(module, '.', 2),
        start => start,
    }
}

fn first_parts(text: &str, separator: char, parts: usize) -> &str {
    text.match_indices(separator).nth(parts - 1).map_or(text, |(end, _)| &text[..end])
}
