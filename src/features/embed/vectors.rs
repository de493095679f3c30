//! Writes the `vectors` layer. A card whose text is unchanged keeps its vector.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::model::{Model, Role};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::base::paths::{self, is_secondary};
use crate::base::progress::Progress;
use crate::base::redact::redact;
use crate::base::{text, words};
use crate::features::summarize::summaries;
use crate::query::cards::card::members;
use crate::store::index::layers;
use crate::store::index::{Index, find};
use crate::store::manifest::{Manifest, ModelPin, VECTORS_LAYER};
use crate::store::tables::{CardHashRow, CardRow, Row, SourceRow, SummaryRow, SymbolRow, VectorRow};
use crate::store::{Binary, Keys, Ref, Writer};

/// A vector has as many bytes as this many rows of other tables.
const ROW_WEIGHT: usize = 16;
const MAX_CODE_CHARS: usize = 350;
/// Lines or members, which are more than enough to fill those characters.
const MAX_PARTS: usize = 40;

pub struct Text {
    pub id: SymbolId,
    kind: Kind,
    pub text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub model: ModelPin,
    pub cards: usize,
    pub embedded: usize,
    pub bytes_written: u64,
}

/// What is embedded for each symbol, by id.
pub fn texts(index: &Index, model: &Model) -> Result<Vec<Text>> {
    let of_shard = |symbols: Vec<SymbolRow>| {
        let ids: Vec<&str> = symbols.iter().map(Row::key).collect();
        let (cards, written) =
            (index.rows::<CardRow>(Keys::AnyOf(&ids))?, index.rows::<SummaryRow>(Keys::AnyOf(&ids))?);
        let mut paths: Vec<&str> = symbols.iter().map(|symbol| symbol.path.as_str()).collect();
        paths.sort_unstable();
        let sources = index.rows::<SourceRow>(Keys::AnyOf(&paths))?;
        let mut texts = Vec::new();
        for in_file in symbols.chunk_by(|a, b| a.path == b.path) {
            let lines: Vec<&str> =
                find(&sources, &in_file[0].path).map_or(Vec::new(), |file| file.text.lines().collect());
            for (symbol, card) in in_file.iter().filter_map(|symbol| Some((symbol, find(&cards, &symbol.id)?))) {
                let mut summary = card.summary.clone();
                if summary.is_none() && find(&written, &symbol.id).is_some() {
                    summary = summaries::holding(index, &symbol.id, &members(index, symbol)?)?.map(|row| row.summary);
                }
                let text = || {
                    model
                        .prompt(Role::Card, &describe(symbol, summary.as_deref(), &gist(symbol, card, in_file, &lines)))
                };
                texts.extend((!symbol.name.is_empty()).then(|| Text {
                    id: symbol.id.clone(),
                    kind: symbol.kind,
                    text: text(),
                }));
            }
        }
        Ok(texts)
    };
    let shards: Vec<Vec<Text>> = index.map_shards(Keys::All, of_shard)?.into_iter().collect::<Result<_>>()?;
    let mut texts: Vec<Text> = shards.into_iter().flatten().collect();
    texts.par_sort_by(|a, b| a.id.cmp(&b.id));
    Ok(texts)
}

/// The start of a function's code, which tells these models more than a list of its words does. A type gives only what
/// its card has, so that an edit to a method changes one vector.
fn gist(symbol: &SymbolRow, card: &CardRow, in_file: &[SymbolRow], lines: &[&str]) -> String {
    if symbol.kind.is_class_like() {
        let is_member = |other: &&SymbolRow| {
            other.qualified.strip_prefix(&symbol.qualified).and_then(|rest| rest.strip_prefix('.')) == Some(&other.name)
        };
        let members = in_file.iter().filter(is_member).map(|member| member.name.as_str());
        return format!(
            "{}: {}",
            card.signature,
            card.field_names().chain(members).take(MAX_PARTS).collect::<Vec<_>>().join(", ")
        );
    }
    match lines.get(symbol.start_line.saturating_sub(1) as usize..symbol.end_line as usize) {
        // Tests are many and seldom looked for, and a notebook's lines are JSON.
        Some(own) if symbol.kind != Kind::Test && !is_secondary(&symbol.path) && !symbol.path.ends_with(".ipynb") => {
            own.iter()
                .take(MAX_PARTS)
                .map(|line| &line[..line.floor_char_boundary(1000)])
                .collect::<Vec<_>>()
                .join("\n")
        }
        _ => card.signature.clone(),
    }
}

