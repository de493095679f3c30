//! Knows SvelteKit, whose routes are the folders below `routes` that have a `+page` or a `+server` file.

use super::file_routes::{self, EXPORTED_METHODS, is_below, is_default_export, is_group, places, stem};
use crate::base::paths;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::{Declared, Framework, http_method, is_among};

pub static SVELTEKIT: Framework =
    Framework { text_wiring, calls, ..Framework::new("sveltekit", "@sveltejs/kit $app", "@sveltejs/kit") };

/// What SvelteKit looks for in a file whose name starts with `+`.
const ROUTE_EXPORTS: &str = "load actions prerender ssr csr trailingSlash config entries fallback snapshot";
const HOOKS: &str = "handle handleError handleFetch handleValidationError init reroute transport";

fn text_wiring(path: &str, text: &str) -> Vec<Wiring> {
    let handlers = match paths::file_name(path) {
        "+server.js" | "+server.ts" => EXPORTED_METHODS,
        "+page.js" | "+page.ts" => "GET=load",
        "+page.server.js" | "+page.server.ts" => "GET=load POST=actions",
        // `+page@(shop).svelte` chooses another layout.
        name if name.starts_with("+page") && is_among("svelte md svx", paths::extension(name)) => "GET=default",
        _ => return Vec::from_iter(file_routes::configuration(path, text, &SVELTEKIT, "svelte.config", "base")),
    };
    let mut rows = Vec::new();
    for place in places(path, "routes", "src") {
        let folders: Vec<&str> = paths::parent(place.below).split('/').filter(|folder| !is_group(folder)).collect();
        rows.push(place.route(&SVELTEKIT, &folders, handlers));
    }
    // No other framework names its files in this way.
    rows.extend(rows.first().map(file_routes::sign_of));
    rows
}

fn calls(symbol: &Declared) -> bool {
    match stem(symbol.path) {
        stem if stem.starts_with('+') => {
            symbol.owner == "actions"
                || is_among(ROUTE_EXPORTS, symbol.name)
                || http_method(symbol.name) == Some(symbol.name)
        }
        "hooks" => symbol.owner == "transport" || is_among(HOOKS, symbol.name),
        "svelte" => is_default_export(symbol),
        _ => symbol.name == "match" && is_below(symbol.path, "params"),
    }
}
