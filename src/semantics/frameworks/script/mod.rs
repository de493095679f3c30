//! Lists the frameworks of JavaScript and TypeScript.

mod angular;
mod express;
mod fastify;
mod file_routes;
mod hono;
mod koa;
pub mod nest;
mod next;
mod nuxt;
mod objects;
mod options;
mod pinia;
mod queries;
pub mod react;
mod redux;
mod routing;
mod rxjs;
mod sveltekit;
mod tools;
mod vue;
mod zustand;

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
        &angular::ANGULAR,
        &pinia::PINIA,
        &queries::SWR,
        &queries::TANSTACK_QUERY,
        &react::NEXT_DYNAMIC,
        &react::REACT,
        &react::STYLED,
        &redux::REDUX,
        &rxjs::RXJS,
        &tools::STORYBOOK,
        &tools::TOOLS,
        &vue::VUE,
        &zustand::ZUSTAND,
    ],
    chains: true,
};
