//! Reads the arguments of a call: publishes their schema, accepts their other spellings, and checks their ranges.
//!
//! Invariant: an argument that a tool does not take is refused, unless it is in [`IGNORED`]. So a slip in a name
//! cannot pass for a call without that argument.

use std::fmt::Display;
use std::mem;
use std::ops::RangeInclusive;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::JsonObject;
use super::lines::{self, ECHO_CHARS};
use crate::base::casing::camel_case;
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

const MAX_ARGUMENT_BYTES: usize = 256 << 10;
/// A message of serde's quotes the bad value, which can be of any length.
const MAX_CAUSE_CHARS: usize = 500;
/// How much an error repeats of a folder that is not in the index.
const FOLDER_ECHO_CHARS: usize = 200;

/// Prompts written for SDL-MCP and codebase-memory-mcp pass these. A server has one index, and one way to answer.
const IGNORED: [&str; 34] = [
    "project",
    "format",
    "fields",
    "includeConnected",
    "includeNeighbors",
    "includeEvidence",
    "includeDetails",
    "riskLabels",
    "verbose",
    "debug",
    "context",
    "exportedOnly",
    "contextMode",
    "includeTests",
    "maxActions",
    "maxDurationMs",
    "requireDiagnostics",
    "adaptiveDetail",
    "cardDetail",
    "includeHotspots",
    "knownVersion",
    "level",
    "wireFormatVersion",
    "granularity",
    "sliceContext",
    "scope",
    "wireFormat",
    "repoId",
    "repo",
    "detail",
    "excludeExternal",
    "includeResolutionMetadata",
    "includeRetrievalEvidence",
    "semantic",
];

/// Each pair is a name that clients send and the argument that it stands for, in a tool that has no such name itself.
const ALIASES: [(&str, &str); 39] = [
    ("maxRows", "limit"),
    ("scopeLimit", "limit"),
    ("scopeOffset", "offset"),
    ("symbolId", "functionName"),
    ("symbolId", "qualifiedName"),
    ("maxBlastRadius", "maxCards"),
    ("maxTokens", "maxEstimatedTokens"),
    ("maxTokens", "maxTotalTokens"),
    ("maxEstimatedTokens", "maxTokens"),
    ("pattern", "query"),
    ("knownCardEtags", "knownEtags"),
    ("identifiers", "identifiersToFind"),
    ("file", "symbolId"),
    ("spilloverHandle", "sliceHandle"),
    ("path", "file"),
    ("filePath", "file"),
    ("filepath", "file"),
    ("filename", "file"),
    ("fileName", "file"),
    ("symbol", "symbolId"),
    ("name", "symbolId"),
    ("qualifiedName", "symbolId"),
    ("target", "symbolId"),
    ("files", "targets"),
    ("paths", "targets"),
    ("symbolIds", "targets"),
    ("start", "startLine"),
    ("line", "startLine"),
    ("fromLine", "startLine"),
    ("lineStart", "startLine"),
    ("offset", "startLine"),
    ("end", "endLine"),
    ("toLine", "endLine"),
    ("lineEnd", "endLine"),
    ("range", "lines"),
    ("lineRange", "lines"),
    ("viewRange", "lines"),
    ("limit", "maxLines"),
    ("expectedLines", "maxLines"),
];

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

/// Gives each argument the name that it has in `schema`, drops nulls, and refuses what the tool does not take.
pub fn normalize(arguments: JsonObject, schema: &JsonObject) -> Result<JsonObject> {
    if serde_json::to_vec(&arguments).is_ok_and(|json| json.len() > MAX_ARGUMENT_BYTES) {
        let message = format!("the arguments are over {MAX_ARGUMENT_BYTES} bytes");
        return Err(Error::usage(message).hint("send fewer at a time"));
    }
    normalize_fields(arguments, &schema["properties"], "this tool")
}

/// `owner` is what an error calls the object that holds `fields`.
fn normalize_fields(fields: JsonObject, properties: &Value, owner: &str) -> Result<JsonObject> {
    let mut normalized = JsonObject::new();
    for (given_name, value) in fields {
        if value.is_null() {
            continue;
        }
        let given_name = camel_case(&given_name, '_');
        if let Some(name) = property_meant_by(&given_name, properties) {
            normalized.insert(name.to_owned(), normalize_value(name, value, &properties[name])?);
        } else if !IGNORED.contains(&given_name.as_str()) {
            let shown = lines::clipped(&given_name, ECHO_CHARS);
            return Err(refusal(format!("{owner} has no argument `{shown}`"), properties));
        }
    }
    Ok(normalized)
}

/// Normalizes the fields of an argument that has fields, such as `budget`. Any other stays as it is.
fn normalize_value(name: &str, value: Value, schema: &Value) -> Result<Value> {
    let Some(properties) = schema.get("properties") else { return Ok(value) };
    let Value::Object(fields) = value else {
        return Err(refusal(format!("`{name}` must be an object"), properties));
    };
    Ok(normalize_fields(fields, properties, &format!("`{name}`"))?.into())
}

/// The property that `given_name`, which is in camel case, is a spelling or an alias of.
fn property_meant_by<'s>(given_name: &str, properties: &'s Value) -> Option<&'s str> {
    let properties = properties.as_object()?;
    if let Some(name) = properties.keys().find(|name| camel_case(name, '_') == given_name) {
        return Some(name);
    }
    let (_, name) = ALIASES.iter().find(|(alias, name)| *alias == given_name && properties.contains_key(*name))?;
    Some(name)
}

/// An error whose hint lists the arguments that would have been taken.
fn refusal(message: String, properties: &Value) -> Error {
    let taken = match properties.as_object() {
        Some(properties) if !properties.is_empty() => field_names(properties),
        _ => "none".into(),
    };
    Error::usage(message).hint(format!("it takes {taken}; {SHOW_EXAMPLE}"))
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
