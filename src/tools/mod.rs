//! One declaration for each tool. The flat listing, the gateways, workflows and `sdl call` derive from it.

mod architecture;
mod arguments;
mod audit;
mod call_path;
mod callers;
mod card_text;
mod cards;
mod code;
mod context;
mod cypher;
mod delta;
mod findings;
mod gateway;
mod graph_search;
pub mod memories;
mod overview;
mod page;
mod projects;
pub mod requirements;
mod search;
mod served_card;
mod session;
mod slice;
mod slice_handle;
mod status;
mod window;
mod workflow;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use serde::Serialize;
use serde_json::{Map, Value};

pub use gateway::{Listing, Offer, call, check_name};
pub use session::Session;

use crate::base::error::Result;
use crate::base::redact::redact;
use crate::store::Ref;
use crate::store::index::Index;
use gateway::Gateway;

/// What a client shows a model without cutting it.
const MAX_REPLY_BYTES: usize = 8000;
const MAX_REPLY_LINES: usize = 250;

static ALL: [Tool; 41] = [
    search::TOOL,
    cards::GET_CARD,
    cards::GET_CARDS,
    callers::TOOL,
    overview::FILE,
    slice::BUILD,
    slice::SPILLOVER,
    slice::REFRESH,
    delta::GET,
    delta::RISK,
    code::SKELETON,
    code::HOT_PATH,
    window::TOOL,
    status::TOOL,
    overview::REPOSITORY,
    status::POLICY,
    status::USAGE,
    context::TOOL,
    workflow::TOOL,
    graph_search::GRAPH,
    call_path::TOOL,
    cypher::QUERY,
    delta::DETECT,
    graph_search::CODE,
    window::SNIPPET,
    architecture::TOOL,
    cypher::SCHEMA,
    findings::DEAD_CODE,
    findings::DUPLICATES,
    findings::CO_CHANGES,
    projects::LIST,
    projects::COVERAGE,
    requirements::QUERY,
    requirements::TRACE,
    requirements::IMPACT,
    requirements::COVERAGE,
    requirements::CONTEXT,
    memories::QUERY,
    memories::SURFACE,
    memories::STORE,
    memories::REMOVE,
];

struct Tool {
    /// With dots and without the prefix, as in `symbol.search`; or a graph tool's whole name, as in `search_graph`.
    action: &'static str,
    gateway: Gateway,
    description: &'static str,
    /// A right call with just the arguments that it needs, as JSON.
    example: &'static str,
    schema: fn() -> Map<String, Value>,
    run: fn(&Session, &Index, Map<String, Value>) -> Result<Reply>,
}

/// One result in two forms: text for a model, JSON for a program.
pub struct Reply {
    /// The text, without the line that names the commit.
    body: String,
    /// Not yet redacted, since most replies are only read as text.
    result: Value,
    at: Ref,
}

impl Reply {
    fn new(index: &Index, text: String, result: impl Serialize) -> Self {
        let result = serde_json::to_value(result).expect("results are plain data");
        Self { body: redact(text.trim_end()).into_owned(), result, at: index.at.clone() }
    }

    pub fn text(&self) -> String {
        format!("{}\n({})", self.body, self.at.label())
    }

    pub fn into_json(self) -> Value {
        let mut json = self.result;
        redact_strings(&mut json);
        json["index"] = self.at.index.as_str().into();
        json["commit"] = self.at.commit.into();
        json["dirty"] = self.at.dirty.into();
        json
    }

    /// The files of the symbols that it describes.
    pub fn files(&self) -> BTreeSet<&str> {
        let (mut files, mut pending) = (BTreeSet::new(), vec![&self.result]);
        while let Some(value) = pending.pop() {
            files.extend(value["file"].as_str());
            pending.extend(value.as_array().into_iter().flatten());
            pending.extend(value.as_object().into_iter().flat_map(Map::values));
        }
        files
    }
}

fn redact_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(redact_strings),
        Value::Object(fields) => fields.values_mut().for_each(redact_strings),
        _ => {}
    }
}

/// Whether `more` still fits in a reply, with room left for its last lines.
fn fits(text: &str, more: &str) -> bool {
    text.len() + more.len() < MAX_REPLY_BYTES - 300 && text.lines().count() + more.lines().count() < MAX_REPLY_LINES - 4
}

impl Tool {
    /// One that is not listed can still be called.
    fn is_listed(&self, offer: Offer) -> bool {
        match self.action {
            _ if self.writes() => offer.writes_memories,
            action if action.starts_with("memory.") => offer.has_memories || offer.writes_memories,
            action => offer.has_requirements || !action.starts_with("sdd_"),
        }
    }

    fn may_write(&self, offer: Offer) -> bool {
        offer.writes_memories && (self.writes() || self.action == workflow::TOOL.action)
    }

    fn writes(&self) -> bool {
        [memories::STORE.action, memories::REMOVE.action].contains(&self.action)
    }

    fn name(&self) -> String {
        if self.action.contains('_') { self.action.into() } else { format!("sdl_{}", self.action.replace('.', "_")) }
    }

    fn example(&self) -> Map<String, Value> {
        serde_json::from_str(self.example).expect("a test reads every example")
    }

    fn schema(&self) -> &'static Map<String, Value> {
        static SCHEMAS: [OnceLock<Map<String, Value>>; ALL.len()] = [const { OnceLock::new() }; ALL.len()];
        let position = ALL.iter().position(|tool| tool.action == self.action).expect("every tool is listed");
        SCHEMAS[position].get_or_init(self.schema)
    }

    fn call(&self, session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
        let arguments = arguments::normalize(arguments, self.schema());
        arguments.and_then(|arguments| (self.run)(session, index, arguments)).map_err(|error| {
            match error.hint.as_deref().and_then(|hint| hint.strip_suffix(arguments::SHOW_EXAMPLE)) {
                Some(hint) => {
                    let (tool, arguments) = session.listing.spell(self, self.example());
                    let hint = format!("{hint}a right call is {tool} {}", Value::Object(arguments));
                    error.hint(hint)
                }
                None => error,
            }
        })
    }
}
