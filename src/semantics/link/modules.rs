//! Finds the members of a module, following its imports, re-exports and wildcards.
//!
//! Invariant: a lookup says which side of the module it is made from, so an importer never finds
//! what a module keeps inside, and the module never finds a name that it only exports.

use std::iter;

use rustc_hash::FxHashSet;

use super::evaluate::Evaluator;
use super::members::merge_alternatives;
use super::names::SpelledName;
use super::outside::Outsider;
use super::program::{FileId, GlobalSymbol};
use super::rules::{AutoImport, Target};
use super::value::{Candidate, Value};
use crate::base::kinds::{Evidence, Kind, Provenance, Visibility};
use crate::base::paths;
use crate::semantics::facts::{Expr, Facts, Form, Member, NameHash, Reach, Space, TOP_LEVEL, special};

pub(super) const WILDCARD: NameHash = NameHash::of_const(special::WILDCARD);
pub(super) const DELEGATE: NameHash = NameHash::of_const(special::DELEGATE);

/// The side of a module or type from which its members are looked at.
#[derive(Clone, Copy)]
pub(super) enum SeenFrom {
    /// The module's own code uses a bare name, as in `load()`.
    Inside,
    /// Other code names a member, as in `store.load()` or `from store import load`.
    Outside,
}

impl SeenFrom {
    pub fn sees(self, member: &Member) -> bool {
        match self {
            Self::Inside => member.reach != Reach::Outside,
            Self::Outside => member.reach != Reach::Inside,
        }
    }
}

