//! Which changes break the users of JavaScript and TypeScript code.

use crate::semantics::lang::Api;

pub static API: Api = Api::DEFAULT;
