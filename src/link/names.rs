//! Finds what a name means in modules, packages and the standard library.

use rustc_hash::FxHashSet;

use super::evaluate::Evaluator;
use super::program::{FileId, Sym};
use super::rules::Target;
use super::value::{Candidate, Value};
use crate::facts::{Form, NameHash, Reach, Space, TOP_LEVEL, special};
use crate::model::{Evidence, Kind, Visibility};
use crate::paths;

pub(super) type Word<'p> = (&'p str, NameHash);

pub(super) const WILDCARD: NameHash = NameHash::of_const(special::WILDCARD);
pub(super) const DELEGATE: NameHash = NameHash::of_const(special::DELEGATE);
const UNNAMED_OUTSIDE: Value = Value::Outside(NameHash::of_const(""));

impl<'p> Evaluator<'p> {
    pub fn module(&self, target: Target) -> Value {
        match target {
            Target::File(file) => Value::named(file.top_level()).through(Evidence::Import),
            Target::Package(name) => Value::Package(name.into()),
            Target::Outside => UNNAMED_OUTSIDE,
        }
    }

    /// What `owner` itself binds to `name`, if anything. `hidden` members are passed over.
    pub fn own_member(&mut self, owner: Sym, name: NameHash, space: Space, hidden: Reach) -> Option<Value> {
        let members = self.program.facts(owner.file).members_named(owner.id, name);
        let mut found = None;
        let mut callables: Vec<Candidate> = Vec::new();
        let mut evidence = Evidence::Scope;
        for member in members.iter().filter(|m| m.space.overlaps(space) && m.reach != hidden) {
            match self.resolve(owner.file, member.value, space) {
                Value::Named(more, how) if self.program.symbol(more[0].sym).kind.is_callable() => {
                    let new = more.iter().filter(|new| callables.iter().all(|old| old.sym != new.sym));
                    callables.extend(new.cloned().collect::<Vec<_>>());
                    evidence = evidence.min(how);
                }
                value if !found.as_ref().is_some_and(Value::is_known) => found = Some(value),
                _ => {}
            }
        }
        if callables.is_empty() { found } else { Some(Value::Named(callables.into(), evidence)) }
    }

    pub fn free_name(&mut self, from: Sym, word: Word<'p>, space: Space) -> Value {
        let (program, rules, name) = (self.program, self.family.rules, word.1);
        // The library is in no package, and imports nothing.
        let modules = Some(&self.family.modules).filter(|_| !program.is_library(from.file));
        let mut is_bound = false;
        let mut scope = from;
        loop {
            let symbol = program.symbol(scope);
            let found = if symbol.kind.is_class_like() && rules.implicit_members {
                let this = match symbol.form {
                    Form::Extension => self.declared(scope),
                    _ => Value::object(scope, Vec::new()),
                };
                self.inherited_member(&this, &this, name, space)
            } else if symbol.kind == Kind::Module {
                self.own_member(scope, name, space, Reach::Outside)
            } else {
                None
            };
            is_bound |= found.is_some();
            let found = found.filter(Value::is_known).or_else(|| {
                let package = modules?.package(scope.file).filter(|_| scope.id == TOP_LEVEL)?;
                self.package_member(package, scope.file, name, space)
            });
            if let Some(value) = found.or_else(|| self.through_wildcards(scope, word, space, Reach::Outside)) {
                return value;
            }
            if scope.id == TOP_LEVEL || symbol.kind == Kind::Module && !rules.modules_nest {
                break;
            }
            scope = program.parent(scope);
        }
        match modules.filter(|_| space.overlaps(Space::TYPE)).and_then(|modules| modules.root(from.file, word.0)) {
            Some(target) => self.module(target),
            None if is_bound => Value::Unknown,
            None => self.library_name(name, space),
        }
    }

    pub fn library_name(&mut self, name: NameHash, space: Space) -> Value {
        let library = self.family.library.top_level();
        self.own_member(library, name, space, Reach::Outside).unwrap_or(Value::Outside(name))
    }

