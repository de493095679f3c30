//! Writes a delta as workflow commands, which GitHub Actions shows as annotations on the lines of a pull request.
//!
//! Invariant: text from the repository is escaped, so that it can neither end a command nor start one.

use super::findings::{self, Class, Finding};
use super::wording::headline;
use crate::base::text::{count, printable};
use crate::delta::Pack;

/// GitHub silently drops any more annotations of one level from one step.
const SHOWN_PER_LEVEL: usize = 10;

pub fn render(pack: &Pack) -> String {
    let mut text = format!("::notice title=sdl delta%3A {} risk::{}", pack.risk.level, escape_message(&headline(pack)));
    let mut errors = Vec::new();
    let mut warnings: Vec<String> = pack
        .policy_changes
        .iter()
        .map(|change| format!("::warning title=Change of policy::{}\n", escape_message(change)))
        .collect();
    for finding in findings::all(pack) {
        match finding.class {
            Class::BrokenReference => errors.push(annotation("error", "Broken reference", &finding)),
            Class::BreakingChange => warnings.push(annotation("warning", "Breaking change", &finding)),
            Class::PossibleBreak => warnings.push(annotation("warning", "Possible break", &finding)),
            Class::Accepted => {}
        }
    }
    let mut left_out = 0;
    for annotations in [&mut errors, &mut warnings] {
        left_out += annotations.len().saturating_sub(SHOWN_PER_LEVEL);
        annotations.truncate(SHOWN_PER_LEVEL);
    }
    if !pack.accepted.is_empty() {
        text += &format!(" {} accepted.", count(pack.accepted.len(), "finding"));
    }
    if left_out > 0 {
        text += &format!(" {left_out} more findings are in the full report.");
    }
    errors.concat() + &warnings.concat() + &text + "\n"
}

fn annotation(level: &str, title: &str, finding: &Finding) -> String {
    let mut place = format!("file={}", escape_property(finding.file));
    if let Some(line) = finding.line {
        place += &format!(",line={line}");
    }
    format!("::{level} {place},title={title}::{}\n", escape_message(&finding.full_message()))
}

fn escape_message(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
