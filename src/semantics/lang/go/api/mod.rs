//! Says which changes break the users of Go code.
//!
//! A type gets members from those that it embeds, and an alias changes what other declarations mean, so the rules
//! compare whole packages. `read` and `types` describe one file, `program` follows names across files, `members` lists
//! what a type has, and `values` and `named_types` hold the rules.

mod cards;
mod members;
mod named_types;
mod program;
mod read;
mod types;
mod values;
mod versions;

use crate::base::kinds::Ecosystem;
use crate::semantics::lang::compat::Compatibility;
use crate::semantics::lang::usage::{TrustedErrors, Usage};
use crate::semantics::lang::{Address, Api, SurfaceRules};

pub static API: Api = Api {
    compatibility: Compatibility { changed: cards::changed, added: cards::added },
    compare_packages: Some(versions::compare),
    surface: SurfaceRules { has_function_values: true, ..SurfaceRules::of(Ecosystem::Go) },
    address: Address::Folder,
    methods_follow_their_type: true,
    unwritten_result_is_nothing: true,
    usage: Usage { shares_packages: false, trusted_errors: TrustedErrors::All, ..Usage::DEFAULT },
    ..Api::DEFAULT
};
