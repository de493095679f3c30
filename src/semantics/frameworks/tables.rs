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
pub const WRITE: &str = "write";

/// Stands in a name for the folder of the application, which only the path gives: `{app}_cart`.
pub const APP_LABEL: &str = "{app}";
/// The owner of a model's row that holds only if the class has a model among its bases.
pub const IF_DERIVED: &str = "derived";
/// Likewise, but if such a base has a table, the class shares that one.
pub const UNLESS_SHARED: &str = "shared";
/// Stands between the names that a model's table may have. The first that a schema or a migration makes is meant.
pub const OR: &str = "|";
/// The owner of a query that is written in SQL.
pub const LITERAL_SQL: &str = "sql";
/// Comes before a query's column that may belong to another of its tables.
pub const PERHAPS: char = '?';

/// Whether the file is one step in the history of a schema, or holds such steps.
pub fn is_migration(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let is_of_migrations = |folder: &str| {
        folder.starts_with("migrat") || ["alembic", "changelog", "evolutions", "versions"].contains(&folder)
    };
    let name = paths::file_name(&path);
    let is_numbered = name.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit());
    let is_script = is_numbered && paths::extension(name) == "sql";
    is_script || name.contains("migrat") || paths::parent(&path).split('/').any(is_of_migrations)
}
