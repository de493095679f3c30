//! Lists the frameworks of JavaScript and TypeScript.

mod express;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[&express::EXPRESS], chains: true };
