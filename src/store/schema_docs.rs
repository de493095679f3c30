//! Renders table definitions for `schemas/tables.json`.
//!
//! Invariant: all of it comes from the row types and their comments, so the published schema cannot drift from them.

use arrow::datatypes::DataType;
use serde_json::{Value, json};

use super::column::Column;

pub fn table(description: &str, columns: Vec<Value>) -> Value {
    json!({"description": description.trim(), "sortedBy": columns[0]["name"], "columns": columns})
}

pub fn column<T: Column>(name: &str, description: &str) -> Value {
    let mut column = json!({
        "name": name,
        "type": type_name(&T::data_type()),
        "nullable": T::NULLABLE,
        "description": description.trim(),
    });
    if !T::WORDS.is_empty() {
        column["values"] = json!(T::WORDS);
    }
    column
}

fn type_name(data_type: &DataType) -> String {
    match data_type {
        DataType::Utf8 => "string".into(),
        DataType::List(item) => format!("list<{}>", type_name(item.data_type())),
        DataType::Struct(fields) => {
            let fields: Vec<String> =
                fields.iter().map(|field| format!("{}: {}", field.name(), type_name(field.data_type()))).collect();
            format!("struct<{}>", fields.join(", "))
        }
        other => other.to_string().to_lowercase(),
    }
}
