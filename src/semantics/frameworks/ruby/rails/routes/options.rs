//! Reads the arguments of a file of routes, and applies those of `scope` and `namespace`.
//!
//! Invariant: an argument that is no literal and no variable of a loop has no text.

use super::scope::{Level, Scope, join, join_path};
use crate::semantics::extract::{Node, children};
use crate::semantics::frameworks::UNKNOWN_PART;
use crate::semantics::frameworks::ruby::syntax::{items, key_of, option, word};

/// No more options than this are handed down to the blocks inside.
const MAX_OPTIONS: usize = 32;

impl<'t> Scope<'t> {
    pub fn text(&self, node: Node) -> Option<String> {
        match node.kind() {
            "identifier" => Some(self.variables.iter().rfind(|(name, _)| *name == node.text())?.1.clone()),
            "string" | "delimited_symbol" => {
                let part_text = |part: Node| match part.kind() {
                    "interpolation" => part.first().and_then(|code| self.text(code)).unwrap_or(UNKNOWN_PART.into()),
                    _ => part.text().to_owned(),
                };
                Some(node.children().map(part_text).collect())
            }
            _ => word(node).map(str::to_owned),
        }
    }

    /// The texts of a list, or that of a single value.
    pub fn texts(&self, node: Node) -> Vec<String> {
        items(node).into_iter().filter_map(|item| self.text(item)).collect()
    }

    /// What `path_names` calls an action in a path.
    pub fn path_name(&self, action: &str) -> String {
        let names: Vec<Node> = children(option(&self.options, "path_names")).collect();
        option(&names, action).and_then(|name| self.text(name)).unwrap_or(action.to_owned())
    }

    /// The scope inside `scope "/a", module: :b, as: :c do`.
    pub fn with_options(&self, arguments: &[Node<'t>]) -> Self {
        let given = |key: &str| self.text(option(arguments, key)?);
        let leading = arguments.iter().take_while(|first| !matches!(first.kind(), "pair" | "hash_splat_argument"));
        let parts: Vec<String> = leading.map(|part| self.text(*part).unwrap_or(UNKNOWN_PART.into())).collect();
        let path = if parts.is_empty() { given("path").unwrap_or_default() } else { parts.join("/") };
        self.inside(&path, &given("as").unwrap_or_default(), &given("module").unwrap_or_default(), arguments)
    }

    pub fn namespace(&self, name: &str, arguments: &[Node<'t>]) -> Self {
        let given = |key: &str| match option(arguments, key) {
            Some(value) => self.text(value).unwrap_or_default(),
            None => name.to_owned(),
        };
        let outer = if self.is_resource_body() { self.on(Level::Nested) } else { self.clone() };
        let mut inner = outer.inside(&given("path"), &given("as"), &given("module"), arguments);
        if outer.level == Level::Nested {
            inner.shallow_path = join_path(&outer.shallow_path, &given("path"));
            inner.shallow_name = join([&outer.shallow_name, &given("as")], "_");
        }
        inner
    }

    fn inside(&self, path: &str, name: &str, module: &str, arguments: &[Node<'t>]) -> Self {
        let given = |key: &str| self.text(option(arguments, key)?);
        // What lies between two nested resources is no part of the inner one's shallow routes.
        let or_own = |key: &str, own: &str| match given(key) {
            Some(text) => text,
            None if self.level == Level::Nested => String::new(),
            None => own.to_owned(),
        };
        let handed_down = arguments.iter().filter(|pair| key_of(**pair).is_some());
        Self {
            path: join_path(&self.path, path),
            name: join([&self.name, name], "_"),
            module: self.controller_path(module),
            controller: given("controller").unwrap_or(self.controller.clone()),
            shallow_path: join_path(&self.shallow_path, &or_own("shallow_path", path)),
            shallow_name: join([&self.shallow_name, &or_own("shallow_prefix", name)], "_"),
            is_shallow: option(arguments, "shallow").map_or(self.is_shallow, |value| value.kind() == "true"),
            options: handed_down.chain(&self.options).copied().take(MAX_OPTIONS).collect(),
            ..self.clone()
        }
    }
}
