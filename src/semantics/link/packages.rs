//! Finds a name among the files of a package.

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::Evaluator;
use super::family::Definer;
use super::names::{WILDCARD, Word};
use super::program::{FileId, Sym};
use super::rules::Target;
use super::value::{Candidate, Value};
use crate::base::kinds::{Evidence, Visibility};
use crate::base::paths;
use crate::semantics::facts::{NameHash, Reach, Space};

/// `a.b.c`, `a.b` and `a`.
fn outwards(package: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(package), |name| name.rsplit_once('.').map(|(outer, _)| outer))
}

impl<'p> Evaluator<'p> {
    /// What a bare name means in the package that `scope` is a part of.
    pub fn in_package(&mut self, scope: Sym, word: Word<'p>, space: Space) -> Option<Value> {
        let package = self.program.package_of(scope)?;
        if !self.family.rules.packages_nest {
            return self.package_member(package, scope.file, word.1, space);
        }
        outwards(package).find_map(|package| {
            self.package_member(package, scope.file, word.1, space).or_else(|| {
                let parent = space.overlaps(Space::TYPE).then(|| Target::Package(package.to_owned()))?;
                self.submodule(&parent, word.0).filter(|inner| matches!(inner, Value::Package(_)))
            })
        })
    }

    /// Of several files that give one definition, those nearest to `from` win.
    pub fn package_member(&mut self, package: &str, from: FileId, name: NameHash, space: Space) -> Option<Value> {
        let (program, by_includes) = (self.program, self.family.rules.textual_includes);
        let owners = self.family.package_members.get(&(NameHash::of(package), name))?;
        let space = space.within(self.family.modules.package_space());
        let folder = |file: FileId| paths::parent(program.path(file));
        let mut found: Vec<((bool, usize), Candidate)> = Vec::new();
        for &Definer { owner, may_be_public } in owners {
            let is_included = by_includes && self.is_included(owner.file);
            if by_includes && !is_included && !may_be_public {
                continue;
            }
            let Some(Value::Named(candidates, _)) = self.own_member(owner, name, space, Reach::Inside) else {
                continue;
            };
            if !by_includes || is_included || program.symbol(candidates[0].sym).visibility == Visibility::Public {
                let rank = (is_included, paths::shared_depth(folder(from), folder(owner.file)));
                found.extend(candidates.iter().map(|c| (rank, Candidate { sym: program.whole(c.sym), ..c.clone() })));
            }
        }
        if let [(_, only)] = &found[..] {
            return Some(Value::Named([only.clone()].into(), Evidence::Import));
        }
        // Overloads are different definitions; anything else of one name is the same.
        let identity = |sym: Sym| program.plain_key(sym).split_once('(').map(|(_, params)| params);
        let mut best = FxHashMap::default();
        for (rank, candidate) in &found {
            let best = best.entry(identity(candidate.sym)).or_insert((*rank, folder(candidate.sym.file)));
            if *rank > best.0 {
                *best = (*rank, folder(candidate.sym.file));
            }
        }
        let mut seen = FxHashSet::default();
        found.retain(|(rank, candidate)| best[&identity(candidate.sym)].0 == *rank && seen.insert(candidate.sym));
        // Definitions in one folder are variants for different platforms; others are rivals.
        let are_variants = found.iter().all(|(rank, c)| rank.0 || best[&identity(c.sym)].1 == folder(c.sym.file));
        let evidence = if are_variants { Evidence::Import } else { Evidence::Ambiguous };
        (!found.is_empty()).then(|| Value::Named(found.into_iter().map(|(_, candidate)| candidate).collect(), evidence))
    }

    fn is_included(&mut self, file: FileId) -> bool {
        let (modules, home, files) = (&self.family.modules, self.home, self.program.file_count());
        let closure = || {
            let (mut included, mut pending) = (vec![false; files], vec![home]);
            included[home.index()] = true;
            while let Some(next) = pending.pop() {
                let direct = modules.includes(next).iter();
                pending.extend(direct.filter(|file| !std::mem::replace(&mut included[file.index()], true)));
            }
            included
        };
        self.included.get_or_insert_with(closure)[file.index()]
    }

    /// The files whose wildcard imports hold in the file being linked.
    pub fn sharing_imports(&mut self) -> Vec<FileId> {
        let (family, home) = (self.family, self.home);
        let is_shared = |&file: &FileId| match family.rules.textual_includes {
            true => self.is_included(file),
            false => family.modules.project(file) == family.modules.project(home),
        };
        family.shared_imports.iter().copied().filter(is_shared).collect()
    }

    /// Whether the file being linked is inside `package`, or imports all of it.
    pub fn sees_package(&mut self, package: &str) -> bool {
        let (program, home) = (self.program, self.home);
        if self.seen_packages.is_none() {
            self.seen_packages = Some(FxHashSet::default());
            let own = program.symbols(home).filter_map(|(scope, _)| program.package_of(scope));
            let mut seen: FxHashSet<NameHash> = own.flat_map(outwards).map(NameHash::of).collect();
            for file in self.sharing_imports().into_iter().chain([home]) {
                let facts = program.facts(file);
                for wildcard in facts.members.iter().filter(|member| facts.names.hash(member.name) == WILDCARD) {
                    if let Value::Package(imported) = self.resolve(file, wildcard.value, Space::TYPE) {
                        seen.insert(NameHash::of(&imported));
                    }
                }
            }
            self.seen_packages = Some(seen);
        }
        self.seen_packages.as_ref().is_some_and(|seen| seen.contains(&NameHash::of(package)))
    }
}
