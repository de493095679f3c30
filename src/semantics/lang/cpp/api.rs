//! Which changes break the users of C++ code.

use crate::semantics::lang::Api;

pub static API: Api = Api::DEFAULT;
