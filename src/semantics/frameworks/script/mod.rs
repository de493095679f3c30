//! Lists the frameworks of JavaScript and TypeScript.

mod express;
mod fastify;
mod file_routes;
mod hono;
mod koa;
pub mod nest;
mod next;
mod nuxt;
mod routing;
mod sveltekit;

pub use file_routes::{EXPORTED_METHODS, SIGN};

use super::Frameworks;

/// The first that makes a route of a call has it, so the reading by shape comes after the routers that are imported.
pub static ALL: Frameworks = Frameworks {
    all: &[
        &express::EXPRESS,
        &fastify::FASTIFY,
        &hono::HONO,
        &koa::KOA,
        &nest::NEST,
        &nest::BY_SHAPE,
        &next::NEXT,
        &nuxt::NUXT,
        &sveltekit::SVELTEKIT,
        &express::BY_SHAPE,
    ],
    chains: true,
};
