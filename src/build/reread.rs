//! Makes an index by this version of sdl from the files that another version indexed, so that the two can be compared.
//!
//! Invariant: the new index lies in a temporary folder. The store or archive of the earlier one is only read, so it
//! may be read-only, and none of its refs changes.

use std::collections::BTreeMap;
use std::env;

use tempfile::TempDir;

use super::cache::Cache;
use super::listing::Listing;
use super::{Publish, Request, ranges, run_phases};
use crate::base::config::{self, Config};
use crate::base::error::{Error, Result};
use crate::base::kinds::FileStatus;
use crate::base::paths;
use crate::base::progress::Silent;
use crate::features::requirements::read::Conventions;
use crate::semantics::lang;
use crate::source::{Contents, Entry, Project, Snapshot};
use crate::store::index::{Index, find};
use crate::store::manifest::is_object_id;
use crate::store::tables::{FileRow, SourceRow};
use crate::store::{Keys, Store};

pub struct Reread {
    pub index: Index,
    /// Dropping it deletes the index.
    _folder: TempDir,
}

/// Indexes the files of `earlier` again. Their text comes from its stored sources, or else from the repository in the
/// current folder. It gives `None` if neither has it all. The files that `cache` has too are not parsed again.
pub fn reread(earlier: &Index, cache: &Index) -> Result<Option<Reread>> {
    let _phase = tracing::info_span!("reread").entered();
    let files = earlier.rows::<FileRow>(Keys::All)?;
    let Some(contents) = contents_of(earlier, &files)? else { return Ok(None) };
    let mut snapshot = Snapshot::recorded(files.iter().map(entry_of).collect(), contents)?;
    let has_left_out_its_config = earlier.manifest.config.is_some() && snapshot.config.digest.is_none();
    if has_left_out_its_config {
        restore_languages(&mut snapshot.config, &files);
        snapshot.config.aliases = earlier.manifest.aliases.clone();
        snapshot.config.api = earlier.manifest.api.clone();
    }
    let conventions = Conventions::new(snapshot.config.trace.clone()).map_err(|cause| config::invalid(&cause))?;
    let cache = Cache::borrowed(&cache.store, cache.at.clone());
    let listing = Listing { snapshot, conventions, cache, history: None, scip_documents: Vec::new() };

    let folder = TempDir::new().map_err(|cause| {
        Error::file("make a folder in", &env::temp_dir(), cause).hint("set TMPDIR to a folder that can be written")
    })?;
    let store = Store::at(folder.path().to_owned());
    let request = Request { commit: None, cache: None, with_sources: true, scip: &[], publish: Publish::Nothing };
    let report = run_phases(listing, &Project::at(folder.path()), &store, request, &ranges::SCALES, None, &Silent)?;
    Ok(Some(Reread { index: Index::open(&store, report.at)?, _folder: folder }))
}

/// A file that was skipped stays so, since its text was not kept.
fn entry_of(file: &FileRow) -> Entry {
    let skip = if file.status == FileStatus::Skipped { file.reason } else { None };
    Entry::recorded(file.path.clone(), file.blob.clone(), file.size, skip)
}

fn contents_of(earlier: &Index, files: &[FileRow]) -> Result<Option<Contents>> {
    if earlier.manifest.has_sources {
        let index = Index::open(&earlier.store, earlier.at.clone())?;
        return Ok(Some(Contents::Stored(Box::new(move |entries| stored_texts(&index, entries)))));
    }
    let Ok(project) = Project::discover(&env::current_dir().unwrap_or_default()) else { return Ok(None) };
    let Some(repository) = project.repository else { return Ok(None) };
    let indexed = files.iter().filter(|file| file.status != FileStatus::Skipped);
    let blobs: Vec<&str> = indexed.map(|file| file.blob.as_str()).collect();
    // Anyone may have written the index, so git is given nothing from it but ids.
    if blobs.iter().all(|blob| is_object_id(blob)) && repository.has_blobs(&blobs) {
        return Ok(Some(Contents::InGit(repository)));
    }
    Ok(None)
}

fn stored_texts(index: &Index, entries: &[&Entry]) -> Result<Vec<Vec<u8>>> {
    let mut paths: Vec<&str> = entries.iter().map(|entry| entry.path.as_str()).collect();
    paths.sort_unstable();
    let sources = index.rows::<SourceRow>(Keys::AnyOf(&paths))?;
    let mut texts = Vec::with_capacity(entries.len());
    for entry in entries {
        let Some(source) = find(&sources, &entry.path) else {
            return Err(Error::input(format!("{} lacks the text of {}", index.at.label(), entry.path))
                .hint("build it again with this version of sdl"));
        };
        texts.push(source.text.clone().into_bytes());
    }
    Ok(texts)
}

/// Works out the `[languages]` of an `sdl.toml` that did not include itself. An extension gets a language if all the
/// files with it had that one.
fn restore_languages(config: &mut Config, files: &[FileRow]) {
    let mut only_languages = BTreeMap::<String, Option<&str>>::new();
    for file in files.iter().filter(|file| file.status != FileStatus::Skipped) {
        let language = file.language.as_deref();
        let only = only_languages.entry(paths::extension(&file.path).to_lowercase()).or_insert(language);
        if *only != language {
            *only = None;
        }
    }
    for (extension, language) in only_languages {
        if let Some(language) = language.and_then(lang::named) {
            config.languages.insert(extension, language.name.to_owned());
        }
    }
}
