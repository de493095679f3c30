//! Finds the resources and variables that Dockerfiles, Compose, Kubernetes and Kustomize files declare.
//!
//! Invariant: of a variable, only the name reaches a row. Its value may be a secret, and counts only towards the hash
//! of its resource.

mod compose;
mod dockerfile;
mod kubernetes;
mod resource;
mod yaml;

use crate::base::paths;
use crate::semantics::facts::Wiring;
use resource::Resource;

/// What a resource can need besides another resource by its kind and name.
pub mod needed {
    /// A file, named by its path from the folder of the file that needs it.
    pub const FILE: &str = "file";
    /// A container image, named without its tag.
    pub const IMAGE: &str = "image";
    /// The workloads that have all of some labels, which are written as `a=1,b=2`.
    pub const LABELS: &str = "labels";
}

enum Format {
    Compose,
    Kubernetes,
    Kustomization,
    Dockerfile,
    /// A file such as `.env.example`. Only templates come this far; the other `.env` files are secrets.
    EnvTemplate,
}

impl Format {
    fn of(path: &str, text: &str) -> Option<Self> {
        let name = paths::file_name(path).to_lowercase();
        let extension = paths::extension(&name);
        if matches!(extension, "yaml" | "yml")
            && let Some(format) = Self::of_yaml(&name, text)
        {
            return Some(format);
        }
        // `Dockerfile.md` and `Dockerfile.dockerignore` are only about a Dockerfile.
        if matches!(extension, "md" | "dockerignore") {
            return None;
        }
        let first_part = name.split('.').next().unwrap_or_default();
        if [first_part, extension].iter().any(|part| matches!(*part, "dockerfile" | "containerfile")) {
            return Some(Self::Dockerfile);
        }
        if name.starts_with(".env.") { Some(Self::EnvTemplate) } else { None }
    }

    fn of_yaml(name: &str, text: &str) -> Option<Self> {
        let has_top_level_key = |key: &str| text.starts_with(key) || text.contains(&format!("\n{key}"));
        if name.contains("compose") && has_top_level_key("services:") {
            Some(Self::Compose)
        } else if paths::without_extension(name) == "kustomization" {
            Some(Self::Kustomization)
        } else if has_top_level_key("apiVersion:") && has_top_level_key("kind:") {
            Some(Self::Kubernetes)
        } else {
            None
        }
    }
}

/// The rows of the file at `path`. A file that says nothing of deployment has none.
pub fn rows(path: &str, text: &str) -> Vec<Wiring> {
    let mut rows = Vec::new();
    match Format::of(path, text) {
        Some(Format::Compose) => {
            yaml::read_documents(text, &mut rows, |document, _, rows| compose::read(document, text, rows));
        }
        Some(Format::Kubernetes) => yaml::read_documents(text, &mut rows, kubernetes::read_object),
        Some(Format::Kustomization) => yaml::read_documents(text, &mut rows, kubernetes::read_kustomization),
        Some(Format::Dockerfile) => dockerfile::read(text, &mut rows),
        Some(Format::EnvTemplate) => read_env_template(text, &mut rows),
        None => {}
    }
    rows
}

fn read_env_template(text: &str, rows: &mut Vec<Wiring>) {
    let mut file = Resource::new(rows, 1, "EnvFile", "", "", "");
    for (line, number) in text.lines().zip(1..) {
        if line.contains('=') {
            file.move_to_line(number);
            file.declares(line.trim_start_matches("export "));
        }
    }
}
