//! Runs BERT's layers on the matrix and vector kernels of the RTen inference library.
//!
//! RTen's own loader is not used, because it reads ONNX and most models are published as safetensors. The texts of a
//! batch also lie end to end here, with one row for each token, so no time goes to padding.
//!
//! Invariant: every shape is checked when the model is loaded, so running it cannot fail.

use std::ops::Range;

use bytes::Bytes;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use serde::Deserialize;

use super::linear::Linear;
use super::tensors::{Tensors, floats_in};
use crate::base::error::{Error, Result};

const SHAPES_ARE_CHECKED: &str = "shapes are checked when the model is loaded";
/// A model must take texts of at least this many tokens.
const MIN_POSITIONS: usize = 8;

type Matrix<'a> = NdTensorView<'a, f32, 2>;

/// The part of `config.json` that is needed.
#[derive(Deserialize)]
pub struct Config {
    pub hidden_size: usize,
    vocab_size: usize,
    pub max_position_embeddings: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
}

impl Config {
    fn sizes_fit(&self) -> bool {
        let sizes = [self.hidden_size, self.intermediate_size, self.num_attention_heads, self.type_vocab_size];
        !sizes.contains(&0)
            && self.max_position_embeddings >= MIN_POSITIONS
            && self.hidden_size.is_multiple_of(self.num_attention_heads)
    }
}

pub struct Bert {
    pub config: Config,
    /// This table is half of a small model and a query needs only a few of its rows, so it stays in the mapped file.
    word_embeddings: Bytes,
    /// Every token is of the first type, so that type's embedding is already added to each of these.
    position_embeddings: Vec<f32>,
    after_embedding: Norm,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(config: Config, file: &Bytes) -> Result<Self> {
        let tensors = Tensors::parse(file)?;
        if !config.sizes_fit() {
            return Err(Error::input("the sizes in its config.json do not fit together"));
        }
        let width = config.hidden_size;
        let mut layers = Vec::new();
        for number in 0..config.num_hidden_layers {
            layers.push(Layer::load(&tensors, &config, number)?);
        }

        let types = tensors.floats("embeddings.token_type_embeddings.weight", &[config.type_vocab_size, width])?;
        let mut position_embeddings =
            tensors.floats("embeddings.position_embeddings.weight", &[config.max_position_embeddings, width])?;
        for position in position_embeddings.chunks_exact_mut(width) {
            for (value, of_first_type) in position.iter_mut().zip(&types) {
                *value += of_first_type;
            }
        }
        let word_embeddings = tensors.bytes("embeddings.word_embeddings.weight", &[config.vocab_size, width])?;
        let after_embedding = Norm::load(&tensors, &config, "embeddings")?;
        Ok(Self { config, word_embeddings, position_embeddings, after_embedding, layers })
    }

    /// Whether a text with these tokens may be given to [`Self::states`].
    pub fn accepts(&self, token_ids: &[u32]) -> bool {
        (1..=self.config.max_position_embeddings).contains(&token_ids.len())
            && token_ids.iter().all(|&id| (id as usize) < self.config.vocab_size)
    }

    /// For each text, the state of each of its tokens after the last layer.
    pub fn states(&self, texts: &[Vec<u32>]) -> Vec<Vec<f32>> {
        let width = self.config.hidden_size;
        let mut state = Vec::new();
        let mut rows_of_texts = Vec::new();
        for token_ids in texts {
            let first_row = state.len() / width;
            rows_of_texts.push(first_row..first_row + token_ids.len());
            let words = token_ids.iter().flat_map(|&id| self.word_embedding(id));
            state.extend(words.zip(&self.position_embeddings).map(|(word, position)| word + position));
        }
        self.after_embedding.apply(&mut state);

        let gemm = GemmExecutor::new();
        let tokens = state.len() / width;
        let mut projected = vec![0.0; tokens * 3 * width];
        let mut attended = vec![0.0; tokens * width];
        let mut widened = vec![0.0; tokens * self.config.intermediate_size];
        for layer in &self.layers {
            projected.fill(0.0);
            layer.project.add_to(&state, &mut projected);
            for rows in &rows_of_texts {
                self.attend(&gemm, &projected, rows.clone(), &mut attended);
            }
            layer.merge.add_to(&attended, &mut state);
            layer.after_attention.apply(&mut state);

            widened.fill(0.0);
            layer.widen.add_to(&state, &mut widened);
            Gelu {}.map_mut(&mut widened);
            layer.narrow.add_to(&widened, &mut state);
            layer.after_layer.apply(&mut state);
        }
        rows_of_texts.into_iter().map(|rows| state[rows.start * width..rows.end * width].to_vec()).collect()
    }

