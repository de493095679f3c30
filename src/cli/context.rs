//! The folder, store and index that a command works on.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::source::Project;
use crate::store::index::{self, Index};
use crate::store::{DEFAULT_FOLDER, Ref, Store, layout};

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
    pub fn store(&self) -> Store {
        let is_root = |folder: &&Path| folder.join(DEFAULT_FOLDER).is_dir() || folder.join(".git").exists();
        let found = || self.folder.ancestors().find(is_root).unwrap_or(&self.folder).join(DEFAULT_FOLDER);
        Store::at(self.store.clone().unwrap_or_else(found))
    }

    /// Like [`Self::store`], but it must be there.
    pub fn existing_store(&self) -> Result<Store> {
        let store = self.store();
        if store.root.join(layout::REFS).is_dir() { Ok(store) } else { Err(no_index(&store)) }
    }

    /// `name` is a revision, the start of an index id, or an archive; without one, the latest build.
    pub fn find(&self, name: Option<&str>) -> Result<(Store, Ref)> {
        let store = self.store();
        let Some(name) = name else { return store.latest()?.ok_or_else(|| no_index(&store)).map(|at| (store, at)) };
        match index::resolve(&store, name) {
            Ok(at) => Ok((store, at)),
            Err(_) if self.names_archive(name) => Store::archive(name.as_ref()),
            Err(unknown) => Err(unknown),
        }
    }

    /// A revision comes before a file of the same name, such as a program called `main`.
    pub fn names_archive(&self, name: &str) -> bool {
        let path = Path::new(name);
        let looks_so = path.is_absolute() || path.extension().is_some_and(|end| end == "sdl" || end == "tar");
        (path.is_file() || looks_so)
            && Project::discover(&self.folder).and_then(|project| project.commit(name)).is_err()
    }

    pub fn open(&self, name: Option<&str>) -> Result<Index> {
        let (store, at) = self.find(name)?;
        Index::open(&store, at)
    }
}

fn no_index(store: &Store) -> Error {
    let hint = match store.root.is_file() {
        true => "a store is a folder; name an archive with `--index FILE`",
        false => "run `sdl build` first, or name another store with `--store DIR`",
    };
    Error::new(format!("no index in {}", store.root.display())).hint(hint)
}
