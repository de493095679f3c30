//! Holds what the routes in a block inherit, and works out their paths and names from it.
//!
//! Invariant: a scope is never changed for the code after a block. Each block gets a copy.

use crate::base::text;
use crate::semantics::extract::Node;

/// Blocks can repeat each other, and with them the parts of a path.
const MAX_CHARS: usize = 500;

/// Which kind of block of a resource the routes are directly in.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Level {
    #[default]
    Outside,
    Resources,
    Resource,
    Collection,
    Member,
    New,
    Nested,
    Root,
}

#[derive(Clone, Default)]
pub struct Resource {
    pub path: String,
    pub param: String,
    pub member_name: String,
    pub collection_name: String,
    pub is_singleton: bool,
    pub is_shallow: bool,
}

#[derive(Clone, Default)]
pub struct Scope<'t> {
    pub level: Level,
    pub resource: Option<Resource>,
    pub path: String,
    /// What the names of routes start with.
    pub name: String,
    pub module: String,
    pub controller: String,
    /// A shallow resource's members have these in place of `path` and `name`.
    pub shallow_path: String,
    pub shallow_name: String,
    pub is_shallow: bool,
    /// The options that routes and resources take over, such as `only` and `to`. The innermost come first.
    pub options: Vec<Node<'t>>,
    /// What the variables of the loops around hold.
    pub variables: Vec<(&'t str, String)>,
}

impl Scope<'_> {
    pub fn is_resource_body(&self) -> bool {
        matches!(self.level, Level::Resources | Level::Resource)
    }

    /// The scope of a block such as `member do`, directly in a resource.
    pub fn on(&self, level: Level) -> Self {
        let mut inner = Self { level, ..self.clone() };
        let Some(resource) = &self.resource else { return inner };
        if resource.is_shallow && matches!(level, Level::Member | Level::Nested) {
            inner.path = self.shallow_path.clone();
            inner.name = self.shallow_name.clone();
        }
        let rest = match level {
            Level::New => self.path_name("new"),
            Level::Member if !resource.is_singleton => format!(":{}", resource.param),
            Level::Nested if !resource.is_singleton => format!(":{}_{}", resource.member_name, resource.param),
            _ => String::new(),
        };
        inner.path = join_path(&inner.path, &format!("{}/{rest}", resource.path));
        if level == Level::Nested {
            inner.name = join([&inner.name, &resource.member_name], "_");
        }
        inner
    }

    /// The name of a route here, whose own part is `own`.
    pub fn route_name(&self, own: &str) -> String {
        let no_resource = Resource::default();
        let Resource { member_name, collection_name, .. } = self.resource.as_ref().unwrap_or(&no_resource);
        match self.level {
            Level::Nested => join([&self.name, own], "_"),
            Level::Collection => join([own, &self.name, collection_name], "_"),
            Level::New => join([own, "new", &self.name, member_name], "_"),
            Level::Member => join([own, &self.name, member_name], "_"),
            Level::Root => join([&self.name, collection_name, own], "_"),
            _ => join([&self.name, member_name, own], "_"),
        }
    }

    /// Whether a route of this action adds nothing to the path and the name of its resource.
    pub fn is_canonical(&self, action: &str) -> bool {
        matches!(self.level, Level::Collection | Level::Member | Level::New)
            && matches!(action, "index" | "create" | "new" | "show" | "update" | "destroy")
    }

    /// The whole path of a controller. One that starts with a slash is outside all modules.
    pub fn controller_path(&self, controller: &str) -> String {
        controller.strip_prefix('/').map_or_else(|| join([self.module.as_str(), controller], "/"), str::to_owned)
    }
}

pub fn join<const N: usize>(parts: [&str; N], separator: &str) -> String {
    text::clip(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator), MAX_CHARS)
}

/// Joins two paths. The slash before an optional part moves into it, unless the whole path is optional.
pub fn join_path(outer: &str, inner: &str) -> String {
    let segments: Vec<&str> = outer.split('/').chain(inner.split('/')).filter(|part| !part.is_empty()).collect();
    let whole = text::clip(format!("/{}", segments.join("/")), MAX_CHARS);
    let mut path = String::new();
    let mut rest = whole.as_str();
    while let Some((before, after)) = rest.split_once("/(") {
        let inside = after.trim_start_matches('(');
        path.extend([before, "(", &after[..after.len() - inside.len()], "/"]);
        rest = inside.trim_start_matches('/');
    }
    path.push_str(rest);
    let is_all_optional = path.starts_with("(/") && path.split_inclusive(')').all(|part| part.starts_with(['(', ')']));
    if is_all_optional { path.replacen("(/", "/(", 1) } else { path }
}
