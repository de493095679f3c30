//! What the operator of a server allows. No tool changes it.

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
    /// Without one, no window is given.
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
            _ => Self::Search,
        }
    }
}
