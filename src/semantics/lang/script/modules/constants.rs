//! Works out the values in a bundler's config file without running it, as far as they are constants and paths.
//!
//! A value comes out as JSON. `path.resolve(__dirname, "src")` is a string that starts with [`ROOT`], a regular
//! expression is an object with the key [`REGEX`], and whatever is not known is null.
//!
//! Invariant: the steps, the depth and the length of a string are all limited, so any file is done with quickly.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::aliases::ROOT;
use super::patterns;
use crate::base::paths;
use crate::semantics::extract::{Node, children};

pub const REGEX: &str = "<regex>";
const MAX_STEPS: usize = 20_000;
const MAX_DEPTH: usize = 48;
const MAX_TEXT_BYTES: usize = 1024;
/// The functions that give the same place in another spelling.
const RESPELLINGS: [&str; 5] = ["fileURLToPath", "normalizePath", "normalize", "slash", "realpathSync"];

pub struct Constants<'t> {
    path: &'t str,
    /// The folder in which the tool is run.
    working_folder: &'t str,
    /// The value of each variable and function of the file. A name that is declared twice has none.
    definitions: FxHashMap<&'t str, Option<Node<'t>>>,
    /// The parameters of the function that is being followed.
    parameters: FxHashMap<&'t str, Value>,
    steps: usize,
    depth: usize,
}

impl<'t> Constants<'t> {
    pub fn new(root: Node<'t>, path: &'t str, working_folder: &'t str) -> Self {
        let mut definitions: FxHashMap<&str, Option<Node>> = FxHashMap::default();
        for node in root.descendants() {
            let value = match node.kind() {
                "variable_declarator" => node.field("value"),
                "function_declaration" => Some(node),
                _ => continue,
            };
            definitions.entry(node.text_of("name")).and_modify(|earlier| *earlier = None).or_insert(value);
        }
        Self { path, working_folder, definitions, parameters: FxHashMap::default(), steps: 0, depth: 0 }
    }

    pub fn value(&mut self, node: Option<Node<'t>>) -> Value {
        self.steps += 1;
        if self.steps >= MAX_STEPS || self.depth >= MAX_DEPTH {
            return Value::Null;
        }
        let Some(node) = node else { return Value::Null };
        self.depth += 1;
        let value = self.evaluate(node);
        self.depth -= 1;
        value.filter(|value| value.as_str().is_none_or(|text| text.len() <= MAX_TEXT_BYTES)).unwrap_or_default()
    }

    pub fn text(&mut self, node: Option<Node<'t>>) -> Option<String> {
        if let Value::String(text) = self.value(node) { Some(text) } else { None }
    }

    /// The key of a `key: value` in an object.
    pub fn key(&mut self, pair: Node<'t>) -> Option<String> {
        let key = pair.field("key")?;
        if key.kind() == "property_identifier" { Some(key.text().to_owned()) } else { self.text(Some(key)) }
    }

    fn evaluate(&mut self, node: Node<'t>) -> Option<Value> {
        match node.kind() {
            "string" | "template_string" => self.string(node).map(Value::String),
            "regex" => Some(regex(node.text_of("pattern"))),
            "identifier" | "shorthand_property_identifier" => Some(self.variable(node.text())),
            "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "computed_property_name" => Some(self.value(node.first())),
            "member_expression" => self.member(node),
            "binary_expression" if node.text_of("operator") == "+" => {
                let left = self.text(node.field("left"))?;
                Some(Value::String(left + &self.text(node.field("right"))?))
            }
            "array" => Some(self.array(node)),
            "object" => Some(self.object(node)),
            "new_expression" => self.instance(node),
            "call_expression" => self.call(node),
            _ => None,
        }
    }

    fn string(&mut self, node: Node<'t>) -> Option<String> {
        let mut text = String::new();
        for part in node.children() {
            match part.kind() {
                "template_substitution" => text += &self.text(part.first())?,
                "escape_sequence" => text += part.text().strip_prefix('\\')?,
                _ => text += part.text(),
            }
        }
        Some(text)
    }

    fn variable(&mut self, name: &str) -> Value {
        if let Some(value) = self.parameters.get(name) {
            return value.clone();
        }
        match name {
            "__dirname" => absolute(paths::parent(self.path)),
            "__filename" => absolute(self.path),
            _ => self.value(self.definitions.get(name).copied().flatten()),
        }
    }

    fn member(&mut self, node: Node<'t>) -> Option<Value> {
        let property = node.text_of("property");
        match (node.text_of("object"), property) {
            ("import.meta", "url" | "filename") => Some(absolute(self.path)),
            ("import.meta", "dirname" | "dir") => Some(absolute(paths::parent(self.path))),
            (_, "pathname" | "href") => Some(self.value(node.field("object"))),
            _ => self.value(node.field("object")).get_mut(property).map(Value::take),
        }
    }

