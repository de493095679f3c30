//! Lists the frameworks of Rust.

mod routers;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[&routers::AXUM_AND_ACTIX], chains: true };
