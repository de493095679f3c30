//! Says which changes break the users of C code.

use crate::semantics::lang::{Api, ExtraArguments};

pub static API: Api = Api {
    // `int f()` leaves its parameters unsaid.
    extra_arguments: ExtraArguments::RejectedIfAnyDeclared,
    ..Api::DEFAULT
};
