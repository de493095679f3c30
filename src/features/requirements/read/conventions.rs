//! Every kind of ID that a repository uses: the built-in ones, and the patterns of its settings.

use std::collections::BTreeMap;
use std::ops::Range;

use ignore::gitignore::Gitignore;
use regex::{Captures, Regex, RegexBuilder};

use super::Mention;
use super::ids::{self, Found};
use crate::base::config::requirements::Preset;
use crate::base::config::requirements::{Form, Pattern, Settings};
use crate::base::paths;
use crate::source::compile_patterns;

const MAX_PATTERNS: usize = 50;
const MAX_COMPILED_BYTES: usize = 2 << 20;
const MAX_ID_CHARS: usize = 200;

#[derive(Debug, Default)]
pub struct Conventions {
    /// With those of its presets.
    pub(super) settings: Settings,
    patterns: Vec<Compiled>,
}

#[derive(Debug)]
struct Compiled {
    pattern: Pattern,
    paths: Gitignore,
    reference_paths: Gitignore,
    definition: Option<Regex>,
    reference: Option<Regex>,
    within: Option<Regex>,
}

/// The conventions that hold in one file.
pub(super) struct InFile<'c> {
    path: &'c str,
    defining: Vec<&'c Compiled>,
    referring: Vec<&'c Compiled>,
}

/// An ID that starts a block.
pub(super) struct Lead {
    pub found: Found,
    /// A pattern's own `definition` matched, so the block needs no checkbox or bold type.
    pub is_explicit: bool,
}

impl Conventions {
    /// The error names what is wrong with the settings.
    pub fn new(mut settings: Settings) -> Result<Self, String> {
        if settings.patterns.len() > MAX_PATTERNS {
            return Err(format!("trace.patterns has over {MAX_PATTERNS} entries"));
        }
        if let Some(phase) = settings.layers.keys().find(|phase| phase.parse::<u32>().is_err()) {
            return Err(format!("the keys of trace.layers are phase numbers, and `{phase}` is none"));
        }
        for preset in settings.presets.clone().into_iter().map(preset_settings) {
            settings.patterns.extend(preset.patterns);
            settings.waive.extend(preset.waive);
        }
        let compile =
            |(at, pattern)| Compiled::new(pattern).map_err(|cause| format!("trace pattern {}: {cause}", at + 1));
        let patterns = std::mem::take(&mut settings.patterns).into_iter().enumerate().map(compile);
        Ok(Self { patterns: patterns.collect::<Result<_, _>>()?, settings })
    }

    /// The path of a commit is empty.
    pub(super) fn in_file<'c>(&'c self, path: &'c str) -> InFile<'c> {
        let those = |globs: fn(&Compiled) -> &Gitignore| {
            let applies =
                |globs: &Gitignore| globs.is_empty() || globs.matched_path_or_any_parents(path, false).is_ignore();
            self.patterns.iter().filter(|compiled| applies(globs(compiled))).collect()
        };
        InFile { path, defining: those(|each| &each.paths), referring: those(|each| &each.reference_paths) }
    }
}

fn preset_settings(preset: Preset) -> Settings {
    let mut all: BTreeMap<String, Settings> = toml::from_str(include_str!("presets.toml")).expect("a test reads it");
    all.remove(&preset.to_string()).expect("each preset is there")
}

impl Compiled {
    fn new(pattern: Pattern) -> Result<Self, String> {
        let regex = |source: &Option<String>| {
            let build = |source| RegexBuilder::new(source).multi_line(true).size_limit(MAX_COMPILED_BYTES).build();
            source.as_deref().map(build).transpose().map_err(|cause| cause.to_string())
        };
        let globs =
            |lines: &[String]| compile_patterns(lines.iter().map(String::as_str)).map_err(|cause| cause.to_string());
        let compiled = Self {
            paths: globs(&pattern.paths)?,
            reference_paths: globs(&pattern.reference_paths)?,
            definition: regex(&pattern.definition)?,
            reference: regex(&pattern.reference)?,
            within: regex(&pattern.within)?,
            pattern,
        };
        let expressions: Vec<&Regex> = compiled.definition.iter().chain(&compiled.reference).collect();
        if expressions.is_empty() {
            return Err("it needs a `definition` or a `reference`".into());
        }
        for after in compiled.pattern.id.split('$').skip(1) {
            let group =
                after.trim_start_matches('{').split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
            let has_it = |regex: &&Regex| match group.parse::<usize>() {
                Ok(number) => number < regex.captures_len(),
                Err(_) => regex.capture_names().any(|name| name == Some(group)),
            };
            if !expressions.iter().all(has_it) {
                return Err(format!("`id` uses the group `{group}`, which its expressions must all have"));
            }
        }
        Ok(compiled)
    }

