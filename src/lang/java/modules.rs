//! Packages, by the names that files declare.

use rustc_hash::FxHashSet;

use crate::link::{FileId, Layout, Modules, Target, Unit};

struct Java<'a> {
    units: &'a [Unit<'a>],
    /// Every package, and each start of its name.
    prefixes: FxHashSet<&'a str>,
}

fn package<'a>(unit: &Unit<'a>) -> &'a str {
    unit.facts.package.map_or("", |name| unit.facts.names.text(name))
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let names = layout.files.iter().map(|file| package(&layout.units[file.index()]));
    let prefixes = names.flat_map(|name| name.match_indices('.').map(|(at, _)| &name[..at]).chain([name])).collect();
    Box::new(Java { units: layout.units, prefixes })
}

impl Modules for Java<'_> {
    /// Every import starts at the package without a name.
    fn import(&self, _from: FileId, _specifier: &str) -> Target {
        Target::Package(String::new())
    }

    fn submodule(&self, parent: &Target, name: &str) -> Option<Target> {
        let Target::Package(parent) = parent else { return None };
        let name = if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") };
        Some(if self.prefixes.contains(name.as_str()) { Target::Package(name) } else { Target::Outside })
    }

    fn root(&self, _from: FileId, name: &str) -> Option<Target> {
        self.prefixes.contains(name).then(|| Target::Package(name.to_owned()))
    }

    fn package(&self, file: FileId) -> Option<&str> {
        Some(package(&self.units[file.index()]))
    }
}
