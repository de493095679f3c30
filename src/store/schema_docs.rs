//! Renders table definitions for `schemas/tables.json`.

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
            let field = |f: &arrow::datatypes::FieldRef| format!("{}: {}", f.name(), type_name(f.data_type()));
            format!("struct<{}>", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string().to_lowercase(),
    }
}
