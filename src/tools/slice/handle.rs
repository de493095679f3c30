//! The handle by which a client asks for more of a slice, or for what has changed in it.
//!
//! Invariant: a handle holds the slice's whole request and names its index, so a server keeps nothing for it and it
//! never expires.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use crate::base::error::{Cause, Error, Result};
use crate::query::walk::slice::Request;

const COMPRESSION_LEVEL: i32 = 9;
/// A handle comes from a client, so its size is bounded as that of arguments is.
const MAX_DECODED_BYTES: usize = 256 << 10;
/// No slice starts from more symbols and files than this.
const MAX_STARTING_POINTS: usize = 300;
/// Setting `shown` can lengthen the handle by about this much.
const SPARE_TOKENS: usize = 4;

#[derive(Serialize, Deserialize)]
pub struct Handle {
    /// The start of the id of the index that the slice was grown in.
    pub index: String,
    pub request: Request,
    /// How many of the slice's symbols the first reply held.
    pub shown: u8,
}

impl Handle {
    pub fn encode(&self) -> String {
        let bytes = postcard::to_stdvec(self).expect("a handle is plain data");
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
        let handle: Self = postcard::from_bytes(&bytes)?;
        if handle.request.entries.len() + handle.request.files.len() > MAX_STARTING_POINTS {
            return Err("it has too many starting points".into());
        }
        Ok(handle)
    }

    /// What the handle costs in a reply. Base64 takes about three tokens for four characters, and this errs high.
    pub fn tokens(&self) -> usize {
        self.encode().len() * 4 / 5 + SPARE_TOKENS
    }
}
