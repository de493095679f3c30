//! Gathers what a newcomer first asks of a repository or of one folder: what it is, what it is made of, where it
//! starts, how it is tested, and which code matters most.
//!
//! Invariant: each fact is one that a file of the tree shows, and what no file shows is left out.

mod about;
mod central;
mod layout;
mod manifests;
mod prose;
mod stack;
mod starts;
mod test_commands;
mod testing;

use regex::Regex;
use serde::Serialize;

use super::cards::overview::Counted;
use super::code::source::text_of;
use super::services::Services;
use crate::base::error::Result;
use crate::base::generated::is_generated;
use crate::base::ids::FilePath;
use crate::base::paths;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, Row, SourceRow};
use central::Central;
pub use layout::{Folder, Package};
pub use starts::Spread;

/// No list is longer than this.
const MAX_ENTRIES: usize = 40;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Orientation {
    /// The sentences in which the README or a manifest says what the project is.
    pub description: Option<Declared>,
    /// Parsed files by language, the most first.
    pub languages: Vec<Counted>,
    #[serde(flatten)]
    pub stack: stack::Stack,
    pub packages: Vec<Package>,
    pub package_count: usize,
    pub layout: Vec<Folder>,
    #[serde(flatten)]
    pub starts: starts::Starts,
    pub tests: testing::Testing,
    pub central: Vec<Central>,
    /// Whether the index was built without the text that READMEs and manifests are read from.
    #[serde(skip)]
    pub lacks_text: bool,
    /// The files that are not skipped.
    #[serde(skip)]
    pub file_count: usize,
}

/// A piece of text, with the file that has it.
#[derive(Serialize)]
pub struct Declared {
    pub text: String,
    pub source: FilePath,
}

impl Orientation {
    /// Describes what lies under `prefix`, which is empty or a folder with its `/`.
    pub fn of(index: &Index, prefix: &str) -> Result<Self> {
        let _phase = tracing::info_span!("orientation").entered();
        let mut files = index.rows::<FileRow>(Keys::Prefix(prefix))?;
        files.retain(|file| file.lines > 0 || file.has_facts());
        let tree = Tree { index, prefix, files };
        let manifests = manifests::read(&tree)?;
        let services = Services::of(index)?;
        let mut packages = layout::packages(&tree)?;
        let (stack, imported_runners) = stack::of(&tree, &services, &packages)?;
        let package_count = packages.len();
        packages.truncate(MAX_ENTRIES);
        Ok(Self {
            description: about::of(&tree, &manifests, &packages)?,
            languages: layout::languages(&tree),
            stack,
            package_count,
            layout: layout::folders(&tree),
            starts: starts::of(&tree, &manifests, &services, &packages)?,
            tests: testing::of(&tree, &manifests, imported_runners)?,
            central: central::of(&tree)?,
            packages,
            lacks_text: !tree.files.is_empty()
                && index.manifest.shards(SourceRow::TABLE).iter().all(|shard| shard.rows == 0),
            file_count: tree.files.len(),
        })
    }
}

/// The files under one folder of an index.
struct Tree<'i> {
    index: &'i Index,
    prefix: &'i str,
    files: Vec<FileRow>,
}

impl Tree<'_> {
    /// The path from the described folder down.
    fn within<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(self.prefix).unwrap_or(path)
    }

    /// Whether a file belongs to the product. Someone who asks about a folder of examples wants those described, so
    /// only the folders below the described one count.
    fn is_product(&self, path: &str) -> bool {
        let path = self.within(path);
        let is_tooling = paths::file_name(path).contains(".config.")
            || path.contains("Benchmark")
            || paths::parent(path).split('/').any(is_folder_of_tooling);
        let is_example = path.contains("/example/") && !path.contains("/com/") && !path.contains("/org/");
        !(paths::is_auxiliary(path) || is_in_test_project(path) || is_tooling || is_example || is_generated(path, ""))
    }

    /// Whether a file of the product lies in the described folder.
    fn holds(&self, path: &str) -> bool {
        path.starts_with(self.prefix) && self.is_product(path)
    }

    /// The wanted files, those nearest to the top first. `is_wanted` gets the path from the described folder down.
    fn nearest(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&FilePath> {
        let mut found: Vec<&FilePath> = self.files.iter().map(|file| &file.path).collect();
        found.retain(|path| is_wanted(self.within(path)));
        found.sort_by_key(|path| path.matches('/').count());
        found.truncate(MAX_ENTRIES);
        found
    }

    /// The text of a file. An index without source has none outside a clone, and the rest is still worth telling.
    fn text(&self, path: &str) -> Result<String> {
        match self.index.row::<SourceRow>(path)? {
            Some(source) => Ok(source.text),
            None => Ok(text_of(self.index, path).unwrap_or_default()),
        }
    }
}

/// Whether a file is in a folder of tests that has a build of its own, such as `Shop.Tests` or `androidTest`.
fn is_in_test_project(path: &str) -> bool {
    paths::parent(path).split('/').any(|folder| {
        let is_named =
            folder != "Test" && ["Tests", "Test", "-tests", "_tests"].iter().any(|end| folder.ends_with(end));
        is_named || folder.starts_with("test-") || folder == "cypress"
    })
}

/// Whether a folder's name says that it serves the work on a product, as `perf-testing` does.
fn is_folder_of_tooling(name: &str) -> bool {
    let marks = ["perf", "performance", "bench", "benchmark", "benchmarks", "e2e"];
    matches!(name, "tool" | "testing") || name.split(['-', '_']).any(|word| marks.contains(&word))
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Adds an entry to a list, unless the list has it or is full.
fn add_new<T: PartialEq>(list: &mut Vec<T>, entry: T) {
    if list.len() < MAX_ENTRIES && !list.contains(&entry) {
        list.push(entry);
    }
}
