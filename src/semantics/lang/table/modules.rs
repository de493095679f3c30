//! Finds the file behind an import, for every language of the table. No build settings are read, so search paths are
//! guessed from where the files lie.
//!
//! Invariant: a guess that fits two unrelated files equally well gives neither, since no edge beats a wrong edge.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::{Imports, Row, Sharing};
use crate::base::kinds::Kind;
use crate::base::{paths, text};
use crate::semantics::facts::Facts;
use crate::semantics::lang::packages;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

/// Folders that are commonly on a language's search path.
const SEARCH_FOLDERS: [&str; 7] = ["src", "lib", "lua", "include", "cmake", "modules", "Modules"];
/// The names, without an extension, of the files that stand for their folder.
const FOLDER_FILES: [&str; 4] = ["init", "default", "index", "_index"];

/// The files of one language, in the ways that imports look for them.
struct Finder<'a> {
    row: &'static Row,
    units: &'a [Unit<'a>],
    by_path: FxHashMap<&'a str, FileId>,
    by_file_name: FxHashMap<&'a str, Vec<FileId>>,
    /// Maps the name of a module or package to the files that declare it.
    by_module: FxHashMap<String, Vec<FileId>>,
    /// The folders that directly hold a file of the language.
    folders: FxHashSet<&'a str>,
}

pub fn find<'a>(row: &'static Row, layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    if row.imports == Imports::Packages {
        return packages::find(layout);
    }
    let mut finder = Finder {
        row,
        units: layout.units,
        by_path: layout.paths().collect(),
        by_file_name: FxHashMap::default(),
        by_module: FxHashMap::default(),
        folders: layout.paths().map(|(path, _)| paths::parent(path)).collect(),
    };
    for (path, file) in layout.paths() {
        finder.by_file_name.entry(paths::file_name(path)).or_default().push(file);
        for name in declared_modules(layout.units[file.index()].facts) {
            finder.add_module(name, file);
        }
        if row.imports == Imports::FileNames {
            finder.add_module(&module_named_after(path), file);
        }
    }
    Box::new(finder)
}

/// The names that a file declares with `module` and `package` patterns.
fn declared_modules(facts: &Facts) -> impl Iterator<Item = &str> {
    // The first symbol is the file's top level, which is a module without a name.
    let modules = facts.symbols.iter().skip(1).filter(|symbol| symbol.kind == Kind::Module);
    modules.map(|module| module.name).chain(facts.package).map(|name| facts.names.text(name))
}

/// The module that a file is by its name alone: `Parser` for `src/parser.ml`.
fn module_named_after(path: &str) -> String {
    let mut name = paths::without_extension(paths::file_name(path)).to_owned();
    if let Some(initial) = name.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    name
}

/// The part of a path after its last variable: `lib/a.sh` for `$(dirname "$0")/lib/a.sh`.
fn literal_end(path: &str) -> Option<&str> {
    let Some(last_variable) = path.rfind(['$', ')', '}', '`']) else { return Some(path) };
    let (_, end) = path[last_variable..].split_once('/')?;
    Some(end)
}

