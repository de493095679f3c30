//! Reads the command line, runs the command that it names, and turns the outcome into an exit status.
//!
//! Invariant: this folder holds arguments, progress and printing, and no algorithm. The exit status is 0 when a command
//! is done, 1 when a gate that was asked for has failed, and 2 after any error.

mod archive;
mod ask;
mod build;
mod call;
mod context;
mod delta;
mod dump;
mod embed;
mod install;
mod logging;
mod memories;
mod output;
mod progress;
#[cfg(feature = "remote")]
mod remote;
mod requirements;
mod serve;
mod sides;
mod start;
#[cfg(feature = "remote")]
mod summarize;
mod text;
mod upkeep;
mod view;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::base::error::{Cause, Error, Result};
use crate::query::drift;
use crate::semantics::extract::STACK_BYTES;
use context::Context;
use output::{note, print, print_json, print_outcome, warn};

const GATE_FAILED: u8 = 1;
const FAILURE: u8 = 2;

/// A code index that is a build artifact.
#[derive(Parser)]
#[command(name = "sdl", version, max_term_width = 100)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    folder: Option<PathBuf>,
    /// Where indexes are kept [default: .sdl at the repository root]
    #[arg(long, value_name = "DIR", env = "SDL_STORE", global = true)]
    store: Option<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", global = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Log each phase with its time on standard error. SDL_LOG chooses what to log by module
    #[arg(short, long, global = true)]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Index a revision, the work tree or a plain folder
    Build(build::Arguments),
    /// Show which symbols changed, and what depends on them
    Delta(delta::Arguments),
    /// Trace requirements to their code and tests, and check the specifications
    Trace(requirements::Arguments),
    /// Write an index or a change as one HTML page, to explore in a browser
    View(view::Arguments),
    /// Serve an index to coding agents over MCP, on standard input and output or HTTP
    Serve(serve::Arguments),
    #[command(flatten)]
    Ask(ask::Question),
    /// List every use of a symbol or field, and then the uses of its name that may mean it
    References(ask::References),
    /// Show the exact lines of a symbol or of any text file
    Read(text::Read),
    /// Find lines by their text, each with its symbol
    Grep(text::Grep),
    /// Keep decisions, bug notes and conventions beside the code that they are about
    #[command(subcommand)]
    Memory(memories::Command),
    /// Embed the cards with a small local model, so that search also goes by meaning
    Embed(embed::Arguments),
    /// Have a language model summarize undocumented symbols, within a budget
    #[cfg(feature = "remote")]
    Summarize(summarize::Arguments),
    /// Write an index as one file, which `--index` and `delta` read in place
    Export(archive::Export),
    /// Check an exported file, and add its index to the store
    Import(archive::Import),
    /// Send an index to a folder or to object storage
    #[cfg(feature = "remote")]
    Push(remote::Push),
    /// Fetch an index from a folder, object storage or HTTP
    #[cfg(feature = "remote")]
    Pull(remote::Pull),
    /// List the indexes in the store
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Check hashes, columns and references, and name what is damaged
    Verify(upkeep::Verify),
    /// Delete old indexes, and files that no index needs
    Gc(upkeep::Gc),
    /// Add the server to the settings of MCP clients
    Install(install::Arguments),
    /// Call an MCP tool from the shell, or list the tools
    Call(call::Arguments),
    /// Print symbols, calls, edges, files, imports or unresolved uses as tab-separated values
    Dump {
        what: dump::What,
        #[command(flatten)]
        which: Which,
    },
    /// List each table's Parquet files, for DuckDB, Polars or Spark
    Tables {
        /// Print table names with the paths of their files
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        which: Which,
    },
    /// List the languages and their file extensions
    Languages {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a script that completes sdl's commands in a shell
    Completions { shell: clap_complete::Shell },
}

// The `--index` flag of every command that reads an index. A doc comment here would become help text.
#[derive(Args)]
struct Which {
    /// A revision, an index id or an exported file [default: the latest build]
    #[arg(long, value_name = "X")]
    index: Option<String>,
}

impl Which {
    fn name(&self) -> Option<&str> {
        self.index.as_deref()
    }

    /// Whether the command works on the latest build, because no other index was named.
    fn is_latest(&self) -> bool {
        self.index.is_none()
    }
}

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    // The first thread's stack is too small for a deep syntax tree.
    let thread = match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| execute(cli)) {
        Ok(thread) => thread,
        Err(cause) => return fail(&no_threads(cause)),
    };
    match thread.join() {
        Ok(Ok(status)) => status,
        Ok(Err(error)) if error.is_closed_pipe() => ExitCode::SUCCESS,
        Ok(Err(error)) => fail(&error),
        Err(_panic) => fail(&Error::internal("that is a fault in sdl; please report it, with the lines above")),
    }
}

fn fail(error: &Error) -> ExitCode {
    logging::log_failure(error);
    note(&format!("error: {error}"));
    ExitCode::from(FAILURE)
}

fn execute(cli: Cli) -> Result<ExitCode> {
    logging::start(cli.verbose)?;
    // Rayon takes 0 to mean one thread for each core.
    let threads = cli.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build_global().map_err(no_threads)?;
    let context = Context::new(cli.folder, cli.store)?;
    let outcome = run_command(&context, cli.command);
    // A command that finds nothing needs the warning most, so one that fails gets it too.
    if let Some(warning) = drift::warning(context.drift()) {
        warn(&warning);
    }
    outcome
}

fn run_command(context: &Context, command: Command) -> Result<ExitCode> {
    match command {
        // These three are gates, which choose their own exit status.
        Command::Delta(arguments) => return delta::run(context, &arguments),
        Command::Trace(arguments) => return requirements::run(context, &arguments),
        Command::Verify(arguments) => return upkeep::verify(context, &arguments),

        Command::Build(arguments) => build::run(context, &arguments)?,
        Command::View(arguments) => view::run(context, &arguments)?,
        Command::Serve(arguments) => serve::run(context, &arguments)?,
        Command::Memory(command) => memories::run(context, command)?,
        Command::Embed(arguments) => embed::run(context, &arguments)?,
        #[cfg(feature = "remote")]
        Command::Summarize(arguments) => summarize::run(context, &arguments)?,
        Command::Export(arguments) => archive::export(context, &arguments)?,
        Command::Import(arguments) => archive::import(context, &arguments)?,
        #[cfg(feature = "remote")]
        Command::Push(arguments) => remote::push(context, &arguments)?,
        #[cfg(feature = "remote")]
        Command::Pull(arguments) => remote::pull(context, &arguments)?,
        Command::List { json } => upkeep::list(context, json)?,
        Command::Gc(arguments) => upkeep::gc(context, &arguments)?,
        Command::Install(arguments) => install::run(context, &arguments)?,
        Command::Ask(question) => ask::run(context, question)?,
        Command::References(arguments) => ask::references(context, &arguments)?,
        Command::Read(arguments) => text::read(context, &arguments)?,
        Command::Grep(arguments) => text::grep(context, &arguments)?,
        Command::Completions { shell } => print_completions(shell)?,
        Command::Call(arguments) => call::run(context, &arguments)?,
        Command::Dump { what, which } => dump::dump(&context.open(which.name())?, what)?,
        Command::Tables { json, which } => dump::tables(&context.open(which.name())?, json)?,
        Command::Languages { json } => dump::languages(json)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "sdl", &mut script);
    print(&String::from_utf8_lossy(&script))
}

fn no_threads(cause: impl Into<Cause>) -> Error {
    let cause = cause.into();
    Error::system(format!("cannot start threads: {cause}")).hint("ask for fewer with `--threads N`").caused_by(cause)
}
