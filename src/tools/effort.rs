//! Says how much work a call is, so that a server can keep quick calls from waiting behind slow ones.
//!
//! Invariant: a tool that is not named here counts as a search, so a new one can never hold up the quick ones.

use serde_json::{Value, json};

use super::dispatch::resolve;
use super::normalize::Normalizer;
use super::{JsonObject, Offer, Tool, overview, workflow};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Effort {
    /// It reads the rows of a few symbols.
    Quick,
    /// It may scan a table or walk far, but holds little of what it reads.
    Search,
    /// It works on the whole graph, or on two indexes.
    Heavy,
}

const QUICK: [&str; 14] = [
    "symbol.search",
    "symbol.getCard",
    "symbol.getCards",
    "symbol.getCallers",
    "file.summary",
    "code.getSkeleton",
    "code.getHotPath",
    "code.needWindow",
    "code.read",
    "get_code_snippet",
    "repo.status",
    "policy.get",
    "usage.stats",
    "list_projects",
];

const OF_WHOLE_GRAPH: [&str; 7] = [
    "query_graph",
    "search_graph",
    "get_graph_schema",
    "get_architecture",
    "find_dead_code",
    "find_duplicates",
    "find_co_changes",
];

const OF_TWO_INDEXES: [&str; 3] = ["delta.get", "pr.risk.analyze", "detect_changes"];

impl Effort {
    /// That of calling the tool or gateway `name`. A call that names no tool is quick.
    pub fn of_call(name: &str, arguments: &JsonObject) -> Self {
        match resolve(name, arguments.clone(), Offer::default()) {
            Ok((tool, arguments)) => tool.effort(arguments),
            Err(_) => Self::Quick,
        }
    }

    /// A workflow is as heavy as its heaviest step, and never quick, since it may have twenty.
    fn of_steps(steps: &Value) -> Self {
        let mut effort = Self::Search;
        for step in steps.as_array().into_iter().flatten() {
            if let (Some(name), Some(arguments)) = (step["fn"].as_str(), step["args"].as_object())
                && let Ok((tool, arguments)) = resolve(name, arguments.clone(), Offer::default())
                && tool.action != workflow::TOOL.action
            {
                effort = effort.max(tool.effort(arguments));
            }
        }
        effort
    }
}

impl Tool {
    /// Whether its replies take a pass over the whole index, and follow from that and the arguments alone.
    pub(super) fn has_replies_to_keep(&self) -> bool {
        // An overview holds little and is a client's first call, so it does not wait among the heavy ones.
        OF_WHOLE_GRAPH.contains(&self.action) || self.action == overview::TOOL.action
    }

    fn effort(&self, arguments: JsonObject) -> Effort {
        // Arguments that are refused now may be right once a workflow has filled in its references.
        let arguments = Normalizer::new(self).normalize(arguments).unwrap_or_default();
        // A card with its place in the architecture needs the clusters.
        let asks_for_place = arguments.get("architecture").is_some_and(|asked| *asked != json!(false));
        if OF_WHOLE_GRAPH.contains(&self.action) || OF_TWO_INDEXES.contains(&self.action) || asks_for_place {
            Effort::Heavy
        } else if let Some(steps) = arguments.get("steps") {
            Effort::of_steps(steps)
        } else if QUICK.contains(&self.action) {
            Effort::Quick
        } else {
            Effort::Search
        }
    }
}
