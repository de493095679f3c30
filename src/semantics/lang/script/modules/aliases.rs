//! Holds the aliases of bundlers, frameworks and import maps in one form, and applies one to a specifier.
//!
//! Invariant: an alias holds for the files below one folder, and never leads outside the tree.

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::packages::Packages;
use super::patterns;
use crate::base::paths;

/// Starts a target that is an absolute path, and stands for the root of the tree.
pub const ROOT: &str = "<root>";
/// The target of a module that a framework makes up.
pub const VIRTUAL: &str = "virtual:";
const MAX_REGEX_BYTES: usize = 1 << 20;

/// When an alias is tried.
#[derive(Clone, Copy, PartialEq)]
pub enum Precedence {
    /// Before any package.
    First,
    /// Like a config's `baseUrl`: before any package, but not for the name of a dependency.
    AsRoot,
    /// When nothing else fits. A test runner's alias may put a mock in the place of a dependency.
    Last,
}

#[derive(Clone)]
pub enum Pattern {
    Exact(String),
    /// The name itself, or the name followed by a slash and more.
    Start(String),
    /// Every specifier, which is looked for inside the target.
    Any,
    /// The target takes the place of the part that matches, as in Vite.
    Part(Regex),
    /// The target takes the place of the whole specifier, as in Jest.
    Whole(Regex),
}

pub struct Alias {
    pub pattern: Pattern,
    pub target: String,
    /// The folder that a relative target starts from.
    pub base: String,
    pub precedence: Precedence,
}

/// What an alias makes of a specifier.
pub enum Replacement {
    Path(String),
    /// A path such as `/src/cart`.
    FromServerRoot(String),
    /// A package or a URL, or failing that a path from the alias's base.
    Name(String),
}

/// The aliases that hold below each folder, in the order in which they are tried.
#[derive(Default)]
pub struct Aliases(FxHashMap<String, Vec<Alias>>);

impl Aliases {
    pub fn add(&mut self, folder: &str, alias: Alias) {
        self.0.entry(folder.to_owned()).or_default().push(alias);
    }

    /// Adds an alias that the file `config` defines. A config in `build/` or `public/` speaks for code beside that
    /// folder, so the alias holds up to the folder that has its target too, within the package.
    pub fn add_from(&mut self, config: &str, alias: Alias, packages: &Packages) {
        let mut folder = paths::parent(config);
        if let Some(Replacement::Path(target)) = alias.interpret(alias.target.clone()) {
            while patterns::inside(folder, &target).is_none() && packages.manifest(folder).is_none() {
                folder = paths::parent(folder);
            }
        }
        self.add(folder, alias);
    }

    pub fn of(&self, folder: &str) -> &[Alias] {
        self.0.get(folder).map_or(&[], Vec::as_slice)
    }
}

/// It is `None` if the expression uses what only JavaScript's engine has, such as a lookahead.
pub fn regex(source: &str) -> Option<Regex> {
    RegexBuilder::new(source).size_limit(MAX_REGEX_BYTES).build().ok()
}

impl Alias {
    pub fn apply(&self, specifier: &str) -> Option<Replacement> {
        let replaced = match &self.pattern {
            Pattern::Exact(name) if name == specifier => self.target.clone(),
            Pattern::Exact(_) => return None,
            Pattern::Start(name) if name == specifier => self.target.clone(),
            Pattern::Start(name) => self.followed_by(specifier.strip_prefix(name.as_str())?.strip_prefix('/')?),
            Pattern::Any => self.followed_by(specifier),
            Pattern::Part(regex) | Pattern::Whole(regex) => {
                let groups = regex.captures(specifier)?;
                let mut target = self.target.clone();
                for (number, group) in groups.iter().enumerate().skip(1) {
                    let text = group.map_or("", |group| group.as_str());
                    // Babel writes `\1` where the others write `$1`.
                    target = target.replace(&format!("${number}"), text).replace(&format!("\\{number}"), text);
                }
                if matches!(self.pattern, Pattern::Part(_)) {
                    let matched = groups.get(0)?;
                    target = [&specifier[..matched.start()], &target, &specifier[matched.end()..]].concat();
                }
                target
            }
        };
        self.interpret(replaced)
    }

    fn followed_by(&self, rest: &str) -> String {
        format!("{}/{rest}", self.target.trim_end_matches('/'))
    }

    fn interpret(&self, target: String) -> Option<Replacement> {
        if let Some(path) = target.strip_prefix(ROOT) {
            return paths::join("", path).map(Replacement::Path);
        }
        if patterns::is_relative(&target) {
            return paths::join(&self.base, &target).map(Replacement::Path);
        }
        Some(if target.starts_with('/') { Replacement::FromServerRoot(target) } else { Replacement::Name(target) })
    }
}
