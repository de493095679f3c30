//! Workflow commands, which GitHub Actions shows as annotations on the lines of a pull request.

use super::{findings, headline};
use crate::base::text::printable;
use crate::delta::Pack;

/// GitHub drops, without a word, any more of one level from one step.
const SHOWN_PER_LEVEL: usize = 10;

fn message(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn render(pack: &Pack) -> String {
    let (mut text, mut left_out) = (String::new(), 0);
    for group in findings(pack).chunk_by(|a, b| a.is_error == b.is_error) {
        left_out += group.len().saturating_sub(SHOWN_PER_LEVEL);
        for finding in group.iter().take(SHOWN_PER_LEVEL) {
            let (level, title) =
                if finding.is_error { ("error", "Broken reference") } else { ("warning", "Breaking change") };
            let line = finding.line.map_or(String::new(), |line| format!(",line={line}"));
            text += &format!(
                "::{level} file={}{line},title={title}::{}\n",
                property(finding.file),
                message(&finding.message)
            );
        }
    }
    let more = if left_out > 0 { format!(" {left_out} more findings are in the full report.") } else { String::new() };
    text + &format!("::notice title=sdl delta%3A {} risk::{}{more}\n", pack.risk.level, message(&headline(pack)))
}
