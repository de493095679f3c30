//! A model's dense layer, computed in eight-bit integers. That is faster than floats, and turns a vector very little.
//!
//! Invariant: each token is rounded on a scale of its own, so a text's vector does not depend on the other texts in its
//! batch.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::{ExtendInit, MinMax, Quantize};

type Gemm = GemmExecutor<u8, i8, i32>;

/// Each of its lists has one entry for each output.
pub struct Linear {
    weights: PackedBMatrix<i8>,
    /// What a difference of 1 in a rounded weight is worth.
    weight_steps: Vec<f32>,
    /// The sum of the rounded weights.
    weight_sums: Vec<f32>,
    biases: Vec<f32>,
}

/// How the inputs of one token were rounded: a byte stands for `(byte - zero) * step`.
struct Scale {
    step: f32,
    zero: f32,
}

impl Linear {
    /// `weights` has a row for each output.
    pub fn new(weights: &[f32], biases: Vec<f32>) -> Self {
        let gemm = Gemm::new();
        let outputs = biases.len();
        let inputs = weights.len() / outputs;
        // Older x86 processors add pairs of products in sixteen bits, which larger weights could overflow.
        let largest = if gemm.may_saturate() { 63.0 } else { 127.0 };

        let mut rounded = Vec::<i8>::new();
        let mut weight_steps = Vec::new();
        let mut weight_sums = Vec::new();
        for row in weights.chunks_exact(inputs) {
            let (low, high) = MinMax::new(row).dispatch();
            let step = high.max(-low).max(f32::EPSILON) / largest;
            let row_start = rounded.len();
            rounded.extend(row.iter().map(|weight| (weight / step + 0.5f32.copysign(*weight)) as i8));
            let sum: i32 = rounded[row_start..].iter().map(|&weight| i32::from(weight)).sum();
            weight_sums.push(sum as f32);
            weight_steps.push(step);
        }
        let matrix = NdTensorView::from_data([outputs, inputs], &rounded[..]).transposed();
        Self { weights: gemm.prepack_b(matrix), weight_steps, weight_sums, biases }
    }

    /// Adds the result for each row of `input` to the same row of `output`. A row is one token.
    pub fn add_to(&self, input: &[f32], output: &mut [f32]) {
        let outputs = self.biases.len();
        let tokens = output.len() / outputs;
        let inputs = input.len() / tokens;

        let mut rounded = Vec::with_capacity(input.len());
        let mut scales = Vec::with_capacity(tokens);
        for row in input.chunks_exact(inputs) {
            scales.push(push_rounded(row, &mut rounded));
        }

        let mut products = vec![0; output.len()];
        let rounded = GemmInputA::Unpacked(NdTensorView::from_data([tokens, inputs], &rounded[..]));
        Gemm::new()
            .gemm(&mut products, rounded, GemmInputB::Packed(&self.weights), GemmOptions::default())
            .expect("shapes are checked when the model is loaded");

        let rows = output.chunks_exact_mut(outputs).zip(products.chunks_exact(outputs));
        for ((output_row, product_row), scale) in rows.zip(scales) {
            self.add_scaled(product_row, scale, output_row);
        }
    }

    /// Turns one token's integer products back into floats, and adds them and the biases to `output`.
    fn add_scaled(&self, products: &[i32], scale: Scale, output: &mut [f32]) {
        // Zipped slices need no bounds checks, so the compiler can use vector instructions.
        let columns = self.weight_steps.iter().zip(&self.weight_sums).zip(&self.biases);
        for ((output, product), ((weight_step, weight_sum), bias)) in output.iter_mut().zip(products).zip(columns) {
            *output += (*product as f32 - scale.zero * weight_sum) * scale.step * weight_step + bias;
        }
    }
}

/// Appends one token's inputs to `rounded`, as bytes. `rounded` must already have room for them.
fn push_rounded(row: &[f32], rounded: &mut Vec<u8>) -> Scale {
    let (low, high) = MinMax::new(row).dispatch();
    let step = (high.max(0.0) - low.min(0.0)).max(f32::EPSILON) / 255.0;
    let zero = (-low / step).round() as u8;
    rounded.extend_init(|spare| Quantize::new(row, &mut spare[..row.len()], step.recip(), zero).dispatch());
    Scale { step, zero: f32::from(zero) }
}
