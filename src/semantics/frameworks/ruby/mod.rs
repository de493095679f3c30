//! Lists the frameworks of Ruby.

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[], chains: false };
