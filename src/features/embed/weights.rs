//! Finds the files of an embedding model: in a folder, among the models kept on this machine, or on the hub.
//!
//! Invariant: a kept model lies in a folder that is named by the hash of its files, and is used only if they still have
//! that hash.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::encoder;
use super::files::{ModelFiles, OPTIONAL_FILES, REQUIRED_FILES};
use crate::base::error::{Error, Result};
use crate::base::ids::ContentHash;
use crate::base::progress::Progress;
use crate::base::text::{clip, printable};
use crate::store::manifest::ModelPin;
use crate::store::{self, durable};

pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// The hub's limit on the owner, and on the name after it.
const MAX_HUB_PART_BYTES: usize = 96;

/// A model's files, which have not been parsed yet.
pub struct Weights {
    pub name: String,
    pub hash: ContentHash,
    pub(super) files: ModelFiles,
}

impl Weights {
    /// The model that a user asks for. `given` is a folder, or else a name on the hub.
    pub fn named(given: &str, progress: &dyn Progress) -> Result<Self> {
        // An sdl that cannot run a model should say so before it downloads one.
        encoder::check_available()?;
        let folder = Path::new(given);
        if folder.is_dir() {
            let name = folder_name(folder).unwrap_or_else(|| "model".into());
            return Self::read(&name, folder);
        }
        if !is_hub_name(given) {
            return Err(Error::usage(format!("the model `{}` is no folder and no name on the hub", printable(given)))
                .hint(format!("give a folder, or OWNER/NAME, such as {DEFAULT_MODEL}")));
        }
        if let Ok(written) = fs::read_to_string(name_file(given)?)
            && let Ok(hash) = written.parse::<ContentHash>()
            && let Some(weights) = Self::kept(given, &hash)
        {
            return Ok(weights);
        }
        Self::fetch(given, progress)
    }

    /// The very model that made an earlier layer. Anyone may have written the pin, so its name is never read as a path.
    pub fn pinned(pin: &ModelPin, progress: &dyn Progress) -> Result<Self> {
        encoder::check_available()?;
        if let Some(weights) = Self::kept(&pin.name, &pin.hash) {
            return Ok(weights);
        }
        let name = clip(printable(&pin.name).into_owned(), 200);
        let hint = "pass `--model` with its folder, or with another model to embed every card anew";
        if !is_hub_name(&pin.name) {
            let message = format!("the vectors were made with `{name}`, which is not on this machine");
            return Err(Error::usage(message).hint(hint));
        }
        let weights = Self::fetch(&pin.name, progress)?;
        if weights.hash != pin.hash {
            return Err(Error::input(format!("{name} on the hub is not the model that made these vectors")).hint(hint));
        }
        Ok(weights)
    }

    /// The model with this hash, if the whole of it is on this machine. This never uses the network.
    pub fn kept(name: &str, hash: &str) -> Option<Self> {
        let folder = models_folder().ok()?.join(hash);
        Self::read(name, &folder).ok().filter(|weights| weights.hash == hash)
    }

    /// Puts the model where a server finds it by its hash.
    pub fn keep(&self) -> Result<()> {
        let folder = models_folder()?.join(self.hash.as_str());
        if Self::kept(&self.name, &self.hash).is_none() {
            for (path, bytes) in self.files.by_path() {
                durable::write_anywhere(&folder.join(path), bytes).map_err(|cause| cannot_keep(&folder, cause))?;
            }
        }
        let name_file = name_file(&self.name)?;
        if is_hub_name(&self.name) && fs::read(&name_file).unwrap_or_default() != self.hash.as_bytes() {
            durable::write_anywhere(&name_file, self.hash.as_bytes())
                .map_err(|cause| cannot_keep(&name_file, cause))?;
        }
        Ok(())
    }

    fn new(name: &str, files: ModelFiles) -> Self {
        Self { name: name.into(), hash: files.hash(), files }
    }

    fn read(name: &str, folder: &Path) -> Result<Self> {
        let files = ModelFiles::gather(|file| map_file(folder, file))?;
        Ok(Self::new(name, files))
    }

    #[cfg(feature = "remote")]
    fn fetch(name: &str, progress: &dyn Progress) -> Result<Self> {
        Ok(Self::new(name, super::hub::download(name, progress)?))
    }

    #[cfg(not(feature = "remote"))]
    fn fetch(_: &str, _: &dyn Progress) -> Result<Self> {
        Err(Error::usage("this sdl was built without the `remote` feature").hint("pass `--model` with a folder"))
    }
}

/// Gives no bytes for an optional file that the folder lacks.
fn map_file(folder: &Path, file: &str) -> Result<Bytes> {
    let path = folder.join(file);
    if OPTIONAL_FILES.contains(&file) && !path.exists() {
        return Ok(Bytes::new());
    }
    File::open(&path).and_then(|file| store::map(&file)).map_err(|cause| {
        Error::file("read", &path, cause).hint(format!("a model's folder has {}", REQUIRED_FILES.join(", ")))
    })
}

/// The folder under which this machine keeps all its models.
fn models_folder() -> Result<PathBuf> {
    if let Some(given) = std::env::var_os("SDL_MODELS")
        && !given.is_empty()
    {
        return Ok(given.into());
    }
    match dirs::cache_dir() {
        Some(cache) => Ok(cache.join("sdl/models")),
        None => Err(Error::system("there is no cache folder for models").hint("name one in SDL_MODELS")),
    }
}

/// The file that holds the hash which a name on the hub had when it was fetched.
fn name_file(name: &str) -> Result<PathBuf> {
    Ok(models_folder()?.join(format!("{}.name", name.to_lowercase().replace('/', "--"))))
}

fn folder_name(folder: &Path) -> Option<String> {
    let absolute = std::path::absolute(folder).ok()?;
    Some(absolute.file_name()?.display().to_string())
}

/// Whether it has the form `OWNER/NAME`.
fn is_hub_name(name: &str) -> bool {
    name.split_once('/').is_some_and(|(owner, model)| is_hub_part(owner) && is_hub_part(model))
}

fn is_hub_part(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_alphanumeric())
        && part.len() <= MAX_HUB_PART_BYTES
        && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn cannot_keep(path: &Path, cause: std::io::Error) -> Error {
    Error::file("write", path, cause).hint("check the free space, or name another folder for models in SDL_MODELS")
}
