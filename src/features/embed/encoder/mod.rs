//! Turns texts into vectors: splits each into tokens, runs BERT on them, and pools the result into signed bytes.
//!
//! This folder is all that the Cargo feature `embed` adds. Without it, `no_encoder.rs` takes its place.
//!
//! Invariant: a model's files and a text's tokens are checked before BERT runs, so a bad model is an error and never a
//! panic.

mod bert;
mod linear;
mod tensors;

use serde_json::Value;
use tokenizers::{Tokenizer, TruncationParams};

use super::files::ModelFiles;
use super::weights::DEFAULT_MODEL;
use crate::base::error::{Cause, Error, Result};
use crate::base::text::{self, printable};
use crate::store::Binary;
use bert::{Bert, Config};

const MAX_TOKENS: usize = 128;
/// If `config.json` has one of these keys, it must have this value, since [`Bert`] knows no other.
const FIXED_SETTINGS: [(&str, &str); 3] =
    [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")];

pub struct Encoder {
    model_name: String,
    tokenizer: Tokenizer,
    bert: Bert,
    pooling: Pooling,
}

/// How the states of a text's tokens become one vector.
enum Pooling {
    FirstToken,
    Mean,
}

/// Fails only in an sdl that was built without the `embed` feature.
pub fn check_available() -> Result<()> {
    Ok(())
}

impl Encoder {
    pub fn load(name: &str, files: &ModelFiles) -> Result<Self> {
        Self::from_files(name, files).map_err(|cause| {
            let reason = text::clip(cause.message.clone(), 300);
            Error::input(format!("cannot use the model {}: {reason}", printable(name)))
                .hint(format!("sdl runs BERT sentence models in safetensors, such as {DEFAULT_MODEL}"))
                .caused_by(cause)
        })
    }

    fn from_files(name: &str, files: &ModelFiles) -> Result<Self> {
        let bert = Bert::load(read_config(&files.config)?, &files.tensors)?;
        let max_tokens = MAX_TOKENS.min(bert.config.max_position_embeddings);
        let tokenizer =
            read_tokenizer(&files.tokenizer, max_tokens).map_err(|cause| invalid_file("tokenizer.json", cause))?;
        Ok(Self { model_name: name.into(), tokenizer, bert, pooling: read_pooling(&files.pooling) })
    }

    pub fn dimensions(&self) -> usize {
        self.bert.config.hidden_size
    }

    /// Gives one vector for each text, in order.
    pub fn encode(&self, texts: &[&str]) -> Result<Vec<Binary>> {
        let token_ids: Vec<Vec<u32>> = texts.iter().map(|text| self.token_ids(text)).collect::<Result<_>>()?;
        Ok(self.bert.states(&token_ids).iter().map(|states| self.pool(states)).collect())
    }

    fn token_ids(&self, text: &str) -> Result<Vec<u32>> {
        let encoding = self.tokenizer.encode_fast(text, true).map_err(|cause| self.mismatch().caused_by(cause))?;
        let ids = encoding.get_ids();
        if !self.bert.accepts(ids) {
            return Err(self.mismatch());
        }
        Ok(ids.to_vec())
    }

    fn mismatch(&self) -> Error {
        Error::input(format!("the tokenizer of {} does not fit its weights", printable(&self.model_name)))
            .hint("download the model again")
    }

    /// Only a vector's direction counts. So a sum serves as a mean, and the scale is not kept.
    fn pool(&self, states: &[f32]) -> Binary {
        let pooled_tokens = match self.pooling {
            Pooling::FirstToken => 1,
            Pooling::Mean => usize::MAX,
        };
        let mut sums = vec![0.0f32; self.dimensions()];
        for token in states.chunks_exact(self.dimensions()).take(pooled_tokens) {
            for (sum, value) in sums.iter_mut().zip(token) {
                *sum += value;
            }
        }
        let largest = sums.iter().fold(f32::MIN_POSITIVE, |largest, sum| largest.max(sum.abs()));
        Binary(sums.iter().map(|sum| (sum / largest * 127.0).round() as i8 as u8).collect())
    }
}

fn read_config(bytes: &[u8]) -> Result<Config> {
    let invalid = |cause: serde_json::Error| invalid_file("config.json", cause.into());
    let config: Value = serde_json::from_str(&text::decode(bytes)).map_err(invalid)?;
    for (key, required) in FIXED_SETTINGS {
        if let Some(given) = config.get(key)
            && given != required
        {
            return Err(Error::input(format!("its {key} is {given}, not \"{required}\"")));
        }
    }
    serde_json::from_value(config).map_err(invalid)
}

fn read_tokenizer(bytes: &[u8], max_tokens: usize) -> Result<Tokenizer, Cause> {
    let mut tokenizer = Tokenizer::from_bytes(text::decode(bytes))?;
    let truncation = TruncationParams { max_length: max_tokens, ..TruncationParams::default() };
    tokenizer.with_padding(None).with_truncation(Some(truncation))?;
    Ok(tokenizer)
}

/// A file that is missing or cannot be read stands for the mean.
fn read_pooling(bytes: &[u8]) -> Pooling {
    let settings: Value = serde_json::from_str(&text::decode(bytes)).unwrap_or_default();
    if settings["pooling_mode_cls_token"] == true || settings["pooling_mode"] == "cls" {
        Pooling::FirstToken
    } else {
        Pooling::Mean
    }
}

fn invalid_file(file: &str, cause: Cause) -> Error {
    Error::input(format!("{file}: {cause}")).caused_by(cause)
}
