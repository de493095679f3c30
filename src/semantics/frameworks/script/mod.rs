//! Lists the frameworks of JavaScript and TypeScript.

mod express;
mod file_routes;
mod next;
mod nuxt;
mod sveltekit;

pub use file_routes::{EXPORTED_METHODS, SIGN};

use super::Frameworks;

pub static ALL: Frameworks =
    Frameworks { all: &[&express::EXPRESS, &next::NEXT, &nuxt::NUXT, &sveltekit::SVELTEKIT], chains: true };
