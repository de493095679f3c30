//! Lists the frameworks of Swift.

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[], chains: false };
