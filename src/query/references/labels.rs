//! The words that say how a line uses a symbol, or why it only may.
//!
//! Invariant: each is printed as one plain word, whether the index stores it or the text showed it.

use serde::Serialize;

use super::in_text::Sign;
use crate::base::kinds::{Doubt, EdgeKind};

/// How a reference uses the symbol.
#[derive(Clone, Copy, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(untagged)]
pub enum UseKind {
    Edge(EdgeKind),
    InText(Sign),
}

/// Why a candidate may or may not mean the symbol.
#[derive(Clone, Copy, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(untagged)]
pub enum Why {
    Stored(Doubt),
    InText(Sign),
}

impl From<UseKind> for &'static str {
    fn from(kind: UseKind) -> Self {
        match kind {
            UseKind::Edge(kind) => kind.into(),
            UseKind::InText(sign) => sign.into(),
        }
    }
}

impl From<Why> for &'static str {
    fn from(why: Why) -> Self {
        match why {
            Why::Stored(doubt) => doubt.into(),
            Why::InText(sign) => sign.into(),
        }
    }
}
