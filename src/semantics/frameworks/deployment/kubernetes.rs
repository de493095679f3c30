//! Reads Kubernetes objects and kustomizations.
//!
//! Invariant: any object with a kind and a name is a resource. Its needs are found by the shape of its fields, so a
//! custom kind is read as far as it looks like a built-in one.

use serde_json::Value;

use super::needed;
use super::resource::Resource;
use super::yaml::{elements, names, string};
use crate::semantics::facts::Wiring;

/// The keys under which a kustomization lists other files and folders.
const INCLUDES: [&str; 6] = ["resources", "bases", "components", "patches", "patchesStrategicMerge", "patchesJson6902"];
/// The keys under which a kustomization generates objects, each with the kind of those objects.
const GENERATORS: [(&str, &str); 2] = [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")];

/// Reads one object, or each object of a list.
pub fn read_object(object: &Value, line: u32, rows: &mut Vec<Wiring>) {
    let kind = string(&object["kind"]);
    let metadata = &object["metadata"];
    // With metadata, it is an object of the cluster that has the same kind, such as Flux's.
    if kind == "Kustomization" && metadata.is_null() {
        read_kustomization(object, line, rows);
        return;
    }
    if kind.ends_with("List") {
        for listed in elements(&object["items"]) {
            read_object(listed, line, rows);
        }
        return;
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
    read_pod(pod, &mut resource);
    match kind {
        "Service" => resource.needs("selects", needed::LABELS, &labels(&spec["selector"])),
        "ConfigMap" | "Secret" => declare_data_keys(object, &mut resource),
        _ => {}
    }
    read_references_with_kinds(object, &mut resource);
    read_nested_references(spec, &mut resource);
}

/// Reads a pod, or the template from which a workload makes its pods.
fn read_pod(pod: &Value, resource: &mut Resource) {
    resource.offers(needed::LABELS, &labels(&pod["metadata"]["labels"]));
    for key in ["containers", "initContainers"] {
        for container in elements(&pod["spec"][key]) {
            resource.needs("runs", needed::IMAGE, string(&container["image"]));
            for variable in elements(&container["env"]) {
                resource.declares(string(&variable["name"]));
            }
        }
    }
}

/// A mapping of labels as `a=1,b=2`.
fn labels(mapping: &Value) -> String {
    let Some(mapping) = mapping.as_object() else { return String::new() };
    let mut pairs = Vec::new();
    for (key, value) in mapping {
        match value {
            Value::String(text) => pairs.push(format!("{key}={text}")),
            other => pairs.push(format!("{key}={other}")),
        }
    }
    pairs.join(",")
}

/// Takes the keys without lower case for variables. The others are mostly the names of files.
fn declare_data_keys(object: &Value, resource: &mut Resource) {
    for field in ["data", "stringData"] {
        let Some(data) = object[field].as_object() else { continue };
        for key in data.keys() {
            if !key.contains(char::is_lowercase) {
                resource.declares(key);
            }
        }
    }
}

/// Reads the references that spell out a kind: an autoscaler's target, and a role binding's role and subjects.
fn read_references_with_kinds(object: &Value, resource: &mut Resource) {
    let single = [&object["spec"]["scaleTargetRef"], &object["roleRef"]];
    for reference in single.into_iter().chain(elements(&object["subjects"])) {
        resource.needs("refers to", string(&reference["kind"]), string(&reference["name"]));
    }
}

/// What a key refers to, wherever it is nested.
struct Reference {
    kind: &'static str,
    /// The field of the key's value that has the object's name. Without one, the value is the name.
    name_field: Option<&'static str>,
}

impl Reference {
    fn by_key(key: &str) -> Option<Self> {
        let (kind, name_field) = match key {
            "configMapRef" | "configMapKeyRef" | "configMap" => ("ConfigMap", Some("name")),
            "secretRef" | "secretKeyRef" | "secret" => ("Secret", Some("name")),
            "secretName" => ("Secret", None),
            "persistentVolumeClaim" => ("PersistentVolumeClaim", Some("claimName")),
            "serviceAccountName" => ("ServiceAccount", None),
            "service" | "backendRefs" => ("Service", Some("name")),
            "serviceName" => ("Service", None),
            _ => return None,
        };
        Some(Self { kind, name_field })
    }

    fn name_in<'v>(&self, value: &'v Value) -> &'v str {
        match self.name_field {
            Some(field) => string(&value[field]),
            None => string(value),
        }
    }
}

fn read_nested_references(value: &Value, resource: &mut Resource) {
    for element in elements(value) {
        read_nested_references(element, resource);
    }
    let Some(fields) = value.as_object() else { return };
    for (key, inner) in fields {
        if let Some(reference) = Reference::by_key(key) {
            // The key holds either a list of references or a single one.
            for target in elements(inner).iter().chain([inner]) {
                resource.needs("uses", reference.kind, reference.name_in(target));
            }
        }
        read_nested_references(inner, resource);
    }
}

/// A kustomization is a resource, and so is each object that it generates.
pub fn read_kustomization(object: &Value, line: u32, rows: &mut Vec<Wiring>) {
    let mut kustomization = Resource::new(rows, line, "Kustomization", "", "", &object.to_string());
    for path in INCLUDES.into_iter().flat_map(|key| names(&object[key])) {
        // A patch can be written in place, and a remote's address can hold a token.
        if !path.contains(['\n', '@', '?']) {
            kustomization.needs("includes", needed::FILE, path);
        }
    }
    for (key, kind) in GENERATORS {
        for generator in elements(&object[key]) {
            let mut generated = Resource::new(rows, line, kind, "", string(&generator["name"]), &generator.to_string());
            for literal in names(&generator["literals"]) {
                generated.declares(literal);
            }
        }
    }
}
