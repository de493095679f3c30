//! Lists the frameworks of JavaScript and TypeScript.

mod angular;
mod composition;
mod drizzle;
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
mod prisma;
mod queries;
pub mod react;
mod redux;
mod routing;
mod rxjs;
mod svelte;
mod sveltekit;
pub mod templates;
mod tools;
mod typeorm;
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
        &drizzle::DRIZZLE,
        &composition::COMPOSITION_API,
        &pinia::PINIA,
        &prisma::PRISMA,
        &queries::SWR,
        &queries::TANSTACK_QUERY,
        &react::NEXT_DYNAMIC,
        &react::REACT,
        &react::STYLED,
        &redux::REDUX,
        &rxjs::RXJS,
        &svelte::SVELTE,
        &tools::STORYBOOK,
        &tools::TOOLS,
        &typeorm::TYPEORM,
        &vue::VUE,
        &zustand::ZUSTAND,
    ],
    chains: true,
};
