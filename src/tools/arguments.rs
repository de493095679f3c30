//! Tool arguments: their schemas, their other spellings, and cursors.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::query::lookup::Wanted;
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

const MAX_ARGUMENT_BYTES: usize = 256 << 10;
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
const ALIASES: [(&str, &str); 14] = [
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
];
/// Ends a hint, where the tool's example then goes.
pub const SHOW_EXAMPLE: &str = "<example>";

/// A schema without references, alternatives or lists of types, which some clients reject.
pub fn schema<T: JsonSchema>() -> Map<String, Value> {
    let flatten = |schema: &mut schemars::Schema| {
        if let Some(Value::Array(types)) = schema.get("type").cloned() {
            schema.insert("type".into(), types[0].clone());
        }
        for noise in ["title", "format", "$schema"] {
            schema.remove(noise);
        }
        if schema.get("default").is_some_and(Value::is_null) {
            schema.remove("default");
        }
        if let Some(Value::Array(words)) = schema.get_mut("enum") {
            words.retain(|word| !word.is_null());
        }
    };
    let settings =
        SchemaSettings::default().with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = settings.with_transform(RecursiveTransform(flatten)).into_generator().into_root_schema_for::<T>();
    schema.ensure_object().entry("properties").or_insert_with(|| Map::new().into());
    std::mem::take(schema.ensure_object())
}

pub fn camel_case(key: &str) -> String {
    let mut words = key.split('_');
    let first = words.next().unwrap_or("").to_owned();
    words.fold(first, |mut name, word| {
        let mut letters = word.chars();
        name.extend(letters.next().map(|letter| letter.to_ascii_uppercase()).into_iter().chain(letters));
        name
    })
}

/// Renames other spellings, and refuses what the tool does not take.
pub fn normalize(arguments: Map<String, Value>, schema: &Map<String, Value>) -> Result<Map<String, Value>> {
    if serde_json::to_vec(&arguments).is_ok_and(|json| json.len() > MAX_ARGUMENT_BYTES) {
        return Err(
            Error::new(format!("the arguments are over {MAX_ARGUMENT_BYTES} bytes")).hint("send fewer at a time")
        );
    }
    normalize_fields(arguments, &schema["properties"], "this tool")
}

fn normalize_fields(fields: Map<String, Value>, properties: &Value, owner: &str) -> Result<Map<String, Value>> {
    let refuse = |cause: String, properties: &Value| {
        let known: Vec<&str> = properties.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
        let takes = if known.is_empty() { "none".into() } else { known.join(", ") };
        Error::new(cause).hint(format!("it takes {takes}; {SHOW_EXAMPLE}"))
    };
    let mut normal = Map::new();
    for (key, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
        let key = camel_case(&key);
        let meant = ALIASES.iter().filter(|(alias, _)| *alias == key).map(|(_, name)| *name);
        let spelled = properties.as_object().into_iter().flat_map(Map::keys).filter(|name| camel_case(name) == key);
        match spelled.map(String::as_str).chain(meant).find(|name| properties.get(name).is_some()) {
            Some(name) => {
                let value = match (properties[name].get("properties"), value) {
                    (Some(inner), Value::Object(fields)) => {
                        normalize_fields(fields, inner, &format!("`{name}`"))?.into()
                    }
                    (Some(inner), _) => return Err(refuse(format!("`{name}` must be an object"), inner)),
                    (None, value) => value,
                };
                normal.insert(name.to_owned(), value);
            }
            None if IGNORED.contains(&key.as_str()) => {}
            None => {
                let key = text::clip(text::printable(&key).into_owned(), 100);
                return Err(refuse(format!("{owner} has no argument `{key}`"), properties));
            }
        }
    }
    Ok(normal)
}

pub fn parse<T: DeserializeOwned>(arguments: Map<String, Value>) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|cause| {
        let cause = text::clip(cause.to_string(), 500);
        Error::new(format!("bad argument: {cause}")).hint(SHOW_EXAMPLE)
    })
}

pub fn within<T: PartialOrd + std::fmt::Display>(name: &str, value: T, allowed: RangeInclusive<T>) -> Result<T> {
    if allowed.contains(&value) {
        return Ok(value);
    }
    Err(Error::new(format!("{name} is {value}")).hint(format!("it must be {} to {}", allowed.start(), allowed.end())))
}

/// The symbol that a `symbolId` argument names.
pub fn symbol(index: &Index, symbol_id: &str) -> Result<SymbolRow> {
    within("the length of symbolId", symbol_id.trim().chars().count(), 1..=2000)?;
    index.symbol(&Wanted::named(symbol_id))
}

/// A position in a list. It names the index, since the list differs in another.
pub fn cursor(index: &Index, offset: usize) -> String {
    format!("{offset}@{}", &index.at.index[..6])
}

pub fn offset(index: &Index, given: Option<&str>) -> Result<usize> {
    let Some(given) = given.filter(|given| !given.is_empty()) else { return Ok(0) };
    let offset = given.split('@').next().and_then(|offset| offset.parse::<u32>().ok()).map(|offset| offset as usize);
    offset.filter(|&offset| cursor(index, offset) == given).ok_or_else(|| {
        Error::new("the cursor is not from this index, which may have been rebuilt").hint("repeat the call without it")
    })
}