impl Finder<'_> {
    fn add_module(&mut self, name: &str, file: FileId) {
        let name = if self.row.ignores_case { name.to_lowercase() } else { name.to_owned() };
        self.by_module.entry(name).or_default().push(file);
    }

    fn path(&self, file: FileId) -> &str {
        self.units[file.index()].path
    }

    /// The nearest file that declares the module `name`, unless an unrelated one is as near.
    fn file_declaring(&self, from: FileId, name: &str) -> Option<FileId> {
        let files = self.by_module.get(name)?;
        let nearness = |file: FileId| paths::shared_depth(self.path(file), self.path(from));
        let nearest = *files.iter().min_by_key(|&&file| Reverse(nearness(file)))?;
        // A shared package is reached through any of its files.
        if self.row.sharing == Sharing::Package {
            return Some(nearest);
        }
        // An interface that lies beside its implementation, as `a.ads` does beside `a.adb`, is no rival.
        let nearest_stem = paths::without_extension(self.path(nearest));
        let has_rival = files.iter().any(|&other| {
            nearness(other) == nearness(nearest) && paths::without_extension(self.path(other)) != nearest_stem
        });
        if has_rival { None } else { Some(nearest) }
    }

    /// The file that a path in an import of `from` leads to.
    fn file_at_path(&self, from: FileId, written: &str) -> Option<FileId> {
        // Godot starts a path at the project's root with `res://` and Bazel with `//`. Bazel ends the folder with `:`.
        let path = literal_end(written)?.trim_start_matches("res:").replace(':', "/");
        let candidates = self.candidate_paths(path.trim_start_matches('/'));
        if written.starts_with(['.', ':']) {
            return self.file_in_folder(from, paths::parent(self.path(from)), &candidates);
        }
        if written.contains("//")
            && let Some(file) = self.file_in_folder(from, "", &candidates)
        {
            return Some(file);
        }
        self.file_above(from, &candidates).or_else(|| self.file_anywhere(from, &path, &candidates))
    }

    /// The paths that an import can mean once its extension and the like are filled in, the likeliest first.
    fn candidate_paths(&self, path: &str) -> Vec<String> {
        let name = paths::file_name(path);
        let folder = &path[..path.len() - name.len()];
        // Sass leaves out the underscore that starts the name of a partial.
        let mut stems = vec![path.to_owned(), format!("{folder}_{name}")];
        // Lua writes `a.b` for `a/b`.
        if folder.is_empty() && name.contains('.') {
            stems.push(name.replace('.', "/"));
        }

        let mut candidates = vec![path.to_owned()];
        for stem in &stems {
            candidates.extend(self.row.extensions.iter().map(|extension| format!("{stem}.{extension}")));
        }
        for stem in &stems {
            for file in FOLDER_FILES {
                candidates.extend(self.row.extensions.iter().map(|extension| format!("{stem}/{file}.{extension}")));
            }
        }
        candidates.extend(self.row.file_names.iter().map(|file_name| format!("{path}/{file_name}")));
        candidates
    }

    /// The first candidate that exists as seen from `folder`, other than the importer itself.
    fn file_in_folder(&self, from: FileId, folder: &str, candidates: &[String]) -> Option<FileId> {
        for candidate in candidates {
            if let Some(path) = paths::join(folder, candidate)
                && let Some(&file) = self.by_path.get(path.as_str())
                && file != from
            {
                return Some(file);
            }
        }
        None
    }

    /// Looks for the candidates from each folder above the importer, the nearest first.
    fn file_above(&self, from: FileId, candidates: &[String]) -> Option<FileId> {
        paths::folders_above(self.path(from)).find_map(|folder| self.file_in_folder(from, folder, candidates))
    }

    /// Looks for the candidates of `path` all over the tree. A bare word is as likely to name a library, so it counts
    /// only in a folder that is commonly searched.
    fn file_anywhere(&self, from: FileId, path: &str, candidates: &[String]) -> Option<FileId> {
        let is_bare_word = !path.contains(['/', '.']);
        for candidate in candidates {
            let Some(file) = self.only_file_ending_with(from, candidate) else { continue };
            let folder = self.path(file).strip_suffix(candidate).unwrap_or_default().trim_end_matches('/');
            if !is_bare_word || SEARCH_FOLDERS.contains(&paths::file_name(folder)) {
                return Some(file);
            }
        }
        None
    }

    /// The file whose path ends with `end`, if there is exactly one and it is not the importer itself.
    fn only_file_ending_with(&self, from: FileId, end: &str) -> Option<FileId> {
        let namesakes = self.by_file_name.get(paths::file_name(end))?;
        let mut files = namesakes.iter().copied().filter(|&file| text::ends_with_part(self.path(file), end, '/'));
        let file = files.next()?;
        let is_ambiguous = files.next().is_some();
        if is_ambiguous || file == from { None } else { Some(file) }
    }

    /// The folder that a relative path leads to, in a language where a folder is a package.
    fn folder_at_path(&self, from: FileId, relative: &str) -> Option<String> {
        let folder = paths::join(paths::parent(self.path(from)), relative)?;
        if self.folders.contains(folder.as_str()) { Some(folder) } else { None }
    }
}

impl Modules for Finder<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        let found = match self.row.imports {
            Imports::Symbols => Some(Target::Package(String::new())),
            Imports::Paths if self.row.sharing == Sharing::Folder => {
                self.folder_at_path(from, specifier).map(Target::Package)
            }
            Imports::Paths => {
                self.file_at_path(from, specifier).or_else(|| self.file_declaring(from, specifier)).map(Target::File)
            }
            Imports::Modules | Imports::FileNames | Imports::Packages => {
                self.file_declaring(from, specifier).map(Target::File)
            }
        };
        found.unwrap_or(Target::Outside)
    }

    fn root(&self, from: FileId, name: &str) -> Option<Target> {
        self.file_declaring(from, name).map(Target::File)
    }

    fn package(&self, file: FileId) -> Option<&str> {
        let facts = self.units[file.index()].facts;
        match self.row.sharing {
            Sharing::Nothing => None,
            Sharing::Folder => Some(paths::parent(self.path(file))),
            Sharing::Package => Some(facts.package.map_or("", |name| facts.names.text(name))),
            Sharing::Everything => Some(""),
        }
    }
}
