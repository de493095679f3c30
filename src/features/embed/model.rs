//! An embedding model: texts → quantised vectors.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use serde_json::Value;
use tokenizers::{Tokenizer, TruncationParams};

use super::bert::{Bert, Config};
use super::weights::{DEFAULT_MODEL, Weights};
use crate::base::error::{Error, Result};
use crate::base::ids::ContentHash;
use crate::base::progress::Progress;
use crate::base::text::{self, printable};
use crate::store::Binary;
use crate::store::manifest::ModelPin;

const MAX_TOKENS: usize = 128;
/// Enough to keep the matrix kernels busy, and few enough to stay in a core's cache.
const TEXTS_AT_ONCE: usize = 6;

pub struct Model {
    pub name: String,
    pub hash: ContentHash,
    tokenizer: Tokenizer,
    bert: Bert,
    /// Otherwise a text's vector is the mean of its tokens'.
    pools_first_token: bool,
}

#[derive(Clone, Copy)]
pub enum Role {
    Query,
    Card,
}

impl Model {
    pub fn load(weights: &Weights) -> Result<Self> {
        let unusable = |cause: String| {
            Error::new(format!("cannot use the model {}: {}", printable(&weights.name), text::clip(cause, 300)))
                .hint(format!("sdl runs BERT sentence models in safetensors, such as {DEFAULT_MODEL}"))
        };
        let [config, tokenizer, tensors, pooling] = &weights.files;
        let config: Value =
            serde_json::from_str(&text::decode(config)).map_err(|cause| unusable(format!("config.json: {cause}")))?;
        for (key, usual) in [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")] {
            if let Some(other) = config.get(key).filter(|value| *value != usual) {
                return Err(unusable(format!("its {key} is {other}, not \"{usual}\"")));
            }
        }
        let config: Config =
            serde_json::from_value(config).map_err(|cause| unusable(format!("config.json: {cause}")))?;
        let bert = Bert::load(config, tensors.clone()).map_err(unusable)?;
        let of_tokenizer = |cause| unusable(format!("tokenizer.json: {cause}"));
        let mut tokenizer = Tokenizer::from_bytes(text::decode(tokenizer)).map_err(of_tokenizer)?;
        let max_length = MAX_TOKENS.min(bert.config.max_position_embeddings);
        let truncation = TruncationParams { max_length, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(of_tokenizer)?;
        let pooling: Value = serde_json::from_str(&text::decode(pooling)).unwrap_or_default();
        let pools_first_token = pooling["pooling_mode_cls_token"] == true || pooling["pooling_mode"] == "cls";
        Ok(Self { name: weights.name.clone(), hash: weights.hash.clone(), tokenizer, bert, pools_first_token })
    }

    /// The model of a layer, if this machine has it. A process loads it once.
    pub fn of_layer(pin: &ModelPin) -> Option<Arc<Self>> {
        static LOADED: Mutex<Option<Arc<Model>>> = Mutex::new(None);
        let is_pinned = |model: &Arc<Self>| (&model.name, &model.hash) == (&pin.name, &pin.hash);
        let loaded = LOADED.lock().expect("no holder panics").clone().filter(is_pinned);
        loaded.or_else(|| {
            let model = Arc::new(Self::load(&Weights::kept(&pin.name, &pin.hash)?).ok()?);
            LOADED.lock().expect("no holder panics").replace(model.clone());
            Some(model)
        })
    }

    pub fn dimensions(&self) -> usize {
        self.bert.config.hidden_size
    }

    /// The E5 family is trained with a word before each text, and its files do not say so.
    pub fn prompt(&self, role: Role, text: &str) -> String {
        let is_e5 = self.name.to_lowercase().split(['/', '-', '_']).any(|part| part == "e5");
        match role {
            Role::Query if is_e5 => format!("query: {text}"),
            Role::Card if is_e5 => format!("passage: {text}"),
            _ => text.into(),
        }
    }

    pub fn embed_all(&self, texts: &[&str], progress: &dyn Progress) -> Result<Vec<Binary>> {
        let batch = |texts: &[&str]| self.embed(texts).inspect(|_| progress.advance(texts.len()));
        Ok(texts.par_chunks(TEXTS_AT_ONCE).map(batch).collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Binary>> {
        let config = &self.bert.config;
        let encode = |text: &&str| {
            let ids = self.tokenizer.encode_fast(*text, true).ok()?.get_ids().to_vec();
            let fits = (1..=config.max_position_embeddings).contains(&ids.len());
            (fits && ids.iter().all(|&id| (id as usize) < config.vocab_size)).then_some(ids)
        };
        let ids = texts.iter().map(encode).collect::<Option<Vec<_>>>().ok_or_else(|| {
            Error::new(format!("the tokenizer of {} does not fit its weights", printable(&self.name)))
                .hint("download the model again")
        })?;
        Ok(self.bert.states(&ids).iter().map(|states| self.pool(states)).collect())
    }

    /// Only a vector's direction counts, so a sum does for a mean, and its scale is not kept.
    fn pool(&self, states: &[f32]) -> Binary {
        let mut sum = vec![0.0f32; self.dimensions()];
        for token in states.chunks_exact(sum.len()).take(if self.pools_first_token { 1 } else { usize::MAX }) {
            sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
        }
        let largest = sum.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        Binary(sum.iter().map(|value| (value / largest * 127.0).round() as i8 as u8).collect())
    }
}
