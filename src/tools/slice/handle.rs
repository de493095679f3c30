//! The handle by which a client asks for more of a slice, or for what has changed in it.
//!
//! Invariant: a handle holds the slice's whole request and names its index, so a server keeps nothing for it and it
//! never expires. Only a long task's text is left out, and pins of what it led to take its place.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use super::pins::{self, Pin};
use crate::base::error::{Cause, Error, Result};
use crate::base::text;
use crate::features::embed::nearest;
use crate::query::walk::slice::{Member, Request, SHORT_TEXT_BYTES, Seed, grow, text_seeds};
use crate::store::index::Index;

const COMPRESSION_LEVEL: i32 = 9;
/// A handle comes from a client, so its size is bounded as that of arguments is.
const MAX_DECODED_BYTES: usize = 256 << 10;
/// No slice starts from more symbols and files than this.
const MAX_STARTING_POINTS: usize = 300;
/// A handle has this many more pins than the first reply has cards. Past them, a slice goes on along edges alone.
const SPARE_PINS: usize = 5;
/// Setting `shown` can lengthen the handle by about this much.
const SPARE_TOKENS: usize = 4;

#[derive(Serialize, Deserialize)]
pub struct Handle {
    /// The start of the id of the index that the slice was grown in.
    pub index: String,
    pub request: Request,
    /// How many of the slice's symbols the first reply held.
    pub shown: u8,
    /// They follow the other fields, so that a handle from before there were pins reads as one with none.
    #[serde(skip)]
    pins: Vec<Pin>,
}

impl Handle {
    /// The handle of a new slice, and its first `limit` members.
    pub fn start(index: &Index, mut request: Request, limit: usize) -> Result<(Self, Vec<Member>)> {
        let mut by_text = text_seeds(index, &request, nearest::ranked)?;
        let mut pins = Vec::new();
        if request.task_text.len() > SHORT_TEXT_BYTES {
            request.task_text.clear();
            by_text.truncate(limit + SPARE_PINS);
            pins = by_text.iter().map(pins::pin).collect();
            // The slice must grow now just as it will from the handle.
            for (seed, pin) in by_text.iter_mut().zip(&pins) {
                seed.score = pins::score(pin);
            }
        }
        let members = grow(index, &request, &by_text, limit)?;
        Ok((Self { index: text::short_id(&index.at.index).into(), request, shown: 0, pins }, members))
    }

    /// The first `limit` members of the slice in `index`, which may be a newer one.
    pub fn members(&self, index: &Index, limit: usize) -> Result<Vec<Member>> {
        grow(index, &self.request, &self.text_seeds(index)?, limit)
    }

    fn text_seeds(&self, index: &Index) -> Result<Vec<Seed>> {
        if self.pins.is_empty() {
            text_seeds(index, &self.request, nearest::ranked)
        } else {
            pins::seeds(index, &self.pins)
        }
    }

    pub fn encode(&self) -> String {
        let mut bytes = postcard::to_stdvec(self).expect("a handle is plain data");
        bytes.extend(self.pins.as_flattened());
        let compressed = zstd::bulk::compress(&bytes, COMPRESSION_LEVEL).expect("compressing a buffer does not fail");
        BASE64_URL_SAFE_NO_PAD.encode(compressed)
    }

    pub fn decode(text: &str) -> Result<Self> {
        Self::read(text.trim()).map_err(|cause| {
            Error::usage("this is not a slice's handle")
                .hint("copy it whole, or call slice.build again")
                .caused_by(cause)
        })
    }

    fn read(text: &str) -> Result<Self, Cause> {
        let compressed = BASE64_URL_SAFE_NO_PAD.decode(text)?;
        let bytes = zstd::bulk::decompress(&compressed, MAX_DECODED_BYTES)?;
        let (mut handle, pins): (Self, _) = postcard::take_from_bytes(&bytes)?;
        handle.pins = pins.as_chunks().0.to_vec();
        if handle.request.entries.len() + handle.request.files.len() + handle.pins.len() > MAX_STARTING_POINTS {
            return Err("it has too many starting points".into());
        }
        Ok(handle)
    }

    /// What the handle costs in a reply. Base64 takes about three tokens for four characters, and this errs high.
    pub fn tokens(&self) -> usize {
        self.encode().len() * 4 / 5 + SPARE_TOKENS
    }
}
