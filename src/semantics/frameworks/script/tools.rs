//! Knows the files that Storybook and the tools of a JavaScript project load by their paths.

use crate::base::paths;
use crate::semantics::frameworks::{Declared, Framework, is_among};

/// The files that a tool loads by default, without their extensions.
const LOADED_FILES: &str = "gulpfile Gulpfile Gruntfile Jakefile dangerfile plopfile knexfile setupTests setupProxy \
    global-setup global-teardown globalSetup globalTeardown service-worker gatsby-config gatsby-node gatsby-browser \
    gatsby-ssr";
/// How the names of other such files end, as those of `vite.config.ts` and `karma.conf.js` do.
const LOADED_ENDINGS: [&str; 4] = [".config", ".conf", ".setup", ".workspace"];

pub static STORYBOOK: Framework = Framework {
    // A story is a plain export.
    is_ambient: true,
    calls: is_story,
    ..Framework::new("Storybook", "@storybook storybook", "@storybook storybook")
};

pub static TOOLS: Framework =
    Framework { is_ambient: true, calls: is_configuration, ..Framework::new("JavaScript tools", "", "") };

fn is_story(symbol: &Declared) -> bool {
    let stem = stem(symbol.path);
    let is_loaded = stem.ends_with(".stories")
        || stem.ends_with(".story")
        || paths::file_name(paths::parent(symbol.path)) == ".storybook";
    is_loaded && is_offered(symbol)
}

fn is_configuration(symbol: &Declared) -> bool {
    let stem = stem(symbol.path);
    // An application's own `src/app/app.config.ts` is imported like any other module.
    let is_in_sources = symbol.path.split('/').any(|folder| folder == "src");
    let is_named_after_tool = LOADED_ENDINGS.iter().any(|ending| stem.ends_with(ending)) || stem.contains(".config.");
    let is_loaded = is_among(LOADED_FILES, stem)
        || (stem.starts_with('.') && stem.ends_with("rc"))
        || (is_named_after_tool && !is_in_sources);
    is_loaded && is_offered(symbol)
}

fn stem(path: &str) -> &str {
    paths::without_extension(paths::file_name(path))
}

/// A tool sees what a file exports, and what is inside that. A plain helper beside them can still be unused.
fn is_offered(symbol: &Declared) -> bool {
    let code = symbol.code.trim_start();
    let is_entry = code.strip_prefix(symbol.name).is_some_and(|rest| rest.starts_with([':', '(']));
    !symbol.owner.is_empty() || is_entry || code.starts_with("export") || code.starts_with("module.exports")
}
