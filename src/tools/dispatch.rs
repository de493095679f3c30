//! Finds the tool that a call names, and runs it.
//!
//! Invariant: every name works under either listing, and any action that only reads works through any gateway. An
//! action that may write works through its own gateway alone, since clients ask their user before they call a
//! gateway that may write, and trust the others.

use serde_json::Value;

use super::lines::{self, ECHO_CHARS};
use super::{ALL, Gateway, JsonObject, Listing, Offer, Reply, Session, Tool};
use crate::base::error::{Error, Result};
use crate::store::index::Index;

/// What SDL-MCP's workflows and codebase-memory-mcp call some tools, each with our name. Both are plain names.
const OTHER_NAMES: [(&str, &str); 4] = [
    ("codeskeleton", "codegetskeleton"),
    ("codehotpath", "codegethotpath"),
    ("tracepath", "tracecallpath"),
    ("indexstatus", "repostatus"),
];

/// Tools of those servers that write or execute, which this one does not have.
struct NotServed {
    /// How their plain names start.
    name_starts: &'static [&'static str],
    /// What does their job.
    instead: &'static str,
}

const NOT_SERVED: [NotServed; 9] = [
    NotServed {
        name_starts: &["reporegister", "repounregister", "indexrefresh", "indexrepository"],
        instead: "run `sdl build`; a running server picks up the new index",
    },
    NotServed { name_starts: &["deleteproject"], instead: "run `sdl gc`, or delete the store" },
    NotServed { name_starts: &["manageadr"], instead: "run `sdl memory add`" },
    NotServed { name_starts: &["scipingest", "semanticenrichment"], instead: "run `sdl build --scip FILE`" },
    NotServed { name_starts: &["policyset"], instead: "the operator sets the policy with the flags of `sdl serve`" },
    NotServed { name_starts: &["buffer"], instead: "save the file, and serve with `sdl serve --live`" },
    NotServed {
        name_starts: &["filewrite", "searchedit", "symboledit"],
        instead: "edit the file with your own tools, then run `sdl build`",
    },
    NotServed { name_starts: &["agentfeedback", "ingesttraces"], instead: "nothing is recorded; leave the call out" },
    NotServed { name_starts: &["runtime"], instead: "run the command in your own shell" },
];

/// Runs the tool or gateway called `name`, and counts the reply in the session's usage.
pub fn call(session: &Session, index: &Index, name: &str, arguments: JsonObject) -> Result<Reply> {
    let offer = Offer::of(session, index);
    let (tool, arguments) =
        resolve(name, arguments, offer).map_err(|error| in_words_of(session.listing, name, error))?;
    let reply = tool.call(session, index, arguments)?;
    session.count_reply(tool.action, &reply.text());
    Ok(reply)
}

/// The tool that a call of `name` runs, and the arguments that are meant for it.
pub(super) fn resolve(name: &str, mut arguments: JsonObject, offer: Offer) -> Result<(&'static Tool, JsonObject)> {
    let Some(gateway) = gateway_named(name) else {
        arguments.shift_remove("action");
        return Ok((tool_named(name)?, arguments));
    };
    let tool = tool_behind(gateway, name, &arguments, offer)?;
    arguments.shift_remove("action");
    gateway.drop_fillers(tool, &mut arguments);
    Ok((tool, arguments))
}

/// Under gateways, the error for an unknown `name` lists those and not every tool.
pub(super) fn in_words_of(listing: Listing, name: &str, error: Error) -> Error {
    if listing == Listing::Flat || is_known(name) {
        return error;
    }
    let gateways = Gateway::ALL.map(|gateway| gateway.to_string());
    error.hint(format!("call one of the actions of {}", gateways.join(", ")))
}

/// Fails for a name that [`call`] knows nothing of.
pub fn check_name(name: &str, listing: Listing) -> Result<()> {
    if !is_known(name) {
        tool_named(name).map_err(|error| in_words_of(listing, name, error))?;
    }
    Ok(())
}

/// The listing that a caller who has seen none seems to go by.
pub fn listing_with(name: &str) -> Listing {
    if gateway_named(name).is_some() { Listing::Gateway } else { Listing::Flat }
}

fn is_known(name: &str) -> bool {
    gateway_named(name).is_some() || what_to_do_instead(name).is_some() || tool_named(name).is_ok()
}

/// The tool that a call of `gateway` asks for in its `action`. `name` is the gateway as the client spelled it.
fn tool_behind(gateway: Gateway, name: &str, arguments: &JsonObject, offer: Offer) -> Result<&'static Tool> {
    let Some(action) = arguments.get("action").and_then(Value::as_str) else {
        return Err(needs_action(gateway, offer));
    };
    if !is_known(action) || gateway_named(action).is_some() {
        return Err(needs_action(gateway, offer));
    }
    let tool = tool_named(action)?;
    if tool.may_write(offer) && tool.gateway != gateway {
        let hint = format!("call {} through {}", tool.action, tool.gateway);
        return Err(Error::usage(format!("{name} only reads")).hint(hint));
    }
    Ok(tool)
}

fn needs_action(gateway: Gateway, offer: Offer) -> Error {
    let actions: Vec<&str> = gateway.tools(offer).map(|tool| tool.action).collect();
    let first = gateway.tools(offer).next().expect("no gateway is empty");
    Error::usage(format!("{gateway} needs an `action` out of {}", actions.join(", ")))
        .hint(format!("a right call is {}", Listing::Gateway.right_call(first)))
}

/// The tool that `name` is any spelling of. A gateway is not one.
fn tool_named(name: &str) -> Result<&'static Tool> {
    let wanted = plain_name(name);
    if let Some(tool) = ALL.iter().find(|tool| plain_name(tool.action) == wanted) {
        return Ok(tool);
    }
    let shown = lines::clipped(name, ECHO_CHARS);
    if let Some(instead) = what_to_do_instead(name) {
        return Err(Error::usage(format!("`{shown}` writes or executes, and this server only reads")).hint(instead));
    }
    // The hint lists the tools of a feature only if the name seems to aim at one of them.
    let offer = Offer {
        has_requirements: wanted.starts_with("sdd"),
        has_memories: wanted.starts_with("memory"),
        writes_memories: false,
    };
    let names: Vec<String> = ALL.iter().filter(|tool| tool.is_listed(offer)).map(Tool::name).collect();
    Err(Error::usage(format!("no tool is called `{shown}`")).hint(format!("the tools are {}", names.join(", "))))
}

fn gateway_named(name: &str) -> Option<Gateway> {
    let wanted = plain_name(name);
    Gateway::ALL.into_iter().find(|gateway| plain_name(&gateway.to_string()) == wanted)
}

/// The advice for a tool in [`NOT_SERVED`].
fn what_to_do_instead(name: &str) -> Option<&'static str> {
    let wanted = plain_name(name);
    let group = NOT_SERVED.iter().find(|group| group.name_starts.iter().any(|start| wanted.starts_with(start)))?;
    Some(group.instead)
}

/// The form in which names are compared: `symbolgetcard` for both `sdl_symbol_getCard` and `symbol.getCard`.
fn plain_name(name: &str) -> String {
    let letters = name.to_lowercase().replace(['.', '_', '-'], "");
    let plain = letters.trim_start_matches("sdl");
    match OTHER_NAMES.into_iter().find(|(theirs, _)| *theirs == plain) {
        Some((_, ours)) => ours.to_owned(),
        None => plain.to_owned(),
    }
}
