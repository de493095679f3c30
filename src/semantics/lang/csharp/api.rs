//! Says which changes break the users of C# code.
//!
//! Invariant: what the compiler only warns of is no break. That covers the `?` of a reference type, and a `switch` that
//! lacks a new member of an enum.

use super::type_system::{TYPES, without_nullable_references};
use super::usage::USAGE;
use crate::base::error::Result;
use crate::base::kinds::{Ecosystem, Kind, ParamKind};
use crate::semantics::lang::compat::classes::{Classes, Description, Setter};
use crate::semantics::lang::compat::header::{self, Header};
use crate::semantics::lang::compat::type_header::{CLIPPED, source_of};
use crate::semantics::lang::compat::{Codebase, Compatibility, Declared};
use crate::semantics::lang::{Api, AsyncMatters, SurfaceRules, has_modifier};

pub static API: Api = Api {
    compatibility: Compatibility {
        changed: |change, breaks| CLASSES.changed(change, breaks),
        added: |added, breaks| CLASSES.added(added, breaks),
    },
    arguments_can_be_named: true,
    // Callers see the `Task`, however the body makes it.
    async_matters: AsyncMatters::Never,
    surface: SURFACE,
    usage: USAGE,
    ..Api::DEFAULT
};

const SURFACE: SurfaceRules = SurfaceRules {
    universal_methods: "ToString Equals GetHashCode",
    is_part: |one, other| has_modifier(one, &["partial"]) && one.id.key() == other.id.key(),
    // A struct always has a constructor that takes nothing, and the header of a type can declare another.
    supplies: |member, owner, _| {
        let is_there =
            if member.params.is_empty() { has_modifier(owner, &["struct"]) } else { member.params == owner.params };
        Ok(member.kind == Kind::Constructor && is_there)
    },
    ..SurfaceRules::of(Ecosystem::Nuget)
};

static CLASSES: Classes = Classes {
    describe,
    types: &TYPES,
    overrides_keep_visibility: true,
    root_members: &["Equals", "GetHashCode", "ToString"],
    library_obligations: &[
        ("IAsyncDisposable", "DisposeAsync"),
        ("ICloneable", "Clone"),
        ("IComparable", "CompareTo"),
        ("IDisposable", "Dispose"),
        ("IEnumerable", "GetEnumerator"),
        ("IEquatable", "Equals"),
    ],
    ..Classes::DEFAULT
};

fn describe(declared: &Declared, codebase: &dyn Codebase) -> Result<Description> {
    let header = Header::of(declared);
    let mut description = Description::of(declared);
    if declared.kind.is_class_like() {
        describe_type(&header, &mut description);
    } else {
        describe_member(&header, codebase, &mut description)?;
    }
    describe_parameters(&header, &mut description);
    add_constraints(&header, &mut description);
    if declared.decorators.iter().any(|attribute| is_obsolete_as_error(attribute)) {
        description.demands.push("obsolete as an error");
    }
    let Declared { params, returns, .. } = &mut description.declared;
    for written in params.iter_mut().map(|param| &mut param.annotation).chain([returns]).flatten() {
        *written = without_nullable_references(written, declared, codebase)?;
    }
    Ok(description)
}

fn is_obsolete_as_error(attribute: &str) -> bool {
    attribute.contains("Obsolete(") && attribute.ends_with(" true)]")
}

fn describe_type(header: &Header, description: &mut Description) {
    if header.has("struct") {
        description.sort = "a struct";
    }
    if header.has("enum") {
        description.bases.clear();
    }
    description.is_complete &= !header.has("partial");
    description.is_final = header.has_any(&["sealed", "static", "struct", "enum"]);
    description.is_abstract |= header.has_any(&["abstract", "static"]);
    let is_class = description.declared.kind == Kind::Class && !header.has_any(&["struct", "static", "partial"]);
    description.has_default_constructor = is_class && description.declared.params.is_empty();
    if header.has("record") {
        description.offers.push("a record");
    }
    if header.has("ref") {
        description.demands.push("a ref struct");
    }
}

fn describe_member(header: &Header, codebase: &dyn Codebase, description: &mut Description) -> Result<()> {
    let declared = description.declared.clone();
    let owner = codebase.owner(&declared)?;
    let is_static = header.has("static") || matches!(declared.kind, Kind::Constant | Kind::Variable | Kind::Variant);
    let mut has_code = declared.has_body;
    if declared.kind.is_variable() || declared.name == "this[]" {
        // A card has only the start of a property's code, and none of an indexer's.
        let is_cut = declared.signature.ends_with(CLIPPED) || declared.kind.is_callable();
        let code = if is_cut { source_of(&declared, codebase)? } else { Some(declared.signature.clone()) };
        let parts = header::parts(code.as_deref().unwrap_or_default());
        if let Some(list) = header::up_to(&parts, &["="]).iter().find(|part| part.starts_with('{')) {
            let accessors = header::inside(list);
            has_code = accessors.iter().any(|part| *part == "=" || part.starts_with('{'));
            describe_accessors(&accessors, description);
        } else if code.is_some() {
            describe_value(header, &parts, owner.as_ref(), description);
        }
    }

    let is_in_interface = owner.is_some_and(|owner| owner.kind == Kind::Interface) && declared.kind != Kind::Type;
    let is_virtual_by_default = is_in_interface && !is_static && !header.has("private");
    description.is_override = header.has("override");
    description.is_abstract = header.has("abstract") || (is_virtual_by_default && !has_code);
    let is_virtual = is_virtual_by_default || header.has_any(&["abstract", "virtual", "override"]);
    description.is_final = !is_virtual || header.has("sealed");
    if is_static {
        description.fix("static");
    }
    description.offers.extend(header.among(&["implicit"]));
    if header.before_name.last() != Some(&".") {
        description.offers.push("usable without a cast to its interface");
    }
    let result = declared.returns.as_deref().unwrap_or_default().split('<').next();
    description.is_async = declared.kind.is_callable() && matches!(result, Some("Task" | "ValueTask"));
    if header.has("event") {
        description.sort = "an event";
    }
    Ok(())
}

