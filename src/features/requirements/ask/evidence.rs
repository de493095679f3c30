//! Describes a chain's evidence from code, tests and commits, in the form that replies give it.
//!
//! Invariant: evidence that is only inferred from a commit never looks direct. It says which commit it comes from,
//! and has no line and no symbol.

use serde::Serialize;

use super::Chain;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{Kind, Level};
use crate::base::paths;
use crate::store::Keys;
use crate::store::index::find;
use crate::store::tables::{ItemCommitRow, ItemRefRow, SymbolRow};

const SHORT_SHA_DIGITS: usize = 7;

/// Which evidence a list is to hold.
#[derive(Clone, Copy)]
pub enum Origins {
    Direct,
    Inferred,
    Both,
}

/// One piece of evidence in code or tests. It is a symbol that names an item, or a file that a commit changed.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Citation {
    pub file: FilePath,
    /// The line of the first mention, or 0 if the evidence is inferred.
    pub line: u32,
    pub symbol_id: Option<SymbolId>,
    /// All the IDs that the symbol or the commit names.
    pub ref_ids: Vec<String>,
    pub origin: &'static str,
    pub inferred_from: Option<InferredFrom>,
    /// The supporters that it names. This is empty if it names the item itself.
    pub via: Vec<String>,
}

/// The commit that makes a file count as evidence.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InferredFrom {
    pub commit_sha: String,
    task_id: Option<String>,
    trailer_refs: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CodeRef {
    #[serde(flatten)]
    pub citation: Citation,
    symbol: Option<String>,
    symbol_type: Option<Kind>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TestRef {
    #[serde(flatten)]
    pub citation: Citation,
    test_name: Option<String>,
    framework: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CommitRef {
    pub sha: String,
    full_sha: String,
    pub message: String,
    author: String,
    date: String,
    task_id: Option<String>,
    task_ids: Vec<String>,
    ref_ids: Vec<String>,
    files: Vec<String>,
    files_total: u32,
    /// The supporters that it names. This is empty if it names the item itself.
    pub via: Vec<String>,
}

impl Chain<'_> {
    pub(super) fn code_refs(&self, origins: Origins, limit: usize) -> Result<Vec<CodeRef>> {
        let citations = self.citations(Level::Code, origins, limit);
        let symbols = self.cited_symbols(&citations)?;
        let mut code_refs = Vec::new();
        for citation in citations {
            let symbol = citation.symbol_among(&symbols);
            code_refs.push(CodeRef {
                citation,
                symbol: symbol.map(|row| row.name.clone()),
                symbol_type: symbol.map(|row| row.kind),
            });
        }
        Ok(code_refs)
    }

    pub(super) fn test_refs(&self, limit: usize) -> Result<Vec<TestRef>> {
        let citations = self.citations(Level::Test, Origins::Both, limit);
        let symbols = self.cited_symbols(&citations)?;
        let describe = |citation: Citation| TestRef {
            test_name: citation.symbol_among(&symbols).map(|row| row.name.clone()),
            framework: usual_framework(&citation.file),
            citation,
        };
        Ok(citations.into_iter().map(describe).collect())
    }

    pub(super) fn commit_refs(&self, limit: usize) -> Vec<CommitRef> {
        let describe = |commit: &&ItemCommitRow| CommitRef {
            sha: short_sha(commit),
            full_sha: commit.commit.clone(),
            message: commit.subject.clone(),
            author: commit.author.clone(),
            date: commit.date.clone(),
            task_id: commit.tasks.first().cloned(),
            task_ids: commit.tasks.clone(),
            ref_ids: commit.artifacts.clone(),
            files: commit.paths.clone(),
            files_total: commit.files,
            via: self.via(&self.ids_named_by(commit)),
        };
        self.commits.iter().take(limit).map(describe).collect()
    }

    /// The first `limit` citations from code or from tests, by file and then by line.
    fn citations(&self, level: Level, origins: Origins, limit: usize) -> Vec<Citation> {
        let mut citations = Vec::new();
        if matches!(origins, Origins::Direct | Origins::Both) {
            citations.extend(self.direct_at(level).take(limit).map(|row| self.direct_citation(row)));
        }
        if matches!(origins, Origins::Inferred | Origins::Both) {
            let files = self.inferred_at(level).take(limit);
            citations.extend(files.map(|(path, commit)| self.inferred_citation(path, commit)));
        }
        citations.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        citations.truncate(limit);
        citations
    }

    fn direct_citation(&self, row: &ItemRefRow) -> Citation {
        Citation {
            file: row.path.clone(),
            line: row.line,
            symbol_id: Some(row.symbol.clone()),
            ref_ids: row.artifacts.clone(),
            origin: "direct",
            inferred_from: None,
            via: self.via(&row.artifacts),
        }
    }

    fn inferred_citation(&self, path: &str, commit: &ItemCommitRow) -> Citation {
        // The commit is in the chain either by its subject and `Refs:` lines, or else by its `Task:` lines.
        let is_by_refs = self.requirements.all_of(&commit.artifacts).any(|named| self.takes_evidence_from(named));
        let ref_ids = self.ids_named_by(commit);
        Citation {
            file: path.into(),
            line: 0,
            symbol_id: None,
            origin: if is_by_refs { "commit-inferred" } else { "task-inferred" },
            inferred_from: Some(InferredFrom {
                commit_sha: short_sha(commit),
                task_id: commit.tasks.first().cloned(),
                trailer_refs: commit.artifacts.clone(),
            }),
            via: self.via(&ref_ids),
            ref_ids,
        }
    }

    /// Reads the rows of the symbols that the citations point at. They are sorted by id.
    fn cited_symbols(&self, citations: &[Citation]) -> Result<Vec<SymbolRow>> {
        let mut ids: Vec<&str> = citations.iter().filter_map(|citation| citation.symbol_id.as_deref()).collect();
        ids.sort_unstable();
        self.requirements.index.rows(Keys::AnyOf(&ids))
    }

    /// The supporters among `ids` through which they count for this chain. None is needed if they name its own item.
    fn via(&self, ids: &[String]) -> Vec<String> {
        let named: Vec<usize> = self.requirements.all_of(ids).filter(|&item| self.takes_evidence_from(item)).collect();
        if named.contains(&self.item) {
            return Vec::new();
        }
        named.into_iter().map(|supporter| self.requirements.artifacts[supporter].id.clone()).collect()
    }

    /// Each ID that the commit names in any way, in the order of the items.
    fn ids_named_by(&self, commit: &ItemCommitRow) -> Vec<String> {
        let mut ids = [&commit.artifacts[..], &commit.tasks].concat();
        ids.sort_by_key(|id| self.requirements.exact(id));
        ids.dedup();
        ids
    }
}

impl Citation {
    /// The row of the cited symbol. An inferred citation has none, and a file's top level has no name to show.
    fn symbol_among<'r>(&self, symbols: &'r [SymbolRow]) -> Option<&'r SymbolRow> {
        find(symbols, self.symbol_id.as_ref()?).filter(|row| !row.name.is_empty())
    }
}

fn short_sha(commit: &ItemCommitRow) -> String {
    commit.commit.chars().take(SHORT_SHA_DIGITS).collect()
}

/// The test framework that is usual for the file's language. The file itself is not looked at.
fn usual_framework(path: &str) -> &'static str {
    match paths::extension(path) {
        "py" => "pytest",
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => "jest",
        "rs" => "cargo",
        "go" => "go",
        "java" | "kt" => "junit",
        "php" => "phpunit",
        "swift" => "xctest",
        "rb" if path.ends_with("_spec.rb") => "rspec",
        _ => "unknown",
    }
}
