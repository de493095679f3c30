//! Runs `sdl serve`, and holds the policy flags that it shares with `sdl call`.
//!
//! Invariant: only `--live` writes in the store, and only indexes, so the audit log may not lie there.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};

use super::{Context, Which, note};
use crate::base::error::{Error, Result};
use crate::mcp::{self, Live, Served, Server, http};
use crate::query::code::policy::{LadderMode, Policy};
use crate::store::Store;
use crate::tools::{Listing, Session};

#[derive(Args)]
pub struct Arguments {
    /// Build the index in the background, and keep it up to date with the work tree
    #[arg(long, conflicts_with = "index")]
    live: bool,
    /// List four gateways, or every tool with its full schema
    #[arg(long, default_value = "gateway", value_parser = one_of::<Listing>(&["gateway", "flat"]))]
    tools: Listing,
    /// Serve streamable HTTP at /mcp. A port alone is on loopback; other addresses need SDL_HTTP_TOKEN
    #[arg(long, value_name = "ADDR", value_parser = address)]
    http: Option<SocketAddr>,
    /// The most HTTP requests in a second
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    max_rate: u32,
    /// How many calls on the whole graph, such as Cypher queries, run at once. Each may take about 300 MB
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = RangedU64ValueParser::<usize>::new().range(1..=256))]
    max_heavy_calls: usize,
    /// The seconds after which a call is stopped, its wait for a turn included
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    call_timeout: Duration,
    #[command(flatten)]
    which: Which,
    #[command(flatten)]
    policy: PolicyFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyFlags {
    /// What to do when a request skips more than one rung for a symbol
    #[arg(long, env = "SDL_LADDER", default_value = "warn", value_parser = one_of::<LadderMode>(&["off", "warn", "enforce"]))]
    ladder: LadderMode,
    /// The most lines in one skeleton, hot path or window
    #[arg(long, value_name = "N", default_value_t = Policy::default().max_window_lines, value_parser = RangedU64ValueParser::<usize>::new().range(1..=240))]
    max_window_lines: usize,
    /// The most tokens in one skeleton, hot path or window
    #[arg(long, value_name = "N", default_value_t = Policy::default().max_window_tokens, value_parser = RangedU64ValueParser::<usize>::new().range(100..=2600))]
    max_window_tokens: usize,
    /// Where requests for raw code are logged [default: sdl/audit.jsonl in your state folder]
    #[arg(long, value_name = "FILE", env = "SDL_AUDIT_LOG")]
    audit_log: Option<PathBuf>,
    /// Let memory.store and memory.remove write the files in .sdl-memory
    #[arg(long)]
    write_memories: bool,
}

/// Parses one of `words` into an enum, and lists them in the help.
pub fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.parse::<T>())
}

/// Reads an address. `8080`, `:8080` and `localhost:8080` all mean that port on loopback.
fn address(given: &str) -> Result<SocketAddr, &'static str> {
    if let Ok(port) = given.trim_start_matches("localhost").trim_start_matches(':').parse::<u16>() {
        return Ok(SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    }
    given.parse().map_err(|_| "give a port, or an address such as 127.0.0.1:8080")
}

fn seconds(given: &str) -> Result<Duration, &'static str> {
    match given.parse().map(Duration::try_from_secs_f64) {
        Ok(Ok(duration)) if !duration.is_zero() => Ok(duration),
        _ => Err("give a number of seconds above 0, such as 30 or 0.5"),
    }
}

impl PolicyFlags {
    pub fn session(&self, context: &Context, store: &Store, listing: Listing) -> Result<Session> {
        let audit_log = self.audit_log_path();
        if audit_log.as_ref().is_some_and(|file| file.starts_with(&store.root)) {
            return Err(Error::usage("the audit log is inside the store, which is only read here")
                .hint("name another place with `--audit-log FILE`"));
        }
        let mut memory_root = None;
        if self.write_memories {
            let (project, _) = context.project()?;
            memory_root = Some(project.root);
        }
        let policy = Policy {
            ladder: self.ladder,
            max_window_lines: self.max_window_lines,
            max_window_tokens: self.max_window_tokens,
            audit_log,
            memory_root,
        };
        Ok(Session::new(policy, listing))
    }

    fn audit_log_path(&self) -> Option<PathBuf> {
        if let Some(file) = &self.audit_log
            && let Ok(absolute) = std::path::absolute(file)
        {
            return Some(absolute);
        }
        // Only Linux has a state folder.
        let folder = dirs::state_dir().or_else(dirs::data_local_dir)?;
        Some(folder.join("sdl/audit.jsonl"))
    }
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let session_for = |store: &Store| arguments.policy.session(context, store, arguments.tools);
    if !arguments.which.is_latest() {
        let index = context.open(arguments.which.name())?;
        return serve(session_for(&index.store)?, Served::named(index), arguments);
    }
    if !arguments.live {
        let store = context.store();
        return serve(session_for(&store)?, Served::latest(store, context.folder.clone()), arguments);
    }
    // If git fails here, it also fails in the first build, and the replies then say why.
    let store = context.project().map_or_else(|_| context.store(), |(_, store)| store);
    let session = session_for(&store)?;
    let live = Arc::new(Live::new(context.folder.clone(), store.clone(), note)?);
    let outcome = serve(session, Served::live(Arc::clone(&live), store), arguments);
    live.stop();
    outcome
}

fn serve(session: Session, served: Served, arguments: &Arguments) -> Result<()> {
    let limits = mcp::Limits {
        heavy_calls: arguments.max_heavy_calls,
        timeout: arguments.call_timeout,
        favours_quick_calls: arguments.http.is_some(),
    };
    let server = Server::new(served, session, limits);
    let Some(address) = arguments.http else { return mcp::serve_stdio(server) };
    let options = http::Options { address, token: http_token(), requests_per_second: arguments.max_rate };
    http::serve(server, options, |address| note(&format!("serving MCP at http://{address}/mcp")))
}

fn http_token() -> Option<String> {
    let variable = std::env::var("SDL_HTTP_TOKEN").ok()?;
    let token = variable.trim();
    if token.is_empty() { None } else { Some(token.to_owned()) }
}
