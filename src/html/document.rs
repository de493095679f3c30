//! Puts the content, the graph library and the page's own code into one file.
//!
//! Invariant: text from the repository enters the file only inside the packed content, and with its secrets hidden.
//! The page's policy names the hashes of its two scripts, so no other script can run.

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
/// The parts form one module, because a page that stands alone has no files to import. Each part uses only those
/// before it.
const SCRIPT: &str = concat!(
    include_str!("page/helpers.js"),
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
    format!(
        include_str!("page/page.html"),
        style = include_str!("page/style.css"),
        content = packed(content),
        library = LIBRARY,
        library_hash = policy_hash(LIBRARY),
        script = SCRIPT,
        script_hash = policy_hash(SCRIPT),
    )
}

/// The hash by which a Content Security Policy allows an inline script.
fn policy_hash(script: &str) -> String {
    BASE64_STANDARD.encode(Sha256::digest(script))
}

/// The content as gzipped JSON in base 64. That takes a fraction of the space, and no name in it can close the HTML
/// element that holds it.
fn packed(content: &Content) -> String {
    let mut json = serde_json::to_value(content).expect("the content is plain data");
    hide_secrets(&mut json);
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(json.to_string().as_bytes()).expect("memory takes every write");
    let bytes = gzip.finish().expect("memory takes every write");
    BASE64_STANDARD.encode(bytes)
}

fn hide_secrets(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact(text).into_owned(),
        Value::Array(items) => items.par_iter_mut().with_min_len(256).for_each(hide_secrets),
        Value::Object(fields) => fields.values_mut().for_each(hide_secrets),
        _ => {}
    }
}
