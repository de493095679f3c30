//! Says which changes break the users of Java code.

use crate::semantics::lang::{Address, Api};

pub static API: Api = Api { address: Address::Folder, ..Api::DEFAULT };
