//! Tests that `schemas/` describes what the code reads and writes.
//!
//! Invariant: those files are generated from the types, and never edited. With `UPDATE_SCHEMAS` set, the test writes
//! them anew.

use std::fs;
use std::path::Path;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, schema_for};
use serde_json::Value;

use crate::base::config::Config;
use crate::delta::Pack;
use crate::store::manifest::Manifest;
use crate::store::tables;

/// The schema of `T` as sdl writes it. That of reading can differ, for example where a field has a default.
fn schema_as_written<T: JsonSchema>() -> Value {
    SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

#[test]
fn schemas_match_the_code() {
    let schemas = [
        ("tables.json", tables::describe()),
        ("manifest.schema.json", schema_as_written::<Manifest>()),
        ("delta.schema.json", schema_as_written::<Pack>()),
        ("config.schema.json", schema_for!(Config).to_value()),
    ];
    for (name, schema) in schemas {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas").join(name);
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, format!("{schema:#}\n")).unwrap();
        }
        let stored: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        assert!(stored == schema, "schemas/{name} is out of date; run `UPDATE_SCHEMAS=1 cargo test schemas`");
    }
}
