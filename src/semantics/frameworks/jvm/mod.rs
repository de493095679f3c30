//! Lists the frameworks of Java, Kotlin and Scala.

mod spring;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[&spring::SPRING], chains: false };
