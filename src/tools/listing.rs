//! Lists the tools for a client: one by one, or as the actions of four gateways, which costs far fewer tokens.
//!
//! Invariant: a listing decides only what a client is shown. Every tool can be called under either.

use std::fmt;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::normalize::{as_type_of, is_empty};
use super::{ALL, JsonObject, Session, Tool};
use crate::store::index::Index;

/// What a server tells a client when they shake hands. It aims at the fewest calls for a task.
const INSTRUCTIONS: &str =
    "An index of this repository. Prefer it to grep and to reading whole files, and go straight \
    to the call that answers:
- repo.overview to get oriented.
- slice.build for a bug or feature. Pass the whole text as taskText, with its traces and code; context adds code.
- search_code for a message, key or any text; symbol.search for a name.
- code.read for the exact lines of a symbol or file, fit to be the old text of an edit.
- symbol.getReferences for every place to edit in a rename; symbol.getCard for what a symbol calls and what calls it.
- trace_call_path to follow calls; mode cross_service goes from a page through HTTP to the tables.
A symbolId is path:Type.name, any unambiguous name, or a file's path, so there is no need to search first. In a \
    card's lists, a name without a path is in the file named before it, or else the card's own; +N counts \
    the entries that a higher maxItems shows.";

/// For some actions, the optional arguments that a gateway's description shows after those of the example.
const SHOWN_OPTIONS: [(&str, &[&str]); 3] = [
    ("trace_call_path", &["direction", "to", "mode"]),
    ("search_code", &["regex", "filePattern"]),
    ("get_architecture", &["aspects"]),
];

/// A gateway's schema also has each of these that one of its actions takes. Many actions share them, or replies name
/// them as the way to the rest.
const COMMON_OPTIONS: [&str; 12] = [
    "limit",
    "cursor",
    "path",
    "budget",
    "mode",
    "maxTokens",
    "maxItems",
    "proof",
    "targets",
    "startColumn",
    "ignoreCase",
    "includeGenerated",
];

/// A call with this many empty arguments comes from a client that must send them all.
const MIN_FILLERS_WHEN_STRICT: usize = 3;

/// The two ways to list the tools.
#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Listing {
    Gateway,
    Flat,
}

/// A listed tool that stands for a group of tools. Its `action` argument says which one is meant.
#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase", prefix = "sdl_")]
pub enum Gateway {
    Query,
    Code,
    Repo,
    Agent,
}

/// A tool or a gateway, as a client is told of it.
pub struct Listed {
    pub name: String,
    pub description: String,
    pub schema: JsonObject,
    pub is_read_only: bool,
}

/// The facts about a server and its index that decide which tools are listed.
#[derive(Clone, Copy, Default)]
pub struct Offer {
    pub has_requirements: bool,
    pub has_memories: bool,
    pub writes_memories: bool,
}

/// A call as the client must write it, for a hint or a piece of advice.
pub struct SpelledCall {
    /// The name of the tool, or of its gateway.
    pub tool: String,
    pub arguments: Value,
}

impl fmt::Display for SpelledCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.tool, self.arguments)
    }
}

impl Offer {
    pub fn of(session: &Session, index: &Index) -> Self {
        Self {
            has_requirements: index.has_requirements(),
            has_memories: index.has_memories(),
            writes_memories: session.policy.memory_root.is_some(),
        }
    }
}

impl Listing {
    pub fn instructions(self) -> String {
        self.reword(INSTRUCTIONS).into_owned()
    }

    pub fn tools(self, offer: Offer) -> Vec<Listed> {
        match self {
            Self::Flat => ALL.iter().filter(|tool| tool.is_listed(offer)).map(|tool| tool.listed(offer)).collect(),
            Self::Gateway => Gateway::ALL.iter().map(|gateway| gateway.listed(offer)).collect(),
        }
    }

    /// How a client that sees this listing calls `tool` with `arguments`.
    pub(super) fn spell(self, tool: &Tool, arguments: JsonObject) -> SpelledCall {
        match self {
            Self::Flat => SpelledCall { tool: tool.name(), arguments: arguments.into() },
            Self::Gateway => {
                let mut with_action = JsonObject::new();
                with_action.insert("action".into(), tool.action.into());
                with_action.extend(arguments);
                SpelledCall { tool: tool.gateway.to_string(), arguments: with_action.into() }
            }
        }
    }
}

impl Tool {
    fn listed(&self, offer: Offer) -> Listed {
        Listed {
            name: self.name(),
            description: Listing::Flat.reword(self.description).into_owned(),
            schema: (self.schema)(),
            is_read_only: !self.may_write(offer),
        }
    }

