//! Reads the tensors of a safetensors file by name.
//!
//! Invariant: a tensor is given out only if it holds 32-bit floats in exactly the shape that was asked for.

use bytes::Bytes;
use safetensors::{Dtype, SafeTensors};

use crate::base::error::{Error, Result};

pub struct Tensors<'f> {
    file: &'f Bytes,
    parsed: SafeTensors<'f>,
}

impl<'f> Tensors<'f> {
    pub fn parse(file: &'f Bytes) -> Result<Self> {
        let parsed = SafeTensors::deserialize(file)
            .map_err(|cause| Error::input(format!("its weights are not safetensors: {cause}")).caused_by(cause))?;
        Ok(Self { file, parsed })
    }

    /// The tensor as it lies in the file, without a copy. Some models put `bert.` before every name.
    pub fn bytes(&self, name: &str, shape: &[usize]) -> Result<Bytes> {
        let found = self.parsed.tensor(name).or_else(|_| self.parsed.tensor(&format!("bert.{name}")));
        match found {
            Ok(tensor) if tensor.shape() == shape && tensor.dtype() == Dtype::F32 => {
                Ok(self.file.slice_ref(tensor.data()))
            }
            _ => Err(Error::input(format!("it has no float32 tensor {name} of shape {shape:?}"))),
        }
    }

    pub fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        Ok(floats_in(&self.bytes(name, shape)?).collect())
    }
}

pub fn floats_in(bytes: &[u8]) -> impl Iterator<Item = f32> {
    let (groups, _) = bytes.as_chunks();
    groups.iter().map(|group| f32::from_le_bytes(*group))
}
