//! One declaration for each tool. The MCP listing and `sdl call` both derive from it.

mod arguments;
mod card_text;
mod cards;
mod delta;
mod search;
mod status;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::index::Index;
use crate::text;

/// What a client shows a model without cutting it.
const MAX_REPLY_BYTES: usize = 8000;
const MAX_REPLY_LINES: usize = 250;

pub static ALL: [Tool; 6] = [search::TOOL, cards::GET_CARD, cards::GET_CARDS, status::TOOL, delta::GET, delta::RISK];

pub struct Tool {
    /// With dots and without the prefix, as in `symbol.search`.
    action: &'static str,
    pub description: &'static str,
    pub schema: fn() -> Map<String, Value>,
    run: fn(&Index, Map<String, Value>) -> Result<Reply>,
}

/// One result in two forms: `text` for a model, `json` for a program.
pub struct Reply {
    pub text: String,
    pub json: Value,
}

impl Reply {
    fn new(index: &Index, text: String, result: impl Serialize) -> Self {
        let mut json = serde_json::to_value(result).expect("results are plain data");
        json["index"] = index.at.index.clone().into();
        json["commit"] = index.at.commit.clone().into();
        json["dirty"] = index.at.dirty.into();
        Self { text: format!("{}\n({})", text.trim_end(), index.at.label()), json }
    }
}

/// Whether `more` still fits in a reply, with room left for its last lines.
fn fits(text: &str, more: &str) -> bool {
    text.len() + more.len() < MAX_REPLY_BYTES - 300 && text.lines().count() + more.lines().count() < MAX_REPLY_LINES - 4
}

impl Tool {
    pub fn name(&self) -> String {
        format!("sdl_{}", self.action.replace('.', "_"))
    }

    pub fn call(&self, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
        (self.run)(index, arguments::normalize(arguments, &(self.schema)())?)
    }
}

/// Dots, underscores, letter case and the `sdl` prefix make no difference.
pub fn named(name: &str) -> Result<&'static Tool> {
    let plain = |name: &str| name.to_lowercase().replace(['.', '_', '-'], "").trim_start_matches("sdl").to_owned();
    ALL.iter().find(|tool| plain(tool.action) == plain(name)).ok_or_else(|| {
        let names: Vec<String> = ALL.iter().map(Tool::name).collect();
        let name = text::clip(text::printable(name).into_owned(), 100);
        Error::new(format!("no tool is called `{name}`")).hint(format!("the tools are {}", names.join(", ")))
    })
}
