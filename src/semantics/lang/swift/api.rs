//! Says which changes break the users of Swift code.
//!
//! Invariant: a conformance that a type no longer lists is no break, since an extension in any file may declare it.

use super::usage::USAGE;
use crate::base::error::Result;
use crate::base::kinds::{Ecosystem, Kind};
use crate::semantics::extract::lexemes;
use crate::semantics::lang::compat::classes::{Classes, Description, Setter};
use crate::semantics::lang::compat::header::{self, Header};
use crate::semantics::lang::compat::type_header::source_of;
use crate::semantics::lang::compat::type_system::TypeSystem;
use crate::semantics::lang::compat::types::TUPLE;
use crate::semantics::lang::compat::{Codebase, Compatibility, Declared};
use crate::semantics::lang::{Api, SurfaceRules};

pub static API: Api = Api {
    compatibility: Compatibility {
        changed: |change, breaks| CLASSES.changed(change, breaks),
        added: |added, breaks| CLASSES.added(added, breaks),
    },
    unwritten_result_is_nothing: true,
    surface: SURFACE,
    // An extension can stand in any file.
    methods_follow_their_type: true,
    usage: USAGE,
    ..Api::DEFAULT
};

const SURFACE: SurfaceRules = SurfaceRules {
    is_hidden: |symbol| symbol.name.starts_with('_') || symbol.decorators.iter().any(|mark| mark.starts_with("@_spi")),
    // The initializer that Swift writes is not public.
    has_default_constructor: false,
    ..SurfaceRules::of(Ecosystem::Swift)
};

static CLASSES: Classes = Classes {
    describe,
    types: &TYPES,
    constructor_name: Some("init"),
    subclasses_call_constructors: false,
    calls_give_type_arguments: false,
    ..Classes::DEFAULT
};

static TYPES: TypeSystem = TypeSystem {
    top: &["Any"],
    bottom: &["Never"],
    no_result: &["Void"],
    synonyms: &[("Optional<T>", "T?"), ("TimeInterval", "Double")],
    library: &[
        ("null | Equatable | Encodable | Decodable | Sendable | Error | Sequence | Collection", ""),
        ("Array<T> | Set<T> | Dictionary<K, V>", "Sequence & Collection"),
        ("Hashable | Comparable", "Equatable"),
        ("Codable", "Encodable & Decodable"),
        ("Bool | Data | URL | UUID", "Hashable & Codable & Sendable"),
        ("Int | Int32 | Int64 | UInt | UInt8 | Float | Double | Date", "Hashable & Comparable & Codable & Sendable"),
        ("String", "Hashable & Comparable & Codable & Sendable & StringProtocol & CustomStringConvertible"),
    ],
    covariant: &[TUPLE, "Array", "Dictionary", "Set"],
    // A name from a dependency is often an alias.
    doubt_breaks: false,
    ..TypeSystem::EXACT
};

fn describe(declared: &Declared, codebase: &dyn Codebase) -> Result<Description> {
    let header = Header::of(declared);
    let mut description = Description::of(declared);
    // The initializer that a struct gets for its properties is never public.
    description.declared.required = false;
    description.is_final = !header.has_any(&["open", "protocol"]);
    if declared.kind.is_class_like() {
        describe_type(&header, codebase, &mut description)?;
    } else if declared.kind == Kind::Variant {
        description.declared.returns = Some(header.after_name.first().map_or("Void", |part| payload(part)).to_owned());
        description.setter = Some(Setter::Initializers);
    } else if declared.kind != Kind::Type {
        describe_member(&header, codebase, &mut description)?;
    }
    for constraint in header::entries(header::after(&header.after_name, "where")) {
        match constraint {
            [name, ":", bound @ ..] => description.add_bound(name, &header::join(bound)),
            [name, "==", same @ ..] => {
                description.respell(|written| if written == *name { header::join(same) } else { written.to_owned() })
            }
            _ => {}
        }
    }
    if declared.decorators.iter().any(|attribute| attribute.starts_with("@available(*, unavailable")) {
        description.demands.push("unavailable");
    }
    description.respell(respelled);
    Ok(description)
}

/// The type without `any` and `some`, and with `Array<Item>` for `[Item]`, which elsewhere is a tuple.
fn respelled(written: &str) -> String {
    let words = lexemes::split(written);
    let collection = if words.contains(&":") { "Dictionary<" } else { "Array<" };
    let is_in_brackets = words.contains(&"[");
    let respelled = words.into_iter().filter_map(|word| match word {
        "any" | "some" => None,
        "[" => Some(collection),
        "]" => Some(">"),
        ":" if is_in_brackets => Some(","),
        _ => Some(word),
    });
    header::join(&respelled.collect::<Vec<_>>())
}

/// The associated values of a case, given what follows its name.
fn payload(part: &str) -> &str {
    if part.starts_with('(') { part } else { "Void" }
}

fn describe_type(header: &Header, codebase: &dyn Codebase, description: &mut Description) -> Result<()> {
    let declared = &description.declared;
    if header.has("struct") {
        description.sort = "a struct";
    } else if header.has("actor") {
        description.sort = "an actor";
    }
    let is_nonexhaustive = declared.decorators.iter().any(|attribute| attribute.starts_with("@nonexhaustive"));
    description.is_exhaustive = declared.kind == Kind::Enum && !is_nonexhaustive;
    if declared.kind != Kind::Interface {
        let ancestors = codebase.bases(declared)?;
        let is_class = |name: &str| ancestors.iter().any(|base| base.name == name && base.kind == Kind::Class);
        description.bases.retain(|written| is_class(written.simple_name()));
    }
    Ok(())
}

fn describe_member(header: &Header, codebase: &dyn Codebase, description: &mut Description) -> Result<()> {
    let declared = description.declared.clone();
    let owner = codebase.owner(&declared)?;
    let is_requirement =
        owner.is_some_and(|owner| owner.kind == Kind::Interface && (owner.start..=owner.end).contains(&declared.start));
    description.is_abstract = is_requirement && !header.has("optional");
    description.is_final &= !is_requirement;
    description.is_override = header.has("override");
    if header.has_any(&["static", "class"]) {
        description.fix("static");
    }
    if declared.kind.is_variable() {
        description.setter = source_of(&declared, codebase)?.as_deref().map(setter_of);
        return Ok(());
    }

    let effects = header::up_to(&header.after_name, &["->"]);
    description.is_async = effects.contains(&"async");
    description.demands.extend(header.among(&["mutating"]));
    if effects.contains(&"throws") {
        description.demands.push("throws");
    }
    if effects.first() == Some(&"?") {
        description.fix("failable");
    }
    for entry in header.parameters() {
        description.passing.push(if entry.contains(&"inout") { "inout" } else { "" });
    }
    description.declared.returns.get_or_insert_with(|| "Void".to_owned());
    Ok(())
}

fn setter_of(code: &str) -> Setter {
    let parts = header::parts(code);
    let before_value = header::up_to(&parts, &["="]);
    let is_restricted =
        before_value.windows(2).any(|words| words[1] == "(set)" && !["public", "open"].contains(&words[0]));
    let is_computed = before_value.iter().find(|part| part.starts_with('{')).is_some_and(|block| {
        !header::inside(block).iter().any(|word| ["set", "willSet", "didSet", "_modify"].contains(word))
    });
    if before_value.contains(&"let") || is_restricted || is_computed { Setter::Nobody } else { Setter::Everyone }
}
