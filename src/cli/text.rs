//! Runs `sdl read` and `sdl grep`, which show and search the text of the index.
//!
//! Invariant: each is one call of a tool, under the same policy as `sdl call`. Only the tool's own advice is reworded
//! to name flags, and never a line of a file.

use clap::Args;
use serde_json::{Value, json};

use super::serve::PolicyFlags;
use super::{Context, Which, print, print_json};
use crate::base::error::{Error, Result};
use crate::base::text::printable_lines;
use crate::tools::{self, Listing, Reply};

/// Each pair is a piece of advice as a model gets it, and as a shell does.
const SHELL_WORDS: [(&str, &str); 12] = [
    ("sdl_symbol_search", "`sdl search`"),
    ("with startLine", "with --start-line"),
    (", startColumn", " --start-column"),
    ("with regex true", "with --regex"),
    ("without regex", "without --regex"),
    ("with ignoreCase true", "with --ignore-case"),
    ("with includeGenerated true", "with --include-generated"),
    ("with mode count", "with --count"),
    ("with filePattern", "with a PATH"),
    ("matches filePattern ", "matches "),
    ("; for more, cursor", "; for more, --cursor"),
    ("without `regex`", "without `--regex`"),
];

#[derive(Args)]
pub struct Read {
    /// A symbol or a file, with any lines, as in README.md:10-20
    #[arg(required = true, value_name = "TARGET")]
    targets: Vec<String>,
    /// Start at this line of the file
    #[arg(long, value_name = "N")]
    start_line: Option<u32>,
    /// End with this line of the file
    #[arg(long, value_name = "N")]
    end_line: Option<u32>,
    /// Go on from this column of a line that was cut
    #[arg(long, value_name = "N")]
    start_column: Option<u32>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
pub struct Grep {
    /// The text to find
    pattern: String,
    /// Only these files, folders or globs. One that starts with ! is left out
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Read the pattern as a regular expression
    #[arg(short = 'E', long)]
    regex: bool,
    /// Match letters in either case
    #[arg(short, long)]
    ignore_case: bool,
    /// Also show so many lines before and after each match
    #[arg(long, value_name = "N", default_value_t = 0)]
    context: u32,
    /// List each file with its number of matching lines
    #[arg(short, long)]
    count: bool,
    /// List the lines of generated, lock and translation files too
    #[arg(long)]
    include_generated: bool,
    /// From the previous page
    #[arg(long)]
    cursor: Option<String>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
struct Shared {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    which: Which,
    #[command(flatten)]
    policy: PolicyFlags,
}

pub fn read(context: &Context, asked: &Read) -> Result<()> {
    let mut arguments =
        json!({"startLine": asked.start_line, "endLine": asked.end_line, "startColumn": asked.start_column});
    match &asked.targets[..] {
        [only] => arguments["symbolId"] = only.as_str().into(),
        several => arguments["targets"] = several.into(),
    }
    let mut open_fence = None;
    let is_quoted = |line: &str| {
        if open_fence.as_deref() == Some(line) {
            open_fence = None;
        } else if open_fence.is_none() && line.starts_with(['`', '~']) {
            open_fence = Some(line.to_owned());
        }
        open_fence.is_some()
    };
    asked.shared.print(asked.shared.call(context, "code.read", arguments)?, is_quoted)
}

pub fn grep(context: &Context, asked: &Grep) -> Result<()> {
    let arguments = json!({
        "pattern": asked.pattern,
        "filePattern": asked.paths.join(","),
        "regex": asked.regex,
        "ignoreCase": asked.ignore_case,
        "contextLines": asked.context,
        "includeGenerated": asked.include_generated,
        "mode": if asked.count { "count" } else { "compact" },
        "cursor": asked.cursor,
    });
    // A line of a file starts with its number. So does the line that offers the next page, as in `1-50 of 73`.
    let is_quoted = |line: &str| line.starts_with(|first: char| first.is_ascii_digit()) && !offers_next_page(line);
    asked.shared.print(asked.shared.call(context, "search_code", arguments)?, is_quoted)
}

fn offers_next_page(line: &str) -> bool {
    let Some((numbers, _cursor)) = line.split_once("; for more, cursor") else { return false };
    numbers.split(['-', ' ']).all(|word| word == "of" || word.parse::<usize>().is_ok())
}

impl Shared {
    fn call(&self, context: &Context, tool: &str, arguments: Value) -> Result<Reply> {
        let Value::Object(arguments) = arguments else { unreachable!("the arguments of each call are an object") };
        let index = context.open(self.which.name())?;
        let session = self.policy.session(context, &index.store, Listing::Flat)?;
        let reply = tools::call(&session, &index, tool, arguments);
        reply.map_err(|error| Error { hint: error.hint.as_deref().map(in_shell_words), ..error })
    }

    /// `is_quoted` is asked of each line in turn, and tells those of a file from the tool's own.
    fn print(&self, reply: Reply, mut is_quoted: impl FnMut(&str) -> bool) -> Result<()> {
        if self.json {
            return print_json(&reply.into_json());
        }
        let mut text = String::new();
        for line in reply.text().split('\n') {
            text += &if is_quoted(line) { line.to_owned() } else { in_shell_words(line) };
            text.push('\n');
        }
        print(&printable_lines(&text))
    }
}

fn in_shell_words(advice: &str) -> String {
    SHELL_WORDS.iter().fold(advice.to_owned(), |advice, (for_model, for_shell)| advice.replace(for_model, for_shell))
}