/// Describes a field, or a property that has no list of accessors.
fn describe_value(header: &Header, parts: &[&str], owner: Option<&Declared>, description: &mut Description) {
    let declared = &description.declared;
    let is_computed = header::after(parts, "=").first() == Some(&">");
    let owner = owner.map(Header::of);
    let is_positional = |owner: &Header| {
        owner.has("record") && owner.parameters().iter().any(|entry| entry.contains(&declared.name.as_str()))
    };
    description.setter = match owner {
        _ if is_computed || header.has("readonly") => Some(Setter::Nobody),
        _ if matches!(declared.kind, Kind::Constant | Kind::Variant) => Some(Setter::Nobody),
        Some(record) if !header.has("public") && is_positional(&record) => {
            let is_mutable = record.has("struct") && !record.has("readonly");
            Some(if is_mutable { Setter::Everyone } else { Setter::Initializers })
        }
        // In `readonly int low, high;` the cards show no modifiers.
        _ if header.before_name.is_empty() => None,
        _ => Some(Setter::Everyone),
    };
    let is_constant = header.has("const") || (declared.kind == Kind::Constant && header.before_name.is_empty());
    if is_constant {
        description.offers.push("const");
    }
    description.offers.push("readable");
}

fn describe_accessors(accessors: &[&str], description: &mut Description) {
    description.setter = Some(Setter::Nobody);
    for accessor in accessors.split(|part| *part == ";" || part.starts_with('{')) {
        let words = header::up_to(accessor, &["="]);
        let is_protected = words.contains(&"protected");
        if words.contains(&"private") || (words.contains(&"internal") && !is_protected) {
            continue;
        }
        if matches!(words.last().copied(), Some("get" | "add")) {
            description.offers.push("readable");
        }
        description.setter = match words.last().copied() {
            Some("set" | "init") if is_protected => Some(Setter::Subclasses),
            Some("set" | "add") => Some(Setter::Everyone),
            Some("init") => Some(Setter::Initializers),
            _ => description.setter,
        };
    }
}

fn describe_parameters(header: &Header, description: &mut Description) {
    for entry in header.parameters() {
        let words = header::up_to(&entry, &["="]);
        if words.contains(&"this") {
            let is_of_type = |part: &&str| !["this", "ref", "in", "scoped"].contains(part);
            let mut written: Vec<&str> = header::after(words, "this").iter().copied().filter(is_of_type).collect();
            let name = written.pop().unwrap_or_default();
            description.add_receiver(name, header::join(&written));
            description.offers.push("an extension");
        }
        let is_written_back = |word: &&str| words.contains(word) && !words.contains(&"readonly");
        description.passing.push(["ref", "out"].into_iter().find(is_written_back).unwrap_or_default());
    }
    // No one names the operands of an operator or an indexer.
    if description.declared.name.starts_with("operator ") || description.declared.name == "this[]" {
        for (position, param) in description.declared.params.iter_mut().enumerate() {
            param.name = (position + 1).to_string();
        }
    }
    for param in description.declared.params.iter_mut().filter(|param| param.kind == ParamKind::Variadic) {
        param.annotation = param.annotation.as_deref().map(element_of);
    }
}

/// The `int` of `int[]` or of `ReadOnlySpan<int>`.
fn element_of(collection: &str) -> String {
    let parts = header::parts(collection.trim_end_matches('?'));
    match parts.split_last() {
        Some((last, _)) if last.starts_with('<') => header::join(&header::inside(last)),
        Some((last, element)) if last.starts_with('[') => header::join(element),
        _ => collection.to_owned(),
    }
}

/// Reads each `where T : Item, new()`.
fn add_constraints(header: &Header, description: &mut Description) {
    for clause in header.after_name.split(|part| *part == "where").skip(1) {
        let [name, ":", constraints @ ..] = clause else { continue };
        for constraint in header::entries(constraints) {
            match constraint {
                ["notnull" | "default" | "allows", ..] => {}
                [word @ ("class" | "new"), ..] => description.add_bound(name, word),
                _ => description.add_bound(name, header::join(constraint).trim_end_matches('?')),
            }
        }
    }
}
