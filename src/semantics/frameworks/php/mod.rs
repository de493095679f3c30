//! Lists the frameworks of PHP.

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[], chains: false };
