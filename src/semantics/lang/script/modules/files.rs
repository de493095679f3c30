//! Finds the file that a path means, when the path leaves out an extension, an index file or a platform's suffix.
//!
//! Invariant: a file comes ahead of a folder of its name, and code ahead of its declarations.

use rustc_hash::FxHashMap;

use super::Found;
use crate::base::paths;
use crate::semantics::link::{FileId, Layout};

/// The extensions that a specifier may leave out, in the order in which they are tried.
const EXTENSIONS: [&str; 12] =
    [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".d.mts", ".d.cts", ".vue"];
/// The endings of built files, each with the extensions that its source most likely has.
const BUILT_FROM: [(&str, &[&str]); 7] = [
    (".d.ts", &[]),
    (".d.mts", &[".mts"]),
    (".d.cts", &[".cts"]),
    (".js", &[]),
    (".jsx", &[".tsx"]),
    (".mjs", &[".mts"]),
    (".cjs", &[".cts"]),
];
/// What a specifier may leave out of the path of a file that is not linked as code.
const ASSET_ENDINGS: [&str; 5] = ["", ".json", ".js", ".node", "/index.json"];
/// React Native takes `rates.ios.ts` for `./rates`, on that platform.
const PLATFORMS: [&str; 6] = ["native", "ios", "android", "web", "windows", "macos"];

pub struct Files<'a> {
    modules: FxHashMap<&'a str, FileId>,
    /// The files that are for one platform, under their path without the suffix and the extension.
    by_platform: FxHashMap<&'a str, Vec<FileId>>,
    /// The path of every file, sorted.
    tree: &'a [&'a str],
}

impl<'a> Files<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let mut by_platform: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
        for (path, file) in layout.paths().filter(|(path, _)| names_platform(path)) {
            by_platform.entry(without_platform(path)).or_default().push(file);
        }
        Self { modules: layout.paths().collect(), by_platform, tree: layout.tree }
    }

    /// Finds a module, a folder's index file or an asset. `suffixes` is a config's `moduleSuffixes`.
    pub fn find(&self, path: &str, suffixes: &[String]) -> Option<Found> {
        let module = self.module(path, suffixes).or_else(|| self.index(path, suffixes));
        module.map(Found::Module).or_else(|| self.asset(path))
    }

    /// Finds `a.ts` for `a.ts` and for `a`. It does so for `a.js` too, since a TypeScript import names what the source
    /// will become.
    pub fn module(&self, path: &str, suffixes: &[String]) -> Option<FileId> {
        let stem = without_built_ending(path);
        if let Some(file) = suffixes.iter().find_map(|suffix| self.with_ending(&[stem, suffix].concat(), &EXTENSIONS)) {
            return Some(file);
        }
        if let Some(&exact) = self.modules.get(path) {
            return Some(exact);
        }
        let likeliest = BUILT_FROM.iter().find(|(ending, _)| path.ends_with(ending));
        self.with_ending(stem, likeliest.map_or(&[], |(_, extensions)| extensions))
            .or_else(|| self.with_ending(stem, &EXTENSIONS))
            .or_else(|| self.with_ending(path, &EXTENSIONS))
            .or_else(|| self.by_platform.get(stem)?.first().copied())
    }

    pub fn index(&self, folder: &str, suffixes: &[String]) -> Option<FileId> {
        self.module(&paths::join(folder, "index")?, suffixes)
    }

    pub fn asset(&self, path: &str) -> Option<Found> {
        let is_in_tree = |ending: &&str| self.tree.binary_search(&[path, ending].concat().as_str()).is_ok();
        if ASSET_ENDINGS.iter().any(is_in_tree) { Some(Found::Asset) } else { None }
    }

    /// The other files that are the same module as `file`, each for one platform.
    pub fn platform_twins(&self, path: &str, file: FileId) -> Vec<FileId> {
        let Some(twins) = self.by_platform.get(without_platform(path)) else { return Vec::new() };
        twins.iter().copied().filter(|&twin| twin != file).collect()
    }

    /// The modules whose path starts with `prefix`.
    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = (&'a str, FileId)> {
        let first = self.tree.partition_point(|&path| path < prefix);
        let paths = self.tree[first..].iter().take_while(move |path| path.starts_with(prefix));
        paths.filter_map(|&path| Some((path, *self.modules.get(path)?)))
    }

    /// Finds the first file whose path is `stem` followed by one of `endings`.
    fn with_ending(&self, stem: &str, endings: &[&str]) -> Option<FileId> {
        endings.iter().find_map(|ending| self.modules.get([stem, ending].concat().as_str()).copied())
    }
}

/// Gives `a` for `a.js` and for `a.d.ts`.
pub fn without_built_ending(path: &str) -> &str {
    BUILT_FROM.iter().find_map(|(ending, _)| path.strip_suffix(ending)).unwrap_or(path)
}

/// Gives `a` for `a.ts` too.
pub fn without_code_ending(path: &str) -> &str {
    EXTENSIONS.iter().rev().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path)
}

/// Whether a path or a specifier ends as `rates.ios` or `rates.ios.ts` does.
pub fn names_platform(path: &str) -> bool {
    PLATFORMS.contains(&paths::extension(without_code_ending(path)))
}

fn without_platform(path: &str) -> &str {
    let stem = without_code_ending(path);
    if names_platform(path) { paths::without_extension(stem) } else { stem }
}
