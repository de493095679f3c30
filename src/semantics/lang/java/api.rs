//! Which changes break the users of Java code.

use crate::semantics::lang::Api;

pub static API: Api = Api::DEFAULT;
