//! `sdl summarize`.

use std::time::Duration;

use clap::{Args, value_parser};

use super::progress::Meter;
use super::{Context, Which, note, print_outcome};
use crate::base::error::{Error, Result};
use crate::base::text::{count, printable};
use crate::features::summarize::run::budget::Budget;
use crate::features::summarize::run::endpoint::Endpoint;
use crate::features::summarize::run::{self, Report, Request};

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
    let number = given.trim().trim_start_matches('$').parse::<f64>().ok();
    number.filter(|number| number.is_finite() && *number >= 0.0).ok_or("give a number such as 0.15")
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let index = context.open(arguments.which.index.as_deref())?;
    let Arguments { input_price, output_price, max_cost, max_tokens, max_output_tokens, .. } = *arguments;
    let request = Request {
        model: arguments.model.as_deref(),
        replace: arguments.replace,
        path: &arguments.path,
        max_symbols: arguments.max_symbols.unwrap_or(usize::MAX),
        budget: Budget { prices: input_price.zip(output_price), max_cost, max_tokens, max_output_tokens },
        concurrency: arguments.concurrency.into(),
        spacing: arguments.max_rate.map_or(Duration::ZERO, |rate| Duration::from_secs(60) / rate),
        follows_latest: arguments.which.index.is_none(),
    };
    let (at, mut report) = match arguments.endpoint.as_deref().filter(|_| !arguments.dry_run) {
        Some(url) => run::run(&index, &request, &Endpoint::new(url, arguments.timeout)?, &Meter::counting("symbol"))?,
        None => (index.at.clone(), run::dry_run(&index, &request)?),
    };
    let error = report.error.take().or_else(|| {
        let failure = report.failures.first().filter(|_| report.summarized == 0 && report.reused == 0)?;
        Some(Error::new(format!("no request gave a summary: {}", failure.reason)).hint("check `--model`"))
    });
    for failure in report.failures.iter().take(SHOWN) {
        note(&printable(&format!("warning: no summary of {}: {}", failure.symbol, failure.reason)));
    }
    if let Some(error) = error {
        note(&describe(&report));
        return Err(error);
    }
    print_outcome(arguments.json, &at, &report, describe(&report))
}

fn describe(report: &Report) -> String {
    let (verb, about) = if report.dry_run { ("Would summarize", "about ") } else { ("Summarized", "") };
    let cost = |cost: f64| format!("{about}{cost:.*}", if cost < 1.0 { 4 } else { 2 });
    let mut lines = vec![
        format!("{verb} {} in {}", count(report.summarized, "symbol"), count(report.requests, "request")),
        format!(
            "  symbols  {} undocumented: {} summarized before, {} left",
            report.undocumented, report.reused, report.remaining
        ),
        format!("  tokens   {about}{} in, {} out", report.tokens.input, report.tokens.output),
        format!("  cost     {}", report.cost.map_or("unknown without --input-price and --output-price".into(), cost)),
    ];
    if report.failed_before > 0 {
        lines.push(format!("  skipped  {} that failed before; --replace tries them again", report.failed_before));
    }
    if report.stopped_by_budget {
        lines.push("  budget   reached; another run goes on with the next most used".into());
    }
    for (position, id) in report.symbols.iter().take(SHOWN).enumerate().filter(|_| report.dry_run) {
        lines.push(format!("  {:8} {}", if position == 0 { "first" } else { "" }, printable(id)));
    }
    lines.join("\n")
}
