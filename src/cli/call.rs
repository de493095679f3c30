//! `sdl call`.

use clap::Args;

use super::serve::PolicyFlags;
use super::{Context, Which, print, print_json};
use crate::base::error::{Error, Result};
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
        let index = context.open(arguments.which.index.as_deref());
        let offer =
            index.and_then(|index| Ok(Offer::of(&arguments.policy.session(context, &index, Listing::Flat)?, &index)));
        return print(&listing(offer.unwrap_or_default()));
    };
    tools::check_name(name)?;
    let given = serde_json::from_str(&arguments.json).map_err(|cause| {
        Error::new(format!("the arguments are not a JSON object: {cause}"))
            .hint(r#"quote them for the shell, as in: sdl call symbol.search '{"query": "parse"}'"#)
    })?;
    let index = context.open(arguments.which.index.as_deref())?;
    let reply = tools::call(&arguments.policy.session(context, &index, Listing::Flat)?, &index, name, given);
    if let Some(details) = reply.as_ref().err().and_then(|error| error.details.as_ref()).filter(|_| !arguments.text) {
        print_json(details)?;
    }
    let reply = reply?;
    if arguments.text { print(&(reply.text() + "\n")) } else { print_json(&reply.into_json()) }
}

fn listing(offer: Offer) -> String {
    let mut text = String::new();
    for tool in Listing::Flat.tools(offer) {
        text += &format!("{}\n  {}\n", tool.name, tool.description);
        for (name, schema) in tool.schema["properties"].as_object().into_iter().flatten() {
            let part = |key: &str| schema[key].as_str().unwrap_or("");
            let fields = schema["properties"].as_object().map(|fields| fields.keys().cloned().collect::<Vec<_>>());
            let shape = fields.map_or(part("type").into(), |fields| format!("object of {}", fields.join(", ")));
            text += format!("    {name} ({shape}) {}", part("description")).trim_end();
            text.push('\n');
        }
    }
    text
}
