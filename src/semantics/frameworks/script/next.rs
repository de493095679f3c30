//! Knows Next.js, whose routes are the paths of the files below `app` and `pages`.

use super::file_routes::{self, EXPORTED_METHODS, Place, SCRIPTS, is_below, is_default_export, is_group, places, stem};
use crate::base::paths;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::{Declared, Framework, http_method, is_among};

pub static NEXT: Framework = Framework { text_wiring, calls, ..Framework::new("next", "next", "next") };

const PAGE: &str = "GET=default";
/// The files below `app` that Next.js loads.
const APP_FILES: &str = "page layout template loading error global-error not-found global-not-found forbidden \
    unauthorized default route sitemap robots manifest icon apple-icon opengraph-image twitter-image";
/// The files that it loads from the top of an application.
const TOP_FILES: &str = "middleware proxy instrumentation instrumentation-client mdx-components";
/// What it looks for in any of them, beside the default export.
const EXPORTS: &str = "metadata generateMetadata viewport generateViewport generateStaticParams generateSitemaps \
    generateImageMetadata dynamic dynamicParams revalidate fetchCache runtime preferredRegion maxDuration \
    experimental_ppr alt size contentType config getServerSideProps getStaticProps getStaticPaths getInitialProps \
    reportWebVitals middleware proxy register onRequestError onRouterTransitionStart useMDXComponents";

fn text_wiring(path: &str, text: &str) -> Vec<Wiring> {
    let extension = paths::extension(path);
    if !is_among(SCRIPTS, extension) && extension != "mdx" {
        return Vec::new();
    }
    let mut rows: Vec<Wiring> = places(path, "app", "src").iter().filter_map(app_route).collect();
    if !paths::is_runnable_test(path) {
        rows.extend(places(path, "pages", "src").iter().filter_map(pages_route));
    }
    if !rows.is_empty() && file_routes::imports(text, &NEXT) {
        rows.push(file_routes::sign_of(&rows[0]));
    }
    rows.extend(file_routes::configuration(path, text, &NEXT, "next.config", "basePath"));
    rows
}

fn app_route(place: &Place) -> Option<Wiring> {
    let (last_segment, handlers) = match paths::file_name(place.below) {
        "page" => ("", PAGE),
        "route" => ("", EXPORTED_METHODS),
        "sitemap" => ("sitemap.xml", PAGE),
        "robots" if place.below == "robots" => ("robots.txt", PAGE),
        "manifest" if place.below == "manifest" => ("manifest.webmanifest", PAGE),
        image @ ("icon" | "apple-icon" | "opengraph-image" | "twitter-image") => (image, PAGE),
        _ => return None,
    };
    let mut segments = Vec::new();
    for folder in paths::parent(place.below).split('/') {
        // A folder such as `(.)photo` shows another route in place, and adds no address.
        if folder.starts_with('_') || folder.starts_with("(.") {
            return None;
        }
        if !is_group(folder) && !folder.starts_with('@') {
            segments.push(folder.replace("%5F", "_"));
        }
    }
    segments.push(last_segment.into());
    Some(place.route(&NEXT, &segments, handlers))
}

fn pages_route(place: &Place) -> Option<Wiring> {
    if matches!(place.below, "_app" | "_document" | "_error") {
        return None;
    }
    let mut segments: Vec<&str> = place.below.split('/').collect();
    let handlers = if segments[0] == "api" { "ANY=default" } else { "GET=default GET=getServerSideProps" };
    if segments.last() == Some(&"index") {
        segments.pop();
    }
    Some(place.route(&NEXT, &segments, handlers))
}

fn calls(symbol: &Declared) -> bool {
    let stem = stem(symbol.path);
    if paths::file_name(symbol.path).starts_with("next.config.") {
        return !symbol.owner.is_empty() || is_default_export(symbol);
    }
    let is_loaded = is_among(TOP_FILES, stem)
        || is_below(symbol.path, "pages")
        || (is_among(APP_FILES, stem) && is_below(symbol.path, "app"));
    let is_handler = stem == "route" && http_method(symbol.name) == Some(symbol.name);
    is_loaded && (is_handler || is_default_export(symbol) || is_among(EXPORTS, symbol.name))
}
