//! A model's dense layer, in eight-bit integers. That is faster than floats, and turns a vector very little.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::{ExtendInit, MinMax, Quantize};

type Gemm = GemmExecutor<u8, i8, i32>;

pub struct Linear {
    weights: PackedBMatrix<i8>,
    /// For each output: what one step of its weights is worth, their sum, and its bias.
    steps: Vec<f32>,
    sums: Vec<f32>,
    biases: Vec<f32>,
}

impl Linear {
    /// `weights` has a row for each output.
    pub fn new(weights: &[f32], biases: Vec<f32>) -> Self {
        let (gemm, inputs) = (Gemm::new(), weights.len() / biases.len());
        // Older x86 processors add pairs of products in sixteen bits.
        let largest = if gemm.may_saturate() { 63.0 } else { 127.0 };
        let (mut whole, mut steps, mut sums) = (Vec::<i8>::new(), Vec::new(), Vec::new());
        for row in weights.chunks_exact(inputs) {
            let (low, high) = MinMax::new(row).dispatch();
            let step = high.max(-low).max(f32::EPSILON) / largest;
            whole.extend(row.iter().map(|weight| (weight / step + 0.5f32.copysign(*weight)) as i8));
            sums.push(whole[whole.len() - inputs..].iter().map(|&weight| i32::from(weight)).sum::<i32>() as f32);
            steps.push(step);
        }
        let matrix = NdTensorView::from_data([biases.len(), inputs], &whole[..]).transposed();
        Self { weights: gemm.prepack_b(matrix), steps, sums, biases }
    }

    /// Adds the result for each row of `input` to that row of `output`.
    pub fn add_to(&self, input: &[f32], output: &mut [f32]) {
        let rows = output.len() / self.biases.len();
        let (mut whole, mut scales) = (Vec::<u8>::with_capacity(input.len()), Vec::new());
        // Each token has its own scale, so a text's vector does not depend on the others in its batch.
        for row in input.chunks_exact(input.len() / rows) {
            let (low, high) = MinMax::new(row).dispatch();
            let step = (high.max(0.0) - low.min(0.0)).max(f32::EPSILON) / 255.0;
            let zero = (-low / step).round() as u8;
            whole.extend_init(|spare| Quantize::new(row, &mut spare[..row.len()], step.recip(), zero).dispatch());
            scales.push((step, f32::from(zero)));
        }
        let mut products = vec![0; output.len()];
        let input = GemmInputA::Unpacked(NdTensorView::from_data([rows, input.len() / rows], &whole[..]));
        let multiplied =
            Gemm::new().gemm(&mut products, input, GemmInputB::Packed(&self.weights), GemmOptions::default());
        multiplied.expect("shapes are checked when the model is loaded");
        let pairs = output.chunks_exact_mut(self.biases.len()).zip(products.chunks_exact(self.biases.len()));
        for ((output, products), (step, zero)) in pairs.zip(scales) {
            let columns = self.steps.iter().zip(&self.sums).zip(&self.biases);
            for ((output, product), ((own_step, sum), bias)) in output.iter_mut().zip(products).zip(columns) {
                *output += (*product as f32 - zero * sum) * step * own_step + bias;
            }
        }
    }
}
