//! Works out what the call of a Python class takes, and judges the changes to that.
//!
//! It takes what an `__init__` does, own or inherited, or else the fields of a dataclass or the like.
//!
//! Invariant: nothing is said of a class that may get its constructor from a base outside the repository.

use super::super::records::{Flavor, is_record_decorator};
use super::functions::{compare_calls, parameters};
use super::{MARKERS, decorator_name, values};
use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::arguments::{self, Parameter, Passed};
use crate::semantics::lang::compat::type_header::supertypes;
use crate::semantics::lang::compat::{Break, Breaks, Changed, Codebase, Declared};

/// A class with more ancestors, or more lines, is not looked into for each of its fields.
const MAX_ANCESTORS: usize = 32;
const MAX_LINES: u32 = 5000;

struct Constructor {
    /// The `__init__`, or the class whose fields are the parameters.
    declared: Declared,
    flavor: Flavor,
    parameters: Vec<Parameter>,
}

/// Looks through one class and its ancestors.
struct Search<'c> {
    codebase: &'c dyn Codebase,
    visited: usize,
}

impl Search<'_> {
    fn constructor_of(class: &Declared, codebase: &dyn Codebase) -> Result<Option<Constructor>> {
        Search { codebase, visited: 0 }.constructor(class)
    }

    fn constructor(&mut self, class: &Declared) -> Result<Option<Constructor>> {
        self.visited += 1;
        if self.visited > MAX_ANCESTORS || class.kind != Kind::Class {
            return Ok(None);
        }
        for name in ["__init__", "__new__"] {
            if let Some(declared) = member(class, name, self.codebase)? {
                return Ok(Some(Constructor { parameters: parameters(&declared), declared, flavor: Flavor::Plain }));
            }
        }

        let mut flavor = own_flavor(class);
        let mut inherited = Vec::new();
        for written in supertypes(class) {
            let name = written.simple_name();
            if MARKERS.contains(&name) {
                continue;
            }
            let found = match self.codebase.bases(class)?.into_iter().find(|base| base.name == name) {
                Some(base) => self.constructor(&base)?,
                None if Flavor::of_base(name) == Flavor::Model => continue,
                None => None,
            };
            match found {
                Some(constructor) => inherited.push(constructor),
                // A mixin from elsewhere seldom brings fields, and it comes too late to bring an `__init__`.
                None if flavor != Flavor::Plain || inherited.iter().any(Constructor::is_declared) => {}
                None => return Ok(None),
            }
        }
        let passes_its_flavor_on =
            |base: &&Constructor| matches!(base.flavor, Flavor::Model | Flavor::TypedDict { .. });
        if let Some(base) = inherited.iter().find(passes_its_flavor_on) {
            flavor = base.flavor;
        }
        if flavor != Flavor::Plain {
            return self.of_fields(class, flavor, inherited);
        }
        // A decorator or a metaclass can write a constructor too.
        if !class.decorators.is_empty()
            || class.signature.contains("metaclass")
            || !class.signature.starts_with("class")
        {
            return Ok(None);
        }
        let takes_nothing = Constructor { declared: class.clone(), flavor, parameters: Vec::new() };
        Ok(Some(inherited.into_iter().find(Constructor::is_declared).unwrap_or(takes_nothing)))
    }

    fn of_fields(&self, class: &Declared, flavor: Flavor, bases: Vec<Constructor>) -> Result<Option<Constructor>> {
        if class.end.0 - class.start.0 > MAX_LINES {
            return Ok(None);
        }
        let records = bases.into_iter().rev().filter(|base| base.flavor != Flavor::Plain);
        let mut parameters: Vec<Parameter> = records.flat_map(|base| base.parameters).collect();
        let mut are_named = matches!(flavor, Flavor::Model | Flavor::TypedDict { .. })
            || class.decorators.iter().any(|decorator| decorator.contains("kw_only=True"));
        for field in self.codebase.members(class)? {
            let written = field.returns.as_deref().unwrap_or_default();
            are_named |= written.ends_with("KW_ONLY");
            let is_listed =
                !written.is_empty() || !class.signature.starts_with("class") || field.signature.contains("ib(");
            let is_left_out = written.contains("ClassVar")
                || written.ends_with("KW_ONLY")
                || field.signature.starts_with("self.")
                || field.signature.contains("init=False");
            if field.kind != Kind::Field || !is_listed || is_left_out {
                continue;
            }
            let is_named = are_named || field.signature.contains("kw_only=True");
            let parameter = Parameter {
                name: field.name.clone(),
                passed: if is_named { Passed::ByName } else { Passed::EitherWay },
                is_required: field.required,
                annotation: field.returns.clone(),
                default: values::assigned(&field).map(str::to_owned),
            };
            match parameters.iter_mut().find(|inherited| inherited.name == field.name) {
                Some(inherited) => *inherited = parameter,
                None => parameters.push(parameter),
            }
        }
        Ok(Some(Constructor { declared: class.clone(), flavor, parameters }))
    }
}

impl Constructor {
    /// Whether it is anything but that of `object`.
    fn is_declared(&self) -> bool {
        self.flavor != Flavor::Plain || self.declared.kind != Kind::Class
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.parameters.iter().filter(|parameter| parameter.has_position()).position(|found| found.name == name)
    }
}

