//! Reads the arguments of a call: publishes their schema, parses them once they are normalized, and checks their
//! ranges.
//!
//! Invariant: an error names the argument that is at fault, and says what would be right.

use std::fmt::Display;
use std::mem;
use std::ops::RangeInclusive;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::JsonObject;
use super::lines;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::query::lookup::Wanted;
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

/// A hint that ends with this gets the tool's example in its place.
pub const SHOW_EXAMPLE: &str = "<example>";
/// The longest id or name by which a symbol can be asked for.
pub const MAX_SYMBOL_CHARS: usize = 2000;
/// The longest query or pattern of a search.
pub const MAX_QUERY_CHARS: usize = 1000;
/// The longest path or pattern of paths.
pub const MAX_PATH_BYTES: usize = 500;
/// The most entries or lines that can be asked for. A reply holds only those that fit.
pub const MAX_LIMIT: usize = 100_000;
/// The largest budget that can be asked for. A reply holds only what fits.
pub const MAX_TOKENS: usize = 200_000;

/// A message of serde's quotes the bad value, which can be of any length.
const MAX_CAUSE_CHARS: usize = 500;
/// How much an error repeats of a folder that is not in the index.
const FOLDER_ECHO_CHARS: usize = 200;

#[derive(JsonSchema)]
pub struct NoArguments {}

/// The schema of `T`, without references, alternatives or lists of types, which some clients reject.
pub fn schema<T: JsonSchema>() -> JsonObject {
    let mut settings = SchemaSettings::default().with_transform(RecursiveTransform(simplify));
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let fields = schema.ensure_object();
    fields.entry("properties").or_insert_with(|| JsonObject::new().into());
    mem::take(fields)
}

/// Takes out the `null` that an `Option` adds to a schema, and the keywords that tell a model nothing.
fn simplify(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get("type") {
        let first_type = types[0].clone();
        schema.insert("type".into(), first_type);
    }
    for keyword in ["title", "format", "$schema"] {
        schema.remove(keyword);
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
    if let Some(Value::Array(words)) = schema.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
}

/// The names of the fields of `object`, with commas between them.
pub fn field_names(object: &JsonObject) -> String {
    let names: Vec<&str> = object.keys().map(String::as_str).collect();
    names.join(", ")
}

/// Reads normalized arguments into their type. An error names the argument that is at fault.
pub fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|cause| {
        let shown = text::clip(cause.to_string(), MAX_CAUSE_CHARS);
        Error::usage(format!("bad argument: {shown}")).hint(SHOW_EXAMPLE).caused_by(cause)
    })
}

/// The arguments of a call that one tool makes or advises, which it writes as `json!({ … })`.
pub fn from_literal(literal: Value) -> JsonObject {
    match literal {
        Value::Object(fields) => fields,
        _ => JsonObject::new(),
    }
}

/// Gives `value` back if it is allowed. `name` is what an error calls it.
pub fn within<T: PartialOrd + Display>(name: &str, value: T, allowed: RangeInclusive<T>) -> Result<T> {
    if allowed.contains(&value) {
        return Ok(value);
    }
    let hint = format!("it must be {} to {}", allowed.start(), allowed.end());
    Err(Error::usage(format!("{name} is {value}")).hint(hint))
}

/// The symbol that a `symbolId` argument names. It need not be an id: a name or a file's path will do.
pub fn symbol(index: &Index, name: &str) -> Result<SymbolRow> {
    within("the length of symbolId", name.trim().chars().count(), 1..=MAX_SYMBOL_CHARS)?;
    index.symbol(&Wanted::named(name))
}

/// The folder that a `path` argument names, as the start of the paths in it: `src/app/`, or nothing for the root.
pub fn folder(index: &Index, path: &str) -> Result<String> {
    let mut prefix = String::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        prefix += part;
        prefix.push('/');
    }
    if !prefix.is_empty() && !index.has_folder(&prefix)? {
        let shown = lines::clipped(&prefix, FOLDER_ECHO_CHARS);
        return Err(Error::usage(format!("no indexed code is in {shown}")).hint("leave out `path` to see the folders"));
    }
    Ok(prefix)
}
