//! Names the words of the rows that group the names of routes, and of those from which routes are generated.
//! `docs/services.md` says how they are joined.

/// The verb of a `route-name` row whose name comes before others: before all those of its file, or, if the row is in a
/// variable, before those of the routes on that router.
pub const NAMESPACE: &str = "namespace";
/// The verb of a `route-name` row whose name can stand in for a namespace.
pub const OTHER_NAMESPACE: &str = "alias";

/// The verb of a `route` row that stands for all the routes of the class that handles it.
pub const VIEW_SET: &str = "view-set";
/// The verb of an `action` row that lists the usual actions that a class inherits from the framework.
pub const STANDARD: &str = "standard";
/// The verb of an `action` row that says how the names of the routes start.
pub const BASENAME: &str = "basename";
/// The verb of an `action` row that names the parameter by which one object is found.
pub const LOOKUP: &str = "lookup";
/// The verb of an `action` row that lists the only HTTP methods that are answered.
pub const METHODS: &str = "methods";
/// Stands for that parameter in the path of an action.
pub const DETAIL: &str = "<>";

/// The verb of the row that says that the Rails application in its folder serves no pages.
pub const API_ONLY: &str = "api only";
/// The verb of a row whose name is the path of a form on its line, which such an application does not have.
pub const USUAL_FORM: &str = "usual form";
