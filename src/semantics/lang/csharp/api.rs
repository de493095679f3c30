//! Says which changes break the users of C# code.

use crate::semantics::lang::{Api, AsyncMatters};

pub static API: Api = Api {
    arguments_can_be_named: true,
    // Callers see the `Task`, however the body makes it.
    async_matters: AsyncMatters::Never,
    ..Api::DEFAULT
};
