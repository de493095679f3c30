//! `sdl call`.

use clap::Args;

use super::{Context, Which, print, print_json};
use crate::error::{Error, Result};
use crate::tools;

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
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let Some(name) = &arguments.tool else { return print(&listing()) };
    let tool = tools::named(name)?;
    let given = serde_json::from_str(&arguments.json).map_err(|cause| {
        Error::new(format!("the arguments are not a JSON object: {cause}"))
            .hint(r#"quote them for the shell, as in: sdl call symbol.search '{"query": "parse"}'"#)
    })?;
    let reply = tool.call(&context.open(arguments.which.index.as_deref())?, given)?;
    if arguments.text { print(&(reply.text + "\n")) } else { print_json(&reply.json) }
}

fn listing() -> String {
    let mut text = String::new();
    for tool in &tools::ALL {
        text += &format!("{}\n  {}\n", tool.name(), tool.description);
        for (name, schema) in (tool.schema)()["properties"].as_object().into_iter().flatten() {
            let part = |key: &str| schema[key].as_str().unwrap_or("");
            text += format!("    {name} ({}) {}", part("type"), part("description")).trim_end();
            text.push('\n');
        }
    }
    text
}
