//! Checks an object literal, a tag or a pattern against the members of a structural type.
//!
//! Invariant: against a union, a complaint is made only if it holds for every alternative that the literal can mean.

use rustc_hash::FxHashSet;

use super::listed;
use super::written::{Choice, Member, Object, Types};
use crate::base::rules::UseRule;
use crate::base::text::count;
use crate::semantics::facts::{Demand, Entry, ExprId, Literal, NameHash, Space, WrittenId};
use crate::semantics::link::check::Checker;
use crate::semantics::link::program::GlobalSymbol;
use crate::semantics::link::value::Value;

/// The members that every object has.
const UNIVERSAL_MEMBERS: [&str; 5] = ["constructor", "hasOwnProperty", "toLocaleString", "toString", "valueOf"];

/// The values of only so many entries of a literal are looked at, which keeps the work linear.
const MAX_VALUES: usize = 32;

impl<'p> Checker<'p> {
    pub(super) fn check_literal(&mut self, demand: &Demand, literal: &'p Literal, wanted: WrittenId) -> Option<()> {
        let mut types = Types::new(self);
        let mut objects = objects_among(types.own(wanted))?;
        let trail = types.trail.clone();
        let mut keyed = Vec::new();
        for entry in &literal.entries {
            if let [Choice::Constant(key)] = types.own(entry.key)[..] {
                keyed.push((key.text, entry));
            }
        }
        let known: FxHashSet<&str> =
            objects.iter().flat_map(|object| &object.members).map(|member| member.name).collect();
        // Anything but a tag can be passed for a type without members.
        let takes_any_key =
            objects.iter().any(|object| object.is_open || (object.members.is_empty() && !literal.is_tag));
        if objects.len() > 1 {
            for &(key, entry) in keyed.iter().take(MAX_VALUES) {
                keep_matching(&mut types, &mut objects, key, entry);
            }
        }

        if let [only] = &objects[..] {
            for &(key, entry) in keyed.iter().filter(|(_, entry)| entry.needed_arguments > 0).take(MAX_VALUES) {
                check_function(&mut types, demand, only, key, entry);
            }
        }

        let mut excess = keyed.iter().filter(|(key, entry)| entry.must_be_known && !known.contains(key));
        if !takes_any_key && let Some(&(key, entry)) = excess.next() {
            for (key, entry) in [(key, entry)].into_iter().chain(excess.copied()) {
                self.complain_of_key(&Demand { line: entry.line, ..demand.clone() }, key, &trail);
            }
            return Some(());
        }
        if literal.is_open || keyed.len() < literal.entries.len() {
            return None;
        }
        let given: FxHashSet<&str> = keyed.iter().map(|&(key, _)| key).chain(UNIVERSAL_MEMBERS).collect();
        let is_lacking = |member: &&Member| member.is_required && !given.contains(member.name);
        let lacking_in_each = objects.iter().map(|object| object.members.iter().filter(is_lacking).collect::<Vec<_>>());
        let lacking = lacking_in_each.min_by_key(Vec::len)?;

        let is_case = lacking.first()?.is_case;
        let names = listed(lacking.iter().map(|member| member.name));
        let noun = if literal.is_tag { "tag" } else { "object" };
        let (rule, reason) = if is_case {
            (UseRule::UnhandledVariant, format!("the {noun} has no entry for {names}"))
        } else {
            (UseRule::MissingField, format!("the {noun} lacks the required {names}"))
        };
        let mut rests_on = Vec::new();
        for member in &lacking {
            rests_on.extend(self.members_along(&trail, member.name));
        }
        rests_on.extend(trail.iter().rev());
        let subject = trail.last().map_or("", |&symbol| self.shown_name(symbol));
        self.complain(demand, rule, reason, &rests_on).subject = subject.to_owned();
        Some(())
    }

