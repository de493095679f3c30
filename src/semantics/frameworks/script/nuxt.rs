//! Knows Nuxt and its server Nitro, whose routes are the paths of the files below `pages`, `server/api` and
//! `server/routes`.

use super::file_routes::{self, Place, SCRIPTS, is_below, is_default_export, is_group, places, stem};
use crate::base::kinds::Wire;
use crate::base::{paths, text};
use crate::semantics::extract::lexemes;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::{ANY_METHOD, Declared, Framework, http_method, is_among};

pub static NUXT: Framework =
    Framework { text_wiring, calls, ..Framework::new("nuxt", "nuxt #app #imports nitropack", "nuxt nuxt3 nitropack") };

/// The folders whose files' default exports Nuxt loads.
const LOADED_FOLDERS: &str = "pages layouts middleware plugins modules server";
/// Nuxt imports these for a file, so a call of one is as good as an import.
const AUTOMATIC_IMPORTS: [&str; 2] = ["defineEventHandler", "definePageMeta"];

fn text_wiring(path: &str, text: &str) -> Vec<Wiring> {
    let mut rows = Vec::new();
    if paths::extension(path) == "vue" {
        rows.extend(places(path, "pages", "app src").iter().filter_map(page));
        if !rows.is_empty()
            && let Some(own_path) = path_in_page_meta(text)
        {
            rows.iter_mut().for_each(|route| route.name = own_path.into());
        }
    } else if is_among(SCRIPTS, paths::extension(path)) {
        rows.extend(places(path, "server", "src").iter().filter_map(server_route));
        rows.extend(file_routes::configuration(path, text, &NUXT, "nuxt.config", "baseURL"));
    }
    if let Some(route) = rows.first()
        && route.kind == Wire::FileRoute
        && (file_routes::imports(text, &NUXT) || uses_automatic_import(text))
    {
        rows.push(file_routes::sign_of(route));
    }
    rows
}

fn uses_automatic_import(code: &str) -> bool {
    AUTOMATIC_IMPORTS.iter().any(|name| text::whole_words(code, name).next().is_some())
}

/// The whole path that a page takes with `definePageMeta({ path: "/shop/:id" })`.
fn path_in_page_meta(code: &str) -> Option<&str> {
    let (_, rest) = code.split_once("definePageMeta(")?;
    let lexemes = lexemes::split(rest);
    let mut depth = 0;
    for window in lexemes.windows(4) {
        match window {
            ["{", ..] => depth += 1,
            ["}", ..] => depth -= 1,
            ["path", ":", literal, "," | "}"] if depth == 1 && literal.starts_with(['"', '\'']) => {
                let path = literal.trim_matches(['"', '\'']);
                return if path.starts_with('/') { Some(path) } else { None };
            }
            _ => {}
        }
        if depth <= 0 {
            break;
        }
    }
    None
}

fn page(place: &Place) -> Option<Wiring> {
    if paths::file_name(place.below).starts_with('-') {
        return None;
    }
    let below = place.below.trim_end_matches(".client").trim_end_matches(".server");
    let mut segments = segments(below, |name| format!(":{name}(.*)*"));
    // A folder `index` holds the children of the page `index.vue`.
    segments.retain(|segment| segment != "index");
    Some(place.route(&NUXT, &segments, "GET=default"))
}

fn server_route(place: &Place) -> Option<Wiring> {
    let below = if place.below.starts_with("api/") { place.below } else { place.below.strip_prefix("routes/")? };
    if paths::file_name(below).starts_with('-') {
        return None;
    }
    let below = below.trim_end_matches(".dev").trim_end_matches(".prod");
    let (below, method) = match http_method(paths::extension(below)) {
        Some(method) => (paths::without_extension(below), method),
        None => (below, ANY_METHOD),
    };
    let segments = segments(below, |name| if name.is_empty() { "**".into() } else { format!("**:{name}") });
    Some(place.route(&NUXT, &segments, &format!("{method}=default")))
}

/// The segments as Nuxt lists them: `:id` for `[id]` and `:id?` for `[[id]]`. `rest` spells `[...name]`.
fn segments(below: &str, rest: fn(&str) -> String) -> Vec<String> {
    let mut segments = Vec::new();
    for written in below.split('/').filter(|written| !is_group(written)) {
        segments.push(match written.strip_prefix("[...") {
            Some(name) => rest(name.trim_end_matches(']')),
            None => written.replace("[[", ":").replace("]]", "?").replace('[', ":").replace(']', ""),
        });
    }
    if segments.last().is_some_and(|last| last == "index") {
        segments.pop();
    }
    segments
}

fn calls(symbol: &Declared) -> bool {
    let is_loaded = is_below(symbol.path, LOADED_FOLDERS) || is_among("nuxt app error router", stem(symbol.path));
    is_loaded && is_default_export(symbol)
}
