//! Compiles one of the `[[trace.patterns]]` of `sdl.toml`, and finds the IDs that it describes.
//!
//! Invariant: a pattern comes from the indexed repository, so it is not trusted. The size of its compiled expressions
//! and the length of the IDs that it makes are both bounded.

use ignore::gitignore::Gitignore;
use regex::{Captures, Regex, RegexBuilder};

use super::facts::Mention;
use super::ids::Found;
use crate::base::config::requirements::{Form, Pattern};
use crate::base::paths;
use crate::source::compile_patterns;

const MAX_COMPILED_BYTES: usize = 2 << 20;
const MAX_ID_CHARS: usize = 200;

/// The fields are the compiled forms of those in [`Pattern`] that have the same names.
#[derive(Debug)]
pub struct CompiledPattern {
    written: Pattern,
    paths: Gitignore,
    reference_paths: Gitignore,
    definition: Option<Regex>,
    reference: Option<Regex>,
    within: Option<Regex>,
}

/// An ID that starts a block, and so may define an item. It is in full, with its folder or file if it needs one.
pub struct Lead {
    pub found: Found,
    /// A pattern's own `definition` matched, so a list item needs no checkbox or bold type.
    pub is_explicit: bool,
}

/// Where the numbers of a pattern's IDs are unique.
#[derive(PartialEq)]
enum Numbering {
    Repository,
    Folder,
    File,
}

/// A pattern's `id`, such as `{folder}/US$1`, in its two parts.
struct Template<'p> {
    numbering: Numbering,
    /// The text that the groups of a match are put into, such as `US$1`.
    text: &'p str,
}

impl CompiledPattern {
    /// The error says what is wrong with the pattern.
    pub fn new(written: Pattern) -> Result<Self, String> {
        let pattern = Self {
            paths: compile_globs(&written.paths)?,
            reference_paths: compile_globs(&written.reference_paths)?,
            definition: compile_regex(written.definition.as_deref())?,
            reference: compile_regex(written.reference.as_deref())?,
            within: compile_regex(written.within.as_deref())?,
            written,
        };
        pattern.check_expressions()?;
        Ok(pattern)
    }

    /// Checks that there is an expression to make an ID from, and that each has the groups that `id` uses.
    fn check_expressions(&self) -> Result<(), String> {
        let expressions: Vec<&Regex> = self.definition.iter().chain(&self.reference).collect();
        if expressions.is_empty() {
            return Err("it needs a `definition` or a `reference`".into());
        }
        for after_dollar in self.written.id.split('$').skip(1) {
            let ends_name = |c: char| !c.is_alphanumeric() && c != '_';
            let group = after_dollar.trim_start_matches('{').split(ends_name).next().unwrap_or("");
            if !expressions.iter().all(|expression| has_group(expression, group)) {
                return Err(format!("`id` uses the group `{group}`, which its expressions must all have"));
            }
        }
        Ok(())
    }

    pub fn defines_in(&self, path: &str) -> bool {
        admits(&self.paths, path)
    }

    pub fn refers_in(&self, path: &str) -> bool {
        admits(&self.reference_paths, path)
    }

    /// A quick test for whether `text` may hold a reference.
    pub fn may_be_in(&self, text: &str) -> bool {
        self.reference.as_ref().is_some_and(|reference| reference.is_match(text))
    }

    pub fn references(&self, text: &str) -> Vec<Found> {
        let Some(reference) = &self.reference else { return Vec::new() };
        let references_in = |stretch, offset| {
            reference.captures_iter(stretch).filter_map(move |groups| self.id_of_match(&groups, text, offset))
        };
        let Some(within) = &self.within else { return references_in(text, 0).collect() };
        within.find_iter(text).flat_map(|stretch| references_in(stretch.as_str(), stretch.start())).collect()
    }

