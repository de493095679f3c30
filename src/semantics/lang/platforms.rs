//! Says which languages can use each other's symbols.
//!
//! Invariant: where a file's language is not known, it may use anything. A candidate too many is better than one lost.

use super::{Language, named, of_path, templates};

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
    let user_language = if templates::is_template(user) {
        templates::language_of(user)
    } else {
        of_path(user).map(|language| language.name)
    };
    user_language.is_none_or(|language| may_call(language, owner))
}

/// Whether `user` is a template whose page can run the scripts of `owner`, though its own code is of another language.
pub fn may_use_in_browser(user: &str, owner: &str) -> bool {
    templates::is_template(user) && !may_use(user, owner) && may_call("javascript", owner)
}

/// What the symbols of a file are to the programs of every language.
#[derive(Clone, Copy, PartialEq)]
pub enum Schema {
    /// Types from which code is generated.
    Types,
    /// The tables of a database, which code names in strings.
    Tables,
    /// The classes and the like of a style sheet, which markup names.
    Styles,
}

pub fn schema_of(path: &str) -> Option<Schema> {
    match of_path(path)?.name {
        "graphql" | "protobuf" | "thrift" | "capnp" | "wit" => Some(Schema::Types),
        "sql" => Some(Schema::Tables),
        "css" | "scss" => Some(Schema::Styles),
        _ => None,
    }
}

/// The language of a script without an extension, by the program that its `#!` line names.
pub fn of_script(text: &str) -> Option<&'static Language> {
    let line = text.strip_prefix("#!")?.lines().next()?;
    let program = line.split(['/', ' ']).rfind(|word| !word.is_empty() && !word.starts_with('-'))?;
    match program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.') {
        "sh" | "dash" | "ksh" | "zsh" => named("bash"),
        "node" => named("javascript"),
        name => named(name),
    }
}

/// Whether code in `language` could use a symbol of the file `owner`.
pub fn may_call(language: &str, owner: &str) -> bool {
    let Some(owner_language) = of_path(owner).map(|language| language.name) else { return true };
    let has_both = |platform: &&[&str]| platform.contains(&language) && platform.contains(&owner_language);
    language == owner_language || PLATFORMS.iter().any(has_both)
}