impl Evaluator<'_> {
    /// The module that `specifier` means in the file `from`.
    pub fn import(&self, from: FileId, specifier: &str) -> Value {
        // A stub can only import from another framework.
        if self.program.is_library(from) {
            return Value::Outside(Outsider::module(specifier, Provenance::Dependency));
        }
        let surroundings = self.program.surroundings;
        let aliased = surroundings.aliases.path_of(specifier, self.family.rules.module_separator);
        if let Some(module) = aliased.as_deref().and_then(|path| self.module_at(from, path)) {
            return module;
        }
        let modules = &self.family.modules;
        let target = modules.import(from, specifier);
        if let Target::File(file) = target {
            let twins = modules.platform_twins(from, specifier, file);
            let candidates = iter::once(file).chain(twins).map(|file| Candidate::unbound(file.top_level()));
            return Value::Named(candidates.collect(), Evidence::Import);
        }
        if let Some(package) = module_value(target) {
            return package;
        }
        // An alias can also lead to a file that is no module, as a style sheet is not.
        if aliased.is_some_and(|path| surroundings.paths.binary_search(&path.as_str()).is_ok()) {
            return Value::Outside(Outsider::module(specifier, Provenance::Repository));
        }
        self.outside_module(from, specifier)
    }

    /// The module at the path that an alias leads to. In any language, it may leave out the importer's own extension.
    fn module_at(&self, from: FileId, path: &str) -> Option<Value> {
        if let Some(target) = self.family.modules.at_path(from, path) {
            return module_value(target);
        }
        let program = self.program;
        let with_extension = format!("{path}.{}", paths::extension(program.path(from)));
        let position = [path, &with_extension]
            .into_iter()
            .find_map(|path| program.units.binary_search_by_key(&path, |unit| unit.path).ok())?;
        if program.family_of[position] != program.family_of[from.index()] {
            return None;
        }
        module_value(Target::File(FileId(position as u32)))
    }

    /// What `module.name` means in each of several files that are the same module on different platforms.
    pub fn member_of_twins(&mut self, modules: &[Candidate], name: SpelledName, space: Space) -> Value {
        let mut definitions = Vec::new();
        let mut other_value = Value::Unknown;
        for module in modules {
            match self.module_member(module.symbol, name, space) {
                Value::Named(candidates, _) => add_new_candidates(&mut definitions, &candidates),
                value if !other_value.is_known() => other_value = value,
                _ => {}
            }
        }
        Value::from_candidates(definitions, Evidence::Import).unwrap_or(other_value)
    }

    /// The module called `name` that the file `from` can use without importing it.
    pub fn root_module(&self, from: FileId, name: &str) -> Option<Value> {
        let target = self.family.modules.root(from, name)?;
        Some(module_value(target).unwrap_or_else(|| self.outside_module(from, name)))
    }

    pub fn auto_imported(&mut self, from: FileId, name: &str, space: Space) -> Option<Value> {
        let family = self.family;
        let AutoImport { file, name } = family.modules.auto_import(from, name)?;
        Some(self.module_member(file.top_level(), SpelledName { text: name, hash: NameHash::of(name) }, space))
    }

    pub fn submodule(&self, parent: &Target, name: &str) -> Option<Value> {
        self.family.modules.submodule(parent, name).and_then(module_value)
    }

    /// What a module or type itself binds to `name`, leaving aside wildcards and inheritance.
    ///
    /// If the name is bound more than once, the result is all the functions among its values, or
    /// else the first value that is known. It is `None` only if the name is not bound at all.
    pub fn direct_member(
        &mut self,
        owner: GlobalSymbol,
        name: NameHash,
        space: Space,
        seen_from: SeenFrom,
    ) -> Option<Value> {
        let mut functions = self.family.kin.members(owner, name, space);
        let mut weakest = Evidence::Scope;
        let mut other_value: Option<Value> = None;
        for member in self.program.facts(owner.file).members_named(owner.index, name) {
            if !member.space.overlaps(space) || !seen_from.sees(member) {
                continue;
            }
            let value = self.resolve(owner.file, member.value, space);
            if let Value::Named(candidates, evidence) = &value
                && self.program.kind(candidates[0].symbol).is_callable()
            {
                add_new_candidates(&mut functions, candidates);
                weakest = weakest.min(*evidence);
            } else if member.space == Space::CALL
                && self.program.family(owner.file).rules.fields_have_accessors
                && let Some(field) = value.first_definition()
                && self.program.kind(field).is_variable()
            {
                if functions.first().is_none_or(|first| first.symbol != field) {
                    functions.insert(0, Candidate::accessor(field));
                }
            } else if let Value::Function(signature) = &value
                && let Some(accessor) = functions.first_mut().filter(|first| first.is_accessor())
            {
                accessor.set_setter_result(signature.returns.clone());
            } else if let Some(earlier) = &other_value
                && let Some(both) = self.static_and_instance_field(earlier, &value)
            {
                other_value = Some(both);
            } else if !other_value.as_ref().is_some_and(Value::is_known) {
                other_value = Some(value);
            } else if self.family.rules.links_every_twin
                && self.is_module(&value)
                && let Some(earlier) = other_value.take_if(|earlier| self.is_module(&earlier.options()[0]))
            {
                other_value = Some(Value::union([earlier, value]));
            }
        }
        Value::from_candidates(functions, weakest).or(other_value)
    }

    fn is_module(&self, value: &Value) -> bool {
        value.first_definition().is_some_and(|symbol| self.program.kind(symbol) == Kind::Module)
    }

    /// Joins a static and an instance field of one name, so that the receiver can choose between them.
    fn static_and_instance_field(&self, first: &Value, second: &Value) -> Option<Value> {
        let fields = [first.first_definition()?, second.first_definition()?];
        let is_static = |field: GlobalSymbol| self.program.form(field) == Form::Static;
        let are_fields = fields.iter().all(|&field| self.program.kind(field) == Kind::Field);
        if !are_fields || is_static(fields[0]) == is_static(fields[1]) {
            return None;
        }
        Value::from_candidates(fields.map(Candidate::unbound).into(), Evidence::Scope)
    }

    /// What `module.name` means to an importer.
    pub fn module_member(&mut self, module: GlobalSymbol, name: SpelledName, space: Space) -> Value {
        match self.exported_member(module, name, space) {
            Some(value) => value.at_most(Evidence::Import),
            None => Value::Unknown,
        }
    }

    fn exported_member(&mut self, module: GlobalSymbol, name: SpelledName, space: Space) -> Option<Value> {
        if let Some(value) = self.direct_member(module, name.hash, space, SeenFrom::Outside)
            && value.is_known()
        {
            return Some(value);
        }
        if module.is_top_level()
            && let Some(submodule) = self.submodule(&Target::File(module.file), name.text)
        {
            return Some(submodule);
        }
        if let Some(value) = self.through_wildcards(module, name.hash, space, SeenFrom::Outside) {
            return Some(value);
        }
        if let Some(export) = self.sole_export(module) {
            let export = self.contents(export);
            return Some(self.member(&export, name, space));
        }
        let package = self.family.modules.package(module.file)?;
        self.package_member(package, module.file, name.hash, space)
    }

    /// The one value that a module exports in place of its members, as in `module.exports = Cart`.
    pub fn sole_export(&mut self, module: GlobalSymbol) -> Option<Value> {
        self.direct_member(module, DELEGATE, Space::ANY, SeenFrom::Outside)
    }

    /// Looks for a name in what `start` imports whole, as in `from store import *`, and in what
    /// those modules pass on in their turn. Each is visited once, however the imports cross.
    pub fn through_wildcards(
        &mut self,
        start: GlobalSymbol,
        name: NameHash,
        space: Space,
        seen_from: SeenFrom,
    ) -> Option<Value> {
        let program = self.program;
        let wildcards_of = |owner: GlobalSymbol| program.facts(owner.file).members_named(owner.index, WILDCARD);
        // Most scopes have no wildcards, and need no allocation.
        if wildcards_of(start).is_empty() {
            return None;
        }
        let mut pending = vec![(start, seen_from)];
        let mut visited = FxHashSet::from_iter([start]);
        while let Some((importer, seen_from)) = pending.pop() {
            for wildcard in wildcards_of(importer).iter().filter(|wildcard| seen_from.sees(wildcard)) {
                if self.leaves_out(importer, wildcard.value, name) {
                    continue;
                }
                let source = self.resolve(importer.file, wildcard.value, Space::TYPE);
                let source = self.contents(source);
                let found = match self.bare(source) {
                    Value::Named(modules, _) => {
                        let module = modules[0].symbol;
                        if !visited.insert(module) {
                            continue;
                        }
                        pending.push((module, SeenFrom::Outside));
                        let found = self.direct_member(module, name, space, SeenFrom::Outside);
                        if found.is_some() && is_left_off_list(program.facts(module.file), name) {
                            continue;
                        }
                        found
                    }
                    Value::Union(twins) if self.family.rules.links_every_twin => {
                        let mut members = Vec::new();
                        for twin in twins.iter().filter_map(Value::first_definition) {
                            if visited.insert(twin) {
                                pending.push((twin, SeenFrom::Outside));
                                members.extend(self.direct_member(twin, name, space, SeenFrom::Outside));
                            }
                        }
                        Some(merge_alternatives(members))
                    }
                    Value::Package(package) => self.package_member(&package, importer.file, name, space),
                    Value::Class(instance) => self.instance_member(&instance, name, space),
                    object @ Value::Object(_) if self.family.rules.calls_without_brackets => {
                        self.instance_member(&object, name, space)
                    }
                    _ => None,
                };
                if let Some(value) = found.filter(Value::is_known) {
                    let value = self.with_twins_among(importer.file, wildcards_of(importer), name, space, value);
                    return Some(value.at_most(Evidence::Import));
                }
            }
        }
        None
    }

    /// Adds to `found` what the other `wildcards` of one module bring in under its name. Valid code has such twins only
    /// if each wildcard is for another configuration.
    fn with_twins_among(
        &mut self,
        file: FileId,
        wildcards: &[Member],
        name: NameHash,
        space: Space,
        found: Value,
    ) -> Value {
        let program = self.program;
        let Some(first) = found.first_definition() else { return found };
        if !self.family.rules.links_every_twin || wildcards.len() == 1 {
            return found;
        }
        // A module passes on the names that it imports even if they are private, so only its own symbols count.
        let is_twin = |other: GlobalSymbol, module: GlobalSymbol| {
            other != first
                && program.parent(other) == module
                && program.kind(other) == program.kind(first)
                && program.declaration(other).visibility != Visibility::Private
        };
        let mut twins = Vec::new();
        for wildcard in wildcards {
            if let Some(module) = self.resolve(file, wildcard.value, Space::TYPE).first_definition()
                && let Some(member) = self.direct_member(module, name, space, SeenFrom::Outside)
                && member.first_definition().is_some_and(|other| is_twin(other, module))
            {
                twins.push(member);
            }
        }
        if twins.is_empty() {
            return found;
        }
        twins.insert(0, found);
        merge_alternatives(twins)
    }
}

/// Whether a module lists all that a wildcard import takes from it, and the name is not on that list.
fn is_left_off_list(facts: &Facts, name: NameHash) -> bool {
    let list = facts.members_named(TOP_LEVEL, NameHash::of_const(special::LISTED));
    let may_be_it = |entry: &Member| match *facts.expr(entry.value) {
        Expr::Keyword(label, _) => [name, WILDCARD].contains(&facts.names.hash(label)),
        _ => false,
    };
    !list.is_empty() && !list.iter().any(may_be_it)
}

/// The module that an import leads to, if the repository has it.
fn module_value(target: Target) -> Option<Value> {
    match target {
        Target::File(file) => Some(Value::named(file.top_level()).at_most(Evidence::Import)),
        Target::Package(name) => Some(Value::Package(name.into())),
        Target::Outside => None,
    }
}

/// Appends those of `more` whose symbol was not in the list before.
fn add_new_candidates(list: &mut Vec<Candidate>, more: &[Candidate]) {
    let earlier_count = list.len();
    for candidate in more {
        if list[..earlier_count].iter().all(|earlier| earlier.symbol != candidate.symbol) {
            list.push(candidate.clone());
        }
    }
}
