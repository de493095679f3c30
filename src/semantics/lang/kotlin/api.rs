//! Says which changes break the users of Kotlin code.

use crate::semantics::lang::{Address, Api};

pub static API: Api = Api {
    address: Address::Folder,
    arguments_can_be_named: true,
    // An override may not repeat the defaults that it inherits.
    inherited_defaults_marker: Some("override "),
    has_extension_functions: true,
    ..Api::DEFAULT
};
