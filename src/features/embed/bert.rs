//! BERT's layers, on the matrix and vector kernels of the RTen inference library.
//!
//! RTen's own loader reads ONNX, and most models are published as safetensors. Texts also lie end to end here, so no
//! time goes to padding.

use std::ops::Range;

use bytes::Bytes;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

use super::linear::Linear;

const SHAPES_HOLD: &str = "shapes are checked when the model is loaded";

#[derive(Deserialize)]
pub struct Config {
    pub hidden_size: usize,
    pub vocab_size: usize,
    pub max_position_embeddings: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
}

struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

struct Layer {
    /// Queries, keys and values, side by side.
    project: Linear,
    merge: Linear,
    after_attention: Norm,
    widen: Linear,
    narrow: Linear,
    after_layer: Norm,
}

pub struct Bert {
    pub config: Config,
    /// It is half of a small model, and a query needs a few rows, so it stays in the mapped file.
    words: Bytes,
    /// With the embedding of the first token type added.
    positions: Vec<f32>,
    after_embedding: Norm,
    layers: Vec<Layer>,
}

fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes))
}

fn matrix(data: &[f32], shape: [usize; 2], strides: [usize; 2]) -> NdTensorView<'_, f32, 2> {
    NdTensorView::from_slice_with_strides(shape, data, strides).expect(SHAPES_HOLD)
}

impl Norm {
    fn apply(&self, rows: &mut [f32]) {
        let width = self.scale.len();
        for row in rows.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

impl Bert {
    pub fn load(config: Config, file: Bytes) -> Result<Self, String> {
        let tensors =
            SafeTensors::deserialize(&file).map_err(|cause| format!("its weights are not safetensors: {cause}"))?;
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let sizes =
            [width, wide, config.num_attention_heads, config.type_vocab_size, config.max_position_embeddings / 8];
        if sizes.contains(&0) || !width.is_multiple_of(config.num_attention_heads) {
            return Err("the sizes in its config.json do not fit together".into());
        }
        let tensor = |name: &str, shape: &[usize]| {
            let found = tensors.tensor(name).or_else(|_| tensors.tensor(&format!("bert.{name}")));
            let found = found.ok().filter(|tensor| tensor.shape() == shape && tensor.dtype() == Dtype::F32);
            found
                .map(|tensor| tensor.data())
                .ok_or_else(|| format!("it has no float32 tensor {name} of shape {shape:?}"))
        };
        let vector = |name: &str, shape: &[usize]| tensor(name, shape).map(|bytes| floats(bytes).collect::<Vec<_>>());
        let norm = |name: &str| -> Result<Norm, String> {
            let [scale, bias] = ["weight", "bias"].map(|part| vector(&format!("{name}.LayerNorm.{part}"), &[width]));
            Ok(Norm { scale: scale?, bias: bias?, epsilon: config.layer_norm_eps })
        };
        let linear = |names: &[String], inputs: usize, outputs: usize| -> Result<Linear, String> {
            let (mut weights, mut bias) = (Vec::new(), Vec::new());
            for name in names {
                weights.extend(vector(&format!("{name}.weight"), &[outputs, inputs])?);
                bias.extend(vector(&format!("{name}.bias"), &[outputs])?);
            }
            Ok(Linear::new(&weights, bias))
        };
        let layer = |number: usize| {
            let name = |part: &str| format!("encoder.layer.{number}.{part}");
            Ok(Layer {
                project: linear(
                    &["query", "key", "value"].map(|part| name(&format!("attention.self.{part}"))),
                    width,
                    width,
                )?,
                merge: linear(&[name("attention.output.dense")], width, width)?,
                after_attention: norm(&name("attention.output"))?,
                widen: linear(&[name("intermediate.dense")], width, wide)?,
                narrow: linear(&[name("output.dense")], wide, width)?,
                after_layer: norm(&name("output"))?,
            })
        };
        let layers = (0..config.num_hidden_layers).map(layer).collect::<Result<_, String>>()?;
        let types = vector("embeddings.token_type_embeddings.weight", &[config.type_vocab_size, width])?;
        let mut positions = vector("embeddings.position_embeddings.weight", &[config.max_position_embeddings, width])?;
        positions.iter_mut().zip(types[..width].iter().cycle()).for_each(|(position, first)| *position += first);
        let words = file.slice_ref(tensor("embeddings.word_embeddings.weight", &[config.vocab_size, width])?);
        Ok(Self { after_embedding: norm("embeddings")?, words, positions, layers, config })
    }

    /// For each text, the last layer's state of each of its tokens. Ids and lengths must lie within the config's.
    pub fn states(&self, texts: &[Vec<u32>]) -> Vec<Vec<f32>> {
        let (width, gemm) = (self.config.hidden_size, GemmExecutor::new());
        let (mut state, mut spans) = (Vec::new(), Vec::new());
        for text in texts {
            let start = state.len() / width;
            let words = text.iter().flat_map(|&id| floats(&self.words[id as usize * width * 4..][..width * 4]));
            state.extend(words.zip(&self.positions).map(|(word, position)| word + position));
            spans.push(start..start + text.len());
        }
        self.after_embedding.apply(&mut state);
        let rows = state.len() / width;
        let [mut projected, mut attended, mut wide] =
            [3 * width, width, self.config.intermediate_size].map(|size| vec![0.0; rows * size]);
        for layer in &self.layers {
            projected.fill(0.0);
            layer.project.add_to(&state, &mut projected);
            spans.iter().for_each(|span| self.attend(&gemm, &projected, span.clone(), &mut attended));
            layer.merge.add_to(&attended, &mut state);
            layer.after_attention.apply(&mut state);
            wide.fill(0.0);
            layer.widen.add_to(&state, &mut wide);
            Gelu {}.map_mut(&mut wide);
            layer.narrow.add_to(&wide, &mut state);
            layer.after_layer.apply(&mut state);
        }
        spans.into_iter().map(|span| state[span.start * width..span.end * width].to_vec()).collect()
    }

    fn attend(&self, gemm: &GemmExecutor, projected: &[f32], span: Range<usize>, attended: &mut [f32]) {
        let (width, tokens) = (self.config.hidden_size, span.len());
        let (size, stride) = (width / self.config.num_attention_heads, 3 * width);
        let (mut scores, mut mixed) = (vec![0.0; tokens * tokens], vec![0.0; tokens * size]);
        let multiply = |output: &mut [f32], a: NdTensorView<f32, 2>, b: NdTensorView<f32, 2>, alpha| {
            let options = GemmOptions { alpha, ..GemmOptions::default() };
            gemm.gemm(output, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options).expect(SHAPES_HOLD);
        };
        for head in (0..width).step_by(size) {
            let [queries, keys, values] = [0, 1, 2].map(|part| &projected[span.start * stride + part * width + head..]);
            let (queries, keys) =
                (matrix(queries, [tokens, size], [stride, 1]), matrix(keys, [size, tokens], [1, stride]));
            multiply(&mut scores, queries, keys, (size as f32).sqrt().recip());
            scores.chunks_exact_mut(tokens).for_each(|row| _ = Softmax::new_mut(row).dispatch());
            multiply(
                &mut mixed,
                matrix(&scores, [tokens, tokens], [tokens, 1]),
                matrix(values, [tokens, size], [stride, 1]),
                1.0,
            );
            for (row, mixed) in span.clone().zip(mixed.chunks_exact(size)) {
                attended[row * width + head..][..size].copy_from_slice(mixed);
            }
        }
    }
}