    pub fn module_member(&mut self, module: Sym, word: Word<'p>, space: Space) -> Value {
        let found = self.own_member(module, word.1, space, Reach::Inside).filter(Value::is_known);
        let found = found
            .or_else(|| self.submodule(&Target::File(module.file), word.0).filter(|_| module.id == TOP_LEVEL))
            .or_else(|| self.through_wildcards(module, word, space, Reach::Inside))
            .or_else(|| {
                let exported = self.delegate(module)?;
                let exported = self.contents(exported);
                Some(self.member(&exported, word, space))
            })
            .or_else(|| {
                let package = self.family.modules.package(module.file)?;
                self.package_member(package, module.file, word.1, space)
            });
        found.unwrap_or(Value::Unknown).through(Evidence::Import)
    }

    /// The one value that a module exports in place of its members.
    pub fn delegate(&mut self, module: Sym) -> Option<Value> {
        self.own_member(module, DELEGATE, Space::ANY, Reach::Inside)
    }

    pub fn submodule(&self, parent: &Target, name: &str) -> Option<Value> {
        self.family.modules.submodule(parent, name).map(|target| self.module(target))
    }

    /// Visits each module once, however the wildcard imports cross.
    fn through_wildcards(&mut self, owner: Sym, word: Word<'p>, space: Space, hidden: Reach) -> Option<Value> {
        let program = self.program;
        program.facts(owner.file).members_named(owner.id, WILDCARD).first()?;
        let mut pending = vec![(owner, hidden)];
        let mut seen = FxHashSet::from_iter([owner]);
        while let Some((owner, hidden)) = pending.pop() {
            let wildcards = program.facts(owner.file).members_named(owner.id, WILDCARD);
            for wildcard in wildcards.iter().filter(|wildcard| wildcard.reach != hidden) {
                let source = self.resolve(owner.file, wildcard.value, Space::TYPE);
                let found = match self.contents(source) {
                    Value::Named(modules, _) if seen.insert(modules[0].sym) => {
                        pending.push((modules[0].sym, Reach::Inside));
                        self.own_member(modules[0].sym, word.1, space, Reach::Inside)
                    }
                    Value::Package(package) => self.package_member(&package, owner.file, word.1, space),
                    Value::Class(instance) => self.inherited_member(&instance, &instance, word.1, space),
                    _ => None,
                };
                if let Some(value) = found.filter(Value::is_known) {
                    return Some(value.through(Evidence::Import));
                }
            }
        }
        None
    }

    /// Of several files that define the name, those nearest to `from` win.
    pub fn package_member(&mut self, package: &str, from: FileId, name: NameHash, space: Space) -> Option<Value> {
        let (program, by_includes) = (self.program, self.family.rules.textual_includes);
        let files = self.family.package_members.get(&(NameHash::of(package), name))?;
        let space = space.within(self.family.modules.package_space());
        let mut best: Vec<Candidate> = Vec::new();
        let mut best_rank = (false, 0);
        for &file in files {
            let Some(Value::Named(found, _)) = self.own_member(file.top_level(), name, space, Reach::Inside) else {
                continue;
            };
            let is_included = by_includes && self.is_included(file);
            if by_includes && !is_included && program.symbol(found[0].sym).visibility != Visibility::Public {
                continue;
            }
            let rank = (
                is_included,
                paths::shared_depth(paths::parent(program.path(from)), paths::parent(program.path(file))),
            );
            if rank > best_rank {
                best.clear();
                best_rank = rank;
            }
            if rank == best_rank {
                best.extend(found.iter().cloned());
            }
        }
        // Definitions in one folder are variants for different platforms; others are rivals.
        let folder = |candidate: &Candidate| paths::parent(program.path(candidate.sym.file));
        let first = folder(best.first()?);
        let are_variants = best_rank.0 || best.iter().all(|candidate| folder(candidate) == first);
        Some(Value::Named(best.into(), if are_variants { Evidence::Import } else { Evidence::Ambiguous }))
    }

    fn is_included(&mut self, file: FileId) -> bool {
        let (modules, home) = (&self.family.modules, self.home);
        let closure = || {
            let (mut included, mut pending) = (FxHashSet::from_iter([home]), vec![home]);
            while let Some(next) = pending.pop() {
                pending.extend(modules.includes(next).iter().filter(|&&file| included.insert(file)));
            }
            included
        };
        self.included.get_or_insert_with(closure).contains(&file)
    }
}
