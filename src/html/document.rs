//! Puts the content, the graph library and the page's own code into one file.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Content;
use crate::base::redact::redact;

const LIBRARY: &str = include_str!("cytoscape/cytoscape.min.js");
/// One module, since a page without files cannot import. Each part uses only those before it.
const SCRIPT: &str = concat!(
    include_str!("page/model.js"),
    include_str!("page/dom.js"),
    include_str!("page/layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/scenes.js"),
    include_str!("page/panels.js"),
    include_str!("page/delta.js"),
    include_str!("page/search.js"),
    include_str!("page/main.js"),
);

pub fn render(content: &Content) -> String {
    let [library_hash, script_hash] = [LIBRARY, SCRIPT].map(|code| BASE64_STANDARD.encode(Sha256::digest(code)));
    format!(
        include_str!("page/page.html"),
        style = include_str!("page/style.css"),
        content = packed(content),
        library = LIBRARY,
        library_hash = library_hash,
        script = SCRIPT,
        script_hash = script_hash,
    )
}

/// Gzipped JSON in base 64. That is a fraction of the size, and leaves a name no way to end the element it is in.
fn packed(content: &Content) -> String {
    let mut json = serde_json::to_value(content).expect("the content is plain data");
    hide_secrets(&mut json);
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    let bytes = gzip.write_all(json.to_string().as_bytes()).and_then(|()| gzip.finish());
    BASE64_STANDARD.encode(bytes.expect("memory takes every write"))
}

fn hide_secrets(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact(text).into_owned(),
        Value::Array(items) => items.par_iter_mut().with_min_len(256).for_each(hide_secrets),
        Value::Object(fields) => fields.values_mut().for_each(hide_secrets),
        _ => {}
    }
}
