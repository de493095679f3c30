//! Reads `sdl.toml` into plain data. The names of languages and the patterns in it are checked by the code that uses them.
//!
//! Invariant: the file is part of the indexed tree, which is not trusted. So no setting can name a program, an
//! endpoint or a path outside the tree.

pub mod accepted;
mod aliases;
mod api;
pub mod requirements;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::{Error, Result};
pub use aliases::Aliases;
pub use api::ApiSettings;
use requirements::Settings;

pub const FILE_NAME: &str = "sdl.toml";
const DEFAULT_MAX_FILE_BYTES: u64 = 2 << 20;
/// A syntax tree takes about 50 times its source in memory.
const LARGEST_MAX_FILE_BYTES: u64 = 64 << 20;

/// The optional `sdl.toml` at the root of the indexed tree.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// If not empty, only files that match one of these `.gitignore`-style patterns are indexed.
    pub include: Vec<String>,
    /// Files that match one of these `.gitignore`-style patterns are left out.
    pub exclude: Vec<String>,
    /// Larger files are recorded as skipped.
    #[schemars(range(min = 1, max = LARGEST_MAX_FILE_BYTES))]
    pub max_file_bytes: u64,
    /// File extension to language name, ahead of the built-in extensions.
    pub languages: BTreeMap<String, String>,
    /// The start of an import, to the file or folder that it stands for. An alias comes ahead of a language's rules.
    pub aliases: Aliases,
    /// What is public, where the manifests do not tell.
    pub api: ApiSettings,
    pub trace: Settings,
    /// The hash of the file's text, or `None` if the tree has no such file.
    #[serde(skip)]
    pub digest: Option<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            include: Vec::new(),
            exclude: Vec::new(),
            max_file_bytes: DEFAULT_MAX_FILE_BYTES,
            languages: BTreeMap::new(),
            aliases: Aliases::default(),
            api: ApiSettings::default(),
            trace: Settings::default(),
            digest: None,
        }
    }
}

impl Config {
    pub fn parse(text: &str) -> Result<Self> {
        let mut config: Self =
            toml::from_str(text).map_err(|cause| invalid(cause.to_string().trim_end()).caused_by(cause))?;
        if !(1..=LARGEST_MAX_FILE_BYTES).contains(&config.max_file_bytes) {
            return Err(invalid(&format!("max_file_bytes must be 1 to {LARGEST_MAX_FILE_BYTES}")));
        }
        // People write an extension as `py`, `.py` or `*.PY`.
        config.languages = std::mem::take(&mut config.languages)
            .into_iter()
            .map(|(extension, name)| (extension.trim_start_matches(['*', '.']).to_lowercase(), name.to_lowercase()))
            .collect();
        config.aliases = config.aliases.checked().map_err(|fault| invalid(&fault))?;
        config.api.check().map_err(|fault| invalid(&fault))?;
        config.digest = Some(blake3::hash(text.as_bytes()).to_hex().to_string());
        Ok(config)
    }
}

/// The error for any fault in the file.
pub fn invalid(cause: &str) -> Error {
    Error::input(format!("{FILE_NAME} is not valid: {cause}"))
        .hint(format!("correct {FILE_NAME} (and commit it, to build a revision), then run `sdl build` again"))
}
