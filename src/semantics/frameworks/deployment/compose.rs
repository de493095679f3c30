//! Each service of a Compose file is a resource.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{Resource, names, needed, string, untagged};
use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;

const KIND: &str = "ComposeService";

pub fn read(document: &Value, text: &str, rows: &mut Vec<Wiring>) {
    // By key, the least indented of the nested lines that have it.
    let mut lines = FxHashMap::<&str, (usize, u32)>::default();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| line.starts_with(' ')) {
        let place = (line.len() - line.trim_start().len(), number);
        let key = line.split(':').next().unwrap_or(line).trim_matches([' ', '"', '\'']);
        lines.entry(key).and_modify(|known| *known = place.min(*known)).or_insert(place);
    }
    for (name, service) in document["services"].as_object().into_iter().flatten() {
        let line = lines.get(&**name).map_or(1, |(_, number)| *number);
        let mut resource = Resource::new(rows, line, KIND, "", name, &service.to_string());
        let (build, image) = (&service["build"], string(&service["image"]));
        if build.is_null() {
            resource.needs("runs", needed::IMAGE, image);
        } else {
            let context = build.as_str().or(build["context"].as_str()).unwrap_or(".");
            let file = build["dockerfile"].as_str().unwrap_or("Dockerfile");
            resource.needs("builds", needed::FILE, &format!("{context}/{file}"));
            resource.add(Wire::Offers, needed::IMAGE, untagged(image), "");
        }
        for other in [&service["depends_on"], &service["links"]].into_iter().flat_map(names) {
            resource.needs("depends on", KIND, other.split(':').next().unwrap_or(other));
        }
        names(&service["env_file"]).into_iter().for_each(|file| resource.needs("reads", needed::FILE, file));
        [&service["environment"], &build["args"]]
            .into_iter()
            .flat_map(names)
            .for_each(|variable| resource.declares(variable));
    }
}
