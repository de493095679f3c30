//! Runs `sdl search`, `sdl card` and the like, which give people the most wanted tools without JSON.
//!
//! Invariant: each command is one call of a tool, so a person sees the answer that a model would see. Only the advice at
//! its end is reworded, to name flags in place of arguments.

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::{Context, Which, print, print_json};
use crate::base::error::{Error, Result};
use crate::query::code::policy::Policy;
use crate::tools::references::Request;
use crate::tools::{self, Listing, Reply, Session};

/// A reply ends with at most a cursor, a pointer to another tool, and its commit.
const ADVICE_LINES: usize = 3;

#[derive(Subcommand)]
pub enum Question {
    /// Find symbols by name, or by words about them
    Search {
        /// A name, part of one, Type.method, or words about it
        #[arg(required = true)]
        query: Vec<String>,
        /// Only this kind, such as class or function
        #[arg(long)]
        kind: Vec<String>,
        /// Only this language
        #[arg(long)]
        language: Option<String>,
        /// Only this folder, file or pattern
        #[arg(long)]
        path: Option<String>,
        /// Go by names and words alone, even after `sdl embed`
        #[arg(long)]
        lexical: bool,
        #[command(flatten)]
        page: Page,
        #[command(flatten)]
        output: Output,
    },
    /// Show a symbol's signature, summary, calls and callers
    Card {
        /// An id, an unambiguous name, or a file's path
        symbol: String,
        /// Also show its cluster, and the entry points that reach it
        #[arg(long)]
        architecture: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Show the signatures and control flow of a symbol or file
    Skeleton {
        /// An id, an unambiguous name, or a file's path
        symbol: String,
        /// Leave out what is not exported
        #[arg(long)]
        exported_only: bool,
        /// Go on from this line
        #[arg(long, value_name = "N")]
        start_line: Option<u32>,
        #[command(flatten)]
        output: Output,
    },
    /// List the callers of a symbol, with their lines
    Callers {
        /// An id or an unambiguous name
        symbol: String,
        #[command(flatten)]
        page: Page,
        #[command(flatten)]
        output: Output,
    },
    /// Show the packages, clusters, entry points, routes and cycles
    Architecture {
        /// List all of one, such as routes, tables, clusters, variables or resources
        aspect: Option<String>,
        /// Only this folder
        #[arg(long)]
        path: Option<String>,
        /// Also the routes and variables of tests
        #[arg(long)]
        include_tests: bool,
        #[command(flatten)]
        page: Page,
        #[command(flatten)]
        output: Output,
    },
    /// Run a read-only Cypher query
    Query {
        /// Such as "MATCH (a)-[:CALLS]->(b {name: 'save'}) RETURN a"
        cypher: String,
        #[command(flatten)]
        page: Page,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(Args)]
pub struct References {
    /// An id or an unambiguous name
    symbol: String,
    #[command(flatten)]
    page: Page,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Page {
    /// The most results
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// From the previous page
    #[arg(long)]
    cursor: Option<String>,
}

#[derive(Args)]
pub struct Output {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    which: Which,
}

/// The call of a tool that answers a question.
struct ToolCall {
    tool: &'static str,
    arguments: Value,
    output: Output,
}

pub fn run(context: &Context, question: Question) -> Result<()> {
    let ToolCall { tool, arguments, output } = tool_call(question);
    let Value::Object(arguments) = arguments else { unreachable!("the arguments of each call are an object") };
    let index = context.open(output.which.name())?;
    let session = Session::new(Policy::default(), Listing::Flat);
    print_reply(tools::call(&session, &index, tool, arguments), output.json)
}

/// Unlike the tool, the command is not bound by the size of one reply.
pub fn references(context: &Context, arguments: &References) -> Result<()> {
    let References { symbol, page, output } = arguments;
    if page.limit == Some(0) {
        return Err(Error::usage("`--limit` must be at least 1").hint("leave it out to list every use"));
    }
    let index = context.open(output.which.name())?;
    let limit = page.limit.unwrap_or(usize::MAX);
    let request = Request { symbol, limit, cursor: page.cursor.as_deref(), must_fit: false };
    print_reply(tools::references::answer(&index, &request), output.json)
}

fn print_reply(reply: Result<Reply>, as_json: bool) -> Result<()> {
    let reply = reply.map_err(|error| Error { hint: error.hint.as_deref().map(in_shell_words), ..error })?;
    if as_json {
        return print_json(&reply.into_json());
    }
    // Only the last lines give advice. Those above may be code, which must stay as it is.
    let text = reply.text();
    let advice_start = text.rmatch_indices('\n').nth(ADVICE_LINES - 1).map_or(0, |(at, _)| at);
    let (answer, advice) = text.split_at(advice_start);
    print(&format!("{answer}{}\n", in_shell_words(advice)))
}

fn tool_call(question: Question) -> ToolCall {
    match question {
        Question::Search { query, kind, language, path, lexical, page, output } => {
            // Without `--lexical`, the tool decides by what the index has.
            let semantic = if lexical { Some(false) } else { None };
            let arguments = json!({
                "query": query.join(" "),
                "kinds": kind,
                "semantic": semantic,
                "language": language,
                "path": path,
                "limit": page.limit,
                "cursor": page.cursor,
            });
            ToolCall { tool: "symbol.search", arguments, output }
        }
        Question::Card { symbol, architecture, output } => {
            let arguments = json!({"symbolId": symbol, "architecture": architecture});
            ToolCall { tool: "symbol.getCard", arguments, output }
        }
        Question::Architecture { aspect, path, include_tests, page, output } => {
            let arguments = json!({
                "aspects": Vec::from_iter(aspect.map(|aspect| aspect.replace('-', "_"))),
                "path": path,
                "includeTests": include_tests,
                "limit": page.limit,
                "cursor": page.cursor,
            });
            ToolCall { tool: "get_architecture", arguments, output }
        }
        Question::Query { cypher, page, output } => {
            let arguments = json!({"query": cypher, "limit": page.limit, "cursor": page.cursor});
            ToolCall { tool: "query_graph", arguments, output }
        }
        Question::Skeleton { symbol, exported_only, start_line, output } => {
            let arguments = json!({"symbolId": symbol, "exportedOnly": exported_only, "startLine": start_line});
            ToolCall { tool: "code.getSkeleton", arguments, output }
        }
        Question::Callers { symbol, page, output } => {
            let arguments = json!({"symbolId": symbol, "limit": page.limit, "cursor": page.cursor});
            ToolCall { tool: "symbol.getCallers", arguments, output }
        }
    }
}

/// Rewords advice that was written for a model, so that it names commands and flags.
fn in_shell_words(text: &str) -> String {
    Listing::Flat
        .reword(text)
        .replace("sdl_symbol_search", "`sdl search`")
        .replace("sdl_code_read", "`sdl read`")
        .replace("; repeat with startLine", "; repeat with --start-line")
        .replace("Name one in aspects to list", "`sdl architecture ASPECT` lists")
        .replace("; see sdl_symbol_getReferences", "; see `sdl references`")
        .replace("; for more, cursor", "; for more, --cursor")
}
