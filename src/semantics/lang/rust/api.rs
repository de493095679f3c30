//! Says which changes break the users of Rust code.

use super::surface::SURFACE;
use super::usage::USAGE;
use crate::semantics::lang::{Address, Api};

pub static API: Api = Api {
    surface: SURFACE,
    address: Address::File,
    // An `impl` block can stand anywhere in its crate.
    methods_follow_their_type: true,
    unwritten_result_is_nothing: true,
    inline_tests_marker: Some("#[cfg(test)]"),
    usage: USAGE,
    ..Api::DEFAULT
};
