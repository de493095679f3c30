//! Finds what a name means in modules, packages and the standard library.

use rustc_hash::FxHashSet;

use super::evaluate::Evaluator;
use super::program::Sym;
use super::rules::Target;
use super::value::{Candidate, Value};
use crate::base::kinds::{Evidence, Kind, Visibility};
use crate::semantics::facts::{Form, NameHash, Reach, Space, TOP_LEVEL, UNKNOWN, special};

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
        let mut is_bound = false;
        let mut scope = from;
        loop {
            let symbol = program.symbol(scope);
            let found = if symbol.kind == Kind::Module && symbol.form != Form::Extension {
                self.own_member(scope, name, space, Reach::Outside)
            } else if (symbol.kind.is_class_like() || symbol.form == Form::Extension) && rules.implicit_members {
                let this = self.this_in(scope);
                self.implicit_member(&this, word, space)
            } else if symbol.receiver != UNKNOWN && symbol.form != Form::Static {
                let this = self.value(scope.file, symbol.receiver);
                self.implicit_member(&this, word, space)
            } else {
                None
            };
            let is_field = found.is_some() && symbol.kind != Kind::Module;
            is_bound |= found.is_some();
            let found = match found.filter(Value::is_known) {
                // The other overloads of a function can be in other files of its package.
                Some(own) if rules.overloads && self.is_declared_in(&own, scope) => {
                    self.in_package(scope, word, space).or(Some(own))
                }
                None if is_field => return Value::Unknown,
                found => found.or_else(|| self.in_package(scope, word, space)),
            };
            if let Some(value) = found.or_else(|| self.through_wildcards(scope, word, space, Reach::Outside)) {
                return value;
            }
            if scope.id == TOP_LEVEL || symbol.kind == Kind::Module && !rules.modules_nest {
                break;
            }
            scope = program.parent(scope);
        }
        match self.beyond_file(from, word, space) {
            Some(value) => value,
            None if is_bound => Value::Unknown,
            None => self.library_name(name, space),
        }
    }

    /// Whether `found` is a function that other files of the package see as a member of `scope`.
    fn is_declared_in(&self, found: &Value, scope: Sym) -> bool {
        let Value::Named(candidates, _) = found else { return false };
        candidates.iter().all(|candidate| {
            let symbol = self.program.symbol(candidate.sym);
            symbol.kind == Kind::Function
                && symbol.visibility != Visibility::Private
                && self.program.parent(candidate.sym) == scope
        })
    }

    fn beyond_file(&mut self, from: Sym, word: Word<'p>, space: Space) -> Option<Value> {
        // The library is in no package, and imports nothing.
        if self.program.is_library(from.file) {
            return None;
        }
        let modules = &self.family.modules;
        if let Some(target) = space.overlaps(Space::TYPE).then(|| modules.root(from.file, word.0)).flatten() {
            return Some(self.module(target));
        }
        self.sharing_imports()
            .into_iter()
            .find_map(|file| self.through_wildcards(file.top_level(), word, space, Reach::Inside))
    }

    /// A member that a bare name means because of the receiver around it.
    fn implicit_member(&mut self, this: &Value, word: Word<'p>, space: Space) -> Option<Value> {
        match this {
            Value::Param(param) => {
                param.bound.options().iter().find_map(|bound| self.inherited_member(bound, this, word.1, space))
            }
            Value::Package(package) => self.package_member(package, self.home, word.1, space),
            _ => self.inherited_member(this, this, word.1, space),
        }
        .or_else(|| self.extension_function(this, word.1, space))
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
}
