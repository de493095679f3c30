//! What a run may spend.
//!
//! Invariant: a request is sent only if the budget holds the most that it and those under way can cost.

use std::ops::Add;

use serde::Serialize;

use super::prompt::INSTRUCTION;
use crate::base::text;

/// What a chat template adds to the two messages.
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

#[derive(Clone, Copy)]
pub struct Budget {
    /// For a million tokens of input, and of output.
    pub prices: Option<(f64, f64)>,
    pub max_cost: Option<f64>,
    pub max_tokens: Option<u64>,
    /// For each reply.
    pub max_output_tokens: u64,
}

impl Budget {
    pub fn cost(&self, tokens: Tokens) -> Option<f64> {
        self.prices.map(|(input, output)| (tokens.input as f64 * input + tokens.output as f64 * output) / 1e6)
    }

    pub fn allows(&self, tokens: Tokens) -> bool {
        self.max_tokens.is_none_or(|most| tokens.input.saturating_add(tokens.output) <= most)
            && self.max_cost.zip(self.cost(tokens)).is_none_or(|(most, cost)| cost <= most)
    }

    /// No tokenizer makes more tokens than there are bytes.
    pub fn at_most(&self, prompt: &str) -> Tokens {
        Tokens { input: (INSTRUCTION.len() + prompt.len()) as u64 + TEMPLATE_TOKENS, output: self.max_output_tokens }
    }

    pub fn estimate(&self, prompt: &str) -> Tokens {
        // Indentation takes few tokens.
        let input = text::tokens(INSTRUCTION) + text::tokens(&text::collapse(prompt));
        Tokens { input: input as u64, output: USUAL_OUTPUT_TOKENS.min(self.max_output_tokens) }
    }
}
