//! Writes the rows of one resource: what it is, and what it needs, offers and declares.
//!
//! Invariant: a resource's own row comes first, and all of its rows have its key as their symbol. A later row whose
//! name would be empty is left out, so a caller can pass a field that may be missing.

use xxhash_rust::xxh3::xxh3_64;

use super::needed;
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::row;

pub struct Resource<'r> {
    rows: &'r mut Vec<Wiring>,
    /// Its kind, namespace and name, joined by slashes: `Service/shop/cart`.
    key: String,
    namespace: String,
    /// The line that the next rows get.
    line: u32,
}

impl<'r> Resource<'r> {
    /// Adds the resource's own row. `content` is hashed, so that a delta sees a change.
    pub fn new(rows: &'r mut Vec<Wiring>, line: u32, kind: &str, namespace: &str, name: &str, content: &str) -> Self {
        let key_parts: Vec<&str> = [kind, namespace, name].into_iter().filter(|part| !part.is_empty()).collect();
        let mut resource = Self { rows, key: key_parts.join("/"), namespace: namespace.into(), line };
        let hash = format!("{:08x}", xxh3_64(content.as_bytes()) as u32);
        resource.push(Wire::Resource, kind, name, &hash);
        resource
    }

    pub fn move_to_line(&mut self, line: u32) {
        self.line = line;
    }

    /// `kind` is that of another resource, or one of [`needed`]. `how` is a verb for people to read, such as `runs`.
    pub fn needs(&mut self, how: &str, kind: &str, name: &str) {
        let name = if kind == needed::IMAGE { untagged(name) } else { name };
        if !name.is_empty() {
            self.push(Wire::Needs, kind, name, how);
        }
    }

    /// Records that the resource meets others' need for an image or for labels.
    pub fn offers(&mut self, kind: &str, name: &str) {
        let name = if kind == needed::IMAGE { untagged(name) } else { name };
        if !name.is_empty() {
            self.push(Wire::Offers, kind, name, "");
        }
    }

    /// Takes `NAME` or `NAME=value`, and keeps only the name.
    pub fn declares(&mut self, variable: &str) {
        let name = variable.split('=').next().unwrap_or(variable).trim();
        if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            self.push(Wire::DeclaresVariable, "", name, "");
        }
    }

    fn push(&mut self, kind: Wire, verb: &str, name: &str, target: &str) {
        self.rows.push(Wiring {
            symbol: self.key.clone(),
            owner: self.namespace.clone(),
            target: target.into(),
            ..row(kind, self.line, verb, name)
        });
    }
}

/// An image without its tag or digest. A registry's port stays: `host:5000/cart:v2` gives `host:5000/cart`.
fn untagged(image: &str) -> &str {
    let last_part = paths::file_name(image);
    let tag_length = last_part.find([':', '@']).map_or(0, |tag_start| last_part.len() - tag_start);
    &image[..image.len() - tag_length]
}
