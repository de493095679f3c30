//! Lists the frameworks of Rust.

mod actix;
mod axum;
mod routing;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[&actix::ACTIX, &axum::AXUM, &routing::BY_SHAPE], chains: true };
