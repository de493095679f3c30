//! An embedding model that is loaded and ready to turn texts into vectors.
//!
//! Invariant: a query is embedded only by the very model that made the layer's vectors, as told by its name and hash.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::encoder::{self, Encoder};
use super::weights::Weights;
use crate::base::error::Result;
use crate::base::ids::ContentHash;
use crate::base::progress::Progress;
use crate::store::Binary;
use crate::store::manifest::ModelPin;

/// This many are enough to keep the matrix kernels busy, and few enough to stay in a core's cache.
const TEXTS_IN_BATCH: usize = 6;

pub struct Model {
    pub name: String,
    pub hash: ContentHash,
    encoder: Encoder,
}

/// Which side of a search a text is on.
#[derive(Clone, Copy)]
pub enum Role {
    Query,
    Card,
}

impl Model {
    pub fn load(weights: &Weights) -> Result<Self> {
        let encoder = Encoder::load(&weights.name, &weights.files)?;
        Ok(Self { name: weights.name.clone(), hash: weights.hash.clone(), encoder })
    }

    /// The model of a layer, if this machine has it and this sdl can run it. A process loads it only once.
    pub fn of_layer(pin: &ModelPin) -> Option<Arc<Self>> {
        static LAST_LOADED: Mutex<Option<Arc<Model>>> = Mutex::new(None);

        // This comes first, so that no search hashes the files of a model that cannot run.
        encoder::check_available().ok()?;
        let last_loaded = LAST_LOADED.lock().expect("no holder panics").clone();
        if let Some(model) = last_loaded
            && model.name == pin.name
            && model.hash == pin.hash
        {
            return Some(model);
        }
        let weights = Weights::kept(&pin.name, &pin.hash)?;
        let model = Arc::new(Self::load(&weights).ok()?);
        *LAST_LOADED.lock().expect("no holder panics") = Some(model.clone());
        Some(model)
    }

    pub fn dimensions(&self) -> usize {
        self.encoder.dimensions()
    }

    /// The text as the model expects it. The E5 family is trained with a word before each text, though its files do
    /// not say so.
    pub fn prompt(&self, role: Role, text: &str) -> String {
        let is_e5 = self.name.to_lowercase().split(['/', '-', '_']).any(|part| part == "e5");
        if !is_e5 {
            return text.into();
        }
        match role {
            Role::Query => format!("query: {text}"),
            Role::Card => format!("passage: {text}"),
        }
    }

    pub fn embed_query(&self, query: &str) -> Result<Binary> {
        let prompt = self.prompt(Role::Query, query);
        Ok(self.encoder.encode(&[&prompt])?.remove(0))
    }

    /// Gives one vector for each text, in order. The texts have already been through [`Self::prompt`].
    pub fn embed_all(&self, texts: &[&str], progress: &dyn Progress) -> Result<Vec<Binary>> {
        let embed_batch = |batch: &[&str]| {
            let vectors = self.encoder.encode(batch)?;
            progress.advance(batch.len());
            Ok(vectors)
        };
        let batches: Vec<Vec<Binary>> = texts.par_chunks(TEXTS_IN_BATCH).map(embed_batch).collect::<Result<_>>()?;
        Ok(batches.concat())
    }
}
