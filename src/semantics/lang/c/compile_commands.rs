//! Reads `compile_commands.json` to learn which folders each source file's includes are searched in.
//!
//! Invariant: every folder that comes out is relative to the repository. A database holds the
//! paths of the machine that compiled, and those that lie outside its copy of the tree are dropped.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::manifests::{COMPILE_COMMANDS, without_bom};
use crate::base::paths;
use crate::semantics::link::{FileId, Layout};

const INCLUDE_FLAGS: [&str; 3] = ["-I", "-isystem", "-iquote"];

/// An entry of a compilation database. It has either `arguments` or `command`.
#[derive(Deserialize)]
struct Compilation {
    directory: String,
    file: String,
    #[serde(default)]
    arguments: Vec<String>,
    #[serde(default)]
    command: String,
}

/// A compiled file that was found in the repository.
struct Located<'p> {
    file: FileId,
    /// Where the repository was on the machine that compiled. It is empty or ends with a slash.
    root: &'p str,
}

pub fn check(text: &str) -> Result<(), String> {
    serde_json::from_str::<Vec<Compilation>>(text).map(drop).map_err(|error| error.to_string())
}

/// The folders of each file's `-I` flags, in order. Of two entries for one file, the later wins.
pub fn search_paths(layout: &Layout, by_path: &FxHashMap<&str, FileId>) -> FxHashMap<FileId, Vec<String>> {
    let mut search_paths = FxHashMap::default();
    for (_, text) in layout.project_files.iter().filter(|(path, _)| paths::file_name(path) == COMPILE_COMMANDS) {
        let Ok(database) = serde_json::from_str::<Vec<Compilation>>(without_bom(text)) else { continue };
        for compilation in database {
            let Some(source) = compilation.absolute(&compilation.file) else { continue };
            let Some(Located { file, root }) = locate(&source, by_path) else { continue };
            search_paths.insert(file, compilation.include_folders(root));
        }
    }
    search_paths
}

/// Finds the longest end of an absolute path that is a file of the repository.
fn locate<'p>(source: &'p str, by_path: &FxHashMap<&str, FileId>) -> Option<Located<'p>> {
    let after_slashes = source.match_indices('/').map(|(slash, _)| slash + 1);
    for start in std::iter::once(0).chain(after_slashes) {
        let (root, path) = source.split_at(start);
        if let Some(&file) = by_path.get(path) {
            return Some(Located { file, root });
        }
    }
    None
}

impl Compilation {
    /// Resolves a path against the compiler's working folder. The result has no leading slash.
    fn absolute(&self, path: &str) -> Option<String> {
        let base = if path.starts_with('/') { "" } else { self.directory.trim_start_matches('/') };
        paths::join(base, path)
    }

    fn include_folders(&self, root: &str) -> Vec<String> {
        let words: Vec<&str> =
            self.arguments.iter().map(String::as_str).chain(self.command.split_whitespace()).collect();
        (0..words.len())
            .filter_map(|position| include_folder(words[position], words.get(position + 1).copied()))
            .filter_map(|folder| self.relative_to(root, folder))
            .collect()
    }

    fn relative_to(&self, root: &str, folder: &str) -> Option<String> {
        // The slash lets the root itself match, and keeps `tree-old` from matching `tree`.
        let folder = self.absolute(folder)? + "/";
        Some(folder.strip_prefix(root)?.trim_end_matches('/').to_owned())
    }
}

/// The folder of a flag that is written as `-Ifolder` or as `-I folder`.
fn include_folder<'w>(word: &'w str, next_word: Option<&'w str>) -> Option<&'w str> {
    let attached = INCLUDE_FLAGS.iter().find_map(|flag| word.strip_prefix(flag))?;
    let folder = if attached.is_empty() { next_word? } else { attached };
    Some(folder.trim_matches('"'))
}
