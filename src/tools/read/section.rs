//! Reads one target of `code.read`, under the ladder and the audit log, and words its part of the reply.
//!
//! Invariant: what stands between the fences is the file's text and nothing else. Whatever else a reader must know of
//! that text is said after them.

use std::ops::RangeInclusive;

use serde_json::json;

use super::target::Target;
use crate::base::error::Result;
use crate::base::redact::redact;
use crate::base::text::{self, printable};
use crate::query::code::excerpt::Budget;
use crate::query::code::policy::{LadderMode, Rung};
use crate::query::code::source::Source;
use crate::query::code::verbatim::{Passage, Position, SavedForm, Verbatim};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::SymbolRow;
use crate::tools::code::SKELETON;
use crate::tools::reply::Part;
use crate::tools::subject::Subject;
use crate::tools::window::SKIPPED;
use crate::tools::{Session, audit, lines};

/// The room kept for the fences, the notes after them, and the commit. The target's name comes on top.
pub const FRAME_TOKENS: usize = 70;
const SHOWN_REDACTED_LINES: usize = 5;

/// For no more lines than this, a skeleton first would have saved nothing, so the text does not advise one.
const FEW_LINES: usize = 50;

/// What all the targets of one call share.
pub struct Reader<'a> {
    pub session: &'a Session,
    pub index: &'a Index,
    pub reason: &'a str,
    pub proof: Option<&'a str>,
    pub start_column: usize,
    pub has_several_targets: bool,
}

pub struct Section {
    pub part: Part,
    /// How many lines of the file it shows.
    pub line_count: usize,
}

/// Where the lines that are asked for stand on the ladder.
struct Standing<'a> {
    /// The smallest symbol that holds all of them.
    subject: Subject<'a>,
    skips_too_far: bool,
}

impl<'a> Reader<'a> {
    pub fn read(&self, target: &Target, lines: RangeInclusive<u32>, budget: Budget) -> Result<Section> {
        let verbatim = Verbatim::load(self.index, &target.file)?;
        let mut warnings = Vec::new();
        let standing = self.standing(target, &lines)?;
        if let Some(Standing { subject, skips_too_far: true }) = &standing {
            warnings.push(SKIPPED.to_owned());
            if self.session.policy.ladder == LadderMode::Enforce {
                self.log(target, None, &warnings)?;
                let advice = subject.advise(&SKELETON, json!({}), "then pass its etag as proof");
                return Ok(Section { part: advice.denial(&warnings), line_count: 0 });
            }
        }

        let tokens = budget.tokens.saturating_sub(FRAME_TOKENS + text::tokens(target.name()));
        let passage = verbatim.passage(&lines, self.start_column, Budget { tokens, ..budget });
        let shown = *lines.start()..=lines.start() + passage.line_count as u32 - 1;
        self.log(target, Some(&shown), &[])?;
        if let Some(standing) = &standing {
            standing.subject.climb(Rung::Window)?;
        }

        let saved_form = verbatim.saved_form(&target.file);
        let mut text = self.heading(target, &shown) + &fenced(&passage.text) + &notes(&passage, saved_form);
        if passage.line_count > FEW_LINES {
            for warning in &warnings {
                text += &format!("warning: {warning}\n");
            }
        }
        if let Some(next) = passage.next {
            text += &self.how_to_go_on(target, next, *lines.end());
        }
        let json = json!({
            "approved": true,
            "code": passage.text,
            "symbolId": target.symbol.as_ref().map(|symbol| &symbol.id),
            "file": target.file.path,
            "range": {"startLine": shown.start(), "endLine": shown.end()},
            "totalLines": target.file.lines,
            "lineEnds": saved_form,
            "redactedLines": passage.redacted_lines,
            "warnings": warnings,
            "estimatedTokens": text::tokens(&passage.text),
            "truncated": passage.next.is_some(),
            "nextStartLine": passage.next.map(|next| next.line),
            "nextStartColumn": passage.next.map(|next| next.column),
        });
        Ok(Section { part: Part { text, json }, line_count: passage.line_count })
    }

