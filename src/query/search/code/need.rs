//! Works out which texts a line must hold for a pattern to match it.
//!
//! Invariant: a need is never more than the pattern's. Whatever is not understood here needs nothing.

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::base::grams::{self, ASCII_TWINS, MIN_GRAM_BYTES};

pub enum Need {
    Text(Vec<u8>),
    /// With no parts, this is met by anything.
    All(Vec<Need>),
    Any(Vec<Need>),
}

impl Need {
    pub fn of(syntax: &Hir) -> Self {
        match syntax.kind() {
            HirKind::Literal(literal) => Self::Text(literal.0.to_vec()),
            HirKind::Concat(parts) => Self::of_sequence(parts),
            HirKind::Alternation(parts) => Self::Any(parts.iter().map(Self::of).collect()),
            HirKind::Repetition(repetition) if repetition.min > 0 => Self::of(&repetition.sub),
            _ => Self::All(Vec::new()),
        }
    }

    /// Joins the neighbouring parts that stand for fixed letters, since a longer text rules out more.
    fn of_sequence(parts: &[Hir]) -> Self {
        let mut needs = Vec::new();
        let mut run = Vec::new();
        for part in parts {
            if let HirKind::Literal(literal) = part.kind() {
                run.extend_from_slice(&literal.0);
            } else if let Some(letter) = letter_in_any_case(part) {
                run.push(letter);
            } else {
                needs.extend([Self::Text(std::mem::take(&mut run)), Self::of(part)]);
            }
        }
        needs.push(Self::Text(run));
        needs.retain(|need| !need.is_always_met());
        Self::All(needs)
    }

    pub fn is_always_met(&self) -> bool {
        match self {
            Self::Text(text) => text.len() < MIN_GRAM_BYTES,
            Self::All(needs) => needs.iter().all(Self::is_always_met),
            Self::Any(needs) => needs.iter().any(Self::is_always_met),
        }
    }

    /// Whether a block with these [`grams::bits_of`] may meet it.
    pub fn may_be_met(&self, bits: &[u8]) -> bool {
        match self {
            Self::Text(text) => grams::may_hold(bits, text),
            Self::All(needs) => needs.iter().all(|need| need.may_be_met(bits)),
            Self::Any(needs) => needs.iter().any(|need| need.may_be_met(bits)),
        }
    }
}

/// The one letter that a class such as `[aA]` stands for.
pub fn letter_in_any_case(part: &Hir) -> Option<u8> {
    let HirKind::Class(Class::Unicode(class)) = part.kind() else { return None };
    let members = class.iter().flat_map(|range| range.start()..=range.end());
    let mut letter = None;
    for member in members.filter(|member| !ASCII_TWINS.contains(member)) {
        let folded = grams::fold(member as u8);
        if !member.is_ascii() || letter.is_some_and(|letter| letter != folded) {
            return None;
        }
        letter = Some(folded);
    }
    letter
}
