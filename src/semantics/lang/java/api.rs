//! Says which changes break the users of Java code.
//!
//! Invariant: a new constant of an enum breaks no one, since a `switch` statement need not cover it. A new subtype of a
//! sealed type does, since a `switch` over types must.

use super::type_system::TYPES;
use super::usage::USAGE;
use crate::base::error::Result;
use crate::base::kinds::{Kind, Param, ParamKind};
use crate::semantics::lang::compat::classes::{Classes, Description, Setter};
use crate::semantics::lang::compat::header::{self, Header};
use crate::semantics::lang::compat::types::Type;
use crate::semantics::lang::compat::{Codebase, Compatibility, Declared};
use crate::semantics::lang::{Address, Api, jvm};

pub static API: Api = Api {
    compatibility: Compatibility {
        changed: |change, breaks| CLASSES.changed(change, breaks),
        added: |added, breaks| CLASSES.added(added, breaks),
    },
    address: Address::Folder,
    surface: jvm::surface::JAVA,
    usage: USAGE,
    has_sealed_types: true,
    ..Api::DEFAULT
};

static CLASSES: Classes = Classes {
    describe,
    types: &TYPES,
    overrides_keep_visibility: true,
    root_members: &["equals", "hashCode", "toString"],
    library_obligations: OBLIGATIONS,
    checked_exceptions: &["Exception", "Throwable"],
    unchecked_exceptions: &["RuntimeException", "Error"],
    ..Classes::DEFAULT
};

pub const OBLIGATIONS: &[(&str, &str)] = &[
    ("AutoCloseable", "close"),
    ("Callable", "call"),
    ("Closeable", "close"),
    ("Comparable", "compareTo"),
    ("Comparator", "compare"),
    ("Consumer", "accept"),
    ("Flushable", "flush"),
    ("Function", "apply"),
    ("Iterable", "iterator"),
    ("Iterator", "next"),
    ("Predicate", "test"),
    ("Runnable", "run"),
    ("Supplier", "get"),
];

fn describe(declared: &Declared, codebase: &dyn Codebase) -> Result<Description> {
    let header = Header::of(declared);
    let owner = codebase.owner(declared)?;
    let is_in_interface = owner.as_ref().is_some_and(|owner| owner.kind == Kind::Interface);
    let mut description = Description::of(declared);
    if declared.kind.is_class_like() {
        describe_type(&header, &mut description);
        let is_plain_class = header.has("class") && !header.has("static");
        description.is_inner = is_plain_class && owner.is_some() && !is_in_interface;
    } else if declared.kind.is_callable() {
        describe_method(&header, is_in_interface, &mut description);
        // An element of an annotation is given a value, and is never implemented.
        if owner.is_some_and(|owner| Header::of(&owner).has("@")) {
            description.is_abstract = false;
            description.is_final = true;
            description.sort = "an element";
            description.declared.kind = Kind::Field;
            description.setter = Some(Setter::Initializers);
        }
    } else {
        describe_field(&header, &mut description);
        // A component of a record is read through a method, and is given by the constructor.
        if declared.kind == Kind::Field && owner.is_some_and(|owner| Header::of(&owner).has("record")) {
            description.setter = Some(Setter::Nobody);
            description.fix("a component");
        }
    }
    Ok(description)
}

fn describe_type(header: &Header, description: &mut Description) {
    if header.has("@") {
        description.sort = "an annotation";
    }
    description.is_final = header.has_any(&["final", "enum", "record", "@"]) || is_sealed(header);
    description.is_abstract |= header.has("abstract");
    description.is_exhaustive = is_sealed(header);
    description.has_default_constructor = header.has_any(&["class", "record"]) && header.parameters().is_empty();
    let permitted = header.clause("permits", &[]).into_iter();
    description.permitted = permitted.filter_map(|name| name.last()).map(|name| (*name).to_owned()).collect();
    if header.has("record") {
        description.offers.push("a record");
        description.declared.params = header.parameters().iter().filter_map(|parts| component(parts)).collect();
    }
}

fn is_sealed(header: &Header) -> bool {
    header.has("sealed") && !header.has("non")
}

fn component(parts: &[&str]) -> Option<Param> {
    let (name, written) = parts.split_last()?;
    let element = written.strip_suffix(&[".", ".", "."]);
    Some(Param {
        name: (*name).to_owned(),
        annotation: Some(header::join(element.unwrap_or(written))),
        default: None,
        kind: if element.is_some() { ParamKind::Variadic } else { ParamKind::Positional },
    })
}

fn describe_method(header: &Header, is_in_interface: bool, description: &mut Description) {
    let declared = &mut description.declared;
    for (param, parts) in declared.params.iter_mut().zip(header.parameters()) {
        add_brackets(&mut param.annotation, header::after(&parts, &param.name));
    }
    let is_implemented = header.has_any(&["default", "static", "private"]);
    description.is_abstract = header.has("abstract") || (is_in_interface && !is_implemented);
    description.is_final = declared.kind == Kind::Constructor || header.has_any(&["final", "static", "private"]);
    description.is_override = declared.decorators.iter().any(|annotation| annotation.ends_with("Override"));
    let thrown = header.clause("throws", &[]).into_iter();
    description.throws = thrown.map(|parts| Type::parse(&header::join(parts))).collect();
    // A static method can be called on an instance, unless it is an interface's.
    if header.has("static") && is_in_interface {
        description.fix("static");
    } else if header.has("static") {
        description.offers.push("static");
    }
}

fn describe_field(header: &Header, description: &mut Description) {
    let declared = &mut description.declared;
    add_brackets(&mut declared.returns, &header.after_name);
    if declared.kind != Kind::Field {
        description.offers.push("static");
    }
    // In `final int low, high;` the cards show neither the type nor the modifiers.
    let shows_modifiers = !header.before_name.is_empty();
    if matches!(declared.kind, Kind::Constant | Kind::Variant) || header.has("final") {
        description.setter = Some(Setter::Nobody);
    } else if shows_modifiers || declared.kind == Kind::Variable {
        description.setter = Some(Setter::Everyone);
    }
}

/// Moves the brackets of `int values[]` to the type.
fn add_brackets(written: &mut Option<String>, after_name: &[&str]) {
    if let Some(written) = written {
        written.extend(after_name.iter().copied().take_while(|part| part.starts_with('[')));
    }
}
