//! Turns the absolute paths in a call's filters into paths from the root, since agents are used to the former.
//!
//! Invariant: a path outside the index's checkout stays as it was written.

use serde_json::Value;

use super::names;
use crate::store::index::Index;
use crate::tools::JsonObject;

pub fn make_paths_relative(index: &Index, arguments: &mut JsonObject) {
    for (name, value) in arguments {
        match value {
            Value::Object(group) if names::is_wrapper(name) => make_paths_relative(index, group),
            _ if !names::holds_places(name) => {}
            Value::Array(places) => places.iter_mut().for_each(|place| make_relative(index, place)),
            place => make_relative(index, place),
        }
    }
}

fn make_relative(index: &Index, place: &mut Value) {
    if let Some(from_root) = place.as_str().and_then(|path| index.path_in_checkout(path)) {
        *place = format!("./{from_root}").into();
    }
}
