//! Which changes break the users of Go code.

use crate::semantics::lang::Api;

pub static API: Api = Api::DEFAULT;
