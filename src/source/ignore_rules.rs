//! `.sdlignore` files and the `include` and `exclude` lists of `sdl.toml`.

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use crate::base::config::{self, Config};
use crate::base::error::{Error, Result};
use crate::base::paths;

pub(super) const FILE_NAME: &str = ".sdlignore";

pub(super) struct Rules {
    include: Gitignore,
    exclude: Gitignore,
    by_folder: FxHashMap<String, Gitignore>,
}

impl Rules {
    /// `ignore_files` holds the path and text of each `.sdlignore`.
    pub fn new(config: &Config, ignore_files: &[(String, String)]) -> Result<Self> {
        let from_config = |patterns: &[String]| {
            compile(
                patterns
                    .iter()
                    .map(|pattern| pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(pattern)),
            )
            .map_err(|e| config::invalid(&e.to_string()))
        };
        let mut by_folder = FxHashMap::default();
        for (path, text) in ignore_files {
            let patterns = compile(text.lines()).map_err(|cause| {
                Error::new(format!("{path} is not valid: {cause}"))
                    .hint("correct the pattern, then run `sdl build` again")
            })?;
            by_folder.insert(paths::parent(path).to_owned(), patterns);
        }
        Ok(Self { include: from_config(&config.include)?, exclude: from_config(&config.exclude)?, by_folder })
    }

    pub fn keep(&self, path: &str) -> bool {
        let listed = |rules: &Gitignore| rules.matched_path_or_any_parents(path, false).is_ignore();
        // As in git, nothing inside an ignored folder can be brought back.
        let ignored =
            || self.ignores(path, false) || paths::folders_above(path).any(|f| !f.is_empty() && self.ignores(f, true));
        (self.include.is_empty() || listed(&self.include))
            && !listed(&self.exclude)
            && (self.by_folder.is_empty() || !ignored())
    }

    /// The innermost `.sdlignore` with a matching pattern decides.
    fn ignores(&self, path: &str, is_folder: bool) -> bool {
        paths::folders_above(path)
            .filter_map(|folder| {
                let relative = path[folder.len()..].trim_start_matches('/');
                Some(self.by_folder.get(folder)?.matched(relative, is_folder))
            })
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| matches!(verdict, Match::Ignore(_)))
    }
}

pub fn compile<'a>(patterns: impl Iterator<Item = &'a str>) -> Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new(".");
    for pattern in patterns {
        builder.add_line(None, pattern)?;
    }
    builder.build()
}
