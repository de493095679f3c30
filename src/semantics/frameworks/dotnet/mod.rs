//! Lists the frameworks of C#.

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[], chains: false };
