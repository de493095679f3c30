//! Reads a Compose file, in which each service is a resource.
//!
//! Invariant: a service either needs its image or, if it builds that image itself, offers it. It never does both.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::needed;
use super::resource::Resource;
use super::yaml::{names, string};
use crate::semantics::facts::Wiring;

const KIND: &str = "ComposeService";

/// `text` is that of the whole file. It gives the services their lines, which the parsed document does not have.
pub fn read(document: &Value, text: &str, rows: &mut Vec<Wiring>) {
    let Some(services) = document["services"].as_object() else { return };
    let places = places_of_nested_keys(text);
    for (name, service) in services {
        let line = places.get(name.as_str()).map_or(1, |place| place.line);
        let mut resource = Resource::new(rows, line, KIND, "", name, &service.to_string());
        read_service(service, &mut resource);
    }
}

fn read_service(service: &Value, resource: &mut Resource) {
    let build = &service["build"];
    let image = string(&service["image"]);
    if build.is_null() {
        resource.needs("runs", needed::IMAGE, image);
    } else {
        let context = build.as_str().or(build["context"].as_str()).unwrap_or(".");
        let dockerfile = build["dockerfile"].as_str().unwrap_or("Dockerfile");
        resource.needs("builds", needed::FILE, &format!("{context}/{dockerfile}"));
        resource.offers(needed::IMAGE, image);
    }
    for dependency in [&service["depends_on"], &service["links"]].into_iter().flat_map(names) {
        // A link can be `service:alias`.
        let name = dependency.split(':').next().unwrap_or(dependency);
        resource.needs("depends on", KIND, name);
    }
    for file in names(&service["env_file"]) {
        resource.needs("reads", needed::FILE, file);
    }
    for variable in [&service["environment"], &build["args"]].into_iter().flat_map(names) {
        resource.declares(variable);
    }
}

#[derive(Clone, Copy)]
struct Place {
    indent: usize,
    line: u32,
}

/// For each key that is indented, the first of the least indented lines that have it. A service's name can also be a
/// key deeper down, as it is under `depends_on`.
fn places_of_nested_keys(text: &str) -> FxHashMap<&str, Place> {
    let mut places = FxHashMap::default();
    for (line, number) in text.lines().zip(1..) {
        if !line.starts_with(' ') {
            continue;
        }
        let place = Place { indent: line.len() - line.trim_start().len(), line: number };
        let key = line.split(':').next().unwrap_or(line).trim_matches([' ', '"', '\'']);
        let best = places.entry(key).or_insert(place);
        if place.indent < best.indent {
            *best = place;
        }
    }
    places
}
