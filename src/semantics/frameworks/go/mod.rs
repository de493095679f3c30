//! Lists the frameworks of Go.

mod routers;

pub(super) use routers::router_parameter;

use super::Frameworks;

pub static ALL: Frameworks = Frameworks { all: &[&routers::GIN_AND_NET_HTTP], chains: true };
