//! Reads the findings that a team has accepted, from `sdl-accept.toml` and from the trailers of commits.
//!
//! Invariant: an acceptance has a known rule, a symbol and a reason. Anything less is refused, so that nothing is
//! accepted without a word, and a misspelled rule does not go unnoticed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantNames;

use crate::base::error::{Error, Result};
use crate::base::rules::{ApiRule, UseRule};
use crate::base::text;

pub const FILE_NAME: &str = "sdl-accept.toml";
pub const TRAILER: &str = "Sdl-Accept";

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    /// The code of a rule, such as `parameter-added`.
    pub rule: String,
    /// A symbol's id or qualified name, in which `*` stands for any text.
    pub symbol: String,
    pub reason: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    accept: Vec<Acceptance>,
}

pub fn parse_file(text: &str) -> Result<Vec<Acceptance>> {
    let file: File = toml::from_str(text).map_err(|cause| invalid(cause.to_string().trim_end()).caused_by(cause))?;
    file.accept.into_iter().map(|entry| entry.checked().map_err(|fault| invalid(&fault))).collect()
}

fn invalid(cause: &str) -> Error {
    Error::input(format!("{FILE_NAME} is not valid: {cause}"))
        .hint("give each `[[accept]]` a `rule`, a `symbol` and a `reason`, as the report of `sdl delta` shows them")
}

impl Acceptance {
    /// Reads `RULE SYMBOL REASON`. A symbol with spaces stands in quotes.
    pub fn from_trailer(value: &str) -> Result<Self, String> {
        let (rule, rest) = value.trim().split_once(' ').unwrap_or((value, ""));
        let (symbol, reason) = match rest.trim_start().strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None => rest.trim_start().split_once(' ').unwrap_or((rest, "")),
        };
        Self { rule: rule.into(), symbol: symbol.into(), reason: reason.into() }.checked()
    }

    fn checked(self) -> Result<Self, String> {
        let rule = self.rule.trim().to_lowercase();
        let codes = [UseRule::VARIANTS, ApiRule::VARIANTS].concat();
        if !codes.contains(&rule.as_str()) {
            let guess = text::nearest(&rule, codes).map(|code| format!("; did you mean `{code}`?"));
            return Err(format!("no rule is called `{rule}`{}", guess.unwrap_or_default()));
        }
        let (symbol, reason) = (self.symbol.trim().to_owned(), text::collapse(&self.reason));
        if symbol.is_empty() || reason.is_empty() {
            return Err(format!("accepting `{rule}` takes a symbol and a reason"));
        }
        Ok(Self { rule, symbol, reason })
    }
}
