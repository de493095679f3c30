//! Says which changes break the users of C++ code.

use crate::semantics::lang::Api;

pub static API: Api = Api {
    // Defaults can stand in a prototype, where the definition does not show them.
    rejects_missing_arguments: false,
    ..Api::DEFAULT
};
