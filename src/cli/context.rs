//! Finds the folder, the store and the index that a command works on.
//!
//! Invariant: a command that only reads runs git for nothing but the name of a revision and a look at the work tree, so
//! it works on a store with no repository around it.

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use crate::base::error::{Error, Result};
use crate::query::drift::{self, Drift};
use crate::source::Project;
use crate::store::index::{self, Index};
use crate::store::{DEFAULT_FOLDER, Ref, Store, layout};

pub struct Context {
    /// The absolute path of the folder that sdl runs in.
    pub folder: PathBuf,
    /// The store that `--store` or `SDL_STORE` names.
    store: Option<PathBuf>,
    /// Compares the latest build with the work tree, while the command reads that build.
    comparison: Cell<Option<JoinHandle<Result<Option<Drift>>>>>,
    drift: OnceCell<Result<Option<Drift>>>,
}

impl Context {
    /// Enters `folder`, so that every relative path of the command starts from there.
    pub fn new(folder: Option<PathBuf>, store: Option<PathBuf>) -> Result<Self> {
        let given = folder.unwrap_or_else(|| ".".into());
        let cannot_enter = |cause| Error::file("enter", &given, cause).hint("`-C` takes a folder that exists");
        std::env::set_current_dir(&given).map_err(cannot_enter)?;
        let folder = std::env::current_dir().map_err(cannot_enter)?;

        let store = store.map(|store| {
            let absolute = folder.join(store);
            // A store that does not exist yet has no canonical path.
            absolute.canonicalize().unwrap_or(absolute)
        });
        Ok(Self { folder, store, comparison: Cell::default(), drift: OnceCell::new() })
    }

    /// Finds the project around the folder, and the store that its builds go to.
    pub fn project(&self) -> Result<(Project, Store)> {
        let project = Project::discover(&self.folder)?;
        let store = self.store.clone().unwrap_or_else(|| project.root.join(DEFAULT_FOLDER));
        Ok((project, Store::at(store)))
    }

    /// Asks git for the commit that a revision names.
    pub fn commit(&self, revision: &str) -> Result<String> {
        Project::discover(&self.folder)?.commit(revision)
    }

    /// Finds the nearest store at or above the folder, without leaving its repository. It does not run git.
    pub fn store(&self) -> Store {
        if let Some(named) = &self.store {
            return Store::at(named.clone());
        }
        let is_root = |folder: &&Path| folder.join(DEFAULT_FOLDER).is_dir() || folder.join(".git").exists();
        let root = self.folder.ancestors().find(is_root).unwrap_or(&self.folder);
        Store::at(root.join(DEFAULT_FOLDER))
    }

    /// Like [`Self::store`], but fails if nothing has been built there.
    pub fn existing_store(&self) -> Result<Store> {
        let store = self.store();
        if store.root.join(layout::REFS).is_dir() { Ok(store) } else { Err(no_index(&store)) }
    }

    /// Finds the index that `name` means: a revision, the start of an index id, or an archive. Without a name, it is
    /// the latest build.
    pub fn find(&self, name: Option<&str>) -> Result<(Store, Ref)> {
        let store = self.store();
        let Some(name) = name else {
            let Some(latest) = store.latest()? else { return Err(no_index(&store)) };
            return Ok((store, latest));
        };
        match index::resolve(&store, name) {
            Ok(at) => Ok((store, at)),
            Err(_) if self.names_archive(name) => Store::archive(name.as_ref()),
            Err(unknown) => Err(unknown),
        }
    }

    /// Whether `name` is meant as an archive. A revision comes ahead of a file of the same name, such as a program
    /// called `main`.
    pub fn names_archive(&self, name: &str) -> bool {
        let path = Path::new(name);
        let has_archive_extension = path.extension().is_some_and(|extension| extension == "sdl" || extension == "tar");
        let looks_like_file = path.is_file() || path.is_absolute() || has_archive_extension;
        looks_like_file && self.commit(name).is_err()
    }

    pub fn open(&self, name: Option<&str>) -> Result<Index> {
        let (store, at) = self.find(name)?;
        let index = Index::open(&store, at.clone())?;
        if name.is_none() {
            let folder = self.folder.clone();
            self.comparison.set(Some(thread::spawn(move || find_drift(&Index::open(&store, at)?, &folder))));
        }
        Ok(index)
    }

    /// How the work tree differs from the latest build, if the command has opened that.
    pub fn drift(&self) -> &Result<Option<Drift>> {
        self.drift.get_or_init(|| match self.comparison.take() {
            Some(comparison) => comparison.join().expect("comparing does not panic"),
            None => Ok(None),
        })
    }
}

fn find_drift(index: &Index, folder: &Path) -> Result<Option<Drift>> {
    match drift::checkout_of(index, folder)? {
        Some(project) => Drift::find(index, &project),
        None => Ok(None),
    }
}

fn no_index(store: &Store) -> Error {
    let hint = if store.root.is_file() {
        "a store is a folder; name an archive with `--index FILE`"
    } else {
        "run `sdl build` first, or name another store with `--store DIR`"
    };
    Error::usage(format!("no index in {}", store.root.display())).hint(hint)
}
