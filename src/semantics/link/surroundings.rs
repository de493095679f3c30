//! Gathers what the linker knows of a tree beside the facts of its code: its paths, its project files and its aliases.
//!
//! Most project files are known by their names. Others are named by another, as the base of a `tsconfig.json` is, and
//! are read in further rounds.
//!
//! Invariant: which files are consulted follows from the paths and from the text of the files consulted before. So
//! while the paths and all those files stay the same, so do the surroundings.

use std::collections::BTreeSet;
use std::ptr;

use super::rules::Rules;
use crate::base::config::Aliases;
use crate::base::error::Result;
use crate::base::paths;

/// A longer chain of files that name each other is not followed to its end.
const MAX_ROUNDS: usize = 8;

#[derive(Default)]
pub struct Surroundings<'a> {
    /// The path of every file of the tree, sorted.
    pub(super) paths: Vec<&'a str>,
    pub(super) aliases: Aliases,
    /// The path and text of each file that some language knows by its name.
    project_files: Vec<(String, String)>,
    named_files: Vec<NamedFile>,
    /// The paths of both sorts of files, with those that could not be read.
    consulted: BTreeSet<&'a str>,
}

/// A project file that is found through another.
struct NamedFile {
    /// The rules that asked for it.
    rules: &'static Rules,
    path: String,
    text: String,
}

impl<'a> Surroundings<'a> {
    /// Reads the project files that `families` need. `paths` is sorted. `read` takes some of them, in order, and gives
    /// the path and text of each that can be read.
    pub fn gather(
        families: &[&'static Rules],
        paths: Vec<&'a str>,
        aliases: Aliases,
        read: impl Fn(&[&str]) -> Result<Vec<(String, String)>>,
    ) -> Result<Self> {
        let is_project_file = |path: &&str| families.iter().any(|rules| is_known_by_name(rules, path));
        let known: Vec<&str> = paths.iter().copied().filter(is_project_file).collect();
        let mut surroundings = Self {
            paths,
            aliases,
            project_files: read(&known)?,
            named_files: Vec::new(),
            consulted: known.into_iter().collect(),
        };
        for &rules in families {
            surroundings.add_named_files(rules, &read)?;
        }
        Ok(surroundings)
    }

    fn add_named_files(
        &mut self,
        rules: &'static Rules,
        read: &impl Fn(&[&str]) -> Result<Vec<(String, String)>>,
    ) -> Result<()> {
        let mut asked = BTreeSet::new();
        for _ in 0..MAX_ROUNDS {
            let mut wanted = Vec::new();
            for path in (rules.named_project_files)(&self.project_files_of(rules), &self.paths) {
                if let Ok(position) = self.paths.binary_search(&path.as_str())
                    && !is_known_by_name(rules, &path)
                    && asked.insert(position)
                {
                    wanted.push(self.paths[position]);
                }
            }
            if wanted.is_empty() {
                break;
            }
            wanted.sort_unstable();
            for (path, text) in read(&wanted)? {
                self.named_files.push(NamedFile { rules, path, text });
            }
            self.consulted.extend(wanted);
        }
        Ok(())
    }

    /// The path and text of the project files of one family.
    pub(super) fn project_files_of(&self, rules: &Rules) -> Vec<(&str, &str)> {
        let known = self.project_files.iter().filter(|(path, _)| is_known_by_name(rules, path));
        let named = self.named_files.iter().filter(|file| ptr::eq(file.rules, rules));
        let known = known.map(|(path, text)| (path.as_str(), text.as_str()));
        known.chain(named.map(|file| (file.path.as_str(), file.text.as_str()))).collect()
    }

    /// Whether an edit of the file can redirect an import.
    pub fn is_project_file(&self, path: &str) -> bool {
        self.consulted.contains(path)
    }

    pub fn project_files_mention(&self, word: &str) -> bool {
        let named = self.named_files.iter().map(|file| &file.text);
        self.project_files.iter().map(|(_, text)| text).chain(named).any(|text| text.contains(word))
    }

    pub fn aliases(&self) -> &Aliases {
        &self.aliases
    }
}

fn is_known_by_name(rules: &Rules, path: &str) -> bool {
    (rules.is_project_file)(paths::file_name(path))
}
