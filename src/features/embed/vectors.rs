//! Writes the `vectors` layer.
//!
//! Invariant: a card whose text is unchanged keeps its vector, as long as the model is the same.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::card_text::CardText;
pub use super::card_text::texts;
use super::model::Model;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::store::index::{Index, layers};
use crate::store::manifest::{Manifest, ModelPin, VECTORS_LAYER};
use crate::store::tables::{CardHashRow, Row, VectorRow};
use crate::store::{Binary, Ref, Writer};

/// A vector has as many bytes as this many rows of other tables.
const ROW_WEIGHT: usize = 16;
/// Vectors do not compress, so a higher level would only cost time.
const ZSTD_LEVEL: i32 = 1;

/// Vectors by the hash of the text that each was made from.
type VectorsByText = FxHashMap<u64, Binary>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub model: ModelPin,
    pub cards: usize,
    /// How many of the cards had no vector to keep.
    pub embedded: usize,
    pub bytes_written: u64,
}

pub fn write(index: &Index, model: &Model, follows_latest: bool, progress: &dyn Progress) -> Result<(Ref, Report)> {
    let writer = Writer::open(&index.store, ZSTD_LEVEL)?;
    let texts = texts(index, model)?;
    let mut vectors = earlier_vectors(index, model);
    let embedded = embed_missing(&texts, &mut vectors, model, progress)?;

    let cards = texts.len();
    let mut rows = Vec::with_capacity(cards);
    for card in texts {
        let text_hash = text_hash(&card);
        rows.push(VectorRow { id: card.id, kind: card.kind, text_hash, vector: vectors[&text_hash].clone() });
    }
    let table = layers::heavy_table(&writer, rows, ROW_WEIGHT)?;

    let pin = ModelPin {
        name: model.name.clone(),
        hash: model.hash.clone(),
        dimensions: model.dimensions(),
        made_for: cards_digest(index),
    };
    let layer = Manifest {
        model: Some(pin.clone()),
        ..layers::layer(&index.at.index, index.manifest.totals.clone(), &writer, [table].into())
    };
    let at = layers::attach(index, &writer, VECTORS_LAYER, layer, follows_latest)?;
    Ok((at, Report { model: pin, cards, embedded, bytes_written: writer.bytes_written() }))
}

/// A digest that differs between two indexes if the code or the documentation of any card does.
pub fn cards_digest(index: &Index) -> String {
    let shard_hashes: String =
        index.manifest.shards(CardHashRow::TABLE).iter().map(|shard| shard.hash.as_str()).collect();
    format!("{:016x}", xxh3_64(shard_hashes.as_bytes()))
}

/// The vectors that the index already has from this model. A damaged shard is passed over, and so is embedded again.
fn earlier_vectors(index: &Index, model: &Model) -> VectorsByText {
    let is_same_model = index.manifest.model.as_ref().is_some_and(|pin| pin.hash == model.hash);
    if !is_same_model {
        return VectorsByText::default();
    }
    let shards = index.manifest.shards(VectorRow::TABLE);
    let rows = shards.par_iter().filter_map(|shard| index.store.read::<VectorRow>(shard).ok()).flatten_iter();
    rows.filter(|row| row.vector.0.len() == model.dimensions()).map(|row| (row.text_hash, row.vector)).collect()
}

/// Adds the vectors that are missing, and gives the number of cards that lacked one. Equal texts are embedded once.
fn embed_missing(
    cards: &[CardText],
    vectors: &mut VectorsByText,
    model: &Model,
    progress: &dyn Progress,
) -> Result<usize> {
    let mut cards_without_vector = 0;
    let mut seen = FxHashSet::default();
    let mut new_hashes = Vec::new();
    let mut new_texts = Vec::new();
    for card in cards {
        let hash = text_hash(card);
        if vectors.contains_key(&hash) {
            continue;
        }
        cards_without_vector += 1;
        if seen.insert(hash) {
            new_hashes.push(hash);
            new_texts.push(card.text.as_str());
        }
    }
    progress.start("embedding", new_texts.len());
    let new_vectors = model.embed_all(&new_texts, progress)?;
    vectors.extend(new_hashes.into_iter().zip(new_vectors));
    Ok(cards_without_vector)
}

fn text_hash(card: &CardText) -> u64 {
    xxh3_64(card.text.as_bytes())
}
