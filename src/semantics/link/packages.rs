//! Finds a name among the files of a package, and knows which packages and files a file sees.
//!
//! Invariant: of several files that give one definition, those nearest to the user win. If the
//! winners lie in different folders and are not included, the result is marked as ambiguous.

use std::iter;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::Evaluator;
use super::family::{Definer, PackageMember};
use super::modules::{SeenFrom, WILDCARD};
use super::names::SpelledName;
use super::program::{FileId, GlobalSymbol, Program};
use super::rules::Target;
use super::value::{Candidate, Value};
use crate::base::kinds::{Evidence, Kind, Visibility};
use crate::base::paths;
use crate::semantics::facts::{NameHash, Space};

/// How near a definition is to its user. The greater is nearer, and the first field counts most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Nearness {
    /// Whether the file that is being linked includes the definition's file.
    is_included: bool,
    /// What [`super::Modules::closeness`] says of the two files.
    closeness: u8,
    /// How many leading folders the two paths have in common.
    shared_folders: usize,
}

/// One definition of a member of a package.
struct Definition {
    candidate: Candidate,
    nearness: Nearness,
}

/// Where the nearest of several equal definitions is. Of those that tie, it is the first.
#[derive(Clone, Copy)]
struct Nearest<'p> {
    nearness: Nearness,
    folder: &'p str,
}

impl Evaluator<'_> {
    /// What a bare name means in the package that `scope` is a part of.
    pub fn name_in_package(&mut self, scope: GlobalSymbol, name: SpelledName, space: Space) -> Option<Value> {
        let innermost = self.program.package_of(scope)?;
        if !self.family.rules.packages_nest {
            return self.package_member(innermost, scope.file, name.hash, space);
        }
        self.name_in_packages_outwards(innermost, scope.file, name, space)
    }

    /// What a bare name means to the file `user` in the package `innermost`, or in one around it.
    pub fn name_in_packages_outwards(
        &mut self,
        innermost: &str,
        user: FileId,
        name: SpelledName,
        space: Space,
    ) -> Option<Value> {
        for package in packages_outwards(innermost) {
            if let Some(member) = self.package_member(package, user, name.hash, space) {
                return Some(member);
            }
            if space.overlaps(Space::TYPE)
                && let Some(inner @ Value::Package(_)) = self.submodule(&Target::Package(package.to_owned()), name.text)
            {
                return Some(inner);
            }
        }
        None
    }

    /// What `package.name` means to the file `user`.
    pub fn package_member(&mut self, package: &str, user: FileId, name: NameHash, space: Space) -> Option<Value> {
        let member = PackageMember { package: NameHash::of(package), name };
        let Some(definers) = self.family.package_members.get(&member) else {
            return self.file_as_class(package, user, name);
        };
        let space = space.within(self.family.modules.package_space());
        let definitions = self.visible_definitions(definers, user, name, space);
        match &definitions[..] {
            [] => None,
            [only] => Some(Value::Named([only.candidate.clone()].into(), Evidence::Import)),
            [first, second] if self.supplies(first, second) => as_twins(first, second),
            [first, second] if self.supplies(second, first) => as_twins(second, first),
            _ => keep_nearest(self.program, definitions),
        }
    }

    /// Whether `alias` names the class of the repository that `promised` only describes.
    fn supplies(&mut self, alias: &Definition, promised: &Definition) -> bool {
        let program = self.program;
        self.family.rules.aliases_supply_classes
            && program.kind(alias.candidate.symbol) == Kind::Type
            && program.kind(promised.candidate.symbol).is_class_like()
            && alias.nearness.closeness >= promised.nearness.closeness
            && self.declared_value(alias.candidate.symbol).class().is_some_and(|class| !program.is_library(class.file))
    }

    fn visible_definitions(
        &mut self,
        definers: &[Definer],
        user: FileId,
        name: NameHash,
        space: Space,
    ) -> Vec<Definition> {
        let program = self.program;
        let has_includes = self.family.rules.textual_includes;
        let mut definitions = Vec::new();
        for &Definer { owner, may_be_public } in definers {
            if !self.family.modules.builds_with(user, owner.file) {
                continue;
            }
            let is_included = has_includes && self.is_included(owner.file);
            // A `static` function of C is seen only where its file is included.
            let must_be_public = has_includes && !is_included;
            if must_be_public && !may_be_public {
                continue;
            }
            let Some(Value::Named(candidates, _)) = self.direct_member(owner, name, space, SeenFrom::Outside) else {
                continue;
            };
            if must_be_public && program.declaration(candidates[0].symbol).visibility != Visibility::Public {
                continue;
            }
            let Some(closeness) = self.family.modules.closeness(user, owner.file) else { continue };
            let shared_folders = paths::shared_depth(folder_of(program, user), folder_of(program, owner.file));
            let nearness = Nearness { is_included, closeness, shared_folders };
            for Candidate { symbol, bindings } in candidates.iter() {
                let candidate = Candidate { symbol: program.whole(*symbol), bindings: bindings.clone() };
                definitions.push(Definition { candidate, nearness });
            }
        }
        definitions
    }

    /// Whether the file that is being linked is `file`, or includes it directly or through others.
    fn is_included(&mut self, file: FileId) -> bool {
        let included = self.included.get_or_insert_with(|| included_files(self.program, self.home));
        included[file.index()]
    }

    /// The files whose wildcard imports hold in `user`. Includes count from the file that is being linked.
    pub fn files_sharing_imports(&mut self, user: FileId) -> Vec<FileId> {
        let family = self.family;
        let mut files = Vec::new();
        for &file in &family.shared_imports {
            let holds_here = if family.rules.textual_includes {
                self.is_included(file)
            } else {
                family.modules.project(file) == family.modules.project(user)
            };
            if holds_here {
                files.push(file);
            }
        }
        files
    }

    /// Whether the file that is being linked is inside `package`, or imports all of it.
    pub fn sees_package(&mut self, package: &str) -> bool {
        if self.seen_packages.is_none() {
            // Resolving an import can lead back here, and then finds this placeholder.
            self.seen_packages = Some(FxHashSet::default());
            self.seen_packages = Some(self.find_seen_packages());
        }
        self.seen_packages.as_ref().is_some_and(|seen| seen.contains(&NameHash::of(package)))
    }

    /// The dotted name of a type with its package, in a language that imports extension methods by their class.
    pub fn full_name(&self, class: GlobalSymbol) -> Option<String> {
        if !self.family.rules.ranks_conversions {
            return None;
        }
        Some(format!("{}.{}", self.program.package_around(class)?, self.program.name_text(class)))
    }

    fn find_seen_packages(&mut self) -> FxHashSet<NameHash> {
        let program = self.program;
        let declared = program.symbols(self.home).filter_map(|(scope, _)| program.package_of(scope));
        let mut seen: FxHashSet<NameHash> = declared.flat_map(packages_outwards).map(NameHash::of).collect();
        for import in self.family.modules.project_imports(self.home).iter().filter(|import| import.alias.is_none()) {
            seen.insert(NameHash::of(&import.path));
        }
        for file in self.files_sharing_imports(self.home).into_iter().chain([self.home]) {
            let facts = program.facts(file);
            for wildcard in facts.members.iter().filter(|member| facts.names.hash(member.name) == WILDCARD) {
                match self.resolve(file, wildcard.value, Space::TYPE) {
                    Value::Package(imported) => seen.extend([NameHash::of(&imported)]),
                    // C#'s `using static` brings the extension methods of one class.
                    Value::Named(types, _) => seen.extend(self.full_name(types[0].symbol).as_deref().map(NameHash::of)),
                    _ => {}
                }
            }
        }
        seen
    }
}

