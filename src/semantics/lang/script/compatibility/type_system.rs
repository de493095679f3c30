//! Says which of TypeScript's types fit which, as the compiler does in strict mode.
//!
//! Invariant: a type that is computed, as by `keyof` or `Partial`, fits only itself for sure, and is otherwise in doubt.

use super::signatures::{as_property, has_word};
use crate::base::error::Result;
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::lang::compat::type_header::{self, split_at};
use crate::semantics::lang::compat::type_parser::{self, position_outside_brackets};
use crate::semantics::lang::compat::type_system::TypeSystem;
use crate::semantics::lang::compat::types::{ARRAY, Property, READONLY_ARRAY, TUPLE, Type};
use crate::semantics::lang::compat::{Codebase, Declared};

pub static TYPES: TypeSystem = TypeSystem {
    // No caller uses a `void`, so any value may take its place.
    top: &["unknown", "void", "object", "Object"],
    bottom: &["never"],
    unchecked: &["any"],
    no_result: &["void"],
    literals: ("string", "number"),
    synonyms: &[("Array<T>", "T[]"), ("boolean", "true | false"), ("Readonly<T> | NoInfer<T>", "T")],
    library: &[
        ("unknown | void | null | undefined | true | false | number | bigint | symbol | Date | RegExp | Error", ""),
        ("object | Iterable<T> | ArrayLike<T> | PromiseLike<T> | Record<K, V>", ""),
        ("string", "Iterable<string> & ArrayLike<string>"),
        ("T[]", "ReadonlyArray<T>"),
        ("ReadonlyArray<T>", "Iterable<T> & ArrayLike<T>"),
        ("Set<T>", "ReadonlySet<T>"),
        ("ReadonlySet<T>", "Iterable<T>"),
        ("Map<K, V>", "ReadonlyMap<K, V>"),
        ("ReadonlyMap<K, V>", "Iterable<[K, V]>"),
        ("Promise<T>", "PromiseLike<T>"),
    ],
    protocols: &["Iterable", "ArrayLike", "PromiseLike", "Record", "Error"],
    covariant: &[ARRAY, READONLY_ARRAY, TUPLE, "Promise", "PromiseLike", "Iterable", "ReadonlySet", "ReadonlyMap"],
    is_structural: true,
    definition,
    doubt_breaks: false,
    ..TypeSystem::EXACT
};

/// What a class or an interface extends. What a class says that it implements is nothing that users rely on.
pub fn extended(declared: &Declared) -> Vec<Type> {
    let header = declared.signature.split(" implements ").next().unwrap_or_default();
    type_header::supertypes(&Declared { signature: header.to_owned(), ..declared.clone() })
}

fn definition(declared: &Declared, codebase: &dyn Codebase) -> Result<Option<Type>> {
    let unclear = || Type::Opaque(declared.name.clone());
    let own_members = match declared.kind {
        Kind::Type => return Ok(Some(type_header::alias_target(declared, codebase)?.unwrap_or_else(unclear))),
        Kind::Interface => body_of(declared, codebase)?.unwrap_or_else(unclear),
        Kind::Class => {
            let mut members = Vec::new();
            for member in codebase.members(declared)? {
                let is_of_instances = member.kind != Kind::Constructor && !has_word(&member, "static");
                if is_of_instances && member.visibility == Visibility::Public {
                    members.push(as_property(&member, codebase)?);
                }
            }
            Type::Object(members)
        }
        Kind::Enum => return Ok(Some(Type::union(codebase.members(declared)?.iter().map(variant).collect()))),
        _ => return Ok(Some(unclear())),
    };
    let mut parts = extended(declared);
    // A base that a call makes has no name.
    if parts.is_empty() && split_at(&type_parser::tokens(&declared.signature), &["extends"]).1.is_some() {
        parts.push(unclear());
    }
    parts.push(own_members);
    Ok(Some(Type::Intersection(parts)))
}

/// A member of an enum fits the type of its value, but no other value fits it.
fn variant(member: &Declared) -> Type {
    let value = match member.signature.split_once('=') {
        Some((_, value)) => Type::parse(value),
        None => Type::named("number", Vec::new()),
    };
    let mark = Property { name: member.id.qualified().to_owned(), is_optional: false, holds: Type::Wildcard };
    Type::Intersection(vec![value, Type::Object(vec![mark])])
}

/// The members of an interface, with the call and index signatures that are no symbols.
fn body_of(interface: &Declared, codebase: &dyn Codebase) -> Result<Option<Type>> {
    // Declarations of one name are merged.
    let is_merged = codebase
        .named(interface.id.path(), interface.id.qualified())?
        .iter()
        .any(|twin| twin.kind == Kind::Interface && twin.id != interface.id);
    let Some(text) = type_header::source_of(interface, codebase)? else { return Ok(None) };
    let tokens = type_parser::tokens(&text);
    let body = &tokens[position_outside_brackets(&tokens, &["{"])..];
    Ok(if is_merged { None } else { Some(type_parser::parse(body)) })
}
