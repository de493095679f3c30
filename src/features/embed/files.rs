//! The files that make up an embedding model, and their hash.
//!
//! Invariant: the hash depends on the bytes of these files alone, so it is the same whether they come from the hub or
//! from a folder. Stored layers pin their model by it, so the order of the files must not change.

use bytes::Bytes;

use crate::base::error::Result;
use crate::base::ids::ContentHash;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const TENSORS: &str = "model.safetensors";
const POOLING: &str = "1_Pooling/config.json";

pub const REQUIRED_FILES: [&str; 3] = [CONFIG, TOKENIZER, TENSORS];
pub const OPTIONAL_FILES: [&str; 1] = [POOLING];

pub struct ModelFiles {
    pub config: Bytes,
    pub tokenizer: Bytes,
    pub tensors: Bytes,
    /// It is empty if the model has no such file.
    pub pooling: Bytes,
}

impl ModelFiles {
    /// Asks `read` for each file, by its path within the model's folder.
    pub fn gather(read: impl Fn(&str) -> Result<Bytes>) -> Result<Self> {
        Ok(Self {
            config: read(CONFIG)?,
            tokenizer: read(TOKENIZER)?,
            tensors: read(TENSORS)?,
            pooling: read(POOLING)?,
        })
    }

    pub fn by_path(&self) -> [(&'static str, &Bytes); 4] {
        [(CONFIG, &self.config), (TOKENIZER, &self.tokenizer), (TENSORS, &self.tensors), (POOLING, &self.pooling)]
    }

    pub fn hash(&self) -> ContentHash {
        let mut hasher = blake3::Hasher::new();
        for (_, bytes) in self.by_path() {
            hasher.update(&(bytes.len() as u64).to_le_bytes());
            hasher.update(bytes);
        }
        hasher.finalize().into()
    }
}
