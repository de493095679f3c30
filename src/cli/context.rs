//! The folder, store and index that a command works on.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::index::Index;
use crate::source::Project;
use crate::store::{DEFAULT_FOLDER, Store};

pub struct Context {
    folder: PathBuf,
    store: Option<PathBuf>,
}

impl Context {
    pub fn new(folder: Option<PathBuf>, store: Option<PathBuf>) -> Result<Self> {
        let folder = folder.unwrap_or_else(|| ".".into());
        let folder = std::env::set_current_dir(&folder)
            .and_then(|()| std::env::current_dir())
            .map_err(|cause| Error::file("enter", &folder, cause).hint("`-C` takes a folder that exists"))?;
        let store = store.map(|store| folder.join(store)).map(|store| store.canonicalize().unwrap_or(store));
        Ok(Self { folder, store })
    }

    pub fn project(&self) -> Result<(Project, Store)> {
        let project = Project::discover(&self.folder)?;
        let store = self.store.clone().unwrap_or_else(|| project.root.join(DEFAULT_FOLDER));
        Ok((project, Store::at(store)))
    }

    /// The nearest store at or above the folder, inside its repository. It does not run git.
    fn store(&self) -> Store {
        let is_root = |folder: &&Path| folder.join(DEFAULT_FOLDER).is_dir() || folder.join(".git").exists();
        let found = || self.folder.ancestors().find(is_root).unwrap_or(&self.folder).join(DEFAULT_FOLDER);
        Store::at(self.store.clone().unwrap_or_else(found))
    }

    /// `name` is a revision or the start of an index id; without one, the latest build.
    pub fn open(&self, name: Option<&str>) -> Result<Index> {
        let store = self.store();
        let at = match name {
            Some(name) => return Index::named(&store, name),
            None => store.latest()?.ok_or_else(|| {
                Error::new(format!("no index in {}", store.root.display()))
                    .hint("run `sdl build` first, or name another store with `--store DIR`")
            })?,
        };
        Index::open(&store, at)
    }
}
