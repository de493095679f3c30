//! Has what the frameworks share that take their routes from the paths of files.
//!
//! A path alone does not show that a framework is in use, so each row names the folder that the application would have
//! to be in. `query::services` keeps it only if a manifest, a config file or an import confirms that.

use crate::base::kinds::Wire;
use crate::base::paths;
use crate::semantics::extract::lexemes;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::{Declared, Framework, is_among, row};

/// In place of a list of handlers, this says that each export that is named after an HTTP method answers it.
pub const EXPORTED_METHODS: &str = "*";
/// The target of a row by which a file shows its framework without configuring it.
pub const SIGN: &str = "sign";
pub(super) const SCRIPTS: &str = "js jsx ts tsx mjs mts cjs";
/// Imports stand at the start of a file.
const IMPORT_BYTES: usize = 4096;
/// No more folders of one name than this are tried as an application's.
const MAX_PLACES: usize = 4;

/// One way to read a path as that of a file in an application.
pub(super) struct Place<'p> {
    /// The application's folder.
    pub root: &'p str,
    /// The path below the folder that has the routes, without its extension.
    pub below: &'p str,
}

/// The places of a file below any folder of this name, outermost first. One of `wrappers`, such as `src`, may stand
/// between the application's folder and that one.
pub(super) fn places<'p>(path: &'p str, folder: &str, wrappers: &str) -> Vec<Place<'p>> {
    let mut places = Vec::new();
    if path.ends_with(".d.ts") {
        return places;
    }
    for above in paths::folders_above(path).filter(|above| paths::file_name(above) == folder).take(MAX_PLACES) {
        let below = paths::without_extension(&path[above.len() + 1..]);
        let root = paths::parent(above);
        places.push(Place { root, below });
        if is_among(wrappers, paths::file_name(root)) {
            places.push(Place { root: paths::parent(root), below });
        }
    }
    places.reverse();
    places
}

impl Place<'_> {
    /// `handlers` lists methods with the exports that answer them, as in `GET=load POST=actions`.
    pub fn route(&self, framework: &Framework, segments: &[impl AsRef<str>], handlers: &str) -> Wiring {
        let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).filter(|segment| !segment.is_empty()).collect();
        let route = row(Wire::FileRoute, 1, framework.name, &format!("/{}", segments.join("/")));
        Wiring { owner: self.root.into(), target: handlers.into(), ..route }
    }
}

/// Whether a folder such as `(shop)` only groups routes.
pub(super) fn is_group(segment: &str) -> bool {
    segment.starts_with('(') && segment.ends_with(')')
}

/// The row by which the file of a route shows that its application uses the framework.
pub(super) fn sign_of(route: &Wiring) -> Wiring {
    Wiring { owner: route.owner.clone(), target: SIGN.into(), ..row(Wire::Application, 1, &route.verb, "") }
}

pub(super) fn imports(text: &str, framework: &Framework) -> bool {
    let lexemes = lexemes::split(&text[..text.floor_char_boundary(IMPORT_BYTES)]);
    lexemes.windows(2).any(|pair| pair[0] == "from" && framework.has_module(pair[1].trim_matches(['"', '\''])))
}

/// The row of a file such as `next.config.js`, with the base path that it sets under `key`.
pub(super) fn configuration(path: &str, text: &str, framework: &Framework, stem: &str, key: &str) -> Option<Wiring> {
    if paths::without_extension(paths::file_name(path)) != stem || !is_among(SCRIPTS, paths::extension(path)) {
        return None;
    }
    let lexemes = lexemes::split(text);
    let mut settings = (0..lexemes.len()).filter(|&position| lexemes[position] == key).take(20);
    let base = settings.find_map(|position| base_path(&lexemes, position, true)).unwrap_or_default();
    Some(Wiring { owner: paths::parent(path).into(), ..row(Wire::Application, 1, framework.name, base) })
}

/// The path that the name at `position` is given: a literal, a setting's default, or a constant that is one of these.
fn base_path<'t>(lexemes: &[&'t str], position: usize, follows_names: bool) -> Option<&'t str> {
    let [":" | "=", value @ ..] = &lexemes[position + 1..] else { return None };
    let end = value.iter().position(|lexeme| is_among(", ; } const let export module", lexeme)).unwrap_or(value.len());
    match &value[..end] {
        [literal] | [.., "||", literal] | [.., "?", "?", literal] if literal.starts_with(['"', '\'']) => {
            let path = literal.trim_matches(['"', '\'']);
            if path.starts_with('/') { Some(path.trim_end_matches('/')) } else { None }
        }
        [name] if follows_names => {
            let declaration = lexemes.windows(2).position(|pair| pair == ["const", *name])?;
            base_path(lexemes, declaration + 1, false)
        }
        _ => None,
    }
}

/// Whether the symbol is what its file exports by default, or a part of that.
pub(super) fn is_default_export(symbol: &Declared) -> bool {
    let first_line = symbol.code.trim_start();
    symbol.name == "default" || symbol.owner == "default" || first_line.starts_with("export default")
}

/// Whether a folder of one of these names holds the file, however deep.
pub(super) fn is_below(path: &str, folders: &str) -> bool {
    paths::parent(path).split('/').any(|folder| is_among(folders, folder))
}

/// The name of a file up to its first dot: `+page` for `+page.server.ts`.
pub(super) fn stem(path: &str) -> &str {
    paths::file_name(path).split('.').next().unwrap_or_default()
}
