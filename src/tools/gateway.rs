//! How tools are listed and named: one by one, or as the actions of four gateways.

use serde_json::{Map, Value, json};

use super::{ALL, Reply, Session, Tool};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::store::index::Index;

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Listing {
    Gateway,
    Flat,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase", prefix = "sdl_")]
pub enum Gateway {
    Query,
    Code,
    Repo,
    Agent,
}

const GATEWAYS: [(Gateway, &str); 4] = [
    (
        Gateway::Query,
        "Find symbols, read their cards (signature, summary, calls, callers), review changes. \
    slice.build also starts from entrySymbols, stackTrace, failingTestPath or editedFiles. query_graph is Cypher.",
    ),
    (Gateway::Code, "Read code, cheapest first: signatures and control flow, lines that use identifiers, raw lines."),
    (
        Gateway::Repo,
        "About the repository, its index and this server. get_architecture lists one of its aspects in full, such as routes.",
    ),
    (
        Gateway::Agent,
        "context gathers cards and code for a task. workflow runs several actions; a step is \
    {fn, args}, and \"$0.results[0].symbolId\" reads a result.",
    ),
];

/// What SDL-MCP's workflows and codebase-memory-mcp call some tools.
const OTHER_NAMES: [(&str, &str); 4] = [
    ("codeskeleton", "codegetskeleton"),
    ("codehotpath", "codegethotpath"),
    ("tracepath", "tracecallpath"),
    ("indexstatus", "repostatus"),
];

/// Their tools that write or execute, by the start of their names, and what does their job.
const NOT_SERVED: [(&str, &str); 9] = [
    (
        "reporegister repounregister indexrefresh indexrepository",
        "run `sdl build`; a running server picks up the new index",
    ),
    ("deleteproject", "run `sdl gc`, or delete the store"),
    ("manageadr", "run `sdl memory add`"),
    ("scipingest semanticenrichment", "run `sdl build --scip FILE`"),
    ("policyset", "the operator sets the policy with the flags of `sdl serve`"),
    ("buffer", "save the file, and keep `sdl build --watch` running"),
    ("filewrite searchedit symboledit", "edit the file with your own tools, then run `sdl build`"),
    ("agentfeedback ingesttraces", "nothing is recorded; leave the call out"),
    ("runtime", "run the command in your own shell"),
];

pub struct Listed {
    pub name: String,
    pub description: String,
    pub schema: Map<String, Value>,
    pub is_read_only: bool,
}

/// What decides which tools are listed.
#[derive(Clone, Copy, Default)]
pub struct Offer {
    pub has_requirements: bool,
    pub has_memories: bool,
    pub writes_memories: bool,
}

impl Offer {
    pub fn of(session: &Session, index: &Index) -> Self {
        let writes_memories = session.policy.memory_root.is_some();
        Self { has_requirements: index.has_requirements(), has_memories: index.has_memories(), writes_memories }
    }
}

impl Listing {
    pub fn tools(self, offer: Offer) -> Vec<Listed> {
        let flat = |tool: &Tool| Listed {
            name: tool.name(),
            description: tool.description.into(),
            schema: (tool.schema)(),
            is_read_only: !tool.may_write(offer),
        };
        match self {
            Self::Flat => ALL.iter().filter(|tool| tool.is_listed(offer)).map(flat).collect(),
            Self::Gateway => GATEWAYS.into_iter().map(|(gateway, purpose)| gateway.listed(purpose, offer)).collect(),
        }
    }

    /// The name and arguments with which a client that sees this listing calls `tool`.
    pub(super) fn spell(self, tool: &Tool, arguments: Map<String, Value>) -> (String, Map<String, Value>) {
        match self {
            Self::Flat => (tool.name(), arguments),
            Self::Gateway => (
                tool.gateway.to_string(),
                [("action".into(), tool.action.into())].into_iter().chain(arguments).collect(),
            ),
        }
    }
}

impl Gateway {
    fn actions(self, offer: Offer) -> impl Iterator<Item = &'static Tool> {
        ALL.iter().filter(move |tool| tool.gateway == self && tool.is_listed(offer))
    }

    /// The schema gives the type of each needed argument, and lets the optional ones through.
    fn listed(self, purpose: &str, offer: Offer) -> Listed {
        let actions: Vec<&str> = self.actions(offer).map(|tool| tool.action).collect();
        let mut properties = json!({"action": {"type": "string", "enum": actions}});
        let mut description = purpose.to_owned();
        if offer.has_requirements && self == Self::Query {
            description += " sdd_* trace requirements to code; direction is upstream or downstream.";
        }
        for tool in self.actions(offer) {
            let (schema, needed) = ((tool.schema)(), tool.example().keys().cloned().collect::<Vec<_>>());
            for name in &needed {
                let full = &schema["properties"][name];
                properties[name] = json!({"type": full["type"]});
                if name == "type" {
                    properties[name]["enum"] = full["enum"].clone();
                }
                if let Some(items) = full.get("items") {
                    properties[name]["items"] = json!({"type": items["type"]});
                }
            }
            description += &format!("\n{}({})", tool.action, needed.join(", "));
        }
        let schema = [
            ("type", json!("object")),
            ("properties", properties),
            ("required", json!(["action"])),
            ("additionalProperties", json!(true)),
        ];
        let schema = schema.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Listed { name: self.to_string(), description, schema, is_read_only: !self.actions(offer).any(Tool::writes) }
    }
}

