//! Names the words of the rows that declare, read and write tables. `docs/tables.md` says how they are joined.

use crate::base::paths;

/// The verb of a table or column that a model declares.
pub const MODEL: &str = "model";
pub const CREATE: &str = "create";
pub const DROP: &str = "drop";
pub const RENAME: &str = "rename";
/// The verb of a `table` row that orders migrations. Its name is the file's revision, and its target has those that
/// come just before, joined by commas.
pub const REVISION: &str = "revision";
/// The verb of a `column` row for a field that leads to another model, which is its target. A query can name that
/// model's table by a path such as `prisma:team.members`.
pub const RELATION: &str = "relation";
pub const READ: &str = "read";
pub const WRITE: &str = "write";

/// Stands in a name for the folder of the application, which only the path gives: `{app}_cart`.
pub const APP_LABEL: &str = "{app}";
/// The owner of a model's row that holds only if the class has a model among its bases.
pub const IF_DERIVED: &str = "derived";
/// Likewise, but if such a base has a table, the class shares that one.
pub const UNLESS_SHARED: &str = "shared";
/// Stands between the names that a model's table may have. The first that a schema or a migration makes is meant.
pub const OR: &str = "|";
/// The owner of a row whose class is surely a model, but shares the table of a base that has one.
pub const MAY_SHARE: &str = "may-share";
/// The owner of a query that is written in SQL.
pub const LITERAL_SQL: &str = "sql";
/// The owner of a query without a name that says what is really done to the table of the edge on its `target_line`.
pub const INSTEAD: &str = "instead";
/// Comes before a query's column that may not be of its table, or no column at all.
pub const PERHAPS: &str = "?";
/// Comes before one that surely belongs to one of the tables that have it on its line.
pub const ONE_OF: &str = "|";

/// Whether the file is one step in the history of a schema, or holds such steps.
pub fn is_migration(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let is_of_migrations = |folder: &str| match folder {
        "alembic" | "versions" => matches!(paths::extension(&path), "py" | "sql"),
        "changelog" | "evolutions" => paths::extension(&path) == "sql",
        _ => folder.split(['_', '-', '.']).any(|word| word.starts_with("migrat")),
    };
    let name = paths::file_name(&path);
    let is_numbered = name.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit());
    let is_script = is_numbered && paths::extension(name) == "sql";
    is_script || name.contains("migrat") || paths::parent(&path).split('/').any(is_of_migrations)
}
