//! Runs `sdl summarize`, which has a language model describe the symbols that have no docs.
//!
//! Invariant: a run that ends in an error still says what it has spent.

use std::time::Duration;

use clap::{Args, value_parser};

use super::progress::Meter;
use super::{Context, Which, note, print_outcome, warn};
use crate::base::error::{Error, Result};
use crate::base::text::{count, printable};
use crate::features::summarize::run::budget::Budget;
use crate::features::summarize::run::endpoint::Endpoint;
use crate::features::summarize::run::{self, Report, Request};

/// How many failures, or symbols of a dry run, are listed.
const SHOWN: usize = 10;

#[derive(Args)]
#[command(
    after_help = "A key is read from SDL_LLM_API_KEY. The code of the symbols is sent to the endpoint, with secrets redacted."
)]
pub struct Arguments {
    /// An OpenAI-compatible base URL, such as http://localhost:8080/v1
    #[arg(
        long,
        value_name = "URL",
        env = "SDL_LLM_ENDPOINT",
        hide_env_values = true,
        required_unless_present = "dry_run"
    )]
    endpoint: Option<String>,
    /// The model's name at the endpoint
    #[arg(long, env = "SDL_LLM_MODEL", required_unless_present = "dry_run")]
    model: Option<String>,
    /// Only say how many symbols and tokens it would take, and at what cost
    #[arg(long)]
    dry_run: bool,
    /// Only this folder, file or pattern
    #[arg(long, default_value = "", hide_default_value = true)]
    path: String,
    /// Also make again the summaries of other models and earlier prompts, and retry what failed
    #[arg(long, requires = "model")]
    replace: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    which: Which,
    /// The price of a million input tokens
    #[arg(long, value_name = "PRICE", requires = "output_price", value_parser = amount, help_heading = "Limits")]
    input_price: Option<f64>,
    /// The price of a million output tokens
    #[arg(long, value_name = "PRICE", requires = "input_price", value_parser = amount, help_heading = "Limits")]
    output_price: Option<f64>,
    /// The most to spend, in the currency of the prices
    #[arg(long, value_name = "AMOUNT", requires = "input_price", value_parser = amount, help_heading = "Limits")]
    max_cost: Option<f64>,
    /// The most tokens to spend, in and out
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_tokens: Option<u64>,
    /// The most symbols to ask about
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_symbols: Option<usize>,
    /// The most tokens in one reply
    #[arg(long, value_name = "N", default_value_t = 80, value_parser = value_parser!(u64).range(1..=100_000), help_heading = "Limits")]
    max_output_tokens: u64,
    /// The most requests at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u8).range(1..=64), help_heading = "Limits")]
    concurrency: u8,
    /// The most requests in a minute
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Limits")]
    max_rate: Option<u32>,
    /// How long to wait for one reply
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = humantime::parse_duration, help_heading = "Limits")]
    timeout: Duration,
}

fn amount(given: &str) -> Result<f64, &'static str> {
    match given.trim().trim_start_matches('$').parse::<f64>() {
        Ok(number) if number.is_finite() && number >= 0.0 => Ok(number),
        _ => Err("give a number such as 0.15"),
    }
}

impl Arguments {
    fn request(&self) -> Request<'_> {
        Request {
            model: self.model.as_deref(),
            replace: self.replace,
            path: &self.path,
            max_symbols: self.max_symbols.unwrap_or(usize::MAX),
            budget: Budget {
                prices: self.input_price.zip(self.output_price),
                max_cost: self.max_cost,
                max_tokens: self.max_tokens,
                max_output_tokens: self.max_output_tokens,
            },
            concurrency: self.concurrency.into(),
            spacing: self.max_rate.map_or(Duration::ZERO, |rate| Duration::from_secs(60) / rate),
            follows_latest: self.which.is_latest(),
        }
    }
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let index = context.open(arguments.which.name())?;
    let request = arguments.request();
    let (at, mut report) = match &arguments.endpoint {
        Some(url) if !arguments.dry_run => {
            let endpoint = Endpoint::new(url, arguments.timeout)?;
            run::run(&index, &request, &endpoint, &Meter::counting("symbol"))?
        }
        _ => (index.at.clone(), run::dry_run(&index, &request)?),
    };
    for failure in report.failures.iter().take(SHOWN) {
        warn(&format!("no summary of {}: {}", failure.symbol, failure.reason));
    }
    if let Some(error) = take_error(&mut report) {
        note(&describe(&report));
        return Err(error);
    }
    print_outcome(arguments.json, &at, &report, describe(&report))
}

/// Gives the error that stopped the run. A run whose every request failed is an error too.
fn take_error(report: &mut Report) -> Option<Error> {
    if let Some(error) = report.error.take() {
        return Some(error);
    }
    if report.summarized > 0 || report.reused > 0 {
        return None;
    }
    let failure = report.failures.first()?;
    Some(Error::network(format!("no request gave a summary: {}", failure.reason)).hint("check `--model`"))
}

fn describe(report: &Report) -> String {
    let verb = if report.dry_run { "Would summarize" } else { "Summarized" };
    let about = if report.dry_run { "about " } else { "" };
    let cost = match report.cost {
        Some(cost) if cost < 1.0 => format!("{about}{cost:.4}"),
        Some(cost) => format!("{about}{cost:.2}"),
        None => "unknown without --input-price and --output-price".into(),
    };
    let mut lines = vec![
        format!("{verb} {} in {}", count(report.summarized, "symbol"), count(report.requests, "request")),
        format!(
            "  symbols  {} undocumented: {} summarized before, {} left",
            report.undocumented, report.reused, report.remaining
        ),
        format!("  tokens   {about}{} in, {} out", report.tokens.input, report.tokens.output),
        format!("  cost     {cost}"),
    ];
    if report.failed_before > 0 {
        lines.push(format!("  skipped  {} that failed before; --replace tries them again", report.failed_before));
    }
    if report.stopped_by_budget {
        lines.push("  budget   reached; another run goes on with the next most used".into());
    }
    if report.dry_run {
        for (position, id) in report.symbols.iter().take(SHOWN).enumerate() {
            let label = if position == 0 { "first" } else { "" };
            lines.push(format!("  {label:8} {}", printable(id)));
        }
    }
    lines.join("\n")
}
