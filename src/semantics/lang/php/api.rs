//! Which changes break the users of PHP code.

use crate::semantics::lang::Api;

pub static API: Api = Api::DEFAULT;
