//! Writes memories as a model or a person reads them.
//!
//! Invariant: every line of a memory's content is indented, so it cannot pass for the heading of another memory.

use crate::base::kinds::LinkState;
use crate::base::text;
use crate::features::memories::Memory;
use crate::store::tables::MemoryLinkRow;
use crate::tools::lines::{join_first, line};

/// How much of its content a memory shows in a list, and the longest line of one that is read whole.
pub const CONTENT_CHARS: usize = 400;
const SHOWN_LINKS: usize = 4;

/// A memory's title, its links and the start of its content.
pub fn brief(memory: &Memory) -> String {
    let content = text::clip(text::collapse(&memory.row.content), CONTENT_CHARS);
    heading(memory) + &line(format!("  {content}"))
}

/// A line with the memory's title, and one with its links, the stale ones first.
pub fn heading(memory: &Memory) -> String {
    let mut heading = line(format!("memory {}", memory.mention()));
    if !memory.links.is_empty() {
        let mut links: Vec<&MemoryLinkRow> = memory.links.iter().collect();
        links.sort_by_key(|link| !link.state.is_stale());
        heading += &line(format!("  about {}", join_first(links.into_iter().map(describe_link), SHOWN_LINKS, ", ")));
    }
    heading
}

fn describe_link(link: &MemoryLinkRow) -> String {
    if matches!(link.state, LinkState::Changed | LinkState::Gone) {
        format!("{} ({})", link.target, link.state)
    } else if link.has_moved() {
        format!("{} (was {})", link.target, link.written)
    } else {
        link.target.clone()
    }
}

/// All of a memory's content, without line ends. A long line is wrapped, so that it can be paged.
pub fn content_lines(memory: &Memory) -> Vec<String> {
    let mut lines = Vec::new();
    for written in memory.row.content.lines() {
        let mut letters: Vec<char> = written.replace('\t', "    ").chars().collect();
        // Without a letter, an empty line would have no piece and be lost.
        letters.push(' ');
        for piece in letters.chunks(CONTENT_CHARS) {
            lines.push(format!("  {}", String::from_iter(piece)).trim_end().to_owned());
        }
    }
    lines
}
