//! Says which changes break the users of Kotlin code.
//!
//! Invariant: a `when` over an enum or a sealed type must be exhaustive, so each new entry or subtype is a break.

use super::type_system::TYPES;
use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::semantics::lang::compat::classes::{Classes, Description, Setter};
use crate::semantics::lang::compat::header::{self, Header};
use crate::semantics::lang::compat::type_header::source_of;
use crate::semantics::lang::compat::{Codebase, Compatibility, Declared};
use crate::semantics::lang::usage::Usage;
use crate::semantics::lang::{Address, Api, java, jvm};

pub static API: Api = Api {
    compatibility: Compatibility {
        changed: |change, breaks| CLASSES.changed(change, breaks),
        added: |added, breaks| CLASSES.added(added, breaks),
    },
    address: Address::Folder,
    arguments_can_be_named: true,
    // An override may not repeat the defaults that it inherits.
    inherited_defaults_marker: Some("override "),
    has_extension_functions: true,
    surface: jvm::surface::KOTLIN,
    usage: Usage::OF_CLASSES,
    has_sealed_types: true,
    ..Api::DEFAULT
};

static CLASSES: Classes = Classes {
    describe,
    types: &TYPES,
    root_members: &["equals", "hashCode", "toString"],
    library_obligations: java::api::OBLIGATIONS,
    ..Classes::DEFAULT
};

/// The annotations that give Java code another way to use a declaration.
const FOR_JAVA: [&str; 3] = ["@JvmField", "@JvmOverloads", "@JvmStatic"];

fn describe(declared: &Declared, codebase: &dyn Codebase) -> Result<Description> {
    let header = Header::of(declared);
    let mut description = Description::of(declared);
    // A property of a constructor is judged as its parameter.
    description.declared.required = false;
    if declared.kind.is_class_like() {
        describe_type(&header, &mut description);
    } else if declared.kind != Kind::Type {
        describe_member(&header, codebase, &mut description)?;
    }
    for constraint in header::entries(header::after(&header.after_name, "where")) {
        if let [name, ":", bound @ ..] = constraint {
            description.add_bound(name, &header::join(bound));
        }
    }
    let has_annotation = |wanted: &&str| declared.decorators.iter().any(|annotation| annotation == wanted);
    description.offers.extend(FOR_JAVA.into_iter().filter(has_annotation));
    let forbids_use =
        |text: &String| text.contains("DeprecationLevel.ERROR") || text.contains("DeprecationLevel.HIDDEN");
    if declared.decorators.iter().any(forbids_use) {
        description.demands.push("deprecated as an error");
    }
    Ok(description)
}

fn describe_type(header: &Header, description: &mut Description) {
    if header.has("object") {
        description.sort = "an object";
    }
    description.is_final = header.has("sealed") || !header.has_any(&["open", "abstract", "interface"]);
    description.is_abstract |= header.has_any(&["abstract", "sealed"]);
    description.is_exhaustive = header.has_any(&["enum", "sealed"]);
    description.is_inner = header.has("inner");
    description.has_default_constructor = header.has("class") && !header.has("expect");
    if header.has("data") && header.has("class") {
        description.offers.push("a data class");
    }
    if header.has("fun") {
        description.offers.push("a functional interface");
    }
}

fn describe_member(header: &Header, codebase: &dyn Codebase, description: &mut Description) -> Result<()> {
    let declared = description.declared.clone();
    let is_in_interface = codebase.owner(&declared)?.is_some_and(|owner| owner.kind == Kind::Interface);
    let is_open_by_default = is_in_interface && matches!(declared.kind, Kind::Method | Kind::Field);
    description.is_abstract = header.has("abstract") || (is_open_by_default && !declared.has_body);
    description.is_override = header.has("override");
    let is_open = is_open_by_default || header.has_any(&["open", "abstract", "override"]);
    description.is_final = !is_open || header.has("final");
    description.is_async = header.has("suspend");
    description.offers.extend(header.among(&["const", "infix", "operator"]));
    if let [start @ .., "."] = header.before_name.as_slice() {
        description.add_receiver("this", receiver(start));
        description.fix("an extension");
    }

    if declared.kind.is_callable() {
        // Only the last parameter can be given as a lambda after the brackets.
        let params = &description.declared.params;
        if params.last().and_then(|last| last.annotation.as_ref()).is_some_and(|written| written.contains("->")) {
            description.passing = vec![""; params.len() - 1];
            description.passing.push("last");
        }
        if declared.returns.is_none() && declared.kind != Kind::Constructor && has_no_result(&declared, codebase)? {
            description.declared.returns = Some("Unit".to_owned());
        }
    } else if header.has("var") {
        description.setter = source_of(&declared, codebase)?.as_deref().map(setter_of_variable);
    } else {
        description.setter = Some(Setter::Nobody);
    }
    Ok(())
}

/// The `List<T>` of `inline fun <T> List<T>`.
fn receiver(before_dot: &[&str]) -> String {
    let written = before_dot.rsplit(|part| ["fun", "val", "var"].contains(part)).next().unwrap_or_default();
    let has_type_parameters = written.first().is_some_and(|first| first.starts_with('<'));
    header::join(&written[usize::from(has_type_parameters)..])
}

/// Whether a function that writes no result gives `Unit`. One whose body follows an `=` gives what that does.
fn has_no_result(function: &Declared, codebase: &dyn Codebase) -> Result<bool> {
    Ok(source_of(function, codebase)?.is_some_and(|code| !header::parts(&code).contains(&"=")))
}

fn setter_of_variable(code: &str) -> Setter {
    for words in header::parts(code).windows(2) {
        match words {
            ["private" | "internal", "set"] => return Setter::Nobody,
            ["protected", "set"] => return Setter::Subclasses,
            _ => {}
        }
    }
    Setter::Everyone
}
