//! Says which changes break the users of Go code.

use crate::base::kinds::Ecosystem;
use crate::semantics::lang::usage::{TrustedErrors, Usage};
use crate::semantics::lang::{Address, Api, SurfaceRules};

pub static API: Api = Api {
    surface: SurfaceRules { has_function_values: true, ..SurfaceRules::of(Ecosystem::Go) },
    address: Address::Folder,
    methods_follow_their_type: true,
    unwritten_result_is_nothing: true,
    usage: Usage { shares_packages: false, trusted_errors: TrustedErrors::All, ..Usage::DEFAULT },
    ..Api::DEFAULT
};
