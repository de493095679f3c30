//! Adds Scala's relative package names to the packages and builds of the JVM.
//!
//! Invariant: a bare name means a package inside another only if the file has opened that one, by a package clause or
//! a wildcard import.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::kinds::Provenance;
use crate::semantics::facts::{Expr, Facts, NameHash, TOP_LEVEL};
use crate::semantics::lang::jvm;
use crate::semantics::link::{FileId, Layout, Modules, Publication, Target};

/// The members under which a file keeps the packages that it opens, and the first names of its imports.
pub const OPENED: &str = "<opened>";
pub const IMPORT_HEAD: &str = "<import head>";

/// Only this many of the packages that a file opens are searched for an inner one.
const MAX_OPENED: usize = 64;
/// The packages inside `scala`, which every file opens.
const INSIDE_SCALA: &str = "annotation beans collection compiletime concurrent deriving jdk language math quoted ref \
    reflect runtime sys util";

struct ScalaModules<'a> {
    jvm: Box<dyn Modules + 'a>,
    opened: FxHashMap<FileId, Vec<&'a str>>,
    import_heads: FxHashSet<(FileId, &'a str)>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let mut modules = ScalaModules {
        jvm: jvm::modules::find(layout),
        opened: FxHashMap::default(),
        import_heads: FxHashSet::default(),
    };
    for &file in &layout.files {
        let facts = layout.units[file.index()].facts;
        modules.opened.insert(file, noted(facts, OPENED).take(MAX_OPENED).collect());
        modules.import_heads.extend(noted(facts, IMPORT_HEAD).map(|head| (file, head)));
    }
    Box::new(modules)
}

fn noted<'f>(facts: &'f Facts, role: &str) -> impl Iterator<Item = &'f str> + use<'f> {
    facts.members_named(TOP_LEVEL, NameHash::of(role)).iter().filter_map(|member| match *facts.expr(member.value) {
        Expr::Mention(name) => Some(facts.names.text(name)),
        _ => None,
    })
}

impl Modules for ScalaModules<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        self.jvm.import(from, specifier)
    }

    fn provenance(&self, from: FileId, module: &str) -> Provenance {
        let head = module.split('.').next().unwrap_or(module);
        if INSIDE_SCALA.split_whitespace().any(|package| package == head) {
            return Provenance::Standard;
        }
        self.jvm.provenance(from, module)
    }

    fn submodule(&self, parent: &Target, name: &str) -> Option<Target> {
        self.jvm.submodule(parent, name)
    }

    fn root(&self, from: FileId, name: &str) -> Option<Target> {
        let mut opened = self.opened.get(&from).into_iter().flatten().rev();
        let inner = opened.find_map(|&package| self.jvm.submodule(&Target::Package(package.to_owned()), name));
        let known = inner.or_else(|| self.jvm.root(from, name));
        // What else starts an import is taken for a package from outside.
        if known.is_none() && self.import_heads.contains(&(from, name)) {
            return Some(Target::Package(name.to_owned()));
        }
        known
    }

    fn is_borrowed(&self, from: FileId, package: &str) -> bool {
        self.jvm.root(from, package).is_none()
    }

    fn package(&self, file: FileId) -> Option<&str> {
        self.jvm.package(file)
    }

    fn publication(&self) -> Publication {
        self.jvm.publication()
    }

    fn closeness(&self, user: FileId, definer: FileId) -> Option<u8> {
        self.jvm.closeness(user, definer)
    }
}
