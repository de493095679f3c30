//! Finds the header behind an `#include`, without knowing the compiler's flags.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::link::{FileId, Layout, Modules, Target, Unit};
use crate::paths;

struct Headers<'a> {
    units: &'a [Unit<'a>],
    by_path: FxHashMap<&'a str, FileId>,
    by_name: FxHashMap<&'a str, Vec<(&'a str, FileId)>>,
    includes: FxHashMap<FileId, Vec<FileId>>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for (path, file) in layout.paths() {
        by_name.entry(paths::file_name(path)).or_default().push((path, file));
    }
    let mut headers =
        Headers { units: layout.units, by_path: layout.paths().collect(), by_name, includes: FxHashMap::default() };
    let of_file = |&file: &FileId| {
        (file, layout.units[file.index()].facts.imports().filter_map(|header| headers.header(file, header)).collect())
    };
    headers.includes = layout.files.par_iter().map(of_file).collect();
    Box::new(headers)
}

impl Headers<'_> {
    /// `specifier` has its quotes or angle brackets.
    fn header(&self, from: FileId, specifier: &str) -> Option<FileId> {
        let (from, name) = (self.units[from.index()].path, specifier.trim_matches(['"', '<', '>']));
        let is_quoted = specifier.starts_with('"');
        let beside = paths::join(paths::parent(from), name).and_then(|path| self.by_path.get(path.as_str()));
        if let Some(&file) = beside.filter(|_| is_quoted) {
            return Some(file);
        }
        let in_search_path = |&(path, file): &(&str, FileId)| {
            let folder = path.strip_suffix(name).filter(|folder| folder.is_empty() || folder.ends_with('/'))?;
            // A bare `<time.h>` is the system's, unless a folder of includes has one.
            let is_likely = is_quoted || name.contains('/') || folder.ends_with("include/") || from.starts_with(folder);
            let rank = (paths::shared_depth(folder, from), std::cmp::Reverse(folder.matches('/').count()));
            (is_likely && path != from).then_some((rank, std::cmp::Reverse(file)))
        };
        self.by_name.get(paths::file_name(name))?.iter().filter_map(in_search_path).max().map(|(_, file)| file.0)
    }
}

impl Modules for Headers<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        self.header(from, specifier).map_or(Target::Outside, Target::File)
    }

    /// Every function with external linkage is in one namespace.
    fn package(&self, _file: FileId) -> Option<&str> {
        Some("")
    }

    fn includes(&self, file: FileId) -> &[FileId] {
        self.includes.get(&file).map_or(&[], Vec::as_slice)
    }
}
