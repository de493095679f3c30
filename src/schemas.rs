//! Keeps `schemas/` equal to what the code reads and writes.

use std::fs;
use std::path::Path;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, schema_for};
use serde_json::Value;

fn written<T: JsonSchema>() -> Value {
    SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

#[test]
fn schemas_match_the_code() {
    let schemas = [
        ("tables.json", crate::store::tables::describe()),
        ("manifest.schema.json", written::<crate::store::manifest::Manifest>()),
        ("delta.schema.json", written::<crate::delta::Pack>()),
        ("config.schema.json", schema_for!(crate::base::config::Config).to_value()),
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
