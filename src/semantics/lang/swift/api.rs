//! Which changes break the users of Swift code.

use crate::semantics::lang::Api;

pub static API: Api = Api::DEFAULT;
