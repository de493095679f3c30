//! Writes a delta as workflow commands, which GitHub Actions shows as annotations on the lines of a pull request.
//!
//! Invariant: text from the repository is escaped, so that it can neither end a command nor start one.

use super::findings::{self, Finding, Rule};
use super::wording::headline;
use crate::base::text::printable;
use crate::delta::Pack;

/// GitHub silently drops any more annotations of one level from one step.
const SHOWN_PER_LEVEL: usize = 10;

pub fn render(pack: &Pack) -> String {
    let mut text = String::new();
    let mut left_out = 0;
    for group in findings::groups(&findings::all(pack)) {
        text.extend(group.iter().take(SHOWN_PER_LEVEL).map(annotation));
        left_out += group.len().saturating_sub(SHOWN_PER_LEVEL);
    }
    text += &format!("::notice title=sdl delta%3A {} risk::{}", pack.risk.level, escape_message(&headline(pack)));
    if left_out > 0 {
        text += &format!(" {left_out} more findings are in the full report.");
    }
    text + "\n"
}

fn annotation(finding: &Finding) -> String {
    let title = match finding.rule {
        Rule::BrokenReference => "Broken reference",
        Rule::BreakingChange => "Breaking change",
    };
    let mut place = format!("file={}", escape_property(finding.file));
    if let Some(line) = finding.line {
        place += &format!(",line={line}");
    }
    format!("::{} {place},title={title}::{}\n", finding.rule.level(), escape_message(&finding.message))
}

fn escape_message(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
