//! Looks up what frameworks join across files at run time: a model by its name in a string, a member that one class
//! gives to another, and the listeners of an event. `extract/registry.rs` records them.
//!
//! Invariant: a key means the nearest thing that is registered under it, and nothing if several are equally near.

use rustc_hash::FxHashMap;

use super::evaluate::Evaluator;
use super::names::SpelledName;
use super::program::{FileId, GlobalSymbol};
use super::value::{Binding, Candidate, SELF, Value, bound_value};
use crate::base::kinds::Evidence;
use crate::base::paths;
use crate::base::ranking::keep_best;
use crate::semantics::facts::{Expr, ExprId, Facts, NameHash, Space, TOP_LEVEL, special};

/// Only this many records of one key are kept, so that a lookup takes a bounded time.
const MAX_RECORDS: usize = 256;
/// The binding that marks a generated member, and has what it holds.
const GENERATED: NameHash = NameHash::of_const("<generated>");

#[derive(Clone, Copy)]
struct Record {
    file: FileId,
    value: ExprId,
    space: Space,
}

#[derive(Default)]
struct Records(FxHashMap<NameHash, Vec<Record>>);

impl Records {
    fn add(&mut self, file: FileId, facts: &Facts, marker: &str, hash_of: fn(&str) -> NameHash) {
        for member in facts.members_named(TOP_LEVEL, NameHash::of(marker)) {
            if let Expr::Keyword(key, value) = *facts.expr(member.value) {
                let records = self.0.entry(hash_of(facts.names.text(key))).or_default();
                if records.len() < MAX_RECORDS {
                    records.push(Record { file, value, space: member.space });
                }
            }
        }
    }

    fn get(&self, key: NameHash) -> &[Record] {
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }
}

/// The records of all the files of a family.
#[derive(Default)]
pub(super) struct Registry {
    values: Records,
    members: Records,
    /// The members whose names have a gap for the name of a subclass.
    patterns: Vec<(String, Record)>,
    listeners: Records,
}

impl Registry {
    pub fn add_file(&mut self, file: FileId, facts: &Facts) {
        self.values.add(file, facts, special::REGISTERED, hash_without_case);
        self.members.add(file, facts, special::ATTACHED, NameHash::of);
        self.listeners.add(file, facts, special::LISTENER, NameHash::of);
        for member in facts.members_named(TOP_LEVEL, NameHash::of(special::ATTACHED)) {
            if let Expr::Keyword(name, value) = *facts.expr(member.value)
                && facts.names.text(name).contains('{')
                && self.patterns.len() < MAX_RECORDS
            {
                self.patterns.push((facts.names.text(name).to_owned(), Record { file, value, space: member.space }));
            }
        }
    }
}

fn hash_without_case(key: &str) -> NameHash {
    NameHash::of(&key.to_lowercase())
}

/// The key `model cart`, for the name `cart_set` and the pattern `{model}_set`.
fn key_in_gap(pattern: &str, name: &str) -> Option<String> {
    let (before, rest) = pattern.split_once('{')?;
    let (sort, after) = rest.split_once('}')?;
    Some(format!("{sort} {}", name.strip_prefix(before)?.strip_suffix(after)?))
}

impl Candidate {
    /// What the member holds, if a framework has generated it from the candidate's symbol.
    pub(super) fn generated_value(&self) -> Option<&Value> {
        bound_value(&self.bindings, GENERATED)
    }
}

