//! Says which changes break the users of C code.
//!
//! Invariant: only what stops a user from compiling counts. A struct with another layout, or a number of another width,
//! does not.

use super::type_system::{self, TYPES};
use crate::base::kinds::Kind;
use crate::semantics::lang::compat::classes::{Classes, Description, Setter};
use crate::semantics::lang::compat::header::{self, Header};
use crate::semantics::lang::compat::{Compatibility, Declared};
use crate::semantics::lang::{Api, ExtraArguments, SurfaceRules};

pub static API: Api = Api {
    compatibility: Compatibility {
        changed: |change, breaks| CLASSES.changed(change, breaks),
        added: |added, breaks| CLASSES.added(added, breaks),
    },
    // `int f()` leaves its parameters unsaid.
    extra_arguments: ExtraArguments::RejectedIfAnyDeclared,
    surface: SURFACE,
    ..Api::DEFAULT
};

/// The rules of C and C++.
pub const SURFACE: SurfaceRules =
    SurfaceRules { header_extensions: "h hh hpp hxx h++ inl ipp tcc cuh", ..SurfaceRules::UNLISTED };

static CLASSES: Classes = Classes { describe: |declared, _| Ok(describe(declared)), types: &TYPES, ..Classes::DEFAULT };

/// Describes what C and C++ have in common.
pub fn describe(declared: &Declared) -> Description {
    let header = Header::of(declared);
    let mut description = Description::of(declared);
    description.is_final = true;
    // A card has the type of a result or a variable without its `const` and its stars.
    let words = header.before_name.iter().chain(header::up_to(&header.after_name, &["="]).first());
    let marks = words.filter(|word| ["const", "*", "&", "&&"].contains(word) || word.starts_with('['));
    let marks: Vec<&str> = marks.copied().collect();
    if let Some(written) = &mut description.declared.returns {
        *written = format!("{written} {}", marks.join(" "));
    }
    if declared.kind.is_variable() {
        let is_constant = matches!(declared.kind, Kind::Constant | Kind::Variant) || marks.last() == Some(&"const");
        description.setter = Some(if is_constant { Setter::Nobody } else { Setter::Everyone });
    }
    description.respell(type_system::respelled);
    description
}