/// Dots, underscores, letter case and the `sdl` prefix make no difference.
fn plain(name: &str) -> String {
    let name = name.to_lowercase().replace(['.', '_', '-'], "");
    let name = name.trim_start_matches("sdl");
    OTHER_NAMES.into_iter().find(|(other, _)| *other == name).map_or(name, |(_, own)| own).to_owned()
}

fn gateway_named(name: &str) -> Option<Gateway> {
    GATEWAYS.into_iter().map(|(gateway, _)| gateway).find(|gateway| plain(&gateway.to_string()) == plain(name))
}

fn instead_of(name: &str) -> Option<&'static str> {
    let is_listed = |starts: &str| starts.split(' ').any(|start| plain(name).starts_with(start));
    NOT_SERVED.into_iter().find(|(starts, _)| is_listed(starts)).map(|(_, instead)| instead)
}

pub(super) fn action_named(name: &str) -> Result<&'static Tool> {
    let wanted = plain(name);
    ALL.iter().find(|tool| plain(tool.action) == wanted).ok_or_else(|| {
        let shown = text::clip(text::printable(name).into_owned(), 100);
        if let Some(instead) = instead_of(name) {
            return Error::new(format!("`{shown}` writes or executes, and this server only reads")).hint(instead);
        }
        let (has_requirements, has_memories) = (wanted.starts_with("sdd"), wanted.starts_with("memory"));
        let offer = Offer { has_requirements, has_memories, writes_memories: false };
        let names: Vec<String> = ALL.iter().filter(|tool| tool.is_listed(offer)).map(Tool::name).collect();
        Error::new(format!("no tool is called `{shown}`")).hint(format!("the tools are {}", names.join(", ")))
    })
}

/// Fails for a name that [`call`] knows nothing of.
pub fn check_name(name: &str) -> Result<()> {
    if gateway_named(name).is_some() || instead_of(name).is_some() { Ok(()) } else { action_named(name).map(drop) }
}

/// Every name works under either listing, and any action that reads through any gateway.
pub fn call(session: &Session, index: &Index, name: &str, mut arguments: Map<String, Value>) -> Result<Reply> {
    let tool = match (gateway_named(name), arguments.get("action").and_then(Value::as_str)) {
        (None, _) => action_named(name)?,
        (Some(_), Some(action)) if check_name(action).is_ok() && gateway_named(action).is_none() => {
            action_named(action)?
        }
        (Some(gateway), _) => {
            let actions: Vec<&str> = gateway.actions(Offer::of(session, index)).map(|tool| tool.action).collect();
            let first = gateway.actions(Offer::of(session, index)).next().expect("no gateway is empty");
            let example = Value::Object(Listing::Gateway.spell(first, first.example()).1);
            return Err(Error::new(format!("{gateway} needs an `action` out of {}", actions.join(", ")))
                .hint(format!("a right call is {gateway} {example}")));
        }
    };
    // Clients ask before calling a gateway that may write, and trust the others.
    if tool.may_write(Offer::of(session, index)) && gateway_named(name).is_some_and(|gateway| gateway != tool.gateway) {
        return Err(
            Error::new(format!("{name} only reads")).hint(format!("call {} through {}", tool.action, tool.gateway))
        );
    }
    arguments.shift_remove("action");
    let reply = tool.call(session, index, arguments)?;
    session.count_reply(tool.action, &reply.text());
    Ok(reply)
}

#[test]
fn each_example_holds_the_required_arguments_and_no_unknown_one() {
    for tool in &ALL {
        let (schema, example) = ((tool.schema)(), tool.example());
        let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
        assert!(required.iter().all(|name| example.contains_key(name.as_str().unwrap())), "{}", tool.action);
        assert_eq!(super::arguments::normalize(example.clone(), &schema).unwrap(), example);
    }
}
