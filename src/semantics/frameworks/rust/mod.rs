//! Lists the frameworks of Rust.

mod actix;
pub mod axum;
mod routing;
pub(super) mod test_items;
pub mod utoipa;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[&actix::ACTIX, &axum::AXUM, &routing::BY_SHAPE], chains: true };
