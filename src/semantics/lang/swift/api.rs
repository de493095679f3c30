//! Says which changes break the users of Swift code.

use crate::semantics::lang::Api;

pub static API: Api = Api { unwritten_result_is_nothing: true, ..Api::DEFAULT };
