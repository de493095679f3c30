//! The settings of the requirements feature, which are the `[trace]` table of `sdl.toml`.
//!
//! The comments on these types are the descriptions in `schemas/config.schema.json`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::kinds::{ItemType, Level};

/// Requirements traceability.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Conventions to read beside the built-in IDs.
    pub presets: Vec<Preset>,
    /// Levels that the project does without, and that are never reported as missing.
    pub waive: Vec<Level>,
    /// The category in a requirement's ID to its domain.
    pub domains: BTreeMap<String, String>,
    /// A phase's number to its layer.
    pub layers: BTreeMap<String, String>,
    pub patterns: Vec<Pattern>,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Preset {
    Openfasttrace,
    SpecKit,
    Kiro,
    AdrTools,
    FrBr,
}

/// Another kind of ID. Its expressions see text without Markdown's marks.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    #[serde(rename = "type")]
    pub kind: ItemType,
    /// The ID, from groups such as `$1` or `${name}`. It starts with `{folder}/` or `{file}/` if numbering restarts.
    #[serde(default = "whole_match")]
    pub id: String,
    /// The documents that can define it, as `.gitignore`-style patterns. The default is all.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Matches the start of a definition. Without it, `reference` defines wherever a built-in ID would.
    pub definition: Option<String>,
    /// What `definition` is tried on. The default is headings, items and rows.
    pub form: Option<Form>,
    /// Matches a use in a document, comment or commit.
    pub reference: Option<String>,
    /// The files in which `reference` counts. The default is all, and commits.
    #[serde(default)]
    pub reference_paths: Vec<String>,
    /// `reference` counts only inside a match of this.
    pub within: Option<String>,
    /// Between artifacts of one type, the one that is named depends on the one that names it.
    #[serde(default)]
    pub reversed: bool,
    /// The number that ends an ID is padded with zeros to this width.
    pub digits: Option<u8>,
}

/// Where a definition stands, the best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    File,
    Heading,
    Item,
    Row,
    Paragraph,
}

fn whole_match() -> String {
    "$0".into()
}
