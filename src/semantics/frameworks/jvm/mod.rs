//! Lists the frameworks of Java, Kotlin and Scala.

mod conventions;
mod jpa;
mod lombok;
mod spring;
mod spring_data;
mod spring_web;
mod views;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks {
    all: &[
        &conventions::ANDROID,
        &conventions::JUNIT,
        &jpa::JPA,
        &lombok::LOMBOK,
        &spring::SPRING,
        &spring_data::SPRING_DATA,
        &spring_web::SPRING_WEB,
    ],
    chains: false,
};