fn member(class: &Declared, name: &str, codebase: &dyn Codebase) -> Result<Option<Declared>> {
    Ok(codebase.named(class.id.path(), &format!("{}.{name}", class.id.qualified()))?.pop())
}

fn own_flavor(class: &Declared) -> Flavor {
    let writes_constructor =
        |text: &String| is_record_decorator(decorator_name(text), text) && !text.contains("init=False");
    if class.decorators.iter().any(writes_constructor) {
        return Flavor::Decorated;
    }
    // The bases, or the function that makes the class, as in `Point = namedtuple(…)`.
    let names = class.signature.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let mut flavors = names.filter(|name| *name != class.name).map(Flavor::of_base);
    flavors.find(|flavor| !matches!(flavor, Flavor::Plain | Flavor::Enum)).unwrap_or_default()
}

/// The constructors of a class on both sides, and how the calls of the old one break.
struct Difference {
    old: Constructor,
    new: Constructor,
    /// Each with the name of the parameter that it is about.
    breaks: Vec<(String, Break)>,
}

impl Difference {
    fn of(class: &Changed) -> Result<Option<Self>> {
        let Some(old) = Search::constructor_of(class.old, class.base)? else { return Ok(None) };
        let Some(new) = Search::constructor_of(class.new, class.head)? else { return Ok(None) };
        let change = Changed { old: &old.declared, new: &new.declared, ..*class };
        let outcome = compare_calls(&change, &old.parameters, &new.parameters)?;
        let breaks = outcome.breaks.into_iter().map(|(name, found)| (name.to_owned(), found)).collect();
        Ok(Some(Self { old, new, breaks }))
    }

    /// Like [`Self::of`], if the class itself makes a constructor of its fields at head.
    fn of_record(class: &Changed) -> Result<Option<Self>> {
        let is_record = |new: Constructor| new.flavor != Flavor::Plain && new.declared.id == class.new.id;
        if Search::constructor_of(class.new, class.head)?.is_some_and(is_record) { Self::of(class) } else { Ok(None) }
    }

    fn report_field(self, name: &str, breaks: &mut Breaks) {
        for (_, found) in self.breaks.into_iter().filter(|(about, _)| about == name) {
            match found.rule {
                ApiRule::ParameterAdded | ApiRule::ParameterNowRequired => {
                    breaks.add(
                        ApiRule::RequiredFieldAdded,
                        format!("each new {} must be given it", self.new.declared.name),
                    );
                }
                ApiRule::ParameterTypeChanged if breaks.0.is_empty() => {
                    breaks.add(ApiRule::TypeChanged, "another type")
                }
                ApiRule::DefaultChanged => breaks.0.push(found),
                ApiRule::ParameterMoved if self.new.position(name).is_none() => breaks.0.push(found),
                _ => {}
            }
        }
    }
}

/// Judges what the header of a class, or the order of its fields, does to its constructor.
pub fn compare_classes(class: &Changed, breaks: &mut Breaks) -> Result<()> {
    if member(class.old, "__init__", class.base)?.is_some() || member(class.new, "__init__", class.head)?.is_some() {
        return Ok(());
    }
    let Some(Difference { old, new, breaks: found }) = Difference::of(class)? else { return Ok(()) };
    // An inherited `__init__` is judged where it is declared, and so is each field.
    if old.declared.kind != Kind::Class && old.declared.id.key() == new.declared.id.key() {
        return Ok(());
    }
    let is_reordered = old.parameters.len() == new.parameters.len();
    for (name, found) in found {
        let is_own_field =
            member(class.new, &name, class.head)?.is_some() || member(class.old, &name, class.base)?.is_some();
        if !is_own_field || old.flavor != new.flavor || (is_reordered && found.rule == ApiRule::ParameterMoved) {
            breaks.0.push(found);
        }
    }
    Ok(())
}

pub fn judge_new_initializer(class: &Changed, breaks: &mut Breaks) -> Result<()> {
    if let Some(difference) = Difference::of(class)? {
        breaks.0.extend(difference.breaks.into_iter().map(|(_, found)| found));
    }
    Ok(())
}

pub fn judge_new_field(class: &Changed, field: &Declared, breaks: &mut Breaks) -> Result<()> {
    let Some(difference) = Difference::of_record(class)? else { return Ok(()) };
    let Difference { old, new, .. } = &difference;
    let displaced = new.position(&field.name).and_then(|position| old.parameters.get(position));
    if let Some(displaced) = displaced
        && old.position(&field.name).is_none()
        && displaced.has_position()
        && new.position(&displaced.name).is_some()
    {
        breaks.add(ApiRule::ParameterMoved, format!("takes the position of {}", displaced.name));
    }
    difference.report_field(&field.name, breaks);
    Ok(())
}

pub fn compare_field(class: &Changed, field: &Declared, breaks: &mut Breaks) -> Result<()> {
    if let Some(difference) = Difference::of_record(class)? {
        difference.report_field(&field.name, breaks);
    }
    Ok(())
}

/// Whether a class may still take the calls of an `__init__` that it no longer declares.
pub fn takes_calls_of(initializer: &Declared, class: &Declared, head: &dyn Codebase) -> Result<bool> {
    let Some(new) = Search::constructor_of(class, head)? else { return Ok(true) };
    Ok(arguments::compare(&parameters(initializer), &new.parameters).breaks.is_empty())
}
