//! Knows the modules that Node, Bun and Deno have built in, and the specifiers that say where they come from.
//!
//! Invariant: nothing here looks at the tree.

use super::Found;

/// The modules of Node that need no `node:` before them, and Bun's own.
const BUILT_IN: &str = "assert async_hooks buffer bun child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode \
    querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads \
    zlib";
/// What follows the name in `fs/promises` and the like.
const BUILT_IN_SUBPATHS: [&str; 8] = ["", "/promises", "/strict", "/posix", "/win32", "/web", "/consumers", "/types"];
/// The schemes of what a runtime has built in.
const STANDARD_SCHEMES: [&str; 4] = ["node", "bun", "cloudflare", "ext"];
/// A specifier with one of these schemes declares its own dependency, or names a module that a bundler makes up.
const OUTSIDE_SCHEMES: [&str; 7] = ["npm", "jsr", "http", "https", "data", "virtual", "astro"];

pub fn is_built_in(name: &str, subpath: &str) -> bool {
    BUILT_IN_SUBPATHS.contains(&subpath) && BUILT_IN.split(' ').any(|built_in| built_in == name)
}

/// What a specifier such as `node:fs` or `npm:chalk@5` leads to.
pub fn by_scheme(specifier: &str) -> Option<Found> {
    let (scheme, _) = specifier.split_once(':')?;
    if STANDARD_SCHEMES.contains(&scheme) {
        return Some(Found::Standard);
    }
    if OUTSIDE_SCHEMES.contains(&scheme) { Some(Found::Dependency) } else { None }
}
