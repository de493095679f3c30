//! Gives a value the type that a schema asks for, where a client has sent it as another.
//!
//! Invariant: a value changes only if it has the wrong type or is no word of its list, so a text that looks like JSON
//! stays a text. One that cannot be read as the right type stays as it is, for the tool to refuse.

use serde_json::{Value, json};

use super::names::{is_among, is_same};

/// The words of a direction or a mode, each with others that mean the same.
const OTHER_WORDS: [(&str, &str); 4] = [
    ("inbound", "in incoming callers up upstream"),
    ("outbound", "out outgoing callees down downstream"),
    ("compact", "content full"),
    ("files", "filesWithMatches"),
];
/// Up to here, a float holds every whole number exactly.
const MAX_EXACT_FLOAT: f64 = (1u64 << 53) as f64;

/// Whether it is what a client sends for an argument that it has no value for.
pub fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_empty),
        Value::Object(fields) => fields.values().all(is_empty),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

pub fn as_type_of(schema: &Value, value: Value) -> Value {
    match schema["type"].as_str() {
        Some("string") => as_word(schema, as_text(value)),
        Some("integer") => as_whole_number(parsed(value)),
        Some("number") => parsed(value),
        Some("boolean") => as_boolean(parsed(value)),
        Some("array") => as_list(&schema["items"], value),
        Some("object") => as_object(schema, parsed(value)),
        _ => value,
    }
}

/// Whether `value` has the type of `schema`, and is one of its words if it has a list of them.
pub fn suits(value: &Value, schema: &Value) -> bool {
    match (schema["type"].as_str(), value) {
        (Some("string"), Value::String(_)) => schema["enum"].as_array().is_none_or(|words| words.contains(value)),
        // A range of lines is a text in the schema, and may come as a list of two numbers.
        (Some("string"), Value::Array(items)) => items.iter().all(Value::is_number),
        (Some("integer"), Value::Number(number)) => !number.is_f64(),
        (Some("array"), Value::Array(items)) => items.iter().all(|item| suits(item, &schema["items"])),
        (Some("number"), Value::Number(_)) | (Some("boolean"), Value::Bool(_)) | (Some("object"), Value::Object(_)) => {
            true
        }
        _ => false,
    }
}

/// What a text holds as JSON. Any other value stays as it is.
pub fn parsed(value: Value) -> Value {
    match &value {
        Value::String(text) if matches!(text.trim(), "" | "None" | "undefined") => Value::Null,
        Value::String(text) => serde_json::from_str(text).unwrap_or(value),
        _ => value,
    }
}

fn as_text(value: Value) -> Value {
    match value {
        Value::Number(number) => number.to_string().into(),
        Value::Array(mut items) if items.len() == 1 && items[0].is_string() => items.remove(0),
        _ if is_empty(&value) && !value.is_string() => Value::Null,
        _ => value,
    }
}

/// The word of the schema's list that `value` is a spelling of.
fn as_word(schema: &Value, value: Value) -> Value {
    let (Some(words), Some(given)) = (schema["enum"].as_array(), value.as_str()) else { return value };
    let is_meant = |word: &str| {
        is_same(word, given) || OTHER_WORDS.iter().any(|(ours, others)| *ours == word && is_among(given, others))
    };
    words.iter().find(|word| word.as_str().is_some_and(is_meant)).cloned().unwrap_or(value)
}

/// Some clients hold every number as a float, and send `5.0`.
fn as_whole_number(value: Value) -> Value {
    match value.as_f64() {
        Some(number) if number.fract() == 0.0 && number.abs() < MAX_EXACT_FLOAT => (number as i64).into(),
        _ => value,
    }
}

fn as_boolean(value: Value) -> Value {
    match value.to_string().trim_matches('"').to_lowercase().as_str() {
        "true" | "yes" | "1" => true.into(),
        "false" | "no" | "0" => false.into(),
        _ => value,
    }
}

fn as_list(item_schema: &Value, value: Value) -> Value {
    let items = match (parsed(value.clone()), value) {
        (Value::Null, _) => return Value::Null,
        (Value::Array(items), _) => items,
        (Value::Object(fields), _) => vec![fields.into()],
        // The id of an overload has commas of its own, as in `pad(int,String)`.
        (_, Value::String(text)) if !text.contains('(') => text.split(',').map(|item| item.trim().into()).collect(),
        (_, only_item) => vec![only_item],
    };
    items.into_iter().filter(|item| !is_empty(item)).map(|item| as_type_of(item_schema, item)).collect()
}

/// A budget that is only a number is one of tokens, and 0 is none at all.
fn as_object(schema: &Value, value: Value) -> Value {
    let mut fields = schema["properties"].as_object().into_iter().flatten();
    match fields.find(|(name, _)| name.ends_with("Tokens")) {
        Some(_) if value == 0 => Value::Null,
        Some((name, _)) if value.is_number() => json!({name: value}),
        _ => value,
    }
}
