//! What a language tells [`super::subtyping`] about its types.
//!
//! Invariant: the tables spell types as the language does, without their packages, and as they are after `synonyms`.

use super::type_header;
use super::types::Type;
use super::{Codebase, Declared};
use crate::base::error::Result;

pub struct TypeSystem {
    /// The types that every type fits, such as `Object`.
    pub top: &'static [&'static str],
    /// Whether `null` fits those too.
    pub top_holds_null: bool,
    /// The types that fit every type, such as `never`.
    pub bottom: &'static [&'static str],
    /// The types that do both, such as `dynamic`.
    pub unchecked: &'static [&'static str],
    /// How a function says that it gives nothing. Such a function may start to give something.
    pub no_result: &'static [&'static str],
    /// The types of a literal string and of a literal number.
    pub literals: (&'static str, &'static str),

    /// Other spellings, each with what it means: `("Int32", "int")`, `("Array<T>", "T[]")`.
    pub synonyms: &'static [(&'static str, &'static str)],
    /// Does what `synonyms` cannot, to each part of a type from the inside out.
    pub normalize: fn(Type) -> Type,
    /// The well-known types, each with all its direct supertypes: `("ArrayList<E>", "List<E> & RandomAccess")`, or
    /// `("int", "")`.
    pub library: &'static [(&'static str, &'static str)],
    /// Those of them that a type of the repository can fit without saying so, by having the right members.
    pub protocols: &'static [&'static str],
    /// What a value becomes by itself where it is passed or assigned: `("int", "long | double | Integer")`. At most
    /// one of these applies, and none to a type argument.
    pub conversions: &'static [(&'static str, &'static str)],
    /// What takes the place of `conversions` for a result, if that differs. Callers also use a result's members.
    pub result_conversions: Option<&'static [(&'static str, &'static str)]>,
    /// The library's types that fit wherever their type arguments do. Arrays are `[]`, and tuples are `()`.
    pub covariant: &'static [&'static str],
    /// The library's types that fit wherever their type arguments are fitted, such as `Action<T>`.
    pub contravariant: &'static [&'static str],
    /// The library's types that no type from a dependency fits, with spaces between them. To list any also says that a
    /// name from a dependency is no alias, so that a type whose ancestors are all known does not fit it.
    pub closed: &'static str,
    /// Whether a generic type can be written without its type arguments, and then fits with any.
    pub has_raw_types: bool,

    /// Whether types fit by their members, and a function by taking no more arguments than it is given.
    pub is_structural: bool,
    /// The type that the name of a declaration stands for, as that of an alias does.
    pub definition: fn(&Declared, &dyn Codebase) -> Result<Option<Type>>,
    /// Whether a change is breaking if it cannot be told that the types fit. That suits a language in which a name
    /// from a dependency is seldom another name for a type.
    pub doubt_breaks: bool,
}

impl TypeSystem {
    /// A type fits itself, its ancestors in the repository, and the unions that have one of those.
    pub const EXACT: Self = Self {
        top: &[],
        top_holds_null: true,
        bottom: &[],
        unchecked: &[],
        no_result: &[],
        literals: ("", ""),
        synonyms: &[],
        normalize: |written| written,
        library: &[],
        protocols: &[],
        conversions: &[],
        result_conversions: None,
        covariant: &[],
        contravariant: &[],
        closed: "",
        has_raw_types: false,
        is_structural: false,
        definition: type_header::alias_target,
        doubt_breaks: true,
    };

    /// The type in the one spelling that the tables use.
    pub fn normalized(&self, written: &Type) -> Type {
        written.rewritten(&|part| {
            let part = (self.normalize)(part);
            self.look_up(self.synonyms, &part).unwrap_or(part)
        })
    }

    /// What a table has for a type, with that type's arguments filled in. One row can be for several: `Byte | Short`.
    pub fn look_up(&self, table: &[(&str, &str)], wanted: &Type) -> Option<Type> {
        let name = wanted.simple_name();
        if name.is_empty() {
            return None;
        }
        for (key, value) in table.iter().filter(|(key, _)| key.contains(name)) {
            let keys = Type::parse(key);
            let is_raw = self.has_raw_types && wanted.args().is_empty();
            let is_wanted =
                |key: &&Type| key.simple_name() == name && (is_raw || key.args().len() == wanted.args().len());
            let Some(key) = keys.options().iter().find(is_wanted) else { continue };
            if value.is_empty() {
                return Some(Type::Intersection(Vec::new()));
            }
            let parameters = key.args().iter().map(|parameter| parameter.simple_name().to_owned());
            return Some(Type::parse(value).substituted(&bindings(parameters, wanted)));
        }
        None
    }
}

/// Pairs type parameters with the arguments of `applied`. One that has no argument may be anything.
pub fn bindings(parameters: impl Iterator<Item = String>, applied: &Type) -> Vec<(String, Type)> {
    let arguments = applied.args().iter().cloned().chain(std::iter::repeat(Type::Wildcard));
    parameters.zip(arguments).collect()
}
