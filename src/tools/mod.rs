//! The tools that a model or a script can call. Each is declared once, as a [`Tool`] beside the code that runs it.
//!
//! Invariant: the flat listing, the gateways, workflows and `sdl call` all derive from [`ALL`], so a tool takes the
//! same arguments and gives the same reply however it is reached.
//!
//! The doc comments on types that derive `JsonSchema`, and on their fields, are sent to clients as descriptions.
//! A remark that is meant only for the reader of the code is therefore a plain comment there.

mod architecture;
mod arguments;
mod audit;
mod call_path;
mod callers;
mod card_text;
mod cards;
mod code;
mod context;
mod cursor;
mod cypher;
mod delta;
mod dispatch;
mod effort;
mod file_summary;
mod findings;
mod graph_search;
mod hints;
mod lines;
mod listing;
pub mod memories;
mod normalize;
mod overview;
mod page;
mod projects;
mod read;
pub mod references;
mod reply;
pub mod requirements;
mod search;
mod served_card;
mod session;
mod slice;
mod status;
mod subject;
mod text_search;
mod window;
mod workflow;

use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};

pub use dispatch::{call, check_name, listing_with};
pub use effort::Effort;
pub use listing::{Listing, Offer};
pub use reply::Reply;
pub use session::Session;

use crate::base::error::{Error, Result};
use crate::base::stop;
use crate::store::index::Index;
use listing::Gateway;
use normalize::Normalizer;

/// The arguments of a call, or a JSON Schema.
type JsonObject = Map<String, Value>;

/// The text of a reply is short, but its JSON has the whole of a list that the text cuts off.
const MAX_KEPT_JSON_BYTES: usize = 100_000;

/// Every tool, in the order in which they are listed.
static ALL: [Tool; 43] = [
    search::TOOL,
    cards::GET_CARD,
    cards::GET_CARDS,
    callers::TOOL,
    references::TOOL,
    file_summary::TOOL,
    slice::BUILD,
    slice::SPILLOVER,
    slice::REFRESH,
    delta::GET,
    delta::RISK,
    code::SKELETON,
    code::HOT_PATH,
    window::TOOL,
    read::TOOL,
    status::TOOL,
    overview::TOOL,
    status::POLICY,
    status::USAGE,
    context::TOOL,
    workflow::TOOL,
    graph_search::GRAPH,
    call_path::TOOL,
    cypher::QUERY,
    delta::DETECT,
    text_search::TOOL,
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
    /// The name with dots and without the prefix, as in `symbol.search`. A name that comes from another server, such
    /// as `search_graph`, is given whole.
    action: &'static str,
    gateway: Gateway,
    description: &'static str,
    /// A right call with just the arguments that it needs, as JSON.
    example: &'static str,
    schema: fn() -> JsonObject,
    run: fn(&Session, &Index, JsonObject) -> Result<Reply>,
}

impl Tool {
    /// Runs the tool on arguments as a client sent them.
    fn call(&self, session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
        let _call = tracing::info_span!("tool", name = %self.name()).entered();
        stop::check()?;
        let listing = session.listing;
        let mut normalizer = Normalizer::new(self);
        let outcome = normalizer.normalize(arguments).and_then(|mut arguments| {
            normalize::make_paths_relative(index, &mut arguments);
            let reply = self.run_or_recall(session, index, arguments.clone())?;
            Ok(listing.reword_reply(reply, &arguments.into()))
        });
        match outcome {
            Ok(reply) => Ok(normalizer.add_note(reply)),
            Err(error) => Err(self.fill_in_example(listing.reword_error(normalizer.add_note_to_error(error)), listing)),
        }
    }

    /// The clients of one server ask the same of the whole graph again and again, so the index keeps those replies.
    fn run_or_recall(&self, session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
        if !self.has_replies_to_keep() {
            return (self.run)(session, index, arguments);
        }
        let call = format!("{} {}", self.action, Value::from(arguments.clone()));
        let run = || (self.run)(session, index, arguments.clone());
        let mut just_made = None;
        let kept: Arc<Option<Reply>> = index.kept(&call, || {
            let reply = just_made.insert(run()?);
            let is_small = reply.result.to_string().len() <= MAX_KEPT_JSON_BYTES;
            Ok(if is_small { Some(reply.clone()) } else { None })
        })?;
        just_made.or_else(|| Arc::unwrap_or_clone(kept)).map_or_else(run, Ok)
    }

    /// The name in the flat listing: `sdl_symbol_search` for the action `symbol.search`.
    fn name(&self) -> String {
        let is_whole_name = self.action.contains('_');
        if is_whole_name { self.action.into() } else { format!("sdl_{}", self.action.replace('.', "_")) }
    }

    /// Whether a client is told of the tool. One that is not listed can still be called.
    fn is_listed(&self, offer: Offer) -> bool {
        if self.writes() {
            offer.writes_memories
        } else if self.action.starts_with("memory.") {
            offer.has_memories || offer.writes_memories
        } else if self.action.starts_with("sdd_") {
            offer.has_requirements
        } else {
            true
        }
    }

    /// Whether writing is the tool's own job.
    fn writes(&self) -> bool {
        self.action == memories::STORE.action || self.action == memories::REMOVE.action
    }

    /// Whether a call can write on this server. A workflow can, through its steps.
    fn may_write(&self, offer: Offer) -> bool {
        offer.writes_memories && (self.writes() || self.action == workflow::TOOL.action)
    }

    fn example(&self) -> JsonObject {
        serde_json::from_str(self.example).expect("a test reads every example")
    }

    /// Every call is checked against the schema, so it is generated only once.
    fn cached_schema(&self) -> &'static JsonObject {
        static SCHEMAS: [OnceLock<JsonObject>; ALL.len()] = [const { OnceLock::new() }; ALL.len()];
        let position = ALL.iter().position(|tool| tool.action == self.action).expect("every tool is listed");
        SCHEMAS[position].get_or_init(self.schema)
    }

    /// Puts the tool's example in place of [`arguments::SHOW_EXAMPLE`], if the hint of `error` ends with that.
    fn fill_in_example(&self, error: Error, listing: Listing) -> Error {
        let Some(lead) = error.hint.as_deref().and_then(|hint| hint.strip_suffix(arguments::SHOW_EXAMPLE)) else {
            return error;
        };
        let hint = format!("{lead}a right call is {}", listing.right_call(self));
        error.hint(hint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_example_holds_the_required_arguments_and_no_unknown_one() {
        for tool in &ALL {
            let schema = (tool.schema)();
            let example = tool.example();
            let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
            assert!(required.iter().all(|name| example.contains_key(name.as_str().unwrap())), "{}", tool.action);
            assert_eq!(Normalizer::new(tool).normalize(example.clone()).unwrap(), example);
        }
    }
}
