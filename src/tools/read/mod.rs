//! `sdl_code_read` gives the lines of files or symbols exactly as they are stored.
//!
//! Invariant: all the targets of a call together get no more than the policy allows one window. A request for more
//! is cut and never denied, since the reply says how to read on.

mod section;
mod target;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{self, MAX_LIMIT, MAX_TOKENS, SHOW_EXAMPLE, within};
use super::lines::{self, ECHO_CHARS};
use super::reply::{MAX_REPLY_LINES, MAX_REPLY_TOKENS, Part};
use super::subject::MIN_TOKENS;
use super::window::MAX_REASON_CHARS;
use super::{Gateway, JsonObject, Reply, Session, Tool};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text;
use crate::query::code::excerpt::Budget;
use crate::store::index::Index;
use section::{FRAME_TOKENS, Reader, Section};
use target::{Bounds, Target};

pub const TOOL: Tool = Tool {
    action: "code.read",
    gateway: Gateway::Code,
    description: "The exact lines of a symbol or of any text file, fit to be the old text of an edit. Each read is logged.",
    example: r#"{"file": "README.md", "startLine": 1, "endLine": 40}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const MAX_TARGETS: usize = 20;
/// The room kept for a target's heading, fences and notes, and for the end of the reply.
const FRAME_LINES: usize = 12;
/// A further target is begun only if this much is left for its text.
const MIN_TEXT_TOKENS: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// An id, an unambiguous name, or a file's path.
    symbol_id: Option<String>,
    /// A file's path, or the end of it.
    file: Option<String>,
    /// Several names or paths, each with any lines, as in README.md:10-20.
    #[serde(default)]
    targets: Vec<String>,
    /// From 1, at the top of the file.
    start_line: Option<u32>,
    /// Inclusive.
    end_line: Option<i64>,
    /// Both at once, as in 10-20.
    #[schemars(with = "Option<String>")]
    lines: Option<Value>,
    /// Where the previous reply was cut inside a line.
    start_column: Option<u32>,
    max_lines: Option<usize>,
    max_tokens: Option<usize>,
    /// For the log.
    reason: Option<String>,
    /// The etag of a skeleton or hot path that holds the lines.
    proof: Option<String>,
}

impl Arguments {
    /// A last line of 0 or -1 stands for the end, as it does in other tools that read files.
    fn bounds(&self) -> Bounds {
        // The two numbers may come as a string, a list or an object.
        let range = self.lines.as_ref().map(Value::to_string).unwrap_or_default().replace(",-1", "");
        let mut numbers = range.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
        let (start, end) = (numbers.next(), numbers.next());
        let end_line = self.end_line.and_then(|line| u32::try_from(line).ok());
        Bounds {
            start: self.start_line.filter(|&line| line > 0).or(start),
            end: end_line.filter(|&line| line > 0).or(end),
        }
    }

    fn budget(&self, session: &Session) -> Result<Budget> {
        let policy = &session.policy;
        let lines = within("maxLines", self.max_lines.unwrap_or(MAX_LIMIT), 1..=MAX_LIMIT)?;
        let tokens = within("maxTokens", self.max_tokens.unwrap_or(MAX_TOKENS), MIN_TOKENS..=MAX_TOKENS)?;
        Ok(Budget {
            lines: lines.min(policy.max_window_lines).min(MAX_REPLY_LINES - FRAME_LINES),
            tokens: tokens.min(policy.max_window_tokens).min(MAX_REPLY_TOKENS),
        })
    }
}

fn run(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: Arguments = arguments::parse(arguments)?;
    let reason = asked.reason.as_deref().unwrap_or_default();
    within("the length of reason", reason.chars().count(), 0..=MAX_REASON_CHARS)?;
    let start_column = asked.start_column.unwrap_or(1).max(1) as usize;
    let has_several_targets = !asked.targets.is_empty();
    let reader = Reader { session, index, reason, proof: asked.proof.as_deref(), start_column, has_several_targets };
    let budget = asked.budget(session)?;

    let file = asked.file.as_deref().filter(|file| !file.is_empty());
    let symbol = asked.symbol_id.as_deref().filter(|name| !name.is_empty());
    if has_several_targets {
        let names: Vec<&str> = symbol.or(file).into_iter().chain(asked.targets.iter().map(String::as_str)).collect();
        return read_several(&reader, &names, asked.bounds(), budget);
    }
    let target = match (symbol, file) {
        (Some(name), file) => Target::named(index, name, file)?,
        // An id is taken in either argument.
        (None, Some(path)) => match Target::in_file(index, path) {
            Err(no_file) if path.contains(':') => Target::named(index, path, None).map_err(|_| no_file)?,
            found => found?,
        },
        (None, None) => return Err(Error::usage("code.read needs a `file` or a `symbolId`").hint(SHOW_EXAMPLE)),
    };
    let Part { text, json } = reader.read(&target, target.lines(asked.bounds())?, budget)?.part;
    Ok(Reply::new(index, text, json))
}

/// Reads the targets in order, until the budget is spent. One that cannot be read does not fail the others.
fn read_several(reader: &Reader, names: &[&str], bounds: Bounds, mut budget: Budget) -> Result<Reply> {
    within("the number of targets", names.len(), 1..=MAX_TARGETS)?;
    let mut text = String::new();
    let mut results = Vec::new();
    for name in names {
        budget.lines = budget.lines.min((MAX_REPLY_LINES - FRAME_LINES).saturating_sub(text.lines().count()));
        let is_spent = budget.lines == 0 || budget.tokens < FRAME_TOKENS + text::tokens(name) + MIN_TEXT_TOKENS;
        if is_spent && !results.is_empty() {
            break;
        }
        let read = Target::named(reader.index, name, None)
            .and_then(|target| reader.read(&target, target.lines(bounds)?, budget));
        let Section { part, line_count } = match read {
            Ok(section) => section,
            Err(error) if error.kind == ErrorKind::Usage => failure(name, &error),
            Err(error) => return Err(error),
        };
        budget.lines -= line_count;
        budget.tokens = budget.tokens.saturating_sub(text::tokens(&part.text));
        text += &part.text;
        results.push(part.json);
    }
    let unread = &names[results.len()..];
    if let Some(first) = unread.first() {
        let first = lines::clipped(first, ECHO_CHARS);
        text += &format!("no room for {}; repeat from {first} on", text::count(unread.len(), "more target"));
    }
    let is_cut = !unread.is_empty() || results.iter().any(|result| result["truncated"] == true);
    Ok(Reply::new(reader.index, text, json!({"results": results, "unread": unread, "truncated": is_cut})))
}

fn failure(name: &str, error: &Error) -> Section {
    /// It leaves the reply within its size, even if the budget is nearly spent.
    const FAILURE_CHARS: usize = 300;
    let why = error.to_string().replace("\nhint:", ";");
    let text = lines::clipped(&why, FAILURE_CHARS) + "\n";
    Section { part: Part { text, json: json!({"target": name, "error": why}) }, line_count: 0 }
}
