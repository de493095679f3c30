//! Makes the names of tools in hints those of the listing that the client sees. Hints are written with the names of
//! actions, such as `symbol.search`, and every reply, error and description passes through here.
//!
//! Invariant: only our own words change. A name that the repository or the client wrote stays as it was written.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::{ALL, Listing, Reply, Tool};
use crate::base::error::Error;

/// Matches a word that has a dot or `_` in it, with the space before it. A name inside an id or in quotes is no word.
static COMPOUND_WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|[ \n(])([a-z]+(?:[._][A-Za-z]+)+)((?::?[[:word:]/(])?)").expect("the pattern is tested")
});

impl Listing {
    /// `text` is all ours, as a description is. Gateways list each action by name, so there it can stay short.
    pub fn reword(self, text: &str) -> Cow<'_, str> {
        replace_actions(text, |tool| if self == Self::Flat { tool.name() } else { tool.action.into() })
    }

    /// A right call of `tool`. Its arguments may name other tools, as the steps of a workflow do.
    pub(super) fn right_call(self, tool: &Tool) -> String {
        let mut call = self.spell(tool, tool.example()).to_string();
        if self == Self::Flat {
            for other in &ALL {
                if other.action.contains('.') {
                    call = call.replace(other.action, &other.name());
                }
            }
        }
        call
    }

    /// The hint of an error also names the gateway, since it may be another than the one that was called.
    pub(super) fn reword_error(self, mut error: Error) -> Error {
        error.message = self.reword(&error.message).into_owned();
        let Some(hint) = &error.hint else { return error };
        let reworded = replace_actions(hint, |tool| match self {
            Self::Flat => tool.name(),
            Self::Gateway => format!("{} {}", tool.gateway, tool.action),
        });
        let reworded = reworded.into_owned();
        error.hint(reworded)
    }

    /// The text of a reply mixes hints with what is quoted from the repository or from `arguments`. Whatever it quotes
    /// is in its JSON too, so a name that neither has is ours.
    pub(super) fn reword_reply(self, mut reply: Reply, arguments: &Value) -> Reply {
        if self == Self::Flat {
            let is_quoted = |name: &str| mentions(&reply.result, name) || mentions(arguments, name);
            let spell = |tool: &Tool| if is_quoted(tool.action) { tool.action.into() } else { tool.name() };
            reply.body = replace_actions(&reply.body, spell).into_owned();
        }
        reply
    }
}

fn replace_actions(text: &str, spell: impl Fn(&Tool) -> String) -> Cow<'_, str> {
    COMPOUND_WORD.replace_all(text, |found: &Captures| {
        let goes_on = !found[3].is_empty();
        match ALL.iter().find(|tool| tool.action == &found[2]) {
            Some(tool) if !goes_on => format!("{}{}", &found[1], spell(tool)),
            _ => found[0].to_owned(),
        }
    })
}

fn mentions(value: &Value, name: &str) -> bool {
    match value {
        Value::String(text) => text.contains(name),
        Value::Array(items) => items.iter().any(|item| mentions(item, name)),
        Value::Object(fields) => fields.iter().any(|(key, field)| key.contains(name) || mentions(field, name)),
        _ => false,
    }
}
