//! Finds the files that a template's pattern means. `templates` explains the patterns.
//!
//! Invariant: a search looks only at the files that match and lie nearest to the renderer, and at few of those.

use std::iter;

use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{FileId, Unit};
use crate::base::paths;
use crate::semantics::facts::special;

/// More matches than this, all equally near, say nothing.
const MAX_MATCHES: usize = 64;

#[derive(Clone, Copy)]
struct Template<'a> {
    path: &'a str,
    file: FileId,
}

#[derive(Default)]
pub struct TemplateFiles<'a> {
    all: FxHashSet<FileId>,
    /// `a/b.html` is listed under `a/b` and `b`. Each list is sorted by path.
    by_tail: FxHashMap<&'a str, Vec<Template<'a>>>,
}

impl<'a> TemplateFiles<'a> {
    pub(super) fn new(units: &'a [Unit<'a>]) -> Self {
        let mut files = Self::default();
        for (file, unit) in (0..).map(FileId).zip(units) {
            if unit.facts.is_marked(special::TEMPLATE) {
                files.add(unit.path, file);
            }
        }
        files
    }

    /// The paths must be sorted. The id of each file is its position among them.
    pub fn of_paths(paths: &[&'a str]) -> Self {
        let mut files = Self::default();
        for (file, path) in (0..).map(FileId).zip(paths) {
            files.add(path, file);
        }
        files
    }

    fn add(&mut self, path: &'a str, file: FileId) {
        self.all.insert(file);
        let (bare, _) = split_ending(path);
        for start in iter::once(0).chain(bare.match_indices('/').map(|(slash, _)| slash + 1)) {
            self.by_tail.entry(&bare[start..]).or_default().push(Template { path, file });
        }
    }

    pub fn has(&self, file: FileId) -> bool {
        self.all.contains(&file)
    }

    /// The templates that `pattern` means in the file at the path `renderer`.
    pub fn find(&self, renderer: &str, pattern: &str) -> Vec<FileId> {
        let (own_stem, _) = split_ending(paths::file_name(renderer));
        for alternative in pattern.replace("{stem}", own_stem).split('|') {
            let is_relative = alternative.starts_with("./") || alternative.starts_with("../");
            let matches =
                if is_relative { self.beside(renderer, alternative) } else { self.nearest(renderer, alternative) };
            if !matches.is_empty() {
                return least_deep(matches);
            }
        }
        Vec::new()
    }

    fn beside(&self, renderer: &str, relative: &str) -> Vec<Template<'a>> {
        let Some(path) = paths::join(paths::parent(renderer), relative) else { return Vec::new() };
        let (bare, _) = split_ending(&path);
        self.matches(&path, &format!("{bare}."))
    }

    fn nearest(&self, renderer: &str, tail: &str) -> Vec<Template<'a>> {
        let folders = renderer.rmatch_indices('/').map(|(slash, _)| &renderer[..=slash]).chain([""]);
        folders.map(|folder| self.matches(tail, folder)).find(|matches| !matches.is_empty()).unwrap_or_default()
    }

    /// The templates whose paths end with `tail` and begin with `start`.
    fn matches(&self, tail: &str, start: &str) -> Vec<Template<'a>> {
        let (bare, ending) = split_ending(tail);
        let Some(listed) = self.by_tail.get(bare) else { return Vec::new() };
        let from_start = &listed[listed.partition_point(|template| template.path < start)..];
        let inside = &from_start[..from_start.partition_point(|template| template.path.starts_with(start))];
        if inside.len() > MAX_MATCHES {
            return Vec::new();
        }
        let mut matches = inside.to_vec();
        matches.retain(|template| ending == ".*" || split_ending(template.path).1 == ending);
        matches
    }
}

/// Keeps the matches in the least deep folder, unless two folders are equally deep.
fn least_deep(mut matches: Vec<Template>) -> Vec<FileId> {
    let depth = |template: &Template| template.path.matches('/').count();
    let least = matches.iter().map(depth).min();
    matches.retain(|template| Some(depth(template)) == least);
    if matches.iter().any(|template| paths::parent(template.path) != paths::parent(matches[0].path)) {
        return Vec::new();
    }
    matches.iter().map(|template| template.file).collect()
}

/// Gives `a/show` and `.html.erb` for `a/show.html.erb`.
fn split_ending(path: &str) -> (&str, &str) {
    let name = paths::file_name(path);
    path.split_at(path.len() - name.len() + name.find('.').unwrap_or(name.len()))
}
