//! Lists the frameworks of Swift.

mod swiftui;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[&swiftui::SWIFTUI], chains: false };
