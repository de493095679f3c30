//! A slice's handle is its request and index, so a server keeps nothing for it and it never expires.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::query::walk::slice::Request;

const MAX_DECODED_BYTES: usize = 256 << 10;

#[derive(Serialize, Deserialize)]
pub struct Handle {
    /// The start of its id.
    pub index: String,
    pub request: Request,
    /// How many of the slice's symbols the first reply held.
    pub shown: u8,
}

impl Handle {
    pub fn encode(&self) -> String {
        let bytes = postcard::to_stdvec(self).expect("a handle is plain data");
        BASE64_URL_SAFE_NO_PAD.encode(zstd::bulk::compress(&bytes, 9).expect("compression in memory does not fail"))
    }

    pub fn decode(text: &str) -> Result<Self> {
        let read = || {
            let bytes = zstd::bulk::decompress(&BASE64_URL_SAFE_NO_PAD.decode(text.trim()).ok()?, MAX_DECODED_BYTES);
            let handle: Self = postcard::from_bytes(&bytes.ok()?).ok()?;
            (handle.request.entries.len() + handle.request.files.len() <= 300).then_some(handle)
        };
        read()
            .ok_or_else(|| Error::new("this is not a slice's handle").hint("copy it whole, or call slice.build again"))
    }
}
