//! Lists the tools for a client: one by one, or as the actions of four gateways, which costs far fewer tokens.
//!
//! Invariant: a listing decides only what a client is shown. Every tool can be called under either.

use std::fmt;

use serde_json::{Value, json};

use super::{ALL, JsonObject, Session, Tool, arguments};
use crate::store::index::Index;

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
            description: self.description.into(),
            schema: (self.schema)(),
            is_read_only: !self.may_write(offer),
        }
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

    /// Its purpose, and then a line such as `symbol.search(query)` for each action.
    fn description(self, offer: Offer) -> String {
        let mut description = self.purpose().to_owned();
        if offer.has_requirements && self == Self::Query {
            description += " sdd_* trace requirements to code; direction is upstream or downstream.";
        }
        for tool in self.tools(offer) {
            description += &format!("\n{}({})", tool.action, arguments::field_names(&tool.example()));
        }
        description
    }

    fn purpose(self) -> &'static str {
        match self {
            Self::Query => {
                "Find symbols, read their cards (signature, summary, calls, callers), review changes. \
                 slice.build also starts from entrySymbols, stackTrace, failingTestPath or editedFiles. \
                 query_graph is Cypher."
            }
            Self::Code => {
                "Read code, cheapest first: signatures and control flow, lines that use identifiers, raw lines."
            }
            Self::Repo => {
                "About the repository, its index and this server. \
                 get_architecture lists one of its aspects in full, such as routes."
            }
            Self::Agent => {
                "context gathers cards and code for a task. workflow runs several actions; a step is \
                 {fn, args}, and \"$0.results[0].symbolId\" reads a result."
            }
        }
    }

    /// The schema gives the type of each argument that an action needs, and lets the optional ones through.
    fn schema(self, offer: Offer) -> JsonObject {
        let actions: Vec<&str> = self.tools(offer).map(|tool| tool.action).collect();
        let mut properties = json!({"action": {"type": "string", "enum": actions}});
        for tool in self.tools(offer) {
            let tool_properties = &tool.cached_schema()["properties"];
            for name in tool.example().keys() {
                properties[name] = abridged_property(name, &tool_properties[name]);
            }
        }
        let mut schema = JsonObject::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), properties);
        schema.insert("required".into(), json!(["action"]));
        schema.insert("additionalProperties".into(), true.into());
        schema
    }
}

/// The schema of an argument, cut down to its type and the type of its items.
fn abridged_property(name: &str, full: &Value) -> Value {
    let mut abridged = json!({"type": full["type"]});
    // A model could not guess the words for a memory's type.
    if name == "type" {
        abridged["enum"] = full["enum"].clone();
    }
    if let Some(items) = full.get("items") {
        abridged["items"] = json!({"type": items["type"]});
    }
    abridged
}
