//! The files that differ, and what each is for.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::changes::{ChangeKind, differing};
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::{FileStatus, Reason};
use crate::base::paths;
use crate::store::index::Index;
use crate::store::tables::FileRow;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// Declares dependencies or how the project is built.
    Manifest,
    Lockfile,
    Code,
    /// Configuration, data, or code in a language that sdl does not parse.
    Other,
    Documentation,
}

#[derive(Serialize, JsonSchema)]
pub struct FileChange {
    pub path: FilePath,
    /// `added`, `removed` or `modified`.
    pub change: ChangeKind,
    pub role: Role,
    /// At head; for a file that is removed, or was skipped, at base. Only `parsed` files have all their symbols compared.
    pub status: FileStatus,
    pub reason: Option<Reason>,
}

const MANIFESTS: &str = "cargo.toml package.json pyproject.toml setup.py setup.cfg pipfile go.mod go.work pom.xml \
    build.gradle build.gradle.kts settings.gradle gemfile composer.json package.swift podfile cmakelists.txt makefile \
    meson.build dockerfile tsconfig.json jsconfig.json sdl.toml .sdlignore .gitmodules";
const DOCUMENTS: [&str; 8] = ["readme", "license", "licence", "changelog", "changes", "authors", "notice", "pkg-info"];

fn role(file: &FileRow) -> Role {
    let name = paths::file_name(&file.path).to_lowercase();
    let (stem, extension) = (paths::without_extension(&name), paths::extension(&name));
    let in_docs = paths::parent(&file.path)
        .split('/')
        .any(|folder| matches!(folder, "doc" | "docs") || folder.ends_with(".egg-info"));
    match extension {
        _ if extension == "lock" || stem.ends_with("-lock") || matches!(&*name, "go.sum" | "package.resolved") => {
            Role::Lockfile
        }
        "csproj" | "gemspec" => Role::Manifest,
        "txt" if stem.starts_with("requirements") || paths::parent(&file.path).ends_with("requirements") => {
            Role::Manifest
        }
        _ if MANIFESTS.split_whitespace().any(|manifest| manifest == name)
            || file.reason == Some(Reason::Submodule) =>
        {
            Role::Manifest
        }
        _ if file.language.is_some() => Role::Code,
        "md" | "mdx" | "rst" | "adoc" => Role::Documentation,
        _ if in_docs || DOCUMENTS.contains(&stem) => Role::Documentation,
        _ => Role::Other,
    }
}

impl FileChange {
    /// Whether it can change behaviour in a way that no symbol shows.
    pub fn has_unknown_impact(&self) -> bool {
        match self.role {
            Role::Documentation => false,
            Role::Code => self.status == FileStatus::Skipped,
            _ => true,
        }
    }
}

pub fn changed(base: &Index, head: &Index) -> Result<Vec<FileChange>> {
    let change = |(old, new): (Option<FileRow>, Option<FileRow>)| {
        let change = ChangeKind::between(old.is_some(), new.is_some());
        // A file that is skipped on either side has no symbols to compare.
        let file = if old.as_ref().is_some_and(|old| old.status == FileStatus::Skipped) { old } else { new.or(old) }?;
        Some(FileChange { role: role(&file), path: file.path, change, status: file.status, reason: file.reason })
    };
    Ok(differing(base, head)?.into_iter().filter_map(change).collect())
}

pub fn find<'f>(files: &'f [FileChange], path: &str) -> Option<&'f FileChange> {
    files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| &files[at])
}