    /// Lines are within reach if any symbol that holds them all is. A file without symbols has no lower rung.
    fn standing(&self, target: &Target, lines: &RangeInclusive<u32>) -> Result<Option<Standing<'a>>> {
        let mut holders = self.index.rows::<SymbolRow>(Keys::Prefix(&target.file.path.top_level()))?;
        holders.retain(|symbol| {
            let holds_lines = symbol.start_line <= *lines.start() && *lines.end() <= symbol.end_line;
            symbol.path == target.file.path && (holds_lines || symbol.name.is_empty())
        });
        holders.sort_by_key(|symbol| {
            let is_another = symbol.id.as_str() != target.name();
            (symbol.name.is_empty(), symbol.end_line - symbol.start_line, is_another)
        });
        let Some(smallest) = holders.first().cloned() else { return Ok(None) };

        let source = Source::load(self.index, &target.file.path)?;
        let mut subject = Subject::new(self.session, self.index, smallest.clone(), source);
        let mut skips_too_far = true;
        for holder in holders {
            subject.turn_to(holder);
            skips_too_far = skips_too_far && subject.skips_too_far(Rung::Window, self.proof)?;
        }
        subject.turn_to(smallest);
        Ok(Some(Standing { subject, skips_too_far }))
    }

    /// `served` is absent for a request that is denied.
    fn log(&self, target: &Target, served: Option<&RangeInclusive<u32>>, objections: &[String]) -> Result<()> {
        let entry = json!({
            "index": self.index.at.index,
            "commit": self.index.at.commit,
            "tool": super::TOOL.action,
            "symbolId": target.name(),
            "file": target.file.path,
            "reason": redact(self.reason),
            "approved": served.is_some(),
            "whyDenied": objections,
            "lines": served.map(|lines| [lines.start(), lines.end()]),
        });
        audit::record(&self.session.policy, entry)
    }

    fn how_to_go_on(&self, target: &Target, next: Position, last_line: u32) -> String {
        let Position { line, column } = next;
        // A `startLine` beside several targets would hold for all of them.
        let repeat = if self.has_several_targets { "repeat this one alone" } else { "repeat" };
        if column > 1 {
            return format!("cut inside the line; {repeat} with startLine {line}, startColumn {column}\n");
        }
        if self.has_several_targets {
            return format!("cut; the rest is the target {}:{line}-{last_line}\n", printable(&target.file.path));
        }
        format!("cut before the end at L{last_line}; repeat with startLine {line}\n")
    }

    /// Such as `shop.py:Till.total L3-5`, or `README.md L1-40 of 96`.
    fn heading(&self, target: &Target, shown: &RangeInclusive<u32>) -> String {
        let name = printable(target.name());
        if shown.is_empty() {
            return format!("{name} is empty\n");
        }
        let mut heading = format!("{name} L{}-{}", shown.start(), shown.end());
        if target.symbol.is_none() {
            heading += &format!(" of {}", target.file.lines);
        }
        if self.start_column > 1 {
            heading += &format!(", from column {}", self.start_column);
        }
        heading + "\n"
    }
}

/// Puts `code` between fences that none of its own lines can be taken for.
fn fenced(code: &str) -> String {
    if code.is_empty() {
        return String::new();
    }
    let mut fence = "```".to_owned();
    // Lines of backticks could make a fence as long as the code, and tildes serve as well.
    if code.contains(&fence) {
        let longest_run = |mark: char| code.split(|letter| letter != mark).map(str::len).max().unwrap_or(0);
        let (run, mark) = (longest_run('`'), "`").min((longest_run('~').max(3), "~"));
        fence = mark.repeat(run + 1);
    }
    let line_end = if code.ends_with('\n') { "" } else { "\n" };
    format!("{fence}\n{code}{line_end}{fence}\n")
}

/// Says in which ways the passage is not what an editor would find in the file.
fn notes(passage: &Passage, saved_form: SavedForm) -> String {
    let mut notes = String::new();
    if !passage.redacted_lines.is_empty() {
        let numbers = lines::join_first(passage.redacted_lines.iter().map(u32::to_string), SHOWN_REDACTED_LINES, ",");
        notes += &format!("altered to hide a secret: L{numbers}\n");
    }
    match saved_form {
        SavedForm::Lf => {}
        SavedForm::Crlf => notes += "the file has CRLF line ends, shown as LF\n",
        SavedForm::Other => notes += "the file has some CRLF or CR line ends, or is not UTF-8\n",
    }
    if passage.next.is_none() && !passage.text.is_empty() && !passage.text.ends_with('\n') {
        notes += "no newline at the end of the file\n";
    }
    notes
}
