//! Finds the file behind an import, for every language of the table.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::{Imports, Row, Sharing};
use crate::base::kinds::Kind;
use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

/// Folders that are commonly on a language's search path.
const ROOTS: [&str; 7] = ["src", "lib", "lua", "include", "cmake", "modules", "Modules"];
/// The files that stand for their folder.
const INDEXES: [&str; 4] = ["init", "default", "index", "_index"];

struct Finder<'a> {
    row: &'static Row,
    units: &'a [Unit<'a>],
    by_path: FxHashMap<&'a str, FileId>,
    by_file_name: FxHashMap<&'a str, Vec<FileId>>,
    by_module: FxHashMap<String, Vec<FileId>>,
    folders: FxHashSet<&'a str>,
}

pub fn find<'a>(row: &'static Row, layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    if row.imports == Imports::Packages {
        return crate::semantics::lang::packages::find(layout);
    }
    let (mut by_file_name, mut by_module) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
    for (path, file) in layout.paths() {
        by_file_name.entry(paths::file_name(path)).or_default().push(file);
        let facts = layout.units[file.index()].facts;
        let modules = facts.symbols.iter().skip(1).filter(|symbol| symbol.kind == Kind::Module);
        let declared = modules.map(|module| module.name).chain(facts.package).map(|name| facts.names.text(name));
        let named_by_file = (row.imports == Imports::FileNames).then(|| capitalized(path));
        for name in declared.map(str::to_owned).chain(named_by_file) {
            by_module.entry(if row.ignores_case { name.to_lowercase() } else { name }).or_default().push(file);
        }
    }
    let folders = layout.paths().map(|(path, _)| paths::parent(path)).collect();
    Box::new(Finder { row, units: layout.units, by_path: layout.paths().collect(), by_file_name, by_module, folders })
}

fn capitalized(path: &str) -> String {
    let mut name = paths::without_extension(paths::file_name(path)).to_owned();
    name.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    name
}

/// The part of a path after its last variable: `lib/a.sh` for `$(dirname "$0")/lib/a.sh`.
fn literal_end(path: &str) -> Option<&str> {
    match path.rfind(['$', ')', '}', '`']) {
        Some(at) => path[at..].split_once('/').map(|(_, end)| end),
        None => Some(path),
    }
}

impl Finder<'_> {
    fn path(&self, file: FileId) -> &str {
        self.units[file.index()].path
    }

    /// The nearest file that declares the module, unless another is as near.
    fn declaring(&self, from: FileId, name: &str) -> Option<FileId> {
        let files = self.by_module.get(name)?;
        let nearness = |file: FileId| paths::shared_depth(self.path(file), self.path(from));
        let best = *files.iter().min_by_key(|&&file| Reverse(nearness(file)))?;
        // An interface lies beside its implementation, and a shared package is reached through any of its files.
        let stem = |file| paths::without_extension(self.path(file));
        let is_rival = |&other: &FileId| nearness(other) == nearness(best) && stem(other) != stem(best);
        (self.row.sharing == Sharing::Package || !files.iter().any(is_rival)).then_some(best)
    }

    /// The paths that an import can mean, the likeliest first.
    fn completions(&self, path: &str) -> Vec<String> {
        let (folder, name) = path.split_at(path.len() - paths::file_name(path).len());
        let mut stems = vec![path.to_owned(), format!("{folder}_{name}")];
        stems.extend((folder.is_empty() && name.contains('.')).then(|| name.replace('.', "/")));
        let indexes = stems.iter().flat_map(|stem| INDEXES.map(|index| format!("{stem}/{index}")));
        let stems = stems.iter().cloned().chain(indexes);
        let files = stems.flat_map(|stem| self.row.extensions.iter().map(move |end| format!("{stem}.{end}")));
        let named = self.row.file_names.iter().map(|name| format!("{path}/{name}"));
        std::iter::once(path.to_owned()).chain(files).chain(named).collect()
    }

    fn at_path(&self, from: FileId, written: &str) -> Option<FileId> {
        let above = || paths::folders_above(self.path(from));
        let in_folder = |folder: &str, paths: &[String]| {
            let mut files = paths.iter().filter_map(|path| self.by_path.get(paths::join(folder, path)?.as_str()));
            files.find(|&&file| file != from).copied()
        };
        if let Some((package, path)) = written.strip_prefix("package:").and_then(|rest| rest.split_once('/')) {
            let own = above().find_map(|folder| in_folder(folder, &[format!("lib/{path}")]));
            return self.ending_with(from, &format!("{package}/lib/{path}")).or(own);
        }
        // Godot and Bazel start a path at the project's root, and Bazel ends the folder with a colon.
        let path = literal_end(written)?.trim_start_matches("res:").replace(':', "/");
        let completions = self.completions(path.trim_start_matches('/'));
        if written.starts_with(['.', ':']) {
            return in_folder(above().next()?, &completions);
        }
        let skipped = if written.contains("//") { above().count() - 1 } else { 0 };
        let near = above().skip(skipped).chain(above()).find_map(|folder| in_folder(folder, &completions));
        // A bare word is as likely to name a library.
        let is_telling = |file: &FileId, completion: &str| {
            let root = self.path(*file).strip_suffix(completion).unwrap_or_default().trim_end_matches('/');
            path.contains(['/', '.']) || ROOTS.contains(&paths::file_name(root))
        };
        near.or_else(|| {
            completions.iter().find_map(|end| self.ending_with(from, end).filter(|file| is_telling(file, end)))
        })
    }

    fn ending_with(&self, from: FileId, end: &str) -> Option<FileId> {
        let namesakes = self.by_file_name.get(paths::file_name(end))?.iter().copied();
        let mut files = namesakes.filter(|&file| crate::base::text::ends_with_part(self.path(file), end, '/'));
        files.next().filter(|&file| file != from && files.next().is_none())
    }
}

impl Modules for Finder<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        let found = match self.row.imports {
            Imports::Symbols => Some(Target::Package(String::new())),
            Imports::Paths if self.row.sharing == Sharing::Folder => {
                let folder = paths::join(paths::parent(self.path(from)), specifier);
                folder.filter(|folder| self.folders.contains(folder.as_str())).map(Target::Package)
            }
            Imports::Paths => {
                self.at_path(from, specifier).or_else(|| self.declaring(from, specifier)).map(Target::File)
            }
            _ => self.declaring(from, specifier).map(Target::File),
        };
        found.unwrap_or(Target::Outside)
    }

    fn root(&self, from: FileId, name: &str) -> Option<Target> {
        self.declaring(from, name).map(Target::File)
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
