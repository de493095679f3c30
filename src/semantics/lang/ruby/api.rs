//! Says which changes break the users of Ruby code.

use crate::semantics::lang::Api;

pub static API: Api = Api::DEFAULT;
