//! Lists the frameworks of JavaScript and TypeScript.

mod angular;
mod composition;
mod drizzle;
mod express;
mod fastify;
mod file_routes;
mod hono;
mod inertia;
mod koa;
mod named_models;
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
mod trpc;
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
        &inertia::INERTIA,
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
        &inertia::ZIGGY,
        &pinia::PINIA,
        &prisma::PRISMA,
        &queries::SWR,
        &queries::TANSTACK_QUERY,
        &react::NEXT_DYNAMIC,
        &react::REACT,
        &react::STYLED,
        &redux::REDUX,
        &rxjs::RXJS,
        &named_models::MONGOOSE,
        &named_models::SEQUELIZE,
        &svelte::SVELTE,
        &tools::STORYBOOK,
        &tools::TOOLS,
        &trpc::TRPC,
        &typeorm::TYPEORM,
        &vue::VUE,
        &zustand::ZUSTAND,
    ],
    chains: true,
};
