//! Holds what the operator of a server allows, and the ladder of ever more detailed views that a client climbs.
//!
//! Invariant: a policy is set when the server starts. No tool changes it.

use std::path::PathBuf;

use serde::Serialize;

/// What happens when a request skips more than one rung for a symbol.
#[derive(Clone, Copy, PartialEq, Serialize, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LadderMode {
    Off,
    Warn,
    Enforce,
}

/// A view of a symbol. Each rung shows more, and costs more tokens, than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rung {
    Search,
    Card,
    Skeleton,
    HotPath,
    Window,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    pub ladder: LadderMode,
    pub max_window_lines: usize,
    pub max_window_tokens: usize,
    /// The file in which requests for raw code are logged. Without one, no window is given.
    #[serde(skip)]
    pub audit_log: Option<PathBuf>,
    /// The work tree whose memories the tools may write.
    #[serde(skip)]
    pub memory_root: Option<PathBuf>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            ladder: LadderMode::Warn,
            max_window_lines: 180,
            max_window_tokens: 1400,
            audit_log: None,
            memory_root: None,
        }
    }
}

impl Rung {
    /// The lowest rung from which this one is at most one skip away.
    pub fn needs(self) -> Self {
        match self {
            Self::Window => Self::Skeleton,
            Self::HotPath => Self::Card,
            Self::Skeleton | Self::Card | Self::Search => Self::Search,
        }
    }
}