impl Evaluator<'_> {
    /// What `key` means in the file `asker`.
    pub fn registered_value(&mut self, asker: FileId, key: &str) -> Value {
        let program = self.program;
        let (label, key) = key.split_once('/').unwrap_or(("", key));
        let mut records = self.family.registry.values.get(hash_without_case(key)).to_vec();
        records.retain(|record| label.is_empty() || self.is_in_folder(record.file, label));

        let nearness = |record: &Record| {
            (record.file == asker, paths::shared_depth(program.path(record.file), program.path(asker)))
        };
        keep_best(&mut records, nearness);
        match Value::union(records.iter().map(|record| self.resolve(record.file, record.value, Space::ANY))) {
            Value::Union(_) => Value::Unknown,
            only => only.at_most(Evidence::Import),
        }
    }

    /// The root's own name is not in the tree, so it may be any.
    fn is_in_folder(&self, file: FileId, label: &str) -> bool {
        let path = self.program.path(file);
        let labellers = self.family.registry.values.get(hash_without_case(&format!("{label}/")));
        let is_labelled =
            |folder: &str| labellers.iter().any(|record| paths::parent(self.program.path(record.file)) == folder);
        paths::parent(path).is_empty()
            || paths::folders_above(path).any(|folder| paths::file_name(folder) == label || is_labelled(folder))
    }

    /// The member that some other class has given to the type of `instance`.
    pub fn attached_member(&mut self, instance: &Value, name: SpelledName, space: Space) -> Option<Value> {
        let family = self.family;
        let registry = &family.registry;
        let mut named = registry.members.get(name.hash).iter().filter(|record| record.space.overlaps(space));
        if let Some(member) = named.find_map(|record| self.member_for(instance, record)) {
            return Some(member);
        }
        let mut patterns = registry.patterns.iter().filter(|(_, record)| record.space.overlaps(space));
        patterns.find_map(|(pattern, record)| self.member_from_heir(instance, record, &key_in_gap(pattern, name.text)?))
    }

    /// The member in a record, if it is for the type of `instance`.
    fn member_for(&mut self, instance: &Value, record: &Record) -> Option<Value> {
        let (target, member) = self.pair(record)?;
        let is_target = match self.value(record.file, target) {
            Value::Object(target) => self.seen_as(instance, target.class).is_some(),
            target @ Value::Foreign(_) => target == *instance,
            _ => false,
        };
        if is_target { Some(self.resolve(record.file, member, Space::ANY).at_most(Evidence::Receiver)) } else { None }
    }

    /// Likewise for a member that each subclass of some class gives. `key` says which subclass is meant.
    fn member_from_heir(&mut self, instance: &Value, record: &Record, key: &str) -> Option<Value> {
        let heir = Value::plain_object(self.registered_value(record.file, key).first_definition()?);
        let Value::Named(fields, evidence) = self.member_for(instance, record)? else { return None };
        let symbol = fields[0].symbol;
        self.seen_as(&heir, self.program.parent(symbol))?;
        let value = fields[0].generated_value()?.substitute(&[Binding { name: SELF, value: heir }]);
        let bindings = vec![Binding { name: GENERATED, value }];
        Some(Value::Named([Candidate { symbol, bindings }].into(), evidence))
    }

    pub fn generated(&mut self, file: FileId, from: ExprId, value: ExprId) -> Value {
        let Some(symbol) = self.resolve(file, from, Space::ANY).first_definition() else { return Value::Unknown };
        let bindings = vec![Binding { name: GENERATED, value: self.value(file, value) }];
        Value::Named([Candidate { symbol, bindings }].into(), Evidence::Receiver)
    }

    /// The functions and classes that listen to what `source` names in the linked file.
    pub fn listeners(&mut self, source: ExprId) -> Vec<GlobalSymbol> {
        let (program, family) = (self.program, self.family);
        let mut listeners = Vec::new();
        // An event can be known by its type alone.
        let source = match self.resolve(self.home, source, Space::ANY) {
            Value::Class(instance) => instance.class(),
            named => named.first_definition(),
        };
        let Some(source) = source else { return listeners };
        // What a test connects listens only while that test runs.
        let is_in_test = paths::is_test(program.path(self.home));
        for record in family.registry.listeners.get(program.name(source)) {
            if (is_in_test || !paths::is_test(program.path(record.file)))
                && let Some((heard, listener)) = self.pair(record)
                && self.resolve(record.file, heard, Space::ANY).first_definition() == Some(source)
                && let Some(listener) = self.resolve(record.file, listener, Space::ANY).first_definition()
                && (program.kind(listener).is_callable() || program.kind(listener).is_class_like())
            {
                listeners.push(listener);
            }
        }
        listeners
    }

    fn pair(&self, record: &Record) -> Option<(ExprId, ExprId)> {
        match self.program.facts(record.file).expr(record.value) {
            Expr::Tuple(pair) => Some((*pair.first()?, *pair.get(1)?)),
            _ => None,
        }
    }
}
