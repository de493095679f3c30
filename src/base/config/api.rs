//! Reads `[api]`, with which a project says what its public surface is, where its manifests do not tell.
//!
//! Invariant: the settings change no table. An index only carries them, for the delta to apply.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ApiSettings {
    /// Nothing is public, apart from what `include` names.
    pub application: bool,
    /// What these files export is public, whatever their manifests say. The patterns are in the style of `.gitignore`.
    pub include: Vec<String>,
    /// Nothing in these files is public. This comes ahead of `include`.
    pub exclude: Vec<String>,
}

impl ApiSettings {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// Says what is wrong with a pattern that could never name a file of the tree.
    pub(super) fn check(&self) -> Result<(), String> {
        for (list, patterns) in [("include", &self.include), ("exclude", &self.exclude)] {
            for pattern in patterns {
                if pattern.trim().is_empty() || pattern.starts_with('#') {
                    return Err(format!(
                        "`{pattern}` in api.{list} matches nothing; write a pattern such as \"src/sdk/\""
                    ));
                }
                if pattern.split('/').any(|part| part == "..") {
                    return Err(format!("`{pattern}` in api.{list} leads outside the tree"));
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::base::config::Config;

    #[test]
    fn a_faulty_setting_is_named() {
        for (line, named) in [
            ("include = ['../x']", "api.include"),
            ("exclude = ['']", "api.exclude"),
            ("application = 'yes'", "expected a boolean"),
            ("public = ['x']", "unknown field `public`"),
        ] {
            let error = Config::parse(&format!("[api]\n{line}")).unwrap_err();
            assert!(error.to_string().contains(named), "{error}");
        }
    }
}
