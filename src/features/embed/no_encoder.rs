//! Takes the place of `encoder` in an sdl that was built without the `embed` feature.
//!
//! Invariant: it has the same functions as `encoder`, but no [`Encoder`] can be made. So the rest of sdl needs no
//! `cfg`, and search behaves as it does on a machine that lacks the model.

use std::convert::Infallible;

use super::files::ModelFiles;
use crate::base::error::{Error, Result};
use crate::store::Binary;

pub struct Encoder(Infallible);

pub fn check_available() -> Result<()> {
    Err(not_built())
}

fn not_built() -> Error {
    Error::usage("this sdl was built without the `embed` feature, so it cannot run an embedding model")
        .hint("install it again with the default features, or add `--features embed` to `cargo install`")
}

impl Encoder {
    pub fn load(_name: &str, _files: &ModelFiles) -> Result<Self> {
        Err(not_built())
    }

    pub fn dimensions(&self) -> usize {
        match self.0 {}
    }

    pub fn encode(&self, _texts: &[&str]) -> Result<Vec<Binary>> {
        match self.0 {}
    }
}