    pub(super) fn check_instance(&mut self, demand: &Demand, class: ExprId, wanted: WrittenId) -> Option<()> {
        let class = self.class_named(class, Space::TERM)?;
        let mut types = Types::new(self);
        let objects = objects_among(types.own(wanted))?;
        let mut trail = types.trail;
        let [object] = &objects[..] else { return None };
        let required = object.members.iter().filter(|member| member.is_required).map(|member| member.name);
        let instance = Value::plain_object(class);
        let is_lacking = |name: &&str| {
            !UNIVERSAL_MEMBERS.contains(name)
                && self.evaluator.instance_member(&instance, NameHash::of(name), Space::TERM).is_none()
        };
        let lacking: Vec<&str> = required.filter(is_lacking).collect();
        let first = *lacking.first()?;
        if self.may_get_unseen_code(class, *trail.last()?) {
            return None;
        }
        let reason = format!("{} lacks the required {}", self.shown_name(class), listed(lacking));
        trail.reverse();
        let rests_on = [self.members_along(&trail, first), trail].concat();
        let (subject, lost) = (self.shown_name(class), self.member_name(class, first));
        let complaint = self.complain(demand, UseRule::MissingImplementation, reason, &rests_on);
        complaint.subject = subject.to_owned();
        complaint.lacks = vec![lost];
        Some(())
    }

    pub(super) fn check_taken_key(&mut self, demand: &Demand, from: WrittenId, key: &str) -> Option<()> {
        let mut types = Types::new(self);
        let choices = types.own(from);
        let trail = types.trail;
        let lacks_key = |choice: &Choice| match choice {
            Choice::Object(object) => !object.is_open && object.member(key).is_none(),
            _ => false,
        };
        if choices.is_empty() || !choices.iter().all(lacks_key) || UNIVERSAL_MEMBERS.contains(&key) {
            return None;
        }
        self.complain_of_key(demand, key, &trail);
        Some(())
    }

    fn complain_of_key(&mut self, demand: &Demand, key: &str, trail: &[GlobalSymbol]) {
        let rests_on: Vec<GlobalSymbol> = trail.iter().rev().copied().collect();
        let lacks = rests_on.iter().map(|&symbol| self.member_name(symbol, key)).collect();
        let complaint = self.complain(demand, UseRule::MissingName, format!("the type has no member {key}"), &rests_on);
        complaint.subject = key.to_owned();
        complaint.lacks = lacks;
    }

    /// The symbols called `name` that are declared anywhere inside the types and functions of a trail.
    fn members_along(&self, trail: &[GlobalSymbol], name: &str) -> Vec<GlobalSymbol> {
        let program = self.program;
        let namesakes = self.evaluator.family.members_named(NameHash::of(name));
        namesakes.filter(|&member| program.scopes_outwards(member).any(|scope| trail.contains(&scope))).collect()
    }
}

/// Complains if the function of an entry needs more arguments than the member of its name is called with.
fn check_function<'p>(
    types: &mut Types<'_, 'p>,
    demand: &Demand,
    object: &Object<'p>,
    key: &str,
    entry: &Entry,
) -> Option<()> {
    let mut choices = types.intersection(&object.member(key)?.types);
    choices.retain(|choice| !matches!(choice, Choice::Scalar));
    let [Choice::Function { params, .. }] = &choices[..] else { return None };
    if entry.needed_arguments > params.len() {
        let reason =
            format!("{key} needs {}, but is given {}", count(entry.needed_arguments, "argument"), params.len());
        let rests_on = [types.checker.members_along(&types.trail, key), types.trail.clone()].concat();
        let place = Demand { line: entry.line, ..demand.clone() };
        types.checker.complain(&place, UseRule::WrongOverride, reason, &rests_on).subject = key.to_owned();
    }
    Some(())
}

/// The alternatives that a literal can be, if there are any and all are known.
fn objects_among(choices: Vec<Choice>) -> Option<Vec<Object>> {
    let mut objects = Vec::new();
    for choice in choices {
        match choice {
            Choice::Object(object) => objects.push(object),
            Choice::Unknown | Choice::Instance(_) => return None,
            _ => {}
        }
    }
    if objects.is_empty() { None } else { Some(objects) }
}

/// Drops the alternatives in which the member `key` can only be other constants than the entry's value.
fn keep_matching<'p>(types: &mut Types<'_, 'p>, objects: &mut Vec<Object<'p>>, key: &str, entry: &Entry) {
    let [Choice::Constant(given)] = types.own(entry.value)[..] else { return };
    objects.retain(|object| {
        let Some(member) = object.member(key) else { return true };
        types.intersection(&member.types).iter().any(|choice| match choice {
            Choice::Constant(constant) => constant.text == given.text,
            _ => true,
        })
    });
}
