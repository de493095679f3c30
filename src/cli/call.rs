//! Runs `sdl call`, which calls any tool from the shell or lists the tools.
//!
//! Invariant: a call takes the same way through `tools` as one that arrives over MCP, so both give the same answer.

use clap::Args;
use serde_json::Value;

use super::serve::PolicyFlags;
use super::{Context, Which, print, print_json};
use crate::base::error::{Error, Result};
use crate::base::text::printable_lines;
use crate::tools::{self, Listing, Offer};

#[derive(Args)]
pub struct Arguments {
    /// Such as sdl_symbol_search or symbol.search [default: list the tools]
    tool: Option<String>,
    /// The arguments, such as '{"query": "parse"}'
    #[arg(default_value = "{}")]
    json: String,
    /// Print what a model sees, not JSON
    #[arg(long)]
    text: bool,
    #[command(flatten)]
    which: Which,
    #[command(flatten)]
    policy: PolicyFlags,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let Some(name) = &arguments.tool else {
        // Without an index, the tools that every index offers are still worth listing.
        let offer = offer(context, arguments).unwrap_or_default();
        return print(&listing(offer));
    };
    let listing = tools::listing_with(name);
    tools::check_name(name, listing)?;
    let given = serde_json::from_str(&arguments.json).map_err(|cause| {
        Error::usage(format!("the arguments are not a JSON object: {cause}"))
            .hint(r#"quote them for the shell, as in: sdl call symbol.search '{"query": "parse"}'"#)
            .caused_by(cause)
    })?;
    let index = context.open(arguments.which.name())?;
    let session = arguments.policy.session(context, &index.store, listing)?;

    match tools::call(&session, &index, name, given) {
        Ok(reply) if arguments.text => print(&printable_lines(&(reply.text() + "\n"))),
        Ok(reply) => {
            let mut json = reply.into_json();
            if let Ok(Some(drift)) = context.drift() {
                json["workTreeDiffers"] = drift.to_json();
            }
            print_json(&json)
        }
        Err(error) => {
            if let Some(details) = &error.details
                && !arguments.text
            {
                print_json(details)?;
            }
            Err(error)
        }
    }
}

fn offer(context: &Context, arguments: &Arguments) -> Result<Offer> {
    let index = context.open(arguments.which.name())?;
    let session = arguments.policy.session(context, &index.store, Listing::Flat)?;
    Ok(Offer::of(&session, &index))
}

fn listing(offer: Offer) -> String {
    let mut text = String::new();
    for tool in Listing::Flat.tools(offer) {
        text += &format!("{}\n  {}\n", tool.name, tool.description);
        let Some(parameters) = tool.schema["properties"].as_object() else { continue };
        for (name, schema) in parameters {
            let description = schema["description"].as_str().unwrap_or("");
            text += format!("    {name} ({}) {description}", shape(schema)).trim_end();
            text.push('\n');
        }
    }
    text
}

/// Names the type of a parameter, with its fields if it is an object.
fn shape(schema: &Value) -> String {
    let Some(fields) = schema["properties"].as_object() else { return schema["type"].as_str().unwrap_or("").into() };
    let names: Vec<&str> = fields.keys().map(String::as_str).collect();
    format!("object of {}", names.join(", "))
}
