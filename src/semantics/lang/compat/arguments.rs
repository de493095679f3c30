//! Checks that the arguments of every old call still reach their parameters, in a language without overloads by type.
//!
//! Invariant: it looks at positions and names alone. The language judges the types and defaults of the pairs.

use rustc_hash::FxHashMap;

use super::{Break, Breaks};
use crate::base::kinds::{Param, ParamKind};
use crate::base::rules::ApiRule;

/// How a call gives a parameter its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Passed {
    ByPosition,
    ByName,
    EitherWay,
    /// It takes the positions that are left over.
    Rest,
    /// It takes the names that are left over.
    OtherNames,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub passed: Passed,
    pub is_required: bool,
    pub annotation: Option<String>,
    pub default: Option<String>,
}

/// What became of the parameters of a function.
#[derive(Default)]
pub struct Outcome<'p> {
    /// Each with the name of the parameter that it is about.
    pub breaks: Vec<(&'p str, Break)>,
    /// The old parameters that are still served, each with the one that now gets its argument.
    pub pairs: Vec<(&'p Parameter, &'p Parameter)>,
}

impl Parameter {
    /// `plain` is how the language passes a parameter that has no mark.
    pub fn of(param: &Param, plain: Passed) -> Self {
        let passed = match param.kind {
            ParamKind::Positional | ParamKind::Optional => plain,
            ParamKind::KeywordOnly => Passed::ByName,
            ParamKind::Variadic => Passed::Rest,
            ParamKind::KeywordVariadic => Passed::OtherNames,
        };
        Self {
            name: param.name.clone(),
            passed,
            is_required: super::signature::is_required(param),
            annotation: param.annotation.clone(),
            default: param.default.clone(),
        }
    }

    pub fn has_position(&self) -> bool {
        matches!(self.passed, Passed::ByPosition | Passed::EitherWay)
    }

    pub fn has_name(&self) -> bool {
        matches!(self.passed, Passed::ByName | Passed::EitherWay)
    }

    pub fn takes_many(&self) -> bool {
        matches!(self.passed, Passed::Rest | Passed::OtherNames)
    }
}

/// The parameters of one side, with ways to find them.
struct List<'p> {
    positions: Vec<&'p Parameter>,
    /// Each with its position, if it has one.
    names: FxHashMap<&'p str, (&'p Parameter, Option<usize>)>,
    rest: Option<&'p Parameter>,
    other_names: Option<&'p Parameter>,
}

impl<'p> List<'p> {
    fn new(parameters: &'p [Parameter]) -> Self {
        let mut list = Self { positions: Vec::new(), names: FxHashMap::default(), rest: None, other_names: None };
        for parameter in parameters {
            match parameter.passed {
                Passed::Rest => list.rest = Some(parameter),
                Passed::OtherNames => list.other_names = Some(parameter),
                Passed::ByName => {
                    list.names.insert(&parameter.name, (parameter, None));
                }
                Passed::ByPosition | Passed::EitherWay => {
                    list.names.insert(&parameter.name, (parameter, Some(list.positions.len())));
                    list.positions.push(parameter);
                }
            }
        }
        list
    }
}

pub fn compare<'p>(before: &'p [Parameter], after: &'p [Parameter]) -> Outcome<'p> {
    let (old_list, new_list) = (List::new(before), List::new(after));
    let mut outcome = Outcome::default();
    let mut position = 0;
    for old in before {
        match old.passed {
            Passed::Rest => outcome.follow_many(old, new_list.rest),
            Passed::OtherNames => outcome.follow_many(old, new_list.other_names),
            Passed::ByName => outcome.follow(old, None, &old_list, &new_list),
            Passed::ByPosition | Passed::EitherWay => {
                outcome.follow(old, Some(position), &old_list, &new_list);
                position += 1;
            }
        }
    }
    let renamed = old_list.positions.iter().zip(&new_list.positions);
    let renamed: FxHashMap<&str, &str> = renamed.map(|(old, new)| (new.name.as_str(), old.name.as_str())).collect();
    for new in after.iter().filter(|new| !new.takes_many() && !old_list.names.contains_key(new.name.as_str())) {
        let takes_an_old_place = renamed.get(new.name.as_str()).is_some_and(|old| !new_list.names.contains_key(old));
        if takes_an_old_place {
            continue;
        }
        if new.is_required {
            outcome.add(new, ApiRule::ParameterAdded, format!("new required parameter {}", new.name));
        } else if let Some(rest) = old_list.rest
            && new.has_position()
            && new_list.rest.is_some()
        {
            outcome.add(new, ApiRule::ParameterMoved, format!("new parameter {} comes before {}", new.name, rest.name));
        }
    }
    outcome
}

impl<'p> Outcome<'p> {
    pub fn report(self, breaks: &mut Breaks) {
        breaks.0.extend(self.breaks.into_iter().map(|(_, found)| found));
    }

    pub fn add(&mut self, about: &'p Parameter, rule: ApiRule, reason: String) {
        self.breaks.push((&about.name, Break { rule, reason }));
    }

    fn add_about(&mut self, old: &'p Parameter, rule: ApiRule, what: &str) {
        self.add(old, rule, format!("parameter {} {what}", old.name));
    }

    fn follow_many(&mut self, old: &'p Parameter, new: Option<&'p Parameter>) {
        match new {
            Some(new) => self.pairs.push((old, new)),
            None => self.add_about(old, ApiRule::ParameterRemoved, "removed"),
        }
    }

    /// Finds where the argument for `old` goes now, in each way that it could be passed.
    fn follow(&mut self, old: &'p Parameter, position: Option<usize>, before: &List<'p>, after: &List<'p>) {
        let in_its_place = position.and_then(|position| after.positions.get(position).copied());
        let new = if let Some(&(new, new_position)) = after.names.get(old.name.as_str()) {
            let goes_to_rest = new_position.is_none() && in_its_place.is_none() && after.rest.is_some();
            if position.is_some() && new_position != position && (new.is_required || !goes_to_rest) {
                let what = if new_position.is_some() { "has another position" } else { "must now be named" };
                return self.add_about(old, ApiRule::ParameterMoved, what);
            }
            if old.has_name() && !new.has_name() {
                return self.add_about(old, ApiRule::ParameterMoved, "can no longer be named");
            }
            Some(new)
        } else {
            let by_position = match in_its_place {
                Some(other) if before.names.contains_key(other.name.as_str()) => None,
                Some(renamed) => Some(renamed),
                None => after.rest,
            };
            let takes_its_name = after.other_names.is_some() && !in_its_place.is_some_and(|new| new.is_required);
            if (position.is_some() && by_position.is_none()) || (old.has_name() && !takes_its_name) {
                return self.add_about(old, ApiRule::ParameterRemoved, "removed");
            }
            if position.is_some() { by_position } else { after.other_names }
        };
        match new {
            Some(new) if new.is_required && !old.is_required => {
                self.add_about(old, ApiRule::ParameterNowRequired, "is now required");
            }
            Some(new) => self.pairs.push((old, new)),
            None => {}
        }
    }
}
