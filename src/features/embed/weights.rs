//! Where embedding models are kept on this machine: one folder for each, named by the hash of its files.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use bytes::Bytes;

use crate::base::error::{Error, Result};
use crate::base::ids::ContentHash;
use crate::base::progress::Progress;
use crate::base::text::{clip, printable};
use crate::store::durable;
use crate::store::manifest::ModelPin;

pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// The last is optional.
pub(super) const FILES: [&str; 4] = ["config.json", "tokenizer.json", "model.safetensors", "1_Pooling/config.json"];

/// A model's files, mapped.
pub struct Weights {
    pub name: String,
    pub hash: ContentHash,
    /// In the order of [`FILES`]; empty for one that is absent.
    pub(super) files: [Bytes; 4],
}

fn home() -> Result<PathBuf> {
    let given = std::env::var_os("SDL_MODELS").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let home = given.or_else(|| Some(dirs::cache_dir()?.join("sdl/models")));
    home.ok_or_else(|| Error::new("there is no cache folder for models").hint("name one in SDL_MODELS"))
}

fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.len() <= 96
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}

fn unkept(path: &Path, cause: std::io::Error) -> Error {
    Error::file("write", path, cause).hint("check the free space, or name another folder for models in SDL_MODELS")
}

impl Weights {
    fn new(name: &str, files: [Bytes; 4]) -> Self {
        let mut hasher = blake3::Hasher::new();
        files.iter().for_each(|bytes| _ = hasher.update(&(bytes.len() as u64).to_le_bytes()).update(bytes));
        Self { name: name.into(), hash: hasher.finalize().into(), files }
    }

    fn read(name: &str, folder: &Path) -> Result<Self> {
        let mut files = <[Bytes; 4]>::default();
        for (bytes, name) in
            files.iter_mut().zip(FILES).filter(|(_, name)| *name != FILES[3] || folder.join(name).exists())
        {
            let path = folder.join(name);
            *bytes = File::open(&path).and_then(|file| crate::store::map(&file)).map_err(|cause| {
                Error::file("read", &path, cause).hint(format!("a model's folder has {}", FILES[..3].join(", ")))
            })?;
        }
        Ok(Self::new(name, files))
    }

    /// `None` unless it is here, whole. It never uses the network.
    pub fn kept(name: &str, hash: &str) -> Option<Self> {
        Self::read(name, &home().ok()?.join(hash)).ok().filter(|weights| weights.hash == hash)
    }

    /// `given` is a folder, or else a name on the hub.
    pub fn named(given: &str, progress: &dyn Progress) -> Result<Self> {
        let folder = Path::new(given);
        if folder.is_dir() {
            let name = std::path::absolute(folder).ok().and_then(|path| Some(path.file_name()?.display().to_string()));
            return Self::read(&name.unwrap_or_else(|| "model".into()), folder);
        }
        if !is_hub_name(given) {
            return Err(Error::new(format!("the model `{}` is no folder and no name on the hub", printable(given)))
                .hint(format!("give a folder, or OWNER/NAME, such as {DEFAULT_MODEL}")));
        }
        let hash = fs::read_to_string(Self::name_file(given)?).ok().and_then(|hash| hash.parse::<ContentHash>().ok());
        hash.and_then(|hash| Self::kept(given, &hash)).map_or_else(|| Self::fetch(given, progress), Ok)
    }

    /// The very model of an earlier layer, whose manifest anyone may have written.
    pub fn pinned(pin: &ModelPin, progress: &dyn Progress) -> Result<Self> {
        let name = clip(printable(&pin.name).into_owned(), 200);
        let hint = "pass `--model` with its folder, or with another model to embed every card anew";
        match Self::kept(&pin.name, &pin.hash) {
            Some(weights) => Ok(weights),
            None if is_hub_name(&pin.name) => {
                Some(Self::fetch(&pin.name, progress)?).filter(|weights| weights.hash == pin.hash).ok_or_else(|| {
                    Error::new(format!("{name} on the hub is not the model that made these vectors")).hint(hint)
                })
            }
            None => {
                Err(Error::new(format!("the vectors were made with `{name}`, which is not on this machine")).hint(hint))
            }
        }
    }

    /// It holds the hash that the name had when it was fetched.
    fn name_file(name: &str) -> Result<PathBuf> {
        Ok(home()?.join(format!("{}.name", name.to_lowercase().replace('/', "--"))))
    }

    #[cfg(feature = "remote")]
    fn fetch(name: &str, progress: &dyn Progress) -> Result<Self> {
        Ok(Self::new(name, super::hub::download(name, progress)?))
    }

    #[cfg(not(feature = "remote"))]
    fn fetch(_: &str, _: &dyn Progress) -> Result<Self> {
        Err(Error::new("this sdl was built without the `remote` feature").hint("pass `--model` with a folder"))
    }

    /// Puts it where a server finds it by its hash.
    pub fn keep(&self) -> Result<()> {
        let folder = home()?.join(self.hash.as_str());
        if Self::kept(&self.name, &self.hash).is_none() {
            for (name, bytes) in FILES.iter().zip(&self.files) {
                durable::write_anywhere(&folder.join(name), bytes).map_err(|cause| unkept(&folder, cause))?;
            }
        }
        let name_file = Self::name_file(&self.name)?;
        if is_hub_name(&self.name) && fs::read(&name_file).unwrap_or_default() != self.hash.as_bytes() {
            durable::write_anywhere(&name_file, self.hash.as_bytes()).map_err(|cause| unkept(&name_file, cause))?;
        }
        Ok(())
    }
}