    fn array(&mut self, node: Node<'t>) -> Value {
        let mut items = Vec::new();
        for item in node.children() {
            if item.kind() != "spread_element" {
                items.push(self.value(Some(item)));
            } else if let Value::Array(more) = self.value(item.first()) {
                items.extend(more);
            }
        }
        Value::Array(items)
    }

    fn object(&mut self, node: Node<'t>) -> Value {
        let mut members = Map::new();
        for member in node.children() {
            if member.kind() == "shorthand_property_identifier" {
                members.insert(member.text().to_owned(), self.value(Some(member)));
            } else if let Some(key) = self.key(member) {
                members.insert(key, self.value(member.field("value")));
            } else if member.kind() == "spread_element"
                && let Value::Object(more) = self.value(member.first())
            {
                members.extend(more);
            }
        }
        Value::Object(members)
    }

    /// Follows `new URL("./src", import.meta.url)` and `new RegExp("…")`.
    fn instance(&mut self, node: Node<'t>) -> Option<Value> {
        let arguments = self.text_arguments(node)?;
        match (node.text_of("constructor"), arguments.as_slice()) {
            ("RegExp", [source, ..]) => Some(regex(source)),
            ("URL" | "url.URL", [relative, base]) if base.starts_with(ROOT) && !relative.starts_with('/') => {
                Some(Value::String(format!("{}/{relative}", paths::parent(base))))
            }
            _ => None,
        }
    }

    fn text_arguments(&mut self, call: Node<'t>) -> Option<Vec<String>> {
        children(call.field("arguments")).map(|argument| self.text(Some(argument))).collect()
    }

    fn call(&mut self, node: Node<'t>) -> Option<Value> {
        let function = node.field("function")?;
        let arguments = self.text_arguments(node)?;
        if let Some(&Some(definition)) = self.definitions.get(function.text())
            && definition.field("body").is_some()
        {
            return self.result_of(definition, arguments);
        }
        // The methods of a string or a list are not those of the module `path`, even if they have their names.
        if !self.value(function.field("object")).is_null() {
            return None;
        }
        let is_module_lookup = matches!(function.text_of("object"), "require" | "import.meta");
        let name = function.field("property").unwrap_or(function).text();
        match (name, arguments.as_slice()) {
            ("resolve", [specifier]) if is_module_lookup && patterns::is_relative(specifier) => {
                Some(absolute(&format!("{}/{specifier}", paths::parent(self.path))))
            }
            ("resolve", [specifier]) if is_module_lookup => Some(specifier.as_str().into()),
            ("resolve", parts) => self.resolved(parts),
            ("join", parts) => Some(parts.join("/").into()),
            ("dirname", [path]) => Some(absolute(paths::parent(&paths::join("", path.strip_prefix(ROOT)?)?))),
            ("cwd", []) => Some(absolute(self.working_folder)),
            (_, [path]) if RESPELLINGS.contains(&name) => Some(path.as_str().into()),
            _ => None,
        }
    }

    /// What `path.resolve` gives: each absolute part starts anew.
    fn resolved(&self, parts: &[String]) -> Option<Value> {
        let mut path = self.working_folder.to_owned();
        for part in parts {
            path = match part.strip_prefix(ROOT) {
                Some(from_root) => paths::join("", from_root)?,
                None if part.starts_with('/') => return None,
                None => paths::join(&path, part)?,
            };
        }
        Some(absolute(&path))
    }

    /// Follows a helper of the file that only returns a value, such as `(dir) => path.join(__dirname, dir)`.
    fn result_of(&mut self, function: Node<'t>, arguments: Vec<String>) -> Option<Value> {
        let mut result = function.field("body")?;
        if result.kind() == "statement_block" {
            result = result.child("return_statement")?.first()?;
        }
        let mut parameters = FxHashMap::default();
        let mut arguments = arguments.into_iter();
        for parameter in function.field("parameter").into_iter().chain(children(function.field("parameters"))) {
            let name = parameter.field("pattern").unwrap_or(parameter).text();
            let value = arguments.next().map(Value::String).unwrap_or_default();
            parameters.insert(name, value);
        }
        let outer = std::mem::replace(&mut self.parameters, parameters);
        let value = self.value(Some(result));
        self.parameters = outer;
        Some(value)
    }
}

fn absolute(path: &str) -> Value {
    Value::String(format!("{ROOT}/{path}"))
}

fn regex(source: &str) -> Value {
    Value::Object(Map::from_iter([(REGEX.to_owned(), source.into())]))
}
