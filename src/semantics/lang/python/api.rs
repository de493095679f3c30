//! Which changes break the users of Python code.

use crate::semantics::lang::Api;

pub static API: Api = Api::DEFAULT;
