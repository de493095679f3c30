//! Says which changes break the users of Rust code.
//!
//! Much of a type's interface stands outside its declaration, so the rules compare whole crates. `model` reads one,
//! `versions` pairs the items of two, and `crates` hands each pair to the rules for its form.

mod auto_traits;
mod cards;
mod crates;
mod data;
mod features;
mod fit;
mod functions;
mod impls;
mod layout;
mod linkage;
mod model;
mod traits;
mod versions;

use super::surface::SURFACE;
use super::usage::USAGE;
use crate::semantics::lang::compat::Compatibility;
use crate::semantics::lang::{Address, Api};

pub static API: Api = Api {
    compatibility: Compatibility { changed: cards::changed, added: cards::added },
    compare_packages: Some(crates::compare),
    surface: SURFACE,
    address: Address::File,
    // An `impl` block can stand anywhere in its crate.
    methods_follow_their_type: true,
    unwritten_result_is_nothing: true,
    inline_tests_marker: Some("#[cfg(test)]"),
    usage: USAGE,
    ..Api::DEFAULT
};
