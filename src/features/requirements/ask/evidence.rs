//! A chain's references from code, tests and commits, as replies give them.

use serde::Serialize;

use super::Chain;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::Kind;
use crate::base::paths;
use crate::features::requirements::read::is_test_path;
use crate::store::Keys;
use crate::store::index::find;
use crate::store::tables::{ItemCommitRow, SymbolRow};

const SHA_DIGITS: usize = 7;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Citation {
    pub file: FilePath,
    /// 0 if it is inferred.
    pub line: u32,
    pub symbol_id: Option<SymbolId>,
    pub ref_ids: Vec<String>,
    pub origin: &'static str,
    pub inferred_from: Option<InferredFrom>,
    /// The supporters that it names, unless it names the artifact itself.
    pub via: Vec<String>,
}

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
    pub via: Vec<String>,
}

fn sha(commit: &ItemCommitRow) -> String {
    commit.commit.chars().take(SHA_DIGITS).collect()
}

/// The usual one for the file's language.
fn framework(path: &str) -> &'static str {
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

impl Chain<'_> {
    fn via(&self, ids: &[String]) -> Vec<String> {
        let named = self.specs.all_of(ids).filter(|at| self.evidenced.binary_search(at).is_ok());
        let named: Vec<usize> = named.collect();
        let others = named.iter().filter(|_| !named.contains(&self.artifact));
        others.map(|&at| self.specs.artifacts[at].id.clone()).collect()
    }

    fn named_by(&self, commit: &ItemCommitRow) -> Vec<String> {
        let mut ids = [&commit.artifacts[..], &commit.tasks].concat();
        ids.sort_by_key(|id| self.specs.exact(id));
        ids.dedup();
        ids
    }

    /// The first `limit`, by file and line.
    fn citations(
        &self,
        of_tests: bool,
        origins: (bool, bool),
        limit: usize,
    ) -> Result<Vec<(Citation, Option<SymbolRow>)>> {
        let direct =
            self.direct.iter().filter(|row| origins.0 && row.is_test == of_tests).take(limit).map(|row| Citation {
                file: row.path.clone(),
                line: row.line,
                symbol_id: Some(row.symbol.clone()),
                ref_ids: row.artifacts.clone(),
                origin: "direct",
                inferred_from: None,
                via: self.via(&row.artifacts),
            });
        let files = self.inferred.iter().filter(|(path, _)| origins.1 && is_test_path(path) == of_tests).take(limit);
        let inferred = files.map(|(path, commit)| {
            let by_trailer = self.specs.all_of(&commit.artifacts).any(|at| self.evidenced.binary_search(&at).is_ok());
            let (task_id, trailer_refs, ref_ids) =
                (commit.tasks.first().cloned(), commit.artifacts.clone(), self.named_by(commit));
            Citation {
                file: (*path).into(),
                line: 0,
                symbol_id: None,
                origin: if by_trailer { "commit-inferred" } else { "task-inferred" },
                inferred_from: Some(InferredFrom { commit_sha: sha(commit), task_id, trailer_refs }),
                via: self.via(&ref_ids),
                ref_ids,
            }
        });
        let mut all: Vec<Citation> = direct.chain(inferred).collect();
        all.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        all.truncate(limit);
        let mut ids: Vec<&str> = all.iter().filter_map(|each| each.symbol_id.as_deref()).collect();
        ids.sort_unstable();
        let symbols = self.specs.index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
        let symbol =
            |each: &Citation| find(&symbols, each.symbol_id.as_ref()?).filter(|row| !row.name.is_empty()).cloned();
        Ok(all.into_iter().map(|each| (symbol(&each), each)).map(|(symbol, each)| (each, symbol)).collect())
    }

    pub fn code_refs(&self, direct: bool, inferred: bool, limit: usize) -> Result<Vec<CodeRef>> {
        let describe = |(citation, symbol): (_, Option<SymbolRow>)| {
            let (symbol, symbol_type) = symbol.map(|row| (row.name, row.kind)).unzip();
            CodeRef { citation, symbol, symbol_type }
        };
        Ok(self.citations(false, (direct, inferred), limit)?.into_iter().map(describe).collect())
    }

    pub fn test_refs(&self, limit: usize) -> Result<Vec<TestRef>> {
        let describe = |(citation, symbol): (Citation, Option<SymbolRow>)| TestRef {
            test_name: symbol.map(|row| row.name),
            framework: framework(&citation.file),
            citation,
        };
        Ok(self.citations(true, (true, true), limit)?.into_iter().map(describe).collect())
    }

    pub fn commit_refs(&self, limit: usize) -> Vec<CommitRef> {
        let describe = |commit: &&ItemCommitRow| CommitRef {
            sha: sha(commit),
            full_sha: commit.commit.clone(),
            message: commit.subject.clone(),
            author: commit.author.clone(),
            date: commit.date.clone(),
            task_id: commit.tasks.first().cloned(),
            task_ids: commit.tasks.clone(),
            ref_ids: commit.artifacts.clone(),
            files: commit.paths.clone(),
            files_total: commit.files,
            via: self.via(&self.named_by(commit)),
        };
        self.commits.iter().take(limit).map(describe).collect()
    }
}
