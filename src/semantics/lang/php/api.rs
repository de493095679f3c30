//! Says which changes break the users of PHP code.

use crate::semantics::lang::{Address, Api, ExtraArguments};

pub static API: Api = Api {
    // Autoloading ties a namespace to a folder.
    address: Address::Folder,
    arguments_can_be_named: true,
    extra_arguments: ExtraArguments::Ignored,
    ..Api::DEFAULT
};
