//! What a symbol is for, as far as conventional names tell.

use crate::base::kinds::Kind;
use crate::base::{paths, words};
use crate::store::tables::SymbolRow;

/// Each role with the last word of a name, file or folder that marks it.
const MARKS: [(&str, &str); 7] = [
    ("handler", "handler handlers"),
    ("controller", "controller controllers"),
    ("service", "service services"),
    ("repo", "repository repositories repo dao"),
    ("model", "model models entity entities"),
    ("middleware", "middleware middlewares"),
    ("config", "config configuration settings"),
];

pub fn roles(symbol: &SymbolRow) -> Vec<&'static str> {
    if symbol.kind == Kind::Test || paths::is_test(&symbol.path) {
        return vec!["test"];
    }
    let places =
        [paths::without_extension(paths::file_name(&symbol.path)), paths::file_name(paths::parent(&symbol.path))];
    let endings: Vec<String> =
        symbol.qualified.split('.').chain(places).filter_map(|name| words::split(name).pop()).collect();
    let marked =
        MARKS.into_iter().filter(|(_, marks)| marks.split(' ').any(|mark| endings.iter().any(|word| word == mark)));
    let is_entry = symbol.kind.is_callable() && symbol.name.eq_ignore_ascii_case("main");
    marked.map(|(role, _)| role).chain(is_entry.then_some("entrypoint")).collect()
}
