//! Says which changes break the users of C++ code.
//!
//! Invariant: a function that is defined apart from its prototype is not judged by what only the prototype says, which
//! is its defaults, `static`, `virtual` and `explicit`.

use crate::base::error::Result;
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::lang::c::type_system::TYPES;
use crate::semantics::lang::compat::classes::{Classes, Description};
use crate::semantics::lang::compat::header::{self, Header};
use crate::semantics::lang::compat::types::Type;
use crate::semantics::lang::compat::{Codebase, Compatibility, Declared};
use crate::semantics::lang::usage::{TrustedErrors, Usage};
use crate::semantics::lang::{Api, c};

pub static API: Api = Api {
    compatibility: Compatibility {
        changed: |change, breaks| CLASSES.changed(change, breaks),
        added: |added, breaks| CLASSES.added(added, breaks),
    },
    // Defaults can stand in a prototype, where the definition does not show them.
    rejects_missing_arguments: false,
    surface: c::api::SURFACE,
    usage: Usage { friend_marker: Some("friend "), trusted_errors: TrustedErrors::None, ..Usage::OF_CLASSES },
    ..Api::DEFAULT
};

static CLASSES: Classes = Classes {
    describe,
    types: &TYPES,
    // The constructors that only have prototypes are not seen.
    subclasses_call_constructors: false,
    ..Classes::DEFAULT
};

fn describe(declared: &Declared, _: &dyn Codebase) -> Result<Description> {
    let header = Header::of(declared);
    let mut description = c::api::describe(declared);
    // A pack of parameters may be empty.
    for pack in description.declared.generics.iter_mut().filter(|generic| generic.contains("...")) {
        pack.push_str(" = void");
    }
    if declared.kind == Kind::Class {
        description.is_final = header.has_after("final");
        description.bases = header.clause(":", &[]).into_iter().filter_map(|base| public_base(base, &header)).collect();
    } else if declared.kind == Kind::Enum {
        description.bases.clear();
        if !header.has_any(&["class", "struct"]) {
            description.offers.push("unscoped");
        }
    } else if declared.kind.is_callable() {
        describe_function(&header, &mut description);
    }
    Ok(description)
}

fn public_base(entry: &[&str], class: &Header) -> Option<Type> {
    let words = entry.iter().take_while(|word| ["public", "protected", "private", "virtual"].contains(word)).count();
    let (access, written) = entry.split_at(words);
    let is_hidden = access.contains(&"protected") || access.contains(&"private");
    let is_public = access.contains(&"public") || (class.has("struct") && !is_hidden);
    if is_public { Some(Type::parse(&header::join(written))) } else { None }
}

fn describe_function(header: &Header, description: &mut Description) {
    let declared = &mut description.declared;
    let is_in_source_file = [".cc", ".cpp", ".cxx"].iter().any(|extension| declared.id.path().ends_with(extension));
    let is_out_of_line = header.before_name.last() == Some(&"::");
    if is_out_of_line || (is_in_source_file && declared.kind == Kind::Function) {
        description.is_complete = false;
        for param in declared.params.iter_mut().filter(|param| param.kind == ParamKind::Positional) {
            param.kind = ParamKind::Optional;
        }
    }
    let qualifiers = header::up_to(&header.after_name, &["->", ":"]);
    description.is_override = qualifiers.contains(&"override");
    description.is_abstract = header.after_name.ends_with(&["=", "0"]);
    description.is_final = qualifiers.contains(&"final") || !(header.has("virtual") || description.is_override);
    description.offers.extend(header.among(&["constexpr"]));
    description.demands.extend(header.among(&["explicit"]));
    if declared.kind == Kind::Method {
        description.offers.extend(header.among(&["static"]));
        if qualifiers.contains(&"const") || header.has("static") {
            description.offers.push("callable on a constant");
        }
    }
}
