//! Says which languages can use each other's symbols.
//!
//! Invariant: where a file's language is not known, it may use anything. A candidate too many is better than one lost.

use super::{of_path, templates};

/// The languages of one line can call each other directly. Any other language calls only itself.
const PLATFORMS: [&[&str]; 6] = [
    &["java", "kotlin", "scala", "groovy", "clojure"],
    &["c", "cpp", "objc", "matlab", "swift", "zig", "d", "odin", "fortran", "ada"],
    &["javascript", "typescript", "tsx", "vue", "svelte", "rescript"],
    &["csharp", "vb", "powershell"],
    &["python", "notebook"],
    &["elixir", "erlang", "gleam"],
];

/// Whether the code in the file `user` could use a symbol of the file `owner`.
pub fn may_use(user: &str, owner: &str) -> bool {
    let user_language = templates::language_of(user).or(of_path(user).map(|language| language.name));
    let Some(user_language) = user_language else { return true };
    let Some(owner_language) = of_path(owner).map(|language| language.name) else { return true };
    let has_both = |platform: &&[&str]| platform.contains(&user_language) && platform.contains(&owner_language);
    user_language == owner_language || PLATFORMS.iter().any(has_both)
}

/// Whether `user` is a template whose page can run the scripts of `owner`, though its own code is of another language.
pub fn may_use_in_browser(user: &str, owner: &str) -> bool {
    templates::is_template(user) && !may_use(user, owner) && may_use("page.js", owner)
}