    fn word_embedding(&self, id: u32) -> impl Iterator<Item = f32> {
        let row_bytes = self.config.hidden_size * size_of::<f32>();
        floats_in(&self.word_embeddings[id as usize * row_bytes..][..row_bytes])
    }

    /// Computes the self-attention of the text in `rows`, and writes it to the same rows of `attended`.
    fn attend(&self, gemm: &GemmExecutor, projected: &[f32], rows: Range<usize>, attended: &mut [f32]) {
        let width = self.config.hidden_size;
        let head_width = width / self.config.num_attention_heads;
        let tokens = rows.len();
        // A row of `projected` holds a token's query, key and value, side by side.
        let stride = 3 * width;

        let mut scores = vec![0.0; tokens * tokens];
        let mut mixed = vec![0.0; tokens * head_width];
        for head_start in (0..width).step_by(head_width) {
            let head = &projected[rows.start * stride + head_start..];
            let queries = matrix(head, [tokens, head_width], [stride, 1]);
            let transposed_keys = matrix(&head[width..], [head_width, tokens], [1, stride]);
            let values = matrix(&head[2 * width..], [tokens, head_width], [stride, 1]);

            multiply(gemm, queries, transposed_keys, (head_width as f32).sqrt().recip(), &mut scores);
            for row in scores.chunks_exact_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            multiply(gemm, matrix(&scores, [tokens, tokens], [tokens, 1]), values, 1.0, &mut mixed);
            for (row, of_token) in rows.clone().zip(mixed.chunks_exact(head_width)) {
                attended[row * width + head_start..][..head_width].copy_from_slice(of_token);
            }
        }
    }
}

struct Layer {
    /// Gives each token's query, key and value, side by side.
    project: Linear,
    /// Joins what the attention heads found.
    merge: Linear,
    after_attention: Norm,
    widen: Linear,
    narrow: Linear,
    after_layer: Norm,
}

impl Layer {
    fn load(tensors: &Tensors, config: &Config, number: usize) -> Result<Self> {
        let width = config.hidden_size;
        let inner_width = config.intermediate_size;
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let projections = [name("attention.self.query"), name("attention.self.key"), name("attention.self.value")];
        Ok(Self {
            project: load_linear(tensors, &projections, width, width)?,
            merge: load_linear(tensors, &[name("attention.output.dense")], width, width)?,
            after_attention: Norm::load(tensors, config, &name("attention.output"))?,
            widen: load_linear(tensors, &[name("intermediate.dense")], width, inner_width)?,
            narrow: load_linear(tensors, &[name("output.dense")], inner_width, width)?,
            after_layer: Norm::load(tensors, config, &name("output"))?,
        })
    }
}

/// Loads the dense layers `names` as one, which gives their outputs side by side.
fn load_linear(tensors: &Tensors, names: &[String], inputs: usize, outputs: usize) -> Result<Linear> {
    let mut weights = Vec::new();
    let mut biases = Vec::new();
    for name in names {
        weights.extend(tensors.floats(&format!("{name}.weight"), &[outputs, inputs])?);
        biases.extend(tensors.floats(&format!("{name}.bias"), &[outputs])?);
    }
    Ok(Linear::new(&weights, biases))
}

/// A layer normalization.
struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    fn load(tensors: &Tensors, config: &Config, name: &str) -> Result<Self> {
        Ok(Self {
            scale: tensors.floats(&format!("{name}.LayerNorm.weight"), &[config.hidden_size])?,
            bias: tensors.floats(&format!("{name}.LayerNorm.bias"), &[config.hidden_size])?,
            epsilon: config.layer_norm_eps,
        })
    }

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

fn matrix(data: &[f32], shape: [usize; 2], strides: [usize; 2]) -> Matrix<'_> {
    NdTensorView::from_slice_with_strides(shape, data, strides).expect(SHAPES_ARE_CHECKED)
}

/// Sets `output` to `factor * left * right`.
fn multiply(gemm: &GemmExecutor, left: Matrix, right: Matrix, factor: f32, output: &mut [f32]) {
    let options = GemmOptions { alpha: factor, ..GemmOptions::default() };
    gemm.gemm(output, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options).expect(SHAPES_ARE_CHECKED);
}
