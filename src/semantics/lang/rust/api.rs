//! Which changes break the users of Rust code.

use crate::semantics::lang::Api;

pub static API: Api = Api::DEFAULT;
