//! Lists the files that differ between two indexes, and says what each is for.
//!
//! Invariant: the list is sorted by path, and a file that either index skipped has the status `skipped` in it.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::changes::ChangeKind;
use super::moves::{self, MovedFolder};
use super::rows::{self, RowChange};
use crate::base::config::accepted;
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::{FileStatus, Reason};
use crate::base::paths;
use crate::semantics::lang::templates;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, ReverseEdgeRow};

/// The names of manifests, in lower case.
const MANIFESTS: &str = "cargo.toml package.json pyproject.toml setup.py setup.cfg pipfile go.mod go.work pom.xml \
    build.gradle build.gradle.kts settings.gradle gemfile composer.json package.swift podfile cmakelists.txt makefile \
    meson.build dockerfile tsconfig.json jsconfig.json sdl.toml .sdlignore .gitmodules";
/// The names of files that are documentation wherever they lie, in lower case and without an extension.
const DOCUMENTS: [&str; 8] = ["readme", "license", "licence", "changelog", "changes", "authors", "notice", "pkg-info"];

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
    /// Says which findings the team accepts.
    Policy,
    Documentation,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileChange {
    pub path: FilePath,
    /// `added`, `removed` or `modified`.
    pub change: ChangeKind,
    pub role: Role,
    /// At head; for a file that is removed, or was skipped, at base. Only `parsed` files have all their symbols compared.
    pub status: FileStatus,
    /// Why it is skipped or partial. A file that two versions of sdl read differently is partial without a reason.
    pub reason: Option<Reason>,
    /// For an added file, the removed one that it was. Null if it is new.
    pub moved_from: Option<FilePath>,
    /// For both ends of a move along with a folder, that folder's position among the moved ones.
    #[serde(skip)]
    pub moved_folder: Option<usize>,
}

impl FileChange {
    /// Whether it can change behaviour in a way that no symbol shows.
    pub fn has_unknown_impact(&self) -> bool {
        match self.role {
            Role::Documentation | Role::Policy => false,
            Role::Code => self.status == FileStatus::Skipped || self.is_read_differently(),
            Role::Manifest | Role::Lockfile | Role::Other => true,
        }
    }

    pub fn has_symbols(&self) -> bool {
        matches!(self.status, FileStatus::Parsed | FileStatus::Partial)
    }

    /// Whether two versions of sdl read its two sides, so that only some of its symbols could be compared.
    pub fn is_read_differently(&self) -> bool {
        self.status == FileStatus::Partial && self.reason.is_none()
    }
}

pub fn changed(base: &Index, head: &Index) -> Result<(Vec<FileChange>, Vec<MovedFolder>)> {
    let are_alike = base.manifest.generator == head.manifest.generator;
    let mut files = Vec::new();
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for RowChange { before, after } in rows::differing::<FileRow>(base, head)? {
        if let (Some(old), Some(new)) = (&before, &after)
            && is_unchanged(old, new, are_alike)
        {
            continue;
        }
        let change = ChangeKind::between(before.as_ref(), after.as_ref());
        match (&before, &after) {
            (Some(old), None) => removed.push(old.clone()),
            (None, Some(new)) => added.push(new.clone()),
            _ => {}
        }
        let file = match (before, after) {
            // A file that is skipped on either side has no symbols to compare.
            (Some(old), _) if old.status == FileStatus::Skipped => old,
            (_, Some(new)) => new,
            (Some(old), None) => old,
            (None, None) => continue,
        };
        let mut changed = FileChange {
            role: role(&file),
            reason: file.shortfall(),
            status: file.status,
            change,
            path: file.path,
            moved_from: None,
            moved_folder: None,
        };
        if !are_alike
            && change == ChangeKind::Modified
            && matches!(file.status, FileStatus::Parsed | FileStatus::Partial)
        {
            changed.status = FileStatus::Partial;
            changed.reason = None;
        }
        files.push(changed);
    }
    demote_unrendered(base, head, &mut files)?;
    let moves = moves::find(&removed, &added);
    for (path, moved) in moves.files {
        for end in [&moved.from, &path] {
            if let Ok(position) = files.binary_search_by(|file| file.path.cmp(end)) {
                files[position].moved_folder = moved.folder;
                if *end == path {
                    files[position].moved_from = Some(moved.from.clone());
                }
            }
        }
    }
    Ok((files, moves.folders))
}

/// A template that no code is seen to render may have its name computed, so no edge shows what a change of it does.
fn demote_unrendered(base: &Index, head: &Index, files: &mut [FileChange]) -> Result<()> {
    for file in files.iter_mut().filter(|file| file.role == Role::Code && file.has_symbols()) {
        if !templates::is_template(&file.path) || templates::is_component(&file.path) {
            continue;
        }
        let index = if file.change == ChangeKind::Removed { base } else { head };
        if index.rows::<ReverseEdgeRow>(Keys::Exact(&file.path.top_level()))?.is_empty() {
            let is_document = is_documentation(paths::parent(&file.path), "");
            file.role = if is_document { Role::Documentation } else { Role::Other };
        }
    }
    Ok(())
}

/// Whether two rows that differ are of the same content, which no setting has made sdl read in another way.
fn is_unchanged(old: &FileRow, new: &FileRow, are_alike: bool) -> bool {
    let is_read_alike = old.language == new.language && old.status == new.status;
    old.blob == new.blob && !old.blob.is_empty() && (is_read_alike || !are_alike)
}

/// The change of one file, in a list that [`changed`] gave.
pub fn find<'f>(files: &'f [FileChange], path: &str) -> Option<&'f FileChange> {
    let position = files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
    Some(&files[position])
}

fn role(file: &FileRow) -> Role {
    let folder = paths::parent(&file.path);
    let name = paths::file_name(&file.path).to_lowercase();
    if file.path == accepted::FILE_NAME {
        Role::Policy
    } else if is_lockfile(&name) {
        Role::Lockfile
    } else if is_manifest(folder, &name) || file.reason == Some(Reason::Submodule) {
        Role::Manifest
    } else if file.language.is_some() {
        Role::Code
    } else if is_documentation(folder, &name) {
        Role::Documentation
    } else {
        Role::Other
    }
}

fn is_lockfile(name: &str) -> bool {
    paths::extension(name) == "lock"
        || paths::without_extension(name).ends_with("-lock")
        || matches!(name, "go.sum" | "package.resolved")
}

fn is_manifest(folder: &str, name: &str) -> bool {
    let extension = paths::extension(name);
    let lists_dependencies =
        extension == "txt" && (name.starts_with("requirements") || folder.ends_with("requirements"));
    lists_dependencies
        || matches!(extension, "csproj" | "gemspec")
        || MANIFESTS.split_whitespace().any(|manifest| manifest == name)
}

fn is_documentation(folder: &str, name: &str) -> bool {
    matches!(paths::extension(name), "md" | "mdx" | "rst" | "adoc")
        || folder.split('/').any(|part| matches!(part, "doc" | "docs") || part.ends_with(".egg-info"))
        || DOCUMENTS.contains(&paths::without_extension(name))
}
