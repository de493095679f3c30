//! Says which changes break the users of Go code.

use crate::semantics::lang::{Address, Api};

pub static API: Api = Api { address: Address::Folder, unwritten_result_is_nothing: true, ..Api::DEFAULT };