    /// The arguments that follow its action in a gateway's description.
    fn shown_arguments(&self) -> Vec<String> {
        let mut names: Vec<String> = self.example().keys().cloned().collect();
        if let Some((_, options)) = SHOWN_OPTIONS.iter().find(|(action, _)| *action == self.action) {
            names.extend(options.iter().map(|&option| option.to_owned()));
        }
        names
    }
}

impl Gateway {
    pub const ALL: [Self; 4] = [Self::Query, Self::Code, Self::Repo, Self::Agent];

    /// The listed tools that it stands for.
    pub(super) fn tools(self, offer: Offer) -> impl Iterator<Item = &'static Tool> {
        ALL.iter().filter(move |tool| tool.gateway == self && tool.is_listed(offer))
    }

    fn listed(self, offer: Offer) -> Listed {
        Listed {
            name: self.to_string(),
            description: self.description(offer),
            schema: self.schema(offer),
            is_read_only: !self.tools(offer).any(Tool::writes),
        }
    }

    /// Its purpose, and then an entry such as `symbol.getCard(symbolId)` for each action. One that needs no
    /// arguments is named only in the schema.
    fn description(self, offer: Offer) -> String {
        let mut description = self.purpose().to_owned();
        for tool in self.tools(offer) {
            let shown = tool.shown_arguments();
            if !shown.is_empty() {
                description += &format!(" {}({})", tool.action, shown.join(", "));
            }
        }
        description
    }

    fn purpose(self) -> &'static str {
        match self {
            Self::Query => {
                "Find symbols and uses. slice.build also takes entrySymbols, stackTrace, failingTestPath, editedFiles. \
                 query_graph is Cypher."
            }
            Self::Code => "Read or grep any file. code.read also takes symbolId or targets.",
            Self::Repo => "The repository as a whole.",
            Self::Agent => {
                "context gathers code for a task. A step is {fn, args}; \
                 $0.results[0].symbolId reads a result."
            }
        }
    }

    /// The schema gives the type of the arguments that are needed most, and lets the others through.
    fn schema(self, offer: Offer) -> JsonObject {
        let actions: Vec<&str> = self.tools(offer).map(|tool| tool.action).collect();
        let mut properties = json!({"action": {"type": "string", "enum": actions}});
        for tool in self.tools(offer) {
            let shown = tool.shown_arguments();
            for name in shown.iter().map(String::as_str).chain(COMMON_OPTIONS) {
                if let Some(full) = tool.cached_schema()["properties"].get(name) {
                    add_abridged(&mut properties[name], name, full);
                }
            }
        }
        let mut schema = JsonObject::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), properties);
        schema.insert("required".into(), json!(["action"]));
        schema.insert("additionalProperties".into(), true.into());
        schema
    }

    /// A client in strict mode sends every argument in the gateway's schema, whichever action it wants. This takes out
    /// those that it only filled in: 0 or an empty value, and false or a word of a list for an argument that
    /// `tool` lacks.
    pub(super) fn drop_fillers(self, tool: &Tool, arguments: &mut JsonObject) {
        static SCHEMAS: LazyLock<[JsonObject; 4]> = LazyLock::new(|| {
            let everything = Offer { has_requirements: true, has_memories: true, writes_memories: true };
            Gateway::ALL.map(|gateway| gateway.schema(everything))
        });
        let listed = &SCHEMAS[self as usize]["properties"];
        // A word is a filler only from a client that sent all the rest too. From another it is a slip to be named.
        let is_strict = arguments.values().filter(|value| is_empty(value)).count() >= MIN_FILLERS_WHEN_STRICT;
        arguments.retain(|name, value| {
            let Some(schema) = listed.get(name) else { return true };
            let typed = as_type_of(schema, value.clone());
            let is_own = tool.cached_schema()["properties"].get(name).is_some();
            let is_forced = typed == false || (is_strict && schema.get("enum").is_some());
            let is_filler = typed == 0 || (!is_own && is_forced) || (is_empty(&typed) && !typed.is_string());
            !is_filler
        });
    }
}

/// Puts the type of an argument in `abridged`, with the type of its items.
fn add_abridged(abridged: &mut Value, name: &str, full: &Value) {
    abridged["type"] = full["type"].clone();
    if let Some(items) = full.get("items") {
        abridged["items"] = json!({"type": items["type"]});
    }
    // A model could not guess these words. Several actions may each add their own.
    if matches!(name, "type" | "direction" | "mode") {
        let mut words = abridged["enum"].as_array().cloned().unwrap_or_default();
        for word in full["enum"].as_array().into_iter().flatten() {
            if !words.contains(word) {
                words.push(word.clone());
            }
        }
        abridged["enum"] = words.into();
    }
}
