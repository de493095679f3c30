//! Lists the frameworks of Java, Kotlin and Scala.

mod spring;
mod spring_web;
mod views;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[&spring::SPRING, &spring_web::SPRING_WEB], chains: false };
