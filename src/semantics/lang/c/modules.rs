//! Finds the header behind an `#include`. It searches as a compiler would, with the folders from
//! `compile_commands.json`, and failing that picks the nearest file whose path ends the right way.
//!
//! Invariant: an include has at most one header. Ties go to the lowest file id, so the choice does
//! not depend on the order of a hash map.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::compile_commands;
use super::manifests::Dependencies;
use super::standard_headers::is_standard;
use crate::base::kinds::Provenance;
use crate::base::paths;
use crate::semantics::lang::packages::Packages;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

struct Headers<'a> {
    units: &'a [Unit<'a>],
    namespaces: Packages<'a>,
    dependencies: Dependencies,
    by_path: FxHashMap<&'a str, FileId>,
    by_file_name: FxHashMap<&'a str, Vec<FileId>>,
    /// The folders of each file's `-I` flags.
    search_paths: FxHashMap<FileId, Vec<String>>,
    /// The headers that each file includes directly, indexed by [`FileId`].
    includes: Vec<Vec<FileId>>,
}

/// An `#include` line, and the file that has it.
#[derive(Clone, Copy)]
struct Include<'a> {
    from: FileId,
    from_path: &'a str,
    /// The header's path, without its quotes or angle brackets.
    written: &'a str,
    is_quoted: bool,
}

/// A file whose path ends as an include does. The greatest is the best, comparing the fields in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// How many folders it shares with the file that includes it.
    shared_depth: usize,
    depth: Reverse<usize>,
    file: Reverse<FileId>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let mut by_file_name: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
    for (path, file) in layout.paths() {
        by_file_name.entry(paths::file_name(path)).or_default().push(file);
    }
    let by_path = layout.paths().collect();
    let search_paths = compile_commands::search_paths(layout, &by_path);
    let mut headers = Headers {
        units: layout.units,
        namespaces: Packages::new(layout),
        dependencies: Dependencies::new(layout),
        by_path,
        by_file_name,
        search_paths,
        includes: vec![Vec::new(); layout.units.len()],
    };

    let includes: Vec<Vec<FileId>> = layout.files.par_iter().map(|&file| headers.included_by(file)).collect();
    for (file, included) in layout.files.iter().zip(includes) {
        headers.includes[file.index()] = included;
    }
    Box::new(headers)
}

impl Headers<'_> {
    fn included_by(&self, file: FileId) -> Vec<FileId> {
        let specifiers = self.units[file.index()].facts.imports();
        specifiers.filter_map(|specifier| self.header(file, specifier)).collect()
    }

    /// `specifier` has its quotes or angle brackets.
    fn header(&self, from: FileId, specifier: &str) -> Option<FileId> {
        let include = Include {
            from,
            from_path: self.units[from.index()].path,
            written: specifier.trim_matches(['"', '<', '>']),
            is_quoted: specifier.starts_with('"'),
        };
        self.search_like_compiler(include).or_else(|| self.guess_by_path_end(include))
    }

    fn search_like_compiler(&self, include: Include) -> Option<FileId> {
        if include.is_quoted
            && let Some(sibling) = self.file_in(paths::parent(include.from_path), include.written)
        {
            return Some(sibling);
        }
        let folders = self.search_paths.get(&include.from)?;
        folders.iter().find_map(|folder| self.file_in(folder, include.written))
    }

    fn file_in(&self, folder: &str, relative_path: &str) -> Option<FileId> {
        let path = paths::join(folder, relative_path)?;
        self.by_path.get(path.as_str()).copied()
    }

    fn guess_by_path_end(&self, include: Include) -> Option<FileId> {
        let namesakes = self.by_file_name.get(paths::file_name(include.written))?;
        let best = namesakes.iter().filter_map(|&file| self.candidate(include, file)).max()?;
        Some(best.file.0)
    }

    fn candidate(&self, include: Include, file: FileId) -> Option<Candidate> {
        let path = self.units[file.index()].path;
        let folder = path.strip_suffix(include.written)?;
        let is_whole_folder = folder.is_empty() || folder.ends_with('/');
        if !is_whole_folder || path == include.from_path {
            return None;
        }
        // A bare `<time.h>` is the system's, unless a folder of includes or one around the file has one.
        let may_be_system_header = !include.is_quoted && !include.written.contains('/');
        let is_likely_searched = folder.ends_with("include/") || include.from_path.starts_with(folder);
        if may_be_system_header && !is_likely_searched {
            return None;
        }
        Some(Candidate {
            shared_depth: paths::shared_depth(folder, include.from_path),
            depth: Reverse(folder.matches('/').count()),
            file: Reverse(file),
        })
    }
}

impl Modules for Headers<'_> {
    /// An empty specifier means the global namespace.
    fn import(&self, from: FileId, specifier: &str) -> Target {
        match specifier {
            "" => self.namespaces.import(from, specifier),
            _ => self.header(from, specifier).map_or(Target::Outside, Target::File),
        }
    }

    fn provenance(&self, _from: FileId, specifier: &str) -> Provenance {
        let header = specifier.trim_matches(['"', '<', '>']);
        if is_standard(header) {
            Provenance::Standard
        } else if self.dependencies.have(header) {
            Provenance::Dependency
        } else {
            Provenance::Unresolved
        }
    }

    fn submodule(&self, parent: &Target, name: &str) -> Option<Target> {
        self.namespaces.submodule(parent, name)
    }

    /// Every function with external linkage is in one namespace.
    fn package(&self, _file: FileId) -> Option<&str> {
        Some("")
    }

    fn includes(&self, file: FileId) -> &[FileId] {
        self.includes.get(file.index()).map_or(&[], Vec::as_slice)
    }
}
