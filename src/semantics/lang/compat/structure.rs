//! Compares the types that fit by their parts and not by their names: objects, functions and tuples.
//!
//! Invariant: a member is missing for certain only if every part of the type that lacks it is understood.

use rustc_hash::FxHashMap;

use super::subtyping::{Fit, Flow};
use super::type_scope::Scope;
use super::types::{ANY_KEY, ARRAY, Property, REST, TUPLE, Type, is_literal};
use crate::base::error::Result;

/// What a member holds while it is left out.
pub const UNDEFINED: &str = "undefined";

/// All the members of an object type, with those of its bases.
#[derive(Default)]
struct Members {
    /// The overloads of a method share a name.
    by_name: FxHashMap<String, Vec<Property>>,
    is_object: bool,
    /// The parts of the type that list no members, such as a base from a dependency.
    others: Vec<Type>,
}

impl Members {
    fn may_have_more(&self) -> bool {
        let is_plain =
            |other: &Type| is_literal(other.simple_name()) || matches!(other.simple_name(), "number" | "string");
        !self.others.iter().all(is_plain) || self.by_name.contains_key("") || self.by_name.contains_key(ANY_KEY)
    }
}

impl Flow<'_, '_> {
    /// How two object types fit, or `None` if one of them is something else.
    pub fn fits_by_members(self, given: &Type, wanted: &Type) -> Result<Option<Fit>> {
        if !self.system.is_structural {
            return Ok(None);
        }
        let (mut has, mut needs) = (Members::default(), Members::default());
        self.collect(wanted, self.to, &mut needs)?;
        if !needs.is_object {
            return Ok(None);
        }
        self.collect(given, self.from, &mut has)?;
        if !has.is_object {
            return self.lacks_members(given, &needs);
        }
        // An object literal may not have a member that its type lacks, so callers notice when one goes.
        let is_written_by_callers = self.from.is_old && given.simple_name().is_empty();
        let is_dropped = |name: &String| !matches!(name.as_str(), "" | ANY_KEY) && !needs.by_name.contains_key(name);
        if is_written_by_callers && !needs.may_have_more() && has.by_name.keys().any(is_dropped) {
            return Ok(Some(Fit::No));
        }
        let mut names: Vec<&String> = needs.by_name.keys().collect();
        names.sort();
        let needed = names.into_iter().flat_map(|name| &needs.by_name[name]);
        let members_fit = Fit::all(needed.map(|member| self.has_member(&has, member)))?;
        let others_fit = Fit::all(needs.others.iter().map(|other| self.fits(given, other)))?;
        Ok(Some(members_fit.min(others_fit)))
    }

    /// How a type that lists no members fits an object type, if that can be told without looking at its name's meaning.
    fn lacks_members(self, given: &Type, needs: &Members) -> Result<Option<Fit>> {
        // Strings and arrays have members too, which no table lists.
        if needs.by_name.keys().all(|name| matches!(name.as_str(), "" | "length" | ANY_KEY)) {
            return Ok(Some(Fit::Unknown));
        }
        let name = given.simple_name();
        if name.is_empty() || self.from.is_parameter(given) || self.from.declaration(given)?.is_some() {
            return Ok(None);
        }
        let is_primitive = !name.starts_with(char::is_uppercase) && self.from.supertypes(given)?.is_some();
        Ok(Some(if is_primitive { Fit::No } else { Fit::Unknown }))
    }

    fn collect(self, part: &Type, scope: &Scope, members: &mut Members) -> Result<()> {
        match (part, self.deeper()) {
            (Type::Object(properties), _) => {
                members.is_object = true;
                for property in properties {
                    members.by_name.entry(property.name.clone()).or_default().push(property.clone());
                }
            }
            (Type::Intersection(parts), Some(flow)) => {
                for inner in parts {
                    flow.collect(inner, scope, members)?;
                }
            }
            (_, flow) => match (scope.definition(part)?, flow) {
                (Some(definition), Some(flow)) => flow.collect(&definition, scope, members)?,
                _ => members.others.push(part.clone()),
            },
        }
        Ok(())
    }

    fn has_member(self, has: &Members, needed: &Property) -> Result<Fit> {
        let Some(namesakes) = has.by_name.get(&needed.name) else {
            // Code that reads an optional member breaks too when that is gone.
            return Ok(if needed.is_optional && self.from.is_old {
                Fit::Yes
            } else if has.may_have_more() || matches!(needed.name.as_str(), "" | ANY_KEY) {
                Fit::Unknown
            } else {
                Fit::No
            });
        };
        Fit::any(namesakes.iter().map(|member| self.fits(&value_of(member), &value_of(needed))))
    }

    /// Whether a function with these parameters can be called with the arguments that `passed` describes.
    pub fn takes_arguments(self, params: &[Property], passed: &[Property]) -> Result<Fit> {
        let is_unclear = |param: &Property| {
            param.name == REST
                || param.name == "this"
                || (param.name.is_empty() && matches!(param.holds, Type::Opaque(_)))
        };
        if params.iter().chain(passed).any(is_unclear) {
            return Ok(if params == passed { Fit::Yes } else { Fit::Unknown });
        }
        let needs_more = params.iter().skip(passed.len()).any(|param| !param.is_optional);
        // A callback may ignore arguments, but a caller may not pass more than a function declares.
        let may_ignore_arguments = self.system.is_structural && self.from.is_old;
        if needs_more || (passed.len() > params.len() && !may_ignore_arguments) {
            return Ok(Fit::No);
        }
        let pairs = passed.iter().zip(params);
        Fit::all(pairs.map(|(argument, param)| self.reversed().fits(&value_of(argument), &value_of(param))))
    }

    /// How a tuple fits what is no tuple of its length.
    pub fn tuple_fits(self, given: &Type, wanted: &Type) -> Result<Fit> {
        if wanted.simple_name() == TUPLE {
            // A tuple can have optional items, and a rest.
            let is_unclear =
                |item: &Type| matches!(item, Type::Union(_) | Type::Opaque(_)) || item.simple_name() == ARRAY;
            let is_unknown = given.args().iter().chain(wanted.args()).any(is_unclear);
            return Ok(if is_unknown { Fit::Unknown } else { Fit::No });
        }
        self.fits(&Type::named(ARRAY, vec![Type::union(given.args().to_vec())]), wanted)
    }
}

/// What a member or parameter holds, whether it is given or left out.
pub fn value_of(property: &Property) -> Type {
    if property.is_optional {
        Type::union(vec![property.holds.clone(), Type::named(UNDEFINED, Vec::new())])
    } else {
        property.holds.clone()
    }
}
