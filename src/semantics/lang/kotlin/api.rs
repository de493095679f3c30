//! Which changes break the users of Kotlin code.

use crate::semantics::lang::Api;

pub static API: Api = Api::DEFAULT;
