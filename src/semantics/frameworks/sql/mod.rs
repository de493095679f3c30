//! Reads SQL, in files of its own and in the strings of any language, for the tables that it declares and uses.
//!
//! The reader is tolerant and not a parser, because SQL in a program has holes wherever the program fills something in.
//!
//! Invariant: the half of a migration that undoes it gives no rows.

mod changes;
mod literals;
mod prose;
mod queries;
mod strings;
mod tokens;
mod usage;

use rustc_hash::FxHashSet;

use super::tables::is_migration;
use crate::base::paths;
use crate::semantics::facts::Wiring;
use queries::{Query, VERBS};
pub(super) use strings::rows as rows_of_strings;
use tokens::Cursor;

/// The comments after which migration tools keep the undoing half, in lower case and without spaces.
const DOWN_MARKS: [&str; 7] =
    ["+goosedown", "migrate:down", "+migratedown", "!downs", "//@undo", "createabove/dropbelow", "downmigration"];

/// The rows of a `.sql` file.
pub(super) fn rows_of_file(path: &str, text: &str) -> Vec<Wiring> {
    if !paths::extension(path).eq_ignore_ascii_case("sql") || is_undoing(path) {
        return Vec::new();
    }
    let tokens = tokens::split(upward_half(text), 1);
    let mut rows = changes::rows(&tokens);
    if is_migration(path) {
        return rows;
    }
    // A dump of data repeats one statement many times.
    let mut seen = FxHashSet::default();
    for statement in tokens.split(|token| token.is(";")) {
        if Cursor(statement).peek().is_any(VERBS) {
            let is_insert = Cursor(statement).peek().is("insert");
            for row in usage::rows(&Query::read(statement), &[]) {
                if !is_insert || seen.insert((row.name.clone(), row.target.clone())) {
                    rows.push(row);
                }
            }
        }
    }
    rows
}

/// The names without a qualifier in a piece of SQL such as `name = ? AND age > 3`.
pub(super) fn plain_columns(text: &str) -> Vec<&str> {
    let outermost = Query::read(&tokens::split(text, 1)).scopes.into_iter().take(1);
    let columns = outermost.flat_map(|scope| scope.columns).filter(|column| column.qualifier.is_empty());
    columns.map(|column| column.name.text).collect()
}

fn is_undoing(path: &str) -> bool {
    let path = path.to_lowercase();
    let stem = paths::without_extension(paths::file_name(&path));
    let last_word = stem.rsplit(['.', '_', '-']).next().unwrap_or_default();
    let is_flyway_undo =
        stem.strip_prefix('u').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    let names = [last_word, paths::file_name(paths::parent(&path))];
    is_flyway_undo || names.iter().any(|name| matches!(*name, "down" | "downgrade" | "rollback" | "revert" | "undo"))
}

fn upward_half(text: &str) -> &str {
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        if line.starts_with(['-', '#']) {
            let words: String = line.trim_matches(['-', '#', ' ', '\r', '\n']).to_lowercase().split(' ').collect();
            if words == "down" || DOWN_MARKS.iter().any(|mark| words.starts_with(mark)) {
                break;
            }
        }
        end += line.len();
    }
    &text[..end]
}