fn describe(symbol: &SymbolRow, summary: Option<&str>, gist: &str) -> String {
    let plain = |text: &str| words::split(text).join(" ");
    let owner = match symbol.qualified.strip_suffix(&symbol.name).unwrap_or("") {
        "" => paths::without_extension(paths::file_name(&symbol.path)),
        owner => owner,
    };
    let gist = text::clip(text::collapse(&redact(gist)), MAX_CODE_CHARS);
    let summary = summary
        .filter(|summary| !gist.contains(summary))
        .map_or(String::new(), |summary| format!("{} ", redact(summary)));
    format!("{} of {}. {summary}{gist}", plain(&symbol.name), plain(owner))
}

/// Differs between two indexes if any card's code or documentation does.
pub fn cards_digest(index: &Index) -> String {
    let shards = index.manifest.shards(CardHashRow::TABLE).iter().map(|shard| shard.hash.as_str());
    format!("{:016x}", xxh3_64(shards.collect::<String>().as_bytes()))
}

pub fn write(index: &Index, model: &Model, follows_latest: bool, progress: &dyn Progress) -> Result<(Ref, Report)> {
    // Vectors do not compress.
    let writer = Writer::open(&index.store, 1)?;
    let texts = texts(index, model)?;
    let hash = |text: &Text| xxh3_64(text.text.as_bytes());
    let is_same_model = index.manifest.model.as_ref().is_some_and(|pin| pin.hash == model.hash);
    let earlier = if is_same_model { index.manifest.shards(VectorRow::TABLE) } else { &[] };
    let earlier = earlier.par_iter().filter_map(|shard| index.store.read::<VectorRow>(shard).ok()).flatten_iter();
    let earlier = earlier.filter(|row| row.vector.0.len() == model.dimensions());
    let mut vectors: FxHashMap<u64, Binary> = earlier.map(|row| (row.text_hash, row.vector)).collect();

    let embedded = texts.iter().filter(|text| !vectors.contains_key(&hash(text))).count();
    let mut seen = FxHashSet::default();
    let new = texts.iter().filter(|text| !vectors.contains_key(&hash(text)) && seen.insert(hash(text)));
    let (hashes, new): (Vec<u64>, Vec<&str>) = new.map(|text| (hash(text), text.text.as_str())).unzip();
    progress.start("embedding", new.len());
    vectors.extend(hashes.into_iter().zip(model.embed_all(&new, progress)?));

    let row = |text: Text| VectorRow {
        text_hash: hash(&text),
        vector: vectors[&hash(&text)].clone(),
        id: text.id,
        kind: text.kind,
    };
    let cards = texts.len();
    let table = layers::heavy_table(&writer, texts.into_iter().map(row).collect(), ROW_WEIGHT)?;
    let (name, hash, made_for) = (model.name.clone(), model.hash.clone(), cards_digest(index));
    let model = ModelPin { name, hash, dimensions: model.dimensions(), made_for };
    let layer = layers::layer(&index.at.index, index.manifest.totals.clone(), &writer, [table].into());
    let at = layers::attach(
        index,
        &writer,
        VECTORS_LAYER,
        Manifest { model: Some(model.clone()), ..layer },
        follows_latest,
    )?;
    Ok((at, Report { model, cards, embedded, bytes_written: writer.bytes_written() }))
}
