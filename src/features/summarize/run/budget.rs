//! Counts and limits what a run spends, in tokens and in money.
//!
//! Invariant: a request is sent only if the budget holds the most that it and those under way can cost.

use std::ops::{Add, AddAssign};

use serde::Serialize;

use super::prompt::INSTRUCTION;
use crate::base::text;

/// The tokens that a chat template adds to the two messages.
const TEMPLATE_TOKENS: u64 = 32;
const USUAL_OUTPUT_TOKENS: u64 = 35;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { input: self.input.saturating_add(other.input), output: self.output.saturating_add(other.output) }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[derive(Clone, Copy)]
pub struct Budget {
    /// The price of a million tokens of input, and that of a million tokens of output.
    pub prices: Option<(f64, f64)>,
    pub max_cost: Option<f64>,
    pub max_tokens: Option<u64>,
    /// The limit for each single reply.
    pub max_output_tokens: u64,
}

impl Budget {
    pub fn cost(&self, tokens: Tokens) -> Option<f64> {
        let (input_price, output_price) = self.prices?;
        Some((tokens.input as f64 * input_price + tokens.output as f64 * output_price) / 1e6)
    }

    pub fn allows(&self, tokens: Tokens) -> bool {
        if let Some(max_tokens) = self.max_tokens
            && tokens.input.saturating_add(tokens.output) > max_tokens
        {
            return false;
        }
        match (self.cost(tokens), self.max_cost) {
            (Some(cost), Some(max_cost)) => cost <= max_cost,
            _ => true,
        }
    }

    /// The most that a request can take. No tokenizer makes more tokens than there are bytes.
    pub fn at_most(&self, prompt: &str) -> Tokens {
        Tokens { input: (INSTRUCTION.len() + prompt.len()) as u64 + TEMPLATE_TOKENS, output: self.max_output_tokens }
    }

    /// What a request is likely to take.
    pub fn estimate(&self, prompt: &str) -> Tokens {
        // Indentation takes few tokens, so it is not counted.
        let input = text::tokens(INSTRUCTION) + text::tokens(&text::collapse(prompt));
        Tokens { input: input as u64, output: USUAL_OUTPUT_TOKENS.min(self.max_output_tokens) }
    }
}
