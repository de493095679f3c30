//! Lists the frameworks of Go.

mod chi;
mod echo;
mod fiber;
mod gin;
mod gorilla;
mod gorm;
mod httprouter;
mod net_http;
mod routing;
mod templates;
mod unimported;

use super::Frameworks;

/// The first that makes a route of a call has it, so `net/http`, which is imported beside any other, comes late.
pub static ALL: Frameworks = Frameworks {
    all: &[
        &chi::CHI,
        &echo::ECHO,
        &fiber::FIBER,
        &gin::GIN,
        &gorilla::GORILLA,
        &gorm::GORM,
        &httprouter::HTTPROUTER,
        &net_http::NET_HTTP,
        &templates::TEMPLATES,
        &unimported::BY_SHAPE,
    ],
    chains: true,
};
