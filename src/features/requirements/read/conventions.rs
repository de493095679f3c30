//! Gathers every kind of ID that a repository uses: the built-in ones, and the patterns of its settings and presets.
//!
//! Invariant: a pattern wins over a built-in ID that starts at the same place, and an earlier pattern over a later
//! one. The user's own patterns come before those of presets.

use std::collections::BTreeMap;

use super::ids::{self, Found};
use super::pattern::{CompiledPattern, Lead};
use crate::base::config::requirements::{Form, Preset, Settings};

/// The most patterns that the settings may list. Those of presets do not count.
const MAX_PATTERNS: usize = 50;

#[derive(Debug, Default)]
pub struct Conventions {
    /// The settings, with what their presets waive. Their patterns have moved to `patterns`.
    pub(super) settings: Settings,
    patterns: Vec<CompiledPattern>,
}

/// The conventions that hold in one file.
pub(super) struct InFile<'c> {
    path: &'c str,
    /// The patterns whose items this file can define.
    defining: Vec<&'c CompiledPattern>,
    /// The patterns whose items this file can name.
    referring: Vec<&'c CompiledPattern>,
}

impl Conventions {
    /// The error says what is wrong with the settings.
    pub fn new(mut settings: Settings) -> Result<Self, String> {
        if settings.patterns.len() > MAX_PATTERNS {
            return Err(format!("trace.patterns has over {MAX_PATTERNS} entries"));
        }
        if let Some(phase) = settings.layers.keys().find(|phase| phase.parse::<u32>().is_err()) {
            return Err(format!("the keys of trace.layers are phase numbers, and `{phase}` is none"));
        }
        let mut written = std::mem::take(&mut settings.patterns);
        for &preset in &settings.presets {
            let added = preset_settings(preset);
            written.extend(added.patterns);
            settings.waive.extend(added.waive);
        }
        let mut patterns = Vec::new();
        for (at, pattern) in written.into_iter().enumerate() {
            let compiled = CompiledPattern::new(pattern);
            patterns.push(compiled.map_err(|cause| format!("trace pattern {}: {cause}", at + 1))?);
        }
        Ok(Self { settings, patterns })
    }

    /// For a commit message, `path` is empty.
    pub(super) fn in_file<'c>(&'c self, path: &'c str) -> InFile<'c> {
        InFile {
            path,
            defining: self.patterns.iter().filter(|pattern| pattern.defines_in(path)).collect(),
            referring: self.patterns.iter().filter(|pattern| pattern.refers_in(path)).collect(),
        }
    }
}

fn preset_settings(preset: Preset) -> Settings {
    let mut all: BTreeMap<String, Settings> = toml::from_str(include_str!("presets.toml")).expect("a test reads it");
    all.remove(&preset.to_string()).expect("each preset is there")
}

impl InFile<'_> {
    /// A quick test for whether `text` may name an item. It spares most files a parse.
    pub fn may_be_in(&self, text: &str) -> bool {
        ids::may_be_in(text) || self.referring.iter().any(|pattern| pattern.may_be_in(text))
    }

    pub fn has_patterns(&self) -> bool {
        !self.defining.is_empty() || !self.referring.is_empty()
    }

    /// Finds the IDs of every kind, in the order of the text. Of two that overlap, only the first is kept.
    pub fn find_all(&self, text: &str) -> Vec<Found> {
        let mut all: Vec<Found> = self.referring.iter().flat_map(|pattern| pattern.references(text)).collect();
        all.extend(ids::find_all(text));
        all.sort_by_key(|found| found.span.start);
        all.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        all
    }

    /// The ID that `text` starts with, if a block of this form can define it. A range or a list defines nothing.
    pub fn lead(&self, text: &str, form: Form) -> Option<Lead> {
        if let Some(lead) = self.defining.iter().find_map(|pattern| pattern.lead(text, form, self.path)) {
            return Some(lead);
        }
        if form == Form::Paragraph {
            return None;
        }
        let found = ids::find_all(text).into_iter().next()?;
        if found.span.start != 0 || !found.is_single() {
            return None;
        }
        Some(Lead { found, is_explicit: false })
    }
}