    /// What numbering restarts in, and the rest of the template.
    fn template(&self) -> (Option<&str>, &str) {
        match self.pattern.id.split_once('/') {
            Some((place @ ("{folder}" | "{file}"), rest)) => (Some(place), rest),
            _ => (None, &self.pattern.id),
        }
    }

    fn found(&self, groups: &Captures, text: &str, offset: usize) -> Option<Found> {
        let (matched, (place, template)) = (groups.get(0)?.range(), self.template());
        let span = offset + matched.start..offset + matched.end;
        let mut id = String::new();
        groups.expand(template, &mut id);
        let (stem, number) = id.split_at(id.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        if let Some(digits) = self.pattern.digits.filter(|_| !number.is_empty()) {
            id = format!("{stem}{:0>width$}", number.trim_start_matches('0'), width = digits.into());
        }
        let is_of_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        let written = text[..span.start].strip_suffix('/').and_then(|before| before.rsplit(|c| !is_of_name(c)).next());
        let mention = Mention {
            within: place.map(|_| written.unwrap_or("").into()),
            revision: groups.name("revision").map(|revision| revision.as_str().into()),
            is_reversed: self.pattern.reversed,
            is_of_test: groups.name("test").is_some(),
            is_tentative: false,
            id,
        };
        let is_usable = !span.is_empty() && (1..=MAX_ID_CHARS).contains(&mention.id.chars().count());
        is_usable.then(|| Found::single(span, self.pattern.kind, mention))
    }

    fn references(&self, text: &str) -> Vec<Found> {
        let Some(reference) = &self.reference else { return Vec::new() };
        let stretches: Vec<Range<usize>> = match &self.within {
            Some(within) => within.find_iter(text).map(|found| found.range()).collect(),
            None => std::iter::once(0..text.len()).collect(),
        };
        let inside = |stretch: Range<usize>| {
            let start = stretch.start;
            reference.captures_iter(&text[stretch]).filter_map(move |groups| self.found(&groups, text, start))
        };
        stretches.into_iter().flat_map(inside).collect()
    }
}

impl InFile<'_> {
    /// A quick test that spares most files a parse.
    pub fn may_be_in(&self, text: &str) -> bool {
        let has_match = |each: &&Compiled| each.reference.as_ref().is_some_and(|regex| regex.is_match(text));
        ids::may_be_in(text) || self.referring.iter().any(has_match)
    }

    pub fn has_patterns(&self) -> bool {
        !self.defining.is_empty() || !self.referring.is_empty()
    }

    /// In order. Where two overlap, a pattern comes before a built-in ID.
    pub fn find_all(&self, text: &str) -> Vec<Found> {
        let mut found: Vec<Found> = self.referring.iter().flat_map(|each| each.references(text)).collect();
        found.extend(ids::find_all(text));
        found.sort_by_key(|each| each.span.start);
        found.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        found
    }

    /// The one ID that `text` starts with, in full.
    pub fn lead(&self, text: &str, form: Form) -> Option<Lead> {
        let by_pattern = self.defining.iter().find_map(|each| {
            let is_explicit = each.definition.is_some();
            let suits = match each.pattern.form {
                Some(own) => own == form,
                None => form != Form::Paragraph && (form != Form::File || !is_explicit),
            };
            let regex = each.definition.as_ref().or(each.reference.as_ref().filter(|_| each.within.is_none()));
            let mut found = each.found(&regex.filter(|_| suits)?.captures(text)?, text, 0)?;
            let place = match each.template().0 {
                Some("{file}") => paths::without_extension(paths::file_name(self.path)),
                Some(_) => paths::file_name(paths::parent(self.path)),
                None => "",
            };
            if !place.is_empty() {
                found.first.id = format!("{place}/{}", found.first.id);
            }
            (found.span.start == 0).then_some(Lead { found, is_explicit })
        });
        by_pattern.or_else(|| {
            let found = ids::find_all(text).into_iter().next().filter(|_| form != Form::Paragraph)?;
            (found.span.start == 0 && found.is_single()).then_some(Lead { found, is_explicit: false })
        })
    }
}
