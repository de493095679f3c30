//! Says what a symbol is for, as far as conventional names tell.
//!
//! Invariant: only the last word of a name marks a role, so `UserService` is a service and `ServiceError` is not.
//! A test has no other role.

use crate::base::kinds::Kind;
use crate::base::{paths, words};
use crate::store::tables::SymbolRow;

/// Each role, with the last words of a name, file or folder that mark it.
const MARKS: [(&str, &[&str]); 7] = [
    ("handler", &["handler", "handlers"]),
    ("controller", &["controller", "controllers"]),
    ("service", &["service", "services"]),
    ("repo", &["repository", "repositories", "repo", "dao"]),
    ("model", &["model", "models", "entity", "entities"]),
    ("middleware", &["middleware", "middlewares"]),
    ("config", &["config", "configuration", "settings"]),
];

pub fn roles(symbol: &SymbolRow) -> Vec<&'static str> {
    if symbol.kind == Kind::Test || paths::is_test(&symbol.path) {
        return vec!["test"];
    }
    let file_stem = paths::without_extension(paths::file_name(&symbol.path));
    let folder_name = paths::file_name(paths::parent(&symbol.path));
    let names = symbol.qualified.split('.').chain([file_stem, folder_name]);
    let last_words: Vec<String> = names.filter_map(|name| words::split(name).pop()).collect();

    let mut roles = Vec::new();
    for (role, marks) in MARKS {
        if last_words.iter().any(|word| marks.contains(&word.as_str())) {
            roles.push(role);
        }
    }
    if symbol.kind.is_callable() && symbol.name.eq_ignore_ascii_case("main") {
        roles.push("entrypoint");
    }
    roles
}