/// A name that uses both definitions, and has the members of the first.
fn as_twins(first: &Definition, second: &Definition) -> Option<Value> {
    Value::from_candidates(vec![first.candidate.clone(), second.candidate.clone()], Evidence::Import)
}

/// Keeps, for each overload, the definitions that are nearest to the user.
fn keep_nearest(program: &Program, definitions: Vec<Definition>) -> Option<Value> {
    let mut nearest_by_overload: FxHashMap<Option<&str>, Nearest> = FxHashMap::default();
    for Definition { candidate, nearness } in &definitions {
        let place = Nearest { nearness: *nearness, folder: folder_of(program, candidate.symbol.file) };
        let nearest = nearest_by_overload.entry(overload_of(program, candidate.symbol)).or_insert(place);
        if place.nearness > nearest.nearness {
            *nearest = place;
        }
    }

    let mut kept = Vec::new();
    let mut kept_symbols = FxHashSet::default();
    let mut evidence = Evidence::Import;
    for Definition { candidate, nearness } in definitions {
        let nearest = nearest_by_overload[&overload_of(program, candidate.symbol)];
        if nearness != nearest.nearness || !kept_symbols.insert(candidate.symbol) {
            continue;
        }
        // Definitions in one folder are variants for different platforms, and others are rivals.
        if !nearness.is_included && folder_of(program, candidate.symbol.file) != nearest.folder {
            evidence = Evidence::Ambiguous;
        }
        kept.push(candidate);
    }
    Value::from_candidates(kept, evidence)
}

/// The parameter types in a symbol's key. Symbols of one name are the same definition unless they
/// differ in these.
fn overload_of<'p>(program: &'p Program, symbol: GlobalSymbol) -> Option<&'p str> {
    program.plain_key(symbol).split_once('(').map(|(_, params)| params)
}

fn folder_of<'p>(program: &Program<'p>, file: FileId) -> &'p str {
    paths::parent(program.path(file))
}

/// For each file, whether it is `start` or is included by it, directly or through others.
fn included_files(program: &Program, start: FileId) -> Vec<bool> {
    let modules = &program.family(start).modules;
    let mut included = vec![false; program.file_count()];
    included[start.index()] = true;
    let mut pending = vec![start];
    while let Some(includer) = pending.pop() {
        for &file in modules.includes(includer) {
            if !included[file.index()] {
                included[file.index()] = true;
                pending.push(file);
            }
        }
    }
    included
}

/// A package and each one around it, so `a.b.c` gives `a.b.c`, `a.b` and `a`.
fn packages_outwards(package: &str) -> impl Iterator<Item = &str> {
    iter::successors(Some(package), |name| name.rsplit_once('.').map(|(outer, _)| outer))
}
