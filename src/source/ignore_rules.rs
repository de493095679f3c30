//! Applies the `.sdlignore` files, and the `include` and `exclude` lists of `sdl.toml`.
//!
//! Invariant: all three have the syntax of `.gitignore`, and are matched against paths alone, never against the disk.

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use crate::base::config::{self, Config};
use crate::base::error::{Error, Result};
use crate::base::paths;

pub(super) const FILE_NAME: &str = ".sdlignore";

/// One `.sdlignore` of the tree.
pub(super) struct IgnoreFile {
    pub path: String,
    pub text: String,
}

pub(super) struct Rules {
    include: Gitignore,
    exclude: Gitignore,
    /// The patterns of each `.sdlignore`, by the folder that it lies in.
    by_folder: FxHashMap<String, Gitignore>,
}

/// A pattern that ends with `/` matches only folders.
#[derive(Clone, Copy, PartialEq)]
enum PathKind {
    File,
    Folder,
}

impl Rules {
    pub fn new(config: &Config, ignore_files: &[IgnoreFile]) -> Result<Self> {
        let mut by_folder = FxHashMap::default();
        for IgnoreFile { path, text } in ignore_files {
            let patterns = compile(text.lines()).map_err(|cause| {
                Error::input(format!("{path} is not valid: {cause}"))
                    .hint("correct the pattern, then run `sdl build` again")
                    .caused_by(cause)
            })?;
            by_folder.insert(paths::parent(path).to_owned(), patterns);
        }
        let include = compile_configured(&config.include)?;
        let exclude = compile_configured(&config.exclude)?;
        // A faulty pattern is reported now, and not by some later delta.
        compile_configured(&config.api.include)?;
        compile_configured(&config.api.exclude)?;
        Ok(Self { include, exclude, by_folder })
    }

    /// Whether the file at `path` is to be indexed.
    pub fn keep(&self, path: &str) -> bool {
        let is_included = self.include.is_empty() || lists(&self.include, path);
        is_included && !lists(&self.exclude, path) && !self.is_ignored(path)
    }

    /// As in git, nothing inside an ignored folder can be brought back.
    fn is_ignored(&self, path: &str) -> bool {
        if self.by_folder.is_empty() {
            return false;
        }
        let mut folders = paths::folders_above(path).filter(|folder| !folder.is_empty());
        self.is_ignored_itself(path, PathKind::File)
            || folders.any(|folder| self.is_ignored_itself(folder, PathKind::Folder))
    }

    /// The innermost `.sdlignore` with a matching pattern decides.
    fn is_ignored_itself(&self, path: &str, kind: PathKind) -> bool {
        for folder in paths::folders_above(path) {
            let Some(patterns) = self.by_folder.get(folder) else { continue };
            let relative = path[folder.len()..].trim_start_matches('/');
            match patterns.matched(relative, kind == PathKind::Folder) {
                Match::Ignore(_) => return true,
                Match::Whitelist(_) => return false,
                Match::None => {}
            }
        }
        false
    }
}

/// Whether a list of `sdl.toml` names the file, or a folder above it.
pub fn lists(patterns: &Gitignore, path: &str) -> bool {
    patterns.matched_path_or_any_parents(path, false).is_ignore()
}

/// Compiles a list of `sdl.toml`. There `./src` is taken as `/src`, where in git it would match nothing.
pub fn compile_configured(patterns: &[String]) -> Result<Gitignore> {
    let anchored = patterns.iter().map(|pattern| if pattern.starts_with("./") { &pattern[1..] } else { pattern });
    compile(anchored).map_err(|cause| config::invalid(&cause.to_string()).caused_by(cause))
}

/// Compiles patterns in the syntax of `.gitignore`.
pub fn compile<'a>(patterns: impl Iterator<Item = &'a str>) -> Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new(".");
    for pattern in patterns {
        builder.add_line(None, pattern)?;
    }
    builder.build()
}
