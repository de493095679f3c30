//! Kubernetes objects and kustomizations.

use serde_json::Value;

use super::{Resource, names, needed, string};
use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;

/// A key that refers to an object wherever it is nested, the field of it that has the name, and the object's kind.
const REFERENCES: [(&str, &str, &str); 12] = [
    ("configMapRef", "name", "ConfigMap"),
    ("configMapKeyRef", "name", "ConfigMap"),
    ("configMap", "name", "ConfigMap"),
    ("secretRef", "name", "Secret"),
    ("secretKeyRef", "name", "Secret"),
    ("secret", "name", "Secret"),
    ("secretName", "", "Secret"),
    ("persistentVolumeClaim", "claimName", "PersistentVolumeClaim"),
    ("serviceAccountName", "", "ServiceAccount"),
    ("service", "name", "Service"),
    ("serviceName", "", "Service"),
    ("backendRefs", "name", "Service"),
];
const INCLUDES: [&str; 6] = ["resources", "bases", "components", "patches", "patchesStrategicMerge", "patchesJson6902"];

pub fn read(object: &Value, line: u32, is_kustomization: bool, rows: &mut Vec<Wiring>) {
    let (kind, metadata) = (string(&object["kind"]), &object["metadata"]);
    if is_kustomization || kind == "Kustomization" && metadata.is_null() {
        return kustomization(object, line, rows);
    }
    if kind.ends_with("List") {
        return items(&object["items"]).iter().for_each(|item| read(item, line, false, rows));
    }
    let name = string(&metadata["name"]);
    if kind.is_empty() || name.is_empty() {
        return;
    }
    let mut resource = Resource::new(rows, line, kind, string(&metadata["namespace"]), name, &object.to_string());
    let spec = &object["spec"];
    let pod = match kind {
        "Pod" => object,
        "CronJob" => &spec["jobTemplate"]["spec"]["template"],
        _ => &spec["template"],
    };
    resource.add(Wire::Offers, needed::LABELS, &labels(&pod["metadata"]["labels"]), "");
    for container in ["containers", "initContainers"].into_iter().flat_map(|key| items(&pod["spec"][key])) {
        resource.needs("runs", needed::IMAGE, string(&container["image"]));
        items(&container["env"]).iter().for_each(|variable| resource.declares(string(&variable["name"])));
    }
    match kind {
        "Service" => resource.needs("selects", needed::LABELS, &labels(&spec["selector"])),
        "ConfigMap" | "Secret" => {
            let keys =
                [&object["data"], &object["stringData"]].into_iter().filter(|data| data.is_object()).flat_map(names);
            keys.filter(|key| !key.contains(char::is_lowercase)).for_each(|key| resource.declares(key));
        }
        _ => {}
    }
    for typed in [&spec["scaleTargetRef"], &object["roleRef"]].into_iter().chain(items(&object["subjects"])) {
        resource.needs("refers to", string(&typed["kind"]), string(&typed["name"]));
    }
    references(spec, &mut resource);
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn labels(mapping: &Value) -> String {
    let pair = |(key, value): (&String, &Value)| {
        format!("{key}={}", value.as_str().map_or_else(|| value.to_string(), Into::into))
    };
    mapping.as_object().into_iter().flatten().map(pair).collect::<Vec<_>>().join(",")
}

fn references(value: &Value, resource: &mut Resource) {
    items(value).iter().for_each(|item| references(item, resource));
    for (key, inner) in value.as_object().into_iter().flatten() {
        for (_, field, kind) in REFERENCES.into_iter().filter(|(name, ..)| name == key) {
            for each in items(inner).iter().chain([inner]) {
                resource.needs("uses", kind, string(if field.is_empty() { each } else { &each[field] }));
            }
        }
        references(inner, resource);
    }
}

fn kustomization(object: &Value, line: u32, rows: &mut Vec<Wiring>) {
    let mut resource = Resource::new(rows, line, "Kustomization", "", "", &object.to_string());
    let included = INCLUDES.into_iter().flat_map(|key| names(&object[key]));
    // A patch can be written in place, and a remote's address can hold a token.
    included
        .filter(|path| !path.contains(['\n', '@', '?']))
        .for_each(|path| resource.needs("includes", needed::FILE, path));
    for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
        for made in items(&object[key]) {
            let mut resource = Resource::new(rows, line, kind, "", string(&made["name"]), &made.to_string());
            names(&made["literals"]).into_iter().for_each(|literal| resource.declares(literal));
        }
    }
}
