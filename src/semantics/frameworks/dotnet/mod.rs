//! Lists the frameworks of C#.
//!
//! Invariant: a project imports their namespaces into all its files at once, so each goes by the shape of the code.

pub mod aspnet;
mod entity_framework;
mod injection;
mod mediator;
mod syntax;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks {
    all: &[&injection::INJECTION, &aspnet::ASPNET, &entity_framework::ENTITY_FRAMEWORK, &mediator::MEDIATOR],
    chains: false,
};