    /// The ID that `text` starts with, if a block of this form in the file at `path` can define it.
    pub fn lead(&self, text: &str, form: Form, path: &str) -> Option<Lead> {
        if !self.can_define_as(form) {
            return None;
        }
        let groups = self.defining_expression()?.captures(text)?;
        let mut found = self.id_of_match(&groups, text, 0)?;
        if found.span.start != 0 {
            return None;
        }
        let place = match self.template().numbering {
            Numbering::Repository => "",
            Numbering::Folder => paths::file_name(paths::parent(path)),
            Numbering::File => paths::without_extension(paths::file_name(path)),
        };
        if !place.is_empty() {
            found.first.id = format!("{place}/{}", found.first.id);
        }
        Some(Lead { found, is_explicit: self.definition.is_some() })
    }

    fn can_define_as(&self, form: Form) -> bool {
        if let Some(only_form) = self.written.form {
            return form == only_form;
        }
        match form {
            Form::Heading | Form::Item | Form::Row => true,
            // Without a `definition`, the pattern defines wherever a built-in ID would.
            Form::File => self.definition.is_none(),
            Form::Paragraph => false,
        }
    }

    /// `reference` stands in for a missing `definition`, unless it counts only inside a match of `within`.
    fn defining_expression(&self) -> Option<&Regex> {
        if self.definition.is_none() && self.within.is_none() {
            return self.reference.as_ref();
        }
        self.definition.as_ref()
    }

    fn template(&self) -> Template<'_> {
        match self.written.id.split_once('/') {
            Some(("{folder}", text)) => Template { numbering: Numbering::Folder, text },
            Some(("{file}", text)) => Template { numbering: Numbering::File, text },
            _ => Template { numbering: Numbering::Repository, text: &self.written.id },
        }
    }

    /// Makes an ID of a match, without its folder or file. The search that gave `groups` began at `offset` in `text`.
    fn id_of_match(&self, groups: &Captures, text: &str, offset: usize) -> Option<Found> {
        let matched = groups.get(0)?;
        let span = offset + matched.start()..offset + matched.end();
        let template = self.template();
        let mut id = String::new();
        groups.expand(template.text, &mut id);
        if let Some(width) = self.written.digits {
            id = with_padded_number(id, width.into());
        }
        if span.is_empty() || id.is_empty() || id.chars().count() > MAX_ID_CHARS {
            return None;
        }
        let within = match template.numbering {
            Numbering::Repository => None,
            Numbering::Folder | Numbering::File => Some(place_at_end_of(&text[..span.start]).into()),
        };
        let mention = Mention {
            id,
            is_tentative: false,
            within,
            revision: groups.name("revision").map(|revision| revision.as_str().into()),
            is_reversed: self.written.reversed,
            is_of_test: groups.name("test").is_some(),
        };
        Some(Found::single(span, self.written.kind, mention))
    }
}

fn compile_globs(globs: &[String]) -> Result<Gitignore, String> {
    compile_patterns(globs.iter().map(String::as_str)).map_err(|cause| cause.to_string())
}

fn compile_regex(source: Option<&str>) -> Result<Option<Regex>, String> {
    let Some(source) = source else { return Ok(None) };
    let regex = RegexBuilder::new(source).multi_line(true).size_limit(MAX_COMPILED_BYTES).build();
    regex.map(Some).map_err(|cause| cause.to_string())
}

/// `group` is the number or the name of a group.
fn has_group(expression: &Regex, group: &str) -> bool {
    match group.parse::<usize>() {
        Ok(number) => number < expression.captures_len(),
        Err(_) => expression.capture_names().any(|name| name == Some(group)),
    }
}

/// Whether `path` matches the globs. Without any globs, every path does.
fn admits(globs: &Gitignore, path: &str) -> bool {
    globs.is_empty() || globs.matched_path_or_any_parents(path, false).is_ignore()
}

/// Gives the number that ends an ID as many leading zeros as make it `width` digits: `ADR-0005` for `ADR-5` and 4.
fn with_padded_number(id: String, width: usize) -> String {
    let stem = id.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = &id[stem.len()..];
    if number.is_empty() {
        return id;
    }
    format!("{stem}{:0>width$}", number.trim_start_matches('0'))
}

/// The folder or file that is written just before an ID: `001-search` for `see 001-search/`. It may be empty.
fn place_at_end_of(before_id: &str) -> &str {
    let Some(before_slash) = before_id.strip_suffix('/') else { return "" };
    let is_of_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    before_slash.rsplit(|c| !is_of_name(c)).next().unwrap_or("")
}
