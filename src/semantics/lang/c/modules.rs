//! Finds the header behind an `#include`: by `compile_commands.json`, or else by its path's end.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::base::paths;
use crate::semantics::lang::packages::Packages;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

struct Headers<'a> {
    units: &'a [Unit<'a>],
    namespaces: Packages<'a>,
    by_path: FxHashMap<&'a str, FileId>,
    by_name: FxHashMap<&'a str, Vec<(&'a str, FileId)>>,
    /// The folders of a file's `-I` flags.
    search_paths: FxHashMap<FileId, Vec<String>>,
    /// By file.
    includes: Vec<Vec<FileId>>,
}

/// An entry of a compilation database.
#[derive(Deserialize)]
struct Compilation {
    directory: String,
    file: String,
    #[serde(default)]
    arguments: Vec<String>,
    #[serde(default)]
    command: String,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for (path, file) in layout.paths() {
        by_name.entry(paths::file_name(path)).or_default().push((path, file));
    }
    let mut headers = Headers {
        units: layout.units,
        namespaces: Packages::new(layout),
        by_path: layout.paths().collect(),
        by_name,
        search_paths: FxHashMap::default(),
        includes: Vec::new(),
    };
    let databases =
        layout.project_files.iter().filter_map(|(_, text)| serde_json::from_str::<Vec<Compilation>>(text).ok());
    headers.search_paths = databases.flatten().filter_map(|entry| headers.search_path(&entry)).collect();
    let of_file = |&file: &FileId| {
        layout.units[file.index()].facts.imports().filter_map(|header| headers.header(file, header)).collect()
    };
    let mut includes = vec![Vec::new(); layout.units.len()];
    for (file, direct) in layout.files.iter().zip(layout.files.par_iter().map(of_file).collect::<Vec<_>>()) {
        includes[file.index()] = direct;
    }
    headers.includes = includes;
    Box::new(headers)
}

impl Headers<'_> {
    /// The paths are those of the machine that compiled, so the file's own shows where the tree was.
    fn search_path(&self, entry: &Compilation) -> Option<(FileId, Vec<String>)> {
        let absolute = |path: &str| {
            paths::join(if path.starts_with('/') { "" } else { entry.directory.trim_start_matches('/') }, path)
        };
        let source = absolute(&entry.file)?;
        let mut starts = std::iter::once(0).chain(source.match_indices('/').map(|(at, _)| at + 1));
        let (root, &file) = starts.find_map(|start| Some((&source[..start], self.by_path.get(&source[start..])?)))?;
        let words: Vec<&str> =
            entry.arguments.iter().map(String::as_str).chain(entry.command.split_whitespace()).collect();
        let folder = |pair: &[&str]| {
            let joined = ["-I", "-isystem", "-iquote"].iter().find_map(|flag| pair[0].strip_prefix(flag))?;
            let folder = absolute(if joined.is_empty() { pair[1] } else { joined }.trim_matches('"'))? + "/";
            Some(folder.strip_prefix(root)?.trim_end_matches('/').to_owned())
        };
        Some((file, words.windows(2).filter_map(folder).collect()))
    }

    /// `specifier` has its quotes or angle brackets.
    fn header(&self, file: FileId, specifier: &str) -> Option<FileId> {
        let (from, name) = (self.units[file.index()].path, specifier.trim_matches(['"', '<', '>']));
        let is_quoted = specifier.starts_with('"');
        let search_path = self.search_paths.get(&file).into_iter().flatten().map(String::as_str);
        let mut folders = is_quoted.then(|| paths::parent(from)).into_iter().chain(search_path);
        if let Some(&found) = folders.find_map(|folder| self.by_path.get(paths::join(folder, name)?.as_str())) {
            return Some(found);
        }
        let by_its_end = |&(path, file): &(&str, FileId)| {
            let folder = path.strip_suffix(name).filter(|folder| folder.is_empty() || folder.ends_with('/'))?;
            // A bare `<time.h>` is the system's, unless a folder of includes has one.
            let is_likely = is_quoted || name.contains('/') || folder.ends_with("include/") || from.starts_with(folder);
            let rank = (paths::shared_depth(folder, from), std::cmp::Reverse(folder.matches('/').count()));
            (is_likely && path != from).then_some((rank, std::cmp::Reverse(file)))
        };
        self.by_name.get(paths::file_name(name))?.iter().filter_map(by_its_end).max().map(|(_, file)| file.0)
    }
}

impl Modules for Headers<'_> {
    /// Without a specifier, the global namespace.
    fn import(&self, from: FileId, specifier: &str) -> Target {
        match specifier {
            "" => self.namespaces.import(from, specifier),
            _ => self.header(from, specifier).map_or(Target::Outside, Target::File),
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
